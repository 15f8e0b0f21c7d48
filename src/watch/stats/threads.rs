//! The process's counters, kept by each thread for itself so that threads do not slow each other.
//! With the plain atomics of `shared.rs`, two threads that only grow vectors take four times as long.
//!
//! The threads' sums are added up when they are read. That does not work for the peak of the live
//! bytes. So each thread has a *ceiling* for its own live bytes, and the ceilings add up to the
//! peak so far. A thread below its ceiling cannot be making a new peak, and takes no lock. A thread
//! that passes its ceiling takes the lock, adds up the live bytes of all threads, and gives each a
//! new ceiling.

use core::ptr;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicI64, AtomicU64};
use std::alloc::System;

use allocator_api2::boxed::Box;

use super::tally::{Change, SUM_COUNT, Tally};
use crate::system::SystemVec;
use crate::system::lock::static_lock;

/// While the peak is rising, every growth passes a ceiling and takes the lock. That is too slow if
/// there are more than [`MANY_THREADS`], or if different threads pass their ceilings in turn. Each
/// ceiling is then raised by a slack of `live / SLACK_DIVISOR` bytes, and the peak may be too low
/// by that slack for each thread.
const SLACK_DIVISOR: i64 = 1024;
const MANY_THREADS: usize = 8;

/// A thread's sums wrap around, while the total saturates. An amount this large is added to the
/// total at once, so that a sum does not wrap all the way round unnoticed.
const HUGE_AMOUNT: u64 = 1 << 32;

/// One thread's counters, on cache lines of their own. Only that thread writes the sums and `live`.
#[derive(Default)]
#[repr(align(128))]
struct Counters {
    sums: [AtomicU64; SUM_COUNT],
    /// The capacity that this thread has obtained, minus what it has freed. It is negative if the
    /// thread has freed more than it obtained.
    live: AtomicI64,
    /// How high `live` may rise before the thread must check for a new peak.
    ceiling: AtomicI64,
    /// The ceiling for `live` plus the old block of a growth. It does for `go_peak` what `ceiling`
    /// does for `peak`.
    go_ceiling: AtomicI64,
}

/// The counters of all threads, and their total.
struct Registry {
    /// Each running thread's counters, with the values that its sums had when they were last added
    /// to `total`.
    threads: SystemVec<(&'static Counters, [u64; SUM_COUNT])>,
    /// The counters of threads that have ended, for new threads to reuse.
    unused: SystemVec<&'static Counters>,
    /// The sums that have been collected, and the peaks. Its `live` covers only threads that are no
    /// longer registered.
    total: Tally,
    /// The address of the counters whose thread last passed its ceiling, or 0.
    last_riser: usize,
}

static_lock!(REGISTRY: Registry = Registry {
    threads: SystemVec::new_in(System),
    unused: SystemVec::new_in(System),
    total: Tally::ZERO,
    last_riser: 0,
});

impl Registry {
    fn live(&self) -> i64 {
        let each = self.threads.iter().map(|(counters, _)| counters.live.load(Relaxed));
        each.fold(self.total.live, i64::saturating_add)
    }

    /// Adds to `total` what each thread has counted since the last call.
    fn collect_sums(&mut self) {
        for (counters, collected) in &mut self.threads {
            for (index, collected) in collected.iter_mut().enumerate() {
                let now = counters.sums[index].load(Relaxed);
                self.total.add(index, now.wrapping_sub(core::mem::replace(collected, now)));
            }
        }
    }

