//! Runs programs whose slices share arrays, both on `GoSlice` and on a plain model of Go's memory.

mod flat_heap;

use std::cmp::Ordering;

use arbitrary::Arbitrary;
use govec::policy::Word;
use govec::slice::{GoLayout, GoType};
use govec::{GoSlice, GrowthPolicy};

use self::flat_heap::Model;
use crate::elements::{self, Element, Tracked};
use crate::faults::{assert_no_violation, catch};
use crate::model::{Chosen, Policy};

/// A Go statement over four variables. `to`, `from` and `other` name variables, modulo 4.
///
/// For `CompactNear`, neighbours count as equal if they differ by less than 64.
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
    Push { to: N, value: N },
    Insert { to: N, from: N, index: N, other: N },
    Delete { to: N, from: N, low: N, high: N },
    DeleteBelow { to: N, from: N, value: N },
    Replace { to: N, from: N, low: N, high: N, other: N },
    Compact { to: N, from: N },
    CompactNear { to: N, from: N },
    Concat { to: N, from: N, other: N },
    Repeat { to: N, from: N, count: N },
    Reverse { to: N },
    Sort { to: N },
    SortByHighBits { to: N },
    Search { to: N, value: N },
    Clear { to: N },
}

fn number(n: impl Into<usize>) -> usize {
    n.into()
}

fn variable(n: impl Into<usize>) -> usize {
    n.into() % 4
}

/// An element that is compared by its key, and whose zero value has the key 0.
#[derive(Clone)]
pub struct Zeroed<T>(T);

/// Plain data of the same size, so that the policy alone says whether it holds pointers.
impl<T> GoType for Zeroed<T> {
    fn layout(word: Word) -> GoLayout {
        u8::layout(word).array(size_of::<T>() as u64)
    }
}

impl<T: Element> Default for Zeroed<T> {
    fn default() -> Self {
        Self(T::new(0))
    }
}

impl<T: Element> PartialOrd for Zeroed<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.0.key().partial_cmp(&other.0.key())
    }
}

impl<T: Element> PartialEq for Zeroed<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0.key() == other.0.key()
    }
}

/// The state of one variable: its length and the keys of its elements up to the capacity, or `None`
/// for nil.
pub type State = Option<(usize, Vec<u8>)>;

pub struct Variables<T, P: GrowthPolicy>([GoSlice<Zeroed<T>, P>; 4]);

impl<T: Element, P: GrowthPolicy> Default for Variables<T, P> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<T: Element, P: GrowthPolicy> Variables<T, P> {
    /// Runs one statement. A copy returns its count. A search returns twice its index, plus 1 if it
    /// found the value. The error is the message of a panic.
    pub fn execute<N: Copy + Into<usize>>(
        &mut self,
        statement: Statement<N>,
    ) -> Result<Option<usize>, String> {
        if let Statement::Push { to, value } = statement {
            self.0[variable(to)].push(Zeroed(T::new(number(value) as u8)));
        }
        let mut returned = None;
        let s = |from: N| &self.0[variable(from)];
        let element = |key: usize| Zeroed(T::new(key as u8));
        let in_place = |to: N, change: fn(&GoSlice<Zeroed<T>, P>)| {
            change(s(to));
            (to, s(to).clone())
        };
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
            Statement::Append { to, from, count, first } => {
                let items = Vec::from_iter((first.into()..).take(count.into()).map(element));
                (to, s(from).append(&items))
            }
            Statement::Extend { to, from, other } => (to, s(from).append_slice(s(other))),
            Statement::Set { to, index, value } => {
                s(to).set(index.into(), element(value.into()));
                (to, s(to).clone())
            }
            Statement::Copy { to, from } => {
                returned = Some(s(to).copy_from(s(from)));
                (to, s(to).clone())
            }
            Statement::Grow { to, from, count } => (to, s(from).grow(count.into())),
            Statement::Clip { to, from } => (to, s(from).clip()),
            Statement::DeepCopy { to, from } => (to, s(from).deep_copy()),
            Statement::Push { to, .. } => (to, s(to).clone()),
            Statement::Insert { to, from, index, other } => {
                (to, s(from).insert(index.into(), &s(other).to_vec()))
            }
            Statement::Delete { to, from, low, high } => {
                (to, s(from).delete(low.into()..high.into()))
            }
            Statement::DeleteBelow { to, from, value } => {
                (to, s(from).delete_if(|one| number(one.0.key()) < value.into()))
            }
            Statement::Replace { to, from, low, high, other } => {
                (to, s(from).replace(low.into()..high.into(), &s(other).to_vec()))
            }
            Statement::Compact { to, from } => (to, s(from).compact()),
            Statement::CompactNear { to, from } => {
                (to, s(from).compact_by(|next, last| next.0.key().abs_diff(last.0.key()) < 64))
            }
            Statement::Concat { to, from, other } => {
                (to, GoSlice::concat(&[s(from).clone(), s(other).clone()]))
            }
            Statement::Repeat { to, from, count } => (to, s(from).repeat(variable(count))),
            Statement::Reverse { to } => in_place(to, GoSlice::reverse),
            Statement::Sort { to } => in_place(to, GoSlice::sort),
            Statement::SortByHighBits { to } => {
                in_place(to, |slice| slice.sort_by_key(|one| one.0.key() / 64))
            }
            Statement::Search { to, value } => {
                let (index, is_found) = s(to).binary_search(&element(value.into()));
                returned = Some(2 * index + usize::from(is_found));
                (to, s(to).clone())
            }
            Statement::Clear { to } => in_place(to, GoSlice::clear),
        });
        let (to, slice) = assignment.map_err(|panic| panic.message)?;
        self.0[variable(to)] = slice;
        Ok(returned)
    }

    pub fn states(&self) -> [State; 4] {
        self.0.each_ref().map(|slice| {
            let keys = slice.slice(..slice.capacity()).iter().map(|element| element.0.key());
            (!slice.is_nil()).then(|| (slice.len(), keys.collect()))
        })
    }
}

/// Runs a program on `GoSlice` and on the model, and panics at the first difference.
pub fn run(policy: Policy, program: &[Statement<u8>]) {
    policy.choose();
    let mut actual = Variables::<Tracked, Chosen>::default();
    let mut model = Model::new(policy);
    for &statement in program {
        assert_eq!(
            actual.execute(statement).is_ok(),
            model.execute(statement).is_some(),
            "{statement:?}"
        );
        assert_eq!(actual.states(), model.states(), "{statement:?}");
        // Appending a slice to itself doubles it, which would soon exhaust any machine.
        if model.heap_len() > 4000 {
            break;
        }
    }
    drop(actual);
    assert_no_violation();
    assert_eq!(elements::live(), 0, "elements leaked");
    elements::reset();
}
