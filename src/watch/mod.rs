//! All that watches vectors, and is off by default: the counters of `stats`, and the events that
//! `recorder` adds up for `profile`'s report. The container reaches it only through [`hear`].
//!
//! Handling a notice never unwinds, never runs the program's code or its global allocator, and waits
//! only for locks whose holders follow the same rules.

#[cfg(feature = "internal-events")]
mod delivery;
#[cfg(feature = "internal-events")]
pub(crate) mod events;
#[cfg(feature = "std")]
mod exit;
#[cfg(feature = "internal-std-runtime")]
mod for_std;
mod guard;
#[cfg(feature = "profile")]
mod in_process;
mod notices;
#[cfg(feature = "profile")]
pub mod profile;
#[cfg(feature = "profile")]
mod recorder;
pub mod stats;

#[cfg(feature = "internal-tests")]
pub use self::guard::set_probe;
pub(crate) use self::notices::hear;
