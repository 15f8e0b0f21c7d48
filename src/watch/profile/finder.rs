//! Produces the findings. It groups the vectors by the line that made them, and applies the rules
//! in `cures` to each group.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::cures::{self, Cure, Program, Vectors};
use super::finding::{Finding, FindingKind};
use super::lengths::Lengths;
use super::line_text;
use super::places::Place;
use super::ranking::commonest;
use super::recording::{Caller, Group, Recording};
use super::request::Request;
use super::sources::{Line, TextCache};
use crate::policy::Cause;
use crate::watch::recorder::company::CallerSet;
use crate::watch::recorder::sums::{Fate, Work};

/// How many lines a finding names in `grew_at`, and how many in `callers`.
const MAX_PLACES: usize = 3;

/// Where and how some vectors were made. Vectors with the same origin are judged together.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Origin {
    line: Line,
    /// Whether the line is the vector's `let mut`, and not that of its first growth.
    is_declaration: bool,
    request: Request,
    /// Whether the line chose the first capacity exactly, without the policy.
    starts_exact: bool,
    element_type: String,
    element_size: u64,
}

/// A list of places, each with a weight, such as its number of growths. A finding names the
/// heaviest places.
type Weighted<'a> = Vec<(&'a Place, u64)>;

struct Finder<'a> {
    recording: &'a Recording,
    places: &'a [Place],
    program: &'a Program,
    texts: &'a mut TextCache,
    /// The findings so far, each with the score by which they will be sorted.
    found: Vec<(f64, Finding)>,
}

/// Returns the recording's findings, with the most promising first.
pub(super) fn findings(
    recording: &Recording,
    places: &[Place],
    program: &Program,
    texts: &mut TextCache,
) -> Vec<Finding> {
    let mut finder = Finder { recording, places, program, texts, found: Vec::new() };
    finder.judge_vectors();
    finder.judge_shifts();
    finder.found.sort_by(|left, right| right.0.total_cmp(&left.0));
    finder.found.into_iter().map(|(_, finding)| finding).collect()
}

impl<'a> Finder<'a> {
    /// Adds the findings about how vectors are allocated, which are all kinds but `queue`.
    fn judge_vectors(&mut self) {
        let recording = self.recording;
        let origins = Vec::from_iter(recording.callers.iter().map(|caller| self.origin(caller)));
        let mut by_origin = BTreeMap::<_, Vec<&Group>>::new();
        for group in recording.groups.iter().filter(|group| group.fate.allows_advice()) {
            if let Some(origin) = &origins[group.callers[0]] {
                by_origin.entry(origin).or_default().push(group);
            }
        }
        for (origin, groups) in by_origin {
            let first = |group: &&Group| {
                (&self.places[recording.callers[group.callers[0]].stack], group.lives.growths)
            };
            let made = Vec::from_iter(groups.iter().map(first));
            let grew = self.reallocating(&groups);
            for cure in self.vectors(origin, &groups, &grew).cures(self.program) {
                // `amortize` is the one cure that edits the line which grows the vector.
                let reserving = grew.iter().filter(|(place, _)| place.request == Request::Reserve);
                let reserving = lines(reserving, |place| &place.charged);
                let line = reserving.first().filter(|_| cure.kind == FindingKind::Amortize);
                self.add(cure, line.unwrap_or(&&origin.line), &origin.element_type, &made, &grew);
            }
        }
    }

    /// Adds a `queue` finding for each line that shifts many bytes by editing the front of a
    /// vector.
    fn judge_shifts(&mut self) {
        let mut by_line = BTreeMap::<_, (Work, Weighted<'_>)>::new();
        for (stack, place) in self.recording.stacks.iter().zip(self.places) {
            let is_users = stack.work.front_edits != 0 && place.request != Request::Foreign;
            if let Some(line) = place.charged.as_ref().filter(|_| is_users) {
                let (work, places) = by_line.entry(line).or_default();
                work.add(&stack.work);
                places.push((place, stack.work.front_shifted));
            }
        }
        for (line, (work, places)) in by_line {
            let element_type = places.iter().find_map(|(place, _)| place.element_type.as_deref());
            if let Some(cure) = cures::queue(&work) {
                self.add(cure, line, element_type.unwrap_or("unknown"), &places, &Vec::new());
            }
        }
    }

    /// Returns the origin of the vectors that got their first block from `caller`. Returns `None`
    /// if std or a dependency made them for itself, since the user cannot change those.
    fn origin(&mut self, caller: &Caller) -> Option<Origin> {
        let place = &self.places[caller.stack];
        let line = place.charged.as_ref().filter(|_| place.request != Request::Foreign)?;
        if line_text::is_in_foreign_macro(&self.texts.of(line), &place.method) {
            return None;
        }
        // An append that clones its elements also allocates the clones, with exact capacities.
        // Those are not the vector that is appended to, so its declaration is not their origin.
        let grows_its_receiver = place.request == Request::Append && caller.cause != Cause::Exact
            || place.method.contains("reserve");
        let declared = grows_its_receiver
            .then(|| line_text::declaration(line, place.column, &place.method, self.texts))
            .flatten();
        Some(Origin {
            is_declaration: declared.is_some(),
            line: declared.unwrap_or(line.clone()),
            request: place.request,
            starts_exact: caller.cause == Cause::Exact,
            element_type: caller.element_name(place.element_type.as_deref()),
            element_size: caller.element_size,
        })
    }

    /// Returns the places that reallocated the vectors of these groups. Each is weighted by all the
    /// reallocations of its group.
    fn reallocating(&self, groups: &[&Group]) -> Weighted<'a> {
        let each = groups.iter().flat_map(|group| {
            let regrowths = group.lives.growths.saturating_sub(group.lives.vectors);
            let callers = group.callers.iter().map(|&caller| &self.recording.callers[caller]);
            callers
                .filter(move |caller| caller.growths.reallocations != 0 && regrowths != 0)
                .map(move |caller| (&self.places[caller.stack], regrowths))
        });
        each.collect()
    }

