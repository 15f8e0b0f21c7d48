//! The cures that save allocator calls.

use alloc::format;
use alloc::string::String;

use super::program::{MIN_PEAK_BYTES, MIN_SHARE};
use super::vectors::Vectors;
use crate::display::{counted, size};
use crate::watch::profile::finding::{Finding, FindingKind};
use crate::watch::profile::lengths::Lengths;
use crate::watch::profile::operation::Operation;

/// What happens to under one vector in this many is an exception, which does not rule a cure out.
const RARELY: u64 = 10;
/// With fewer small steps for each vector, `reserve` would grow about as often as `reserve_exact`.
const MIN_SMALL_STEPS: u64 = 3;
/// A vector that outgrows its first capacity by no more elements than this has nearly been
/// foreseen, but for something like a terminator.
const MAX_EXCESS: u64 = 8;
/// Lengths are nearly equal if they are rarely below this share of the longest, so that reserving
/// the longest wastes less than a growth would.
const MIN_SHORT_SHARE: f64 = 0.875;
/// With fewer vectors, what their last growth leaves empty is the normal price of growing, and is
/// no reason to reserve.
const MANY_VECTORS: u64 = 16;
/// Reserving may seem to need this many times what the vectors held, since that need is estimated
/// from their mean length.
const MAX_RESERVED_PER_HELD: f64 = 1.25;
/// Each vector that has to stay must replace this many, or there is little to reuse.
const MIN_TURNOVER: u64 = 4;
/// The bytes that fit inline in a type of `Vec`'s size, for a small string and for a `SmallVec`. A larger
/// type would cost memory for each empty vector, and those are not seen.
const INLINE_STRING_BYTES: u64 = 24;
const INLINE_BYTES: u64 = 16;

/// Whether the vectors hardly ever grow again after a shrink, which discards any reserved room.
fn keep_their_blocks(vectors: &Vectors<'_>) -> bool {
    RARELY * vectors.all.lives.regrown < vectors.count()
}

/// Suggests `reserve` in place of `reserve_exact`, if most reallocations ask for an exact capacity
/// just above the last.
pub(super) fn amortize(vectors: &Vectors<'_>) -> Option<Finding> {
    let (steps, growths) = (vectors.all.lives.exact_small_steps, vectors.all.lives.growths);
    let is_fault = steps >= MIN_SMALL_STEPS * vectors.count()
        && 2 * steps >= vectors.regrowths()
        && vectors.are_grown_by(Operation::Reserve)
        && keep_their_blocks(vectors);
    let evidence = format!(
        "{steps} of the {growths} growths ask for an exact capacity just above the last, so each append reallocates."
    );
    let cure = "Call `reserve` in place of `reserve_exact`. That leaves spare capacity.";
    // The policy needs a few of these calls too, and so the saving is a bound.
    is_fault.then(|| Finding {
        saved_calls: vectors.regrowths(),
        saved_calls_is_bound: true,
        ..Finding::new(FindingKind::Amortize, evidence, cure)
    })
}

/// Suggests reserving, if the vectors just outgrow their first capacity, or grow to nearly equal
/// lengths.
pub(super) fn reserve(vectors: &Vectors<'_>) -> Option<Finding> {
    let (origin, known, count) = (vectors.origin, &vectors.known, vectors.count());
    // std chooses every capacity by itself, as it does inside `format!`.
    let is_stds = |operation| matches!(operation, Operation::Other | Operation::Foreign);
    let is_sized_by_std =
        is_stds(origin.operation) && vectors.grew.iter().all(|(place, _)| is_stds(place.operation));
    let is_possible = !is_sized_by_std && keep_their_blocks(vectors) && !would_peak_higher(vectors);
    if vectors.regrowths() == 0 || !vectors.has_lengths() || !is_possible {
        return None;
    }
    let grew = format!(
        "{} made {}, to a length of {}",
        counted(count, "vector"),
        counted(vectors.regrowths(), "reallocation"),
        vectors.describe_lengths()
    );
    let [shortest, short, longest] =
        [0, 100 / RARELY, 100].map(|percent| known.percentile(percent));
    let excess = known.lives.most_excess.div_ceil(origin.element_size);
    // The first capacity is no estimate if one call, such as `collect`, both made and grew the vector.
    let is_estimate = origin.is_exact
        && (origin.operation == Operation::Reserve || !vectors.are_grown_by(origin.operation));
    let is_just_outgrown = 2 * known.lives.outgrown >= count && excess <= MAX_EXCESS;
    let mut saved_peak_bytes = known.at_peak.slack + vectors.unknown_bytes();
    let (evidence, cure) = if is_estimate && is_just_outgrown {
        // If all vectors have the same length, the excess may be an accident of this input.
        let scope = match shortest == longest {
            true => "That fits only this input, so work out the length if you can.",
            false => "That was enough for every vector in this run.",
        };
        let cure = match origin.operation {
            Operation::Reserve => format!("Reserve {excess} more here. {scope}"),
            _ => format!(
                "Start with `with_capacity` for {excess} more than this line fills, and then fill it. {scope}"
            ),
        };
        (format!("{grew}: up to {excess} more than the first capacity."), cure)
    } else if short as f64 >= MIN_SHORT_SHARE * longest as f64 {
        saved_peak_bytes = if count < MANY_VECTORS { 0 } else { saved_peak_bytes };
        let cure = format!(
            "Make room for the final length in the first block, which the vector gets here. A constant of {longest} fits only this input, so work it out if you can."
        );
        (format!("{grew}."), cure)
    } else {
        return None;
    };
    // A vector that is reserved exactly needs no shrinking at its end, so its shrinks count as saved
    // too. One that was truncated still needs them, which makes the saving an upper bound.
    let shrinks = vectors.all.lives.shrinks;
    Some(Finding {
        saved_calls: vectors.regrowths() + shrinks,
        saved_calls_is_bound: vectors.has_unknown_lengths() || shrinks != 0,
        saved_peak_bytes,
        ..Finding::new(FindingKind::Reserve, evidence, cure)
    })
}

