//! What stands in for a method that a vector lacks. Each function does what the method of that name in
//! [`Vector`] says.

#![allow(missing_docs)]

use core::iter;
use core::marker::PhantomData;
use core::ops::{Bound, Range, RangeBounds};

use super::Vector;

pub fn from_array<T, V: Vector<T>, const N: usize>(values: [T; N]) -> V {
    exactly(values.into_iter())
}

pub fn from_slice<T: Clone, V: Vector<T>>(values: &[T]) -> V {
    exactly(values.iter().cloned())
}

pub fn from_elem<T: Clone, V: Vector<T>>(value: T, len: usize) -> V {
    exactly(iter::repeat_n(value, len))
}

/// Collects into a vector with no spare capacity.
fn exactly<T, V: Vector<T>>(items: impl ExactSizeIterator<Item = T>) -> V {
    let mut vector = V::with_capacity(items.len());
    vector.extend(items);
    vector
}

pub fn clone_vec<T: Clone, V: Vector<T>>(vector: &V) -> V {
    V::from_slice(vector)
}

pub fn clone_vec_from<T: Clone, V: Vector<T>>(vector: &mut V, source: &V) {
    let extra = overwrite(vector, source);
    vector.extend(extra.iter().cloned());
}

/// The part of `clone_from` that needs no growth. Returns the elements that remain to be appended.
pub(in crate::bench) fn overwrite<'a, T: Clone>(
    vector: &mut impl Vector<T>,
    source: &'a [T],
) -> &'a [T] {
    vector.truncate(source.len());
    let (overwriting, extra) = source.split_at(vector.len());
    vector.clone_from_slice(overwriting);
    extra
}

pub fn reserve_exact<T>(vector: &mut impl Vector<T>, additional: usize) {
    vector.reserve(additional);
}

pub fn shrink_to_fit<T>(vector: &mut impl Vector<T>) {
    if vector.len() < vector.capacity() {
        *vector = exactly(vector.drain(..));
    }
}

pub fn append<T, V: Vector<T>>(vector: &mut V, other: &mut V) {
    vector.extend(other.drain(..));
}

pub fn extend_copied<'a, T: Copy + 'a>(
    vector: &mut impl Vector<T>,
    values: impl IntoIterator<Item = &'a T>,
) {
    vector.extend(values.into_iter().copied());
}

pub fn extend_from_within<T: Clone>(vector: &mut impl Vector<T>, range: impl RangeBounds<usize>) {
    let range = indices(vector, range);
    vector.reserve(range.len());
    for index in range {
        vector.push(vector[index].clone());
    }
}

pub fn resize<T: Clone>(vector: &mut impl Vector<T>, len: usize, value: T) {
    vector.truncate(len);
    vector.extend(iter::repeat_n(value, len - vector.len()));
}

pub fn resize_with<T>(vector: &mut impl Vector<T>, len: usize, make: impl FnMut() -> T) {
    vector.truncate(len);
    vector.extend(iter::repeat_with(make).take(len - vector.len()));
}

pub fn remove<T>(vector: &mut impl Vector<T>, index: usize) -> T {
    vector.drain(index..=index).next().expect("the range holds one element")
}

pub fn swap_remove<T>(vector: &mut impl Vector<T>, index: usize) -> T {
    let last = vector.len().saturating_sub(1);
    vector.swap(index, last);
    vector.pop().expect("an empty vector cannot swap")
}

pub fn retain_mut<T>(vector: &mut impl Vector<T>, mut keep: impl FnMut(&mut T) -> bool) {
    retain_after(vector, |element, _| keep(element));
}

pub fn dedup<T: PartialEq>(vector: &mut impl Vector<T>) {
    vector.dedup_by(|element, last_kept| element == last_kept);
}

pub fn dedup_by<T>(vector: &mut impl Vector<T>, mut is_same: impl FnMut(&mut T, &mut T) -> bool) {
    retain_after(vector, |element, last_kept| {
        !last_kept.is_some_and(|last| is_same(element, last))
    });
}

pub fn dedup_by_key<T, K: PartialEq>(
    vector: &mut impl Vector<T>,
    mut key: impl FnMut(&mut T) -> K,
) {
    vector.dedup_by(|element, last_kept| key(element) == key(last_kept));
}

/// Like `retain_mut`, but `keep` also sees the last element that was kept.
fn retain_after<T>(
    vector: &mut impl Vector<T>,
    mut keep: impl FnMut(&mut T, Option<&mut T>) -> bool,
) {
    let mut kept = 0;
    for index in 0..vector.len() {
        let (seen, unseen) = vector.split_at_mut(index);
        if keep(&mut unseen[0], seen[..kept].last_mut()) {
            vector.swap(kept, index);
            kept += 1;
        }
    }
    vector.truncate(kept);
}

pub fn split_off<T, V: Vector<T>>(vector: &mut V, at: usize) -> V {
    exactly(vector.drain(at..))
}

