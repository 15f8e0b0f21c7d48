//! The account: every allocator call and every byte of the peak, by the user's line.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::places::Place;
use super::ranking::{commonest, ranked};
use super::recording::{Recording, Stack};
use super::sources::{Line, Texts};

const MOST_CALLERS: usize = 3;

/// What one line of the user's costs, with all that it calls in std and in dependencies.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct LineCost {
    /// Empty in the one row for all that has no line of the user's near it on the stack.
    pub file: String,
    /// From 1, or 0 in that row.
    pub line: u32,
    /// The line's text, without its indentation.
    pub source: String,
    /// Its allocations and reallocations.
    pub calls: u64,
    /// The sizes that those asked for, added up.
    pub allocated_bytes: u64,
    /// The blocks that were alive at the heap's peak, and that this line was the last to allocate or resize.
    pub peak_bytes: u64,
    /// What `insert`, `remove` and `drain` moved inside a `Vec` or a `String`.
    pub shifted_bytes: u64,
    /// The user's lines that call this one, as `file:line`. The one with the most calls is first.
    pub callers: Vec<String>,
    /// The same, by their part of the peak.
    pub peak_callers: Vec<String>,
    /// The place in std or a dependency where most of the calls were made, or nothing.
    pub inside: String,
    /// What the text says of where each [`Figure`] comes from.
    #[serde(skip)]
    contexts: [Context; Figure::ALL.len()],
}

/// One of the costs by which the account ranks lines.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Figure {
    Calls,
    Peak,
    Shifted,
}

impl Figure {
    pub(super) const ALL: [Self; 3] = [Self::Calls, Self::Peak, Self::Shifted];

    pub(super) fn of(self, line: &LineCost) -> u64 {
        match self {
            Self::Calls => line.calls,
            Self::Peak => line.peak_bytes,
            Self::Shifted => line.shifted_bytes,
        }
    }

    fn of_stack(self, stack: &Stack) -> u64 {
        match self {
            Self::Calls => stack.work.calls,
            Self::Peak => stack.at_peak,
            Self::Shifted => stack.work.shifted,
        }
    }
}

impl LineCost {
    pub(super) fn context(&self, figure: Figure) -> &Context {
        &self.contexts[figure as usize]
    }
}

/// The commonest surroundings of a line, by one of its figures.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Context {
    /// The functions that the line calls, leaving out those with under a tenth of the figure.
    pub(super) methods: Vec<String>,
    /// The package inside which most of the figure arises, if there is one.
    pub(super) package: Option<String>,
    pub(super) callers: Vec<String>,
    /// The text of the first of them.
    pub(super) caller_source: String,
}

/// The line with the most calls is first.
pub(super) fn of(recording: &Recording, places: &[Place], texts: &mut Texts) -> Vec<LineCost> {
    let mut by_line = BTreeMap::<_, Vec<_>>::new();
    for (stack, place) in recording.stacks.iter().zip(places) {
        by_line.entry(place.users_line()).or_default().push((stack, place));
    }
    let each = by_line.into_iter().map(|(line, stacks)| cost(line, &stacks, texts));
    let mut lines = Vec::from_iter(each);
    lines.retain(|line| Figure::ALL.iter().any(|figure| figure.of(line) != 0));
    lines.sort_by_key(|line| Reverse((line.calls, line.peak_bytes)));
    lines
}

fn cost(line: Option<&Line>, stacks: &[(&Stack, &Place)], texts: &mut Texts) -> LineCost {
    let sum = |figure: Figure| stacks.iter().map(|(stack, _)| figure.of_stack(stack)).sum::<u64>();
    let contexts = Figure::ALL.map(|figure| {
        let weighted = || stacks.iter().map(|(stack, place)| (*place, figure.of_stack(stack)));
        let callers =
            weighted().filter_map(|(place, weight)| Some((place.caller.as_ref()?, weight)));
        let callers = commonest(callers, MOST_CALLERS);
        let with_more_than_one_in = |parts: u64, name: fn(&Place) -> Option<&str>| {
            let names = weighted().filter_map(|(place, weight)| Some((name(place)?, weight)));
            let least = sum(figure) / parts;
            let common = ranked(names).into_iter().filter(|&(_, weight)| weight > least);
            Vec::from_iter(common.map(|(name, _)| String::from(name)))
        };
        Context {
            methods: with_more_than_one_in(10, |place| Some(&place.method)),
            package: with_more_than_one_in(2, |place| place.dependency.as_ref()?.package()).pop(),
            caller_source: callers.first().map(|caller| texts.of(caller)).unwrap_or_default(),
            callers: callers.iter().map(ToString::to_string).collect(),
        }
    });
    // Without a line of the user's, the dependency's own line says the most.
    let insides = stacks.iter().filter_map(|(stack, place)| {
        let inside = place.charged.as_ref().filter(|_| line.is_none()).or(place.inside.as_ref());
        Some((inside?, stack.work.calls))
    });
    let [calls, peak_bytes, shifted_bytes] = Figure::ALL.map(sum);
    let [by_calls, by_peak, by_shifts] = &contexts;
    LineCost {
        file: line.map(|line| line.source.shown.clone()).unwrap_or_default(),
        line: line.map_or(0, |line| line.number),
        source: line.map(|line| texts.of(line)).unwrap_or_default(),
        calls,
        allocated_bytes: stacks.iter().map(|(stack, _)| stack.work.allocated).sum(),
        peak_bytes,
        shifted_bytes,
        callers: if calls == 0 { by_shifts } else { by_calls }.callers.clone(),
        peak_callers: by_peak.callers.clone(),
        inside: commonest(insides, 1).iter().map(ToString::to_string).collect(),
        contexts,
    }
}
