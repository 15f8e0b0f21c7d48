//! What the benchmarks share: subjects, the push grid, timing under criterion, and tables.

#![allow(dead_code, reason = "each benchmark uses a part")]

pub mod arguments;
pub mod chart;
pub mod grid;
mod pair;
pub mod real_go;
pub mod report;
pub mod subjects;
mod worker;

use std::cell::LazyCell;
use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput};
use govec_testkit::process;

pub use self::arguments::is_full_run;
use self::pair::Pair;
use self::report::Report;
use self::subjects::Subject;

/// A job that is written once and runs on every subject.
pub trait Workload {
    /// Does the job once, from empty vectors to their drop.
    fn run<S: Subject>(&self);
}

/// The subjects of one benchmark. The first is the baseline of the ratios.
pub trait Lineup {
    fn add<'a, W: Workload>(row: &mut Row<'a>, workload: &'a dyn Fn() -> &'a W);
}

pub struct Bench {
    /// `None` in a cell's own process.
    criterion: Option<Criterion>,
    /// How many elements a run appends, for the rows that follow.
    pub elements: Option<usize>,
    pub report: Report,
}

type Job<'a> = Box<dyn FnMut() + 'a>;

/// One job on several subjects: each a column, and how to set its job up.
#[derive(Default)]
pub struct Row<'a>(Vec<(String, Box<dyn FnOnce() -> Job<'a> + 'a>)>);

impl<'a> Row<'a> {
    pub fn add<S: Subject, W: Workload>(&mut self, column: &str, workload: &'a dyn Fn() -> &'a W) {
        self.add_with(column, move || {
            let workload = workload();
            move || workload.run::<S>()
        });
    }

    /// `set_up` runs only in the cell's own processes, and is not timed.
    pub fn add_with<J: FnMut() + 'a>(&mut self, column: &str, set_up: impl FnOnce() -> J + 'a) {
        self.0.push((column.into(), Box::new(move || Box::new(set_up()))));
    }
}

impl Bench {
    /// Spends about `millis` on each cell's samples, unless the command line says otherwise.
    pub fn new(millis: u64) -> Self {
        let criterion = process::role().is_none().then(|| {
            arguments::raise_small_sample_size();
            Criterion::default()
                .sample_size(pair::SAMPLES)
                .measurement_time(Duration::from_millis(millis))
                .warm_up_time(Duration::from_millis(millis / 10))
                .nresamples(2000)
                .configure_from_args()
        });
        Self { criterion, elements: None, report: Report::default() }
    }

    /// Times a workload on a lineup. `make` runs only in the cells' own processes.
    pub fn time<L: Lineup, W: Workload>(&mut self, name: &str, make: impl FnOnce() -> W) {
        let workload = LazyCell::new(make);
        let (get, mut row) = (|| &*workload, Row::default());
        L::add(&mut row, &get);
        self.time_row(name, row);
    }

    /// Makes each cell the criterion benchmark ROW/COLUMN.
    pub fn time_row(&mut self, name: &str, Row(cells): Row<'_>) {
        let id = |column: &str| format!("{name}/{column}");
        let Some(criterion) = &mut self.criterion else {
            let role = process::role();
            if let Some((_, set_up)) = cells.into_iter().find(|cell| Some(id(&cell.0)) == role) {
                worker::serve(set_up());
            }
            return;
        };
        let mut group = criterion.benchmark_group(name);
        group.sampling_mode(SamplingMode::Flat);
        if let Some(elements) = self.elements {
            group.throughput(Throughput::Elements(elements as u64));
        }
        let baseline = &cells[0].0;
        for (column, _) in &cells {
            let mut pair = Pair::new(id(column), (column != baseline).then(|| id(baseline)));
            group.bench_function(column, |bencher| pair.sample(bencher));
            if let Some([peer, own]) = pair.cells() {
                self.report.record(name, baseline, peer);
                self.report.record(name, column, own);
            }
        }
    }

    /// Ends criterion's part, which writes the index of its HTML report.
    pub fn finish(self) -> Report {
        self.criterion.inspect(Criterion::final_summary);
        self.report
    }
}
