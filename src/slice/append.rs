//! Operations that may move to a new array.

use alloc::rc::Rc;
use alloc::vec::Vec as StdVec;
use core::mem;

use super::edit::double_up_to;
use super::{GoSlice, runtime_error};
use crate::policy::{Growth, GrowthPolicy, Release};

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
        if !Self::IS_TRIVIAL_ZST {
            for (index, item) in items.iter().enumerate() {
                longer.set(self.len + index, item.clone());
            }
        }
        longer
    }

    /// `s = append(s, value)`. It is much quicker than [`append`](Self::append): it makes no new
    /// header, and an array that no other slice can see grows without a copy.
    ///
    /// # Panics
    /// If the result would take more than `isize::MAX` bytes.
    ///
    /// ```
    /// let mut s = govec::GoSlice::<u64>::nil();
    /// (1..=3).for_each(|number| s.push(number));
    /// assert_eq!((s.to_vec(), s.capacity()), (vec![1, 2, 3], 4));
    /// ```
    #[inline]
    #[track_caller]
    pub fn push(&mut self, value: T) {
        if self.len == self.capacity {
            self.grow_full();
        }
        let len = self.len;
        let array = self.array.as_ref().expect("a slice with a capacity has an array");
        let old = mem::replace(&mut array.borrow_mut()[self.offset + len], value);
        self.len = len + 1;
        drop(old);
    }

    /// Grows a full slice for one more element: in place if it covers the whole array and has no alias.
    #[cold]
    #[track_caller]
    fn grow_full(&mut self) {
        let (len, (_, capacity)) = (self.len, self.growth_for(1));
        match self.array.as_mut().and_then(Rc::get_mut).map(|array| array.get_mut()) {
            Some(elements) if elements.len() == len => {
                elements.reserve_exact(capacity - len);
                elements.resize_with(capacity, T::default);
                self.capacity = capacity;
            }
            _ => *self = self.copy_to_new_array(len, capacity),
        }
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
    /// append, it also copies the values in the spare capacity when it moves to a new array.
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
    /// let copy = original.shallow_copy();
    /// copy.set(0, 9);
    /// assert_eq!((original.at(0), copy.capacity()), (1, 6));
    /// ```
    #[must_use]
    pub fn shallow_copy(&self) -> Self {
        if self.is_nil() { Self::nil() } else { Self::make(0, 0).append_slice(self) }
    }

    /// Another name for [`shallow_copy`](Self::shallow_copy). Despite the name, elements that are
    /// slices still share their arrays.
    #[must_use]
    pub fn deep_copy(&self) -> Self {
        self.shallow_copy()
    }

    /// This slice with a length that is greater by `added`. It moves to a new array only if it must.
    #[inline]
    #[track_caller]
    pub(super) fn lengthened(&self, added: usize) -> Self {
        if added <= self.capacity - self.len {
            self.reslice(0, self.len + added, self.capacity)
        } else {
            self.lengthened_in_new_array(added)
        }
    }

    #[cold]
    #[track_caller]
    fn lengthened_in_new_array(&self, added: usize) -> Self {
        let (len, capacity) = self.growth_for(added);
        self.copy_to_new_array(len, capacity)
    }

    /// The length and capacity after an append of `added` elements that do not fit.
    #[track_caller]
    fn growth_for(&self, added: usize) -> (usize, usize) {
        let Some(required) =
            self.len.checked_add(added).filter(|&required| required <= Self::MAX_LEN)
        else {
            runtime_error!(
                "{}",
                P::go_era().map_or(Release::NEWEST, Release::last_of).overflow_message()
            );
        };
        // Go gives zero-sized elements no spare capacity.
        if size_of::<T>() == 0 {
            return (required, required);
        }
        let growth = Growth::new(self.len, self.capacity, required, size_of::<T>());
        (required, growth.resolve::<P>().expect("`required` is within the limit"))
    }

    /// Clones the elements to the start of a new array of `capacity` slots, and returns its first
    /// `len`.
    fn copy_to_new_array(&self, len: usize, capacity: usize) -> Self {
        if size_of::<T>() == 0 {
            // In Go, all arrays of zero-sized elements have one address. So the old array is lengthened
            // in place, which keeps an append O(1).
            let array = self.array.clone().unwrap_or_default();
            let missing = capacity.saturating_sub(array.borrow().len());
            let mut extra = StdVec::from_iter((missing != 0).then(T::default));
            double_up_to(&mut extra, missing);
            array.borrow_mut().append(&mut extra);
            return Self { array: Some(array), len, capacity, ..Self::nil() };
        }
        let mut elements = StdVec::with_capacity(capacity);
        self.with_slice(|old| elements.extend_from_slice(old));
        elements.resize_with(capacity, T::default);
        Self { len, ..elements.into() }
    }
}

/// `slices.AppendSeq`: appends one item at a time.
impl<T: Clone + Default, P: GrowthPolicy> Extend<T> for GoSlice<T, P> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        items.into_iter().for_each(|item| self.push(item));
    }
}

impl<'a, T: Copy + Default + 'a, P: GrowthPolicy> Extend<&'a T> for GoSlice<T, P> {
    fn extend<I: IntoIterator<Item = &'a T>>(&mut self, items: I) {
        self.extend(items.into_iter().copied());
    }
}

/// `slices.Collect`: appends one item at a time to nil.
impl<T: Clone + Default, P: GrowthPolicy> FromIterator<T> for GoSlice<T, P> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut slice = Self::nil();
        slice.extend(items);
        slice
    }
}
