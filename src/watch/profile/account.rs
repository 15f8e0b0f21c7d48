//! Builds the account, which charges every allocator call and every byte of the peak to a line of
//! the user's code, or to one row for those that have no such line.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::places::Place;
use super::ranking::{commonest, ranked};
use super::sources::Line;
use super::traced::Traced;
use crate::watch::recorder::sums::Work;

/// How many calling lines are kept for each line of the account.
const MAX_CALLERS: usize = 3;

/// What one line of the user's code costs, including everything that it calls in std and in
/// dependencies.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct LineCost {
    /// The source file. It is empty in the one row that collects all call stacks on which no line
    /// of the user's was found among the innermost 64 frames: those of std's start-up, of a
    /// library's own threads, of a test or benchmark harness, and of a deep recursion inside a
    /// dependency. With `GOVEC_PROFILE`, a release build reaches only 32 frames.
    pub file: String,
    /// The line's number, counted from 1. It is 0 in the row whose `file` is empty.
    pub line: u32,
    /// The line's text, without its indentation.
    pub source: String,
    /// How many allocations and reallocations the line caused.
    pub calls: u64,
    /// The sum of the sizes that the line's allocations and reallocations asked for.
    pub allocated_bytes: u64,
    /// The bytes of the blocks that were alive at the heap's peak, and that this line was the last
    /// to allocate or resize.
    pub peak_bytes: u64,
    /// The bytes that the line's calls of `insert`, `remove` and `drain` moved inside a `Vec` or a
    /// `String`. `splice` is not counted where it makes room.
    pub shifted_bytes: u64,
    /// Up to three of the user's lines that call this line, as `file:line`. They are ranked by
    /// allocator calls, or by shifted bytes if this line makes no allocator call.
    pub callers: Vec<String>,
    /// Up to three of the user's lines that call this line, ranked by their share of `peak_bytes`.
    pub peak_callers: Vec<String>,
    /// The line in std or a dependency that made the most of these allocator calls, as `file:line`.
    /// It is empty if there is none.
    pub inside: String,
    /// How many of the line's blocks were given up by a vector that shrank to nothing.
    #[serde(default)]
    pub emptied: u64,
    /// One of the user's lines that shrank those vectors, as `file:line`. It is empty if there is
    /// none.
    #[serde(default)]
    pub emptied_at: String,
    /// The text of the line `emptied_at`.
    #[serde(skip)]
    pub(super) emptying_source: String,
    /// For each [`Figure`], where this line's cost comes from. Only the text report uses it.
    #[serde(skip)]
    pub(super) contexts: [Context; Figure::ALL.len()],
}

/// One of the costs by which the account ranks lines.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Figure {
    Calls,
    Peak,
    Allocated,
    Shifted,
}

impl Figure {
    pub(super) const ALL: [Self; 4] = [Self::Calls, Self::Peak, Self::Allocated, Self::Shifted];

    pub(super) fn of(self, line: &LineCost) -> u64 {
        match self {
            Self::Calls => line.calls,
            Self::Peak => line.peak_bytes,
            Self::Allocated => line.allocated_bytes,
            Self::Shifted => line.shifted_bytes,
        }
    }
}

/// Where most of one [`Figure`] of a line comes from: what the line calls, and what calls the line.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Context {
    /// The functions that the line calls and that each cause more than a tenth of the figure.
    pub(super) methods: Vec<String>,
    /// The registry package that causes more than half of the figure, if there is one.
    pub(super) package: Option<String>,
    /// The user's lines that call this line, as `file:line`, with the largest share of the figure
    /// first.
    pub(super) callers: Vec<String>,
    /// The source text of the first of the `callers`.
    pub(super) caller_source: String,
}

/// Builds the account, with one row for each line that costs anything. The line with the most calls
/// is first.
pub(super) fn of(run: &Traced<'_>) -> Vec<LineCost> {
    let (account, mut by_line) = (&run.sums.account, BTreeMap::<_, Vec<_>>::new());
    for ((place, work), stack) in run.places.iter().zip(&account.work).zip(0..) {
        let figures = [work.calls, account.heap.at_peak_of(stack), work.allocated, work.shifted];
        by_line.entry(place.users_line()).or_default().push((place, work, figures));
    }
    let mut lines = Vec::from_iter(by_line.iter().map(|(line, stacks)| cost(run, *line, stacks)));
    lines.retain(|line| Figure::ALL.iter().any(|figure| figure.of(line) != 0));
    lines.sort_by_key(|line| Reverse((line.calls, line.peak_bytes)));
    lines
}

/// Adds up the call stacks that are charged to one line. `line` is `None` for the stacks that have
/// no line of the user's. Each stack comes with its value of each [`Figure`].
fn cost(run: &Traced<'_>, line: Option<&Line>, stacks: &[(&Place, &Work, [u64; 4])]) -> LineCost {
    let sum = |figure: Figure| stacks.iter().map(|stack| stack.2[figure as usize]).sum::<u64>();
    let contexts = Figure::ALL.map(|figure| {
        let weighted = || stacks.iter().map(|&(place, _, all)| (place, all[figure as usize]));
        let callers =
            weighted().filter_map(|(place, weight)| Some((place.caller.as_ref()?, weight)));
        let callers = commonest(callers, MAX_CALLERS);
        let names_above_one_in = |parts: u64, name: fn(&Place) -> Option<&str>| {
            let names = weighted().filter_map(|(place, weight)| Some((name(place)?, weight)));
            let least = sum(figure) / parts;
            let common = ranked(names).into_iter().filter(|&(_, weight)| weight > least);
            Vec::from_iter(common.map(|(name, _)| String::from(name)))
        };
        Context {
            methods: names_above_one_in(10, |place| Some(&place.method)),
            package: names_above_one_in(2, |place| {
                Some(&place.dependency.as_ref()?.package.as_ref()?.name)
            })
            .pop(),
            caller_source: callers.first().map(|caller| run.text(caller)).unwrap_or_default(),
            callers: callers.iter().map(ToString::to_string).collect(),
        }
    });
    // In the row that has no line of the user's, `inside` names the dependency's line that was
    // charged, since that line tells the reader the most.
    let insides = stacks.iter().filter_map(|(place, work, _)| {
        let inside = place.charged.as_ref().filter(|_| line.is_none()).or(place.inside.as_ref());
        Some((inside?, work.calls))
    });
    let emptying = stacks.iter().filter_map(|(_, work, _)| {
        Some((run.places[work.emptied_by as usize].users_line()?, work.emptied))
    });
    let emptying = commonest(emptying, 1).pop();
    let [calls, peak_bytes, allocated_bytes, shifted_bytes] = Figure::ALL.map(sum);
    let [by_calls, by_peak, _, by_shifts] = &contexts;
    let (file, line, source) = line.map(|line| run.quote(line)).unwrap_or_default();
    LineCost {
        file,
        line,
        source,
        calls,
        allocated_bytes,
        peak_bytes,
        shifted_bytes,
        callers: if calls == 0 { by_shifts } else { by_calls }.callers.clone(),
        peak_callers: by_peak.callers.clone(),
        inside: commonest(insides, 1).iter().map(ToString::to_string).collect(),
        emptied: stacks.iter().map(|(_, work, _)| work.emptied).sum(),
        emptied_at: emptying.map(ToString::to_string).unwrap_or_default(),
        emptying_source: emptying.map(|line| run.text(line)).unwrap_or_default(),
        contexts,
    }
}