    /// Brings the peaks up to date, and gives each thread a new ceiling. `riser` is the thread that
    /// has passed its ceiling, if any, in a growth whose old block has `copied_from` bytes.
    fn update_peaks(&mut self, riser: Option<&Counters>, copied_from: i64) {
        let live = self.live();
        self.total.raise_peaks(live, copied_from);
        let margin = self.total.go_peak - self.total.peak;
        let riser_needs = (copied_from - margin).max(0);
        let mut room = self.total.peak.saturating_sub(live) - riser_needs;

        let mut slack = 0;
        if let Some(riser) = riser {
            let address = ptr::from_ref(riser).addr();
            let last = core::mem::replace(&mut self.last_riser, address);
            let is_contended = last != address && last != 0;
            if is_contended || self.threads.len() > MANY_THREADS {
                slack = live.max(0) / SLACK_DIVISOR;
            }
        }
        let set_ceiling = |counters: &Counters, ceiling: i64| {
            counters.ceiling.store(ceiling, Relaxed);
            counters.go_ceiling.store(ceiling.saturating_add(margin), Relaxed);
        };
        // The other threads keep the room that they had below their ceilings, as far as the peak
        // leaves any. The riser gets the rest.
        for (counters, _) in &self.threads {
            if !riser.is_some_and(|riser| ptr::eq(riser, *counters)) {
                let own = counters.live.load(Relaxed);
                let kept = counters.ceiling.load(Relaxed).saturating_sub(own).min(room).max(0);
                room -= kept;
                set_ceiling(counters, own.saturating_add(kept + slack));
            }
        }
        if let Some(riser) = riser {
            set_ceiling(riser, riser.live.load(Relaxed).saturating_add(riser_needs + room + slack));
        }
    }
}

/// Keeps a thread's counters in the registry until the thread ends.
struct Registration(&'static Counters);

impl Registration {
    #[cold]
    fn new() -> Self {
        let mut registry = REGISTRY.lock();
        let new = || &*Box::leak(Box::new_in(Counters::default(), System));
        let counters = registry.unused.pop().unwrap_or_else(new);
        [&counters.live, &counters.ceiling, &counters.go_ceiling]
            .iter()
            .for_each(|level| level.store(0, Relaxed));
        registry.threads.push((counters, counters.sums.each_ref().map(|sum| sum.load(Relaxed))));
        Self(counters)
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let mut registry = REGISTRY.lock();
        registry.collect_sums();
        registry.threads.retain(|(counters, _)| !ptr::eq(*counters, self.0));
        registry.unused.push(self.0);
        registry.total.live = registry.total.live.saturating_add(self.0.live.load(Relaxed));
        registry.last_riser = 0;
        registry.update_peaks(None, 0);
    }
}

std::thread_local!(static THIS_THREAD: Registration = Registration::new());

#[inline(always)]
pub(super) fn record<const N: usize>(change: Change<N>) {
    if THIS_THREAD.try_with(|own| own.0.record(change)).is_err() {
        record_unregistered(change);
    }
}

/// Applies a change directly to the total, for a thread that is ending and has already dropped its
/// [`Registration`].
#[cold]
fn record_unregistered<const N: usize>(change: Change<N>) {
    let mut registry = REGISTRY.lock();
    change.sums.iter().for_each(|&(sum, amount)| registry.total.add(sum as usize, amount as u64));
    registry.total.live = registry.total.live.saturating_add(change.live);
    registry.update_peaks(None, change.copied_from);
}

impl Counters {
    #[inline(always)]
    fn record<const N: usize>(&self, change: Change<N>) {
        for (sum, amount) in change.sums {
            let sum = &self.sums[sum as usize];
            sum.store(sum.load(Relaxed).wrapping_add(amount as u64), Relaxed);
        }
        if change.sums.iter().any(|&(_, amount)| amount as u64 >= HUGE_AMOUNT) {
            REGISTRY.lock().collect_sums();
        }
        let live = self.live.load(Relaxed).saturating_add(change.live);
        self.live.store(live, Relaxed);
        if change.live > 0
            && (live > self.ceiling.load(Relaxed)
                || live.saturating_add(change.copied_from) > self.go_ceiling.load(Relaxed))
        {
            self.pass_ceiling(change.copied_from);
        }
    }

    /// Updates the peaks and all ceilings, after this thread has passed one of its ceilings.
    #[cold]
    fn pass_ceiling(&self, copied_from: i64) {
        REGISTRY.lock().update_peaks(Some(self), copied_from);
    }
}

pub(super) fn read() -> Tally {
    let mut registry = REGISTRY.lock();
    registry.collect_sums();
    registry.update_peaks(None, 0);
    Tally { live: registry.live(), ..registry.total }
}

pub(super) fn reset() {
    let mut registry = REGISTRY.lock();
    registry.collect_sums();
    registry.total = Tally { live: registry.total.live, ..Tally::ZERO };
    registry.last_riser = 0;
    registry.update_peaks(None, 0);
}
