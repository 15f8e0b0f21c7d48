//! Changing the capacity and nothing else.

use allocator_api2::alloc::Allocator;

use super::GoVec;
use crate::TryReserveError;
use crate::policy::Exact;
use crate::policy::GrowthPolicy;

impl<T, P: GrowthPolicy, A: Allocator> GoVec<T, P, A> {
    /// How many elements fit before the vector must grow: Go's `cap`.
    #[inline(always)]
    pub const fn capacity(&self) -> usize {
        self.buffer.capacity()
    }

    /// Grows as appending `additional` elements would: Go's `slices.Grow`.
    ///
    /// ```
    /// let mut bytes = govec::Vec::<u8>::new();
    /// bytes.reserve(100);
    /// assert_eq!(bytes.capacity(), 112);
    /// ```
    #[inline]
    pub fn reserve(&mut self, additional: usize) {
        // SAFETY: by the length invariant `len` is at most the capacity.
        unsafe { self.buffer.reserve::<P>(self.len, additional) }
    }

    /// Makes room for exactly `additional` more elements, unless they fit already.
    ///
    /// ```
    /// let mut bytes = govec::vec![1u8];
    /// bytes.reserve_exact(100);
    /// assert_eq!(bytes.capacity(), 101);
    /// ```
    #[inline]
    pub fn reserve_exact(&mut self, additional: usize) {
        // SAFETY: by the length invariant `len` is at most the capacity.
        unsafe { self.buffer.reserve::<Exact>(self.len, additional) }
    }

    /// [`reserve`](Self::reserve), but a failure is returned as an error.
    ///
    /// # Errors
    /// If the size overflows or the allocator refuses. The vector is then unchanged.
    ///
    /// ```
    /// let mut bytes = govec::vec![1u8];
    /// assert!(bytes.try_reserve(usize::MAX).is_err());
    /// assert_eq!((bytes.try_reserve(1), bytes.capacity()), (Ok(()), 8));
    /// ```
    #[inline]
    pub fn try_reserve(&mut self, additional: usize) -> Result<(), TryReserveError> {
        // SAFETY: by the length invariant `len` is at most the capacity.
        unsafe { self.buffer.try_reserve::<P>(self.len, additional) }
    }

    /// [`reserve_exact`](Self::reserve_exact), but a failure is returned as an error.
    ///
    /// # Errors
    /// If the size overflows or the allocator refuses. The vector is then unchanged.
    ///
    /// ```
    /// let mut bytes = govec::vec![1u8];
    /// assert_eq!((bytes.try_reserve_exact(1), bytes.capacity()), (Ok(()), 2));
    /// ```
    #[inline]
    pub fn try_reserve_exact(&mut self, additional: usize) -> Result<(), TryReserveError> {
        // SAFETY: by the length invariant `len` is at most the capacity.
        unsafe { self.buffer.try_reserve::<Exact>(self.len, additional) }
    }

    /// Lowers the capacity to the length. Unlike Go's `slices.Clip`, it returns the memory.
    ///
    /// ```
    /// let mut bytes: govec::Vec<u8> = (0..3).collect();
    /// bytes.shrink_to_fit();
    /// assert_eq!(bytes.capacity(), 3);
    /// ```
    #[inline]
    pub fn shrink_to_fit(&mut self) {
        self.shrink_to(0);
    }

    /// Lowers the capacity to `min_capacity` or the length, whichever is more. It never grows.
    ///
    /// ```
    /// let mut bytes = govec::Vec::<u8>::with_capacity(10);
    /// bytes.shrink_to(4);
    /// assert_eq!(bytes.capacity(), 4);
    /// ```
    #[inline]
    pub fn shrink_to(&mut self, min_capacity: usize) {
        self.buffer.shrink_to(self.len, min_capacity.max(self.len));
    }
}
