//! Finds the notes that apply to a table of `govec compare`.

use std::ffi::OsString;

use govec::profile::Counters;

use super::measured::{Measured, Table};
use super::row::Row;
use crate::experiment::noise::{Test, Verdict};
use crate::experiment::{Part, Run};
use crate::project::{Program, criterion};
use crate::terminal::note::Note;

/// A warning if the row's first two runs differ in their counters.
pub fn on_counters(row: &Measured) -> Option<Note> {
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
    let ((counter, first), (_, second)) = pairs.find(|(first, second)| first != second)?;
    Some(Note::CountersVary { policy: row.name.clone(), counter, first, second })
}

/// Whether the figures of `part` are those of a benchmark target's whole run, harness and all.
pub fn includes_harness(part: &Part, program: &Program) -> bool {
    program.target.is_bench() && part.id().is_none()
}

/// What a benchmark target's figures are of, or which of the user's `arguments` did nothing.
pub fn on_harness(part: &Part, program: &Program, arguments: &[OsString]) -> Option<Note> {
    if includes_harness(part, program) {
        return Some(Note::IncludesHarness { criterion_versions: criterion::VERSIONS });
    }
    let is_idle = |word: &OsString| word.as_encoded_bytes().starts_with(b"-") && word != "--exact";
    (part.id().is_some() && arguments.iter().any(is_idle)).then_some(Note::IdleCriterionArguments)
}

/// What a benchmark's table lacks, or includes against expectation.
pub fn on_iteration(table: &Table) -> Option<Note> {
    let original = table.part.id().map(|_| &table.rows[0])?;
    let first = &original.runs.first()?.reading;
    Some(match original.iteration() {
        Some(iteration) if iteration.is_custom => Note::BenchmarkTimesItself,
        Some(_) => return None,
        None if first.was_stopped => Note::BenchmarkStopped,
        None if first.succeeded => Note::BenchmarkDidNotRun,
        None => Note::BenchmarkFails { status: first.status.clone() },
    })
}

/// A warning if a benchmark's time differs from the original's under std's own rule.
pub fn on_build(table: &Table, rows: &[Row]) -> Option<Note> {
    let control = rows.get(table.rust)?;
    let differs = matches!(control.verdict, Some(Verdict::Faster | Verdict::Slower));
    (differs && table.part.id().is_some())
        .then(|| Note::BuildChangesTime { control: control.policy.clone() })
}

/// Which policies change the program's result, and which figures do not compare.
pub fn on_results(table: &Table, rows: &[Row]) -> Vec<Note> {
    if !table.is_faithful {
        return vec![Note::UnfaithfulBuild];
    }
    let mut notes = changes(&table.rows, rows);
    if table.rows.iter().any(Measured::was_stopped) {
        notes.push(Note::TimeLimitEndedRuns);
    } else if rows.iter().any(|row| row.verdict == Some(Verdict::TooFewRuns)) {
        notes.push(Note::TooFewRuns { needed: Test::fewest_runs(table.timed().len()) });
    }
    if rows.iter().any(|row| row.never_used_bytes.is_none() && row.never_used_bytes_max.is_some()) {
        notes.push(Note::NeverUsedIsRange);
    }
    notes
}

/// A note for each policy that changes the program's output or exit status.
fn changes(measured: &[Measured], rows: &[Row]) -> Vec<Note> {
    let Some(usual) = measured[0].runs.first().map(|run| &run.reading.status) else {
        return Vec::new();
    };
    let mut notes = Vec::new();
    for (one, row) in measured.iter().zip(rows) {
        let is_changed =
            |run: &&Run| row.same_exit_status == Some(false) && run.reading.status != *usual;
        if let Some(run) = one.runs.iter().find(is_changed) {
            notes.push(Note::ChangesStatus {
                policy: one.name.clone(),
                status: run.reading.status.clone(),
                usual: usual.clone(),
                said: run.last_message(),
            });
        }
        if row.same_output == Some(false) {
            notes.push(Note::ChangesOutput { policy: one.name.clone() });
        }
    }
    let varies =
        measured[0].agrees(&measured[0], |run| (run.output, run.reading.status.clone())).is_none();
    if varies && !measured[0].was_stopped() {
        notes.push(Note::OriginalVaries);
    }
    notes
}
