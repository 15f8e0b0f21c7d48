//! The sentences under the table of `govec compare`: which policy won, and what to distrust.

use govec::profile::Counters;

use super::measured::Measured;
use super::row::Row;
use crate::experiment::Run;
use crate::experiment::noise::{Test, Times, Verdict};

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

/// Which policies change the program's result, and which are best by each figure.
pub fn on_results(
    measured: &[Measured],
    rows: &[Row],
    test: &Test,
    is_faithful: bool,
) -> Vec<String> {
    if !is_faithful {
        return vec!["This build differs from the original even under std's own rule, so the rows say nothing about the policies.".into()];
    }
    let mut notes = changes(measured, rows);
    // A row with another output or exit status did other work, so it cannot be the winner.
    let did_same_work =
        |row: &Row| row.same_output != Some(false) && row.same_exit_status != Some(false);
    let comparable =
        Vec::from_iter(measured.iter().zip(rows).filter(|(_, row)| did_same_work(row)));
    let times =
        Vec::from_iter(comparable.iter().filter_map(|(one, _)| Some((&*one.name, one.times()?))));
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
    if (rows[0].same_output.is_none() || rows[0].same_exit_status.is_none())
        && !measured[0].was_stopped()
    {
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
