//! The lengths that a buffer reaches between one cut and the next, if it is used again and again.

/// A use is large if it is within this many powers of two of the largest.
const LARGE_WITHIN: u8 = 2;

/// A length is kept as the exponent of the next power of two, since every live vector has one of these.
#[derive(Clone, Copy, Default)]
pub(super) struct Uses {
    pub(super) count: u16,
    pub(super) large: u16,
    largest: u8,
    /// The greatest of those that are not large.
    usual: u8,
}

impl Uses {
    pub(super) fn add(&mut self, len: u64) {
        let exponent = (u64::BITS - len.saturating_sub(1).leading_zeros()) as u8;
        if exponent > self.largest + LARGE_WITHIN {
            // Beside this one, none of the earlier uses is large.
            (self.usual, self.large) = (self.largest, 0);
        }
        if exponent + LARGE_WITHIN >= self.largest {
            (self.largest, self.large) = (self.largest.max(exponent), self.large.saturating_add(1));
        } else {
            self.usual = self.usual.max(exponent);
        }
        self.count = self.count.saturating_add(1);
    }

    /// The bytes that are enough for every use that is not large.
    pub(super) fn usual_bytes(&self) -> u64 {
        2u64.saturating_pow(self.usual.into())
    }
}

/// Whether so few of the uses are large that it would pay to shrink the buffers after each.
pub(crate) fn are_rare(large_uses: u64, uses: u64, buffers: u64) -> bool {
    large_uses <= buffers || 16 * large_uses <= uses
}
