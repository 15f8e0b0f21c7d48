//! What happens to blocks and vectors, as values, and the way by which they reach the command.
//!
//! A program that the command runs keeps no sums. It writes each [`Event`] into a file that both have
//! mapped, and the command adds them up meanwhile. So nothing has to happen when the program ends, and
//! it gets no thread, signal handler or exit hook from us.

mod event;
pub(crate) mod known_lengths;
pub(crate) mod ring;
pub(crate) mod sender;
#[allow(unsafe_code)]
pub(crate) mod shared_ring;
#[cfg_attr(not(all(target_os = "linux", not(target_arch = "arm"))), path = "stack_portable.rs")]
#[allow(unsafe_code)]
pub(crate) mod stack;

pub(crate) use self::event::{Event, Kind, Vector};

/// The most return addresses that an event carries.
pub(crate) const MOST_FRAMES: usize = 64;

/// Spreads a word over all 64 bits, as hash tables need.
#[inline]
pub(crate) fn mix(word: u64) -> u64 {
    let product = u128::from(word) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}
