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
use crate::raw::Ending;
use crate::watch::events::{Kind, PackedCause};

/// A vector with more cuts than this is a reused buffer, which needs its capacity again.
const MAX_CUTS_OF_A_KEPT_VECTOR: u8 = 2;
/// An exact growth is a small step if it adds at most one part in this many. A program that
/// multiplies the capacity by hand takes larger steps, so its growth is amortised.
const PARTS_OF_A_SMALL_STEP: u64 = 8;

/// A part of a vector's life with one capacity.
#[derive(Clone, Copy, Default)]
pub(super) struct Interval {
    /// The tick at which it began.
    start: u64,
    pub(super) capacity: u64,
    /// The greatest length that was seen during it.
    len: u64,
    follows_cut: bool,
    spare: Spare,
}

/// What the vector held when the heap peaked. It is out of date if the heap has peaked again since
/// `tick`.
#[derive(Clone, Copy, Default)]
struct HeldAtPeak {
    tick: u64,
    capacity: u64,
    /// The capacity that a cut had left empty.
    cut_off: u64,
}

/// Whether the vector has handed out its spare capacity, as `spare_capacity_mut` does.
#[derive(Clone, Copy, Default, PartialEq)]
enum Spare {
    #[default]
    NotLent,
    /// The spare capacity was handed out, and the length has not risen since. The program may have
    /// filled the capacity all the same.
    Lent,
    /// The length has risen since the capacity was handed out, so the program does report how much
    /// it fills.
    Reported,
}

/// What is known of one vector so far.
#[derive(Clone, Default)]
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
    /// The capacity of the vector's first growth, or 0 if it took over an existing block.
    first_capacity: u64,
    greatest_capacity: u64,
    greatest_len: u64,
    /// Whether the program may have written to the block without raising the length, so that
    /// capacity beyond the length may be in use.
    may_be_filled_unseen: bool,
    /// The tick at which the vector began.
    born: u64,
    /// The current interval.
    pub(super) interval: Interval,
    cuts: u8,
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
    peak: HeldAtPeak,
}

impl Life {
    #[inline(always)]
    pub(super) fn new(capacity: u64, tick: u64) -> Self {
        let interval = Interval { start: tick, capacity, ..Interval::default() };
        Self { interval, greatest_capacity: capacity, born: tick, ..Self::default() }
    }

    /// Whether the vector has given up its elements, so that only its iterator can have the block.
    pub(super) fn is_consumed(&self) -> bool {
        self.ending == Some(Ending::Dropped)
    }

    /// Notes a length that the vector has now.
    #[inline(always)]
    pub(super) fn see(&mut self, len: u64) {
        let len = len.min(self.interval.capacity);
        if len > self.interval.len && self.interval.spare == Spare::Lent {
            self.interval.spare = Spare::Reported;
        }
        self.interval.len = self.interval.len.max(len);
        self.greatest_len = self.greatest_len.max(len);
    }

    /// Notes that the vector hands out its capacity beyond `len`.
    pub(super) fn lend_spare(&mut self, len: u64) {
        self.see(len);
        if self.interval.spare == Spare::NotLent && len < self.interval.capacity {
            self.interval.spare = Spare::Lent;
        }
    }

    /// Ends the current interval, and starts another with this capacity and length.
    #[inline(always)]
    fn start_interval(&mut self, capacity: u64, len: u64, totals: &mut Totals) {
        let old = self.interval;
        if old.capacity != 0 {
            totals.timeline.add(old.start, totals.tick, [old.capacity, old.len]);
            if (old.start..totals.tick).contains(&totals.peak_tick) {
                let cut_off =
                    if old.follows_cut { old.capacity.saturating_sub(old.len) } else { 0 };
                self.peak = HeldAtPeak { tick: totals.peak_tick, capacity: old.capacity, cut_off };
            }
        }
        self.may_be_filled_unseen |= old.spare == Spare::Lent;
        self.interval = Interval { start: totals.tick, capacity, len, ..Interval::default() };
    }

    #[inline(always)]
    pub(super) fn grow(&mut self, len: u64, capacity: u64, kind: Kind<'_>, totals: &mut Totals) {
        let old = self.interval.capacity;
        if old == 0 {
            self.first_capacity = capacity;
        } else if kind.cause == PackedCause::EXACT {
            let is_small = capacity - old <= kind.element_size.max(old / PARTS_OF_A_SMALL_STEP);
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
        let never_used_bytes =
            self.interval.capacity.saturating_sub(self.greatest_len.max(capacity));
        self.never_used = self.never_used.saturating_add(never_used_bytes);
        totals.counters.add(&Counters { never_used_bytes, ..Counters::ZERO });
        self.shrinks = self.shrinks.saturating_add((capacity != 0).into());
        self.start_interval(capacity, len, totals);
    }

    /// Notes that many elements were removed at once. `heap_peak` is the heap's peak so far.
    pub(super) fn cut(&mut self, heap_peak: u64, totals: &mut Totals) {
        // A method that cuts may call another that does.
        if self.interval.follows_cut && self.interval.len == 0 {
            return;
        }
        if !self.interval.follows_cut || self.interval.len > self.interval.capacity / 2 {
            self.peak_when_full = heap_peak;
        }
        self.cuts = self.cuts.saturating_add(1);
        self.start_interval(self.interval.capacity, 0, totals);
        self.interval.follows_cut = true;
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
        self.greatest_len = self.greatest_len.max(greatest_len.min(self.interval.capacity));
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
        let is_end_seen = self.ending.is_some() || self.interval.capacity == 0;
        // The length at the heap's peak is final only if the interval with that peak was seen to
        // end.
        let is_peak_seen = is_end_seen || totals.peak_tick < self.interval.start;
        let capacity = self.interval.capacity;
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
            group.forget_peak_before(peak_tick);
            group.at_peak.add(&self.at_peak(is_len_known, is_len_seen && is_peak_seen));
        }
    }

    /// This one vector's contribution to its group. `never_used` is that part of its last
    /// capacity, and `died` is the tick of its end.
    #[inline(always)]
    fn as_sums(&self, never_used: u64, died: u64) -> Lives {
        let first = if self.first_capacity == 0 { u64::MAX } else { self.first_capacity };
        let excess = self.greatest_len.saturating_sub(first);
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
            outgrown: (excess != 0).into(),
            most_excess: excess,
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
        let HeldAtPeak { capacity, cut_off, .. } = self.peak;
        let mut found = AtPeak { vectors: 1, capacity, ..AtPeak::ZERO };
        if is_len_known {
            found.slack = capacity.saturating_sub(self.greatest_len);
            found.unfilled = if capacity == self.first_capacity { found.slack } else { 0 };
        }
        // A vector that the program shrinks itself, or that grows further after the peak, needs no
        // advice to shrink.
        let is_kept = self.shrinks == 0 && capacity == self.greatest_capacity;
        if is_kept && is_peak_len_known && cut_off != 0 && self.cuts <= MAX_CUTS_OF_A_KEPT_VECTOR {
            found.cut_off = cut_off;
            found.peak_when_full = self.peak_when_full.saturating_add(cut_off);
        }
        found
    }
}
