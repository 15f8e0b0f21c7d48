//! One row of `govec compare`, as JSON and CSV have it.

use serde::Serialize;

use super::measured::{Load, Measured, Role, Table};
use crate::experiment::Sight;
use crate::experiment::noise::{Times, Verdict};

/// The field names are the JSON keys and CSV columns. The counters are null for the original
/// program, and for a policy whose counters a note says are missing.
#[derive(Clone, Serialize, Default)]
pub struct Row {
    pub policy: String,
    pub seconds: Option<f64>,
    pub peak_rss_bytes: Option<u64>,
    pub growths: Option<u64>,
    pub go_copied_bytes: Option<u64>,
    pub peak_bytes: Option<u64>,
    spare_bytes_at_drop: Option<u64>,
    /// Null unless it is known to within 1%.
    pub never_used_bytes: Option<u64>,
    go_peak_bytes: Option<u64>,
    allocated_bytes: Option<u64>,
    pub seconds_min: Option<f64>,
    pub seconds_max: Option<f64>,
    /// This row's median time, divided by the original's.
    time_ratio: Option<f64>,
    pub verdict: Option<Verdict>,
    exit_code: Option<i32>,
    pub same_exit_status: Option<bool>,
    pub same_output: Option<bool>,
    pub cpu_seconds: Option<f64>,
    pub instructions: Option<u64>,
    time_ratio_low: Option<f64>,
    time_ratio_high: Option<f64>,
    /// The bounds of `never_used_bytes`. They differ by the capacity whose use was not seen.
    pub never_used_bytes_min: Option<u64>,
    pub never_used_bytes_max: Option<u64>,
    /// criterion's ID, if the figures are those of one iteration of that benchmark.
    benchmark: Option<String>,
    /// These two are null if the builder sees only the vectors.
    pub heap_calls: Option<u64>,
    pub heap_peak_bytes: Option<u64>,
    /// Whether no other row of the table is better in both its calls and its peak.
    pub is_on_front: Option<bool>,
    #[serde(skip)]
    pub load: Option<Load>,
    #[serde(skip)]
    pub is_timed: bool,
}

impl Row {
    /// `is_on_front` is left to the caller.
    pub fn new(one: &Measured, table: &Table, sight: Sight) -> Self {
        let (original, part, test) = (&table.rows[0], &table.part, table.test());
        let (times, usual) = (one.times(part), original.times(part));
        let counters = one.counts.first().and_then(|counts| counts.vectors);
        let heap = one.load().filter(|_| sight.heap);
        // What the system tells of a process includes a benchmark's start-up and set-up.
        let is_whole = part.id().is_none();
        let cpu_times = one.figures(|run| Some(run.reading.cpu_seconds)).filter(|_| is_whole);
        let with_lengths = counters.filter(|_| sight.lengths);
        let pair = times.as_ref().zip(usual.as_ref());
        let others = pair.filter(|_| !std::ptr::eq(one, original));
        let interval = others.and_then(|(times, usual)| test.interval(times, usual));
        Self {
            policy: one.name.clone(),
            seconds: times.as_ref().map(Times::median),
            peak_rss_bytes: one.resident_bytes().filter(|_| is_whole),
            growths: counters.map(|counters| counters.growths),
            go_copied_bytes: counters.map(|counters| counters.go_copied_bytes),
            peak_bytes: counters.map(|counters| counters.peak_bytes),
            spare_bytes_at_drop: with_lengths.map(|counters| counters.spare_bytes_at_drop),
            never_used_bytes: with_lengths
                .filter(|counters| counters.unseen_bytes <= counters.never_used_bytes / 100)
                .map(|counters| counters.never_used_bytes),
            never_used_bytes_min: with_lengths.map(|counters| counters.never_used_bytes),
            never_used_bytes_max: with_lengths
                .map(|counters| counters.never_used_bytes + counters.unseen_bytes),
            go_peak_bytes: counters.map(|counters| counters.go_peak_bytes),
            allocated_bytes: counters.map(|counters| counters.allocated_bytes),
            seconds_min: times.as_ref().map(|times| times.range().0),
            seconds_max: times.as_ref().map(|times| times.range().1),
            time_ratio: pair.map(|(times, usual)| times.median() / usual.median()),
            verdict: others.map(|(times, usual)| test.verdict(times, usual)),
            exit_code: one.runs.first().and_then(|run| run.reading.exit_code),
            same_exit_status: one.agrees(original, |run| run.reading.status.clone()),
            same_output: one.has_output_of(original),
            cpu_seconds: cpu_times.map(|times| times.median()),
            instructions: one.instructions.first().copied(),
            time_ratio_low: interval.map(|(low, _)| low),
            time_ratio_high: interval.map(|(_, high)| high),
            benchmark: part.id().map(String::from),
            heap_calls: heap.map(|heap| heap.calls),
            heap_peak_bytes: heap.map(|heap| heap.peak_bytes),
            is_on_front: None,
            load: one.load(),
            is_timed: one.role == Role::Timed,
        }
    }

    /// The text of the column "against original", for any row but the original's.
    pub fn against_original(&self) -> Option<String> {
        let word = match self.verdict {
            _ if self.same_exit_status == Some(false) => return Some("other exit status".into()),
            _ if self.same_output == Some(false) => return Some("other output".into()),
            Some(Verdict::Faster) => " less time",
            Some(Verdict::Slower) => " more time",
            Some(Verdict::WithinNoise) => " within noise",
            Some(Verdict::TooFewRuns) => " too few runs",
            None => "",
        };
        let interval = self
            .time_ratio_low
            .zip(self.time_ratio_high)
            .map(|(low, high)| format!(" ({low:.2}-{high:.2})"));
        Some(format!("{:.2}{}{word}", self.time_ratio?, interval.unwrap_or_default()))
    }
}
