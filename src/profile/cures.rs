//! The rules that tell from the lives of a line's vectors what is wrong with them.
//!
//! A line gets at most one cure for its calls and one for its peak, so no saving is counted twice.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::FindingKind as Kind;
use super::advice::grown;
use super::lengths::Lengths;
use super::text::size;
use crate::policy::Named;

/// Less than this is not worth an edit, whatever its share.
const FEWEST_CALLS: u64 = 2000;
const LEAST_BYTES: u64 = 512 << 10;
const LEAST_SHARE: f64 = 0.03;
/// The last growth of a few vectors leaves slack by design.
const MANY_VECTORS: u64 = 16;
/// With more alive at once they are in a container, and one buffer cannot stand for them.
const MOST_SCRATCH_VECTORS: u64 = 64;
/// A `Vec` is three words, and `SmallVec` has two of them for elements before it gets larger.
const FREE_INLINE_BYTES: u64 = 16;
const MOST_INLINE_BYTES: u64 = 32;

/// The vectors that one line makes.
pub(super) struct Vectors {
    pub(super) lengths: Lengths,
    pub(super) element_size: u64,
    /// The most that were alive together, or more.
    pub(super) most_live: u64,
    /// Those whose end was not seen.
    pub(super) outliving: u64,
}

/// The whole program's figures.
pub(super) struct Program {
    pub(super) calls: u64,
    pub(super) peak_bytes: u64,
    /// `None` for one of the user's own, which is not replayed.
    pub(super) policy: Option<Named>,
}

pub(super) struct Cure {
    pub(super) kind: Kind,
    pub(super) saved_calls: u64,
    pub(super) saved_peak_bytes: u64,
    pub(super) added_calls: u64,
    /// Whether the calls are only a bound. The peak always is, since it can move.
    pub(super) is_bound: bool,
    /// How likely it is that the cure can be applied, from 0 to 1.
    pub(super) ease: f64,
    pub(super) evidence: String,
    pub(super) cure: String,
}

impl Cure {
    fn new(kind: Kind, evidence: String, cure: impl Into<String>) -> Self {
        let (saved_calls, saved_peak_bytes, added_calls) = (0, 0, 0);
        Self {
            kind,
            saved_calls,
            saved_peak_bytes,
            added_calls,
            is_bound: false,
            ease: 1.0,
            evidence,
            cure: cure.into(),
        }
    }

    /// The greater of its two shares, counting only one that is above its floor.
    pub(super) fn share(&self, program: &Program) -> f64 {
        let share = |saved: u64, floor, all: u64| {
            if saved < floor { 0.0 } else { saved as f64 / all.max(1) as f64 }
        };
        share(self.saved_calls, FEWEST_CALLS, program.calls).max(share(
            self.saved_peak_bytes,
            LEAST_BYTES,
            program.peak_bytes,
        ))
    }
}

impl Vectors {
    pub(super) fn cures(&self, program: &Program) -> Vec<Cure> {
        let is_worthwhile = |cure: &Cure| cure.share(program) >= LEAST_SHARE;
        let unfilled = self.over_reserved().filter(is_worthwhile);
        let (reserve, reuse) = (self.reserve(), self.reuse(program.policy));
        // A sure length is the smaller edit, if it saves nearly as much.
        let is_enough = reserve.as_ref().zip(reuse.as_ref()).is_some_and(|(reserve, reuse)| {
            self.follows_reservation().is_some()
                || !reserve.is_bound && 4 * reserve.saved_calls >= 3 * reuse.saved_calls
        });
        let inline = || self.inline().filter(|_| unfilled.is_none());
        let fewer_vectors = match (is_enough, self.are_scratch()) {
            (true, _) => None,
            (false, true) => reuse.or_else(inline),
            (false, false) => inline().or(reuse),
        };
        let for_calls = self.amortize(program.policy).or(fewer_vectors).or(reserve);
        let mut for_calls = for_calls.filter(is_worthwhile);
        let shrink = self
            .shrink(for_calls.as_ref().map_or(0, |cure| cure.saved_peak_bytes))
            .filter(is_worthwhile);
        let for_peak = unfilled.into_iter().chain(shrink).max_by_key(|cure| cure.saved_peak_bytes);
        for_calls.take_if(|cure| for_peak.is_some() && cure.kind == Kind::Inline);
        for_calls.into_iter().chain(for_peak).collect()
    }

    fn count(&self) -> u64 {
        self.lengths.lives.vectors
    }

    fn are_scratch(&self) -> bool {
        self.most_live <= MOST_SCRATCH_VECTORS
    }

    fn regrowths(&self) -> u64 {
        self.lengths.lives.growths.saturating_sub(self.count())
    }

