//! Finds the notes that apply to a finished table of `govec compare`.

use super::measured::{Measured, Table};
use super::row::Row;
use crate::experiment::noise::{Test, Verdict};
use crate::terminal::note::{Note, applicable};

/// `rows` are the table's rows as they are reported.
pub fn of(table: &Table, rows: &[Row]) -> Vec<Note> {
    let mut notes =
        if table.is_faithful { on_results(table, rows) } else { vec![Note::UnfaithfulBuild] };
    if table.part.id().is_some() {
        let differs = |row: &&Row| matches!(row.verdict, Some(Verdict::Faster | Verdict::Slower));
        let control = rows.get(table.rust).filter(differs);
        notes.extend(control.map(|row| Note::BuildChangesTime { control: row.policy.clone() }));
        notes.extend(on_iteration(&table.rows[0]));
    }
    [notes, table.notes.clone()].concat()
}

/// What a benchmark's table lacks, or includes against expectation.
fn on_iteration(original: &Measured) -> Option<Note> {
    let first = original.runs.first()?;
    Some(match first.answer.iteration() {
        Some(iteration) => iteration.is_custom.then_some(Note::BenchmarkTimesItself)?,
        None if first.reading.was_stopped => Note::BenchmarkStopped,
        None if first.has_failed() => Note::BenchmarkFails { status: first.reading.status.clone() },
        None => Note::BenchmarkDidNotRun,
    })
}

/// Which policies change the program's result, and which figures do not compare.
fn on_results(table: &Table, rows: &[Row]) -> Vec<Note> {
    let (original, mut notes) = (&table.rows[0], Vec::new());
    for (one, row) in table.rows.iter().zip(rows) {
        if row.same_exit_status == Some(false) {
            let usual = &original.runs[0].reading.status;
            let changed = one.runs.iter().find(|run| run.reading.status != *usual);
            notes.extend(changed.map(|run| Note::ChangesStatus {
                policy: one.name.clone(),
                status: run.reading.status.clone(),
                usual: usual.clone(),
                said: run.last_message(),
            }));
        }
        if row.same_output == Some(false) {
            notes.push(Note::ChangesOutput { policy: one.name.clone() });
        }
    }
    let is_steady = original.agrees(original, |run| (run.output, run.reading.status.clone()));
    let was_stopped = table.rows.iter().any(Measured::was_stopped);
    let lacks_runs = rows.iter().any(|row| row.verdict == Some(Verdict::TooFewRuns));
    let needed = Test::fewest_runs(table.timed().len());
    let is_range = |row: &Row| row.never_used_bytes.is_none() && row.never_used_bytes_max.is_some();
    notes.extend(applicable([
        (original.has_whole_runs() && is_steady.is_none(), Note::OriginalVaries),
        (was_stopped, Note::TimeLimitEndedRuns),
        (lacks_runs && !was_stopped, Note::TooFewRuns { needed }),
        (rows.iter().any(is_range), Note::NeverUsedIsRange),
    ]));
    notes
}
