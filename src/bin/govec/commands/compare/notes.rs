//! The sentences under the table of `govec compare`: which policy won, and what to distrust.

use std::ffi::OsString;

use govec::profile::Counters;

use super::measured::{Measured, Table};
use super::row::Row;
use crate::experiment::noise::{Test, Times, Verdict};
use crate::experiment::{Part, Run};
use crate::project::{Policy, Program, criterion};

/// Paths and addresses alone change a program's instruction count by up to this share.
const INSTRUCTION_NOISE: f64 = 0.002;

/// A warning if `again`, from a second run under the same policy, differs from the row's counters.
pub fn on_counters(row: &Measured, again: Option<Counters>) -> Option<String> {
    let shown = |all: Counters| {
        [
            ("growths", all.growths),
            ("bytes copied", all.go_copied_bytes),
            ("bytes at the peak", all.peak_bytes),
            ("spare bytes", all.never_used_bytes),
        ]
    };
    let mut pairs = shown(row.counters?).into_iter().zip(shown(again?));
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
    let is_control = |one: &Measured| one.policy.named() == Policy::RUST.named();
    let (_, control) = table.rows.iter().zip(rows).skip(1).find(|(one, _)| is_control(one))?;
    let differs = matches!(control.verdict, Some(Verdict::Faster | Verdict::Slower));
    (differs && table.part.id().is_some()).then(|| {
        let name = &control.policy;
        format!("{name} is the original's own rule, so its difference in time comes from govec's build. To see what a policy does, compare its row with {name}.")
    })
}

/// Which policies change the program's result, and, if `names_winners`, which are best by each figure.
pub fn on_results(table: &Table, rows: &[Row], test: &Test, names_winners: bool) -> Vec<String> {
    if !table.is_faithful {
        return vec!["This build differs from the original even under std's own rule, so the rows say nothing about the policies.".into()];
    }
    let measured = &table.rows;
    let mut notes = changes(measured, rows);
    if !names_winners {
        return notes;
    }
    // A row with another output or exit status did other work, so it cannot be the winner.
    let did_same_work =
        |row: &Row| row.same_output != Some(false) && row.same_exit_status != Some(false);
    let comparable =
        Vec::from_iter(measured.iter().zip(rows).filter(|(_, row)| did_same_work(row)));
    let times = Vec::from_iter(
        comparable.iter().filter_map(|(one, _)| Some((&*one.name, one.times(&table.part)?))),
    );
    notes.extend(match times.len() {
        0 => None,
        _ if measured.iter().any(Measured::was_stopped) => {
            Some("The time limit ended runs, so their times and outputs do not compare.".into())
        }
        1 => {
            Some("No policy did the same work as the original, so the times do not compare.".into())
        }
        _ if !test.can_tell() => Some(format!(
            "Telling a time from noise takes --runs {} or more.",
            Test::fewest_runs(rows.len())
        )),
        _ => Some(least_time(&times, test, rows[0].instructions.is_some())),
    });
    let least = |title: &str, margin: f64, figure: fn(&Row) -> Option<u64>| {
        let figures = Vec::from_iter(
            comparable.iter().filter_map(|(_, row)| Some((figure(row)?, &*row.policy))),
        );
        let least =
            figures.iter().map(|(figure, _)| *figure).min().filter(|_| figures.len() > 1)?;
        let best =
            figures.iter().filter(|(figure, _)| (figure - least) as f64 <= margin * least as f64);
        let best = Vec::from_iter(best.map(|(_, name)| *name));
        let names = if best.len() == figures.len() { "all tie".into() } else { best.join(", ") };
        Some(format!("{title}: {names}."))
    };
    let winners = [
        least("Fewest instructions", INSTRUCTION_NOISE, |row| row.instructions),
        least("Least copying", 0.0, |row| row.go_copied_bytes),
        least("Lowest peak", 0.0, |row| row.peak_bytes),
    ];
    let winners = Vec::from_iter(winners.into_iter().flatten());
    notes.extend((!winners.is_empty()).then(|| winners.join(" ")));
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

/// Names the fastest row, and every row that is within noise of it.
fn least_time(times: &[(&str, Times)], test: &Test, has_instructions: bool) -> String {
    let best = times
        .iter()
        .map(|(_, times)| times)
        .min_by(|left, right| left.median().total_cmp(&right.median()));
    let is_tied =
        |times| best.is_some_and(|best| test.verdict(best, times) == Verdict::WithinNoise);
    let tied =
        Vec::from_iter(times.iter().filter(|(_, times)| is_tied(times)).map(|(name, _)| *name));
    let hint =
        if has_instructions { "" } else { " --instructions tells smaller differences apart." };
    match tied.len() {
        all if all == times.len() => format!("The times are all within noise of each other.{hint}"),
        1 => format!("Least time: {}.", tied[0]),
        _ => format!("Least time, within noise of each other: {}.", tied.join(", ")),
    }
}
