//! Random programs on two vectors, which allocate nothing else.

use std::hint::black_box;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};

use govec::bench::{Family, Vector};
use proptest::prelude::*;

use crate::meter::panic_unseen;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Push,
    Insert,
    Extend(Hint),
    Collect(Hint),
    Splice(Hint),
    ExtendFromWithin,
    Resize,
    ResizeWith,
    Reserve,
    ReserveExact,
    ShrinkToFit,
    Pop,
    Remove,
    SwapRemove,
    Truncate,
    Retain,
    RetainMut,
    Dedup,
    DedupBy,
    DedupByKey,
    Drain,
    Append,
    SplitOff,
    Clone,
    CloneFrom,
    FromArray,
    FromSlice,
    FromElem,
    ExtendByValue,
    CollectReversed,
    CollectDrained,
    Swap,
}

/// What an iterator says of its length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hint {
    Trusted,
    Exact,
    Nothing,
    Short,
    Changing,
}

pub fn actions() -> Vec<Action> {
    use Action::*;

    let hints = [Hint::Trusted, Hint::Exact, Hint::Nothing, Hint::Short, Hint::Changing];
    let mut actions =
        vec![Push, Insert, ExtendFromWithin, Resize, ResizeWith, Reserve, ReserveExact];
    actions.extend([
        ShrinkToFit,
        Pop,
        Remove,
        SwapRemove,
        Truncate,
        Retain,
        RetainMut,
        Dedup,
        DedupBy,
    ]);
    actions.extend([DedupByKey, Drain, Append, SplitOff, Clone, CloneFrom, FromArray, FromSlice]);
    actions.extend([FromElem, ExtendByValue, CollectReversed, CollectDrained, Swap]);
    actions.extend(hints.into_iter().flat_map(|hint| [Extend(hint), Collect(hint), Splice(hint)]));
    actions
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub action: Action,
    pub count: usize,
    /// The ends of a range, in tenths of the length.
    pub tenths: [usize; 2],
    /// The number for which the step's iterator or closure panics.
    pub panics_at: Option<usize>,
}

pub fn steps(actions: Vec<Action>, may_panic: bool) -> impl Strategy<Value = Vec<Step>> {
    let count = prop_oneof![0..6_usize, 0..100_usize];
    let step = (prop::sample::select(actions), count, [0..=10_usize, 0..=10_usize], 0..200_usize);
    let step = step.prop_map(move |(action, count, tenths, panics_at)| Step {
        action,
        count,
        tenths,
        panics_at: may_panic.then_some(panics_at),
    });
    prop::collection::vec(step, 1..20)
}

pub trait Element: Clone + PartialEq {
    fn of(number: usize) -> Self;
    fn number(&self) -> usize;
}

impl Element for u64 {
    fn of(number: usize) -> Self {
        number as u64
    }

    fn number(&self) -> usize {
        *self as usize
    }
}

/// An element that holds a vector, and needs a larger one for a moment whenever it is made.
pub struct Nested<F: Family>(F::Vec<u64>);

impl<F: Family> Element for Nested<F> {
    fn of(number: usize) -> Self {
        black_box(F::Vec::<u64>::with_capacity(number % 7 * 100));
        Self(Vector::from_elem(number as u64, 1 + number % 9))
    }

    fn number(&self) -> usize {
        self.0[0] as usize
    }
}

impl<F: Family> Clone for Nested<F> {
    fn clone(&self) -> Self {
        Self::of(self.number())
    }
}

impl<F: Family> PartialEq for Nested<F> {
    fn eq(&self, other: &Self) -> bool {
        self.number() == other.number()
    }
}

/// Runs the steps. `see` gets each element that one removes, and all elements after each.
pub fn run<T: Element, V: Vector<T>>(steps: &[Step], see: &mut dyn FnMut(&T)) {
    let (mut vector, mut other) = (V::new(), V::new());
    for step in steps {
        survive(step, &mut || apply(step, &mut vector, &mut other, see));
        see_all(&vector, see);
        see_all(&other, see);
    }
    black_box((&vector[..], &other[..]));
}

// What needs no vector stands outside `apply`, which is compiled for each of them.

fn survive(step: &Step, apply: &mut dyn FnMut()) {
    if let Err(panic) = catch_unwind(AssertUnwindSafe(apply)) {
        assert!(panic.is::<()>(), "{step:?}");
    }
}

fn see_all<T>(elements: &[T], see: &mut dyn FnMut(&T)) {
    for element in elements {
        see(element);
    }
}

