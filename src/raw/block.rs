//! Where a block is, and how many slots it has.

use core::ptr::NonNull;

use super::IS_WATCHED;

/// The bit that is set if the capacity's word also holds a length. No block has more than `isize::MAX`
/// slots, so a capacity never uses the top bit.
const IS_PACKED: usize = 1 << (usize::BITS - 1);
const HALF: u32 = usize::BITS / 2;

/// The address and capacity of a buffer's block, which are all that a growth changes.
///
/// It is passed by value, in two registers. If the growth function took the vector's address instead, a
/// push loop would have to keep the length in memory.
///
/// The unsafe methods need the block invariant of [`Buffer`](super::Buffer) to hold for the element
/// type and allocator that they are given.
#[derive(Clone, Copy)]
pub(crate) struct RawBlock {
    pub(crate) start: NonNull<u8>,
    /// The capacity. In a watched build, a vector that gets shorter also stores its greatest length in
    /// the upper half, so that the vector stays three words long. A capacity of 2^31 or more (2^15 on
    /// 32-bit targets) leaves no room for a length, and none is stored.
    word: usize,
}

impl RawBlock {
    #[inline(always)]
    pub(super) const fn new(start: NonNull<u8>, capacity: usize) -> Self {
        debug_assert!(capacity & IS_PACKED == 0);
        Self { start, word: capacity }
    }

    #[inline(always)]
    pub(crate) const fn capacity(self) -> usize {
        let word = self.word;
        if IS_WATCHED && word & IS_PACKED != 0 { word & (usize::MAX >> HALF) } else { word }
    }

    /// The greatest length that [`note_peak_len`](Self::note_peak_len) has stored, or 0.
    #[inline(always)]
    pub(crate) const fn peak_len(self) -> usize {
        if IS_WATCHED && self.word & IS_PACKED != 0 { (self.word ^ IS_PACKED) >> HALF } else { 0 }
    }

    /// Stores `len` as the greatest length, if it is greater and there is room for it.
    #[inline(always)]
    pub(super) fn note_peak_len(&mut self, len: usize) {
        let capacity = self.capacity();
        // `len` can exceed the capacity: a vector of zero-sized elements has a length and no capacity.
        if IS_WATCHED && self.peak_len() < len && len <= capacity && capacity < IS_PACKED >> HALF {
            self.word = IS_PACKED | len << HALF | capacity;
        }
    }

    /// The same block, measured in elements of which `parts` fit in one of the present slots.
    pub(super) fn split_slots(self, parts: usize) -> Self {
        let mut split = Self::new(self.start, self.capacity() * parts);
        split.note_peak_len(self.peak_len() * parts);
        split
    }
}
