//! The rules that decide, from what happened to the vectors that a line makes, which cure to
//! suggest.
//!
//! A rule relies only on what was recorded, suggests only what the line can change, and knows
//! nothing of the other rules. Where it has too little evidence, it is silent.

mod calls;
mod peak;
mod program;
mod shifts;
mod vectors;

pub(super) use self::program::Program;
pub(super) use self::shifts::queue;
pub(super) use self::vectors::{Origin, Vectors};
use super::finding::Finding;

/// Returns the cure that saves the largest share, if that is worth reporting. The vectors get only
/// one, so that no saving is counted twice. Of two that save as much, the earlier rule's is taken.
pub(super) fn best(vectors: &Vectors<'_>) -> Option<Finding> {
    let rules = [
        calls::amortize,
        calls::reuse,
        calls::inline,
        calls::reserve,
        peak::over_reserved,
        peak::shrink,
    ];
    let cures = rules.iter().filter_map(|rule| rule(vectors)).map(|mut cure| {
        cure.saved_peak_bytes = cure.saved_peak_bytes.min(vectors.most_saved_bytes);
        (vectors.program.share(&cure), cure)
    });
    let (share, best) = cures.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
    (share >= program::MIN_SHARE).then_some(best)
}