fn see_some<T>(
    count: usize,
    removed: &mut dyn DoubleEndedIterator<Item = T>,
    see: &mut dyn FnMut(&T),
) {
    for turn in 0..count % 5 {
        let element = if turn == 1 { removed.next_back() } else { removed.next() };
        see_all(element.as_slice(), see);
    }
}

fn maker<T: Element>(panics_at: Option<usize>) -> impl Fn(usize) -> T + Copy {
    move |number| if Some(number) == panics_at { panic_unseen() } else { T::of(number) }
}

/// Passes on numbers with this kind of hint, as a trait object, whose length std never trusts.
fn with_untrusted(hint: Hint, count: usize, take: &mut dyn FnMut(&mut dyn Iterator<Item = usize>)) {
    match hint {
        Hint::Trusted => unreachable!(),
        Hint::Exact => take(&mut (0..count)),
        Hint::Nothing => take(&mut (0..count).filter(|_| true)),
        Hint::Short => take(&mut (0..count / 3).chain((0..count).filter(|_| true))),
        Hint::Changing => take(&mut (0..4).flat_map(|part| 0..count * part / 2)),
    }
}

fn apply<T: Element, V: Vector<T>>(
    step: &Step,
    vector: &mut V,
    other: &mut V,
    see: &mut dyn FnMut(&T),
) {
    let Step { action, count, tenths: [a, b], panics_at } = *step;
    let len = vector.len();
    let range = len * a.min(b) / 10..len * a.max(b) / 10;
    let at = range.start;
    let make = maker::<T>(panics_at);
    match action {
        Action::Push => (0..count).for_each(|number| vector.push(make(number))),
        Action::Insert => (0..count % 5).for_each(|number| vector.insert(at, make(number))),
        Action::Extend(Hint::Trusted) => vector.extend((0..count).map(make)),
        Action::Extend(hint) => {
            with_untrusted(hint, count, &mut |numbers| vector.extend(numbers.map(make)));
        }
        Action::Collect(Hint::Trusted) => *vector = (0..count).map(make).collect(),
        Action::Collect(hint) => {
            with_untrusted(hint, count, &mut |numbers| *vector = numbers.map(make).collect());
        }
        Action::Splice(Hint::Trusted) => {
            see_some(count, &mut vector.splice(range, (0..count).map(make)), see);
        }
        Action::Splice(hint) => with_untrusted(hint, count, &mut |numbers| {
            see_some(count, &mut vector.splice(range.clone(), numbers.map(make)), see);
        }),
        Action::ExtendFromWithin => vector.extend_from_within(range),
        Action::Resize => vector.resize(count, T::of(count)),
        Action::ResizeWith => {
            let mut numbers = 0..;
            vector.resize_with(count, || make(numbers.next().unwrap()));
        }
        Action::Reserve => vector.reserve(count),
        Action::ReserveExact => vector.reserve_exact(count),
        Action::ShrinkToFit => vector.shrink_to_fit(),
        Action::Pop => see_all(vector.pop().as_slice(), see),
        Action::Remove | Action::SwapRemove if at == len => {}
        Action::Remove => see(&vector.remove(at)),
        Action::SwapRemove => see(&vector.swap_remove(at)),
        Action::Truncate => vector.truncate(at),
        Action::Retain => vector.retain(|element| element.number() % 3 != count % 3),
        Action::RetainMut => vector.retain_mut(|element| {
            *element = T::of(element.number() / 2);
            element.number() % 3 != count % 3
        }),
        Action::Dedup => vector.dedup(),
        Action::DedupBy => vector.dedup_by(|element, kept| element.number() < kept.number()),
        Action::DedupByKey => vector.dedup_by_key(|element| element.number() / 3),
        Action::Drain => see_some(count, &mut vector.drain(range), see),
        Action::Append => vector.append(other),
        Action::SplitOff => *other = vector.split_off(at),
        Action::Clone => *other = vector.clone_vec(),
        Action::CloneFrom => vector.clone_vec_from(other),
        Action::FromArray => *other = V::from_array([1, 2, 3, 4, 5].map(T::of)),
        Action::FromSlice => *other = V::from_slice(&vector[range]),
        Action::FromElem => *other = V::from_elem(T::of(count), count),
        Action::ExtendByValue => vector.extend(mem::take(other)),
        Action::CollectReversed => {
            *other = mem::take(vector).into_iter().rev().map(|old| make(old.number())).collect();
        }
        Action::CollectDrained => *other = vector.drain(range).collect(),
        Action::Swap => mem::swap(vector, other),
    }
}
