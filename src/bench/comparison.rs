//! The subjects of one workload, and how they are added.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};
use core::any::type_name;
use core::fmt;
use core::marker::PhantomData;

use criterion::{Criterion, Throughput};

use super::plan::{Plan, Subject, Wanted};
use super::{Family, Go, Outcome, Std, Summary, Timer, Workload, counted};
use crate::GrowthPolicy;
use crate::allocator::ConstAllocator;
use crate::policy::{Era, Go1_22, Named, Runtime};

/// One workload on several *subjects*, which are the vectors or jobs to compare. Each subject is the
/// criterion benchmark `NAME/SUBJECT`, or in a [sweep](Comparison::sweep) `NAME/SUBJECT/SIZE`. The
/// figures are saved as `NAME/govec.json` in criterion's folder, which is `CRITERION_HOME`, or else
/// `criterion` in Cargo's target folder. Characters such as `/` in the name become `_` there. A run
/// that gives no speeds, as under `--list`, `--test`, `--profile-time` or `--load-baseline`, leaves the
/// files alone.
///
/// Every subject is timed in fresh processes of the benchmark's program, taking turns with the first
/// subject, the baseline. Those processes run `main` again up to this comparison, and skip criterion's
/// benchmarks on the way. Then they leave `main` by unwinding, or where a panic aborts, run it to its
/// end. The last 32 KiB that they print are shown if they fail. Their standard input is empty, except
/// on Linux if the benchmark's is a file, which each then reads from the start.
///
/// A process that has not ended after 5 s, plus the time that it took to start, is killed with a
/// warning. They all end if the benchmark is killed. They answer over a local socket: an abstract Unix
/// socket on Linux, and TCP on the loopback interface elsewhere.
///
/// With the feature `stats` nothing is timed, because the counters slow down `GoVec` and not `Vec`.
#[must_use = "a comparison does nothing until it is run"]
pub struct Comparison<'a, W, Kind = Single> {
    plan: Plan<'a, W>,
    kind: PhantomData<Kind>,
}

/// The kind of [`Comparison`] that has one workload.
#[derive(Debug)]
pub enum Single {}

/// The kind of [`Comparison`] that has a workload for each of several sizes.
#[derive(Debug)]
pub enum Sweep {}

impl<'a, W: Workload + 'a> Comparison<'a, W> {
    /// Compares std's `Vec`, the baseline, with `GoVec` and with any subjects that are added.
    pub fn new(name: impl Into<String>, workload: W) -> Self {
        Self::lazy(name, || workload)
    }

    /// [`new`](Self::new), for a workload that takes long to make. `make` is called only in the
    /// processes that run the workload, and is not timed.
    pub fn lazy(name: impl Into<String>, make: impl FnOnce() -> W + 'a) -> Self {
        Self::of_jobs(name, make).with_first_subjects()
    }
}

impl<'a, W> Comparison<'a, W> {
    /// A comparison with no subjects yet, for [jobs](Self::job) on the input that `make` returns.
    pub fn of_jobs(name: impl Into<String>, make: impl FnOnce() -> W + 'a) -> Self {
        Self { plan: Plan::new(name.into(), vec![None], Box::new(|_| make())), kind: PhantomData }
    }

    /// Sets how much data one run handles, for criterion's own report.
    pub fn throughput(mut self, throughput: Throughput) -> Self {
        self.plan.throughput = Box::new(move |_| Some(throughput.clone()));
        self
    }

    /// Times the subjects that criterion's command line selects, runs each some more for its
    /// [`Counts`](super::Counts) and its longest growth, and prints the table.
    ///
    /// # Panics
    /// If the workload panics.
    pub fn run(self, criterion: &mut Criterion) -> Outcome {
        self.finish(criterion, Wanted::Everything)
    }

    /// [`run`](Self::run) without the counts and the table, for a report of your own.
    pub fn time(self, criterion: &mut Criterion) -> Outcome {
        self.finish(criterion, Wanted::Speeds)
    }

    fn finish(self, criterion: &mut Criterion, wanted: Wanted) -> Outcome {
        let Summary { name, mut outcomes } = self.plan.run(criterion, wanted);
        outcomes.pop().unwrap_or(Outcome { name, size: None, rows: Vec::new() })
    }
}

