//! The history of one vector, which is added to the totals when the vector ends. Sizes and lengths
//! are in bytes.
//!
//! The recorder learns a vector's length only when the vector grows, is about to get shorter, or
//! ends. So it divides the life into *intervals*, each with one capacity and the greatest length
//! seen during it. A growth, a shrink or a *cut* starts a new interval. A cut is the removal of
//! many elements at once, as by `clear` or `truncate`.

use super::callers::PathId;
use super::sums::{AtPeak, Counters, Fate, Lives};
use super::totals::{GroupKey, Totals};
use super::uses::{self, Uses};
use crate::raw::Ending;
use crate::watch::events::known_lengths::RETURNS_TO_A_LIMIT;
use crate::watch::events::{Kind, PackedCause};

/// A vector with at least this many uses counts as a reused buffer. Each cut ends one use, and the
/// vector's end ends the last.
const USES_OF_A_BUFFER: u16 = 4;

/// The interval of a vector's life during which the heap peaked. It is out of date if the heap has
/// peaked again since `tick`.
#[derive(Clone, Copy, Default)]
struct PeakInterval {
    tick: u64,
    capacity: u64,
    len: u64,
}

/// How far a vector had come when the heap peaked.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Growing,
    /// The vector had stopped growing long before: the interval with the peak began in the first
    /// quarter of the time from the vector's birth to that peak.
    Settled,
    /// A cut began the interval with the peak.
    Cut,
}

/// Whether the vector has handed out its spare capacity in the current interval, as
/// `spare_capacity_mut` does.
#[derive(Clone, Copy, PartialEq)]
enum Spare {
    NotLent,
    /// The spare capacity was handed out, and the length has not risen since. The program may have
    /// filled the capacity all the same.
    Lent,
    /// The length has risen since the capacity was handed out, so the program does report how much
    /// it fills.
    Reported,
}

/// What is known of one vector so far.
#[derive(Clone)]
pub(super) struct Life {
    /// The callers that have grown the vector. `None` if the vector took over an existing block and
    /// has not grown since.
    pub(super) path: Option<PathId>,
    /// The number of the thread that began the `path`.
    pub(super) maker: u16,
    /// The heap's size at the vector's last growth, without the vectors that have the same first
    /// caller as this vector.
    pub(super) rest_of_heap: u64,
    /// The heap's peak up to the last cut before which the vector needed its capacity.
    peak_when_full: u64,
    fate: Fate,
    /// How the vector ended. `None` until an event reports its end.
    ending: Option<Ending>,
    /// The vector's length when it ended.
    last_len: u64,
    capacity: u64,
    greatest_capacity: u64,
    /// The first capacity if the program chose it, as with `with_capacity`, and otherwise 0.
    reserved: u64,
    greatest_len: u64,
    /// How often the length has come back to `greatest_len` without passing it.
    returns: u8,
    /// Whether the program may have written to the block without raising the length, so that
    /// capacity beyond the length may be in use.
    may_be_filled_unseen: bool,
    /// The tick at which the vector began.
    born: u64,
    /// The tick at which the current interval began.
    interval_start: u64,
    /// The greatest length seen in the current interval.
    len: u64,
    /// Whether a cut began the current interval.
    follows_cut: bool,
    spare: Spare,
    uses: Uses,
    growths: u32,
    /// How many reallocations asked for an exact capacity only a little above the old capacity.
    exact_small_steps: u32,
    shrinks: u32,
    /// Whether the vector has grown again after a shrink.
    has_regrown: bool,
    /// The sum of the lengths at each growth, which is what Go would have copied.
    copied: u64,
    /// The capacity that shrinks have given back and that never held an element.
    never_used: u64,
    peak: PeakInterval,
    peak_stage: Stage,
}

