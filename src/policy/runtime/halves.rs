//! Stands in for `AtomicU64` on targets that lack it. Each half is atomic, but the whole is not.

use core::sync::atomic::{AtomicU32, Ordering};

pub(super) struct AtomicU64 {
    low: AtomicU32,
    high: AtomicU32,
}

impl AtomicU64 {
    pub(super) const fn new(bits: u64) -> Self {
        Self { low: AtomicU32::new(bits as u32), high: AtomicU32::new((bits >> 32) as u32) }
    }

    #[inline]
    pub(super) fn load(&self, order: Ordering) -> u64 {
        u64::from(self.low.load(order)) | u64::from(self.high.load(order)) << 32
    }

    pub(super) fn store(&self, bits: u64, order: Ordering) {
        self.high.store((bits >> 32) as u32, order);
        self.low.store(bits as u32, order);
    }

    /// Compares only the low half, which tells whether a policy has been chosen.
    #[cfg(feature = "std")]
    pub(super) fn compare_exchange(
        &self,
        old: u64,
        new: u64,
        success: Ordering,
        failure: Ordering,
    ) -> Result<(), u32> {
        self.low.compare_exchange(old as u32, new as u32, success, failure)?;
        self.high.store((new >> 32) as u32, success);
        Ok(())
    }
}
