//! A plain model of Go's memory.

use super::statement::{State, Statement, number, variable};
use crate::elements::Tracked;
use crate::model::Policy;

#[derive(Clone, Copy, Default)]
struct Header {
    /// An index into the heap, or 0 for a nil slice.
    address: usize,
    len: usize,
    cap: usize,
}

/// One flat heap that is never freed, and headers that point into it.
pub(super) struct Model {
    policy: Policy,
    heap: Vec<u8>,
    variables: [Header; 4],
}

impl Model {
    pub(super) fn new(policy: Policy) -> Self {
        Self { policy, heap: vec![0], variables: Default::default() }
    }

    pub(super) fn states(&self) -> [State; 4] {
        self.variables.map(|s| (s.address != 0).then(|| (s.len, self.read(s, s.cap))))
    }

    pub(super) fn heap_len(&self) -> usize {
        self.heap.len()
    }

    fn read(&self, s: Header, count: usize) -> Vec<u8> {
        self.heap[s.address..][..count].to_vec()
    }

    fn write(&mut self, address: usize, keys: &[u8]) {
        self.heap[address..][..keys.len()].copy_from_slice(keys);
    }

    fn make(&mut self, len: usize, cap: usize) -> Header {
        let address = self.heap.len();
        self.heap.resize(address + cap, 0);
        Header { address, len, cap }
    }

    fn append(&mut self, s: Header, keys: &[u8]) -> Header {
        let mut longer = Header { len: s.len + keys.len(), ..s };
        if longer.len > s.cap {
            let cap = self.policy.expected(s.len, s.cap, longer.len, size_of::<Tracked>());
            longer = self.make(longer.len, cap.max(longer.len));
            self.write(longer.address, &self.read(s, s.len));
        }
        self.write(longer.address + s.len, keys);
        longer
    }

    /// Applies `change` to the contents of `s`, of which the first `kept` stay the same. If the result
    /// fits, it is written in place and the vacated slots are zeroed. Otherwise the rest is appended to
    /// `s[:kept]`.
    fn rewrite(&mut self, s: Header, kept: usize, change: impl FnOnce(&mut Vec<u8>)) -> Header {
        let mut keys = self.read(s, s.len);
        change(&mut keys);
        if keys.len() <= s.cap {
            self.write(s.address + kept, &vec![0; s.len - kept]);
        }
        self.append(Header { len: kept, ..s }, &keys[kept..])
    }

    fn replace(&mut self, s: Header, low: u8, high: u8, other: Header) -> Option<Header> {
        let (range, values) = (number(low)..number(high), self.read(other, other.len));
        [range.start, range.end, s.len]
            .is_sorted()
            .then(|| self.rewrite(s, range.start, |keys| drop(keys.splice(range, values))))
    }

    /// Runs one statement. Returns `None` if Go would panic.
    pub(super) fn execute(&mut self, statement: Statement<u8>) -> Option<()> {
        use Statement::*;

        let variables = self.variables;
        let s = |from| variables[variable(from)];
        let cut = |s: Header, low, high, max| {
            [low, high, max, s.cap].is_sorted().then(|| Header {
                address: s.address + low,
                len: high - low,
                cap: max - low,
            })
        };
        let (to, header) = match statement {
            Make { to, len, capacity } => {
                (to, (len <= capacity).then(|| self.make(len.into(), capacity.into()))?)
            }
            Nil { to } => (to, Header::default()),
            Assign { to, from } => (to, s(from)),
            Slice { to, from, low, high } => (
                to,
                cut(s(from), low.map_or(0, number), high.map_or(s(from).len, number), s(from).cap)?,
            ),
            Slice3 { to, from, low, high, max } => {
                (to, cut(s(from), low.into(), high.into(), max.into())?)
            }
            Append { to, from, count, first } => {
                let keys = Vec::from_iter((0..count).map(|n| first.wrapping_add(n)));
                (to, self.append(s(from), &keys))
            }
            Extend { to, from, other } => {
                (to, self.append(s(from), &self.read(s(other), s(other).len)))
            }
            Set { to, index, value } => {
                (number(index) < s(to).len)
                    .then(|| self.write(s(to).address + number(index), &[value]))?;
                (to, s(to))
            }
            Copy { to, from } => {
                self.write(s(to).address, &self.read(s(from), s(from).len.min(s(to).len)));
                (to, s(to))
            }
            Grow { to, from, count } => {
                let Header { len, cap, .. } = s(from);
                let zeroes = vec![0; (len + number(count)).saturating_sub(cap)];
                (to, Header { len, ..self.append(Header { len: cap, ..s(from) }, &zeroes) })
            }
            Clip { to, from } => (to, Header { cap: s(from).len, ..s(from) }),
            ShallowCopy { to, from } => {
                let empty = if s(from).address == 0 { s(from) } else { self.make(0, 0) };
                (to, self.append(empty, &self.read(s(from), s(from).len)))
            }
            Push { to, value } => (to, self.append(s(to), &[value])),
            Insert { to, from, index, other } => {
                (to, self.replace(s(from), index, index, s(other))?)
            }
            Delete { to, from, low, high } => {
                (to, self.replace(s(from), low, high, Header::default())?)
            }
            Replace { to, from, low, high, other } => {
                (to, self.replace(s(from), low, high, s(other))?)
            }
            DeleteBelow { to, from, value } => {
                (to, self.rewrite(s(from), 0, |keys| keys.retain(|&key| key >= value)))
            }
            Compact { to, from } => (to, self.rewrite(s(from), 0, Vec::dedup)),
            CompactNear { to, from } => {
                let firsts = |keys: &[u8]| {
                    keys.chunk_by(|last, next| next.abs_diff(*last) < 64)
                        .map(|run| run[0])
                        .collect()
                };
                (to, self.rewrite(s(from), 0, |keys| *keys = firsts(keys)))
            }
            Concat { to, from, other } => {
                let keys = [from, other].map(|part| self.read(s(part), s(part).len)).concat();
                (to, self.append(Header::default(), &keys))
            }
            Repeat { to, from, count } => {
                let keys = self.read(s(from), s(from).len).repeat(variable(count));
                let exact = self.make(0, keys.len());
                (to, self.append(exact, &keys))
            }
            Reverse { to } => (to, self.rewrite(s(to), 0, |keys| keys.reverse())),
            Sort { to } => (to, self.rewrite(s(to), 0, |keys| keys.sort_unstable())),
            SortByHighBits { to } => {
                (to, self.rewrite(s(to), 0, |keys| keys.sort_by_key(|key| key / 64)))
            }
            Search { to, .. } => (to, s(to)),
            Clear { to } => (to, self.rewrite(s(to), 0, |keys| keys.fill(0))),
        };
        self.variables[variable(to)] = header;
        Some(())
    }
}
