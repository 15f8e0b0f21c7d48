//! Removing a range by value.

use core::fmt;
use core::iter::FusedIterator;
use core::ops::RangeBounds;

use allocator_api2::alloc::{Allocator, Global};

use super::gap::Gap;
use super::unyielded::Unyielded;
use super::{GoVec, bounds};
use crate::policy::GrowthPolicy;

/// The iterator of [`GoVec::drain`].
pub struct Drain<'a, T, A: Allocator = Global> {
    /// The drained elements that are not yet yielded. They lie in the gap's hole.
    pub(super) unyielded: Unyielded<T>,
    pub(super) gap: Gap<'a, T, A>,
}

impl<T, P: GrowthPolicy, A: Allocator> GoVec<T, P, A> {
    /// Removes `range` and yields its elements. Those left in the iterator are dropped with it.
    ///
    /// Forgetting the iterator leaks everything from the start of the range on.
    ///
    /// # Panics
    /// If the range is reversed or passes the end.
    ///
    /// ```
    /// let mut numbers = govec::vec![1, 2, 3, 4];
    /// assert_eq!(numbers.drain(1..3).sum::<i32>(), 5);
    /// assert_eq!(numbers, [1, 4]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn drain<R: RangeBounds<usize>>(&mut self, range: R) -> Drain<'_, T, A> {
        let hole = bounds::checked_range(range, self.len);
        // SAFETY: `checked_range` keeps the hole within the length. The gap gives up the hole's
        // elements, so `unyielded` alone owns them, as the run invariant requires.
        unsafe {
            let unyielded =
                Unyielded::new(self.buffer.start().add(hole.start), hole.end - hole.start);
            Drain { unyielded, gap: Gap::open(self, hole) }
        }
    }
}

impl<T, A: Allocator> Drain<'_, T, A> {
    /// The elements not yet yielded.
    #[inline]
    #[must_use]
    pub fn as_slice(&self) -> &[T] {
        self.unyielded.as_slice()
    }
}

impl<T, A: Allocator> Iterator for Drain<'_, T, A> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.unyielded.pop_front()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.unyielded.len(), Some(self.unyielded.len()))
    }
}

impl<T, A: Allocator> DoubleEndedIterator for Drain<'_, T, A> {
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        self.unyielded.pop_back()
    }
}

impl<T, A: Allocator> ExactSizeIterator for Drain<'_, T, A> {}

impl<T, A: Allocator> FusedIterator for Drain<'_, T, A> {}

impl<T, A: Allocator> Drop for Drain<'_, T, A> {
    #[inline]
    fn drop(&mut self) {
        // The gap closes itself next, even if an element panics.
        self.unyielded.clear();
    }
}

impl<T, A: Allocator> AsRef<[T]> for Drain<'_, T, A> {
    fn as_ref(&self) -> &[T] {
        self.as_slice()
    }
}

impl<T: fmt::Debug, A: Allocator> fmt::Debug for Drain<'_, T, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Drain").field(&self.as_slice()).finish()
    }
}
