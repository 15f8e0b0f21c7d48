//! One vector's life, which is folded into the totals when it ends. Sizes and lengths are in bytes.
//!
//! A length is seen only when the vector grows, is about to get shorter, or ends. So a life is a row of
//! *intervals*, each with one capacity and the greatest length that was seen in it.

use super::callers::PathId;
use super::sums::{AtPeak, Counters, Fate, Lives};
use super::totals::{GroupKey, Totals};
use super::uses::{self, Uses};
use crate::ending::Ending;
use crate::events::Kind;
use crate::events::known_lengths::RETURNS_TO_A_LIMIT;
use crate::policy::Cause;

/// A vector with this many uses, and so one cut fewer, is a buffer in reuse.
const USES_OF_A_BUFFER: u16 = 4;

/// The interval in which the heap had its peak, unless a later peak has come.
#[derive(Clone, Copy, Default)]
struct PeakInterval {
    tick: u64,
    capacity: u64,
    len: u64,
}

/// What has become of the spare capacity in the present interval.
#[derive(Clone, Copy, PartialEq)]
enum Spare {
    NotLent,
    /// It was handed out, and the length has not risen since. It may be full all the same.
    Lent,
    /// The length has risen since, so the borrower does say how much it fills.
    Reported,
}

#[derive(Clone)]
pub(super) struct Life {
    /// `None` while a block that came from elsewhere has not grown.
    pub(super) path: Option<PathId>,
    /// What the heap held at its last growth, beside the vectors of its own first caller.
    pub(super) rest_of_heap: u64,
    fate: Fate,
    /// How it has ended, and with what length.
    ending: Option<Ending>,
    last_len: u64,
    capacity: u64,
    greatest_capacity: u64,
    /// The first capacity, if the program chose it, and otherwise 0.
    reserved: u64,
    greatest_len: u64,
    /// How often the greatest length has been seen again.
    returns: u8,
    /// Whether code that tells no length may have filled it.
    was_out_of_sight: bool,
    born: u64,
    /// The present interval: its start, its length, and whether a cut began it.
    since: u64,
    len: u64,
    follows_cut: bool,
    spare: Spare,
    uses: Uses,
    growths: u32,
    exact_small_steps: u32,
    shrinks: u32,
    has_regrown: bool,
    copied: u64,
    never_used: u64,
    peak: PeakInterval,
    peak_follows_cut: bool,
    /// Whether it had long stopped growing by the peak.
    had_settled: bool,
}

impl Life {
    pub(super) fn new(capacity: u64, tick: u64) -> Self {
        Self {
            path: None,
            rest_of_heap: 0,
            fate: Fate::Dropped,
            ending: None,
            last_len: 0,
            capacity,
            greatest_capacity: capacity,
            reserved: 0,
            greatest_len: 0,
            returns: 0,
            was_out_of_sight: false,
            born: tick,
            since: tick,
            len: 0,
            follows_cut: false,
            spare: Spare::NotLent,
            uses: Uses::default(),
            growths: 0,
            exact_small_steps: 0,
            shrinks: 0,
            has_regrown: false,
            copied: 0,
            never_used: 0,
            peak: PeakInterval::default(),
            peak_follows_cut: false,
            had_settled: false,
        }
    }

    pub(super) fn capacity(&self) -> u64 {
        self.capacity
    }

    pub(super) fn see(&mut self, len: u64) {
        let len = len.min(self.capacity);
        if len > self.len && self.spare == Spare::Lent {
            self.spare = Spare::Reported;
        }
        self.len = self.len.max(len);
        if len > self.greatest_len {
            (self.greatest_len, self.returns) = (len, 0);
        } else if len == self.greatest_len {
            self.returns = self.returns.saturating_add(1);
        }
    }

    pub(super) fn lend_spare(&mut self, len: u64) {
        self.see(len);
        if self.spare == Spare::NotLent && len < self.capacity {
            self.spare = Spare::Lent;
        }
    }

    /// Ends the present interval, and starts one with this capacity and length.
    fn start_interval(&mut self, capacity: u64, len: u64, totals: &mut Totals) {
        if self.capacity != 0 {
            totals.timeline.add(self.since, totals.tick, [self.capacity, self.len]);
            if (self.since..totals.tick).contains(&totals.peak_tick) {
                let tick = totals.peak_tick;
                self.peak = PeakInterval { tick, capacity: self.capacity, len: self.len };
                self.peak_follows_cut = self.follows_cut;
                self.had_settled = 4 * (self.since - self.born) <= tick - self.born;
            }
        }
        self.was_out_of_sight |= self.spare == Spare::Lent;
        (self.capacity, self.len, self.since) = (capacity, len, totals.tick);
        (self.follows_cut, self.spare) = (false, Spare::NotLent);
    }

    pub(super) fn grow(&mut self, len: u64, capacity: u64, kind: Kind<'_>, totals: &mut Totals) {
        if kind.cause == Cause::Exact && self.capacity == 0 {
            self.reserved = capacity;
        } else if kind.cause == Cause::Exact {
            // A program that multiplies the capacity by hand takes larger steps, and is amortised.
            let is_small = capacity - self.capacity <= kind.element_size.max(self.capacity / 8);
            self.exact_small_steps = self.exact_small_steps.saturating_add(is_small.into());
        }
        self.see(len);
        self.start_interval(capacity, len, totals);
        self.greatest_capacity = self.greatest_capacity.max(capacity);
        self.growths = self.growths.saturating_add(1);
        self.has_regrown |= self.shrinks != 0;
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
        self.start_interval(capacity, len, totals);
    }