pub fn drain<T>(
    vector: &mut impl Vector<T>,
    range: impl RangeBounds<usize>,
) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator {
    Removal::new(vector, range, |_, _| ())
}

pub fn splice<T>(
    vector: &mut impl Vector<T>,
    range: impl RangeBounds<usize>,
    items: impl IntoIterator<Item = T>,
) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator {
    let items = items.into_iter();
    Removal::new(vector, range, |vector, hole| {
        refill(vector, hole, items, |vector, _, count| vector.reserve(count));
    })
}

/// Appends the items that replace `hole`, with the growths of std's `splice`: one for what the hint
/// promises beyond the hole, and one for the surplus.
///
/// `make_room` is told how many elements will stand before the room, and for how many it is.
pub(in crate::bench) fn refill<T, V: Vector<T>>(
    vector: &mut V,
    hole: Range<usize>,
    mut items: impl Iterator<Item = T>,
    make_room: impl Fn(&mut V, usize, usize),
) {
    if hole.start == vector.len() {
        return vector.extend(&mut items);
    }
    if !push_next(vector, hole.len(), &mut items) {
        return;
    }
    let promised = items.size_hint().0;
    make_room(vector, hole.end, promised);
    if push_next(vector, promised, &mut items) {
        let surplus: V = items.by_ref().collect();
        make_room(vector, hole.end + promised, surplus.len());
        vector.extend(surplus);
    }
}

/// Pushes the next `count` items, and returns whether there were so many.
pub(in crate::bench) fn push_next<T>(
    vector: &mut impl Vector<T>,
    count: usize,
    items: &mut impl Iterator<Item = T>,
) -> bool {
    let old_len = vector.len();
    items.take(count).for_each(|item| vector.push(item));
    vector.len() - old_len == count
}

/// The indices in `range`. Panics if one is out of bounds.
pub(in crate::bench) fn indices<T>(elements: &[T], range: impl RangeBounds<usize>) -> Range<usize> {
    let (start, end) = (range.start_bound().cloned(), range.end_bound().cloned());
    let count = elements[(start, end)].len();
    let end = elements[(Bound::Unbounded, end)].len();
    end - count..end
}

/// Yields a range of elements, by moving them to the vector's end and popping them there.
///
/// On drop, `Refill` gets the vector without them, and the range. What it appends moves to their place.
pub(in crate::bench) struct Removal<'a, T, V: Vector<T>, Refill: FnOnce(&mut V, Range<usize>)> {
    vector: &'a mut V,
    hole: Range<usize>,
    /// The elements from here on are still to be yielded.
    kept: usize,
    is_reversed: bool,
    refill: Option<Refill>,
    element: PhantomData<T>,
}

impl<'a, T, V: Vector<T>, Refill: FnOnce(&mut V, Range<usize>)> Removal<'a, T, V, Refill> {
    pub(in crate::bench) fn new(
        vector: &'a mut V,
        range: impl RangeBounds<usize>,
        refill: Refill,
    ) -> Self {
        let hole = indices(vector, range);
        vector[hole.start..].rotate_left(hole.len());
        let kept = vector.len() - hole.len();
        Self { vector, hole, kept, is_reversed: false, refill: Some(refill), element: PhantomData }
    }

    fn pop(&mut self, from_front: bool) -> Option<T> {
        if self.is_reversed != from_front {
            self.vector[self.kept..].reverse();
            self.is_reversed = from_front;
        }
        if self.len() == 0 { None } else { self.vector.pop() }
    }
}

impl<T, V: Vector<T>, Refill: FnOnce(&mut V, Range<usize>)> Iterator for Removal<'_, T, V, Refill> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.pop(true)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.vector.len() - self.kept;
        (len, Some(len))
    }
}

impl<T, V: Vector<T>, Refill: FnOnce(&mut V, Range<usize>)> DoubleEndedIterator
    for Removal<'_, T, V, Refill>
{
    fn next_back(&mut self) -> Option<T> {
        self.pop(false)
    }
}

impl<T, V: Vector<T>, Refill: FnOnce(&mut V, Range<usize>)> ExactSizeIterator
    for Removal<'_, T, V, Refill>
{
}

impl<T, V: Vector<T>, Refill: FnOnce(&mut V, Range<usize>)> Drop for Removal<'_, T, V, Refill> {
    fn drop(&mut self) {
        self.vector.truncate(self.kept);
        let tail = self.hole.start..self.kept;
        let guard = MoveToEndOnDrop { vector: &mut *self.vector, tail, element: PhantomData };
        if let Some(refill) = self.refill.take() {
            refill(guard.vector, self.hole.clone());
        }
    }
}

/// Puts a splice's tail behind the new items, even if their iterator panics.
struct MoveToEndOnDrop<'a, T, V: Vector<T>> {
    vector: &'a mut V,
    tail: Range<usize>,
    element: PhantomData<T>,
}

impl<T, V: Vector<T>> Drop for MoveToEndOnDrop<'_, T, V> {
    fn drop(&mut self) {
        self.vector[self.tail.start..].rotate_left(self.tail.len());
    }
}
