//! Runs programs whose slices share arrays, both on `GoSlice` and on a plain model of Go's memory.

mod flat_heap;
mod statement;

use std::cmp::Ordering;

use govec::policy::Word;
use govec::slice::{GoLayout, GoType};
use govec::{GoSlice, GrowthPolicy};

use self::flat_heap::Model;
pub use self::statement::{State, Statement};
use self::statement::{number, variable};
use crate::elements::{self, Element, Tracked};
use crate::faults::{assert_no_violation, catch};
use crate::model::{Chosen, Policy};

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
        use Statement::*;

        if let Push { to, value } = statement {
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
            Make { to, len, capacity } => (to, GoSlice::make(len.into(), capacity.into())),
            Nil { to } => (to, GoSlice::nil()),
            Assign { to, from } => (to, s(from).clone()),
            Slice { to, from, low, high } => match (low.map(number), high.map(number)) {
                (None, None) => (to, s(from).slice(..)),
                (Some(low), None) => (to, s(from).slice(low..)),
                (None, Some(high)) => (to, s(from).slice(..high)),
                (Some(low), Some(high)) => (to, s(from).slice(low..high)),
            },
            Slice3 { to, from, low, high, max } => {
                (to, s(from).slice3(low.into()..high.into(), max.into()))
            }
            Append { to, from, count, first } => {
                let items = Vec::from_iter((first.into()..).take(count.into()).map(element));
                (to, s(from).append(&items))
            }
            Extend { to, from, other } => (to, s(from).append_slice(s(other))),
            Set { to, index, value } => {
                s(to).set(index.into(), element(value.into()));
                (to, s(to).clone())
            }
            Copy { to, from } => {
                returned = Some(s(to).copy_from(s(from)));
                (to, s(to).clone())
            }
            Grow { to, from, count } => (to, s(from).grow(count.into())),
            Clip { to, from } => (to, s(from).clip()),
            ShallowCopy { to, from } => (to, s(from).shallow_copy()),
            Push { to, .. } => (to, s(to).clone()),
            Insert { to, from, index, other } => {
                (to, s(from).insert(index.into(), &s(other).to_vec()))
            }
            Delete { to, from, low, high } => (to, s(from).delete(low.into()..high.into())),
            DeleteBelow { to, from, value } => {
                (to, s(from).delete_if(|one| number(one.0.key()) < value.into()))
            }
            Replace { to, from, low, high, other } => {
                (to, s(from).replace(low.into()..high.into(), &s(other).to_vec()))
            }
            Compact { to, from } => (to, s(from).compact()),
            CompactNear { to, from } => {
                (to, s(from).compact_by(|next, last| next.0.key().abs_diff(last.0.key()) < 64))
            }
            Concat { to, from, other } => {
                (to, GoSlice::concat(&[s(from).clone(), s(other).clone()]))
            }
            Repeat { to, from, count } => (to, s(from).repeat(variable(count))),
            Reverse { to } => in_place(to, GoSlice::reverse),
            Sort { to } => in_place(to, GoSlice::sort),
            SortByHighBits { to } => {
                in_place(to, |slice| slice.sort_by_key(|one| one.0.key() / 64))
            }
            Search { to, value } => {
                let (index, is_found) = s(to).binary_search(&element(value.into()));
                returned = Some(2 * index + usize::from(is_found));
                (to, s(to).clone())
            }
            Clear { to } => in_place(to, GoSlice::clear),
        });
        let (to, slice) = assignment.map_err(|panic| panic.message)?;
        // `iter` clones each element, which is too slow for all variables after every statement.
        let iterated = slice.slice(..slice.capacity()).iter().map(|element| element.0.key());
        assert_eq!(Vec::from_iter(iterated), keys_to_capacity(&slice));
        self.0[variable(to)] = slice;
        Ok(returned)
    }

    pub fn states(&self) -> [State; 4] {
        self.0.each_ref().map(|s| (!s.is_nil()).then(|| (s.len(), keys_to_capacity(s))))
    }
}

fn keys_to_capacity<T: Element, P: GrowthPolicy>(slice: &GoSlice<Zeroed<T>, P>) -> Vec<u8> {
    slice.slice(..slice.capacity()).with_slice(|all| all.iter().map(|one| one.0.key()).collect())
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
