//! The process's counters, kept by each thread for itself so that threads do not slow each other.
//!
//! Sums are added up when they are read. A peak cannot be, so each thread has a *ceiling* on its
//! live bytes, and the ceilings add up to the peak so far. Below its ceiling a thread cannot be
//! making a new peak, and tells nobody. Above it, it takes the lock, adds up what all threads hold,
//! and deals the ceilings again.

use core::ptr;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicI64, AtomicU64};
use std::alloc::System;
use std::sync::MutexGuard;

use allocator_api2::boxed::Box;

use super::{Change, SUM_COUNT, Tally};
use crate::system::SystemVec;
use crate::system::lock::static_lock;

/// While a peak is rising, every growth passes a ceiling. With many threads, or with threads that
/// take turns at the lock, the ceilings are therefore set higher by this share of the live bytes.
const SLACK_DIVISOR: i64 = 1024;
const MANY_THREADS: usize = 8;

/// A thread's sums wrap, so an amount this large is collected at once, and the total saturates.
const HUGE_AMOUNT: u64 = 1 << 32;

/// One thread's counters, on cache lines of their own. Only that thread writes the sums and `live`.
#[derive(Default)]
#[repr(align(128))]
struct Account {
    sums: [AtomicU64; SUM_COUNT],
    /// Negative if the thread has freed more than it obtained.
    live: AtomicI64,
    ceiling: AtomicI64,
    /// The ceiling with the block that a growth copies from.
    go_ceiling: AtomicI64,
}

struct Books {
    /// Each account, and how far its sums have been collected.
    accounts: SystemVec<(&'static Account, [u64; SUM_COUNT])>,
    /// Those of threads that have ended, for the next to use.
    closed: SystemVec<&'static Account>,
    /// Its `live` is that of the threads that have no account any more.
    total: Tally,
    /// The address of the account that last passed its ceiling.
    last_riser: usize,
}

static_lock!(BOOKS: Books = Books {
    accounts: SystemVec::new_in(System),
    closed: SystemVec::new_in(System),
    total: Tally::ZERO,
    last_riser: 0,
});

fn books() -> MutexGuard<'static, Books> {
    BOOKS.lock()
}

impl Books {
    fn live(&self) -> i64 {
        let each = self.accounts.iter().map(|(account, _)| account.live.load(Relaxed));
        each.fold(self.total.live, i64::saturating_add)
    }

    fn collect_sums(&mut self) {
        for (account, collected) in &mut self.accounts {
            for (index, collected) in collected.iter_mut().enumerate() {
                let now = account.sums[index].load(Relaxed);
                self.total.add(index, now.wrapping_sub(core::mem::replace(collected, now)));
            }
        }
    }

    /// Brings the peaks up to date and deals the ceilings. `riser` is the account that passed its
    /// own, during a growth that copies from a block of `copied_from` bytes.
    fn settle(&mut self, riser: Option<&Account>, copied_from: i64) {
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
            if is_contended || self.accounts.len() > MANY_THREADS {
                slack = live.max(0) / SLACK_DIVISOR;
            }
        }
        let deal = |account: &Account, ceiling: i64| {
            account.ceiling.store(ceiling, Relaxed);
            account.go_ceiling.store(ceiling.saturating_add(margin), Relaxed);
        };
        // The others keep the room that they had, as far as there is any.
        for (account, _) in &self.accounts {
            if !riser.is_some_and(|riser| ptr::eq(riser, *account)) {
                let own = account.live.load(Relaxed);
                let kept = account.ceiling.load(Relaxed).saturating_sub(own).min(room).max(0);
                room -= kept;
                deal(account, own.saturating_add(kept + slack));
            }
        }
        if let Some(riser) = riser {
            deal(riser, riser.live.load(Relaxed).saturating_add(riser_needs + room + slack));
        }
    }
}

/// A thread's account, in the books until the thread ends.
struct Opened(&'static Account);

impl Opened {
    #[cold]
    fn new() -> Self {
        let mut books = books();
        let new = || &*Box::leak(Box::new_in(Account::default(), System));
        let account = books.closed.pop().unwrap_or_else(new);
        [&account.live, &account.ceiling, &account.go_ceiling]
            .iter()
            .for_each(|level| level.store(0, Relaxed));
        books.accounts.push((account, account.sums.each_ref().map(|sum| sum.load(Relaxed))));
        Self(account)
    }
}

impl Drop for Opened {
    fn drop(&mut self) {
        let mut books = books();
        books.collect_sums();
        books.accounts.retain(|(account, _)| !ptr::eq(*account, self.0));
        books.closed.push(self.0);
        books.total.live = books.total.live.saturating_add(self.0.live.load(Relaxed));
        books.last_riser = 0;
        books.settle(None, 0);
    }
}

std::thread_local!(static OWN: Opened = Opened::new());

#[inline(always)]
pub(super) fn record<const N: usize>(change: Change<N>) {
    if OWN.try_with(|own| own.0.record(change)).is_err() {
        record_without_account(change);
    }
}

/// For a thread that is ending, and has closed its account.
#[cold]
fn record_without_account<const N: usize>(change: Change<N>) {
    let mut books = books();
    change.sums.iter().for_each(|&(sum, amount)| books.total.add(sum as usize, amount as u64));
    books.total.live = books.total.live.saturating_add(change.live);
    books.settle(None, change.copied_from);
}

impl Account {
    #[inline(always)]
    fn record<const N: usize>(&self, change: Change<N>) {
        for (sum, amount) in change.sums {
            let sum = &self.sums[sum as usize];
            sum.store(sum.load(Relaxed).wrapping_add(amount as u64), Relaxed);
        }
        if change.sums.iter().any(|&(_, amount)| amount as u64 >= HUGE_AMOUNT) {
            books().collect_sums();
        }
        let live = self.live.load(Relaxed).saturating_add(change.live);
        self.live.store(live, Relaxed);
        if change.live > 0
            && (live > self.ceiling.load(Relaxed)
                || live.saturating_add(change.copied_from) > self.go_ceiling.load(Relaxed))
        {
            self.rise(change.copied_from);
        }
    }

    #[cold]
    fn rise(&self, copied_from: i64) {
        books().settle(Some(self), copied_from);
    }
}

pub(super) fn read() -> Tally {
    let mut books = books();
    books.collect_sums();
    books.settle(None, 0);
    Tally { live: books.live(), ..books.total }
}

pub(super) fn reset() {
    let mut books = books();
    books.collect_sums();
    books.total = Tally { live: books.total.live, ..Tally::ZERO };
    books.last_riser = 0;
    books.settle(None, 0);
}
