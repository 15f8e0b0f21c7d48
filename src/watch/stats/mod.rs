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
#[cfg(feature = "std")]
mod threads;

#[cfg(feature = "std")]
pub use self::scope::measure;
#[cfg(not(feature = "std"))]
use self::shared as process;
pub use self::snapshot::Snapshot;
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

/// The counters that only rise. Each is described at its field of [`Snapshot`].
#[derive(Clone, Copy)]
pub(crate) enum Sum {
    Growths,
    GoCopied,
    Moved,
    SpareAtDrop,
    Allocated,
    NeverUsed,
    HandedOver,
}

const SUM_COUNT: usize = Sum::HandedOver as usize + 1;

/// What one event does to the counters: amounts to add to some sums, and a change of the live
/// bytes.
#[derive(Clone, Copy)]
pub(crate) struct Change<const N: usize> {
    pub(crate) sums: [(Sum, usize); N],
    pub(crate) live: i64,
    /// For a growth, the size of the old block, which Go holds beside the new block while it
    /// copies.
    pub(crate) copied_from: i64,
}

/// The values of all counters, for the whole process or for one call of `measure`.
#[derive(Clone, Copy)]
struct Tally {
    sums: [u64; SUM_COUNT],
    live: i64,
    peak: i64,
    /// Like `peak`, but a growth counts both its old block and its new block, as Go holds both.
    go_peak: i64,
}

#[cfg(feature = "std")]
impl Tally {
    const ZERO: Self = Self { sums: [0; SUM_COUNT], live: 0, peak: 0, go_peak: 0 };

    fn add(&mut self, index: usize, amount: u64) {
        self.sums[index] = self.sums[index].saturating_add(amount);
    }

    fn raise_peaks(&mut self, live: i64, copied_from: i64) {
        self.peak = self.peak.max(live);
        self.go_peak = self.go_peak.max(live.saturating_add(copied_from));
    }

    fn apply<const N: usize>(&mut self, change: Change<N>) {
        change.sums.iter().for_each(|&(sum, amount)| self.add(sum as usize, amount as u64));
        self.live = self.live.saturating_add(change.live);
        self.raise_peaks(self.live, change.copied_from);
    }
}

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
