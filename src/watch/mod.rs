//! The only way by which vectors report what they do: to the counters of `stats`, and as events
//! that `profile` and the command add up. Without those features, all of this compiles to nothing.
//!
//! A vector is in a valid state before it sends an event. Handling an event never unwinds, never
//! runs the program's code or its global allocator, and waits only for locks whose holders follow
//! the same rules.

#[cfg_attr(not(feature = "stats"), path = "disabled.rs")]
mod enabled;
#[cfg(feature = "stats")]
mod event_guard;
#[cfg(feature = "internal-events")]
pub(crate) mod events;
#[cfg(all(feature = "stats", feature = "std"))]
mod exit;
#[cfg(feature = "internal-std-runtime")]
mod for_std;
mod packed_capacity;
#[cfg(feature = "profile")]
pub mod profile;
#[cfg(feature = "profile")]
mod recorder;
#[cfg(feature = "internal-events")]
mod recording;
#[cfg(feature = "stats")]
pub mod stats;

pub(crate) use self::enabled::*;
#[cfg(all(feature = "internal-tests", feature = "stats"))]
pub use self::event_guard::set_probe;
pub(crate) use self::packed_capacity::PackedCapacity;
pub(crate) use crate::ending::Ending;

/// Whether this build has an observer.
pub(crate) const IS_ON: bool = cfg!(feature = "stats");

/// Wraps a call to the observer. In a build without an observer not even the arguments are
/// evaluated, which an unoptimised build would otherwise do.
macro_rules! tell {
    ($event:expr) => {
        if $crate::watch::IS_ON {
            $event
        }
    };
}

pub(crate) use tell;

/// The layout and the name of an element type, for code that is not generic over the type.
pub(crate) struct Element {
    size: usize,
    align: usize,
    #[cfg(feature = "internal-events")]
    pub(crate) name: fn() -> &'static str,
}

impl Element {
    pub(crate) const fn of<T>() -> Self {
        Self {
            size: size_of::<T>(),
            align: align_of::<T>(),
            #[cfg(feature = "internal-events")]
            name: core::any::type_name::<T>,
        }
    }

    #[inline(always)]
    pub(crate) const fn size(&self) -> usize {
        self.size
    }

    #[inline(always)]
    pub(crate) const fn align(&self) -> usize {
        self.align
    }
}

/// A vector's block and how much of it is in use. The capacity and the lengths count elements.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "stats"), allow(dead_code))]
pub(crate) struct Usage {
    pub(crate) address: usize,
    pub(crate) capacity: usize,
    pub(crate) len: usize,
    /// The greatest length that the vector has had so far.
    pub(crate) peak_len: usize,
}
