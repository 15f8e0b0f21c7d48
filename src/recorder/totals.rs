//! The figures of all vectors, and the groups that they are folded into when they end.

use std::alloc::System;

use hashbrown::HashTable;

use super::callers::PathId;
use super::ledger::{Holding, Ledger};
use super::sums::{AtPeak, Counters, Fate, Lives};
use super::timeline::Timeline;
use crate::events::mix;

/// Past this many groups, lengths with the same six leading bits share a group. Past twice as many, all
/// lengths between two powers of two do.
const MOST_GROUPS: usize = 1 << 15;

/// What the vectors of a group share: they grew by the same calls, ended alike, and were seen to
/// reach one length or nearly.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct GroupKey {
    pub(crate) path: PathId,
    pub(crate) fate: Fate,
    /// False if the vectors may have become longer than was seen.
    pub(crate) is_len_known: bool,
    pub(super) len: u64,
}

impl GroupKey {
    fn hash(&self) -> u64 {
        let ending = (self.fate as u64) << 1 | u64::from(self.is_len_known);
        mix(mix(u64::from(self.path) << 3 | ending) ^ self.len)
    }
}

#[derive(Clone)]
pub(crate) struct Group {
    pub(crate) key: GroupKey,
    pub(crate) lives: Lives,
    /// The tick of the peak at which `at_peak` was measured. A later, higher peak makes it stale.
    peak_tick: u64,
    at_peak: AtPeak,
}

impl Group {
    /// What the group's vectors held at the peak with this tick.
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
    pub(crate) counters: Counters,
    /// The vectors' capacity, by [the caller that began each](owner_of).
    pub(crate) capacity: Ledger,
    /// The recorder's clock, which advances by one with each event.
    pub(crate) tick: u64,
    /// The tick at which the heap had its peak.
    pub(crate) peak_tick: u64,
    pub(crate) groups: HashTable<Group, System>,
    pub(crate) timeline: Timeline,
    /// Whether the recorder ran out of memory, and so could not follow some block to its end.
    pub(crate) is_coarse: bool,
}

/// The owner in [`Totals::capacity`] of the vectors that began with the caller at this position. The
/// owner 0 has those that took over a block and have not grown.
pub(crate) fn owner_of(caller: u32) -> u32 {
    caller + 1
}

impl Totals {
    pub(super) const fn new() -> Self {
        Self {
            counters: Counters::ZERO,
            capacity: Ledger::new(),
            tick: 0,
            peak_tick: 0,
            groups: HashTable::new_in(System),
            timeline: Timeline::new(),
            is_coarse: false,
        }
    }

    #[inline]
    pub(super) fn resize_vector(&mut self, old: Holding, new: Holding) {
        self.capacity.replace(old, new);
        // While Go copies, it holds the old block beside the new one.
        let copied_from = if new.bytes > old.bytes { old.bytes } else { 0 };
        self.counters.add(&Counters {
            peak_bytes: self.capacity.live,
            go_peak_bytes: self.capacity.live.saturating_add(copied_from),
            ..Counters::ZERO
        });
    }

    #[inline]
    pub(super) fn group(&mut self, key: GroupKey) -> &mut Group {
        let kept_bits = match self.groups.len() / MOST_GROUPS {
            0 => u64::BITS,
            1 => 6,
            _ => 1,
        };
        let ignored = (u64::BITS - key.len.leading_zeros()).saturating_sub(kept_bits);
        let key = GroupKey { len: key.len >> ignored << ignored, ..key };
        let entry =
            self.groups.entry(key.hash(), |group| group.key == key, |group| group.key.hash());
        let new = || Group { key, lives: Lives::ZERO, peak_tick: 0, at_peak: AtPeak::ZERO };
        entry.or_insert_with(new).into_mut()
    }

    /// Whether vectors of different lengths may share a group.
    pub(crate) fn has_merged_lengths(&self) -> bool {
        self.groups.len() >= MOST_GROUPS
    }
}
