//! The runs that `govec compare` has made for one row of its table.

use govec::profile::Counters;

use crate::experiment::Run;
use crate::experiment::noise::Times;
use crate::project::Policy;

/// The raw results of one row.
pub struct Measured {
    pub name: String,
    pub policy: Policy,
    pub counters: Option<Counters>,
    /// How the run that they are from ended, unless it was stopped.
    pub counted_status: Option<String>,
    /// The warm-up first.
    pub runs: Vec<Run>,
    /// One more after all the others, which shows a result that changes with the clock. It is not timed.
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

    /// Returns a note if it drops them.
    pub fn drop_counters_if_status_differs(&mut self) -> Option<String> {
        let status = self.counted_status.as_ref()?;
        let is_alike = |run: &Run| run.reading.status == *status || run.reading.was_stopped;
        self.counters.take_if(|_| !self.runs.iter().any(is_alike))?;
        Some(format!(
            "Only the run that counted under {} ended with {status}, so its counters are left out.",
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

    /// Whether all its runs agree with the original's in this. `None` if those differ among themselves,
    /// or a run was stopped.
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

    /// Whether it is known to print or end otherwise than the original.
    pub fn differs_from(&self, original: &Self) -> bool {
        self.agrees(original, |run| run.output) == Some(false)
            || self.agrees(original, |run| run.reading.status.clone()) == Some(false)
    }
}
