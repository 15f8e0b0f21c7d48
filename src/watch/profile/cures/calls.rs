//! The cures that save allocator calls.

use alloc::format;
use alloc::string::String;

use super::{
    Cure, Kind, MANY_VECTORS, MIN_SAVED_BYTES, MIN_SAVED_CALLS, MIN_SAVED_SHARE, Program, Request,
    Vectors, counted, size,
};
use crate::policy::Named;

/// If more vectors than this are alive at once, we assume that a container holds them.
const MAX_SCRATCH_VECTORS: u64 = 64;
/// The bytes that fit inline in a type of `Vec`'s size, for a small string and for a `SmallVec`. A larger
/// type would cost memory for each empty vector, and those are not seen.
const INLINE_STRING_BYTES: u64 = 24;
const INLINE_BYTES: u64 = 16;

impl Vectors {
    /// Picks one cure for the calls: `amortize` first, then `reuse` or `inline`, then `reserve`.
    pub(super) fn cure_for_calls(&self, program: &Program) -> Option<Cure> {
        // Shrinking discards reserved room. So reserving is advised only if under a tenth of the
        // vectors grew again after a shrink.
        let keep_their_blocks = 10 * self.all.lives.regrown < self.count();
        let amortize = self.amortize(program.policy).filter(|_| keep_their_blocks);
        let reserve =
            self.reserve().filter(|_| keep_their_blocks && !self.would_peak_higher(program));
        // A few vectors that are alive together, such as two sort keys, cannot share a buffer.
        let can_be_fewer = self.take_turns || self.are_copies() || !self.are_scratch();
        let reuse = self.reuse().filter(|_| can_be_fewer && !self.would_be_kept_large(program));
        // `reserve` is a smaller edit than `reuse`, and is preferred if it only corrects an existing
        // reservation, or surely saves at least three quarters as many calls.
        let is_enough = reserve.as_ref().zip(reuse.as_ref()).is_some_and(|(reserve, reuse)| {
            self.made_by == Request::Reserve && self.excess_over_reservation().is_some()
                || !reserve.is_bound && 4 * reserve.saved_calls >= 3 * reuse.saved_calls
        });
        let fewer_vectors = if is_enough || !can_be_fewer {
            None
        } else if self.are_scratch() || self.are_copies() {
            reuse.or_else(|| self.inline())
        } else {
            self.inline().or(reuse)
        };
        amortize.or(fewer_vectors).or(reserve)
    }

    /// Whether the vectors would hold much more if each had its final length from the start. They
    /// do if many are alive while they are short, and are later filled and dropped one by one.
    fn would_peak_higher(&self, program: &Program) -> bool {
        let elements = self.all.by_len.iter().map(|(len, (lives, _))| (len * lives.vectors) as f64);
        let mean_bytes = elements.sum::<f64>() * self.element_size as f64 / self.count() as f64;
        let reserved = mean_bytes * self.most_live.iter().sum::<u64>() as f64;
        reserved > 1.25 * self.most_held as f64 + MIN_SAVED_SHARE * program.peak_bytes as f64
    }

    /// Whether reused buffers could raise the peak, since each keeps its greatest capacity. A borrow in
    /// place of a copy keeps nothing.
    fn would_be_kept_large(&self, program: &Program) -> bool {
        let most_kept =
            self.all.lives.len.saturating_mul(self.most_live.iter().copied().fold(1, u64::max));
        let added = most_kept.min(self.most_held).saturating_sub(self.all.at_peak.capacity);
        !self.are_copies()
            && added >= MIN_SAVED_BYTES
            && added as f64 >= MIN_SAVED_SHARE * program.peak_bytes as f64
    }

    /// Whether so few of the vectors are alive at once that they look like temporary buffers.
    fn are_scratch(&self) -> bool {
        let mut alive_together = self.most_live.iter().chain([&self.all.at_peak.vectors]);
        self.take_turns || alive_together.all(|&count| count <= MAX_SCRATCH_VECTORS)
    }

    /// Whether the vectors are copies that hardly ever grow. A copy that grows could not be
    /// replaced by a borrow.
    fn are_copies(&self) -> bool {
        self.made_by == Request::Copy && 10 * self.regrowths() < self.count()
    }

