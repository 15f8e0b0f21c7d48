//! The subjects of one workload, and their run under criterion.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::any::type_name;
use core::fmt;
use std::sync::{Mutex, PoisonError};

use criterion::{Criterion, SamplingMode, Throughput};

use super::turns::Turns;
use super::worker::{self, Worker};
use super::{Counts, Family, Go, Outcome, Row, Speed, Std, Timer, Workload};
use crate::GrowthPolicy;
use crate::allocator::ConstAllocator;
use crate::policy::{Era, Go1_22, Named, Runtime};

/// One workload on several *subjects*, which are the vectors or jobs to compare. Each subject is the
/// criterion benchmark `NAME/SUBJECT`.
///
/// Every subject is timed in fresh processes of the benchmark's program, taking turns with the first
/// subject, the baseline. Those processes run `main` again up to this comparison, and skip criterion's
/// benchmarks on the way. What they print is shown only if they fail.
#[must_use = "a comparison does nothing until it is run"]
pub struct Comparison<'a, W> {
    name: String,
    make_workload: Box<dyn FnOnce() -> W + 'a>,
    subjects: Vec<Subject<'a, W>>,
    throughput: Option<Throughput>,
}

type Job<'a, W> = Box<dyn FnOnce(&W, Timer) + 'a>;

struct Subject<'a, W> {
    name: String,
    job: Job<'a, W>,
    count: Option<fn(&W) -> Counts>,
    runtime_policy: Option<Named>,
}

impl<'a, W: Workload + 'a> Comparison<'a, W> {
    /// Compares std's `Vec`, the baseline, with `GoVec` and with any subjects that are added.
    pub fn new(name: impl Into<String>, workload: W) -> Self {
        Self::lazy(name, || workload)
    }

    /// [`new`](Self::new), for a workload that takes long to make. `make` is called only in the
    /// processes that run the workload, and is not timed.
    pub fn lazy(name: impl Into<String>, make: impl FnOnce() -> W + 'a) -> Self {
        Self::of_jobs(name, make).family::<Std>("Vec").family::<Go>("GoVec")
    }

    /// Adds `GoVec` with this policy, under its type's name.
    pub fn policy<P: GrowthPolicy + 'static>(self) -> Self {
        self.family::<Go<P>>(label::<P>())
    }

    /// Adds `GoVec` with a [`Named`] policy, which is chosen at run time.
    pub fn named_policy(self, policy: Named) -> Self {
        let mut this = self.family::<Go<Runtime>>(policy.to_string());
        this.subjects.last_mut().expect("a subject was just added").runtime_policy = Some(policy);
        this
    }

    /// Adds `GoVec` on this allocator, under its type's name.
    pub fn allocator<A: ConstAllocator + Send + 'static>(self) -> Self {
        self.family::<Go<Go1_22, A>>(label::<A>())
    }

    /// Adds any vector: `Go<Policy, Allocator>`, or another crate's from [`family!`](super::family).
    pub fn family<F: Family>(self, name: impl Into<String>) -> Self {
        let job = |workload: &W, timer: Timer| timer.iter(|| workload.run::<F>());
        self.add(name.into(), Box::new(job), Some(Counts::of::<F>))
    }
}

impl<'a, W> Comparison<'a, W> {
    /// A comparison with no subjects yet, for [jobs](Self::job) on the input that `make` returns.
    pub fn of_jobs(name: impl Into<String>, make: impl FnOnce() -> W + 'a) -> Self {
        let make_workload = Box::new(make);
        Self { name: name.into(), make_workload, subjects: Vec::new(), throughput: None }
    }

    /// Adds a subject that a [`Family`] cannot express. It gets a speed, and no counts.
    ///
    /// `job` sets up what it needs, and passes the part to be timed to [`Timer::iter`].
    pub fn job(self, name: impl Into<String>, job: impl FnOnce(&W, Timer) + 'a) -> Self {
        self.add(name.into(), Box::new(job), None)
    }

    /// Sets how much data one run handles, for criterion's own report.
    pub fn throughput(self, throughput: Throughput) -> Self {
        Self { throughput: Some(throughput), ..self }
    }

    fn add(mut self, name: String, job: Job<'a, W>, count: Option<fn(&W) -> Counts>) -> Self {
        let name = unique(&name, |name| self.subjects.iter().any(|other| other.name == name));
        self.subjects.push(Subject { name, job, count, runtime_policy: None });
        self
    }