    /// Their lengths, in words.
    fn spread(&self) -> String {
        match [0, 50, 100].map(|percent| self.lengths.percentile(percent)) {
            [least, _, most] if least == most => format!("{most}"),
            [least, median, most] => format!("{least} to {most} (median {median})"),
        }
    }

    /// How many blocks the policy takes to reach `len`, by appends of `step`. Without a policy it
    /// is the fewest that any could take.
    fn blocks(&self, policy: Option<Named>, len: u64, step: u64) -> u64 {
        let Some(policy) = policy else { return len.min(1) };
        let next = |&capacity: &u64| {
            (capacity < len)
                .then(|| grown(policy, capacity, (capacity / step + 1) * step, self.element_size))
        };
        core::iter::successors(Some(0), next).count() as u64 - 1
    }

    fn amortize(&self, policy: Option<Named>) -> Option<Cure> {
        let lives = &self.lengths.lives;
        if lives.exact_growths < 3 * self.count() || 2 * lives.exact_growths < self.regrowths() {
            return None;
        }
        let amortized = self.lengths.by_len.iter().map(|(&len, (lives, _))| {
            let step = (len * lives.vectors / lives.growths.max(1)).max(1);
            lives.vectors * self.blocks(policy, len, step)
        });
        let evidence = format!(
            "{} of the {} growths ask for an exact capacity, so each append reallocates.",
            lives.exact_growths, lives.growths
        );
        let cure = "Call `reserve` in place of `reserve_exact`. That leaves spare capacity.";
        let saved_calls = lives.growths.saturating_sub(amortized.sum());
        let is_bound = policy.is_none();
        (saved_calls != 0).then(|| Cure {
            saved_calls,
            is_bound,
            ..Cure::new(Kind::Amortize, evidence, cure)
        })
    }

    /// How the lengths relate to the first reservation, and what to reserve, if they follow it.
    fn follows_reservation(&self) -> Option<(String, String)> {
        let lives = &self.lengths.lives;
        let [least, most] =
            [lives.least_excess, lives.most_excess].map(|bytes| bytes.div_ceil(self.element_size));
        let share = match lives.outgrown {
            1 if lives.vectors == 1 => "that is".into(),
            all if all == lives.vectors => "always".into(),
            some => format!("in {some} of them"),
        };
        // Such as the four that `collect` starts with: it was no estimate of the length.
        let is_token = self.is_uniform() && lives.most_ratio > 1000;
        if 2 * lives.outgrown < lives.vectors || lives.outgrown == 0 || is_token {
            None
        } else if least == most {
            Some((format!("{share} {most} more than was reserved"), format!("{most} more")))
        } else if most - least <= 8 {
            Some((
                format!("{share} {least} to {most} more than was reserved"),
                format!("{most} more"),
            ))
        } else if lives.most_ratio <= lives.least_ratio + lives.least_ratio / 4 + 100 {
            let factor = 1.0 + lives.most_ratio.div_ceil(10) as f64 / 100.0;
            Some((
                format!("{share} up to {factor:.2} times what was reserved"),
                format!("{factor:.2} times as much"),
            ))
        } else {
            None
        }
    }

    fn is_uniform(&self) -> bool {
        8 * self.lengths.percentile(0) >= 7 * self.lengths.percentile(100)
    }

    fn reserve(&self) -> Option<Cure> {
        let (count, saved_calls, slack) =
            (self.count(), self.regrowths(), self.lengths.at_peak.slack);
        let grew = format!(
            "{} made {}, to a length of {}",
            vectors(count),
            counted(saved_calls, "reallocation"),
            self.spread()
        );
        let cure = if let Some((relation, more)) = self.follows_reservation() {
            // One length follows anything.
            let scope = if self.lengths.percentile(0) == self.lengths.percentile(100) {
                "That fits only this input, so work out the length if you can."
            } else {
                "The lengths followed the first reservation in this run."
            };
            let cure = format!("Reserve {more} here. {scope}");
            Cure {
                saved_peak_bytes: slack,
                ..Cure::new(Kind::Reserve, format!("{grew}: {relation}."), cure)
            }
        } else if self.is_uniform() {
            let cure = format!(
                "Start with `with_capacity` and the final length. A constant of {} fits only this input, so work it out if you can.",
                self.lengths.percentile(100)
            );
            Cure {
                saved_peak_bytes: if count < MANY_VECTORS { 0 } else { slack },
                ..Cure::new(Kind::Reserve, format!("{grew}."), cure)
            }
        } else {
            let cure = "Start with `with_capacity`, if the final length or a close bound can be worked out. No constant fits.";
            Cure { is_bound: true, ease: 0.5, ..Cure::new(Kind::Reserve, format!("{grew}."), cure) }
        };
        (saved_calls != 0).then_some(Cure { saved_calls, ..cure })
    }

