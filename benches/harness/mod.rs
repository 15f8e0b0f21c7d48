//! What the benchmarks share: subjects, the push grid, timing and tables.
//!
//! Each cell runs in processes of its own, since a heap that other cells have used changes what
//! `realloc` costs. A shared machine's speed drifts by more than the subjects differ, so the cells
//! of a row take turns, and each sample is set against the baseline's from the same turn.

#![allow(dead_code, reason = "each benchmark uses a part")]

pub mod chart;
pub mod grid;
pub mod real_go;
pub mod report;
pub mod subjects;
mod worker;

use std::cell::LazyCell;
use std::time::Duration;

use clap::Parser;
use govec_testkit::process;
use regex_lite::Regex;

use self::report::{Cell, Report, median};
use self::subjects::Subject;
use self::worker::Worker;

/// A job that is written once and runs on every subject.
pub trait Workload {
    /// Does the job once, from empty vectors to their drop.
    fn run<S: Subject>(&self);
}

/// The subjects of one benchmark. The first is the baseline of the ratios.
pub trait Lineup {
    fn add<'a, W: Workload>(row: &mut Row<'a>, workload: &'a dyn Fn() -> &'a W);
}

#[derive(Parser)]
pub struct Options {
    /// Time only the cells whose ROW/COLUMN matches this. A row's baseline is timed with any of them
    pub filter: Option<Regex>,
    /// The samples of each cell
    #[arg(long, default_value_t = 24, value_parser = clap::value_parser!(u16).range(1..))]
    sample_size: u16,
    /// The seconds to spend on each cell's samples
    #[arg(long)]
    measurement_time: Option<f64>,
    /// Run each cell once, as a smoke test
    #[arg(long)]
    test: bool,
    /// Name the cells, and time none
    #[arg(long)]
    list: bool,
    /// `cargo bench` passes this, and `cargo test` does not.
    #[arg(long, hide = true)]
    bench: bool,
}

impl Options {
    pub fn selects(&self, name: &str) -> bool {
        self.filter.as_ref().is_none_or(|filter| filter.is_match(name))
    }
}

/// Whether this is `cargo bench`, and not a smoke test.
pub fn is_full_run() -> bool {
    let options = Options::parse();
    options.bench && !options.test
}

/// Addresses differ from one process to the next, and speed with them, so a cell gets several.
const SAMPLES_PER_PROCESS: usize = 6;

pub struct Bench {
    options: Options,
    cell_time: Duration,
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
    /// Spends about `millis` on each cell, unless the command line says otherwise.
    pub fn new(millis: u64) -> Self {
        let options = Options::parse();
        let cell_time =
            options.measurement_time.map_or(Duration::from_millis(millis), Duration::from_secs_f64);
        Self { options, cell_time, report: Report::default() }
    }

    /// Times a workload on a lineup. `make` runs only in the cells' own processes.
    pub fn time<L: Lineup, W: Workload>(&mut self, name: &str, make: impl FnOnce() -> W) {
        let workload = LazyCell::new(make);
        let (get, mut row) = (|| &*workload, Row::default());
        L::add(&mut row, &get);
        self.time_row(name, row);
    }

    pub fn time_row(&mut self, name: &str, Row(cells): Row<'_>) {
        let id = |column: &str| format!("{name}/{column}");
        if let Some(role) = process::role() {
            if let Some((_, set_up)) = cells.into_iter().find(|(column, _)| id(column) == role) {
                worker::serve(set_up());
            }
            return;
        }
        let mut columns = Vec::from_iter(cells.iter().map(|(column, _)| &**column));
        if !columns.iter().any(|column| self.options.selects(&id(column))) {
            return;
        }
        let baseline = columns[0];
        columns.retain(|&column| column == baseline || self.options.selects(&id(column)));
        if self.options.list {
            return columns.iter().for_each(|column| println!("{}: benchmark", id(column)));
        }
        eprintln!("Timing {name}");
        let samples = self.sample(&Vec::from_iter(columns.iter().map(|column| id(column))));
        for (column, own) in columns.iter().zip(&samples) {
            let ratio = median(samples[0].iter().zip(own).map(|(baseline, own)| baseline / own));
            self.report.record(name, column, Cell { nanos: median(own.iter().copied()), ratio });
        }
    }

    /// For each cell, the nanoseconds of one run in each turn.
    fn sample(&self, ids: &[String]) -> Vec<Vec<f64>> {
        if !is_full_run() {
            return ids
                .iter()
                .map(|id| vec![Worker::start(id).nanos_per_run(Duration::ZERO)])
                .collect();
        }
        let turns = usize::from(self.options.sample_size);
        let (time, mut samples, mut workers) =
            (self.cell_time / turns as u32, vec![Vec::new(); ids.len()], Vec::new());
        for turn in 0..turns {
            if turn % SAMPLES_PER_PROCESS == 0 {
                workers.clear();
                workers.extend(ids.iter().map(|id| Worker::start(id)));
                workers.iter_mut().for_each(|worker| worker.warm_up(time));
            }
            for cell in (0..ids.len()).cycle().skip(turn).take(ids.len()) {
                samples[cell].push(workers[cell].nanos_per_run(time));
            }
        }
        samples
    }
}
