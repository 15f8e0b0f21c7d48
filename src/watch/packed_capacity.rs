//! A vector's capacity and, for the observer, its greatest length so far, in one word.

use super::IS_ON;

/// The bit that is set if the word also holds a length. No block has more than `isize::MAX` slots,
/// so a capacity never uses the top bit.
const IS_PACKED: usize = 1 << (usize::BITS - 1);
const HALF: u32 = usize::BITS / 2;

/// A vector's capacity. In a build with an observer, a vector that gets shorter also stores its
/// greatest length in the upper half of the word, so that the vector stays three words long.
///
/// A capacity of 2^31 or more (2^15 on 32-bit targets) leaves no room for a length, and none is
/// stored.
#[derive(Clone, Copy)]
pub(crate) struct PackedCapacity(usize);

impl PackedCapacity {
    #[inline(always)]
    pub(crate) const fn new(capacity: usize) -> Self {
        debug_assert!(capacity & IS_PACKED == 0);
        Self(capacity)
    }

    #[inline(always)]
    pub(crate) const fn capacity(self) -> usize {
        if IS_ON && self.0 & IS_PACKED != 0 { self.0 & (usize::MAX >> HALF) } else { self.0 }
    }

    /// The greatest length that [`with_peak_len`](Self::with_peak_len) has stored, or 0.
    #[inline(always)]
    pub(crate) const fn peak_len(self) -> usize {
        if IS_ON && self.0 & IS_PACKED != 0 { (self.0 ^ IS_PACKED) >> HALF } else { 0 }
    }

    /// Returns this capacity with `len` stored as the greatest length, if `len` is greater than the
    /// stored length and there is room for it.
    #[inline(always)]
    pub(crate) const fn with_peak_len(self, len: usize) -> Self {
        let capacity = self.capacity();
        // `len` can exceed the capacity: a vector of zero-sized elements has a length and no
        // capacity.
        if IS_ON && self.peak_len() < len && len <= capacity && capacity < IS_PACKED >> HALF {
            Self(IS_PACKED | len << HALF | capacity)
        } else {
            self
        }
    }
}
