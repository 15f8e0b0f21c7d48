//! The rules that decide, from what happened to the vectors that a line makes, which cure to
//! suggest.
//!
//! A rule relies only on what was recorded, and suggests only what the line can change. A line gets
//! at most one cure for its calls and one for its peak, so no saving is counted twice.

mod calls;
mod peak;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::FindingKind as Kind;
use super::advice::grown;
use super::lengths::Lengths;
use super::request::Request;
use crate::display::{counted, size};
use crate::policy::Named;
use crate::watch::recorder::sums::Work;

/// A saving of fewer allocator calls than this is too small to report.
const MIN_SAVED_CALLS: u64 = 2000;
/// A saving of fewer bytes of the peak than this is too small to report.
const MIN_SAVED_BYTES: u64 = 512 << 10;
/// A saving of fewer shifted bytes than this is too small to report.
const MIN_SHIFTED_BYTES: u64 = 64 << 20;
/// A cure for the calls or the peak must also save this fraction of the program's total.
const MIN_SAVED_SHARE: f64 = 0.03;
/// The *slack* of a vector is its capacity beyond its greatest length. With fewer vectors than
/// this, the slack that their last growth leaves is normal, and is not reported.
const MANY_VECTORS: u64 = 16;

/// The figures of the vectors that one line makes, from which the rules choose cures.
pub(super) struct Vectors {
    /// All the vectors, each counted at the greatest length that was seen of it.
    pub(super) all: Lengths,
    /// The vectors in `all` whose true greatest length is known. The others may have been longer than was seen.
    pub(super) known: Lengths,
    pub(super) element_size: u64,
    /// The kind of operation that gave the vectors their first block.
    pub(super) made_by: Request,
    /// Whether the line chose the first capacity exactly, without the policy.
    pub(super) starts_exact: bool,
    /// Whether the vectors' `let mut` was found in the function that starts to fill them.
    pub(super) is_declared: bool,
    /// The kinds of operation that made the vectors reallocate, each listed once.
    pub(super) grown_by: Vec<Request>,
    /// For each call stack that makes such vectors, the most of its vectors that were alive together.
    pub(super) most_live: Vec<u64>,
    /// Whether no thread ever had two of the vectors alive at once.
    pub(super) take_turns: bool,
    /// The most capacity that the vectors of each such stack held together, added up over the stacks.
    pub(super) most_held: u64,
    /// How many vectors were not seen to be dropped by the thread that made them.
    pub(super) outliving: u64,
    /// An upper bound on what a cure can take off the peak. It can be less than these vectors'
    /// spare capacity, because the cured program's heap may peak at another time.
    pub(super) most_saved_bytes: u64,
}

/// The totals of the whole program, against which a cure's savings are measured.
pub(super) struct Program {
    pub(super) calls: u64,
    pub(super) peak_bytes: u64,
    /// The program's growth policy. It is `None` for a policy that the user wrote, which the rules
    /// never call, since it could panic.
    pub(super) policy: Option<Named>,
}

/// What a rule suggests, and what that would save. With a source line, it becomes a finding.
pub(super) struct Cure {
    pub(super) kind: Kind,
    pub(super) saved_calls: u64,
    pub(super) saved_peak_bytes: u64,
    pub(super) saved_shifted_bytes: u64,
    pub(super) added_calls: u64,
    /// Whether `saved_calls` is only an upper bound. `saved_peak_bytes` always is, because after the
    /// cure the heap may peak at another time.
    pub(super) is_bound: bool,
    /// A weight from 0 to 1 that is used only to rank findings. It says how likely it is that the
    /// cure can be applied and makes a noticeable difference.
    pub(super) ease: f64,
    pub(super) evidence: String,
    pub(super) cure: String,
}

impl Cure {
    fn new(kind: Kind, evidence: String, cure: impl Into<String>) -> Self {
        Self {
            kind,
            saved_calls: 0,
            saved_peak_bytes: 0,
            saved_shifted_bytes: 0,
            added_calls: 0,
            is_bound: false,
            ease: 1.0,
            evidence,
            cure: cure.into(),
        }
    }

    /// Returns the largest fraction that the cure saves of the program's calls, of its peak, or of
    /// 1 GiB of shifted bytes. A saving below its minimum, such as `MIN_SAVED_CALLS`, counts as 0.
    pub(super) fn share(&self, program: &Program) -> f64 {
        let shares = [
            (self.saved_calls, MIN_SAVED_CALLS, program.calls),
            (self.saved_peak_bytes, MIN_SAVED_BYTES, program.peak_bytes),
            (self.saved_shifted_bytes, MIN_SHIFTED_BYTES, 1 << 30),
        ];
        let above_floor = shares.into_iter().filter(|(saved, floor, _)| saved >= floor);
        above_floor.map(|(saved, _, all)| saved as f64 / all.max(1) as f64).fold(0.0, f64::max)
    }
}

