//! The table of `govec compare`, and what it adds up to.

use std::time::Duration;

use govec::policy::Named;
use govec::stats::Snapshot;
use indicatif::HumanBytes;
use serde::Serialize;

use crate::experiment::Run;
use crate::experiment::noise::{FEWEST_RUNS, Times, Verdict};
use crate::swapped::Summary;
use crate::terminal::output::printable;
use crate::terminal::table::to_table;

/// The raw results of one row.
pub struct Measured {
    name: String,
    pub policy: Named,
    pub counters: Option<Snapshot>,
    /// The warm-up first.
    pub runs: Vec<Run>,
}

impl Measured {
    pub fn new(name: String, policy: Named, counters: Option<Snapshot>) -> Self {
        Self { name, policy, counters, runs: Vec::new() }
    }

    fn times(&self) -> Times {
        Times::new(self.runs[1..].iter().map(|run| run.reading.seconds))
    }

    /// Whether all its runs agree with the original's in this. `None` if those differ among themselves.
    fn agrees<T: PartialEq>(&self, original: &Self, aspect: impl Fn(&Run) -> T) -> Option<bool> {
        let is_usual = |run| aspect(run) == aspect(&original.runs[0]);
        original.runs.iter().all(is_usual).then(|| self.runs.iter().all(is_usual))
    }
}

/// The counters are null for the original, and for a run that a signal ended.
#[derive(Serialize, Default)]
pub struct Row {
    pub policy: String,
    pub seconds: f64,
    pub peak_rss_bytes: u64,
    growths: Option<u64>,
    pub go_copied_bytes: Option<u64>,
    peak_bytes: Option<u64>,
    spare_bytes_at_drop: Option<u64>,
    never_used_bytes: Option<u64>,
    go_peak_bytes: Option<u64>,
    allocated_bytes: Option<u64>,
    pub seconds_min: f64,
    pub seconds_max: f64,
    /// Over the original's.
    time_ratio: f64,
    verdict: Option<Verdict>,
    exit_code: Option<i32>,
    same_exit_status: Option<bool>,
    same_output: Option<bool>,
}

#[derive(Serialize)]
pub struct Report {
    pub program: String,
    runs: usize,
    pub rows: Vec<Row>,
    notes: Vec<String>,
    #[serde(flatten)]
    swap: Summary,
}

impl Report {
    /// The first of `measured` is the original.
    pub fn new(program: &str, swap: Summary, measured: &[Measured]) -> Self {
        let original = &measured[0];
        let row = |(index, one): (usize, &Measured)| {
            let (times, counters) = (one.times(), one.counters);
            let mut memory =
                Vec::from_iter(one.runs[1..].iter().map(|run| run.reading.peak_rss_bytes));
            memory.sort_unstable();
            Row {
                policy: one.name.clone(),
                seconds: times.median(),
                peak_rss_bytes: memory[memory.len() / 2],
                growths: counters.map(|counters| counters.growths),
                go_copied_bytes: counters.map(|counters| counters.go_copied_bytes),
                peak_bytes: counters.map(|counters| counters.peak_bytes),
                spare_bytes_at_drop: counters.map(|counters| counters.spare_bytes_at_drop),
                never_used_bytes: counters.map(|counters| counters.never_used_bytes),
                go_peak_bytes: counters.map(|counters| counters.go_peak_bytes),
                allocated_bytes: counters.map(|counters| counters.allocated_bytes),
                seconds_min: times.range().0,
                seconds_max: times.range().1,
                time_ratio: times.median() / original.times().median(),
                verdict: (index != 0).then(|| times.against(&original.times())),
                exit_code: one.runs[0].reading.exit_code,
                same_exit_status: one.agrees(original, |run| run.reading.status.clone()),
                same_output: one.agrees(original, |run| run.output),
            }
        };
        let rows: Vec<_> = measured.iter().enumerate().map(row).collect();
        let notes = notes(measured, &rows);
        Self { program: program.into(), runs: original.runs.len() - 1, rows, notes, swap }
    }

