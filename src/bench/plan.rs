//! Runs a comparison: under criterion in the benchmark's first process, and one task of it in a worker.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use std::sync::Once;
use std::time::{Duration, Instant};
use std::{eprintln, println};

use criterion::measurement::WallTime;
use criterion::{Bencher, BenchmarkGroup, BenchmarkId, Criterion, SamplingMode, Throughput};

use super::names::{claim, unique};
use super::record::CountedRun;
use super::turns::Turns;
use super::worker::Worker;
use super::worker::task::{self, Parent};
use super::{Outcome, Row, Speed, Summary, Timer, arguments, files};
use crate::policy::{Named, Runtime};

/// A run's longest growth is noisy, so it is the median of up to this many runs.
const MAX_COUNTED_RUNS: usize = 9;
/// No more counted runs start after this long.
const COUNTING_TIME: Duration = Duration::from_millis(300);

/// The size of a sweep's workload, or `None` for the one workload of any other comparison.
type Size = Option<usize>;
type Job<'a, W> = Box<dyn FnOnce(&W, Timer) + 'a>;
type Make<'a, W> = Box<dyn FnOnce(Size) -> W + 'a>;

pub(super) struct Plan<'a, W> {
    pub(super) name: String,
    sizes: Vec<Size>,
    make_workload: Make<'a, W>,
    /// The first is the baseline.
    subjects: Vec<Subject<'a, W>>,
    pub(super) throughput: Box<dyn Fn(Size) -> Option<Throughput> + 'a>,
    pub(super) may_time: bool,
}

pub(super) struct Subject<'a, W> {
    pub(super) name: String,
    pub(super) job: Job<'a, W>,
    pub(super) count: Option<fn(&W) -> CountedRun>,
    pub(super) runtime_policy: Option<Named>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    Speeds,
    /// The counts and the table too.
    Everything,
}

impl<'a, W> Plan<'a, W> {
    pub(super) fn new(name: String, sizes: Vec<Size>, make_workload: Make<'a, W>) -> Self {
        Self {
            name,
            sizes,
            make_workload,
            subjects: Vec::new(),
            throughput: Box::new(|_| None),
            may_time: !cfg!(feature = "stats"),
        }
    }

    pub(super) fn add(&mut self, subject: Subject<'a, W>) {
        let is_taken = |name: &str| self.subjects.iter().any(|other| other.name == name);
        self.subjects.push(Subject { name: unique(&subject.name, is_taken), ..subject });
    }

    /// Returns an outcome for each size at which any subject ran.
    pub(super) fn run(mut self, criterion: &mut Criterion, wanted: Wanted) -> Summary {
        // A worker finds its task by name.
        self.name = claim(&self.name, None);
        let mut summary = Summary::new(&self.name, []);
        if let Some(own_task) = task::own() {
            self.do_task(&own_task);
        } else if !self.may_time && arguments::measures() {
            // criterion would print the times and save them as a baseline, so it must not see them.
            warn_of_counters();
        } else {
            summary = Summary::new(&self.name, self.measure(criterion, wanted));
            report(&summary, wanted);
        }
        summary
    }

    fn measure(&self, criterion: &mut Criterion, wanted: Wanted) -> Vec<Outcome> {
        let mut group = criterion.benchmark_group(&self.name);
        // With flat sampling every sample has the same number of runs. So turns can be compared with
        // each other, and told apart from the warm-up, whose number of runs keeps doubling.
        group.sampling_mode(SamplingMode::Flat);
        let mut outcomes = Vec::new();
        for &size in &self.sizes {
            if let Some(throughput) = (self.throughput)(size) {
                group.throughput(throughput);
            }
            let mut rows = Vec::new();
            for (subject, speed) in self.time_subjects(&mut group, size) {
                let name = subject.name.clone();
                let mut row = Row { subject: name, speed, counts: None, longest_growth: None };
                if wanted == Wanted::Everything && subject.count.is_some() {
                    self.count(subject, size, &mut row);
                }
                rows.push(row);
            }
            outcomes.push(Outcome { name: self.name.clone(), size, rows });
        }
        outcomes
    }

