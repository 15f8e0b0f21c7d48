//! The runs that `govec compare` has made for its tables.

use govec::profile::Counters;

use crate::experiment::noise::Times;
use crate::experiment::{Iteration, Part, Run};
use crate::project::Policy;

/// The raw results for the whole program, or for one of its benchmarks.
pub struct Table {
    pub part: Part,
    /// The original program, and then each policy.
    pub rows: Vec<Measured>,
    /// What to distrust in the rows.
    pub notes: Vec<String>,
    /// `false` if the builder's program differs from the original even under std's rule. The report
    /// then blames no policy.
    pub is_faithful: bool,
}

impl Table {
    pub fn new(part: Part, policies: &[(String, Policy)]) -> Self {
        let policies = [("original".into(), Policy::RUST)].into_iter().chain(policies.to_vec());
        let rows = policies.map(|(name, policy)| Measured::new(name, policy)).collect();
        Self { part, rows, notes: Vec::new(), is_faithful: true }
    }

    /// How many timed runs each row has.
    pub fn runs(&self) -> usize {
        self.rows[0].runs.len().saturating_sub(1)
    }
}

/// The raw results of the original program, or of one policy.
pub struct Measured {
    pub name: String,
    pub policy: Policy,
    pub counters: Option<Counters>,
    /// The exit status of the run that gave `counters`. `None` if that run was stopped.
    pub counted_status: Option<String>,
    /// The warm-up run, and then the timed runs.
    pub runs: Vec<Run>,
    /// One more run of the original, after all others. It reveals output that depends on the time
    /// of day, which would otherwise be blamed on a policy. Its time is not used.
    pub later_run: Option<Run>,
    pub instructions: Option<u64>,
}

impl Measured {
    pub fn new(name: String, policy: Policy) -> Self {
        Self {
            name,
            policy,
            counters: None,
            counted_status: None,
            runs: Vec::new(),
            later_run: None,
            instructions: None,
        }
    }

    /// Drops the counters, and returns a note, if the counting run ended with a status that no
    /// timed run had. The counters then describe other work than the times do.
    pub fn drop_counters_if_status_differs(&mut self) -> Option<String> {
        let status = self.counted_status.as_ref()?;
        let is_alike = |run: &Run| run.reading.status == *status || run.reading.was_stopped;
        self.counters.take_if(|_| !self.runs.iter().any(is_alike))?;
        Some(format!(
            "Only the run that counted under {} ended with {status}, and no timed run did, so its counters are left out.",
            self.name
        ))
    }

    /// One figure of each timed run. `None` if a run lacks it, or an interrupt came before the first.
    pub fn figures(&self, figure: impl Fn(&Run) -> Option<f64>) -> Option<Times> {
        let timed = self.runs.get(1..).filter(|timed| !timed.is_empty())?;
        Some(Times::new(timed.iter().map(figure).collect::<Option<Vec<_>>>()?.into_iter()))
    }

    /// The times of the whole runs, or of one iteration if `part` is a benchmark.
    pub fn times(&self, part: &Part) -> Option<Times> {
        match part {
            // A benchmark that times itself may report no time at all, which has no ratio.
            Part::Benchmark { .. } => {
                self.figures(|run| Some(run.answer.iteration()?.seconds).filter(|&time| time > 0.0))
            }
            _ => self.figures(|run| Some(run.reading.seconds)),
        }
    }

    /// What the first run said of its benchmark.
    pub fn iteration(&self) -> Option<Iteration> {
        self.runs.first()?.answer.iteration()
    }

    pub fn was_stopped(&self) -> bool {
        self.runs.iter().any(|run| run.reading.was_stopped)
    }

    /// Whether every run of this row has the same `aspect` as the original's runs. `None` if the
    /// original's runs differ among themselves, or if a run was stopped.
    pub fn agrees<T: PartialEq>(
        &self,
        original: &Self,
        aspect: impl Fn(&Run) -> T,
    ) -> Option<bool> {
        let usual = aspect(
            original.runs.first().filter(|_| !original.was_stopped() && !self.was_stopped())?,
        );
        let is_usual = |run| aspect(run) == usual;
        original
            .runs
            .iter()
            .chain(&original.later_run)
            .all(is_usual)
            .then(|| self.runs.iter().all(is_usual))
    }

    /// [`Self::agrees`] on the output. `None` also where outputs are not compared.
    pub fn has_output_of(&self, original: &Self) -> Option<bool> {
        original.runs.first()?.output.and(self.agrees(original, |run| run.output))
    }

    /// Whether this row's output or exit status is known to differ from the original's.
    pub fn differs_from(&self, original: &Self) -> bool {
        self.has_output_of(original) == Some(false)
            || self.agrees(original, |run| run.reading.status.clone()) == Some(false)
    }
}
