//! The cures that give back capacity which is not in use at the heap's peak.

use alloc::format;

use super::vectors::Vectors;
use crate::display::{counted, size};
use crate::policy::Growth;
use crate::watch::profile::finding::{Finding, FindingKind};
use crate::watch::profile::operation::Operation;
use crate::watch::recorder::sums::AtPeak;

/// `malloc` rounds each block up by about this much, so a smaller saving would not be real.
const MIN_BYTES_PER_VECTOR: u64 = 16;

/// Whether `empty` bytes are more than half of the capacity. Doubling can leave as much as half.
fn is_mostly_empty(at_peak: &AtPeak, empty: u64) -> bool {
    empty > at_peak.capacity / 2 && empty >= MIN_BYTES_PER_VECTOR * at_peak.vectors
}

/// Suggests reserving less, if most of the capacity that the vectors hold at the peak was reserved
/// and is never used.
pub(super) fn over_reserved(vectors: &Vectors<'_>) -> Option<Finding> {
    let (origin, at_peak) = (vectors.origin, &vectors.known.at_peak);
    // Even `reserve(1)` gets the policy's first capacity, which the line has not asked for. That is
    // 10 under Java's rule, and could be anything under a policy of the user's.
    let first = Growth::new(0, 0, 1, origin.element_size as usize);
    let unasked = if origin.is_exact { 0 } else { vectors.program.policy?.next_capacity(first) };
    let is_asked_for = origin.operation == Operation::Reserve
        && at_peak.capacity > unasked as u64 * origin.element_size * at_peak.vectors;
    if !is_asked_for || !vectors.has_lengths() || !is_mostly_empty(at_peak, at_peak.unfilled) {
        return None;
    }
    let evidence = format!(
        "At the peak the capacity of {} is {}, of which {} is never used. The length reaches {}.",
        counted(at_peak.vectors, "vector"),
        size(at_peak.capacity),
        size(at_peak.unfilled),
        vectors.describe_lengths()
    );
    let cure =
        "Reserve less. Whole pages that are never written take addresses, but no resident memory.";
    let saved_peak_bytes = at_peak.slack + vectors.unknown_bytes();
    Some(Finding { saved_peak_bytes, ..Finding::new(FindingKind::OverReserved, evidence, cure) })
}

/// Suggests `shrink_to_fit` for vectors that were cut short, and are mostly empty at the peak.
pub(super) fn shrink(vectors: &Vectors<'_>) -> Option<Finding> {
    let at_peak = &vectors.all.at_peak;
    if !is_mostly_empty(at_peak, at_peak.cut_off) {
        return None;
    }
    let evidence = format!(
        "At the peak the capacity of {}, once filled, then cut short and kept, is {}, of which {} is spare.",
        counted(at_peak.vectors, "vector"),
        size(at_peak.capacity),
        size(at_peak.cut_off)
    );
    let cure = "Call `shrink_to_fit` wherever a vector from this line is cut short, as by `truncate`, `retain` or `split_off`.";
    let freed = at_peak.capacity.min(at_peak.cut_off + vectors.unknown_bytes());
    // The cured program still needs what it did before the cuts.
    let needed_before = at_peak.peak_when_full.saturating_sub(vectors.program.peak_bytes);
    Some(Finding {
        saved_peak_bytes: freed.saturating_sub(needed_before),
        added_calls: vectors.count(),
        ..Finding::new(FindingKind::Shrink, evidence, cure)
    })
}
