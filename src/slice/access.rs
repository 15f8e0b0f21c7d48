//! Reading and writing elements.

use alloc::vec::Vec as StdVec;
use core::mem;
use core::ops::Range;

use super::header::{Array, GoSlice, runtime_error};
use crate::policy::GrowthPolicy;

impl<T, P: GrowthPolicy> GoSlice<T, P> {
    /// `s[index]`.
    ///
    /// # Panics
    /// If `index >= len`.
    ///
    /// ```
    /// assert_eq!(govec::GoSlice::<char>::from(['a', 'b']).at(1), 'b');
    /// ```
    #[track_caller]
    pub fn at(&self, index: usize) -> T
    where
        T: Clone,
    {
        self.with(index, T::clone)
    }

    /// [`at`](Self::at), or `None` if `index >= len`.
    pub fn get(&self, index: usize) -> Option<T>
    where
        T: Clone,
    {
        (index < self.len).then(|| self.at(index))
    }

    /// `s[index] = value`, which every alias sees.
    ///
    /// # Panics
    /// If `index >= len`.
    ///
    /// ```
    /// let original = govec::GoSlice::<u8>::from([1, 2]);
    /// original.clone().set(0, 9);
    /// assert_eq!(original, [9, 2]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn set(&self, index: usize, value: T) {
        // The old value drops after the borrow ends, so its `Drop` may use the array.
        drop(self.with_mut(index, |slot| mem::replace(slot, value)));
    }

    /// Calls `reader` on `s[index]`, without a clone.
    ///
    /// # Panics
    /// If `index >= len`, or `reader` writes to this array.
    ///
    /// ```
    /// let names = govec::GoSlice::<String>::from([String::from("gopher")]);
    /// assert_eq!(names.with(0, String::len), 6);
    /// ```
    #[track_caller]
    pub fn with<R>(&self, index: usize, reader: impl FnOnce(&T) -> R) -> R {
        reader(&self.checked_array(index).borrow()[self.offset + index])
    }

    /// Calls `change` on `s[index]` in place, as `s[index].field = value` does in Go.
    ///
    /// # Panics
    /// If `index >= len`, or `change` reads or writes this array through an alias.
    ///
    /// ```
    /// let names = govec::GoSlice::<String>::from([String::from("go")]);
    /// names.clone().with_mut(0, |name| name.push_str("pher"));
    /// assert_eq!(names, ["gopher"]);
    /// ```
    #[track_caller]
    pub fn with_mut<R>(&self, index: usize, change: impl FnOnce(&mut T) -> R) -> R {
        change(&mut self.checked_array(index).borrow_mut()[self.offset + index])
    }

    /// Calls `reader` on all the elements, as [`with`](Self::with) does on one.
    pub fn with_slice<R>(&self, reader: impl FnOnce(&[T]) -> R) -> R {
        match &self.array {
            Some(array) => reader(&array.borrow()[self.window()]),
            None => reader(&[]),
        }
    }

    /// Calls `change` on all the elements, as [`with_mut`](Self::with_mut) does on one.
    pub fn with_slice_mut<R>(&self, change: impl FnOnce(&mut [T]) -> R) -> R {
        match &self.array {
            Some(array) => change(&mut array.borrow_mut()[self.window()]),
            None => change(&mut []),
        }
    }

    /// `[N]T(s)`: a clone of the first `N` elements. Unlike `TryFrom`, it takes a longer slice.
    ///
    /// # Panics
    /// If the slice has fewer than `N` elements.
    ///
    /// ```
    /// assert_eq!(govec::GoSlice::<u8>::from([1, 2, 3]).to_array(), [1, 2]);
    /// ```
    #[track_caller]
    pub fn to_array<const N: usize>(&self) -> [T; N]
    where
        T: Clone,
    {
        if self.len < N {
            runtime_error!(
                "cannot convert slice with length {} to array or pointer to array with length {N}",
                self.len
            );
        }
        core::array::from_fn(|index| self.at(index))
    }

    /// `copy(self, source)`: copies as many elements as both have, and returns that count. If the
    /// two overlap, the result is as if `source` were read first.
    ///
    /// ```
    /// let digits = govec::GoSlice::<u8>::from([0, 1, 2, 3, 4, 5]);
    /// assert_eq!(digits.slice(2..).copy_from(&digits), 4);
    /// assert_eq!(digits, [0, 1, 0, 1, 2, 3]);
    /// ```
    pub fn copy_from(&self, source: &Self) -> usize
    where
        T: Clone,
    {
        let count = self.len.min(source.len);
        if Self::IS_TRIVIAL_ZST {
            return count;
        }
        let copy = |index| self.set(index, source.at(index));
        // Going away from the overlap reads each element before it is overwritten.
        if self.offset > source.offset {
            (0..count).rev().for_each(copy);
        } else {
            (0..count).for_each(copy);
        }
        count
    }

    /// A clone of the elements, in std's `Vec`.
    ///
    /// ```
    /// assert_eq!(govec::GoSlice::<u8>::from([1, 2, 3]).slice(1..).to_vec(), vec![2, 3]);
    /// ```
    pub fn to_vec(&self) -> StdVec<T>
    where
        T: Clone,
    {
        self.with_slice(<[T]>::to_vec)
    }

    /// The array, after a check that `index` is below the length. It panics with Go's message if not.
    #[inline]
    #[track_caller]
    pub(super) fn checked_array(&self, index: usize) -> &Array<T> {
        match &self.array {
            Some(array) if index < self.len => array,
            _ => runtime_error!("index out of range [{index}] with length {}", self.len),
        }
    }

    /// Where this slice's elements lie in the array.
    fn window(&self) -> Range<usize> {
        self.offset..self.offset + self.len
    }
}
