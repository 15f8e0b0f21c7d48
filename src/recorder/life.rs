//! One vector's life, which is folded into the totals when it ends. Sizes and lengths are in bytes.
//!
//! A length is seen only when the vector grows, is about to get shorter, or ends. So a life is a row of
//! *stretches*, each with one capacity and the greatest length that was seen in it.

use super::callers::PathId;
use super::sums::{AtPeak, Counters, Fate, Lives};
use super::totals::Totals;
use crate::events::Kind;
use crate::observer::Ending;
use crate::policy::Cause;

/// A vector that is cut short this often is a buffer in reuse.
const CUTS_OF_REUSE: u8 = 3;

/// The stretch in which the program had its peak, unless a later peak has come.
#[derive(Clone, Copy, Default)]
struct PeakStretch {
    tick: u64,
    capacity: u64,
    len: u64,
    follows_cut: bool,
    has_settled: bool,
}

#[derive(Clone)]
pub(super) struct Life {
    /// `None` while a block that came from elsewhere has not grown.
    pub(super) path: Option<PathId>,
    fate: Fate,
    /// How it has ended, and with what length.
    ending: Option<Ending>,
    last_len: u64,
    capacity: u64,
    greatest_capacity: u64,
    /// The first capacity, if the program chose it, and otherwise 0.
    reserved: u64,
    element_size: u64,
    greatest_len: u64,
    born: u64,
    /// The present stretch: its start, its length, and whether a cut began it.
    since: u64,
    len: u64,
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
    pub(super) fn new(capacity: u64, totals: &mut Totals) -> Self {
        totals.tick += u64::from(capacity != 0);
        totals.resize_vector(0, capacity);
        Self {
            path: None,
            fate: Fate::Dropped,
            ending: None,
            last_len: 0,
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

    pub(super) fn capacity(&self) -> u64 {
        self.capacity
    }

    pub(super) fn see(&mut self, len: u64) {
        self.len = self.len.max(len.min(self.capacity));
        self.greatest_len = self.greatest_len.max(self.len);
    }

    /// Ends the present stretch, and starts one with this capacity and length.
    fn start_stretch(&mut self, capacity: u64, len: u64, totals: &mut Totals) {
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
        totals.resize_vector(self.capacity, capacity);
        (self.capacity, self.len, self.since) = (capacity, len, totals.tick);
        self.follows_cut = false;
    }

    pub(super) fn grow(&mut self, len: u64, capacity: u64, kind: Kind<'_>, totals: &mut Totals) {
        let is_exact = kind.cause == Cause::Exact;
        match self.capacity {
            0 if is_exact => self.reserved = capacity,
            0 => {}
            _ => self.exact_growths = self.exact_growths.saturating_add(is_exact.into()),
        }
        self.see(len);
        self.start_stretch(capacity, len, totals);
        self.greatest_capacity = self.greatest_capacity.max(capacity);
        self.element_size = kind.element_size;
        self.growths = self.growths.saturating_add(1);
        self.copied = self.copied.saturating_add(len);
        totals.counters.add(&Counters {
            growths: 1,
            go_copied_bytes: len,
            allocated_bytes: capacity,
            ..Counters::ZERO
        });
    }

    pub(super) fn shrink(&mut self, len: u64, capacity: u64, totals: &mut Totals) {
        self.see(len);
        let never_used_bytes = self.capacity.saturating_sub(self.greatest_len.max(capacity));
        self.never_used = self.never_used.saturating_add(never_used_bytes);
        totals.counters.add(&Counters { never_used_bytes, ..Counters::ZERO });
        self.shrinks = self.shrinks.saturating_add((capacity != 0).into());
        self.start_stretch(capacity, len, totals);
    }

    pub(super) fn cut(&mut self, totals: &mut Totals) {
        self.start_stretch(self.capacity, 0, totals);
        (self.follows_cut, self.cuts) = (true, self.cuts.saturating_add(1));
    }

    pub(super) fn mark(&mut self, fate: Fate) {
        self.fate = self.fate.max(fate);
    }

    pub(super) fn end(&mut self, len: u64, greatest_len: u64, ending: Ending) {
        self.see(len);
        self.greatest_len = self.greatest_len.max(greatest_len.min(self.capacity));
        (self.ending, self.last_len) = (Some(ending), len);
        self.mark(match ending {
            Ending::Dropped => Fate::Dropped,
            Ending::HandedOver => Fate::HandedOver,
            Ending::Lent => Fate::UnlikeStd,
        });
    }

    /// std has made a vector of this length in the same block.
    pub(super) fn resume(&mut self, len: u64, totals: &mut Totals) {
        match self.ending.take() {
            // It has collected the vector's own elements in place.
            Some(_) => self.cut(totals),
            // Whoever rebuilds an empty vector from raw parts has had its elements out of sight.
            None if len == 0 => self.see(self.capacity),
            None => {}
        }
    }

    /// Unless its end was seen, its capacity stands in for its length, and it has this fate.
    pub(super) fn take_as_full(&mut self, fate: Fate) {
        if self.ending.is_none() && self.capacity != 0 {
            self.see(self.capacity);
            self.mark(fate);
        }
    }

    pub(super) fn finish(mut self, totals: &mut Totals) {
        let beyond = |len: u64| self.capacity.saturating_sub(len);
        let (never_used_bytes, spare_bytes_at_drop) = match self.ending {
            Some(Ending::Dropped) => (beyond(self.greatest_len), beyond(self.last_len)),
            Some(Ending::HandedOver) => (beyond(self.greatest_len), 0),
            // A vector that is lent comes back, and is counted when it really ends.
            Some(Ending::Lent) | None => (0, 0),
        };
        totals.counters.add(&Counters { never_used_bytes, spare_bytes_at_drop, ..Counters::ZERO });
        let never_used = self.never_used.saturating_add(beyond(self.greatest_len));
        self.start_stretch(0, 0, totals);

        let Some(path) = self.path else { return };
        let excess =
            if self.reserved == 0 { 0 } else { self.greatest_len.saturating_sub(self.reserved) };
        let ratio =
            if excess == 0 { 0 } else { excess.saturating_mul(1000).div_ceil(self.reserved) };
        let peak_tick = totals.peak_tick;
        let group = totals.group(path, self.fate, self.greatest_len);
        group.lives.add(&Lives {
            vectors: 1,
            len: self.greatest_len,
            growths: self.growths.into(),
            exact_growths: self.exact_growths.into(),
            shrinks: self.shrinks.into(),
            copied: self.copied,
            capacity: self.greatest_capacity,
            never_used,
            outgrown: (excess != 0).into(),
            least_excess: excess,
            most_excess: excess,
            least_ratio: ratio,
            most_ratio: ratio,
        });
        if self.peak.tick == peak_tick {
            group.add_at_peak(peak_tick, &self.at_peak());
        }
    }

    /// Each spare byte has one cause at most.
    fn at_peak(&self) -> AtPeak {
        let PeakStretch { capacity, len, follows_cut, has_settled, .. } = self.peak;
        let mut found = AtPeak { vectors: 1, capacity, ..AtPeak::ZERO };
        // `sort` and `read` fill blocks whose length stays 0, so nothing is known of such a block's use.
        if self.greatest_len == 0 {
            return found;
        }
        let beyond = capacity.saturating_sub(self.greatest_len);
        // No policy's step more than doubles, but for its first few elements.
        let is_leap = beyond > self.greatest_len + 64 * self.element_size;
        // What the program shrinks itself needs no advice to do so.
        let is_left = self.shrinks == 0 && self.capacity_was_kept();
        if capacity == self.reserved && beyond > self.greatest_len.saturating_sub(len) || is_leap {
            found.unfilled = beyond;
        } else if follows_cut && self.cuts < CUTS_OF_REUSE && is_left {
            found.cut_off = capacity.saturating_sub(len);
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