    fn reuse(&self, policy: Option<Named>) -> Option<Cure> {
        if self.count() < 32 * (self.most_live + self.outliving) {
            return None;
        }
        let [typical, most] = [50, 100].map(|percent| self.lengths.percentile(percent).max(1));
        let step = if self.regrowths() == 0 { typical } else { 1 };
        let calls = self.lengths.lives.growths + self.lengths.lives.shrinks;
        let saved_calls = calls.saturating_sub(self.most_live * self.blocks(policy, most, step));
        let evidence = format!(
            "{} of length {} are made and dropped, and no more than {} alive at once.",
            vectors(self.count()),
            self.spread(),
            self.most_live
        );
        let (cure, ease) = if self.are_scratch() {
            (
                "Keep one buffer outside the loop and `clear` it each time, or borrow or write the data where it goes.",
                1.0,
            )
        } else {
            ("Keep them all outside the loop and `clear` each, or let them share one buffer.", 0.5)
        };
        let mut cure = String::from(cure);
        if self.regrowths() >= FEWEST_CALLS {
            cure += &format!(
                " Failing that, `with_capacity` saves at most {} calls.",
                self.regrowths()
            );
        }
        Some(Cure { saved_calls, is_bound: true, ease, ..Cure::new(Kind::Reuse, evidence, cure) })
    }

    fn inline(&self) -> Option<Cure> {
        let most = self.lengths.percentile(90).max(1);
        let bytes = most * self.element_size;
        if bytes > MOST_INLINE_BYTES || self.outliving > self.count() / 2 {
            return None;
        }
        let (mut short, mut saved_calls, mut held) = (0, 0, 0);
        for (lives, at_peak) in self.lengths.by_len.range(..=most).map(|(_, sums)| sums) {
            short += lives.vectors;
            saved_calls += lives.growths + lives.shrinks;
            held += at_peak.capacity;
        }
        let wider = bytes.saturating_sub(FREE_INLINE_BYTES).next_multiple_of(8);
        let evidence = format!(
            "{short} of {} hold {most} or fewer, which is {} at most.",
            vectors(self.count()),
            size(bytes)
        );
        let cure = format!("Keep up to {most} inline, as `SmallVec` or a small-string type does.");
        let saved_peak_bytes = held.saturating_sub(wider * self.lengths.at_peak.vectors);
        Some(Cure {
            saved_calls,
            saved_peak_bytes,
            ease: 0.7,
            ..Cure::new(Kind::Inline, evidence, cure)
        })
    }

    fn over_reserved(&self) -> Option<Cure> {
        let at_peak = &self.lengths.at_peak;
        let evidence = format!(
            "At the peak the capacity of {} is {}, of which {} is never filled. The length reaches {}.",
            vectors(at_peak.vectors),
            size(at_peak.capacity),
            size(at_peak.unfilled),
            self.spread()
        );
        let mut cure = String::from("Reserve less.");
        let factor = at_peak.capacity as f64 / (at_peak.capacity - at_peak.unfilled).max(1) as f64;
        if self.element_size > 1 && (factor / self.element_size as f64 - 1.0).abs() < 0.05 {
            cure += " The excess is the element's size: a capacity counts elements, not bytes.";
        }
        cure += " Whole pages that are never written were not resident.";
        // One huge block's spare pages cost addresses, and little else.
        let ease = if at_peak.unfilled / at_peak.vectors.max(1) > 64 << 10 { 0.5 } else { 1.0 };
        (2 * at_peak.unfilled >= at_peak.capacity).then(|| Cure {
            saved_peak_bytes: at_peak.unfilled,
            ease,
            ..Cure::new(Kind::OverReserved, evidence, cure)
        })
    }

    /// `cured` bytes of the slack are already another cure's.
    fn shrink(&self, cured: u64) -> Option<Cure> {
        let at_peak = &self.lengths.at_peak;
        let slack =
            if at_peak.vectors < MANY_VECTORS || cured != 0 { 0 } else { at_peak.settled_slack };
        let (why, when) = if at_peak.cut_off > slack {
            ("once filled, then cut short and kept", "after the cut")
        } else {
            ("finished and kept", "when each is complete")
        };
        let saved_peak_bytes = at_peak.cut_off + slack;
        let evidence = format!(
            "At the peak the capacity of {}, {why}, is {}, of which {} is empty.",
            vectors(at_peak.vectors),
            size(at_peak.capacity),
            size(saved_peak_bytes)
        );
        let cure = Cure::new(Kind::Shrink, evidence, format!("Call `shrink_to_fit` {when}."));
        (saved_peak_bytes != 0).then_some(Cure {
            saved_peak_bytes,
            added_calls: self.count(),
            ..cure
        })
    }
}

fn vectors(count: u64) -> String {
    counted(count, "vector")
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
