//! The rules that tell from the lives of a line's vectors what is wrong with them.
//!
//! A rule speaks only of what was seen, and only of what the line can change. A line gets at most one
//! cure for its calls and one for its peak, so no saving is counted twice.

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
use crate::recorder::sums::Work;

/// A cure must save one of these three amounts, and also this share of the program's total.
const FEWEST_CALLS: u64 = 2000;
const LEAST_BYTES: u64 = 512 << 10;
const LEAST_SHIFTED_BYTES: u64 = 64 << 20;
const LEAST_SHARE: f64 = 0.03;
/// With fewer vectors than this, the slack that their last growth leaves is normal, and is not reported.
const MANY_VECTORS: u64 = 16;

/// The vectors that one line makes.
pub(super) struct Vectors {
    /// Every vector, by the greatest length that was seen of it.
    pub(super) all: Lengths,
    /// The vectors in `all` whose true greatest length is known. The others may have been longer than was seen.
    pub(super) known: Lengths,
    pub(super) element_size: u64,
    pub(super) made_by: Request,
    /// Whether the line chose the first capacity exactly, without the policy.
    pub(super) starts_exact: bool,
    /// Whether each vector is a variable of the function that starts to fill it.
    pub(super) is_declared: bool,
    /// What the lines asked for that made the vectors reallocate.
    pub(super) grown_by: Vec<Request>,
    /// For each call stack that makes such vectors, the most of its vectors that were alive together.
    pub(super) most_live: Vec<u64>,
    /// The most capacity that the vectors of each such stack held together, added up over the stacks.
    pub(super) most_held: u64,
    /// How many vectors were not seen to be dropped by the thread that made them.
    pub(super) outliving: u64,
    /// No cure takes more than this off the peak, since the heap is nearly as large at another time.
    pub(super) most_saved_bytes: u64,
}

/// The whole program's figures.
pub(super) struct Program {
    pub(super) calls: u64,
    pub(super) peak_bytes: u64,
    /// `None` for a policy of the user's own, which we never call, since it could panic.
    pub(super) policy: Option<Named>,
}

pub(super) struct Cure {
    pub(super) kind: Kind,
    pub(super) saved_calls: u64,
    pub(super) saved_peak_bytes: u64,
    pub(super) saved_shifted_bytes: u64,
    pub(super) added_calls: u64,
    /// Whether `saved_calls` is only an upper bound. `saved_peak_bytes` always is, because after the
    /// cure the heap may peak at another time.
    pub(super) is_bound: bool,
    /// How likely it is that the cure can be applied and is felt, from 0 to 1. It only ranks findings.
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

    /// The largest fraction that the cure saves of the calls, of the peak, or of a GiB of shifting. A
    /// saving below its minimum, such as `FEWEST_CALLS`, counts as 0.
    pub(super) fn share(&self, program: &Program) -> f64 {
        let shares = [
            (self.saved_calls, FEWEST_CALLS, program.calls),
            (self.saved_peak_bytes, LEAST_BYTES, program.peak_bytes),
            (self.saved_shifted_bytes, LEAST_SHIFTED_BYTES, 1 << 30),
        ];
        let above_floor = shares.into_iter().filter(|(saved, floor, _)| saved >= floor);
        above_floor.map(|(saved, _, all)| saved as f64 / all.max(1) as f64).fold(0.0, f64::max)
    }
}

/// The cure for a line that edits the front of a vector. The edits must shift at least 16 times the
/// bytes that they insert or remove, since draining most of a buffer is normal use.
pub(super) fn queue(work: &Work) -> Option<Cure> {
    let evidence = format!(
        "{} at the front of a vector moved all the rest: {} each on average.",
        counted(work.front_edits, "edit"),
        size(work.front_shifted / work.front_edits.max(1))
    );
    let cure = "Use a `VecDeque`, which edits both ends without moving anything, or keep the index of the start.";
    let is_fault = work.front_shifted >= LEAST_SHIFTED_BYTES
        && work.front_edits >= 16
        && work.front_shifted / 16 >= work.front_edited;
    is_fault.then(|| Cure {
        saved_shifted_bytes: work.front_shifted,
        ..Cure::new(Kind::Queue, evidence, cure)
    })
}

impl Vectors {
    pub(super) fn cures(&self, program: &Program) -> Vec<Cure> {
        let if_worthwhile = |cure: Option<Cure>| {
            let mut cure = cure?;
            cure.saved_peak_bytes = cure.saved_peak_bytes.min(self.most_saved_bytes);
            Some(cure).filter(|cure| cure.share(program) >= LEAST_SHARE)
        };
        let over_reserved = if_worthwhile(self.over_reserved(program.policy));
        let mut for_calls = if_worthwhile(self.for_calls(program));
        let is_slack_cured = for_calls.as_ref().is_some_and(|cure| cure.saved_peak_bytes != 0);
        let shrink = if_worthwhile(self.shrink(is_slack_cured));
        let after_large_use = if_worthwhile(self.shrink_after_large_use(program.policy));
        // To reserve for the rare large use would be the opposite cure.
        for_calls.take_if(|cure| after_large_use.is_some() && cure.kind == Kind::Reserve);
        let shrink = shrink.or(after_large_use);
        // Reserving less costs no call, so it wins unless shrinking saves far more.
        let for_peak = match (over_reserved, shrink) {
            (Some(less), Some(shrink)) if 2 * less.saved_peak_bytes < shrink.saved_peak_bytes => {
                Some(shrink)
            }
            (less, shrink) => less.or(shrink),
        };
        for_calls.take_if(|cure| for_peak.is_some() && cure.kind == Kind::Inline);
        for_calls.into_iter().chain(for_peak).collect()
    }

    fn count(&self) -> u64 {
        self.all.lives.vectors
    }

    fn regrowths(&self) -> u64 {
        self.all.lives.growths.saturating_sub(self.count())
    }

    /// Whether enough lengths are known to speak of them.
    fn has_lengths(&self) -> bool {
        2 * self.known.lives.vectors >= self.count()
    }

    fn has_unknown_lengths(&self) -> bool {
        self.known.lives.vectors != self.count()
    }

    /// What the vectors of unknown length held at the peak. All of it may be spare, so a bound includes it.
    fn unknown_bytes(&self) -> u64 {
        self.all.at_peak.capacity - self.known.at_peak.capacity
    }

    /// Whether std chose every capacity of the vectors by itself, as it does inside `format!`.
    fn are_sized_by_std(&self) -> bool {
        let mut requests = self.grown_by.iter().chain([&self.made_by]);
        requests.all(|request| matches!(request, Request::Other | Request::Foreign))
    }

    /// The range of the vectors' greatest lengths, in words.
    fn spread(&self) -> String {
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

    /// How many blocks the policy takes to reach `len`, by appends of `step`.
    fn blocks(&self, policy: Named, len: u64, step: u64) -> u64 {
        let next = |&capacity: &u64| {
            (capacity < len)
                .then(|| grown(policy, capacity, (capacity / step + 1) * step, self.element_size))
        };
        core::iter::successors(Some(0), next).count() as u64 - 1
    }
}
