//! The report of `govec compare`, as text and as JSON.

use std::time::Duration;

use bytesize::ByteSize;
use govec::display::{counted, to_table};
use serde::Serialize;

use super::measured::Measured;
use super::notes;
use super::row::Row;
use crate::experiment::Coverage;
use crate::experiment::noise::Test;
use crate::terminal::output::{Outcome, printable, to_json};

#[derive(Serialize)]
pub struct Report {
    pub program: String,
    runs: usize,
    pub rows: Vec<Row>,
    notes: Vec<String>,
    #[serde(flatten)]
    coverage: Coverage,
}

impl Report {
    /// The first of `measured` is the original program. `is_faithful` is `false` if the builder's
    /// program differs from the original even under std's rule. The notes then blame no policy.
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
        let spare = |row: &Row| {
            let range = || {
                Some(format!(
                    "{} to {}",
                    bytes(row.never_used_bytes_min)?,
                    bytes(row.never_used_bytes_max)?
                ))
            };
            bytes(row.never_used_bytes).or_else(range)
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
            ("spare", &spare),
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
            (printable(&self.program), counted(self.runs, "run"), &self.coverage.headline);
        let medians = if self.runs == 1 { "" } else { "medians of " };
        let notes = Vec::from_iter(self.notes.iter().map(|note| printable(note))).join("\n");
        self.coverage.preface()
            + &format!("{program}: {headline}, {medians}{runs}\n\n{table}\n{notes}\n")
    }
}