    /// The subjects that criterion chose, after the baseline, and their speeds.
    fn time_subjects(
        &self,
        group: &mut BenchmarkGroup<'_, WallTime>,
        size: Size,
    ) -> Vec<(&Subject<'a, W>, Option<Speed>)> {
        let mut speeds = Vec::new();
        for (index, subject) in self.subjects.iter().enumerate() {
            let baseline = &self.subjects[0];
            let tasks = [baseline, subject].map(|subject| task::timing(&self.id(subject, size)));
            let mut turns = Turns::new(if index == 0 { &tasks[..1] } else { &tasks });
            // As a trait object, so that criterion's sampling is not compiled again for each workload.
            let sample: &mut dyn FnMut(&mut Bencher<'_>) = &mut |bencher| turns.sample(bencher);
            match size {
                Some(size) => group.bench_function(BenchmarkId::new(&subject.name, size), sample),
                None => group.bench_function(&subject.name, sample),
            };
            if !turns.has_run() {
                continue;
            }
            let mut speed = turns.speed();
            // A `Criterion` that ignores the command line has measured, whatever that says.
            if !self.may_time && speed.take().is_some() {
                warn_of_counters();
            }
            if speeds.is_empty() && index != 0 {
                // criterion's filter left the baseline out, but it was timed beside this subject.
                let even = speed.map(|speed| Speed { ratio: 1.0, interval: [1.0; 2], ..speed });
                speeds.push((baseline, even));
            }
            speeds.push((subject, speed));
        }
        speeds
    }

    /// Adds the subject's counts to its row, from a worker of their own.
    fn count(&self, subject: &Subject<'a, W>, size: Size, row: &mut Row) {
        let mut worker = Worker::start(&task::counting(&self.id(subject, size)));
        let start = Instant::now();
        let (counts, first_growth) = worker.count();
        row.counts = Some(counts);
        if row.speed.is_some() {
            let mut growths = Vec::from([first_growth]);
            while growths.len() < MAX_COUNTED_RUNS && start.elapsed() < COUNTING_TIME {
                growths.push(worker.count().1);
            }
            growths.sort_unstable();
            row.longest_growth = growths[(growths.len() - 1) / 2];
        }
    }

    /// criterion's ID of a benchmark.
    fn id(&self, subject: &Subject<'a, W>, size: Size) -> String {
        let size = size.map_or(String::new(), |size| format!("/{size}"));
        format!("{}/{}{size}", self.name, subject.name)
    }

    /// In a worker: if its task belongs to this comparison, does the task and leaves `main`.
    fn do_task(mut self, own_task: &str) {
        let Some((_, id)) = own_task.split_once(' ') else { return };
        let indices = || 0..self.subjects.len();
        let mut cases = self.sizes.iter().flat_map(|&size| indices().map(move |at| (size, at)));
        let is_own = |&(size, index): &(Size, usize)| self.id(&self.subjects[index], size) == id;
        let Some((size, index)) = cases.find(is_own) else { return };
        let (subject, parent) = (self.subjects.swap_remove(index), Parent::connect());
        if let Some(policy) = subject.runtime_policy {
            Runtime::set(policy);
        }
        let workload = (self.make_workload)(size);
        match subject.count.filter(|_| own_task == task::counting(id)) {
            Some(count) => parent.serve_counts(|| count(&workload)),
            None => (subject.job)(&workload, Timer::new(parent)),
        }
        drop(workload);
        task::leave_main();
    }
}

/// Saves the figures, and prints them if that is wanted.
fn report(summary: &Summary, wanted: Wanted) {
    // A run without speeds must not replace the files of one that had them.
    let chart = summary.has_speeds().then(|| files::save(summary)).flatten();
    if wanted == Wanted::Speeds {
        return;
    }
    if summary.has_speeds() && summary.has_sizes() {
        println!("{summary}");
    } else {
        summary.outcomes.iter().for_each(|outcome| println!("{outcome}"));
    }
    if let Some(chart) = chart {
        println!("Chart: {}\n", chart.display());
    }
}

fn warn_of_counters() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        eprintln!(
            "warning: govec's comparisons give no speeds, because its feature `stats` is on, and the \
            counters slow down GoVec but not Vec. Build without `stats`, `profile` and `--all-features`: \
            `cargo tree -e features -i govec` shows what turns it on. `-- --test` still gives the counts."
        );
    });
}
