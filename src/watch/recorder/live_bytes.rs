//! Counts the live bytes of each owner, and remembers what each owner held when the total was at
//! its peak. An owner is a call stack for the heap's bytes, and a first caller for the vectors'.

use std::alloc::System;

use super::tables::entry;
use crate::system::SystemVec;

/// A number of bytes, and the owner that they are charged to. Owners are numbered from 0.
#[derive(Clone, Copy, Default)]
pub(super) struct Holding {
    pub(super) owner: u32,
    pub(super) bytes: u64,
}

/// One owner's part of the total.
///
/// Copying every share at each new peak would be too slow. A share that has not changed since the
/// last peak still has the value that it had then, so the value is saved only before its next
/// change.
#[derive(Clone, Copy, Default)]
struct Share {
    live: u64,
    /// The highest that `live` has been.
    most: u64,
    /// The value that `live` had when the total reached `saved_for_peak`.
    at_peak: u64,
    /// The total's peak when `at_peak` was saved. If the peak has risen since, `at_peak` is out of
    /// date.
    saved_for_peak: u64,
}

/// The live bytes of all owners, and their peak.
#[derive(Clone)]
pub(crate) struct LiveBytes {
    pub(super) live: u64,
    pub(crate) peak: u64,
    /// Each owner's share, indexed by the owner's number.
    shares: SystemVec<Share>,
}

impl LiveBytes {
    pub(super) const fn new() -> Self {
        Self { live: 0, peak: 0, shares: SystemVec::new_in(System) }
    }

    /// Subtracts the bytes of `old` and adds those of `new`. Returns whether the total has reached
    /// a new peak.
    #[inline(always)]
    pub(super) fn replace(&mut self, old: Holding, new: Holding) -> bool {
        if old.bytes != 0 {
            let share = self.before_change(old.owner);
            share.live = share.live.wrapping_sub(old.bytes);
            self.live = self.live.wrapping_sub(old.bytes);
        }
        if new.bytes == 0 {
            return false;
        }
        let share = self.before_change(new.owner);
        share.live = share.live.wrapping_add(new.bytes);
        share.most = share.most.max(share.live);
        self.live = self.live.wrapping_add(new.bytes);
        let is_peak = self.live > self.peak;
        self.peak = self.peak.max(self.live);
        is_peak
    }

    /// Returns the owner's share for changing, after saving what it held at the last peak.
    #[inline(always)]
    fn before_change(&mut self, owner: u32) -> &mut Share {
        let share = entry(&mut self.shares, owner as usize, Share::default);
        if share.saved_for_peak != self.peak {
            (share.at_peak, share.saved_for_peak) = (share.live, self.peak);
        }
        share
    }

    #[inline]
    fn share(&self, owner: u32) -> Share {
        self.shares.get(owner as usize).copied().unwrap_or_default()
    }

    /// The bytes that the owner holds now.
    pub(super) fn live_of(&self, owner: u32) -> u64 {
        self.share(owner).live
    }

    /// The most bytes that the owner has held at any one time.
    pub(crate) fn most_of(&self, owner: u32) -> u64 {
        self.share(owner).most
    }

    /// The bytes that the owner held when the total was at its peak. Over all owners, they add up
    /// to `peak`.
    pub(crate) fn at_peak_of(&self, owner: u32) -> u64 {
        let share = self.share(owner);
        if share.saved_for_peak == self.peak { share.at_peak } else { share.live }
    }
}
