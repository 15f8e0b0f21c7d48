//! The report's rows: what each line did to vectors of each element type.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::ToString;
use alloc::vec::Vec;

use super::lengths::Lengths;
use super::places::{Line, Place, Texts, commonest};
use super::recording::Recording;
use super::{Site, advice};
use crate::policy::{Cause, Named};
use crate::recorder::sums::{Fate, Growths};

#[derive(Default)]
struct Row<'a> {
    growths: Growths,
    policy: Option<Named>,
    inside: Vec<(&'a Line, u64)>,
    /// Of every vector that grew here.
    lengths: Lengths,
    unfinished: u64,
    is_unlike_std: bool,
    /// Of those that began here.
    shrinks: u64,
    peak_bytes: u64,
}

pub(super) fn of(recording: &Recording, places: &[Place], texts: &mut Texts) -> Vec<Site> {
    let key = |caller: usize| {
        let Place { charged, element_type, .. } = &places[caller];
        (charged, element_type, recording.callers[caller].element_size)
    };
    let mut rows = BTreeMap::<_, Row<'_>>::new();
    for (index, caller) in recording.callers.iter().enumerate() {
        let row = rows.entry(key(index)).or_default();
        row.growths.add(&caller.growths);
        row.inside.extend(places[index].inside.as_ref().map(|line| (line, caller.growths.count)));
        if let Cause::Policy(policy) = caller.cause {
            row.policy = row.policy.or(policy);
        }
    }
    for group in &recording.groups {
        for key in BTreeSet::from_iter(group.callers.iter().copied().map(key)) {
            let row = rows.entry(key).or_default();
            row.lengths.add(group, key.2);
            row.unfinished += if group.fate == Fate::Unfinished { group.lives.vectors } else { 0 };
            row.is_unlike_std |= group.fate == Fate::UnlikeStd;
        }
        let first = rows.entry(key(group.callers[0])).or_default();
        first.shrinks += group.lives.shrinks;
        first.peak_bytes += group.at_peak.capacity;
    }
    let site = |((line, element_type, size), row): (
        (&Option<Line>, &alloc::string::String, u64),
        Row<'_>,
    )| {
        let Row { growths, lengths, .. } = &row;
        let advice = (growths.copied != 0 && !row.is_unlike_std)
            .then(|| advice::best(lengths, row.policy, size))
            .flatten();
        Site {
            file: line.as_ref().map(|line| line.source.shown.clone()).unwrap_or_default(),
            line: line.as_ref().map_or(0, |line| line.number),
            growths: growths.count,
            go_copied_bytes: growths.copied,
            copied_share: 0.0,
            source: line.as_ref().map(|line| texts.of(line)).unwrap_or_default(),
            element_type: element_type.clone(),
            element_size: size as usize,
            vectors: lengths.lives.vectors,
            vectors_alive_at_exit: row.unfinished,
            median_len: lengths.percentile(50) as usize,
            p90_len: lengths.percentile(90) as usize,
            max_len: lengths.percentile(100) as usize,
            never_used_bytes: lengths.lives.never_used,
            advised_capacity: advice.map(|advice| advice.capacity as usize),
            saved_bytes: advice.map(|advice| advice.saved as i64),
            added_bytes: advice.map(|advice| advice.added as i64),
            calls: growths.count + row.shrinks,
            reallocations: growths.reallocations,
            peak_bytes: row.peak_bytes,
            inside: commonest(row.inside, 1).iter().map(ToString::to_string).collect(),
            is_unlike_std: row.is_unlike_std,
            is_replayed: row.policy.is_some(),
        }
    };
    rows.into_iter().map(site).collect()
}
