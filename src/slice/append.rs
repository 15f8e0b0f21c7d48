//! Operations that may move to a new array.

use alloc::vec::Vec as StdVec;

use super::{GoSlice, runtime_error};
use crate::policy::{Growth, GrowthPolicy};

impl<T: Clone + Default, P: GrowthPolicy> GoSlice<T, P> {
    /// `append(s, items...)`. Amortised O(1) for each item.
    ///
    /// Items that fit are written into the shared array. Otherwise the result has a new array, the
    /// old one is untouched, and the spare slots are `T::default()`.
    ///
    /// # Panics
    /// If the result would take more than `isize::MAX` bytes.
    ///
    /// ```
    /// let base = govec::GoSlice::<u8>::nil().append(&[1]);
    /// let (first, second) = (base.append(&[2]), base.append(&[3]));
    /// assert_eq!((first.at(1), second.at(1)), (3, 3));
    /// ```
    #[must_use = "as in Go, the longer slice is the result"]
    #[inline]
    #[track_caller]
    pub fn append(&self, items: &[T]) -> Self {
        let longer = self.lengthened(items.len());
        for (index, item) in items.iter().enumerate() {
            longer.set(self.len + index, item.clone());
        }
        longer
    }

    /// [`append`](Self::append) from a slice, which may overlap this one or its spare capacity.
    ///
    /// ```
    /// // Go's way to delete an element: append(s[:1], s[2:]...)
    /// let s = govec::GoSlice::<u8>::from([1, 2, 3, 4]);
    /// assert_eq!(s.slice(..1).append_slice(&s.slice(2..)), [1, 3, 4]);
    /// assert_eq!(s, [1, 3, 4, 4]);
    /// ```
    #[must_use = "as in Go, the longer slice is the result"]
    #[track_caller]
    pub fn append_slice(&self, items: &Self) -> Self {
        let longer = self.lengthened(items.len);
        longer.slice(self.len..).copy_from(items);
        longer
    }

    /// `slices.Grow(s, additional)`: the same elements with room for `additional` more. Unlike an
    /// append, a move carries over what lay in the spare capacity.
    ///
    /// # Panics
    /// If the result would take more than `isize::MAX` bytes.
    ///
    /// ```
    /// let roomy = govec::GoSlice::<u8>::from([1, 2]).slice(..1).grow(4);
    /// assert_eq!(roomy.slice(..roomy.capacity()), [1, 2, 0, 0, 0, 0, 0, 0]);
    /// ```
    #[must_use]
    #[track_caller]
    pub fn grow(&self, additional: usize) -> Self {
        let missing = additional.saturating_sub(self.capacity - self.len);
        self.slice(..self.capacity).lengthened(missing).slice(..self.len)
    }

    /// `slices.Clone(s)`: a clone of each element in an array of its own. Nil stays nil.
    ///
    /// Elements that are themselves slices still share their arrays, as in Go.
    ///
    /// ```
    /// let original = govec::GoSlice::<u64>::from([1, 2, 3, 4, 5]);
    /// let copy = original.deep_copy();
    /// copy.set(0, 9);
    /// assert_eq!((original.at(0), copy.capacity()), (1, 6));
    /// ```
    #[must_use]
    pub fn deep_copy(&self) -> Self {
        if self.is_nil() { Self::nil() } else { Self::make(0, 0).append_slice(self) }
    }

    /// The slice with `added` more slots, in this array if they fit.
    #[inline]
    #[track_caller]
    fn lengthened(&self, added: usize) -> Self {
        if added <= self.capacity - self.len {
            self.cut(0, self.len + added, self.capacity)
        } else {
            self.regrown(added)
        }
    }

    #[cold]
    #[track_caller]
    fn regrown(&self, added: usize) -> Self {
        let Some(required) = self.len.checked_add(added).filter(|&required| required <= Self::MOST)
        else {
            runtime_error!("growslice: len out of range");
        };
        if size_of::<T>() == 0 {
            return self.regrown_zero_sized(required);
        }
        let growth = Growth::new(self.len, self.capacity, required, size_of::<T>());
        let capacity = growth.resolve(P::next_capacity).expect("`required` is within the limit");
        let mut elements = StdVec::with_capacity(capacity);
        self.read(|old| elements.extend_from_slice(old));
        elements.resize_with(capacity, T::default);
        Self { len: required, ..elements.into() }
    }

    /// Go gives zero-sized elements no spare capacity, so every append grows. All their arrays have
    /// one address there, and keeping the array here keeps an append O(1).
    fn regrown_zero_sized(&self, required: usize) -> Self {
        let array = self.array.clone().unwrap_or_default();
        let missing = required.saturating_sub(array.borrow().len());
        let mut extra = core::iter::repeat_with(T::default).take(missing).collect();
        array.borrow_mut().append(&mut extra);
        Self { array: Some(array), len: required, capacity: required, ..Self::nil() }
    }
}

/// `slices.Collect`: appends one item at a time to nil.
impl<T: Clone + Default, P: GrowthPolicy> FromIterator<T> for GoSlice<T, P> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        items.into_iter().fold(Self::nil(), |slice, item| {
            let longer = slice.lengthened(1);
            longer.set(slice.len, item);
            longer
        })
    }
}
