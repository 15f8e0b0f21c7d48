//! One cell's samples, each taken beside one of the baseline's.
//!
//! Both run in processes of their own, since a heap that other cells have used changes what `realloc`
//! costs. A shared machine's speed drifts by more than the subjects differ, so the two take turns, and
//! the table shows the median of the turns' ratios.

use std::time::Duration;

use criterion::Bencher;

use super::report::{Cell, median};
use super::worker::Worker;

pub const SAMPLES: usize = 12;
/// Addresses differ from one process to the next, and speed with them, so a cell gets several.
const SAMPLES_PER_PROCESS: usize = 4;

pub struct Pair {
    /// The baseline's, unless the cell is that itself, and then the cell's.
    ids: Vec<String>,
    workers: Vec<Worker>,
    /// How many runs criterion last asked for. Its warm-up doubles them, and its samples do not.
    runs: u64,
    /// The nanoseconds of a run of the baseline and of the cell, in each turn of that many runs.
    turns: Vec<[f64; 2]>,
}

impl Pair {
    pub fn new(cell: String, baseline: Option<String>) -> Self {
        let ids = baseline.into_iter().chain([cell]).collect();
        Self { ids, workers: Vec::new(), runs: 0, turns: Vec::new() }
    }

    pub fn sample(&mut self, bencher: &mut Bencher<'_>) {
        // Outside `iter_custom`, whose wall time criterion calibrates on.
        if self.turns.len().is_multiple_of(SAMPLES_PER_PROCESS) {
            self.workers.clear();
            self.workers.extend(self.ids.iter().map(|id| Worker::start(id)));
            if super::is_full_run() {
                self.workers.iter_mut().for_each(Worker::warm_up);
            }
        }
        bencher.iter_custom(|runs| self.turn(runs));
    }

    fn turn(&mut self, runs: u64) -> Duration {
        if std::mem::replace(&mut self.runs, runs) != runs {
            self.turns.clear();
        }
        let count = self.workers.len();
        let mut times = vec![Duration::ZERO; count];
        for index in (0..count).cycle().skip(self.turns.len()).take(count) {
            times[index] = self.workers[index].time(runs);
        }
        let own = times[count - 1];
        self.turns.push([times[0], own].map(|time| time.as_nanos() as f64 / runs as f64));
        own
    }

    /// The baseline's result and the cell's. `None` if criterion did not run the cell.
    pub fn cells(&self) -> Option<[Cell; 2]> {
        let cell = |side: usize| Cell {
            nanos: median(self.turns.iter().map(|turn| turn[side])),
            ratio: median(self.turns.iter().map(|turn| turn[0] / turn[side])),
        };
        (!self.turns.is_empty()).then(|| [0, 1].map(cell))
    }
}
