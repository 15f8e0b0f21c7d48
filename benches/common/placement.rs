//! Takes the address of a loop out of its speed.
//!
//! A short loop can run at half its speed if it crosses a 64-byte line, and only the linker decides
//! whether it does. Loops start at multiples of 16 bytes, so there are four places to try.

use std::cell::Cell;

/// Runs `job` at the next of the four places, in turn. It must be `#[inline(always)]`.
#[inline(always)]
pub fn at_each_in_turn(job: impl Fn()) {
    thread_local!(static TURN: Cell<usize> = const { Cell::new(0) });
    match TURN.replace(TURN.get().wrapping_add(1)) % 4 {
        0 => at::<0>(job),
        1 => at::<16>(job),
        2 => at::<32>(job),
        _ => at::<48>(job),
    }
}

/// A copy of `job` that starts `OFFSET` bytes into a line. Other processors get no padding.
#[inline(never)]
fn at<const OFFSET: usize>(job: impl Fn()) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: this only jumps over its own padding.
    unsafe {
        std::arch::asm!(
            "jmp 2f",
            ".balign 64",
            ".skip {offset}",
            "2:",
            offset = const OFFSET,
            options(nostack, preserves_flags),
        );
    }
    job();
}
