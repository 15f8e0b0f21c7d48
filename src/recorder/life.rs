//! One vector's life, and the totals that it is folded into when it ends.
//!
//! A length is seen only when the vector grows, is about to get shorter, or ends. So a life is a row of
//! *stretches*, each with one capacity and the greatest length that was seen in it.

use std::alloc::System;

use hashbrown::HashTable;

use super::callers::PathId;
use super::sums::{AtPeak, Fate, Lives};
use super::timeline::Timeline;
use super::{Growth, mix};
use crate::policy::Cause;

/// Past this many groups, lengths that share their leading bits are merged; past twice as many, fewer.
const MOST_GROUPS: usize = 1 << 15;
/// A vector that is cut short this often is a buffer in reuse.
const CUTS_OF_REUSE: u8 = 3;

/// Vectors that grew by the same calls, ended alike, and reached one length or nearly.
#[derive(Clone)]
pub(super) struct Group {
    pub(super) key: (PathId, Fate, usize),
    pub(super) lives: Lives,
    /// Stale unless the tick is that of the peak.
    pub(super) at_peak: (u64, AtPeak),
}

#[derive(Clone)]
pub(super) struct Totals {
    /// It advances with each change of a block or cut of a length.
    pub(super) tick: u64,
    live_bytes: u64,
    pub(super) peak_bytes: u64,
    pub(super) peak_tick: u64,
    pub(super) groups: HashTable<Group, System>,
    pub(super) timeline: Timeline,
    /// Whether a limit has cost detail.
    pub(super) is_coarse: bool,
}

impl Totals {
    pub(super) const fn new() -> Self {
        Self {
            tick: 0,
            live_bytes: 0,
            peak_bytes: 0,
            peak_tick: 0,
            groups: HashTable::new_in(System),
            timeline: Timeline::new(),
            is_coarse: false,
        }
    }

    fn resize(&mut self, old: usize, new: usize) {
        self.live_bytes = self.live_bytes.wrapping_add(new as u64).wrapping_sub(old as u64);
        if self.live_bytes > self.peak_bytes {
            (self.peak_bytes, self.peak_tick) = (self.live_bytes, self.tick);
        }
    }

    fn group(&mut self, path: PathId, fate: Fate, len: usize) -> &mut Group {
        let kept_bits = match self.groups.len() / MOST_GROUPS {
            0 => usize::BITS,
            1 => 6,
            _ => 1,
        };
        let ignored = (usize::BITS - len.leading_zeros()).saturating_sub(kept_bits);
        let key = (path, fate, len >> ignored << ignored);
        let hash = |(path, fate, len): (PathId, Fate, usize)| {
            mix(mix(u64::from(path) << 2 | fate as u64) ^ len as u64)
        };
        let entry = self.groups.entry(hash(key), |group| group.key == key, |group| hash(group.key));
        let new = || Group { key, lives: Lives::default(), at_peak: Default::default() };
        entry.or_insert_with(new).into_mut()
    }
}

/// The stretch in which the program had its peak, unless a later peak has come.
#[derive(Clone, Copy, Default)]
struct PeakStretch {
    tick: u64,
    capacity: usize,
    len: usize,
    follows_cut: bool,
    has_settled: bool,
}

#[derive(Clone)]
pub(crate) struct Life {
    /// `None` while a block that came from elsewhere has not grown.
    pub(super) path: Option<PathId>,
    pub(super) fate: Fate,
    pub(super) capacity: usize,
    greatest_capacity: usize,
    /// The first capacity, if the program chose it, and otherwise 0.
    reserved: usize,
    element_size: usize,
    pub(super) greatest_len: usize,
    born: u64,
    /// The present stretch: its start, its length, and whether a cut began it.
    since: u64,
    len: usize,
    follows_cut: bool,
    cuts: u8,
    growths: u32,
    exact_growths: u32,
    shrinks: u32,
    copied: u64,
    never_used: u64,
    peak: PeakStretch,
}

impl Life {
    pub(super) fn new(capacity: usize, totals: &mut Totals) -> Self {
        totals.tick += u64::from(capacity != 0);
        totals.resize(0, capacity);
        Self {
            path: None,
            fate: Fate::Dropped,
            capacity,
            greatest_capacity: capacity,
            reserved: 0,
            element_size: 1,
            greatest_len: 0,
            born: totals.tick,
            since: totals.tick,
            len: 0,
            follows_cut: false,
            cuts: 0,
            growths: 0,
            exact_growths: 0,
            shrinks: 0,
            copied: 0,
            never_used: 0,
            peak: PeakStretch::default(),
        }
    }

    pub(super) fn see(&mut self, len: usize) {
        self.len = self.len.max(len.min(self.capacity));
        self.greatest_len = self.greatest_len.max(self.len);
    }

