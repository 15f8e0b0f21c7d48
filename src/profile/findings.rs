//! What is worth changing: each vector is put with the line that made it, and each line gets its cures.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use super::cures::{Program, Vectors};
use super::lengths::Lengths;
use super::places::{Line, Owner, Place, Texts, commonest};
use super::recording::{Group, Recording};
use crate::policy::Cause;
use crate::recorder::sums::Fate;

/// What a line can do about a vector that a dependency makes is much less than about its own.
const EASE_IN_DEPENDENCY: f64 = 0.2;
const IN_DEPENDENCY: &str =
    " A dependency makes them, so the edit is there, unless this line can do without the call.";
const MOST_PLACES: usize = 3;

/// A kind of fault, named for its cure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(serde::Serialize), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum FindingKind {
    /// Vectors grow to a length that could be reserved.
    Reserve,
    /// `reserve_exact` reallocates at every append.
    Amortize,
    /// Much of what is reserved is never filled.
    OverReserved,
    /// Vectors are kept with spare capacity.
    Shrink,
    /// Many vectors follow each other where one would do.
    Reuse,
    /// Nearly all are short enough to need no block.
    Inline,
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Reserve => "reserve",
            Self::Amortize => "amortize",
            Self::OverReserved => "over-reserved",
            Self::Shrink => "shrink",
            Self::Reuse => "reuse",
            Self::Inline => "inline",
        })
    }
}

/// One edit that is worth making.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "cli", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Finding {
    /// What is wrong.
    pub kind: FindingKind,
    /// The file to edit.
    pub file: String,
    /// The line to edit, which is usually where the vectors were made.
    pub line: u32,
    /// The allocator calls that the cure saves.
    pub saved_calls: u64,
    /// The most that the cure takes off the peak. It is less if the peak moves to another time.
    pub saved_peak_bytes: u64,
    /// Whether `saved_calls` too is only a bound.
    pub saved_calls_is_bound: bool,
    /// The most calls that the cure adds.
    pub added_calls: u64,
    /// The line's text, without its indentation.
    pub source: String,
    /// The element's type.
    pub element_type: String,
    /// What was seen, in a sentence.
    pub evidence: String,
    /// What to do.
    pub cure: String,
    /// The place in std or a dependency where the vectors were made, or nothing.
    pub inside: String,
    /// The lines where they grew most, as `file:line`.
    pub grew_at: Vec<String>,
    /// The commonest callers of the line, as `file:line`.
    pub callers: Vec<String>,
}

