//! How long some vectors became.

use alloc::collections::BTreeMap;

use super::recording::Group;
use crate::recorder::sums::{AtPeak, Lives};

/// The sums of vectors by their greatest length in elements, and of them all.
#[derive(Default)]
pub(super) struct Lengths {
    pub(super) by_len: BTreeMap<u64, (Lives, AtPeak)>,
    pub(super) lives: Lives,
    pub(super) at_peak: AtPeak,
}

impl Lengths {
    pub(super) fn add(&mut self, group: &Group, element_size: u64) {
        let (lives, at_peak) =
            self.by_len.entry(group.lives.len.div_ceil(element_size)).or_default();
        [lives, &mut self.lives].into_iter().for_each(|lives| lives.add(&group.lives));
        [at_peak, &mut self.at_peak].into_iter().for_each(|at_peak| at_peak.add(&group.at_peak));
    }

    /// The least length that `percent` of the vectors did not pass.
    pub(super) fn percentile(&self, percent: u64) -> u64 {
        let mut left = (self.lives.vectors * percent).div_ceil(100);
        let reaching = self.by_len.iter().find(|(_, (lives, _))| {
            left = left.saturating_sub(lives.vectors);
            left == 0
        });
        reaching.map_or(0, |(&len, _)| len)
    }
}
