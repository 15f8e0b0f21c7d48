//! Programs over aliasing slices: on `GoSlice`, and on a plain model of Go's memory.

use arbitrary::Arbitrary;
use govec::{GoSlice, GrowthPolicy};

use crate::elements::{self, Element, Tracked};
use crate::faults::{assert_no_violation, catch};
use crate::model::{Chosen, Policy};

/// A Go statement over four variables. `to`, `from` and `other` name variables, modulo 4.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Statement<N> {
    Make { to: N, len: N, capacity: N },
    Nil { to: N },
    Assign { to: N, from: N },
    Slice { to: N, from: N, low: Option<N>, high: Option<N> },
    Slice3 { to: N, from: N, low: N, high: N, max: N },
    Append { to: N, from: N, count: N, first: N },
    Extend { to: N, from: N, other: N },
    Set { to: N, index: N, value: N },
    Copy { to: N, from: N },
    Grow { to: N, from: N, count: N },
    Clip { to: N, from: N },
    DeepCopy { to: N, from: N },
}

fn number(n: impl Into<usize>) -> usize {
    n.into()
}

fn variable(n: impl Into<usize>) -> usize {
    n.into() % 4
}

/// An element whose zero value has the key 0.
#[derive(Clone)]
pub struct Zeroed<T>(T);

impl<T: Element> Default for Zeroed<T> {
    fn default() -> Self {
        Self(T::new(0))
    }
}

/// The length and the keys up to the capacity, or `None` for nil.
pub type State = Option<(usize, Vec<u8>)>;

pub struct Variables<T, P: GrowthPolicy>([GoSlice<Zeroed<T>, P>; 4]);

impl<T: Element, P: GrowthPolicy> Default for Variables<T, P> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<T: Element, P: GrowthPolicy> Variables<T, P> {
    /// Returns the count of a copy, or the message of a panic.
    pub fn execute<N: Copy + Into<usize>>(
        &mut self,
        statement: Statement<N>,
    ) -> Result<Option<usize>, String> {
        let mut copied = None;
        let s = |from: N| &self.0[variable(from)];
        let element = |key: usize| Zeroed(T::new(key as u8));
        let assignment = catch(|| match statement {
            Statement::Make { to, len, capacity } => {
                (to, GoSlice::make(len.into(), capacity.into()))
            }
            Statement::Nil { to } => (to, GoSlice::nil()),
            Statement::Assign { to, from } => (to, s(from).clone()),
            Statement::Slice { to, from, low, high } => match (low.map(number), high.map(number)) {
                (None, None) => (to, s(from).slice(..)),
                (Some(low), None) => (to, s(from).slice(low..)),
                (None, Some(high)) => (to, s(from).slice(..high)),
                (Some(low), Some(high)) => (to, s(from).slice(low..high)),
            },
            Statement::Slice3 { to, from, low, high, max } => {
                (to, s(from).slice3(low.into()..high.into(), max.into()))
            }
            Statement::Append { to, from, count, first } => (
                to,
                s(from)
                    .append(&(first.into()..).take(count.into()).map(element).collect::<Vec<_>>()),
            ),
            Statement::Extend { to, from, other } => (to, s(from).append_slice(s(other))),
            Statement::Set { to, index, value } => {
                s(to).set(index.into(), element(value.into()));
                (to, s(to).clone())
            }
            Statement::Copy { to, from } => {
                copied = Some(s(to).copy_from(s(from)));
                (to, s(to).clone())
            }
            Statement::Grow { to, from, count } => (to, s(from).grow(count.into())),
            Statement::Clip { to, from } => (to, s(from).clip()),
            Statement::DeepCopy { to, from } => (to, s(from).deep_copy()),
        });
        let (to, slice) = assignment.map_err(|panic| panic.message)?;
        self.0[variable(to)] = slice;
        Ok(copied)
    }

    pub fn states(&self) -> [State; 4] {
        self.0.each_ref().map(|slice| {
            let keys = slice.slice(..slice.capacity()).iter().map(|element| element.0.key());
            (!slice.is_nil()).then(|| (slice.len(), keys.collect()))
        })
    }
}

#[derive(Clone, Copy, Default)]
struct Header {
    /// An index into the heap. 0 is nil.
    address: usize,
    len: usize,
    cap: usize,
}

/// One flat heap that is never freed, and headers that point into it.
struct Model {
    policy: Policy,
    heap: Vec<u8>,
    variables: [Header; 4],
}

impl Model {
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

    /// `None` if Go panics.
    fn execute(&mut self, statement: Statement<u8>) -> Option<()> {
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
            Statement::Make { to, len, capacity } => {
                (to, (len <= capacity).then(|| self.make(len.into(), capacity.into()))?)
            }
            Statement::Nil { to } => (to, Header::default()),
            Statement::Assign { to, from } => (to, s(from)),
            Statement::Slice { to, from, low, high } => (
                to,
                cut(s(from), low.map_or(0, number), high.map_or(s(from).len, number), s(from).cap)?,
            ),
            Statement::Slice3 { to, from, low, high, max } => {
                (to, cut(s(from), low.into(), high.into(), max.into())?)
            }
            Statement::Append { to, from, count, first } => (
                to,
                self.append(
                    s(from),
                    &(0..count).map(|n| first.wrapping_add(n)).collect::<Vec<_>>(),
                ),
            ),
            Statement::Extend { to, from, other } => {
                (to, self.append(s(from), &self.read(s(other), s(other).len)))
            }
            Statement::Set { to, index, value } => {
                (number(index) < s(to).len)
                    .then(|| self.write(s(to).address + number(index), &[value]))?;
                (to, s(to))
            }
            Statement::Copy { to, from } => {
                self.write(s(to).address, &self.read(s(from), s(from).len.min(s(to).len)));
                (to, s(to))
            }
            Statement::Grow { to, from, count } => {
                let Header { len, cap, .. } = s(from);
                let zeroes = vec![0; (len + number(count)).saturating_sub(cap)];
                (to, Header { len, ..self.append(Header { len: cap, ..s(from) }, &zeroes) })
            }
            Statement::Clip { to, from } => (to, Header { cap: s(from).len, ..s(from) }),
            Statement::DeepCopy { to, from } => {
                let empty = if s(from).address == 0 { s(from) } else { self.make(0, 0) };
                (to, self.append(empty, &self.read(s(from), s(from).len)))
            }
        };
        self.variables[variable(to)] = header;
        Some(())
    }
}

/// Runs a program on both, and panics at the first difference.
pub fn run(policy: Policy, program: &[Statement<u8>]) {
    policy.choose();
    let mut actual = Variables::<Tracked, Chosen>::default();
    let mut model = Model { policy, heap: vec![0], variables: Default::default() };
    for &statement in program {
        assert_eq!(
            actual.execute(statement).is_ok(),
            model.execute(statement).is_some(),
            "{statement:?}"
        );
        let expected =
            model.variables.map(|s| (s.address != 0).then(|| (s.len, model.read(s, s.cap))));
        assert_eq!(actual.states(), expected, "{statement:?}");
        // Appending a slice to itself doubles it, which would soon exhaust any machine.
        if model.heap.len() > 4000 {
            break;
        }
    }
    drop(actual);
    assert_no_violation();
    assert_eq!(elements::live(), 0, "elements leaked");
    elements::reset();
}
