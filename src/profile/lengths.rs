//! How long a site's vectors became, in memory that does not grow with their number.

use alloc::collections::BTreeMap;
use core::mem;

/// Past this many different lengths, close ones are merged, and the longer stands for both.
const MOST_GROUPS: usize = 4096;

/// Vectors of one length, or nearly. The totals are in elements.
#[derive(Clone, Copy, Default)]
pub(super) struct Group {
    pub(super) len: usize,
    pub(super) vectors: u64,
    /// By all their growths, at any site.
    pub(super) copied: u64,
    pub(super) capacity: u64,
    pub(super) never_used: u64,
    /// Those that were still there when the process ended.
    pub(super) unfinished: u64,
}

#[derive(Default)]
pub(super) struct Lengths {
    groups: BTreeMap<usize, Group>,
    /// How many leading bits of a length tell groups apart, once they are limited.
    precision: Option<u32>,
}

impl Lengths {
    pub(super) fn add(&mut self, more: Group) {
        let bits = usize::BITS - more.len.leading_zeros();
        let ignored = self.precision.map_or(0, |precision| bits.saturating_sub(precision));
        let group = self.groups.entry(more.len >> ignored << ignored).or_default();
        group.len = group.len.max(more.len);
        group.vectors += more.vectors;
        group.copied += more.copied;
        group.capacity += more.capacity;
        group.never_used += more.never_used;
        group.unfinished += more.unfinished;

        if self.groups.len() > MOST_GROUPS {
            self.precision = Some(self.precision.map_or(MOST_GROUPS.ilog2(), |bits| bits - 1));
            mem::take(&mut self.groups).into_values().for_each(|group| self.add(group));
        }
    }

    /// Shortest first.
    pub(super) fn groups(&self) -> impl Iterator<Item = Group> {
        self.groups.values().copied()
    }

    pub(super) fn total(&self, field: impl Fn(Group) -> u64) -> u64 {
        self.groups().map(field).sum()
    }

    /// The least length that `percent` of the vectors did not pass.
    pub(super) fn percentile(&self, percent: u64) -> usize {
        let mut left = (self.total(|group| group.vectors) * percent).div_ceil(100);
        let reaching = self.groups().find(|group| {
            left = left.saturating_sub(group.vectors);
            left == 0
        });
        reaching.map_or(0, |group| group.len)
    }
}
