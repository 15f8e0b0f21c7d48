//! The runs that `govec compare` has made for its tables.

use govec::policy::Named;
use govec::profile::Counters;

use super::recommendation::Figure;
use crate::experiment::noise::{Test, Times};
use crate::experiment::{Iteration, Part, Run, Sight};
use crate::project::Policy;
use crate::terminal::note::Note;

/// The raw results for the whole program, or for one of its benchmarks.
pub struct Table {
    pub part: Part,
    /// The original program, and then each policy.
    pub rows: Vec<Measured>,
    /// The index of the row with std's rule, which the others are measured against.
    pub rust: usize,
    /// What to distrust in the rows.
    pub notes: Vec<Note>,
    /// `false` if the builder's program differs from the original even under std's rule. The report
    /// then blames no policy.
    pub is_faithful: bool,
}

impl Table {
    /// `role` is that of each policy but std's rule.
    pub fn new(part: Part, policies: &[(String, Policy)], role: Role) -> Self {
        let is_rust = |policy: &Policy| policy.named() == Some(Named::RUST);
        let mut rows = vec![Measured::new("original", &Policy::RUST, Role::Timed)];
        rows.extend(policies.iter().map(|(name, policy)| {
            Measured::new(name, policy, if is_rust(policy) { Role::Timed } else { role })
        }));
        let rust = (1..rows.len()).find(|&row| is_rust(&rows[row].policy)).unwrap_or_else(|| {
            rows.push(Measured::new("rust", &Policy::RUST, Role::Hidden));
            rows.len() - 1
        });
        Self { part, rows, rust, notes: Vec::new(), is_faithful: true }
    }

    /// How many runs each timed row has.
    pub fn runs(&self) -> usize {
        self.rows[0].runs.len().saturating_sub(1)
    }

    /// The indices of the rows that are timed.
    pub fn timed(&self) -> std::vec::IntoIter<usize> {
        let timed = (0..self.rows.len()).filter(|&row| self.rows[row].role == Role::Timed);
        Vec::from_iter(timed).into_iter()
    }

    /// The test that tells this table's times from noise.
    pub fn test(&self) -> Test {
        let test = Test::new(self.timed().len(), self.runs());
        if self.part.id().is_some() { test.of_iterations() } else { test }
    }

    /// The index of the row that stands for std's rule in `figure`.
    pub fn usual_row(&self, figure: Figure) -> usize {
        let is_measured = figure == Figure::Peak || self.rows[self.rust].role == Role::Timed;
        if is_measured { self.rust } else { 0 }
    }

    pub fn usual(&self, figure: Figure) -> &Measured {
        &self.rows[self.usual_row(figure)]
    }

    /// Whether each [`Load`] is the whole heap's, and not only the swapped vectors'.
    pub fn sees_heap(&self) -> bool {
        self.rows.iter().flat_map(|row| &row.counts).any(|counts| counts.sees_heap)
    }

    /// Drops the counts of each row whose counting run ended with a status that none of its timed
    /// runs had, or, if it has none, that std's rule did not end with. They describe other work.
    pub fn drop_counts_of_other_work(&mut self) {
        let usual = self.rows[self.rust].counted_status.clone();
        for row in self.rows.iter_mut().filter(|row| !row.counts.is_empty()) {
            let Some(status) = &row.counted_status else { continue };
            let is_alike = |run: &Run| run.reading.status == *status || run.reading.was_stopped;
            let is_timed = !row.runs.is_empty();
            let is_other_work = match is_timed {
                true => !row.runs.iter().any(is_alike),
                false => usual.as_ref().is_some_and(|usual| usual != status),
            };
            if is_other_work {
                let (policy, status) = (row.name.clone(), status.clone());
                self.notes.push(Note::CountedOtherWork { policy, status, is_timed });
                row.counts.clear();
            }
        }
    }
}

/// What is measured of a row.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Timed,
    /// A rule of a search that is only counted.
    Counted,
    /// std's rule, if the user has not listed it. It is counted for the recommendation, and not shown.
    Hidden,
}

/// The two counts by which rules are ranked.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Load {
    pub calls: u64,
    pub peak_bytes: u64,
}

/// What one run has counted.
#[derive(Clone, Copy)]
pub struct Counts {
    pub vectors: Option<Counters>,
    /// That of the heap if `sees_heap`, and otherwise that of the vectors.
    pub load: Load,
    pub sees_heap: bool,
}

impl Counts {
    pub fn of(run: &Run, part: &Part, sight: Sight) -> Option<Self> {
        let has_run = part.id().is_none() || run.answer.iteration().is_some();
        let recording = run.recording.as_ref().filter(|_| has_run)?;
        let vectors = recording.counters;
        let (calls, peak_bytes) = match sight.heap {
            true => (recording.heap_calls, recording.heap_peak_bytes),
            false => (vectors.growths, vectors.peak_bytes),
        };
        let (vectors, load) = (sight.growths.then_some(vectors), Load { calls, peak_bytes });
        Some(Self { vectors, load, sees_heap: sight.heap })
    }
}

/// The raw results of the original program, or of one policy.
pub struct Measured {
    pub name: String,
    pub policy: Policy,
    pub role: Role,
    /// The first is shown. Any others tell a gain from noise.
    pub counts: Vec<Counts>,
    /// The exit status of the run that gave the first `counts`. `None` if that run was stopped.
    pub counted_status: Option<String>,
    /// The warm-up run, and then the timed runs.
    pub runs: Vec<Run>,
    /// One more run of the original, after all others. It reveals output that depends on the time
    /// of day, which would otherwise be blamed on a policy. Its time is not used.
    pub later_run: Option<Run>,
    /// As `counts`, one for each run under valgrind.
    pub instructions: Vec<u64>,
}

impl Measured {
    pub fn new(name: &str, policy: &Policy, role: Role) -> Self {
        Self {
            name: name.into(),
            policy: policy.clone(),
            role,
            counts: Vec::new(),
            counted_status: None,
            runs: Vec::new(),
            later_run: None,
            instructions: Vec::new(),
        }
    }

    pub fn load(&self) -> Option<Load> {
        Some(self.counts.first()?.load)
    }

    /// Each count of `figure`. A time is no count.
    pub fn samples(&self, figure: Figure) -> Vec<u64> {
        match figure {
            Figure::Time => Vec::new(),
            Figure::Instructions => self.instructions.clone(),
            Figure::Peak => self.counts.iter().map(|counts| counts.load.peak_bytes).collect(),
        }
    }

    /// The median over the timed runs of the process's peak resident memory.
    pub fn resident_bytes(&self) -> Option<u64> {
        Some(self.figures(|run| Some(run.reading.peak_rss_bytes as f64))?.median() as u64)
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
    /// original's runs differ among themselves, if a run was stopped, or if this row has none.
    pub fn agrees<T: PartialEq>(
        &self,
        original: &Self,
        aspect: impl Fn(&Run) -> T,
    ) -> Option<bool> {
        let is_whole = !self.runs.is_empty() && !self.was_stopped() && !original.was_stopped();
        let usual = aspect(original.runs.first().filter(|_| is_whole)?);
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
