//! The runs that `govec compare` has made for one row of its table.

use govec::profile::Counters;

use crate::experiment::Run;
use crate::experiment::noise::Times;
use crate::project::Policy;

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

    /// One figure of each timed run. `None` if an interrupt came before the first.
    pub fn figures(&self, figure: fn(&Run) -> f64) -> Option<Times> {
        (self.runs.len() > 1).then(|| Times::new(self.runs[1..].iter().map(figure)))
    }

    pub fn times(&self) -> Option<Times> {
        self.figures(|run| run.reading.seconds)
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

    /// Whether this row's output or exit status is known to differ from the original's.
    pub fn differs_from(&self, original: &Self) -> bool {
        self.agrees(original, |run| run.output) == Some(false)
            || self.agrees(original, |run| run.reading.status.clone()) == Some(false)
    }
}
