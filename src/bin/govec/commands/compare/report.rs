//! The table of `govec compare`.

use std::time::Duration;

use bytesize::ByteSize;
use govec::display::to_table;
use govec::profile::Counters;
use serde::Serialize;

use super::notes;
use crate::experiment::noise::{Test, Times, Verdict};
use crate::experiment::{Coverage, Run, Sight};
use crate::project::Policy;
use crate::terminal::output::{Outcome, printable, to_json};

/// The raw results of one row.
pub struct Measured {
    pub name: String,
    pub policy: Policy,
    pub counters: Option<Counters>,
    /// How the run that they are from ended, unless it was stopped.
    pub counted_ending: Option<String>,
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
            counted_ending: None,
            runs: Vec::new(),
            later_run: None,
            instructions: None,
        }
    }

    /// Returns a note if it drops them.
    pub fn drop_counters_of_another_ending(&mut self) -> Option<String> {
        let ending = self.counted_ending.as_ref()?;
        let is_alike = |run: &Run| run.reading.status == *ending || run.reading.was_stopped;
        self.counters.take_if(|_| !self.runs.iter().any(is_alike))?;
        Some(format!(
            "Only the run that counted under {} ended with {ending}, so its counters are left out.",
            self.name
        ))
    }

    /// One figure of each timed run. `None` if an interrupt came before the first.
    fn figures(&self, figure: fn(&Run) -> f64) -> Option<Times> {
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
    fn agrees<T: PartialEq>(&self, original: &Self, aspect: impl Fn(&Run) -> T) -> Option<bool> {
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

/// The counters are null for the original, and where a note says why.
#[derive(Serialize, Default)]
pub struct Row {
    pub policy: String,
    pub seconds: Option<f64>,
    pub peak_rss_bytes: Option<u64>,
    growths: Option<u64>,
    pub go_copied_bytes: Option<u64>,
    pub peak_bytes: Option<u64>,
    spare_bytes_at_drop: Option<u64>,
    never_used_bytes: Option<u64>,
    go_peak_bytes: Option<u64>,
    allocated_bytes: Option<u64>,
    pub seconds_min: Option<f64>,
    pub seconds_max: Option<f64>,
    /// Over the original's.
    time_ratio: Option<f64>,
    verdict: Option<Verdict>,
    exit_code: Option<i32>,
    pub same_exit_status: Option<bool>,
    pub same_output: Option<bool>,
    cpu_seconds: Option<f64>,
    pub instructions: Option<u64>,
    time_ratio_low: Option<f64>,
    time_ratio_high: Option<f64>,
}

#[derive(Serialize)]
pub struct Report {
    pub program: String,
    runs: usize,
    pub rows: Vec<Row>,
    notes: Vec<String>,
    #[serde(flatten)]
    coverage: Coverage,
}

impl Row {
    fn new(one: &Measured, original: &Measured, test: &Test, sight: Sight) -> Self {
        let (times, usual, counters) = (one.times(), original.times(), one.counters);
        let pair = times.as_ref().zip(usual.as_ref());
        let others = pair.filter(|_| !std::ptr::eq(one, original));
        let interval = others.and_then(|(times, usual)| test.interval(times, usual));
        Self {
            policy: one.name.clone(),
            seconds: times.as_ref().map(Times::median),
            peak_rss_bytes: one
                .figures(|run| run.reading.peak_rss_bytes as f64)
                .map(|bytes| bytes.median() as u64),
            growths: counters.map(|counters| counters.growths),
            go_copied_bytes: counters.map(|counters| counters.go_copied_bytes),
            peak_bytes: counters.map(|counters| counters.peak_bytes),
            spare_bytes_at_drop: counters
                .filter(|_| sight.lengths)
                .map(|counters| counters.spare_bytes_at_drop),
            never_used_bytes: counters
                .filter(|_| sight.lengths)
                .map(|counters| counters.never_used_bytes),
            go_peak_bytes: counters.map(|counters| counters.go_peak_bytes),
            allocated_bytes: counters.map(|counters| counters.allocated_bytes),
            seconds_min: times.as_ref().map(|times| times.range().0),
            seconds_max: times.as_ref().map(|times| times.range().1),
            time_ratio: pair.map(|(times, usual)| times.median() / usual.median()),
            verdict: others.map(|(times, usual)| test.verdict(times, usual)),
            exit_code: one.runs.first().and_then(|run| run.reading.exit_code),
            same_exit_status: one.agrees(original, |run| run.reading.status.clone()),
            same_output: one.agrees(original, |run| run.output),
            cpu_seconds: one.figures(|run| run.reading.cpu_seconds).as_ref().map(Times::median),
            instructions: one.instructions,
            time_ratio_low: interval.map(|(low, _)| low),
            time_ratio_high: interval.map(|(_, high)| high),
        }
    }

    fn against_original(&self) -> Option<String> {
        let word = match self.verdict? {
            _ if self.same_exit_status == Some(false) => return Some("other exit status".into()),
            _ if self.same_output == Some(false) => return Some("other output".into()),
            Verdict::Faster => "less time",
            Verdict::Slower => "more time",
            Verdict::WithinNoise => "within noise",
        };
        let interval = self
            .time_ratio_low
            .zip(self.time_ratio_high)
            .map(|(low, high)| format!(" ({low:.2}-{high:.2})"));
        Some(format!("{:.2}{} {word}", self.time_ratio?, interval.unwrap_or_default()))
    }
}

impl Report {
    /// The first of `measured` is the original. Unless the build `is_faithful` to that, no policy is blamed.
    pub fn new(
        program: &str,
        coverage: Coverage,
        measured: &[Measured],
        caveats: Vec<String>,
        is_faithful: bool,
    ) -> Self {
        let runs = measured[0].runs.len().saturating_sub(1);
        let test = Test::new(measured.len(), runs);
        let rows = Vec::from_iter(
            measured.iter().map(|one| Row::new(one, &measured[0], &test, coverage.sight)),
        );
        let notes = [
            notes::on_results(measured, &rows, &test, is_faithful),
            caveats,
            coverage.notes.clone(),
        ]
        .concat();
        Self { program: program.into(), runs, rows, notes, coverage }
    }

    pub fn into_json(mut self) -> Outcome {
        self.notes.splice(..0, self.coverage.fallback.take());
        to_json(&self)
    }

    pub fn to_text(&self) -> String {
        let bytes = |count: Option<u64>| count.map(|count| format!("{:.2}", ByteSize(count)));
        let time = |seconds: Option<f64>| {
            seconds.map(|seconds| format!("{:.1?}", Duration::from_secs_f64(seconds)))
        };
        let instructions = |row: &Row| {
            let change = |(own, usual): (u64, u64)| {
                format!(" ({:+.1}%)", 100.0 * (own as f64 / usual as f64 - 1.0))
            };
            let change = row
                .instructions
                .zip(self.rows[0].instructions)
                .filter(|_| row.verdict.is_some())
                .map(change);
            Some(format!("{}{}", row.instructions?, change.unwrap_or_default()))
        };
        type Column<'a> = (&'a str, &'a dyn Fn(&Row) -> Option<String>);
        let columns: [Column<'_>; 10] = [
            ("policy", &|row| Some(row.policy.replace('|', "\\|"))),
            ("time", &|row| time(row.seconds)),
            ("against original", &Row::against_original),
            ("CPU", &|row| time(row.cpu_seconds)),
            ("instructions", &instructions),
            ("resident", &|row| bytes(row.peak_rss_bytes)),
            ("growths", &|row| row.growths.map(|count| count.to_string())),
            ("Go would copy", &|row| bytes(row.go_copied_bytes)),
            ("peak", &|row| bytes(row.peak_bytes)),
            ("spare", &|row| bytes(row.never_used_bytes)),
        ];
        let columns = Vec::from_iter(
            columns.iter().filter(|(_, cell)| self.rows.iter().any(|row| cell(row).is_some())),
        );
        let lines = self
            .rows
            .iter()
            .map(|row| columns.iter().map(|(_, cell)| cell(row).unwrap_or("-".into())).collect());
        let table = to_table(
            [columns.iter().map(|(heading, _)| heading.to_string()).collect()]
                .into_iter()
                .chain(lines),
        );
        let (program, runs, headline) =
            (printable(&self.program), self.runs, &self.coverage.headline);
        let notes = Vec::from_iter(self.notes.iter().map(|note| printable(note))).join("\n");
        self.coverage.preface()
            + &format!("{program}: {headline}, medians of {runs} runs\n\n{table}\n{notes}\n")
    }
}