/// Suggests a `VecDeque` for a line that edits the front of a vector. The edits must shift at least
/// 16 times the bytes that they insert or remove, since draining most of a buffer is normal use.
pub(super) fn queue(work: &Work) -> Option<Cure> {
    let evidence = format!(
        "{} at the front of a vector moved all the rest: {} each on average.",
        counted(work.front_edits, "edit"),
        size(work.front_shifted / work.front_edits.max(1))
    );
    let cure = "Use a `VecDeque`, which edits both ends without moving anything, or keep the index of the start.";
    let is_fault = work.front_shifted >= MIN_SHIFTED_BYTES
        && work.front_edits >= 16
        && work.front_shifted / 16 >= work.front_edited;
    is_fault.then(|| Cure {
        saved_shifted_bytes: work.front_shifted,
        ..Cure::new(Kind::Queue, evidence, cure)
    })
}

impl Vectors {
    /// Returns the cures that save enough to report: at most one for the calls, and one for the
    /// peak.
    pub(super) fn cures(&self, program: &Program) -> Vec<Cure> {
        let if_worthwhile = |cure: Option<Cure>| {
            let mut cure = cure?;
            cure.saved_peak_bytes = cure.saved_peak_bytes.min(self.most_saved_bytes);
            Some(cure).filter(|cure| cure.share(program) >= MIN_SAVED_SHARE)
        };
        let over_reserved = if_worthwhile(self.over_reserved(program.policy));
        let mut for_calls = if_worthwhile(self.cure_for_calls(program));
        let is_slack_cured = for_calls.as_ref().is_some_and(|cure| cure.saved_peak_bytes != 0);
        let after_the_cut = |cure: Option<Cure>| {
            let cure = cure?;
            let higher = self.all.at_peak.peak_when_full.saturating_sub(program.peak_bytes);
            if_worthwhile(Some(Cure {
                saved_peak_bytes: cure.saved_peak_bytes.saturating_sub(higher),
                ..cure
            }))
        };
        let shrink = after_the_cut(self.shrink(is_slack_cured));
        let after_large_use = after_the_cut(self.shrink_after_large_use(program.policy));
        // Advice to reserve for a rare large use would contradict the advice to shrink after that
        // use.
        for_calls.take_if(|cure| after_large_use.is_some() && cure.kind == Kind::Reserve);
        let shrink = shrink.or(after_large_use);
        // Reserving less adds no allocator call, so it is preferred unless shrinking saves more
        // than twice as much.
        let for_peak = match (over_reserved, shrink) {
            (Some(less), Some(shrink)) if 2 * less.saved_peak_bytes < shrink.saved_peak_bytes => {
                Some(shrink)
            }
            (less, shrink) => less.or(shrink),
        };
        // `inline` saves peak bytes too, which would be counted twice beside a cure for the peak.
        for_calls.take_if(|cure| for_peak.is_some() && cure.kind == Kind::Inline);
        for_calls.into_iter().chain(for_peak).collect()
    }

    fn count(&self) -> u64 {
        self.all.lives.vectors
    }

    /// Returns how many growths reallocated a block, which is all but the first of each vector.
    fn regrowths(&self) -> u64 {
        self.all.lives.growths.saturating_sub(self.count())
    }

    /// Whether the greatest length is known for at least half of the vectors. The rules that quote
    /// lengths need that many.
    fn has_lengths(&self) -> bool {
        2 * self.known.lives.vectors >= self.count()
    }

    fn has_unknown_lengths(&self) -> bool {
        self.known.lives.vectors != self.count()
    }

    /// Returns the bytes that the vectors of unknown length held at the peak. All of those bytes
    /// may be spare, so an upper bound on a saving includes them.
    fn unknown_bytes(&self) -> u64 {
        self.all.at_peak.capacity - self.known.at_peak.capacity
    }

    /// Whether std chose every capacity of the vectors by itself, as it does inside `format!`.
    fn are_sized_by_std(&self) -> bool {
        let mut requests = self.grown_by.iter().chain([&self.made_by]);
        requests.all(|request| matches!(request, Request::Other | Request::Foreign))
    }

    /// Describes the range of the vectors' greatest lengths, such as "3 to 5 (median 4)".
    fn describe_lengths(&self) -> String {
        let spread = match [0, 50, 100].map(|percent| self.known.percentile(percent)) {
            [least, _, most] if least == most => format!("{most}"),
            [least, median, most] => format!("{least} to {most} (median {median})"),
        };
        spread
            + if self.has_unknown_lengths() {
                " (not counting those of unknown length)"
            } else {
                ""
            }
    }

    /// Returns how many allocator calls `policy` needs to grow an empty vector to `len` elements,
    /// when `step` elements are appended at a time.
    fn calls_to_reach(&self, policy: Named, len: u64, step: u64) -> u64 {
        let next = |&capacity: &u64| {
            (capacity < len)
                .then(|| grown(policy, capacity, (capacity / step + 1) * step, self.element_size))
        };
        core::iter::successors(Some(0), next).count() as u64 - 1
    }
}
