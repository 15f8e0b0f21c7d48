//! Adds up vectors by the line at which each first asked the policy. That line does not depend on
//! the policy, so `govec compare` can set two runs side by side.

use alloc::collections::BTreeMap;
use alloc::string::String;
use std::path::Path;

use super::operation::Operation;
use super::recording::Recording;
use super::sources::{Owner, Package, Source};
use super::traced::Traced;
use crate::watch::events::PackedCause;
use crate::watch::recorder::sums::AtPeak;

/// What a line does to the vector that it makes grow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Filling {
    /// It adds one element.
    One,
    /// It adds any number of elements.
    Many,
    /// It also creates the vector, as `collect` and `format!` do.
    New,
}

/// Where and how some vectors first asked the policy.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub struct Birth {
    pub file: String,
    pub line: u32,
    /// The line's text.
    pub source: String,
    /// The downloaded package that has the line.
    pub package: Option<Package>,
    /// `Vec`, `String`, `VecDeque` or `BinaryHeap`. `None` if other code of std's makes them grow.
    pub container: Option<&'static str>,
    pub element_type: String,
    pub element_size: u64,
    pub filling: Filling,
    /// Whether the vectors had no block until then.
    pub starts_empty: bool,
}

/// The sums over the whole lives of the vectors of one [`Birth`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Brood {
    /// How many vectors there were.
    pub vectors: u64,
    /// Their allocations and reallocations, on whichever line.
    pub calls: u64,
    /// The calls that raised a capacity.
    pub growths: u64,
    /// Whether a `collect` took over one of their blocks.
    pub is_collected_in_place: bool,
    /// The sum of each vector's greatest capacity.
    pub capacity_bytes: u64,
    /// What they held at the heap's peak.
    pub peak_bytes: u64,
    /// The part of that which may have been spare.
    pub spare_bytes_at_peak: u64,
}

impl Recording {
    /// The vectors by their innermost line outside std, which may be a dependency's. `locate` is as
    /// for [`Report::of`](super::Report::of).
    pub fn births(&self, locate: &dyn Fn(&Path) -> Option<Source>) -> BTreeMap<Birth, Brood> {
        let as_users = |file: &Path| {
            let source = locate(file)?;
            let owner = if source.owner == Owner::Std { Owner::Std } else { Owner::User };
            Some(Source { owner, ..source })
        };
        let run = Traced::new(self, &as_users);
        let mut births = BTreeMap::<_, Brood>::new();
        for group in &self.sums.totals.groups {
            let asking = run.callers(group).filter(|caller| caller.cause != PackedCause::EXACT);
            let Some(caller) = asking.last() else { continue };
            let (maker, place) = (run.maker(group), run.place(caller));
            let Some(line) = &place.charged else { continue };
            let filling = match (&*place.method, place.operation) {
                ("push" | "push_back" | "push_front" | "insert", _) => Filling::One,
                (_, Operation::Append | Operation::Reserve) => Filling::Many,
                _ => Filling::New,
            };
            let birth = Birth {
                file: line.source.shown.clone(),
                line: line.number,
                source: run.text(line),
                package: line.source.package.clone(),
                container: (place.operation != Operation::Foreign).then_some(place.container),
                element_type: run.element_name(caller),
                element_size: caller.element_size,
                filling,
                starts_empty: maker.cause != PackedCause::EXACT,
            };
            let brood = births.entry(birth).or_default();
            brood.vectors += group.lives.vectors;
            brood.calls += group.lives.growths + group.lives.shrinks;
            brood.growths += group.lives.growths;
            brood.is_collected_in_place |= maker.growths.collected != 0;
            brood.capacity_bytes = brood.capacity_bytes.saturating_add(group.lives.capacity);
            let AtPeak { capacity, slack, .. } = group.at_peak;
            brood.peak_bytes += capacity;
            brood.spare_bytes_at_peak += if group.key.is_len_known { slack } else { capacity };
        }
        births
    }
}
