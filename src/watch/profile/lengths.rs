//! The distribution of the greatest lengths that a set of vectors reached.

use alloc::collections::BTreeMap;
use core::ops::RangeBounds;

use super::recording::Group;
use crate::watch::recorder::sums::{AtPeak, Lives};

/// The sums of a set of vectors, both for each greatest length and in total.
#[derive(Default)]
pub(super) struct Lengths {
    /// The sums of the vectors that reached each greatest length, which is in elements.
    pub(super) by_len: BTreeMap<u64, (Lives, AtPeak)>,
    /// The sums over the whole lives of all the vectors.
    pub(super) lives: Lives,
    /// What all the vectors held at the heap's peak.
    pub(super) at_peak: AtPeak,
}

impl Lengths {
    pub(super) fn add(&mut self, group: &Group, element_size: u64) {
        self.add_sums(group.lives.len.div_ceil(element_size), &group.lives, &group.at_peak);
    }

    fn add_sums(&mut self, len: u64, more_lives: &Lives, more_at_peak: &AtPeak) {
        let (lives, at_peak) = self.by_len.entry(len).or_default();
        [lives, &mut self.lives].into_iter().for_each(|lives| lives.add(more_lives));
        [at_peak, &mut self.at_peak].into_iter().for_each(|at_peak| at_peak.add(more_at_peak));
    }

    /// Returns the sums of only the vectors whose greatest length is in the range.
    pub(super) fn within(&self, lengths: impl RangeBounds<u64>) -> Self {
        let mut some = Self::default();
        for (&len, (lives, at_peak)) in self.by_len.range(lengths) {
            some.add_sums(len, lives, at_peak);
        }
        some
    }

    /// Returns the smallest length that `percent` percent of the vectors did not exceed, or 0 if
    /// there are no vectors.
    pub(super) fn percentile(&self, percent: u64) -> u64 {
        let mut left = (self.lives.vectors * percent).div_ceil(100);
        let reaching = self.by_len.iter().find(|(_, (lives, _))| {
            left = left.saturating_sub(lives.vectors);
            left == 0
        });
        reaching.map_or(0, |(&len, _)| len)
    }
}
