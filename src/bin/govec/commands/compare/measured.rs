//! The runs that `govec compare` has made for its tables.

use govec::policy::Named;
use govec::profile::Counters;

use crate::experiment::noise::{Test, Times};
use crate::experiment::{Part, Run, Sight};
use crate::project::{Policy, Program};
use crate::terminal::note::Note;

/// The raw results for the whole program, or for one of its benchmarks.
pub struct Table {
    pub part: Part,
    /// Whether the figures are those of a benchmark target's whole run, harness and all.
    pub includes_harness: bool,
    pub sight: Sight,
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
    /// `treatment` is that of each policy but std's rule.
    pub fn new(
        program: &Program,
        part: Part,
        sight: Sight,
        policies: &[(String, Policy)],
        treatment: Treatment,
    ) -> Self {
        let mut rows = vec![Measured::new("original", &Policy::RUST, Treatment::Timed)];
        rows.extend(policies.iter().map(|(name, policy)| Measured::new(name, policy, treatment)));
        rows.iter_mut()
            .filter(|row| row.has_std_rule())
            .for_each(|row| row.treatment = Treatment::Timed);
        let rust = (1..rows.len()).find(|&row| rows[row].has_std_rule()).unwrap_or(rows.len());
        if rust == rows.len() {
            rows.push(Measured::new("rust", &Policy::RUST, Treatment::Hidden));
        }
        let includes_harness = program.target.is_bench() && part.id().is_none();
        Self { part, includes_harness, sight, rows, rust, notes: Vec::new(), is_faithful: true }
    }

    /// How many runs each timed row has.
    pub fn runs(&self) -> usize {
        self.rows[0].runs.len().saturating_sub(1)
    }

    /// The indices of the rows that are timed.
    pub fn timed(&self) -> std::vec::IntoIter<usize> {
        let timed =
            (0..self.rows.len()).filter(|&row| self.rows[row].treatment == Treatment::Timed);
        Vec::from_iter(timed).into_iter()
    }

    /// The test that tells this table's times from noise.
    pub fn test(&self) -> Test {
        let test = Test::new(self.timed().len(), self.runs());
        if self.part.id().is_some() { test.of_iterations() } else { test }
    }

    /// Adds what `run` has counted to the row with the index `row`.
    pub fn add_counts(&mut self, row: usize, run: &Run) {
        self.rows[row].instructions.extend(run.instructions);
        let has_run = self.part.id().is_none() || run.answer.iteration().is_some();
        let Some(recording) = run.recording.as_ref().filter(|_| has_run) else { return };
        let vectors = recording.counters;
        let load = match self.sight.heap {
            true => Load { calls: recording.heap_calls, peak_bytes: recording.heap_peak_bytes },
            false => Load { calls: vectors.growths, peak_bytes: vectors.peak_bytes },
        };
        self.rows[row].counts.push(Tally { vectors: self.sight.growths.then_some(vectors), load });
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
pub enum Treatment {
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
pub struct Tally {
    pub vectors: Option<Counters>,
    /// That of the heap if the builder sees it, and otherwise that of the vectors.
    pub load: Load,
}

/// The raw results of the original program, or of one policy.
pub struct Measured {
    pub name: String,
    pub policy: Policy,
    pub treatment: Treatment,
    /// The first is shown. Any others tell a gain from noise.
    pub counts: Vec<Tally>,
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
    pub fn new(name: &str, policy: &Policy, treatment: Treatment) -> Self {
        Self {
            name: name.into(),
            policy: policy.clone(),
            treatment,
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

    pub fn has_std_rule(&self) -> bool {
        self.policy.named() == Some(Named::RUST)
    }

    /// Whether the rule is std's but for its first capacity, which is the simplest to ship.
    pub fn changes_only_the_start(&self) -> bool {
        self.policy.named().map(Named::without_first_capacity) == Some(Named::RUST)
    }

    /// A warning if the first two runs differ in their counters.
    pub fn note_on_counters(&self) -> Option<Note> {
        let (first, second) = (self.counts.first()?.vectors?, self.counts.get(1)?.vectors?);
        let shown = [
            ("growths", first.growths, second.growths),
            ("bytes copied", first.go_copied_bytes, second.go_copied_bytes),
            ("bytes at the peak", first.peak_bytes, second.peak_bytes),
            ("bytes never used", first.never_used_bytes, second.never_used_bytes),
        ];
        let (counter, first, second) = shown.into_iter().find(|(_, one, other)| one != other)?;
        Some(Note::CountersVary { policy: self.name.clone(), counter, first, second })
    }

    /// The median over the timed runs of the process's CPU time.
    pub fn cpu_seconds(&self) -> Option<f64> {
        Some(self.figures(|run| Some(run.reading.cpu_seconds))?.median())
    }

    /// The median over the timed runs of the process's peak resident memory.
    pub fn resident_bytes(&self) -> Option<u64> {
        Some(self.figures(|run| Some(run.reading.peak_rss_bytes as f64))?.median() as u64)
    }

    /// One figure of each timed run. `None` if a run lacks it, or an interrupt came before the first.
    fn figures(&self, figure: impl Fn(&Run) -> Option<f64>) -> Option<Times> {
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

    pub fn has_whole_runs(&self) -> bool {
        !self.runs.is_empty() && !self.was_stopped()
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
        let usual = (self.has_whole_runs() && original.has_whole_runs())
            .then(|| aspect(&original.runs[0]))?;
        let is_usual = |run| aspect(run) == usual;
        let is_steady = original.runs.iter().chain(&original.later_run).all(is_usual);
        is_steady.then(|| self.runs.iter().all(is_usual))
    }

    /// [`Self::agrees`] on the output. `None` also where outputs are not compared.
    pub fn has_output_of(&self, original: &Self) -> Option<bool> {
        original.runs.first()?.output.and(self.agrees(original, |run| run.output))
    }

    pub fn has_status_of(&self, original: &Self) -> Option<bool> {
        self.agrees(original, |run| run.reading.status.clone())
    }

    /// Whether this row's output or exit status is known to differ from the original's.
    pub fn differs_from(&self, original: &Self) -> bool {
        self.has_output_of(original) == Some(false) || self.has_status_of(original) == Some(false)
    }
}