    /// Suggests `reserve` in place of `reserve_exact`, if most reallocations ask for an exact
    /// capacity just above the last.
    fn amortize(&self, policy: Option<Named>) -> Option<Cure> {
        let lives = &self.all.lives;
        let is_fault = lives.exact_small_steps >= 3 * self.count()
            && 2 * lives.exact_small_steps >= self.regrowths()
            && self.grown_by.contains(&Request::Reserve);
        if !is_fault {
            return None;
        }
        let amortized = self.all.by_len.iter().map(|(&len, (lives, _))| {
            let step = (len * lives.vectors / lives.growths.max(1)).max(1);
            // If the policy is unknown, assume the best case of one allocation for each vector.
            lives.vectors * policy.map_or(1, |policy| self.calls_to_reach(policy, len, step))
        });
        let evidence = format!(
            "{} of the {} growths ask for an exact capacity just above the last, so each append reallocates.",
            lives.exact_small_steps, lives.growths
        );
        let cure = "Call `reserve` in place of `reserve_exact`. That leaves spare capacity.";
        Some(Cure {
            saved_calls: lives.growths.saturating_sub(amortized.sum()),
            is_bound: policy.is_none(),
            ..Cure::new(Kind::Amortize, evidence, cure)
        })
    }

    /// If at least half of the vectors outgrew their first capacity by a similar amount or ratio, this
    /// returns two phrases: by how much they did, and how much more to reserve.
    fn excess_over_reservation(&self) -> Option<(String, String)> {
        let lives = &self.known.lives;
        let [least, most] =
            [lives.least_excess, lives.most_excess].map(|bytes| bytes.div_ceil(self.element_size));
        let share = match lives.outgrown {
            1 if lives.vectors == 1 => "that is".into(),
            all if all == lives.vectors => "always".into(),
            some => format!("in {some} of them"),
        };
        // The first capacity was no estimate of the length if the lengths are nearly equal and over
        // twice that capacity, or if one call such as `collect` both made and grew the vector.
        let is_estimate = !(self.is_uniform() && lives.most_excess_thousandths > 1000)
            && (self.made_by == Request::Reserve || !self.grown_by.contains(&self.made_by));
        if 2 * lives.outgrown < lives.vectors || lives.outgrown == 0 || !is_estimate {
            None
        } else if most - least <= 8 {
            let range =
                if least == most { format!("{most}") } else { format!("{least} to {most}") };
            Some((format!("{share} {range} more than the first capacity"), format!("{most} more")))
        } else if lives.most_excess_thousandths
            <= lives.least_excess_thousandths + lives.least_excess_thousandths / 4 + 100
        {
            let factor = 1.0 + lives.most_excess_thousandths.div_ceil(10) as f64 / 100.0;
            Some((
                format!("{share} up to {factor:.2} times the first capacity"),
                format!("{:.0}% more", 100.0 * (factor - 1.0)),
            ))
        } else {
            None
        }
    }

    /// Whether the known lengths are nearly equal: the shortest is at least 7/8 of the longest.
    fn is_uniform(&self) -> bool {
        8 * self.known.percentile(0) >= 7 * self.known.percentile(100)
    }

    /// Suggests reserving the final length, if the vectors reallocate and that length looks
    /// predictable.
    fn reserve(&self) -> Option<Cure> {
        let (count, saved_calls) = (self.count(), self.regrowths());
        if saved_calls == 0 || !self.has_lengths() || self.are_sized_by_std() {
            return None;
        }
        let slack = self.known.at_peak.slack + self.unknown_bytes();
        let longest = self.known.percentile(100);
        let grew = format!(
            "{} made {}, to a length of {}",
            counted(count, "vector"),
            counted(saved_calls, "reallocation"),
            self.describe_lengths()
        );
        let cure = if let Some((relation, more)) = self.excess_over_reservation() {
            // If all vectors have the same length, the excess may be an accident of this input.
            let scope = if self.known.percentile(0) == longest {
                "That fits only this input, so work out the length if you can."
            } else {
                "That was enough for every vector in this run."
            };
            let cure = match self.made_by {
                Request::Reserve => format!("Reserve {more} here. {scope}"),
                _ => format!(
                    "Start with `with_capacity` for {more} than this line fills, and then fill it. {scope}"
                ),
            };
            Cure {
                saved_peak_bytes: slack,
                ..Cure::new(Kind::Reserve, format!("{grew}: {relation}."), cure)
            }
        } else if self.is_uniform() && self.known.lives.limited == count {
            let evidence = format!("{grew}, which is reached again and again and never passed.");
            let cure = format!(
                "That looks like a limit. Pass it to `with_capacity` where the vector is made: {longest} in this run."
            );
            Cure { saved_peak_bytes: slack, ..Cure::new(Kind::Reserve, evidence, cure) }
        } else if self.is_uniform() {
            let cure = format!(
                "Start with `with_capacity` and the final length. A constant of {longest} fits only this input, so work it out if you can."
            );
            let saved_peak_bytes = if count < MANY_VECTORS { 0 } else { slack };
            Cure { saved_peak_bytes, ..Cure::new(Kind::Reserve, format!("{grew}."), cure) }
        } else if saved_calls >= 2 * count
            && self.grown_by.contains(&Request::Append)
            && (self.is_declared || self.made_by == Request::Reserve)
        {
            // A function that builds a vector often knows its length. Code that adds to one in a
            // container, such as a map of lists, rarely does, and gets no advice.
            let cure = "Start with `with_capacity`, if the final length or a close bound can be worked out.";
            Cure { is_bound: true, ease: 0.5, ..Cure::new(Kind::Reserve, format!("{grew}."), cure) }
        } else {
            return None;
        };
        // A vector that is reserved exactly needs no shrinking at its end, so its shrinks count as
        // saved too. One that was truncated still needs them, which makes the saving an upper
        // bound.
        let shrinks = self.all.lives.shrinks;
        let is_bound = cure.is_bound || self.has_unknown_lengths() || shrinks != 0;
        Some(Cure { saved_calls: saved_calls + shrinks, is_bound, ..cure })
    }