    /// Adds up the groups of one origin into the figures that the rules in `cures` read. `grew` has
    /// the places that reallocated those vectors.
    fn vectors(&self, origin: &Origin, groups: &[&Group], grew: &Weighted<'_>) -> Vectors {
        let (mut all, mut known) = (Lengths::default(), Lengths::default());
        for group in groups {
            all.add(group, origin.element_size);
            if group.is_len_known {
                known.add(group, origin.element_size);
            }
        }
        let callers = &self.recording.callers;
        let firsts = BTreeSet::from_iter(groups.iter().map(|group| group.callers[0]));
        let mut makers = CallerSet::default();
        firsts.iter().for_each(|&first| makers.insert(first));
        let outliving = groups.iter().filter(|group| group.fate != Fate::Dropped);

        // The cured program's peak is at least what the heap holds before and after these vectors, and
        // at least what it holds beside them while one of them is at its greatest length.
        let outside = self.recording.timeline.highest_outside(all.lives.born, all.lives.died);
        let most_held: u64 = firsts.iter().map(|&first| callers[first].most_held).sum();
        let beside = groups.iter().map(|group| {
            let of_other_callers = most_held - callers[group.callers[0]].most_held;
            group.lives.needed_heap.saturating_sub(of_other_callers)
        });
        Vectors {
            all,
            known,
            element_size: origin.element_size,
            made_by: origin.request,
            starts_exact: origin.starts_exact,
            is_declared: origin.is_declaration,
            grown_by: BTreeSet::from_iter(grew.iter().map(|(place, _)| place.request))
                .into_iter()
                .collect(),
            most_live: firsts.iter().map(|&first| callers[first].growths.most_live).collect(),
            take_turns: firsts.iter().all(|&first| callers[first].company.is_disjoint(&makers)),
            most_held,
            outliving: outliving.map(|group| group.lives.vectors).sum(),
            most_saved_bytes: self
                .program
                .peak_bytes
                .saturating_sub(beside.fold(outside, u64::max)),
        }
    }

    /// Turns a cure into a finding at `line`. `made` has the places that made the vectors, or that
    /// shifted them for a `queue`, and `grew` has the places that reallocated them.
    fn add(
        &mut self,
        cure: Cure,
        line: &Line,
        element_type: &str,
        made: &Weighted<'_>,
        grew: &Weighted<'_>,
    ) {
        let names = |places: &Weighted<'_>, field| {
            Vec::from_iter(lines(places.iter(), field).iter().map(ToString::to_string))
        };
        let rank = cure.share(self.program) * cure.ease;
        let finding = Finding {
            kind: cure.kind,
            file: line.source.shown.clone(),
            line: line.number,
            saved_calls: cure.saved_calls,
            saved_peak_bytes: cure.saved_peak_bytes,
            saved_calls_is_bound: cure.is_bound,
            added_calls: cure.added_calls,
            saved_shifted_bytes: cure.saved_shifted_bytes,
            source: self.texts.of(line),
            element_type: element_type.into(),
            evidence: cure.evidence,
            cure: cure.cure,
            inside: names(made, |place| &place.inside).into_iter().take(1).collect(),
            grew_at: names(grew, |place| &place.charged),
            callers: names(made, |place| &place.caller),
        };
        self.found.push((rank, finding));
    }
}

/// Picks one line from each place with `field`, and returns the few lines with the greatest total
/// weight, the heaviest first.
fn lines<'a, 'b: 'a>(
    places: impl Iterator<Item = &'a (&'b Place, u64)>,
    field: fn(&Place) -> &Option<Line>,
) -> Vec<&'b Line> {
    commonest(
        places.filter_map(|&(place, weight)| Some((field(place).as_ref()?, weight))),
        MAX_PLACES,
    )
}
