//! The report's sites. A site is what one source line did to vectors of one element type.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::lengths::Lengths;
use super::operation::Operation;
use super::ranking::commonest;
use super::sources::Line;
use super::traced::Traced;
use crate::watch::recorder::sums::Fate;
use crate::watch::recorder::totals::owner_of;

/// What one source line did to vectors of one element type.
///
/// The lengths, the capacity that was never used and the advice cover the whole life of every vector that grew
/// here and whose length is known. So a vector that grew on two lines is counted in both sites, but
/// each growth and each copied byte is counted in only one.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Site {
    /// The source file. It is empty if no line was found.
    pub file: String,
    /// The line's number, from 1. It is 0 if no line was found.
    pub line: u32,
    /// How often a vector got its first block or a larger one here.
    pub growths: u64,
    /// The bytes that the vectors held at those growths, all of which Go would copy.
    pub go_copied_bytes: u64,
    /// This site's share of the bytes that Go would copy at all sites, from 0 to 1.
    pub copied_share: f64,
    /// The line's text, without its indentation.
    pub source: String,
    /// The element's type.
    pub element_type: String,
    /// The element's size in bytes.
    pub element_size: usize,
    /// How many vectors grew here.
    pub vectors: u64,
    /// How many of the vectors that grew here were never dropped.
    pub vectors_alive_at_exit: u64,
    /// The median of the greatest length that each vector reached. `None` if no length is known.
    pub median_len: Option<usize>,
    /// The 90th percentile of the vectors' greatest lengths. `None` if no length is known.
    pub p90_len: Option<usize>,
    /// The greatest length that any of the vectors reached. `None` if no length is known.
    pub max_len: Option<usize>,
    /// The bytes of capacity that the vectors of known length never used.
    pub never_used_bytes: u64,
    /// The capacity, in elements, that the vectors should start with, which is `max_len`. `None` if
    /// nothing is copied, if the line cannot choose the capacity, if a length is unknown, or if it
    /// would add more bytes than it saves.
    pub advised_capacity: Option<usize>,
    /// The bytes of copying that starting with `advised_capacity` saves.
    pub saved_bytes: Option<i64>,
    /// The bytes that starting with `advised_capacity` adds to the sum of the vectors' final
    /// capacities. It is negative if they end up smaller.
    pub added_bytes: Option<i64>,
    /// The site's allocator calls: its growths, and the reallocations that shrank a vector which
    /// got its first block here.
    #[serde(default)]
    pub calls: u64,
    /// How many of the growths reallocated an existing block.
    #[serde(default)]
    pub reallocations: u64,
    /// The bytes that the vectors which got their first block here held at the peak of all vectors.
    #[serde(default)]
    pub peak_bytes: u64,
    /// The line in std or a dependency where the most growths happened, as `file:line`. It is empty
    /// if there is none.
    #[serde(default)]
    pub inside: String,
    /// How many of the vectors may have become longer than was seen. A vector that is alive at exit
    /// is one of them, unless it was seen to be full.
    #[serde(default)]
    pub vectors_of_unknown_len: u64,
    /// How many of the vectors shrank to nothing. If such a vector grows again, it cannot be told from
    /// a new one, and is in `vectors` once more.
    #[serde(default)]
    pub vectors_emptied: u64,
}

/// A [`Site`] while its sums are gathered.
#[derive(Default)]
struct Row<'a> {
    site: Site,
    /// The lines in std or a dependency where the growths happened, each with a count of growths.
    inside: Vec<(&'a Line, u64)>,
    /// The sums of the vectors whose greatest length is known.
    known: Lengths,
    /// Whether no first capacity may be advised. That is so if std or a dependency made some of the
    /// vectors for itself, if the length of some is unknown, or if their fate rules advice out.
    cannot_be_advised: bool,
}

/// Builds one site for each pair of a source line and an element type. The caller sorts the sites
/// and fills in `copied_share`.
pub(super) fn of(run: &Traced<'_>) -> Vec<Site> {
    let (callers, totals) = (&run.sums.callers, &run.sums.totals);
    let key = |caller| (&run.place(caller).charged, run.element_name(caller), caller.element_size);
    let keys = Vec::from_iter(callers.list.iter().map(key));
    let mut rows = BTreeMap::<_, Row<'_>>::new();
    for ((caller, key), position) in callers.list.iter().zip(&keys).zip(0..) {
        let (Row { site, inside, .. }, growths) = (rows.entry(key).or_default(), caller.growths);
        site.growths += growths.count;
        site.calls += growths.count;
        site.reallocations += growths.reallocations;
        site.go_copied_bytes = site.go_copied_bytes.saturating_add(growths.copied);
        site.peak_bytes += totals.capacity.at_peak_of(owner_of(position));
        inside.extend(run.place(caller).inside.as_ref().map(|line| (line, growths.count)));
    }
    for group in &totals.groups {
        let (fate, vectors) = (group.key.fate, group.lives.vectors);
        let is_foreign = run.place(run.maker(group)).operation == Operation::Foreign;
        for key in BTreeSet::from_iter(callers.along(group.key.path).map(|caller| &keys[caller])) {
            let row = rows.entry(key).or_default();
            row.site.vectors += vectors;
            row.site.vectors_alive_at_exit += if fate == Fate::Unfinished { vectors } else { 0 };
            row.site.vectors_emptied += if fate == Fate::Emptied { vectors } else { 0 };
            row.cannot_be_advised |= is_foreign || !group.key.is_len_known || !fate.allows_advice();
            if group.key.is_len_known {
                row.known.add(group, key.2);
            }
        }
        rows.entry(&keys[run.first_of(group)]).or_default().site.calls += group.lives.shrinks;
    }
    let each = rows.into_iter().map(|((line, element_type, element_size), row)| {
        let (file, line, source) = line.as_ref().map(|line| run.quote(line)).unwrap_or_default();
        let (lives, element_size) = (&row.known.lives, *element_size as usize);
        let len = |percent| (lives.vectors != 0).then(|| row.known.percentile(percent) as usize);
        // With room for the greatest length from the start, no vector is ever copied.
        let added = i128::from(lives.len) * i128::from(lives.vectors) - i128::from(lives.capacity);
        let is_advised =
            !row.cannot_be_advised && row.site.go_copied_bytes != 0 && added <= lives.copied.into();
        Site {
            file,
            line,
            source,
            element_type: element_type.clone(),
            element_size,
            median_len: len(50),
            p90_len: len(90),
            max_len: len(100),
            never_used_bytes: lives.never_used,
            advised_capacity: len(100).filter(|_| is_advised),
            saved_bytes: is_advised.then_some(lives.copied as i64),
            added_bytes: is_advised.then_some(added as i64),
            inside: commonest(row.inside, 1).iter().map(ToString::to_string).collect(),
            vectors_of_unknown_len: row.site.vectors - lives.vectors,
            ..row.site
        }
    });
    each.collect()
}