/// The best first.
pub(super) fn of(
    recording: &Recording,
    places: &[Place],
    program: &Program,
    texts: &mut Texts,
) -> Vec<Finding> {
    let origins: Vec<_> = (places.iter().zip(&recording.callers))
        .map(|(place, caller)| {
            let line = place.charged.as_ref()?;
            let foreign =
                place.inside.as_ref().filter(|line| line.source.owner == Owner::Dependency);
            let declared = (caller.cause != Cause::Exact && foreign.is_none())
                .then(|| declaration(line, texts))
                .flatten();
            Some((
                declared.unwrap_or(line.clone()),
                foreign,
                &place.element_type,
                caller.element_size,
            ))
        })
        .collect();
    let mut by_origin = BTreeMap::<_, Vec<&Group>>::new();
    for group in recording.groups.iter().filter(|group| group.fate != Fate::UnlikeStd) {
        if let Some(origin) = &origins[group.callers[0]] {
            by_origin.entry(origin).or_default().push(group);
        }
    }

    let mut ranked = Vec::new();
    for ((made_at, foreign, element_type, element_size), groups) in by_origin {
        let lines = |pick: &dyn Fn(&Group) -> Vec<usize>, field: fn(&Place) -> &Option<Line>| {
            let each = groups.iter().flat_map(|group| {
                pick(group).into_iter().map(|caller| (caller, group.lives.growths))
            });
            commonest(
                each.filter_map(|(caller, count)| Some((field(&places[caller]).as_ref()?, count))),
                MOST_PLACES,
            )
        };
        let growing = |is_wanted: fn(Cause) -> bool| {
            let is_it = |&caller: &usize| {
                let caller = &recording.callers[caller];
                caller.growths.reallocations != 0 && is_wanted(caller.cause)
            };
            lines(&|group| group.callers.iter().copied().filter(is_it).collect(), |place| {
                &place.charged
            })
        };
        let first = |group: &Group| group.callers[..1].to_vec();
        let names = |lines: Vec<&Line>| Vec::from_iter(lines.iter().map(ToString::to_string));
        for cure in vectors(recording, &groups, *element_size).cures(program) {
            let exact = (cure.kind == FindingKind::Amortize)
                .then(|| growing(|cause| cause == Cause::Exact));
            let line = exact.iter().flatten().next().map_or(made_at, |line| line);
            let is_foreign = foreign.is_some() || line.source.owner != Owner::User;
            let rank =
                cure.share(program) * cure.ease * if is_foreign { EASE_IN_DEPENDENCY } else { 1.0 };
            let finding = Finding {
                kind: cure.kind,
                file: line.source.shown.clone(),
                line: line.number,
                saved_calls: cure.saved_calls,
                saved_peak_bytes: cure.saved_peak_bytes,
                saved_calls_is_bound: cure.is_bound,
                added_calls: cure.added_calls,
                source: texts.of(line),
                element_type: element_type.to_string(),
                evidence: cure.evidence,
                cure: cure.cure + if foreign.is_some() { IN_DEPENDENCY } else { "" },
                inside: names(lines(&first, |place| &place.inside)).into_iter().take(1).collect(),
                grew_at: names(growing(|_| true)),
                callers: names(lines(&first, |place| &place.caller)),
            };
            ranked.push((rank, finding));
        }
    }
    ranked.sort_by(|left, right| right.0.total_cmp(&left.0));
    ranked.into_iter().map(|(_, finding)| finding).collect()
}

fn vectors(recording: &Recording, groups: &[&Group], element_size: u64) -> Vectors {
    let mut lengths = Lengths::default();
    groups.iter().for_each(|group| lengths.add(group, element_size));
    let firsts = BTreeSet::from_iter(groups.iter().map(|group| group.callers[0]));
    Vectors {
        lengths,
        element_size,
        most_live: firsts.iter().map(|&caller| recording.callers[caller].growths.most_live).sum(),
        outliving: groups
            .iter()
            .filter(|group| group.fate != Fate::Dropped)
            .map(|group| group.lives.vectors)
            .sum(),
    }
}

/// An empty vector has no block, so its making is not seen. This finds the nearest `let mut` of the
/// same function that makes an empty one which the line appends to.
fn declaration(line: &Line, texts: &mut Texts) -> Option<Line> {
    const KINDS: [&str; 4] = ["Vec", "vec!", "String", "BinaryHeap"];
    const EMPTY: [&str; 4] = ["::new()", "::default()", "vec![]", "::with_capacity("];
    let (own, above) = texts.up_to(line).split_last()?;
    let is_start = |text: &&String| text.split(' ').any(|word| word == "fn");
    let mut in_function = above.iter().enumerate().rev().take_while(|(_, text)| !is_start(text));
    let (index, text) = in_function.find(|(_, text)| {
        let name = text.strip_prefix("let mut ").and_then(|rest| rest.split([' ', ':']).next());
        name.is_some_and(|name| appends_to(own, name))
    })?;
    let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
    (has(&KINDS) && has(&EMPTY) && !has(&["Map"]) && !is_start(&own))
        .then(|| Line { source: line.source.clone(), number: index as u32 + 1 })
}

fn appends_to(text: &str, name: &str) -> bool {
    const AFTER: [&str; 8] =
        [".push", ".extend", ".insert", ".append", ".resize", ".reserve", ".write", " += "];
    text.match_indices(name).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + name.len()..]);
        let is_passed = ["write!(", "writeln!(", "&mut "].iter().any(|call| before.ends_with(call))
            && after.starts_with([',', ')']);
        let is_whole =
            !before.ends_with(|last: char| last.is_alphanumeric() || "_.".contains(last));
        is_passed || is_whole && AFTER.iter().any(|call| after.starts_with(call))
    })
}