impl<'a, W: Workload + 'a> Comparison<'a, W, Sweep> {
    /// Compares `Vec`, `GoVec` and any subjects that are added at each of `sizes`, from the smallest
    /// up. `make` makes the workload of a size, and is not timed.
    ///
    /// ```no_run
    /// use govec::bench::{Comparison, Family, Vector, Workload};
    /// use govec::policy::Java;
    ///
    /// struct Postings(usize);
    ///
    /// impl Workload for Postings {
    ///     fn run<F: Family>(&self) {
    ///         let mut postings = F::Vec::<usize>::new();
    ///         (0..self.0).for_each(|document| postings.push(document));
    ///         std::hint::black_box(&postings[..]);
    ///     }
    /// }
    ///
    /// fn postings(criterion: &mut criterion::Criterion) {
    ///     Comparison::sweep("postings", [100, 1000, 10_000], Postings).policy::<Java>().run(criterion);
    /// }
    /// ```
    pub fn sweep(
        name: impl Into<String>,
        sizes: impl IntoIterator<Item = usize>,
        make: impl Fn(usize) -> W + 'a,
    ) -> Self {
        let mut sizes = Vec::from_iter(sizes.into_iter().map(Some));
        sizes.sort_unstable();
        sizes.dedup();
        let make = move |size: Option<usize>| make(size.expect("a sweep has sizes"));
        let plan = Plan::new(name.into(), sizes, Box::new(make));
        Self { plan, kind: PhantomData }.with_first_subjects()
    }

    /// Sets how much data one run of each size handles, for criterion's own report.
    pub fn throughput(mut self, of_size: impl Fn(usize) -> Throughput + 'a) -> Self {
        self.plan.throughput = Box::new(move |size| size.map(&of_size));
        self
    }

    /// Times and counts the subjects and sizes that criterion's command line selects. It prints one
    /// table of speed against size, and draws it as `NAME/govec.svg` in criterion's folder.
    ///
    /// # Panics
    /// If the workload panics.
    pub fn run(self, criterion: &mut Criterion) -> Summary {
        self.plan.run(criterion, Wanted::Everything)
    }

    /// [`run`](Self::run) without the counts and the table, for a report of your own.
    pub fn time(self, criterion: &mut Criterion) -> Summary {
        self.plan.run(criterion, Wanted::Speeds)
    }
}

impl<'a, W: Workload + 'a, Kind> Comparison<'a, W, Kind> {
    fn with_first_subjects(self) -> Self {
        self.family::<Std>("Vec").family::<Go>("GoVec")
    }

    /// Adds `GoVec` with this policy, under its type's name.
    pub fn policy<P: GrowthPolicy + 'static>(self) -> Self {
        self.family::<Go<P>>(label::<P>())
    }

    /// Adds `GoVec` with a [`Named`] policy, which is chosen at run time.
    pub fn named_policy(mut self, policy: Named) -> Self {
        let subject = subject_of::<Go<Runtime>, W>(policy.to_string());
        self.plan.add(Subject { runtime_policy: Some(policy), ..subject });
        self
    }

    /// Adds `GoVec` on this allocator, under its type's name.
    pub fn allocator<A: ConstAllocator + Send + 'static>(self) -> Self {
        self.family::<Go<Go1_22, A>>(label::<A>())
    }

    /// Adds any vector: `Go<Policy, Allocator>`, or another crate's from [`family!`](super::family).
    pub fn family<F: Family>(mut self, name: impl Into<String>) -> Self {
        self.plan.add(subject_of::<F, W>(name.into()));
        self
    }
}

impl<'a, W, Kind> Comparison<'a, W, Kind> {
    /// Adds a subject that a [`Family`] cannot express. It gets a speed, and no counts.
    ///
    /// `job` sets up what it needs, and passes the part to be timed to the [`Timer`].
    pub fn job(mut self, name: impl Into<String>, job: impl FnOnce(&W, Timer) + 'a) -> Self {
        let (name, job) = (name.into(), Box::new(job));
        self.plan.add(Subject { name, job, count: None, runtime_policy: None });
        self
    }

    /// Times the subjects even with the feature `stats`, for our benchmark of what the counters cost.
    #[doc(hidden)]
    pub fn with_cost_of_counters(mut self) -> Self {
        self.plan.may_time = true;
        self
    }
}

impl<W, Kind> fmt::Debug for Comparison<'_, W, Kind> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Comparison").field("name", &self.plan.name).finish_non_exhaustive()
    }
}

fn subject_of<'a, F: Family, W: Workload + 'a>(name: String) -> Subject<'a, W> {
    Subject {
        name,
        job: Box::new(W::pass_to_timer::<F>),
        count: Some(counted::count::<F>),
        runtime_policy: None,
    }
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