    /// Times the subjects that criterion's command line selects, runs each once more for its
    /// [`Counts`], and prints the table.
    ///
    /// # Panics
    /// If the workload panics.
    pub fn run(self, criterion: &mut Criterion) -> Outcome {
        let countable = self.subjects.iter().filter(|subject| subject.count.is_some());
        let countable = Vec::from_iter(countable.map(|subject| subject.name.clone()));
        let mut outcome = self.time(criterion);
        for row in outcome.rows.iter_mut().filter(|row| countable.contains(&row.subject)) {
            row.counts = Some(Worker::start(&task("count", &outcome.name, &row.subject)).counts());
        }
        if !outcome.rows.is_empty() {
            std::println!("{outcome}");
        }
        outcome
    }

    /// [`run`](Self::run) without the counts and the table, for a report of your own.
    pub fn time(mut self, criterion: &mut Criterion) -> Outcome {
        // A worker finds its task by name, so no two comparisons may share one.
        static NAMES: Mutex<Vec<String>> = Mutex::new(Vec::new());
        let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
        self.name = unique(&self.name, |name| names.iter().any(|other| other == name));
        names.push(self.name.clone());
        drop(names);

        let name = self.name.clone();
        let rows = match worker::own_task() {
            None => self.time_subjects(criterion),
            Some(own_task) => {
                self.run_task_and_exit(&own_task);
                Vec::new()
            }
        };
        Outcome { name, rows }
    }

    fn time_subjects(self, criterion: &mut Criterion) -> Vec<Row> {
        let mut group = criterion.benchmark_group(&self.name);
        // With flat sampling every sample has the same number of runs. So turns can be compared with
        // each other, and told apart from the warm-up, whose number of runs keeps doubling.
        group.sampling_mode(SamplingMode::Flat);
        if let Some(throughput) = self.throughput {
            group.throughput(throughput);
        }
        let row = |subject: &Subject<'_, W>, speed| Row {
            subject: subject.name.clone(),
            speed,
            counts: None,
        };
        let mut rows = Vec::new();
        for (index, subject) in self.subjects.iter().enumerate() {
            let baseline = &self.subjects[0];
            let tasks = [baseline, subject].map(|subject| task("time", &self.name, &subject.name));
            let mut turns = Turns::new(if index == 0 { &tasks[..1] } else { &tasks });
            group.bench_function(&subject.name, |bencher| turns.sample(bencher));
            if !turns.has_run() {
                continue;
            }
            let speed = turns.speed();
            if rows.is_empty() && index != 0 {
                // criterion's filter left the baseline out, but it was timed beside this subject.
                let even = speed.map(|speed| Speed { ratio: 1.0, interval: [1.0; 2], ..speed });
                rows.push(row(baseline, even));
            }
            rows.push(row(subject, speed));
        }
        rows
    }

    /// In a worker process: if its task belongs to this comparison, does the task and exits.
    fn run_task_and_exit(self, own_task: &str) {
        let is_own = |verb, subject: &str| own_task == task(verb, &self.name, subject);
        let mut subjects = self.subjects.into_iter();
        let has_task = |subject: &Subject<'_, W>| {
            is_own("time", &subject.name) || is_own("count", &subject.name)
        };
        let Some(subject) = subjects.find(has_task) else { return };
        if let Some(policy) = subject.runtime_policy {
            Runtime::set(policy);
        }
        let workload = (self.make_workload)();
        match subject.count.filter(|_| is_own("count", &subject.name)) {
            Some(count) => worker::answer_counts(count(&workload)),
            None => (subject.job)(&workload, Timer(())),
        }
        drop(workload);
        std::process::exit(0)
    }
}

impl<W> fmt::Debug for Comparison<'_, W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Comparison").field("name", &self.name).finish_non_exhaustive()
    }
}

/// The name by which a worker process finds its task. `verb` is "time" or "count".
fn task(verb: &str, comparison: &str, subject: &str) -> String {
    format!("{verb} {comparison}/{subject}")
}

/// `name`, with a number after it if it is taken.
fn unique(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut candidates = [name.into()].into_iter().chain((2..).map(|n| format!("{name} #{n}")));
    candidates.find(|name: &String| !is_taken(name)).expect("there is no end of numbers")
}

/// A type's name without its modules.
fn label<T>() -> String {
    let is_boundary = |letter: char| !(letter.is_alphanumeric() || "_:".contains(letter));
    let paths = type_name::<T>().split_inclusive(is_boundary);
    let label = String::from_iter(paths.filter_map(|path| path.rsplit("::").next()));
    // A Go policy is labelled with its whole range of releases. `Go1_17` is an alias of `Go1_16`, so
    // the type's name alone may not be the one that the user wrote.
    let era = Era::ALL.iter().find(|era| label == format!("{era:?}"));
    era.map_or(label, |era| {
        format!("Go1_{} to Go1_{}", era.releases().start(), era.releases().end())
    })
}