/// Whether the vectors would hold much more if each had its final length from the start. They do if
/// many are alive while they are short, and are later filled and dropped one by one.
fn would_peak_higher(vectors: &Vectors<'_>) -> bool {
    let each =
        vectors.groups.iter().map(|group| group.lives.len as f64 * group.lives.vectors as f64);
    let mean_bytes = each.sum::<f64>() / vectors.count() as f64;
    let reserved = mean_bytes * vectors.most_live.iter().sum::<u64>() as f64;
    let unnoticed = MIN_SHARE * vectors.program.peak_bytes as f64;
    reserved > MAX_RESERVED_PER_HELD * vectors.most_held as f64 + unnoticed
}

/// Suggests a borrow in place of short-lived copies, or one buffer for vectors that take turns.
/// Vectors that are alive together, such as two sort keys, cannot share a buffer.
pub(super) fn reuse(vectors: &Vectors<'_>) -> Option<Finding> {
    let (all, count) = (&vectors.all, vectors.count());
    if count < MIN_TURNOVER * (vectors.most_live.iter().sum::<u64>() + vectors.outliving) {
        return None;
    }
    // A reused buffer keeps its greatest capacity, which could raise the peak.
    let most_live = *vectors.most_live.iter().max()?;
    let kept = all.lives.len.saturating_mul(most_live).min(vectors.most_held);
    let added = kept.saturating_sub(all.at_peak.capacity);
    let raises_peak =
        added >= MIN_PEAK_BYTES && added as f64 >= MIN_SHARE * vectors.program.peak_bytes as f64;
    // A copy that grows could not be replaced by a borrow.
    let are_copies =
        vectors.origin.operation == Operation::Copy && RARELY * vectors.regrowths() < count;
    let cure = if are_copies {
        "They are copies. Where you can, borrow the original or move it, and copy only what is kept. Otherwise `clone_from` into one that you keep."
    } else if vectors.take_turns && !raises_peak {
        "Keep one buffer and `clear` it each time. That may mean passing it in, and each thread needs its own. Or write the data straight to where it goes."
    } else {
        return None;
    };
    let lengths = match vectors.has_lengths() {
        true => format!(" of length {}", vectors.describe_lengths()),
        false => String::new(),
    };
    // The recorder does not know which call stacks share a line, so it has the number of live
    // vectors only for each stack.
    let alive = match vectors.most_live.len() {
        _ if vectors.take_turns => "and no thread has two of them alive at once".into(),
        1 => format!("with no more than {most_live} alive at once"),
        _ => format!("and no call stack has more than {most_live} of them alive at once"),
    };
    let evidence = format!("{}{lengths} are made, {alive}.", counted(count, "vector"));
    // A borrow saves every call, but a reused buffer still allocates a few times.
    Some(Finding {
        saved_calls: all.lives.growths + all.lives.shrinks,
        saved_calls_is_bound: true,
        ..Finding::new(FindingKind::Reuse, evidence, cure)
    })
}

/// Suggests inline storage, as in a `SmallVec`, if the vectors are rarely longer than fits there.
pub(super) fn inline(vectors: &Vectors<'_>) -> Option<Finding> {
    let element_size = vectors.origin.element_size;
    let most = vectors.known.percentile(100 - 100 / RARELY).max(1);
    let bytes = most * element_size;
    let room = if element_size == 1 { INLINE_STRING_BYTES } else { INLINE_BYTES };
    if bytes > room || !vectors.has_lengths() || vectors.outliving > vectors.count() / 2 {
        return None;
    }
    // Vectors of unknown length may be short too, so the savings include them.
    let mut short = Lengths::default();
    let groups = vectors.groups.iter().filter(|group| group.lives.len <= bytes);
    groups.for_each(|group| short.add(group, element_size));
    let evidence = format!(
        "{} of {} have a length of {most} at most, which is {}.",
        vectors.known.counts.range(..=most).map(|(_, count)| count).sum::<u64>(),
        counted(vectors.count(), "vector"),
        size(bytes)
    );
    let cure = format!(
        "If the type is yours to choose, keep up to {} inline, in a type that is no larger than a `Vec`: a small string, or `SmallVec` with its feature `union`.",
        counted(most, "element")
    );
    Some(Finding {
        saved_calls: short.lives.growths + short.lives.shrinks,
        saved_peak_bytes: short.at_peak.capacity,
        saved_calls_is_bound: true,
        ..Finding::new(FindingKind::Inline, evidence, cure)
    })
}