    /// Ends the present stretch, and starts one with this capacity and length.
    fn turn(&mut self, capacity: usize, len: usize, totals: &mut Totals) {
        totals.tick += 1;
        if self.capacity != 0 {
            totals.timeline.add(self.since, totals.tick, [self.capacity, self.len]);
            if self.since <= totals.peak_tick {
                self.peak = PeakStretch {
                    tick: totals.peak_tick,
                    capacity: self.capacity,
                    len: self.len,
                    follows_cut: self.follows_cut,
                    has_settled: 4 * (self.since - self.born) <= totals.peak_tick - self.born,
                };
            }
        }
        totals.resize(self.capacity, capacity);
        (self.capacity, self.len, self.since) = (capacity, len, totals.tick);
        self.follows_cut = false;
    }

    pub(super) fn grown(&mut self, growth: &Growth, totals: &mut Totals) {
        let is_exact = growth.kind.cause == Cause::Exact;
        match growth.old_bytes {
            0 if is_exact => self.reserved = growth.new_bytes,
            0 => {}
            _ => self.exact_growths = self.exact_growths.saturating_add(is_exact.into()),
        }
        self.see(growth.copied);
        self.turn(growth.new_bytes, growth.copied, totals);
        self.greatest_capacity = self.greatest_capacity.max(growth.new_bytes);
        self.element_size = growth.kind.size;
        self.growths = self.growths.saturating_add(1);
        self.copied = self.copied.saturating_add(growth.copied as u64);
    }

    pub(super) fn shrunk(&mut self, len: usize, capacity: usize, totals: &mut Totals) {
        self.see(len);
        self.never_used += self.capacity.saturating_sub(self.greatest_len.max(capacity)) as u64;
        self.shrinks = self.shrinks.saturating_add((capacity != 0).into());
        self.turn(capacity, len, totals);
    }

    pub(super) fn cut(&mut self, totals: &mut Totals) {
        self.turn(self.capacity, 0, totals);
        (self.follows_cut, self.cuts) = (true, self.cuts.saturating_add(1));
    }

    /// Its end was not seen, so its capacity stands in for its length.
    pub(super) fn unfinished(mut self) -> Self {
        self.see(self.capacity);
        self.fate = self.fate.max(Fate::Unfinished);
        self
    }

    pub(super) fn finish(mut self, totals: &mut Totals) {
        let never_used = self.never_used + self.capacity.saturating_sub(self.greatest_len) as u64;
        self.turn(0, 0, totals);
        let Some(path) = self.path else { return };
        let excess =
            if self.reserved == 0 { 0 } else { self.greatest_len.saturating_sub(self.reserved) }
                as u64;
        let ratio = if excess == 0 {
            0
        } else {
            excess.saturating_mul(1000).div_ceil(self.reserved as u64)
        };
        let peak_tick = totals.peak_tick;
        let group = totals.group(path, self.fate, self.greatest_len);
        group.lives.add(&Lives {
            vectors: 1,
            len: self.greatest_len as u64,
            growths: self.growths.into(),
            exact_growths: self.exact_growths.into(),
            shrinks: self.shrinks.into(),
            copied: self.copied,
            capacity: self.greatest_capacity as u64,
            never_used,
            outgrown: (excess != 0).into(),
            least_excess: excess,
            most_excess: excess,
            least_ratio: ratio,
            most_ratio: ratio,
        });
        if self.peak.tick == peak_tick {
            if group.at_peak.0 != peak_tick {
                group.at_peak = (peak_tick, AtPeak::default());
            }
            group.at_peak.1.add(&self.at_peak());
        }
    }

    /// Each spare byte has one cause at most.
    fn at_peak(&self) -> AtPeak {
        let PeakStretch { capacity, len, follows_cut, has_settled, .. } = self.peak;
        let mut found = AtPeak { vectors: 1, capacity: capacity as u64, ..AtPeak::default() };
        let beyond = capacity.saturating_sub(self.greatest_len) as u64;
        // No policy's step more than doubles, but for its first few elements.
        let is_leap = beyond > self.greatest_len as u64 + 64 * self.element_size as u64;
        // What the program shrinks itself needs no advice to do so.
        let is_left = self.shrinks == 0 && self.capacity_was_kept();
        if capacity == self.reserved && beyond > self.greatest_len.saturating_sub(len) as u64
            || is_leap
        {
            found.unfilled = beyond;
        } else if follows_cut && self.cuts < CUTS_OF_REUSE && is_left {
            found.cut_off = (capacity - len) as u64;
        } else {
            found.slack = beyond;
            found.settled_slack =
                if has_settled && is_left && self.cuts < CUTS_OF_REUSE { beyond } else { 0 };
        }
        found
    }

    fn capacity_was_kept(&self) -> bool {
        self.peak.capacity == self.greatest_capacity
    }
}
