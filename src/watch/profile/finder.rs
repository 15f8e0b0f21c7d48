//! Produces the findings. It groups the vectors by the line that made them, and applies the rules
//! in `cures` to each group.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::cures::{self, Origin, Program, Vectors};
use super::finding::{Finding, FindingKind};
use super::operation::Operation;
use super::places::Place;
use super::ranking::commonest;
use super::sources::Line;
use super::traced::Traced;
use crate::watch::recorder::sums::Work;

/// How many lines a finding names in `grew_at`, and how many in `callers`.
const MAX_PLACES: usize = 3;

/// A place with a weight, such as its number of growths. A finding names the heaviest places.
type Weighted<'a> = (&'a Place, u64);

/// Returns the findings, with the one that saves the largest share first.
pub(super) fn findings(run: &Traced<'_>, program: &Program) -> Vec<Finding> {
    let mut found = [about_vectors(run, program), about_shifts(run)].concat();
    found.sort_by(|left, right| program.share(right).total_cmp(&program.share(left)));
    found
}

/// The findings about how vectors are allocated, which are all kinds but `queue`.
fn about_vectors(run: &Traced<'_>, program: &Program) -> Vec<Finding> {
    let origins = Vec::from_iter(run.sums.callers.list.iter().map(|first| Origin::of(run, first)));
    let mut by_origin = BTreeMap::<_, Vec<_>>::new();
    for group in run.sums.totals.groups.iter().filter(|group| group.key.fate.allows_advice()) {
        if let Some(origin) = &origins[run.first_of(group)] {
            by_origin.entry(origin).or_default().push(group);
        }
    }
    let each = by_origin.into_iter().filter_map(|(origin, groups)| {
        let vectors = Vectors::new(run, program, origin, &groups);
        let finding = cures::best(&vectors)?;
        let made = groups.iter().map(|group| (run.place(run.maker(group)), group.lives.growths));
        // `amortize` is the one cure that edits the line which grows the vector.
        let mut line = origin.line;
        if finding.kind == FindingKind::Amortize {
            let is_reserving = |(place, _): &Weighted<'_>| place.operation == Operation::Reserve;
            let reserving = Vec::from_iter(vectors.grew.iter().copied().filter(is_reserving));
            line = heaviest(&reserving, |place| &place.charged).first()?;
        }
        Some(Finding {
            element_type: origin.element_type.clone(),
            grew_at: names(&vectors.grew, |place| &place.charged),
            ..placed(run, finding, line, &Vec::from_iter(made))
        })
    });
    each.collect()
}

/// A `queue` finding for each line that shifts many bytes by editing the front of a vector.
fn about_shifts(run: &Traced<'_>) -> Vec<Finding> {
    let mut by_line = BTreeMap::<_, (Work, Vec<Weighted<'_>>)>::new();
    for (place, work) in run.places.iter().zip(&run.sums.account.work) {
        let is_users = work.front_edits != 0 && place.operation != Operation::Foreign;
        if let Some(line) = place.charged.as_ref().filter(|_| is_users) {
            let (sum, places) = by_line.entry(line).or_default();
            sum.add(work);
            places.push((place, work.front_shifted));
        }
    }
    let each = by_line.into_iter().filter_map(|(line, (work, places))| {
        let element_type = places.iter().find_map(|(place, _)| place.element_type.as_deref());
        let element_type = element_type.unwrap_or("unknown").into();
        Some(Finding { element_type, ..placed(run, cures::queue(&work)?, line, &places) })
    });
    each.collect()
}

/// Puts a finding at `line`. `places` are those that made the vectors, or that shifted them.
fn placed(run: &Traced<'_>, finding: Finding, line: &Line, places: &[Weighted<'_>]) -> Finding {
    let (file, line, source) = run.quote(line);
    let inside = names(places, |place| &place.inside).into_iter().take(1).collect();
    Finding { file, line, source, inside, callers: names(places, |place| &place.caller), ..finding }
}

/// Picks one line from each place with `field`, and returns the few lines with the greatest total
/// weight, the heaviest first.
fn heaviest<'a>(places: &[Weighted<'a>], field: fn(&Place) -> &Option<Line>) -> Vec<&'a Line> {
    let lines = places.iter().filter_map(|&(place, weight)| Some((field(place).as_ref()?, weight)));
    commonest(lines, MAX_PLACES)
}

/// The [`heaviest`] lines, as `file:line`.
fn names(places: &[Weighted<'_>], field: fn(&Place) -> &Option<Line>) -> Vec<String> {
    heaviest(places, field).iter().map(ToString::to_string).collect()
}
