//! Live bytes by their owner, and what each owner held when the sum of all was at its peak.

use std::alloc::System;

use crate::system::SystemVec;

/// So many bytes of one owner. Owners are numbered from 0.
#[derive(Clone, Copy, Default)]
pub(super) struct Holding {
    pub(super) owner: u32,
    pub(super) bytes: u64,
}

/// Copying every share at each new peak would be too slow. A share that has not changed since the
/// last peak still has the value that it had then, so it is copied only before its next change.
#[derive(Clone, Copy, Default)]
struct Share {
    live: u64,
    most: u64,
    /// What it held at the peak of this height.
    at_peak: u64,
    of_peak: u64,
}

#[derive(Clone)]
pub(crate) struct Ledger {
    pub(super) live: u64,
    pub(crate) peak: u64,
    shares: SystemVec<Share>,
}

impl Ledger {
    pub(super) const fn new() -> Self {
        Self { live: 0, peak: 0, shares: SystemVec::new_in(System) }
    }

    /// Replaces one holding by another, and returns whether that makes a new peak.
    #[inline]
    pub(super) fn replace(&mut self, old: Holding, new: Holding) -> bool {
        let share = self.before_change(old.owner);
        share.live = share.live.wrapping_sub(old.bytes);
        let share = self.before_change(new.owner);
        share.live = share.live.wrapping_add(new.bytes);
        share.most = share.most.max(share.live);
        self.live = self.live.wrapping_add(new.bytes).wrapping_sub(old.bytes);
        let is_peak = self.live > self.peak;
        self.peak = self.peak.max(self.live);
        is_peak
    }

    #[inline]
    fn before_change(&mut self, owner: u32) -> &mut Share {
        if self.shares.len() <= owner as usize {
            self.shares.resize(owner as usize + 1, Share::default());
        }
        let share = &mut self.shares[owner as usize];
        if share.of_peak != self.peak {
            (share.at_peak, share.of_peak) = (share.live, self.peak);
        }
        share
    }

    fn share(&self, owner: u32) -> Share {
        self.shares.get(owner as usize).copied().unwrap_or_default()
    }

    pub(super) fn live_of(&self, owner: u32) -> u64 {
        self.share(owner).live
    }

    /// The most that the owner ever held.
    pub(crate) fn most_of(&self, owner: u32) -> u64 {
        self.share(owner).most
    }

    /// These add up to the peak.
    pub(crate) fn at_peak_of(&self, owner: u32) -> u64 {
        let share = self.share(owner);
        if share.of_peak == self.peak { share.at_peak } else { share.live }
    }
}
