//! Counts what one closure does to vectors, apart from the rest of the process.

use core::cell::{Cell, RefCell};

use super::Snapshot;
use super::tally::{Change, Tally};

std::thread_local! {
    /// How many calls of [`measure`] are running on this thread.
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    /// The counters of the innermost call of [`measure`] on this thread.
    static CURRENT: RefCell<Tally> = const { RefCell::new(Tally::ZERO) };
}

/// Runs `job`, and returns its result with the counters of what it did on this thread.
///
/// The peaks and `live_bytes` count from the start of the job. Other threads have no effect, so the
/// figures are right in tests that run in parallel; that also leaves out threads that `job` starts.
/// Calls may nest, and [`reset`](super::reset) does not disturb them.
///
/// ```
/// let (numbers, job) = govec::stats::measure(|| {
///     let mut numbers = govec::Vec::new();
///     (0..5u64).for_each(|number| numbers.push(number));
///     numbers
/// });
/// assert_eq!((job.growths, job.go_copied_bytes), (4, (1 + 2 + 4) * 8));
/// assert_eq!((job.peak_bytes, job.go_peak_bytes), (8 * 8, (4 + 8) * 8));
/// ```
pub fn measure<R>(job: impl FnOnce() -> R) -> (R, Snapshot) {
    DEPTH.set(DEPTH.get() + 1);
    let _outer = RestoreOuter(CURRENT.replace(Tally::ZERO));
    (job(), CURRENT.with_borrow(|&tally| tally.into()))
}

/// Holds the counters of the enclosing call of [`measure`]. Its drop adds the inner call's counters
/// to them and makes them current again, even if the job panics.
struct RestoreOuter(Tally);

impl Drop for RestoreOuter {
    fn drop(&mut self) {
        let (outer, inner) = (&mut self.0, CURRENT.with_borrow(|&tally| tally));
        inner.sums.into_iter().enumerate().for_each(|(index, amount)| outer.add(index, amount));
        outer.raise_peaks(outer.live.saturating_add(inner.peak), inner.go_peak - inner.peak);
        outer.live = outer.live.saturating_add(inner.live);
        CURRENT.set(*outer);
        DEPTH.set(DEPTH.get() - 1);
    }
}

#[inline(always)]
pub(super) fn record<const N: usize>(change: Change<N>) {
    if DEPTH.get() != 0 {
        CURRENT.with_borrow_mut(|tally| tally.apply(change));
    }
}
