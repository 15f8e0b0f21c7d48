//! A capacity, and in the same word the greatest length that the observer must not forget.

use super::IS_ON;

/// No block has more than `isize::MAX` slots, so the top bit is free.
const IS_PACKED: usize = 1 << (usize::BITS - 1);
const HALF: u32 = usize::BITS / 2;

/// Without an observer this is the capacity and no more. With one, a vector whose length falls packs
/// the old length into the upper half, and so stays three words.
///
/// A capacity from 2^31 (2^15 on 32-bit targets) leaves no room for that, and forgets.
#[derive(Clone, Copy)]
pub(crate) struct PackedCapacity(usize);

impl PackedCapacity {
    #[inline]
    pub(crate) const fn new(capacity: usize) -> Self {
        debug_assert!(capacity & IS_PACKED == 0);
        Self(capacity)
    }

    #[inline]
    pub(crate) const fn capacity(self) -> usize {
        if IS_ON && self.0 & IS_PACKED != 0 { self.0 & (usize::MAX >> HALF) } else { self.0 }
    }

    /// The greatest length given to [`with_peak_len`](Self::with_peak_len).
    #[inline]
    pub(crate) const fn peak_len(self) -> usize {
        if IS_ON && self.0 & IS_PACKED != 0 { (self.0 ^ IS_PACKED) >> HALF } else { 0 }
    }

    #[inline]
    pub(crate) const fn with_peak_len(self, len: usize) -> Self {
        let capacity = self.capacity();
        // Zero-sized elements have a length and no capacity.
        if IS_ON && self.peak_len() < len && len <= capacity && capacity < IS_PACKED >> HALF {
            Self(IS_PACKED | len << HALF | capacity)
        } else {
            self
        }
    }
}
