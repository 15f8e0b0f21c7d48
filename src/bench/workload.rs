//! What a comparison runs.

use super::{Family, Timer, record};

/// A job that is written once, and runs on every [`Family`] of vectors.
///
/// If each run needs vectors that are filled beforehand, implement [`PreparedWorkload`] instead.
pub trait Workload {
    /// Does the job once, from creating its vectors to dropping them. All of it is timed, so keep the
    /// input in `self`. Pass the result to [`black_box`](core::hint::black_box), or the work may be
    /// optimised away.
    fn run<F: Family>(&self);

    /// Hands the part that is timed to `timer`.
    #[doc(hidden)]
    fn pass_to_timer<F: Family>(&self, timer: Timer) {
        timer.iter(|| self.run::<F>());
    }
}

/// A [`Workload`] whose set-up and drop are not timed, as with criterion's `iter_batched_ref`.
///
/// The [`Counts`](super::Counts) are those of the timed part too, except that the prepared vectors
/// count towards the peak and the capacity that is never used.
///
/// ```
/// use govec::bench::{Counts, Family, PreparedWorkload, Std, Vector};
///
/// struct PushOntoFull;
///
/// impl PreparedWorkload for PushOntoFull {
///     type Input<F: Family> = F::Vec<u64>;
///
///     fn prepare<F: Family>(&self) -> Self::Input<F> {
///         (0..100_000).collect()
///     }
///
///     fn run_on<F: Family>(&self, numbers: &mut Self::Input<F>) {
///         numbers.push(1);
///     }
/// }
///
/// assert_eq!(Counts::of::<Std>(&PushOntoFull).growths, 1);
/// ```
pub trait PreparedWorkload {
    /// What one run works on.
    type Input<F: Family>;

    /// Makes the input of one run. Several inputs may be alive at once.
    fn prepare<F: Family>(&self) -> Self::Input<F>;

    /// The part that is timed. What it leaves in `input` is dropped afterwards.
    fn run_on<F: Family>(&self, input: &mut Self::Input<F>);
}

#[diagnostic::do_not_recommend]
impl<W: PreparedWorkload> Workload for W {
    fn run<F: Family>(&self) {
        let mut input = self.prepare::<F>();
        record::set_up_ends();
        self.run_on::<F>(&mut input);
        record::timed_part_ends();
    }

    fn pass_to_timer<F: Family>(&self, timer: Timer) {
        timer.iter_batched_ref(|| self.prepare::<F>(), |input| self.run_on::<F>(input));
    }
}
