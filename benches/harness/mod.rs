//! What the benchmarks share: subjects, the push grid, timing and tables.

#![allow(dead_code, reason = "each benchmark uses a part")]

pub mod chart;
pub mod grid;
pub mod report;
pub mod subjects;

use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode};

use self::report::{Cell, Report};
use self::subjects::Subject;

/// A job that is written once and runs on every subject.
pub trait Workload {
    fn name(&self) -> String;

    /// Does the job once, from empty vectors to their drop.
    fn run<S: Subject>(&self);
}

/// The subjects of one benchmark. The first is the baseline of the ratios.
pub trait Lineup {
    fn time<'a>(row: &mut Row<'a>, workload: &'a impl Workload);
}

const SAMPLES: usize = 20;

/// Criterion, with each result kept for the closing table.
pub struct Bench {
    criterion: Criterion,
    pub report: Report,
}

impl Bench {
    /// Spends about `millis` on each cell, unless the command line says otherwise.
    pub fn new(millis: u64) -> Self {
        let criterion = Criterion::default()
            .sample_size(SAMPLES)
            .nresamples(2000)
            .warm_up_time(Duration::from_millis(millis / 8))
            .measurement_time(Duration::from_millis(millis))
            .configure_from_args();
        Self { criterion, report: Report::default() }
    }

    pub fn row(&mut self, name: String) -> Row<'_> {
        Row { bench: self, name, baseline: None }
    }

    pub fn time<L: Lineup>(&mut self, workload: &impl Workload) {
        L::time(&mut self.row(workload.name()), workload);
    }
}

/// One job on several subjects. A shared machine's speed drifts by more than the subjects differ,
/// so each sample is paired with one of the baseline, taken just before or just after it.
pub struct Row<'a> {
    bench: &'a mut Bench,
    name: String,
    baseline: Option<Box<dyn FnMut() + 'a>>,
}

impl<'a> Row<'a> {
    pub fn time<S: Subject>(&mut self, column: &str, workload: &'a impl Workload) {
        self.time_fn(column, Box::new(move || workload.run::<S>()));
    }

    pub fn time_fn(&mut self, column: &str, mut job: Box<dyn FnMut() + 'a>) {
        let (mut nanos, mut ratios) = (Vec::new(), Vec::new());
        let mut group = self.bench.criterion.benchmark_group(&self.name);
        group.sampling_mode(SamplingMode::Flat).bench_function(column, |bencher| {
            bencher.iter_custom(|runs| {
                let mut baseline = || self.baseline.as_mut().map(|job| repeat(job, runs));
                let before = if nanos.len() % 2 == 0 { baseline() } else { None };
                let own = repeat(&mut job, runs);
                nanos.push(own.as_secs_f64() * 1e9 / runs as f64);
                ratios
                    .push(before.or_else(baseline).map_or(1.0, |time| time.div_duration_f64(own)));
                own
            });
        });
        group.finish();
        // A cell that the command line filtered out has no samples.
        if let (Some(nanos), Some(ratio)) = (median_sample(nanos), median_sample(ratios)) {
            self.bench.report.record(&self.name, column, Cell { nanos, ratio });
        }
        self.baseline.get_or_insert(job);
    }
}

fn repeat(job: &mut dyn FnMut(), runs: u64) -> Duration {
    let start = Instant::now();
    (0..runs).for_each(|_| job());
    start.elapsed()
}

/// The calls before the last `SAMPLES` were criterion's warm-up.
fn median_sample(mut calls: Vec<f64>) -> Option<f64> {
    let mut samples = calls.split_off(calls.len().saturating_sub(SAMPLES));
    samples.sort_by(f64::total_cmp);
    samples.get(samples.len() / 2).copied()
}

/// Whether this is `cargo bench`, and not a smoke test by `cargo test` or `--test`.
pub fn is_full_run() -> bool {
    let has = |flag| std::env::args().any(|argument| argument == flag);
    has("--bench") && !has("--test") && !has("--list")
}
