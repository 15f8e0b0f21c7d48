//! Events, which describe what happens to blocks and vectors, and the ring buffer that takes them
//! to the command.
//!
//! A program that the command runs adds nothing up itself. It writes each [`Event`] into a file
//! that both processes have mapped, and the command adds the events up while the program runs. So
//! nothing has to happen when the program ends, and it needs no extra thread, signal handler or
//! exit hook.

mod event;
mod hash;
pub(crate) mod known_lengths;
pub(crate) mod known_stacks;
#[allow(unsafe_code)]
mod prefetch;
pub(crate) mod ring;
pub(crate) mod sender;
#[allow(unsafe_code)]
pub(crate) mod shared_ring;
#[allow(unsafe_code)]
pub(crate) mod stack;

pub(crate) use self::event::{Event, Kind, MAX_FRAMES, PackedCause, Stack, Vector};
pub(crate) use self::hash::{fingerprint, mix};
