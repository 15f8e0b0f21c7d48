//! The figures of the vectors that one line makes, from which the rules choose cures.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::program::Program;
use crate::watch::events::PackedCause;
use crate::watch::profile::foreign_macros::is_in_foreign_macro;
use crate::watch::profile::lengths::Lengths;
use crate::watch::profile::operation::Operation;
use crate::watch::profile::places::Place;
use crate::watch::profile::sources::Line;
use crate::watch::profile::traced::Traced;
use crate::watch::recorder::callers::Caller;
use crate::watch::recorder::company::CallerSet;
use crate::watch::recorder::sums::Fate;
use crate::watch::recorder::totals::{Group, owner_of};

/// Where and how some vectors got their first block. Vectors with the same origin are judged
/// together. An empty vector allocates nothing, so the line that declares it is not seen.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::watch::profile) struct Origin<'a> {
    pub(crate) line: &'a Line,
    pub(super) operation: Operation,
    /// Whether the line chose the first capacity exactly, without the policy.
    pub(super) is_exact: bool,
    pub(crate) element_type: String,
    pub(super) element_size: u64,
}

impl<'a> Origin<'a> {
    /// Returns the origin of the vectors that `caller` makes. `None` if std or a dependency makes
    /// them for itself, since the user cannot change those.
    pub(crate) fn of(run: &'a Traced<'_>, caller: &Caller) -> Option<Self> {
        let place = run.place(caller);
        let line = place.charged.as_ref().filter(|_| place.operation != Operation::Foreign)?;
        (!is_in_foreign_macro(&run.text(line), &place.method)).then(|| Self {
            line,
            operation: place.operation,
            is_exact: caller.cause == PackedCause::EXACT,
            element_type: run.element_name(caller),
            element_size: caller.element_size,
        })
    }
}

/// The vectors of one [`Origin`].
pub(in crate::watch::profile) struct Vectors<'a> {
    pub(super) program: &'a Program,
    pub(super) origin: &'a Origin<'a>,
    pub(super) groups: &'a [&'a Group],
    /// All the vectors, each counted at the greatest length that was seen of it.
    pub(super) all: Lengths,
    /// Those whose true greatest length is known. The others may have been longer than was seen.
    pub(super) known: Lengths,
    /// The places that reallocated the vectors, each with all the reallocations of its group.
    pub(crate) grew: Vec<(&'a Place, u64)>,
    /// For each call stack that makes such vectors, the most of them that were alive together.
    pub(super) most_live: Vec<u64>,
    /// Whether no thread ever had two of the vectors alive at once.
    pub(super) take_turns: bool,
    /// The most capacity that the vectors of each such stack held together, added up over the stacks.
    pub(super) most_held: u64,
    /// How many vectors were not seen to be dropped by the thread that made them.
    pub(super) outliving: u64,
    /// An upper bound on what a cure can take off the peak. It can be less than the capacity that
    /// the cure frees, because the cured program's heap may peak at another time.
    pub(super) most_saved_bytes: u64,
}

impl<'a> Vectors<'a> {
    pub(crate) fn new(
        run: &'a Traced<'a>,
        program: &'a Program,
        origin: &'a Origin<'a>,
        groups: &'a [&'a Group],
    ) -> Self {
        let (mut all, mut known, mut grew) = (Lengths::default(), Lengths::default(), Vec::new());
        for group in groups {
            all.add(group, origin.element_size);
            if group.key.is_len_known {
                known.add(group, origin.element_size);
            }
            if let regrowths @ 1.. = group.lives.growths.saturating_sub(group.lives.vectors) {
                let growing = run.callers(group).filter(|caller| caller.growths.reallocations != 0);
                grew.extend(growing.map(|caller| (run.place(caller), regrowths)));
            }
        }
        let (callers, totals) = (&run.sums.callers.list, &run.sums.totals);
        let firsts = BTreeSet::from_iter(groups.iter().map(|group| run.first_of(group)));
        let mut makers = CallerSet::default();
        firsts.iter().for_each(|&first| makers.insert(first));
        let outliving = groups.iter().filter(|group| group.key.fate != Fate::Dropped);

        // The cured program's peak is at least what the heap holds before and after these vectors, and
        // at least what it holds beside them while one of them is at its greatest length.
        let outside = totals.timeline.highest_outside(all.lives.born, all.lives.died);
        let held_by = |first: usize| totals.capacity.most_of(owner_of(first as u32));
        let most_held: u64 = firsts.iter().map(|&first| held_by(first)).sum();
        let beside = groups.iter().map(|group| {
            group.lives.needed_heap.saturating_sub(most_held - held_by(run.first_of(group)))
        });
        Self {
            program,
            origin,
            groups,
            all,
            known,
            grew,
            most_live: firsts.iter().map(|&first| callers[first].growths.most_live).collect(),
            take_turns: firsts.iter().all(|&first| callers[first].company.is_disjoint(&makers)),
            most_held,
            outliving: outliving.map(|group| group.lives.vectors).sum(),
            most_saved_bytes: program.peak_bytes.saturating_sub(beside.fold(outside, u64::max)),
        }
    }

    pub(super) fn count(&self) -> u64 {
        self.all.lives.vectors
    }

    /// How many growths reallocated a block, which is all but the first of each vector.
    pub(super) fn regrowths(&self) -> u64 {
        self.all.lives.growths.saturating_sub(self.count())
    }

    pub(super) fn are_grown_by(&self, operation: Operation) -> bool {
        self.grew.iter().any(|(place, _)| place.operation == operation)
    }

    /// Whether the greatest length is known for at least half of the vectors. The rules that quote
    /// lengths need that many.
    pub(super) fn has_lengths(&self) -> bool {
        2 * self.known.lives.vectors >= self.count()
    }

    pub(super) fn has_unknown_lengths(&self) -> bool {
        self.known.lives.vectors != self.count()
    }

    /// The bytes that the vectors of unknown length held at the peak. None of them may be in use, so
    /// an upper bound on a saving includes them.
    pub(super) fn unknown_bytes(&self) -> u64 {
        self.all.at_peak.capacity - self.known.at_peak.capacity
    }

    /// Describes the range of the vectors' greatest lengths, such as "3 to 5 (median 4)".
    pub(super) fn describe_lengths(&self) -> String {
        let but =
            if self.has_unknown_lengths() { " (not counting those of unknown length)" } else { "" };
        match [0, 50, 100].map(|percent| self.known.percentile(percent)) {
            [least, _, most] if least == most => format!("{most}{but}"),
            [least, median, most] => format!("{least} to {most} (median {median}){but}"),
        }
    }
}
