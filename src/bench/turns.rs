//! One subject's samples, each taken beside one of the baseline's.
//!
//! Both run in processes of their own, since a heap that other subjects have used changes what `realloc`
//! costs. A shared machine's speed drifts by more than the subjects differ, so the two take turns, and
//! the speed is the median of the turns' ratios.

use alloc::string::String;
use alloc::vec::Vec;
use std::time::{Duration, Instant};

use criterion::Bencher;

use super::worker::Worker;

/// As many as criterion's fewest samples.
const FEWEST_TURNS: usize = 10;
/// Addresses differ from one process to the next, and speed with them, so a subject gets several.
const TURNS_PER_PROCESS: usize = 4;
/// How long a turn is when criterion has not said.
const TURN: Duration = Duration::from_millis(10);

/// A subject's speed, as a multiple of the baseline's: above 1 is faster.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Speed {
    /// The median over the turns.
    pub ratio: f64,
    /// That median's 95% confidence interval.
    pub interval: [f64; 2],
    /// The median time of one run of the baseline, in nanoseconds.
    pub baseline_nanos: f64,
}

pub(super) struct Turns<'a> {
    /// The baseline's, unless the subject is the baseline, and then the subject's.
    tasks: &'a [String],
    workers: Vec<Worker>,
    /// When the workers have served for as long as they took to start.
    paid_off_at: Instant,
    /// How many turns there have been, with those that were dropped.
    taken: usize,
    /// How many runs the last turn had. criterion's warm-up doubles them, and its samples do not.
    runs: u64,
    /// The nanoseconds of one run of the baseline and of the subject, in each turn of that many runs.
    kept: Vec<[f64; 2]>,
}

impl<'a> Turns<'a> {
    pub(super) fn new(tasks: &'a [String]) -> Self {
        let (workers, kept) = (Vec::new(), Vec::new());
        Self { tasks, workers, paid_off_at: Instant::now(), taken: 0, runs: 0, kept }
    }

    pub(super) fn sample(&mut self, bencher: &mut Bencher<'_>) {
        // This is outside `iter_custom`, whose wall time criterion calibrates on.
        self.prepare_workers();
        bencher.iter_custom(|runs| self.take(runs));
    }

    /// Whether criterion ran the subject, which it does not under a filter or `--list`.
    pub(super) fn has_run(&self) -> bool {
        self.taken != 0
    }

    /// `None` if criterion only ran the subject once, as it does for `--test`.
    pub(super) fn speed(mut self) -> Option<Speed> {
        let [_, nanos] = *self.kept.last().filter(|_| self.taken > 1)?;
        // `--quick` takes each sample with twice the runs of the one before.
        if self.kept.len() < FEWEST_TURNS {
            let runs = (TURN.as_nanos() as f64 / nanos).ceil() as u64;
            while self.kept.len() < FEWEST_TURNS {
                self.prepare_workers();
                self.take(runs);
            }
        }
        Some(Speed::of(&self.kept))
    }

    fn prepare_workers(&mut self) {
        let is_due = self.kept.len().is_multiple_of(TURNS_PER_PROCESS);
        if self.taken == 0 || is_due && Instant::now() >= self.paid_off_at {
            let start = Instant::now();
            self.workers.clear();
            for task in self.tasks {
                let mut worker = Worker::start(task);
                // This waits for the workload's set-up.
                worker.time(0);
                self.workers.push(worker);
            }
            self.paid_off_at = Instant::now() + start.elapsed();
        } else if self.taken != 1 {
            return;
        }
        // The first turn may be the only one, of a test that must not take long.
        if self.taken != 0 {
            self.workers.iter_mut().for_each(warm_up);
        }
    }

    fn take(&mut self, runs: u64) -> Duration {
        // The first turn was cold.
        if core::mem::replace(&mut self.runs, runs) != runs || self.taken == 1 {
            self.kept.clear();
        }
        let count = self.workers.len();
        let mut times = [Duration::ZERO; 2];
        for index in (0..count).cycle().skip(self.taken % count).take(count) {
            times[index] = self.workers[index].time(runs);
        }
        let own = times[count - 1];
        self.kept.push([times[0], own].map(|time| time.as_nanos() as f64 / runs.max(1) as f64));
        self.taken += 1;
        own
    }
}

/// A new process has yet to fault its heap in, and glibc to settle its thresholds.
fn warm_up(worker: &mut Worker) {
    let mut runs = 1;
    while worker.time(runs) < Duration::from_millis(if runs == 1 { 20 } else { 2 }) {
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
        // How many turns lie below the true median is binomial, whatever the times' distribution.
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
