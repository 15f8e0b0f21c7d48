//! The process's counters in a build without `std`. There is no thread-local storage then, so all
//! threads share one set of atomics.

use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicI64, AtomicU64};

use super::tally::{Change, SUM_COUNT, Tally};

static SUMS: [AtomicU64; SUM_COUNT] = [const { AtomicU64::new(0) }; SUM_COUNT];
static LIVE: AtomicI64 = AtomicI64::new(0);
static PEAK: AtomicI64 = AtomicI64::new(0);
static GO_PEAK: AtomicI64 = AtomicI64::new(0);

pub(super) fn record<const N: usize>(change: Change<N>) {
    for (sum, amount) in change.sums {
        let add = |value: u64| Some(value.saturating_add(amount as u64));
        let _ = SUMS[sum as usize].fetch_update(Relaxed, Relaxed, add);
    }
    let live = LIVE.fetch_add(change.live, Relaxed).saturating_add(change.live);
    PEAK.fetch_max(live, Relaxed);
    GO_PEAK.fetch_max(live.saturating_add(change.copied_from), Relaxed);
}

pub(super) fn read() -> Tally {
    let [live, peak, go_peak] = [&LIVE, &PEAK, &GO_PEAK].map(|level| level.load(Relaxed));
    Tally { sums: SUMS.each_ref().map(|sum| sum.load(Relaxed)), live, peak, go_peak }
}

pub(super) fn reset() {
    SUMS.iter().for_each(|sum| sum.store(0, Relaxed));
    [&PEAK, &GO_PEAK].iter().for_each(|peak| peak.store(LIVE.load(Relaxed), Relaxed));
}
