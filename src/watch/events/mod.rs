//! Events, which describe what happens to blocks and vectors, and the ring buffer that takes them
//! to the command.
//!
//! A program that the command runs adds nothing up itself. It writes each [`Event`] into a file
//! that both processes have mapped, and the command adds the events up while the program runs. So
//! nothing has to happen when the program ends, and it needs no extra thread, signal handler or
//! exit hook.

mod event;
pub(crate) mod known_lengths;
pub(crate) mod known_stacks;
pub(crate) mod ring;
pub(crate) mod sender;
#[allow(unsafe_code)]
pub(crate) mod shared_ring;
#[cfg_attr(not(all(target_os = "linux", not(target_arch = "arm"))), path = "stack_portable.rs")]
#[allow(unsafe_code)]
pub(crate) mod stack;

pub(crate) use self::event::{Event, Kind, PackedCause, Stack, Vector};

/// The most return addresses that an event carries.
pub(crate) const MAX_FRAMES: usize = 64;

/// A fast hash of one word, spread over all 64 bits as hash tables need.
#[inline]
pub(crate) fn mix(word: u64) -> u64 {
    let product = u128::from(word) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

/// A hash that serves as a key in place of the words themselves. With under a million keys, a
/// collision of 64 bits is too unlikely to matter.
#[inline]
pub(crate) fn fingerprint(words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(u64::MAX, |hash, word| mix(hash ^ word))
}