impl Life {
    #[inline(always)]
    pub(super) fn new(capacity: u64, tick: u64) -> Self {
        Self {
            path: None,
            maker: 0,
            rest_of_heap: 0,
            peak_when_full: 0,
            fate: Fate::Dropped,
            ending: None,
            last_len: 0,
            capacity,
            greatest_capacity: capacity,
            reserved: 0,
            greatest_len: 0,
            returns: 0,
            may_be_filled_unseen: false,
            born: tick,
            interval_start: tick,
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
            peak_stage: Stage::Growing,
        }
    }

    pub(super) fn capacity(&self) -> u64 {
        self.capacity
    }

    /// Whether the vector has given up its elements, so that only its iterator can have the block.
    pub(super) fn is_consumed(&self) -> bool {
        self.ending == Some(Ending::Dropped)
    }

    /// Notes a length that the vector has now.
    #[inline(always)]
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

    /// Notes that the vector hands out its capacity beyond `len`.
    pub(super) fn lend_spare(&mut self, len: u64) {
        self.see(len);
        if self.spare == Spare::NotLent && len < self.capacity {
            self.spare = Spare::Lent;
        }
    }

    /// Ends the current interval, and starts another with this capacity and length.
    #[inline(always)]
    fn start_interval(&mut self, capacity: u64, len: u64, totals: &mut Totals) {
        if self.capacity != 0 {
            totals.timeline.add(self.interval_start, totals.tick, [self.capacity, self.len]);
            if (self.interval_start..totals.tick).contains(&totals.peak_tick) {
                let tick = totals.peak_tick;
                self.peak = PeakInterval { tick, capacity: self.capacity, len: self.len };
                let had_settled = 4 * (self.interval_start - self.born) <= tick - self.born;
                self.peak_stage = match (self.follows_cut, had_settled) {
                    (true, _) => Stage::Cut,
                    (false, true) => Stage::Settled,
                    (false, false) => Stage::Growing,
                };
            }
        }
        self.may_be_filled_unseen |= self.spare == Spare::Lent;
        (self.capacity, self.len, self.interval_start) = (capacity, len, totals.tick);
        (self.follows_cut, self.spare) = (false, Spare::NotLent);
    }

