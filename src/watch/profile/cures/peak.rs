//! The cures that give back capacity which is spare at the heap's peak.

use alloc::format;
use alloc::string::String;

use super::{Cure, Kind, MANY_VECTORS, Request, Vectors, counted, grown, size};
use crate::policy::Named;
use crate::watch::recorder::uses;

/// `shrink` is suggested only if the vectors have this many spare bytes each, on average. `malloc`
/// rounds each block up by about this much, so a smaller saving would not be real.
const MIN_SPARE_PER_VECTOR: u64 = 16;
/// A vector with no more capacity than this is better served by `inline` than by reserving less.
const TINY_CAPACITY: u64 = 8;

impl Vectors {
    /// Suggests reserving less, if more than half of the capacity that the vectors hold at the peak
    /// was reserved and is never filled.
    pub(super) fn over_reserved(&self, policy: Option<Named>) -> Option<Cure> {
        let at_peak = &self.known.at_peak;
        // Even `reserve(1)` gets the policy's first capacity, which the line has not asked for. That
        // is 10 under Java's rule, and could be anything under a policy of the user's.
        let unasked = if self.starts_exact { 0 } else { grown(policy?, 0, 1, self.element_size) };
        let is_asked_for = (self.made_by == Request::Reserve
            || self.grown_by == [Request::Reserve])
            && at_peak.capacity > unasked.max(TINY_CAPACITY) * self.element_size * at_peak.vectors;
        if !is_asked_for || !self.has_lengths() || 2 * at_peak.unfilled <= at_peak.capacity {
            return None;
        }
        let evidence = format!(
            "At the peak the capacity of {} is {}, of which {} is never filled. The length reaches {}.",
            counted(at_peak.vectors, "vector"),
            size(at_peak.capacity),
            size(at_peak.unfilled),
            self.describe_lengths()
        );
        let mut cure = String::from("Reserve less.");
        let factor = at_peak.capacity as f64 / (at_peak.capacity - at_peak.unfilled).max(1) as f64;
        if self.element_size > 1 && (factor / self.element_size as f64 - 1.0).abs() < 0.05 {
            cure += " The excess is the element's size: a capacity counts elements, not bytes.";
        }
        cure += " Whole pages that are never written take addresses, but no resident memory.";
        let has_whole_pages = at_peak.unfilled / at_peak.vectors > 64 << 10;
        Some(Cure {
            saved_peak_bytes: at_peak.slack + self.unknown_bytes(),
            ease: if has_whole_pages { 0.5 } else { 1.0 },
            ..Cure::new(Kind::OverReserved, evidence, cure)
        })
    }

    /// Suggests `shrink_to_fit` for vectors that are kept with much spare capacity after they were
    /// finished, or after they were cut short once or twice.
    ///
    /// `is_slack_cured` says that the cure for the calls already saves the capacity beyond the
    /// vectors' greatest lengths, which must then not be counted again.
    pub(super) fn shrink(&self, is_slack_cured: bool) -> Option<Cure> {
        let at_peak = &self.all.at_peak;
        let counts_slack =
            at_peak.vectors >= MANY_VECTORS && !is_slack_cured && !self.are_sized_by_std();
        let slack = if counts_slack { at_peak.settled_slack } else { 0 };
        let spare = at_peak.cut_off + slack;
        // Doubling leaves a quarter of the capacity spare on average, which is normal. So more than
        // two fifths must be spare.
        if 5 * spare <= 2 * at_peak.capacity || spare < MIN_SPARE_PER_VECTOR * at_peak.vectors {
            return None;
        }
        let longest = self.all.percentile(100);
        let (why, cure) = if at_peak.cut_off > slack {
            (
                "once filled, then cut short and kept",
                "Call `shrink_to_fit` wherever a vector from this line is cut short, as by `truncate`, `retain` or `split_off`.".into(),
            )
        } else if self.all.percentile(0) == longest {
            (
                "finished and kept",
                format!(
                    "Start with `with_capacity({longest})` if the length is always that. Otherwise call `shrink_to_fit` once a vector is complete."
                ),
            )
        } else {
            ("finished and kept", "Call `shrink_to_fit` once a vector is complete. If its length can be worked out first, `with_capacity` does the same with no more calls.".into())
        };
        let evidence = format!(
            "At the peak the capacity of {}, {why}, is {}, of which {} is empty.",
            counted(at_peak.vectors, "vector"),
            size(at_peak.capacity),
            size(spare)
        );
        // Vectors that have only just been finished give their slack back too.
        let unsettled = if counts_slack { at_peak.slack - at_peak.settled_slack } else { 0 };
        Some(Cure {
            saved_peak_bytes: at_peak.capacity.min(spare + unsettled + self.unknown_bytes()),
            added_calls: self.count(),
            ..Cure::new(Kind::Shrink, evidence, cure)
        })
    }

    /// Suggests `shrink_to` for reused buffers that keep a large capacity from a rare large use.
    pub(super) fn shrink_after_large_use(&self, policy: Option<Named>) -> Option<Cure> {
        let at_peak = &self.all.at_peak;
        let usual_len = at_peak.usual_len.div_ceil(self.element_size);
        let large = self.all.within(usual_len + 1..).lives;
        if 2 * at_peak.oversize <= at_peak.capacity
            || !uses::are_rare(large.large_uses, large.uses, large.vectors)
        {
            return None;
        }
        let evidence = format!(
            "At the peak the capacity of {} in reuse is {}, of which {} is left over from {}. All other uses need a length of {usual_len} at most.",
            counted(at_peak.vectors, "buffer"),
            size(at_peak.capacity),
            size(at_peak.oversize),
            counted(large.large_uses, "large use")
        );
        let cure =
            format!("After each use, call `shrink_to({usual_len})` on a buffer that has grown.");
        // After the cure, a buffer has to grow again for every large use but its first, at worst by
        // single appends. An unknown policy is assumed to grow as slowly as Go's.
        let policy = policy.unwrap_or(crate::policy::Era::Go1_22.into());
        let regrowths = large.large_uses.saturating_sub(large.vectors)
            * self.calls_to_reach(policy, self.all.percentile(100), 1);
        Some(Cure {
            saved_peak_bytes: at_peak.oversize,
            added_calls: large.large_uses + regrowths,
            ..Cure::new(Kind::Shrink, evidence, cure)
        })
    }
}
