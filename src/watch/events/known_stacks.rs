//! Numbers for the call stacks that have been sent, so that a stack's frames cross the ring only once.

use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::{Stack, fingerprint};

/// The highest number that a stack can have.
pub(crate) const MAX_NUMBER: usize = 1 << 15;

const VACANT: u64 = 0;
/// Marks a slot whose stack some thread is sending.
const TAKEN: u64 = 1;

/// Each slot holds the fingerprint of the first stack that was hashed to it, for good. Any other such
/// stack is always sent in full.
static SLOTS: [AtomicU64; MAX_NUMBER] = [const { AtomicU64::new(VACANT) }; MAX_NUMBER];

/// Calls `send` with the shortest form of the stack that the reader will understand.
#[inline(always)]
pub(super) fn send_shortened(frames: &[u64], send: impl FnOnce(Stack<'_>)) {
    let key = fingerprint(frames.iter().copied()).max(TAKEN + 1);
    let index = key as usize % MAX_NUMBER;
    let (slot, number) = (&SLOTS[index], index as u64 + 1);
    let known = slot.load(Acquire);
    let is_first =
        known == VACANT && slot.compare_exchange(VACANT, TAKEN, Relaxed, Relaxed).is_ok();
    send(match known == key {
        true => Stack { number, frames: &[] },
        false => Stack { number: if is_first { number } else { 0 }, frames },
    });
    // Only now may the number stand alone, since its message then follows this one in the ring.
    if is_first {
        slot.store(key, Release);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_stands_alone_only_after_its_frames_have_been_sent() {
        let frames = [0x5555_1234, 0x5555_9876];
        let mut first = 0;
        send_shortened(&frames, |stack| {
            assert!(stack.frames == frames && stack.number != 0);
            first = stack.number;
            // Another thread, or a signal handler, comes by meanwhile.
            send_shortened(&frames, |stack| {
                assert_eq!(stack, Stack { number: 0, frames: &frames })
            });
        });
        send_shortened(&frames, |stack| assert_eq!(stack, Stack { number: first, frames: &[] }));
    }
}
