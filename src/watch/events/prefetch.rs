//! A hint to the processor, without which two cores pass the ring's words at half the speed.

use core::sync::atomic::AtomicU64;

/// Asks the processor to fetch the word's cache line, which the other process had last.
#[inline(always)]
pub(super) fn prefetch(word: &AtomicU64, for_writing: bool) {
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    // SAFETY: a prefetch is only a hint, and changes neither memory nor registers.
    unsafe {
        if for_writing {
            core::arch::asm!("prefetchw [{}]", in(reg) word, options(readonly, nostack, preserves_flags));
        } else {
            core::arch::asm!("prefetcht0 [{}]", in(reg) word, options(readonly, nostack, preserves_flags));
        }
    }
    _ = (word, for_writing);
}
