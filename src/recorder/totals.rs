//! The whole program's figures, and the groups that vectors are folded into when they end.

use std::alloc::System;

use hashbrown::HashTable;

use super::callers::PathId;
use super::sums::{AtPeak, Counters, Fate, Lives};
use super::timeline::Timeline;
use crate::events::mix;

/// Past this many groups, lengths that share their leading bits are merged; past twice as many, fewer.
const MOST_GROUPS: usize = 1 << 15;

/// Vectors that grew by the same calls, ended alike, and reached one length or nearly.
#[derive(Clone)]
pub(crate) struct Group {
    pub(crate) path: PathId,
    pub(crate) fate: Fate,
    rounded_len: u64,
    pub(crate) lives: Lives,
    /// The tick of the peak that `at_peak` is about.
    peak_tick: u64,
    at_peak: AtPeak,
}

impl Group {
    fn key(&self) -> (PathId, Fate, u64) {
        (self.path, self.fate, self.rounded_len)
    }

    /// What its vectors held at this peak.
    pub(crate) fn at_peak(&self, tick: u64) -> AtPeak {
        if self.peak_tick == tick { self.at_peak } else { AtPeak::ZERO }
    }

    pub(super) fn add_at_peak(&mut self, tick: u64, more: &AtPeak) {
        (self.at_peak, self.peak_tick) = (self.at_peak(tick), tick);
        self.at_peak.add(more);
    }
}

#[derive(Clone)]
pub(crate) struct Totals {
    /// The allocations and reallocations of all blocks.
    pub(crate) heap_calls: u64,
    heap_bytes: u64,
    pub(crate) heap_peak_bytes: u64,
    /// The vectors' figures.
    pub(crate) counters: Counters,
    vector_bytes: u64,
    /// It advances with each change of a vector's block or cut of a length.
    pub(crate) tick: u64,
    /// When the vectors had their peak.
    pub(crate) peak_tick: u64,
    pub(crate) groups: HashTable<Group, System>,
    pub(crate) timeline: Timeline,
    /// Whether a limit has cost detail.
    pub(crate) is_coarse: bool,
}

impl Totals {
    pub(super) const fn new() -> Self {
        Self {
            heap_calls: 0,
            heap_bytes: 0,
            heap_peak_bytes: 0,
            counters: Counters::ZERO,
            vector_bytes: 0,
            tick: 0,
            peak_tick: 0,
            groups: HashTable::new_in(System),
            timeline: Timeline::new(),
            is_coarse: false,
        }
    }

    #[inline]
    pub(super) fn resize_heap(&mut self, old: u64, new: u64) {
        self.heap_bytes = self.heap_bytes.wrapping_add(new).wrapping_sub(old);
        self.heap_peak_bytes = self.heap_peak_bytes.max(self.heap_bytes);
    }

    #[inline]
    pub(super) fn resize_vector(&mut self, old: u64, new: u64) {
        self.vector_bytes = self.vector_bytes.wrapping_add(new).wrapping_sub(old);
        let counters = &mut self.counters;
        if self.vector_bytes > counters.peak_bytes {
            (counters.peak_bytes, self.peak_tick) = (self.vector_bytes, self.tick);
        }
        // While Go copies, it holds the old block beside the new one.
        let copied_from = if new > old { old } else { 0 };
        counters.go_peak_bytes =
            counters.go_peak_bytes.max(self.vector_bytes.saturating_add(copied_from));
    }

    #[inline]
    pub(super) fn group(&mut self, path: PathId, fate: Fate, len: u64) -> &mut Group {
        let kept_bits = match self.groups.len() / MOST_GROUPS {
            0 => u64::BITS,
            1 => 6,
            _ => 1,
        };
        let ignored = (u64::BITS - len.leading_zeros()).saturating_sub(kept_bits);
        let rounded_len = len >> ignored << ignored;
        let key = (path, fate, rounded_len);
        let hash = |(path, fate, len): (PathId, Fate, u64)| {
            mix(mix(u64::from(path) << 2 | fate as u64) ^ len)
        };
        let entry =
            self.groups.entry(hash(key), |group| group.key() == key, |group| hash(group.key()));
        let (lives, at_peak) = (Lives::ZERO, AtPeak::ZERO);
        entry
            .or_insert_with(|| Group { path, fate, rounded_len, lives, peak_tick: 0, at_peak })
            .into_mut()
    }
}
