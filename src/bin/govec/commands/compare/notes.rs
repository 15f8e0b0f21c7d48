//! The sentences under the table of `govec compare`: what a policy changes, and what to distrust.

use std::ffi::OsString;

use govec::profile::Counters;

use super::measured::{Measured, Table};
use super::row::Row;
use crate::experiment::noise::{Test, Verdict};
use crate::experiment::{Part, Run};
use crate::project::{Program, criterion};

/// A warning if the row's first two runs differ in their counters.
pub fn on_counters(row: &Measured) -> Option<String> {
    let shown = |all: Counters| {
        [
            ("growths", all.growths),
            ("bytes copied", all.go_copied_bytes),
            ("bytes at the peak", all.peak_bytes),
            ("spare bytes", all.never_used_bytes),
        ]
    };
    let of_run = |run: usize| Some(shown(row.counts.get(run)?.vectors?));
    let mut pairs = of_run(0)?.into_iter().zip(of_run(1)?);
    let ((what, first), (_, second)) = pairs.find(|(first, second)| first != second)?;
    Some(format!(
        "The counters differ between two runs under {}: {what} went from {first} to {second}.",
        row.name
    ))
}

/// Whether the figures of `part` are those of a benchmark target's whole run, harness and all.
pub fn includes_harness(part: &Part, program: &Program) -> bool {
    program.target.is_bench() && part.id().is_none()
}

/// What a benchmark target's figures are of, or which of the user's `arguments` did nothing.
pub fn on_harness(part: &Part, program: &Program, arguments: &[OsString]) -> Option<String> {
    if includes_harness(part, program) {
        return Some(format!(
            "This target ran no benchmark of criterion {}. So the figures are those of its whole run under `cargo test`, with the start-up and set-up, and they name no winner.",
            criterion::VERSIONS
        ));
    }
    let is_idle = |word: &OsString| word.as_encoded_bytes().starts_with(b"-") && word != "--exact";
    (part.id().is_some() && arguments.iter().any(is_idle)).then(|| {
        "Of criterion's arguments, only those that choose benchmarks apply. govec takes its own samples, as many as --runs says, and reads and saves no baseline.".into()
    })
}

/// What a benchmark's table lacks, or includes against expectation.
pub fn on_iteration(table: &Table) -> Option<String> {
    let original = table.part.id().map(|_| &table.rows[0])?;
    let first = &original.runs.first()?.reading;
    Some(match original.iteration() {
        Some(iteration) if iteration.is_custom => "This benchmark times itself, with iter_custom. Its counts and instructions include all that its closure does, even what it leaves out of its time.".into(),
        Some(_) => return None,
        None if first.was_stopped => "The time limit ended the benchmark before it had a time.".into(),
        None if first.succeeded => "This benchmark was listed, but did not run. Its ID must be the same in every run.".into(),
        None => format!("The original fails in this benchmark, with {}.", first.status),
    })
}

/// A warning if a benchmark's time differs from the original's under std's own rule.
pub fn on_build(table: &Table, rows: &[Row]) -> Option<String> {
    let control = rows.get(table.rust)?;
    let differs = matches!(control.verdict, Some(Verdict::Faster | Verdict::Slower));
    (differs && table.part.id().is_some()).then(|| {
        let name = &control.policy;
        format!("{name} is the original's own rule, so its difference in time comes from govec's build. To see what a policy does, compare its row with {name}.")
    })
}

/// Which policies change the program's result, and which figures do not compare.
pub fn on_results(table: &Table, rows: &[Row]) -> Vec<String> {
    if !table.is_faithful {
        return vec!["This build differs from the original even under std's own rule, so the rows say nothing about the policies.".into()];
    }
    let mut notes = changes(&table.rows, rows);
    if table.rows.iter().any(Measured::was_stopped) {
        notes.push("The time limit ended runs, so their times and outputs do not compare.".into());
    } else if rows.iter().any(|row| row.verdict == Some(Verdict::TooFewRuns)) {
        let runs = Test::fewest_runs(table.timed().len());
        notes.push(format!("Telling a time from noise takes --runs {runs} or more."));
    }
    if rows.iter().any(|row| row.never_used_bytes.is_none() && row.never_used_bytes_max.is_some()) {
        notes.push("Spare is a range where some vectors' last lengths were not seen, as of those that are alive at exit.".into());
    }
    notes
}

/// A note for each policy that changes the program's output or exit status.
fn changes(measured: &[Measured], rows: &[Row]) -> Vec<String> {
    let Some(usual) = measured[0].runs.first().map(|run| &run.reading.status) else {
        return Vec::new();
    };
    let mut notes = Vec::new();
    for (one, row) in measured.iter().zip(rows) {
        let is_changed =
            |run: &&Run| row.same_exit_status == Some(false) && run.reading.status != *usual;
        if let Some(run) = one.runs.iter().find(is_changed) {
            let said =
                run.last_message().map(|line| format!(" It said: {line}")).unwrap_or_default();
            notes.push(format!(
                "{} changes the program's exit status ({}; the original has {usual}).{said}",
                one.name, run.reading.status
            ));
        }
        if row.same_output == Some(false) {
            notes.push(format!("{} changes the program's output.", one.name));
        }
    }
    let varies =
        measured[0].agrees(&measured[0], |run| (run.output, run.reading.status.clone())).is_none();
    if varies && !measured[0].was_stopped() {
        notes.push("The original's own runs do not all give one result, so a policy's effect on the result cannot be seen.".into());
    }
    notes
}