    /// Suggests one reused buffer, or a borrow, if far more vectors are made than are alive at
    /// once.
    fn reuse(&self) -> Option<Cure> {
        let (count, needed) = (self.count(), self.most_live.iter().sum::<u64>() + self.outliving);
        // Keeping a whole container of vectors for its next use is a large edit, so it is suggested
        // only if each kept vector would replace many more.
        let least_turnover = if self.are_scratch() || self.are_copies() { 4 } else { 32 };
        if count < least_turnover * needed {
            return None;
        }
        // Every call counts as saved. That is an upper bound: a borrow reaches it, but a reused buffer
        // still allocates a few times.
        let saved_calls = self.all.lives.growths + self.all.lives.shrinks;
        let made = counted(count, "vector");
        let lengths = if self.has_lengths() {
            format!(" of length {}", self.describe_lengths())
        } else {
            String::new()
        };
        // The recorder does not know which call stacks share a line, so it has the number of live
        // vectors only for each stack.
        let alive = match self.most_live[..] {
            _ if self.take_turns => "and no thread has two of them alive at once".into(),
            [most] => format!("with no more than {most} alive at once"),
            ref each => format!(
                "and no call stack has more than {} of them alive at once",
                each.iter().max()?
            ),
        };
        let (cure, ease) = if self.are_copies() {
            (
                "They are copies. Where you can, borrow the original or move it, and copy only what is kept. Otherwise `clone_from` into one that you keep.",
                1.0,
            )
        } else if self.are_scratch() {
            (
                "Keep one buffer and `clear` it each time. That may mean passing it in, and each thread needs its own. Or write the data straight to where it goes.",
                1.0,
            )
        } else {
            ("Keep them all outside the loop and `clear` each, or let them share one buffer.", 0.5)
        };
        let mut cure = String::from(cure);
        if self.regrowths() >= MIN_SAVED_CALLS && !self.are_sized_by_std() {
            cure += &format!(
                " Failing that, `with_capacity` saves at most {} calls.",
                self.regrowths()
            );
        }
        let evidence = format!("{made}{lengths} are made, {alive}.");
        Some(Cure { saved_calls, is_bound: true, ease, ..Cure::new(Kind::Reuse, evidence, cure) })
    }

    /// Suggests inline storage, as in a `SmallVec`, if nine tenths of the vectors are tiny.
    fn inline(&self) -> Option<Cure> {
        let most = self.known.percentile(90).max(1);
        let bytes = most * self.element_size;
        let room = if self.element_size == 1 { INLINE_STRING_BYTES } else { INLINE_BYTES };
        if bytes > room || !self.has_lengths() || self.outliving > self.count() / 2 {
            return None;
        }
        let short = self.known.within(..=most);
        // Vectors of unknown length may be short too, so the savings include them.
        let perhaps_short = self.all.within(..=most);
        let evidence = format!(
            "{} of {} have a length of {most} at most, which is {}.",
            short.lives.vectors,
            counted(self.count(), "vector"),
            size(bytes)
        );
        let cure = format!(
            "If the type is yours to choose, keep up to {} inline, in a type that is no larger than a `Vec`: a small string, or `SmallVec` with its feature `union`.",
            counted(most, "element")
        );
        Some(Cure {
            saved_calls: perhaps_short.lives.growths + perhaps_short.lives.shrinks,
            saved_peak_bytes: perhaps_short.at_peak.capacity,
            is_bound: true,
            ease: 0.7,
            ..Cure::new(Kind::Inline, evidence, cure)
        })
    }
}
