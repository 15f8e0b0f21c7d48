//! The clock in a worker.
//!
//! Every subject's job is called through a pointer, from the same loop, so that the compiler cannot
//! optimise the loop for any of them.

use alloc::vec::Vec;
use core::hint::black_box;
use std::thread;
use std::time::{Duration, Instant};

use super::worker::task::Parent;

/// The most inputs that are prepared at a time. The clock then adds well under a nanosecond to a run.
pub(super) const MAX_BATCH: u64 = 256;

/// Times a [job](super::Comparison::job) after its set-up, as criterion's `Bencher` does.
///
/// # Panics
/// If it is dropped without a call of one of its methods.
#[derive(Debug)]
pub struct Timer(Option<Parent>);

impl Timer {
    pub(super) fn new(parent: Parent) -> Self {
        Self(Some(parent))
    }

    /// Runs `job` as often as the benchmark asks.
    pub fn iter(self, mut job: impl FnMut()) {
        self.serve(&mut |runs, _| time_runs(runs, &mut job));
    }

    /// Runs `job` on a new input each time. Making the input and dropping it are not timed.
    ///
    /// Inputs are made in batches that take a few milliseconds, so there is no batch size to choose. A
    /// batch has up to 256 inputs. If making one takes longer, each run is timed alone or with one
    /// other, and its time includes a reading of the clock, which takes tens of nanoseconds.
    pub fn iter_batched_ref<I>(self, mut set_up: impl FnMut() -> I, mut job: impl FnMut(&mut I)) {
        let mut inputs = Vec::with_capacity(MAX_BATCH as usize);
        self.serve(&mut |mut runs, batch| {
            let mut time = Duration::ZERO;
            while runs != 0 {
                let count = runs.min(batch);
                inputs.extend((0..count).map(|_| set_up()));
                time += time_batch(&mut inputs, &mut job);
                inputs.clear();
                runs -= count;
            }
            time
        });
    }

    /// [`iter_batched_ref`](Self::iter_batched_ref), for a job that takes its input by value. Dropping
    /// what the job returns is not timed.
    pub fn iter_batched<I, O>(self, mut set_up: impl FnMut() -> I, mut job: impl FnMut(I) -> O) {
        self.iter_batched_ref(
            || (Some(set_up()), None),
            |(input, output)| *output = input.take().map(&mut job),
        );
    }

    fn serve(mut self, time: &mut dyn FnMut(u64, u64) -> Duration) {
        self.0.take().expect("a timer is used only once").serve_times(time);
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        assert!(self.0.is_none() || thread::panicking(), "a job must call a method of its `Timer`");
    }
}

#[inline(never)]
fn time_runs(runs: u64, job: &mut dyn FnMut()) -> Duration {
    let (job, start) = (black_box(job), Instant::now());
    (0..runs).for_each(|_| job());
    start.elapsed()
}

#[inline(never)]
fn time_batch<I>(inputs: &mut [I], job: &mut dyn FnMut(&mut I)) -> Duration {
    let (job, start) = (black_box(job), Instant::now());
    inputs.iter_mut().for_each(job);
    start.elapsed()
}