    pub fn to_text(&self) -> String {
        let headings = [
            "policy",
            "time",
            "spread",
            "against original",
            "resident",
            "growths",
            "Go would copy",
            "peak",
            "spare",
        ];
        let bytes =
            |count: Option<u64>| count.map_or("-".into(), |count| HumanBytes(count).to_string());
        let lines = self.rows.iter().map(|row| {
            let verdict = match row.verdict {
                _ if row.same_exit_status == Some(false) => "other exit status".into(),
                _ if row.same_output == Some(false) => "other output".into(),
                Some(Verdict::Faster) => {
                    format!("{:.0}% less time", 100.0 * (1.0 - row.time_ratio))
                }
                Some(Verdict::Slower) => {
                    format!("{:.0}% more time", 100.0 * (row.time_ratio - 1.0))
                }
                Some(Verdict::WithinNoise) => "within noise".into(),
                None => "-".into(),
            };
            vec![
                row.policy.clone(),
                format!("{:.1?}", Duration::from_secs_f64(row.seconds)),
                format!("{:.0}%", 100.0 * (row.seconds_max - row.seconds_min) / row.seconds),
                verdict,
                bytes(Some(row.peak_rss_bytes)),
                row.growths.map_or("-".into(), |count| count.to_string()),
                bytes(row.go_copied_bytes),
                bytes(row.peak_bytes),
                bytes(row.never_used_bytes),
            ]
        });
        let table = to_table([headings.map(String::from).into()].into_iter().chain(lines));
        let Summary { swapped, sites, unsafe_code, .. } = &self.swap;
        let mut notes = self.notes.clone();
        if swapped < sites || !unsafe_code.is_empty() {
            notes.push(format!(
                "{} sites stay on std's Vec, and {} lines of unsafe code depend on vectors: --format json lists them.",
                sites - swapped,
                unsafe_code.len()
            ));
        }
        let (program, runs) = (printable(&self.program), self.runs);
        format!(
            "{program}: {swapped} of {sites} sites swapped, medians of {runs} runs\n\n{table}\n{}\n",
            notes.join("\n")
        )
    }
}

fn notes(measured: &[Measured], rows: &[Row]) -> Vec<String> {
    let mut notes = Vec::new();
    let usual = &measured[0].runs[0].reading.status;
    for (one, row) in measured.iter().zip(rows) {
        if let Some(run) = one
            .runs
            .iter()
            .find(|run| row.same_exit_status == Some(false) && run.reading.status != *usual)
        {
            notes.push(format!(
                "{} changes the program's exit status ({}; the original has {usual}).",
                one.name, run.reading.status
            ));
        }
        if row.same_output == Some(false) {
            notes.push(format!("{} changes the program's output.", one.name));
        }
    }
    if rows[0].same_output.is_none() || rows[0].same_exit_status.is_none() {
        notes.push("The original's own runs do not all give one result, so a policy's effect on it cannot be seen.".into());
    }

    // A row that did other work is in no race.
    let is_fair = |row: &Row| row.same_output != Some(false) && row.same_exit_status != Some(false);
    let mut race: Vec<_> = measured.iter().zip(rows).filter(|(_, row)| is_fair(row)).collect();
    race.sort_by(|(_, left), (_, right)| left.seconds.total_cmp(&right.seconds));
    let best = race[0].0.times();
    let (tied, beaten): (Vec<_>, Vec<_>) =
        race.iter().partition(|(one, _)| best.against(&one.times()) == Verdict::WithinNoise);
    let names =
        Vec::from_iter(tied.iter().map(|(one, _): &&(&Measured, &Row)| &*one.name)).join(", ");
    notes.push(match (tied.len(), beaten.len()) {
        _ if race.len() == 1 => {
            "No policy did the same work as the original, so the times do not compare.".into()
        }
        _ if measured[0].runs.len() <= FEWEST_RUNS => {
            format!("Telling a time from noise takes --runs {FEWEST_RUNS} or more.")
        }
        (_, 0) => "The times are all within noise of each other.".into(),
        (1, _) => format!("Least time: {names}."),
        _ => format!("Least time, within noise of each other: {names}."),
    });
    let copying = race
        .iter()
        .filter_map(|(_, row)| Some((row.go_copied_bytes?, row.peak_bytes?, &row.policy)));
    let least = |key: fn(&(u64, u64, &String)) -> u64| {
        let least = copying.clone().map(|row| key(&row)).min();
        Vec::from_iter(
            copying.clone().filter(|row| Some(key(row)) == least).map(|row| row.2.as_str()),
        )
        .join(", ")
    };
    if copying.clone().count() > 1 {
        notes.push(format!(
            "Least copying: {}. Lowest peak: {}.",
            least(|row| row.0),
            least(|row| row.1)
        ));
    }
    notes
}
