//! Removing elements by predicate, lazily and by value.

use core::fmt;
use core::marker::PhantomData;
use core::ops::RangeBounds;

use allocator_api2::alloc::{Allocator, Global};

use super::gap::Gap;
use super::{GoVec, bounds};
use crate::policy::GrowthPolicy;

/// The iterator of [`GoVec::extract_if`].
#[must_use = "nothing is removed until the iterator is used; `retain_mut` removes at once"]
pub struct ExtractIf<'a, T, F, A: Allocator = Global> {
    gap: Gap<'a, T, A>,
    /// The index where the range ends. It lies in `gap.tail.start..=gap.tail.end`.
    end: usize,
    filter: F,
    /// The filter can write a `T` into the vector, so this type must be invariant in `T`.
    invariant: PhantomData<&'a mut (T, A)>,
}

impl<T, P: GrowthPolicy, A: Allocator> GoVec<T, P, A> {
    /// Removes and yields the elements in `range` that `filter` accepts. Those that the iterator has
    /// not reached when it is dropped stay in the vector.
    ///
    /// Forgetting the iterator leaks all the elements.
    ///
    /// # Panics
    /// If the range is reversed or passes the end.
    ///
    /// ```
    /// let mut numbers = govec::vec![1, 2, 3, 4];
    /// assert!(numbers.extract_if(.., |n| *n % 2 == 0).eq([2, 4]));
    /// assert_eq!(numbers, [1, 3]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn extract_if<F, R>(&mut self, range: R, filter: F) -> ExtractIf<'_, T, F, A>
    where
        F: FnMut(&mut T) -> bool,
        R: RangeBounds<usize>,
    {
        let range = bounds::checked_range(range, self.len);
        // SAFETY: an empty hole at 0 is within any length. Opening the gap there sets the vector's
        // length to 0, so forgetting the iterator leaves the vector empty, as it does with `Vec`.
        let mut gap = unsafe { Gap::open(self, 0..0) };
        (gap.head, gap.tail.start) = (range.start, range.start);
        ExtractIf { gap, end: range.end, filter, invariant: PhantomData }
    }
}

impl<T, F: FnMut(&mut T) -> bool, A: Allocator> Iterator for ExtractIf<'_, T, F, A> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        debug_assert!(self.end <= self.gap.tail.end);
        while self.gap.tail.start < self.end {
            // SAFETY: the tail reaches at least to `end`, so it is not empty. If the filter panics,
            // the element is still in the tail.
            unsafe {
                if (self.filter)(self.gap.next_slot().as_mut()) {
                    return Some(self.gap.release_next().read());
                }
                self.gap.keep_next();
            }
        }
        None
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, Some(self.end - self.gap.tail.start))
    }
}

impl<T: fmt::Debug, F, A: Allocator> fmt::Debug for ExtractIf<'_, T, F, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the tail reaches at least to `end`, so it is not empty.
        let peek =
            (self.gap.tail.start < self.end).then(|| unsafe { self.gap.next_slot().as_ref() });
        f.debug_struct("ExtractIf").field("peek", &peek).finish_non_exhaustive()
    }
}
