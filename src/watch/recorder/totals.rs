//! The figures of all vectors together, and the groups to which vectors are added when they end.

use std::alloc::System;

use hashbrown::HashTable;

use super::callers::PathId;
use super::live_bytes::{Holding, LiveBytes};
use super::sums::{AtPeak, Counters, Fate, Lives};
use super::timeline::Timeline;
use crate::watch::events::mix;

/// Once there are this many groups, lengths with the same six leading bits share a group. Once
/// there are twice as many, all lengths between two powers of two share a group.
const MAX_GROUPS: usize = 1 << 15;

/// What the vectors of a group have in common: the same callers grew them, they had the same fate,
/// and they reached the same length.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct GroupKey {
    pub(crate) path: PathId,
    pub(crate) fate: Fate,
    /// False if the vectors may have become longer than the recorder saw.
    pub(crate) is_len_known: bool,
    /// The greatest length in bytes. It is rounded down once there are [`MAX_GROUPS`] groups.
    pub(super) len: u64,
}

impl GroupKey {
    fn hash(&self) -> u64 {
        let ending = (self.fate as u64) << 1 | u64::from(self.is_len_known);
        mix(mix(u64::from(self.path.get()) << 4 | ending) ^ self.len)
    }
}

/// The sums of the ended vectors that have the same [`GroupKey`].
#[derive(Clone)]
pub(crate) struct Group {
    pub(crate) key: GroupKey,
    pub(crate) lives: Lives,
    /// The tick of the peak at which `at_peak` was measured. A later, higher peak makes it stale.
    peak_tick: u64,
    /// What the vectors held at the heap's peak.
    pub(crate) at_peak: AtPeak,
}

impl Group {
    /// Discards what the vectors held at a peak, unless that is the one at `tick`.
    pub(super) fn forget_peak_before(&mut self, tick: u64) {
        if self.peak_tick != tick {
            (self.at_peak, self.peak_tick) = (AtPeak::ZERO, tick);
        }
    }
}

/// The figures of all vectors, and the recorder's clock.
#[derive(Clone)]
pub(crate) struct Totals {
    pub(crate) counters: Counters,
    /// The live capacity of the vectors. Each is charged to [the caller that first grew
    /// it](owner_of).
    pub(crate) capacity: LiveBytes,
    /// The recorder's clock, which advances by one with each event.
    pub(crate) tick: u64,
    /// The tick at which the heap had its peak.
    pub(crate) peak_tick: u64,
    pub(crate) groups: HashTable<Group, System>,
    pub(crate) timeline: Timeline,
    /// Whether the recorder ran out of memory, and so could not follow some block to its end.
    pub(crate) is_coarse: bool,
}

/// The owner in [`Totals::capacity`] of the vectors that began with the caller at this position.
/// Owner 0 is kept for vectors that took over an existing block and have not grown.
pub(crate) fn owner_of(caller: u32) -> u32 {
    caller + 1
}

impl Totals {
    pub(super) const fn new() -> Self {
        Self {
            counters: Counters::ZERO,
            capacity: LiveBytes::new(),
            tick: 0,
            peak_tick: 0,
            groups: HashTable::new_in(System),
            timeline: Timeline::new(),
            is_coarse: false,
        }
    }

    /// Changes one vector's capacity from `old` to `new`, and updates the vectors' peaks.
    #[inline(always)]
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

    /// Returns the group for `key`, and creates the group if it is new.
    #[inline]
    pub(super) fn group(&mut self, mut key: GroupKey) -> &mut Group {
        if self.has_merged_lengths() {
            let kept_bits = if self.groups.len() < 2 * MAX_GROUPS { 6 } else { 1 };
            let ignored = (u64::BITS - key.len.leading_zeros()).saturating_sub(kept_bits);
            key.len = key.len >> ignored << ignored;
        }
        let entry =
            self.groups.entry(key.hash(), |group| group.key == key, |group| group.key.hash());
        let new = || Group { key, lives: Lives::ZERO, peak_tick: 0, at_peak: AtPeak::ZERO };
        entry.or_insert_with(new).into_mut()
    }

    /// Whether vectors of different lengths may share a group.
    pub(crate) fn has_merged_lengths(&self) -> bool {
        self.groups.len() >= MAX_GROUPS
    }
}
