//! What a comparison runs.

use super::Family;

/// A job that is written once, and runs on every [`Family`] of vectors.
pub trait Workload {
    /// Does the job once, from creating its vectors to dropping them. All of it is timed, so keep the
    /// input in `self`. Pass the result to [`black_box`](core::hint::black_box), or the work may be
    /// optimised away.
    fn run<F: Family>(&self);
}
