//! The methods that a workload can call, and their defaults.

use core::ops::{DerefMut, RangeBounds};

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

/// The provided methods of [`Vector`] as functions, so that `family!` can fall back on them from the
/// methods that it overrides.
#[allow(missing_docs)]
pub mod defaults {
    use core::iter;
    use core::marker::PhantomData;
    use core::ops::{Bound, DerefMut, Range, RangeBounds};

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
    pub fn overwrite<'a, T: Clone>(vector: &mut impl Vector<T>, source: &'a [T]) -> &'a [T] {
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

    pub fn extend_from_within<T: Clone>(
        vector: &mut impl Vector<T>,
        range: impl RangeBounds<usize>,
    ) {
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

    pub fn dedup_by<T>(
        vector: &mut impl Vector<T>,
        mut is_same: impl FnMut(&mut T, &mut T) -> bool,
    ) {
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
    pub fn refill<T, V: Vector<T>>(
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
    pub fn push_next<T>(
        vector: &mut impl Vector<T>,
        count: usize,
        items: &mut impl Iterator<Item = T>,
    ) -> bool {
        let old_len = vector.len();
        items.take(count).for_each(|item| vector.push(item));
        vector.len() - old_len == count
    }

    /// The indices in `range`. Panics if one is out of bounds.
    pub fn indices<T>(elements: &[T], range: impl RangeBounds<usize>) -> Range<usize> {
        let (start, end) = (range.start_bound().cloned(), range.end_bound().cloned());
        let count = elements[(start, end)].len();
        let end = elements[(Bound::Unbounded, end)].len();
        end - count..end
    }

    /// Yields a range of elements, by moving them to the vector's end and popping them there.
    ///
    /// On drop, `End` gets the vector without them, and the range. What it appends moves to their place.
    pub(crate) struct Removal<'a, T, V: Vector<T>, End: FnOnce(&mut V, Range<usize>)> {
        vector: &'a mut V,
        hole: Range<usize>,
        /// The elements from here on are still to be yielded.
        kept: usize,
        is_reversed: bool,
        refill: Option<End>,
        element: PhantomData<T>,
    }

    impl<'a, T, V: Vector<T>, End: FnOnce(&mut V, Range<usize>)> Removal<'a, T, V, End> {
        pub fn new(vector: &'a mut V, range: impl RangeBounds<usize>, refill: End) -> Self {
            let hole = indices(vector, range);
            vector[hole.start..].rotate_left(hole.len());
            let kept = vector.len() - hole.len();
            Self {
                vector,
                hole,
                kept,
                is_reversed: false,
                refill: Some(refill),
                element: PhantomData,
            }
        }

        fn pop(&mut self, from_front: bool) -> Option<T> {
            if self.is_reversed != from_front {
                self.vector[self.kept..].reverse();
                self.is_reversed = from_front;
            }
            if self.len() == 0 { None } else { self.vector.pop() }
        }
    }

    impl<T, V: Vector<T>, End: FnOnce(&mut V, Range<usize>)> Iterator for Removal<'_, T, V, End> {
        type Item = T;

        fn next(&mut self) -> Option<T> {
            self.pop(true)
        }

        fn size_hint(&self) -> (usize, Option<usize>) {
            let len = self.vector.len() - self.kept;
            (len, Some(len))
        }
    }

    impl<T, V: Vector<T>, End: FnOnce(&mut V, Range<usize>)> DoubleEndedIterator
        for Removal<'_, T, V, End>
    {
        fn next_back(&mut self) -> Option<T> {
            self.pop(false)
        }
    }

    impl<T, V: Vector<T>, End: FnOnce(&mut V, Range<usize>)> ExactSizeIterator
        for Removal<'_, T, V, End>
    {
    }

    impl<T, V: Vector<T>, End: FnOnce(&mut V, Range<usize>)> Drop for Removal<'_, T, V, End> {
        fn drop(&mut self) {
            self.vector.truncate(self.kept);
            let tail = self.hole.start..self.kept;
            let guard = MoveToEndOnDrop { vector: &mut *self.vector, tail };
            if let Some(refill) = self.refill.take() {
                refill(guard.vector, self.hole.clone());
            }
        }
    }

    /// Puts a splice's tail behind the new items, even if their iterator panics.
    struct MoveToEndOnDrop<'a, T, V: DerefMut<Target = [T]>> {
        vector: &'a mut V,
        tail: Range<usize>,
    }

    impl<T, V: DerefMut<Target = [T]>> Drop for MoveToEndOnDrop<'_, T, V> {
        fn drop(&mut self) {
            self.vector[self.tail.start..].rotate_left(self.tail.len());
        }
    }
}
