//! The distribution of the greatest lengths that a set of vectors reached.

use alloc::collections::BTreeMap;

use crate::watch::recorder::sums::{AtPeak, Lives};
use crate::watch::recorder::totals::Group;

/// The sums of a set of vectors.
#[derive(Default)]
pub(super) struct Lengths {
    /// How many of the vectors reached each greatest length, which is in elements.
    pub(super) counts: BTreeMap<u64, u64>,
    /// The sums over the whole lives of all the vectors.
    pub(super) lives: Lives,
    /// What all the vectors held at the heap's peak.
    pub(super) at_peak: AtPeak,
}

impl Lengths {
    pub(super) fn add(&mut self, group: &Group, element_size: u64) {
        let len = group.lives.len.div_ceil(element_size);
        *self.counts.entry(len).or_default() += group.lives.vectors;
        self.lives.add(&group.lives);
        self.at_peak.add(&group.at_peak);
    }

    /// Returns the smallest length that `percent` percent of the vectors did not exceed, or 0 if
    /// there are no vectors.
    pub(super) fn percentile(&self, percent: u64) -> u64 {
        let mut left = (self.lives.vectors * percent).div_ceil(100);
        let reaching = self.counts.iter().find(|&(_, &count)| {
            left = left.saturating_sub(count);
            left == 0
        });
        reaching.map_or(0, |(&len, _)| len)
    }
}
