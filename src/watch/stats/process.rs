//! The counters of the whole process. All threads share them, which makes the peak exact.

use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicI64, AtomicU64};

use super::{Change, SUM_COUNT, Tally};

/// They have their cache lines to themselves, so that the program's own data is not slowed.
#[repr(align(128))]
struct Counters {
    sums: [AtomicU64; SUM_COUNT],
    live: AtomicI64,
    peak: AtomicI64,
    go_peak: AtomicI64,
}

static COUNTERS: Counters = Counters {
    sums: [const { AtomicU64::new(0) }; SUM_COUNT],
    live: AtomicI64::new(0),
    peak: AtomicI64::new(0),
    go_peak: AtomicI64::new(0),
};

#[inline(always)]
pub(super) fn record<const N: usize>(change: Change<N>) {
    for (sum, amount) in change.sums {
        if amount != 0 {
            let add = |value: u64| Some(value.saturating_add(amount as u64));
            let _ = COUNTERS.sums[sum as usize].fetch_update(Relaxed, Relaxed, add);
        }
    }
    if change.live == 0 {
        return;
    }
    let live = COUNTERS.live.fetch_add(change.live, Relaxed).saturating_add(change.live);
    if change.live > 0 {
        raise(&COUNTERS.peak, live);
        raise(&COUNTERS.go_peak, live.saturating_add(change.copied_from));
    }
}

#[inline(always)]
fn raise(peak: &AtomicI64, bytes: i64) {
    if bytes > peak.load(Relaxed) {
        peak.fetch_max(bytes, Relaxed);
    }
}

pub(super) fn read() -> Tally {
    let Counters { sums, live, peak, go_peak } = &COUNTERS;
    let [live, peak, go_peak] = [live, peak, go_peak].map(|level| level.load(Relaxed));
    Tally { sums: sums.each_ref().map(|sum| sum.load(Relaxed)), live, peak, go_peak }
}

pub(super) fn reset() {
    let Counters { sums, live, peak, go_peak } = &COUNTERS;
    sums.iter().for_each(|sum| sum.store(0, Relaxed));
    [peak, go_peak].iter().for_each(|peak| peak.store(live.load(Relaxed), Relaxed));
}