    #[inline(always)]
    pub(super) fn grow(&mut self, len: u64, capacity: u64, kind: Kind<'_>, totals: &mut Totals) {
        if kind.cause == PackedCause::EXACT && self.capacity == 0 {
            self.reserved = capacity;
        } else if kind.cause == PackedCause::EXACT {
            // A program that multiplies the capacity by hand takes larger steps than this. Its
            // growth is amortised, and needs no advice.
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

    /// Notes that many elements were removed at once, which ends a use of the vector. `heap_peak` is
    /// the heap's peak so far.
    pub(super) fn cut(&mut self, heap_peak: u64, totals: &mut Totals) {
        // A method that cuts may call another that does.
        if self.follows_cut && self.len == 0 {
            return;
        }
        if !self.follows_cut || self.len > self.capacity / 2 {
            self.peak_when_full = heap_peak;
        }
        self.uses.add(self.len);
        self.start_interval(self.capacity, 0, totals);
        self.follows_cut = true;
    }

    /// Sets the vector's fate, unless it already has one that comes later in the order of [`Fate`].
    #[inline(always)]
    pub(super) fn mark(&mut self, fate: Fate) {
        self.fate = self.fate.max(fate);
    }

    /// Notes the event that reports the vector's end. [`finish`](Self::finish) adds the vector to
    /// the totals afterwards.
    #[inline(always)]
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

    /// Continues the life after std has made a vector from the same block again.
    pub(super) fn resume(&mut self, heap_peak: u64, totals: &mut Totals) {
        match self.ending.take() {
            // std has collected the vector's own elements in place, or moved them into an `Rc`.
            Some(_) => self.cut(heap_peak, totals),
            // The vector was taken apart into raw parts, as a `BytesMut` does, and its block may
            // have been filled meanwhile.
            None => self.may_be_filled_unseen = true,
        }
    }

    /// Adds the vector to the counters and to its group. `unseen_fate` is the vector's fate if no
    /// event has reported its end.
    #[inline(always)]
    pub(super) fn finish(&mut self, unseen_fate: Fate, totals: &mut Totals) {
        // A vector that has shrunk to a capacity of 0 has no block, so no event will report its
        // drop. The shrink counts as its end.
        let is_end_seen = self.ending.is_some() || self.capacity == 0;
        // The length at the heap's peak is final only if the interval with that peak was seen to
        // end.
        let is_peak_seen = is_end_seen || totals.peak_tick < self.interval_start;
        let capacity = self.capacity;
        self.uses.add(self.len);
        self.start_interval(0, 0, totals);

        let spare_beyond =
            |len: u64| if self.may_be_filled_unseen { 0 } else { capacity.saturating_sub(len) };
        let (never_used_bytes, spare_bytes_at_drop) = match self.ending {
            Some(Ending::Dropped) => (spare_beyond(self.greatest_len), spare_beyond(self.last_len)),
            Some(Ending::HandedOver) => (spare_beyond(self.greatest_len), 0),
            // A vector that is lent to std's `Vec` comes back, and is counted when it really ends.
            // Without a reported end, the last length is unknown.
            Some(Ending::Lent) | None => (0, 0),
        };
        let unseen_bytes = match self.ending {
            Some(Ending::Lent) => 0,
            _ => capacity.saturating_sub(self.greatest_len) - never_used_bytes,
        };
        totals.counters.add(&Counters {
            never_used_bytes,
            spare_bytes_at_drop,
            unseen_bytes,
            ..Counters::ZERO
        });

        let Some(path) = self.path else { return };
        // If the length was always 0, the program may have filled the block through a raw pointer.
        let is_len_seen = !self.may_be_filled_unseen && self.greatest_len != 0;
        let is_len_known =
            is_len_seen && is_end_seen || self.greatest_len == self.greatest_capacity;
        let fate = if is_end_seen { self.fate } else { self.fate.max(unseen_fate) };
        let lives = self.as_sums(spare_beyond(self.greatest_len), totals.tick);
        let peak_tick = totals.peak_tick;
        let group = totals.group(GroupKey { path, fate, is_len_known, len: self.greatest_len });
        group.lives.add(&lives);
        if self.peak.tick == peak_tick {
            group.add_at_peak(peak_tick, &self.at_peak(is_len_known, is_len_seen && is_peak_seen));
        }
    }

    /// This one vector's contribution to its group. `never_used` is the unused part of its last
    /// capacity, and `died` is the tick of its end.
    #[inline(always)]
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
            least_excess_thousandths: ratio,
            most_excess_thousandths: ratio,
            born: self.born,
            died,
            needed_heap: self.rest_of_heap.saturating_add(self.greatest_len),
        }
    }

    /// What the vector held at the heap's peak, and why some of that capacity was spare.
    ///
    /// Capacity counts as spare only if a known length proves it. `is_len_known` is about the
    /// greatest length of the whole life, and `is_peak_len_known` about that of the interval with
    /// the peak.
    fn at_peak(&self, is_len_known: bool, is_peak_len_known: bool) -> AtPeak {
        let PeakInterval { capacity, len, .. } = self.peak;
        let mut found = AtPeak { vectors: 1, capacity, ..AtPeak::ZERO };
        // A vector that the program shrinks itself, or that grows further after the peak, needs no
        // advice to shrink.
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
            if is_peak_len_known && is_rare && self.peak_stage == Stage::Cut && len <= usual_len {
                (found.oversize, found.usual_len) = (capacity.saturating_sub(usual_len), usual_len);
            }
        } else if is_kept && self.peak_stage == Stage::Cut && is_peak_len_known {
            found.cut_off = capacity.saturating_sub(len);
        } else if is_kept && self.peak_stage == Stage::Settled {
            found.settled_slack = found.slack;
        }
        if let spare @ 1.. = found.cut_off + found.oversize {
            found.peak_when_full = self.peak_when_full.saturating_add(spare);
        }
        found
    }
}
