//! New headers over the same array.

use core::ops::{Bound, RangeBounds};

use super::header::{GoSlice, runtime_error};
use crate::policy::GrowthPolicy;

impl<T, P: GrowthPolicy> GoSlice<T, P> {
    /// `s[low:high]`. `high` may pass the length, up to the capacity, and defaults to the length.
    /// O(1), and allocates nothing.
    ///
    /// # Panics
    /// Unless `low <= high <= capacity`.
    ///
    /// ```
    /// let front = govec::GoSlice::<u8>::from([1, 2, 3, 4]).slice(..2);
    /// assert_eq!(front.slice(1..), [2]);
    /// assert_eq!(front.slice(1..4), [2, 3, 4]);
    /// ```
    #[must_use]
    #[track_caller]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Self {
        let ((low, high), capacity) = (self.bounds(range), self.capacity);
        if high > capacity as u128 {
            runtime_error!("slice bounds out of range [:{high}] with capacity {capacity}");
        }
        if low > high {
            runtime_error!("slice bounds out of range [{low}:{high}]");
        }
        self.reslice(low as usize, high as usize, capacity)
    }

    /// `s[low:high:max]`: as [`slice`](Self::slice), with a capacity of `max - low`.
    ///
    /// # Panics
    /// Unless `low <= high <= max <= capacity`.
    ///
    /// ```
    /// let middle = govec::GoSlice::<u8>::from([1, 2, 3, 4, 5, 6]).slice3(1..3, 5);
    /// assert_eq!((middle.len(), middle.capacity()), (2, 4));
    /// ```
    #[must_use]
    #[track_caller]
    pub fn slice3(&self, range: impl RangeBounds<usize>, max: usize) -> Self {
        let ((low, high), capacity) = (self.bounds(range), self.capacity);
        if max > capacity {
            runtime_error!("slice bounds out of range [::{max}] with capacity {capacity}");
        }
        if high > max as u128 {
            runtime_error!("slice bounds out of range [:{high}:{max}]");
        }
        if low > high {
            runtime_error!("slice bounds out of range [{low}:{high}:]");
        }
        self.reslice(low as usize, high as usize, max)
    }

    /// `slices.Clip(s)`: the same elements with no spare capacity, so that the next append moves.
    ///
    /// ```
    /// let whole = govec::GoSlice::<u8>::from([1, 2, 3]);
    /// assert_eq!(whole.slice(..2).clip().append(&[9]), [1, 2, 9]);
    /// assert_eq!(whole, [1, 2, 3]);
    /// ```
    #[must_use]
    pub fn clip(&self) -> Self {
        self.reslice(0, self.len, self.len)
    }

    /// The range's start and end, as `u128` so that `..=usize::MAX` is reported and does not wrap.
    fn bounds(&self, range: impl RangeBounds<usize>) -> (u128, u128) {
        let low = match range.start_bound() {
            Bound::Included(&low) => low as u128,
            Bound::Excluded(&before) => before as u128 + 1,
            Bound::Unbounded => 0,
        };
        let high = match range.end_bound() {
            Bound::Included(&last) => last as u128 + 1,
            Bound::Excluded(&high) => high as u128,
            Bound::Unbounded => self.len as u128,
        };
        (low, high)
    }

    /// `s[low:high:max]`, for bounds that the caller has checked.
    pub(super) fn reslice(&self, low: usize, high: usize, max: usize) -> Self {
        Self { offset: self.offset + low, len: high - low, capacity: max - low, ..self.clone() }
    }
}
