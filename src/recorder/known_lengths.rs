//! Lengths that the recorder has already seen, so that a run of `pop`s takes its lock only once.
//!
//! Only the holder of that lock writes here. Only a block's owner asks about the block.

use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// An address, or 0, and its length.
fn slot(address: usize) -> &'static [AtomicUsize; 2] {
    static SLOTS: [[AtomicUsize; 2]; 256] = [const { [const { AtomicUsize::new(0) }; 2] }; 256];
    &SLOTS[super::mix(address as u64) as usize % SLOTS.len()]
}

#[inline]
pub(super) fn covers(address: usize, len: usize) -> bool {
    let [owner, known] = slot(address);
    // Another block that takes the slot clears the address before it writes its length.
    known.load(Acquire) >= len && owner.load(Relaxed) == address
}

pub(super) fn note(address: usize, len: usize) {
    let [owner, known] = slot(address);
    owner.store(0, Relaxed);
    known.store(len, Release);
    owner.store(address, Relaxed);
}

pub(super) fn forget(address: usize) {
    let [owner, _] = slot(address);
    if owner.load(Relaxed) == address {
        owner.store(0, Relaxed);
    }
}
