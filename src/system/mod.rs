//! What the allocator and the observer need from the operating system.
//!
//! They run inside any program, also within its global allocator, so nothing here uses that
//! allocator or waits for a lock that the program can hold.

pub(crate) mod environment;
#[cfg(any(feature = "stats", all(feature = "append-heap", target_os = "linux", not(miri))))]
pub(crate) mod lock;

/// A vector whose memory does not come from the program's global allocator.
pub(crate) type OwnVec<T> = allocator_api2::vec::Vec<T, std::alloc::System>;
