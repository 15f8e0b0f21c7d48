//! The values of the counters, and what one event does to them.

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

pub(super) const SUM_COUNT: usize = Sum::HandedOver as usize + 1;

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
pub(super) struct Tally {
    pub(super) sums: [u64; SUM_COUNT],
    pub(super) live: i64,
    pub(super) peak: i64,
    /// Like `peak`, but a growth counts both its old block and its new block, as Go holds both.
    pub(super) go_peak: i64,
}

#[cfg(feature = "std")]
impl Tally {
    pub(super) const ZERO: Self = Self { sums: [0; SUM_COUNT], live: 0, peak: 0, go_peak: 0 };

    pub(super) fn add(&mut self, index: usize, amount: u64) {
        self.sums[index] = self.sums[index].saturating_add(amount);
    }

    pub(super) fn raise_peaks(&mut self, live: i64, copied_from: i64) {
        self.peak = self.peak.max(live);
        self.go_peak = self.go_peak.max(live.saturating_add(copied_from));
    }

    pub(super) fn apply<const N: usize>(&mut self, change: Change<N>) {
        change.sums.iter().for_each(|&(sum, amount)| self.add(sum as usize, amount as u64));
        self.live = self.live.saturating_add(change.live);
        self.raise_peaks(self.live, change.copied_from);
    }
}
