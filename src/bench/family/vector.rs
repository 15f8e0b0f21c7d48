//! The methods that a workload can call.

use core::ops::{DerefMut, RangeBounds};

use super::defaults;

/// What append-heavy code needs of a vector. Each method is the vector's own, as in std's `Vec`.
///
/// The supertraits add `extend`, `collect`, iteration by value, and all that a slice can do. A vector
/// may hold other vectors: `F::Vec<F::Vec<u32>>`.
///
/// A vector that lacks one of the provided methods gets a default, built from its other methods. The
/// result is the same, but the time is not that crate's work.
pub trait Vector<T>:
    Default
    + DerefMut<Target = [T]>
    + Extend<T>
    + FromIterator<T>
    + IntoIterator<Item = T, IntoIter: DoubleEndedIterator + ExactSizeIterator>
{
    /// An empty vector.
    #[inline(always)]
    fn new() -> Self {
        Self::default()
    }

    /// An empty vector with room for `capacity` elements.
    fn with_capacity(capacity: usize) -> Self;

    /// How many elements fit without a growth.
    fn capacity(&self) -> usize;

    /// Makes room for `additional` more elements.
    fn reserve(&mut self, additional: usize);

    /// Adds an element at the end.
    fn push(&mut self, value: T);

    /// Removes the last element.
    fn pop(&mut self) -> Option<T>;

    /// Appends a copy of each element. Not every vector can clone a slice, so for other elements use
    /// `extend(values.iter().cloned())`.
    fn extend_from_slice(&mut self, values: &[T])
    where
        T: Copy;

    /// Adds an element at `index`, and shifts the rest.
    fn insert(&mut self, index: usize, value: T);

    /// Removes the elements for which `keep` is false.
    fn retain(&mut self, keep: impl FnMut(&T) -> bool);

    /// Removes all elements after the first `len`.
    fn truncate(&mut self, len: usize);

    /// Removes all elements, and keeps the capacity.
    fn clear(&mut self);

    /// A vector of these elements: `vec![a, b, c]`.
    #[inline(always)]
    fn from_array<const N: usize>(values: [T; N]) -> Self {
        defaults::from_array(values)
    }

    /// A vector of clones of these elements: `values.to_vec()`.
    #[inline(always)]
    fn from_slice(values: &[T]) -> Self
    where
        T: Clone,
    {
        defaults::from_slice(values)
    }

    /// A vector of `len` equal elements: `vec![value; len]`.
    #[inline(always)]
    fn from_elem(value: T, len: usize) -> Self
    where
        T: Clone,
    {
        defaults::from_elem(value, len)
    }

    /// The vector's `clone`. Under that name it would make `clone` ambiguous for every std `Vec` in the
    /// same file.
    #[inline(always)]
    fn clone_vec(&self) -> Self
    where
        T: Clone,
    {
        defaults::clone_vec(self)
    }

    /// The vector's `clone_from`.
    #[inline(always)]
    fn clone_vec_from(&mut self, source: &Self)
    where
        T: Clone,
    {
        defaults::clone_vec_from(self, source);
    }

    /// All elements.
    #[inline(always)]
    fn as_slice(&self) -> &[T] {
        self
    }

    /// All elements, to change.
    #[inline(always)]
    fn as_mut_slice(&mut self) -> &mut [T] {
        self
    }

    /// Makes room for `additional` more elements and no more. The default is `reserve`.
    #[inline(always)]
    fn reserve_exact(&mut self, additional: usize) {
        defaults::reserve_exact(self, additional);
    }

    /// Gives back the spare capacity. The default moves the elements to a new vector.
    #[inline(always)]
    fn shrink_to_fit(&mut self) {
        defaults::shrink_to_fit(self);
    }

    /// Moves all elements of `other` to the end.
    #[inline(always)]
    fn append(&mut self, other: &mut Self) {
        defaults::append(self, other);
    }

    /// The vector's `extend` for references.
    #[inline(always)]
    fn extend_copied<'a>(&mut self, values: impl IntoIterator<Item = &'a T>)
    where
        T: Copy + 'a,
    {
        defaults::extend_copied(self, values);
    }

    /// Appends clones of the elements in `range`.
    #[inline(always)]
    fn extend_from_within(&mut self, range: impl RangeBounds<usize>)
    where
        T: Clone,
    {
        defaults::extend_from_within(self, range);
    }

    /// Truncates to `len`, or fills up to it with clones of `value`.
    #[inline(always)]
    fn resize(&mut self, len: usize, value: T)
    where
        T: Clone,
    {
        defaults::resize(self, len, value);
    }

    /// Truncates to `len`, or fills up to it with what `make` returns.
    #[inline(always)]
    fn resize_with(&mut self, len: usize, make: impl FnMut() -> T) {
        defaults::resize_with(self, len, make);
    }

    /// Removes the element at `index`, and shifts the rest.
    #[inline(always)]
    fn remove(&mut self, index: usize) -> T {
        defaults::remove(self, index)
    }

    /// Removes the element at `index`, and puts the last in its place.
    #[inline(always)]
    fn swap_remove(&mut self, index: usize) -> T {
        defaults::swap_remove(self, index)
    }

    /// Like `retain`, but `keep` may change the elements.
    #[inline(always)]
    fn retain_mut(&mut self, keep: impl FnMut(&mut T) -> bool) {
        defaults::retain_mut(self, keep);
    }

    /// Removes each element that equals the one before it.
    #[inline(always)]
    fn dedup(&mut self)
    where
        T: PartialEq,
    {
        defaults::dedup(self);
    }

    /// Removes each element for which `is_same(element, last_kept)` is true.
    #[inline(always)]
    fn dedup_by(&mut self, is_same: impl FnMut(&mut T, &mut T) -> bool) {
        defaults::dedup_by(self, is_same);
    }

    /// Removes each element that has the key of the one before it.
    #[inline(always)]
    fn dedup_by_key<K: PartialEq>(&mut self, key: impl FnMut(&mut T) -> K) {
        defaults::dedup_by_key(self, key);
    }

    /// Moves the elements from `at` on to a new vector.
    #[inline(always)]
    fn split_off(&mut self, at: usize) -> Self {
        defaults::split_off(self, at)
    }

    /// Removes the elements in `range`, and yields them.
    #[inline(always)]
    fn drain(
        &mut self,
        range: impl RangeBounds<usize>,
    ) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator {
        defaults::drain(self, range)
    }

    /// Like `drain`, and puts `items` in their place when the iterator is dropped.
    #[inline(always)]
    fn splice<'a>(
        &'a mut self,
        range: impl RangeBounds<usize>,
        items: impl IntoIterator<Item = T, IntoIter: 'a>,
    ) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator {
        defaults::splice(self, range, items)
    }
}
