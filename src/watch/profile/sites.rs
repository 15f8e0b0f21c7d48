//! Builds the report's sites. A site is what one source line did to vectors of one element type.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::lengths::Lengths;
use super::places::Place;
use super::ranking::commonest;
use super::recording::Recording;
use super::request::Request;
use super::sources::{Line, TextCache};
use super::{Site, advice};
use crate::policy::{Cause, Named};
use crate::watch::recorder::sums::{Fate, Growths};

/// The sums that are gathered for one [`Site`].
#[derive(Default)]
struct Row<'a> {
    growths: Growths,
    policy: Option<Named>,
    /// The lines in std or a dependency where the growths happened, each with a count of growths.
    inside: Vec<(&'a Line, u64)>,
    /// How many vectors grew at this site.
    vectors: u64,
    /// The sums of the vectors whose greatest length is known.
    lengths: Lengths,
    /// How many of the vectors were still alive when the program ended.
    unfinished: u64,
    /// How many of the vectors shrank to nothing.
    emptied: u64,
    /// Whether no first capacity may be advised. That is so if std or a dependency made some of the
    /// vectors for itself, or if the fate of some rules advice out.
    cannot_be_advised: bool,
    /// How many reallocations shrank a vector that got its first block at this site.
    shrinks: u64,
    /// The capacity that the vectors which got their first block here held at the peak of all
    /// vectors.
    peak_bytes: u64,
}

/// Builds one site for each pair of a source line and an element type. `places` has one entry for
/// each of the recording's stacks. The caller sorts the sites and fills in `copied_share`.
pub(super) fn of(recording: &Recording, places: &[Place], texts: &mut TextCache) -> Vec<Site> {
    let keys = Vec::from_iter(recording.callers.iter().map(|caller| {
        let place = &places[caller.stack];
        (&place.charged, caller.element_name(place.element_type.as_deref()), caller.element_size)
    }));
    let mut rows = BTreeMap::<_, Row<'_>>::new();
    for (caller, key) in recording.callers.iter().zip(&keys) {
        let (row, place) = (rows.entry(key).or_default(), &places[caller.stack]);
        row.growths.add(&caller.growths);
        row.peak_bytes += caller.at_peak;
        row.inside.extend(place.inside.as_ref().map(|line| (line, caller.growths.count)));
        if let Cause::Policy(policy) = caller.cause {
            row.policy = row.policy.or(policy);
        }
    }
    for group in &recording.groups {
        let first = group.callers[0];
        let is_foreign = places[recording.callers[first].stack].request == Request::Foreign;
        for key in BTreeSet::from_iter(group.callers.iter().map(|&caller| &keys[caller])) {
            let row = rows.entry(key).or_default();
            row.vectors += group.lives.vectors;
            if group.is_len_known {
                row.lengths.add(group, key.2);
            }
            row.unfinished += if group.fate == Fate::Unfinished { group.lives.vectors } else { 0 };
            row.cannot_be_advised |= is_foreign || !group.fate.allows_advice();
            row.emptied += if group.fate == Fate::Emptied { group.lives.vectors } else { 0 };
        }
        rows.entry(&keys[first]).or_default().shrinks += group.lives.shrinks;
    }
    let site =
        |(&(line, ref element_type, size), row): (&(&Option<Line>, String, u64), Row<'_>)| {
            let Row { growths, lengths, .. } = &row;
            let unknown = row.vectors - lengths.lives.vectors;
            let advice = (growths.copied != 0 && unknown == 0 && !row.cannot_be_advised)
                .then(|| advice::best(lengths, row.policy, size))
                .flatten();
            let len =
                |percent| (unknown != row.vectors).then(|| lengths.percentile(percent) as usize);
            Site {
                file: line.as_ref().map(|line| line.source.shown.clone()).unwrap_or_default(),
                line: line.as_ref().map_or(0, |line| line.number),
                growths: growths.count,
                go_copied_bytes: growths.copied,
                copied_share: 0.0,
                source: line.as_ref().map(|line| texts.of(line)).unwrap_or_default(),
                element_type: element_type.clone(),
                element_size: size as usize,
                vectors: row.vectors,
                vectors_alive_at_exit: row.unfinished,
                median_len: len(50),
                p90_len: len(90),
                max_len: len(100),
                never_used_bytes: lengths.lives.never_used,
                advised_capacity: advice.map(|advice| advice.capacity as usize),
                saved_bytes: advice.map(|advice| advice.saved as i64),
                added_bytes: advice.map(|advice| advice.added as i64),
                calls: growths.count + row.shrinks,
                reallocations: growths.reallocations,
                peak_bytes: row.peak_bytes,
                inside: commonest(row.inside, 1).iter().map(ToString::to_string).collect(),
                vectors_of_unknown_len: unknown,
                vectors_emptied: row.emptied,
            }
        };
    rows.into_iter().map(site).collect()
}
