//! The functions of Go 1.26's package `slices` that change a slice's length or make a new one.
//!
//! Each runs the user's code first and moves elements afterwards, so a panic changes nothing.

use alloc::vec::Vec as StdVec;
use core::iter::repeat_with;
use core::ops::{Range, RangeBounds};

use super::append::double_up_to;
use super::{GoSlice, GoType};
use crate::policy::GrowthPolicy;

impl<T: Default, P: GrowthPolicy> GoSlice<T, P> {
    /// `slices.Delete(s, i, j)`. The slots that it vacates are zeroed, which aliases see.
    ///
    /// # Panics
    /// If the range is reversed or passes the length.
    ///
    /// ```
    /// let s = govec::GoSlice::<u8>::from([1, 2, 3]);
    /// assert_eq!(s.delete(0..1), [2, 3]);
    /// assert_eq!(s, [2, 3, 0]);
    /// ```
    #[must_use = "as in Go, the shorter slice is the result"]
    #[track_caller]
    pub fn delete(&self, range: impl RangeBounds<usize>) -> Self {
        let removed = self.slice3(range, self.len);
        self.replace_in_place(self.range_of(&removed), StdVec::new())
    }

    /// `slices.DeleteFunc`. The predicate may read aliases; writing to the array panics.
    ///
    /// ```
    /// let s = govec::GoSlice::<u8>::from([1, 2, 3, 4]);
    /// assert_eq!(s.delete_if(|n| n % 2 == 1), [2, 4]);
    /// assert_eq!(s, [2, 4, 0, 0]);
    /// ```
    #[must_use = "as in Go, the shorter slice is the result"]
    pub fn delete_if(&self, mut is_deleted: impl FnMut(&T) -> bool) -> Self {
        self.retain(|elements, index| !is_deleted(&elements[index]))
    }

    /// `slices.Compact`: each run of equal elements becomes its first.
    ///
    /// ```
    /// let s = govec::GoSlice::<u8>::from([1, 1, 2]);
    /// assert_eq!(s.compact(), [1, 2]);
    /// assert_eq!(s, [1, 2, 0]);
    /// ```
    #[must_use = "as in Go, the shorter slice is the result"]
    pub fn compact(&self) -> Self
    where
        T: PartialEq,
    {
        self.compact_by(T::eq)
    }

    /// `slices.CompactFunc`. Unlike `Vec::dedup_by`, it compares each element with the element just
    /// before it, whether or not that element is kept.
    ///
    /// ```
    /// let steps = govec::GoSlice::<u8>::from([1, 2, 3, 7]);
    /// assert_eq!(steps.compact_by(|next, last| next - last == 1), [1, 7]);
    /// ```
    #[must_use = "as in Go, the shorter slice is the result"]
    pub fn compact_by(&self, mut is_same: impl FnMut(&T, &T) -> bool) -> Self {
        self.retain(|elements, index| {
            index == 0 || !is_same(&elements[index], &elements[index - 1])
        })
    }

    /// `clear(s)`: every element becomes `T::default()`. Unlike `Vec::clear`, it keeps the length.
    ///
    /// ```
    /// let s = govec::GoSlice::<u8>::from([1, 2, 3]);
    /// s.slice(1..).clear();
    /// assert_eq!(s, [1, 0, 0]);
    /// ```
    pub fn clear(&self) {
        if !Self::IS_TRIVIAL_ZST {
            let _ = self.delete(..);
        }
    }

    /// Moves the elements that `is_kept` accepts to the front, and zeroes the slots after them.
    fn retain(&self, mut is_kept: impl FnMut(&[T], usize) -> bool) -> Self {
        let kept: StdVec<_> =
            self.with_slice(|all| (0..all.len()).filter(|&index| is_kept(all, index)).collect());
        let mut zeroes: StdVec<_> = repeat_with(T::default).take(self.len - kept.len()).collect();
        if !zeroes.is_empty() {
            self.with_slice_mut(|all| {
                kept.iter().enumerate().for_each(|(to, &from)| all.swap(to, from));
                all[kept.len()..].swap_with_slice(&mut zeroes);
            });
        }
        self.reslice(0, kept.len(), self.capacity)
    }

    /// The range of this slice's indices that `part` covers. `part` is a reslice of this slice.
    fn range_of(&self, part: &Self) -> Range<usize> {
        let start = part.offset - self.offset;
        start..start + part.len
    }

