//! Summarises the lengths that a reused buffer reaches. A *use* lasts from one cut, such as a
//! `clear`, to the next.

/// A use is large if its length is within this many powers of two of the largest use's length.
const LARGE_WITHIN: u8 = 2;

/// The uses of one vector. Every live vector has this struct, so to keep it small, a length is
/// rounded up to a power of two and only the exponent is stored.
#[derive(Clone, Copy, Default)]
pub(super) struct Uses {
    pub(super) count: u16,
    /// How many of the uses were large.
    pub(super) large: u16,
    /// The exponent of the largest use.
    largest: u8,
    /// The greatest exponent among the uses that were not large.
    usual: u8,
}

impl Uses {
    /// Counts a use that reached the length `len`.
    #[inline(always)]
    pub(super) fn add(&mut self, len: u64) {
        let exponent = (u64::BITS - len.saturating_sub(1).leading_zeros()) as u8;
        if exponent > self.largest + LARGE_WITHIN {
            // This use is so much larger that none of the earlier uses counts as large any more.
            (self.usual, self.large) = (self.largest, 0);
        }
        if exponent + LARGE_WITHIN >= self.largest {
            (self.largest, self.large) = (self.largest.max(exponent), self.large.saturating_add(1));
        } else {
            self.usual = self.usual.max(exponent);
        }
        self.count = self.count.saturating_add(1);
    }

    /// A capacity in bytes that is enough for every use that was not large.
    pub(super) fn usual_bytes(&self) -> u64 {
        2u64.saturating_pow(self.usual.into())
    }
}

/// Whether large uses are so rare that shrinking a buffer after each would pay: at most one for
/// each buffer, or one use in 16.
pub(crate) fn are_rare(large_uses: u64, uses: u64, buffers: u64) -> bool {
    large_uses <= buffers || 16 * large_uses <= uses
}
