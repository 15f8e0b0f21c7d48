//! Counters of how vectors grew. They need no change to the code that uses the vectors.
//!
//! They cover every [`GoVec`](crate::GoVec), whatever its policy or allocator, and are in bytes of
//! the Rust element. They stop at their limits instead of wrapping. [`snapshot`] reads those of the
//! whole process, and `measure` those of one closure.
//!
//! With `std`, `GOVEC_STATS=1` or `GOVEC_STATS=-` prints the counters on standard error when the
//! process ends, and `0` turns that off. Any other value is the path of a file to write them to, in
//! which `%p` stands for the process's id. A relative path starts from the working directory at the
//! time of the first growth.

#[cfg(feature = "std")]
mod scope;
#[cfg(not(feature = "std"))]
mod shared;
mod snapshot;
mod tally;
#[cfg(feature = "std")]
mod threads;

#[cfg(feature = "std")]
pub use self::scope::measure;
#[cfg(not(feature = "std"))]
use self::shared as process;
pub use self::snapshot::Snapshot;
pub(super) use self::tally::{Change, Sum};
#[cfg(feature = "std")]
use self::threads as process;

/// The environment variable that says where the counters go when the process ends.
#[cfg(feature = "std")]
pub const VARIABLE: &str = "GOVEC_STATS";

/// The environment variable in which the command tells its patched std which shared library to
/// load.
#[cfg(feature = "std")]
#[doc(hidden)]
pub const RUNTIME_VARIABLE: &str = "GOVEC_RUNTIME";

/// Applies a change to the process's counters, and to those of any `measure` on this thread.
#[inline(always)]
pub(crate) fn record<const N: usize>(change: Change<N>) {
    process::record(change);
    #[cfg(feature = "std")]
    scope::record(change);
}

/// The counters of the whole process now. Other threads may change them while they are read.
///
/// ```
/// let _numbers = govec::vec![0u64; 100];
/// assert!(govec::stats::snapshot().live_bytes >= 800);
/// ```
pub fn snapshot() -> Snapshot {
    process::read().into()
}

/// Zeroes the process's counters, except that `live_bytes` keeps its value and the peaks start
/// again from that value.
///
/// ```
/// let _kept = govec::vec![1u8; 100];
/// drop(govec::vec![1u8; 1000]);
/// govec::stats::reset();
/// let now = govec::stats::snapshot();
/// assert_eq!((now.growths, now.live_bytes, now.peak_bytes), (0, 100, 100));
/// ```
pub fn reset() {
    process::reset();
}