    /// Replaces `range` with `values` in the shared array. The caller has checked that the result fits
    /// the capacity. The old elements are swapped into `values`, so that they drop after the array's
    /// borrow ends.
    fn replace_in_place(&self, range: Range<usize>, mut values: StdVec<T>) -> Self {
        let (removed, added) = (range.len(), values.len());
        let len = self.len - removed + added;
        if !Self::IS_TRIVIAL_ZST && removed.max(added) != 0 {
            values.resize_with(removed.max(added), T::default);
            self.reslice(range.start, len.max(self.len), self.capacity).with_slice_mut(|slots| {
                slots.rotate_right(added.saturating_sub(removed));
                slots[..values.len()].swap_with_slice(&mut values);
                slots[added..].rotate_left(removed.saturating_sub(added));
            });
        }
        self.reslice(0, len, self.capacity)
    }
}

impl<T: Clone + Default, P: GrowthPolicy> GoSlice<T, P> {
    /// `slices.Insert(s, index, values...)`: in the shared array if the result fits, and otherwise in a
    /// new one. To insert the elements of an alias, pass its [`to_vec`](Self::to_vec). Go too reads the
    /// values before it writes.
    ///
    /// # Panics
    /// If `index > len`, or the result would take more than `isize::MAX` bytes.
    ///
    /// ```
    /// let a = govec::GoSlice::<u8>::from([10, 20, 30, 40, 50]);
    /// assert_eq!(a.slice(..2).insert(1, &a.slice(2..4).to_vec()), [10, 30, 40, 20]);
    /// assert_eq!(a, [10, 30, 40, 20, 50]);
    /// ```
    #[must_use = "as in Go, the longer slice is the result"]
    #[track_caller]
    pub fn insert(&self, index: usize, values: &[T]) -> Self
    where
        T: GoType,
    {
        // This panics with Go's message if the index is too large.
        let _ = self.slice(index..);
        self.replace(index..index, values)
    }

    /// `slices.Replace(s, i, j, values...)`: as [`insert`](Self::insert) if the slice gets longer,
    /// and as [`delete`](Self::delete) if shorter.
    ///
    /// # Panics
    /// If the range is reversed or passes the length, or the result is too large.
    ///
    /// ```
    /// let s = govec::GoSlice::<u8>::from([1, 2, 3, 4]);
    /// assert_eq!(s.replace(1..3, &[9]), [1, 9, 4]);
    /// assert_eq!(s, [1, 9, 4, 0]);
    /// ```
    #[must_use = "as in Go, the changed slice is the result"]
    #[track_caller]
    pub fn replace(&self, range: impl RangeBounds<usize>, values: &[T]) -> Self
    where
        T: GoType,
    {
        let range = self.range_of(&self.slice(range));
        let (head, tail) = (self.slice(..range.start), self.slice(range.end..));
        let rest = values.len().saturating_add(tail.len);
        if rest <= self.capacity - head.len {
            return self.replace_in_place(range, values.to_vec());
        }
        let longer = head.lengthened(rest);
        longer.slice(..head.len).append(values).append_slice(&tail)
    }

    /// `slices.Concat`: a new slice, with the capacity that appending all the elements to nil at once
    /// gives. It is nil if there is no element.
    ///
    /// # Panics
    /// If the result would take more than `isize::MAX` bytes.
    ///
    /// ```
    /// use govec::GoSlice;
    ///
    /// let joined = GoSlice::<u64>::concat(&[[1, 2].into(), [3, 4, 5].into()]);
    /// assert_eq!((joined.to_vec(), joined.capacity()), (vec![1, 2, 3, 4, 5], 6));
    /// ```
    #[must_use]
    #[track_caller]
    pub fn concat(parts: &[Self]) -> Self
    where
        T: GoType,
    {
        let len = parts.iter().map(Self::len).fold(0, usize::saturating_add);
        assert!(len <= isize::MAX as usize, "len out of range");
        parts.iter().fold(Self::nil().grow(len), |joined, part| joined.append_slice(part))
    }

    /// `slices.Repeat(s, count)`: a new slice with no spare capacity. It is never nil.
    ///
    /// # Panics
    /// If the result would take more than `isize::MAX` bytes.
    ///
    /// ```
    /// assert_eq!(govec::GoSlice::<u8>::from([1, 2]).repeat(2), [1, 2, 1, 2]);
    /// ```
    #[must_use]
    #[track_caller]
    pub fn repeat(&self, count: usize) -> Self {
        let len = self.len.saturating_mul(count);
        assert!(len <= isize::MAX as usize, "the result of (len(x) * count) overflows");
        Self::check_make(len, len);
        let mut elements = StdVec::with_capacity(len);
        self.with_slice(|once| elements.extend_from_slice(&once[..len.min(once.len())]));
        double_up_to(&mut elements, len);
        elements.into()
    }
}
