//! Times one subject in turns with the baseline. A *turn* is one sample of each.
//!
//! Both run in processes of their own, because a heap that other subjects have used changes what
//! `realloc` costs. A shared machine's speed drifts by more than the subjects differ, so only times
//! from the same turn are compared, and the speed is the median of those ratios.

use alloc::string::String;
use alloc::vec::Vec;
use std::time::{Duration, Instant};

use criterion::Bencher;

use super::arguments;
use super::timer::MAX_BATCH;
use super::worker::Worker;

/// The fewest turns that a speed is based on. It is criterion's smallest sample size.
const MIN_TURNS: usize = 10;
/// Heap addresses differ from one process to the next, and speed varies with them. So the workers are
/// replaced after this many turns.
const TURNS_PER_PROCESS: usize = 4;
/// The length of the turns that we add when criterion has taken too few samples.
const EXTRA_TURN_LENGTH: Duration = Duration::from_millis(10);

/// A subject's speed, as a multiple of the baseline's: above 1 is faster.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Speed {
    /// The median ratio over the turns, in each of which the subject and the baseline were both timed.
    pub ratio: f64,
    /// That median's 95% confidence interval.
    pub interval: [f64; 2],
    /// The median time of one run of the baseline, in nanoseconds.
    pub baseline_nanos: f64,
}

pub(super) struct Turns<'a> {
    /// The workers' tasks: the baseline's and then the subject's, or just one if the subject is the
    /// baseline.
    tasks: &'a [String],
    workers: Vec<Worker>,
    /// When the workers will have run for as long as they took to start. They are not replaced earlier,
    /// so that start-up takes at most about half of the time.
    replaceable_at: Instant,
    /// How many inputs a job with a set-up prepares at a time. The first warm-up settles it. It is the
    /// same for both workers, because each batch costs a reading of the clock.
    batch: Option<u64>,
    /// How many turns there have been, including those that were discarded.
    taken: usize,
    /// How many runs the last turn had. criterion doubles this during its warm-up, and then keeps it
    /// fixed.
    runs: u64,
    /// How long the last turn took in all, with any set-up.
    length: Duration,
    /// For each turn with that many runs, the nanoseconds of one run of the baseline and of the
    /// subject.
    kept: Vec<[f64; 2]>,
}

impl<'a> Turns<'a> {
    pub(super) fn new(tasks: &'a [String]) -> Self {
        Self {
            tasks,
            workers: Vec::new(),
            replaceable_at: Instant::now(),
            batch: None,
            taken: 0,
            runs: 0,
            length: Duration::ZERO,
            kept: Vec::new(),
        }
    }

    pub(super) fn sample(&mut self, bencher: &mut Bencher<'_>) {
        // Workers start outside `iter_custom`, because criterion plans its samples from that call's
        // wall time.
        self.prepare_workers();
        bencher.iter_custom(|runs| self.take(runs));
    }

    /// Whether criterion ran the subject, which it does not under a filter or `--list`.
    pub(super) fn has_run(&self) -> bool {
        self.taken != 0
    }

    /// `None` if criterion took no samples, as under `--test` and `--profile-time`.
    pub(super) fn speed(mut self) -> Option<Speed> {
        // Under `--quick` criterion doubles the runs for each sample, so few turns are kept. Add more.
        if arguments::samples_quickly() {
            let turns_that_fit = EXTRA_TURN_LENGTH.div_duration_f64(self.length);
            let runs = (self.runs as f64 * turns_that_fit).ceil() as u64;
            while self.kept.len() < MIN_TURNS {
                self.prepare_workers();
                self.take(runs);
            }
        }
        (self.kept.len() >= MIN_TURNS).then(|| Speed::of(&self.kept))
    }

    /// Starts the workers or replaces them when that is due, and warms up any that are cold.
    fn prepare_workers(&mut self) {
        let is_due = self.kept.len().is_multiple_of(TURNS_PER_PROCESS);
        if self.taken == 0 || is_due && Instant::now() >= self.replaceable_at {
            let start = Instant::now();
            self.workers.clear();
            self.workers.extend(self.tasks.iter().map(|task| Worker::start(task)));
            self.replaceable_at = Instant::now() + start.elapsed();
        } else if self.taken != 1 {
            return;
        }
        // Skip the warm-up before the first turn. Under `--test` that turn is the only one, and must be
        // quick.
        if self.taken != 0 {
            let batch = self.workers.iter_mut().map(warm_up).min();
            self.batch = self.batch.or(batch);
        }
    }

    /// Takes one turn of `runs` runs each, and returns the subject's time. The two alternate in going
    /// first.
    fn take(&mut self, runs: u64) -> Duration {
        // Discard the earlier turns if they had another number of runs, or if there was only the cold
        // first one.
        if core::mem::replace(&mut self.runs, runs) != runs || self.taken == 1 {
            self.kept.clear();
        }
        let (start, count) = (Instant::now(), self.workers.len());
        let mut times = [Duration::ZERO; 2];
        for index in (0..count).cycle().skip(self.taken % count).take(count) {
            times[index] = self.workers[index].time(runs, self.batch.unwrap_or(1));
        }
        self.length = start.elapsed();
        let own = times[count - 1];
        self.kept.push([times[0], own].map(|time| time.as_nanos() as f64 / runs.max(1) as f64));
        self.taken += 1;
        own
    }
}

/// Runs the job for a while, so that a new process faults its heap in and glibc settles its thresholds.
///
/// Returns a batch that takes a few milliseconds with its set-up, and so cannot fill much memory.
fn warm_up(worker: &mut Worker) -> u64 {
    let mut runs = 1;
    loop {
        let (start, batch) = (Instant::now(), runs.min(MAX_BATCH));
        worker.time(runs, batch);
        if start.elapsed() >= Duration::from_millis(if runs == 1 { 20 } else { 2 }) {
            return batch;
        }
        runs *= 2;
    }
}

impl Speed {
    fn of(turns: &[[f64; 2]]) -> Self {
        let sorted = |value: fn(&[f64; 2]) -> f64| {
            let mut values = Vec::from_iter(turns.iter().map(value));
            values.sort_by(f64::total_cmp);
            values
        };
        let median =
            |values: &[f64]| (values[(turns.len() - 1) / 2] + values[turns.len() / 2]) / 2.0;
        let ratios = sorted(|[baseline, own]| baseline / own);
        // The interval is the sign test's: the number of turns below the true median is binomial,
        // whatever the distribution of the times.
        let count = turns.len() as f64;
        let left_out = ((count - 1.0 - 1.96 * count.sqrt()) / 2.0) as usize;
        Self {
            ratio: median(&ratios),
            interval: [ratios[left_out], ratios[turns.len() - 1 - left_out]],
            baseline_nanos: median(&sorted(|[baseline, _]| *baseline)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The ranks are those of the sign test's tables.
    #[test]
    fn the_interval_is_the_sign_tests() {
        for (count, ranks) in [(10, [2.0, 9.0]), (12, [3.0, 10.0]), (100, [40.0, 61.0])] {
            let turns = Vec::from_iter((1..=count).rev().map(|rank| [f64::from(rank), 1.0]));
            let speed = Speed::of(&turns);
            assert_eq!((speed.ratio, speed.interval), (f64::from(count + 1) / 2.0, ranks));
        }
    }
}