    pub(super) fn cut(&mut self, totals: &mut Totals) {
        self.uses.add(self.len);
        self.start_interval(self.capacity, 0, totals);
        self.follows_cut = true;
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

    /// std has made a vector of the same block again.
    pub(super) fn resume(&mut self, totals: &mut Totals) {
        match self.ending.take() {
            // It has collected the vector's own elements in place, or moved them into an `Rc`.
            Some(_) => self.cut(totals),
            // The block has been raw parts, as that of a `BytesMut` is.
            None => self.was_out_of_sight = true,
        }
    }

    /// `unseen_fate` is its fate if no event told of its end.
    pub(super) fn finish(mut self, unseen_fate: Fate, totals: &mut Totals) {
        // One that has shrunk to nothing has no block to be dropped with.
        let is_end_seen = self.ending.is_some() || self.capacity == 0;
        let is_peak_seen = is_end_seen || totals.peak_tick < self.since;
        let capacity = self.capacity;
        self.uses.add(self.len);
        self.start_interval(0, 0, totals);

        let beyond =
            |len: u64| if self.was_out_of_sight { 0 } else { capacity.saturating_sub(len) };
        let (never_used_bytes, spare_bytes_at_drop) = match self.ending {
            Some(Ending::Dropped) => (beyond(self.greatest_len), beyond(self.last_len)),
            Some(Ending::HandedOver) => (beyond(self.greatest_len), 0),
            // A vector that is lent comes back, and is counted when it really ends.
            Some(Ending::Lent) | None => (0, 0),
        };
        totals.counters.add(&Counters { never_used_bytes, spare_bytes_at_drop, ..Counters::ZERO });

        let Some(path) = self.path else { return };
        // A length that stays 0 may belong to a block that is filled through a raw pointer.
        let is_in_sight = !self.was_out_of_sight && self.greatest_len != 0;
        let is_len_known =
            is_in_sight && is_end_seen || self.greatest_len == self.greatest_capacity;
        let fate = if is_end_seen { self.fate } else { self.fate.max(unseen_fate) };
        let lives = self.as_sums(beyond(self.greatest_len), totals.tick);
        let peak_tick = totals.peak_tick;
        let group = totals.group(GroupKey { path, fate, is_len_known, len: self.greatest_len });
        group.lives.add(&lives);
        if self.peak.tick == peak_tick {
            group.add_at_peak(peak_tick, &self.at_peak(is_len_known, is_in_sight && is_peak_seen));
        }
    }

    fn as_sums(&self, never_used: u64, died: u64) -> Lives {
        let excess =
            if self.reserved == 0 { 0 } else { self.greatest_len.saturating_sub(self.reserved) };
        let ratio =
            if excess == 0 { 0 } else { excess.saturating_mul(1000).div_ceil(self.reserved) };
        Lives {
            vectors: 1,
            len: self.greatest_len,
            growths: self.growths.into(),
            exact_small_steps: self.exact_small_steps.into(),
            shrinks: self.shrinks.into(),
            regrown: self.has_regrown.into(),
            copied: self.copied,
            capacity: self.greatest_capacity,
            never_used: self.never_used.saturating_add(never_used),
            limited: (self.returns >= RETURNS_TO_A_LIMIT).into(),
            uses: self.uses.count.into(),
            large_uses: self.uses.large.into(),
            outgrown: (excess != 0).into(),
            least_excess: excess,
            most_excess: excess,
            least_ratio: ratio,
            most_ratio: ratio,
            born: self.born,
            died,
            needed_heap: self.rest_of_heap.saturating_add(self.greatest_len),
        }
    }

    /// Spare capacity is counted only as far as the lengths that show it were seen: the greatest of
    /// the whole life, or that of the interval with the peak.
    fn at_peak(&self, is_len_known: bool, is_peak_len_known: bool) -> AtPeak {
        let PeakInterval { capacity, len, .. } = self.peak;
        let mut found = AtPeak { vectors: 1, capacity, ..AtPeak::ZERO };
        // What the program shrinks itself, or grows further, needs no advice to shrink.
        let is_kept = self.shrinks == 0 && capacity == self.greatest_capacity;
        let is_buffer = self.uses.count >= USES_OF_A_BUFFER;
        if is_len_known {
            found.slack = capacity.saturating_sub(self.greatest_len);
            if capacity == self.reserved || found.slack > self.greatest_len {
                found.unfilled = found.slack;
            }
        }
        if is_kept && is_buffer {
            let usual_len = self.uses.usual_bytes();
            let is_rare = uses::are_rare(self.uses.large.into(), self.uses.count.into(), 1);
            if is_peak_len_known && is_rare && self.peak_follows_cut && len <= usual_len {
                (found.oversize, found.usual_len) = (capacity.saturating_sub(usual_len), usual_len);
            }
        } else if is_kept && self.peak_follows_cut && is_peak_len_known {
            found.cut_off = capacity.saturating_sub(len);
        } else if is_kept && self.had_settled {
            found.settled_slack = found.slack;
        }
        found
    }
}
