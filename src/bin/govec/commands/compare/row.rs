//! One row of `govec compare`, for JSON, CSV and the text table.

use bytesize::ByteSize;
use govec::display::cell;
use serde::Serialize;

use super::measured::{Load, Measured, Table, Treatment};
use crate::experiment::noise::{Times, Verdict};

/// The field names are the JSON keys and CSV columns. The counters are null for the original
/// program, and for a policy whose counters a note says are missing.
#[derive(Serialize, Default)]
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
    pub fn new(one: &Measured, table: &Table) -> Self {
        let (original, part, test) = (&table.rows[0], &table.part, table.test());
        let (times, usual) = (one.times(part), original.times(part));
        let counters = one.counts.first().and_then(|counts| counts.vectors);
        let heap = one.load().filter(|_| table.sight.heap);
        // What the system tells of a process includes a benchmark's start-up and set-up.
        let is_whole = part.id().is_none();
        let with_lengths = counters.filter(|_| table.sight.lengths);
        let bounds =
            with_lengths.map(|all| (all.never_used_bytes, all.never_used_bytes + all.unseen_bytes));
        let pair = times.as_ref().zip(usual.as_ref());
        let others = pair.filter(|_| !std::ptr::eq(one, original));
        let interval = others.and_then(|(times, usual)| test.interval(times, usual));
        let verdict = others.map(|(times, usual)| test.verdict(times, usual));
        Self {
            policy: one.name.clone(),
            seconds: times.as_ref().map(Times::median),
            peak_rss_bytes: one.resident_bytes().filter(|_| is_whole),
            growths: counters.map(|counters| counters.growths),
            go_copied_bytes: counters.map(|counters| counters.go_copied_bytes),
            peak_bytes: counters.map(|counters| counters.peak_bytes),
            spare_bytes_at_drop: with_lengths.map(|counters| counters.spare_bytes_at_drop),
            never_used_bytes: bounds.and_then(|(min, max)| (max - min <= min / 100).then_some(min)),
            never_used_bytes_min: bounds.map(|(min, _)| min),
            never_used_bytes_max: bounds.map(|(_, max)| max),
            go_peak_bytes: counters.map(|counters| counters.go_peak_bytes),
            allocated_bytes: counters.map(|counters| counters.allocated_bytes),
            seconds_min: times.as_ref().map(|times| times.range().0),
            seconds_max: times.as_ref().map(|times| times.range().1),
            time_ratio: pair.map(|(times, usual)| times.median() / usual.median()),
            verdict: verdict.filter(|_| !table.includes_harness),
            exit_code: one.runs.first().and_then(|run| run.reading.exit_code),
            same_exit_status: one.has_status_of(original),
            same_output: one.has_output_of(original),
            cpu_seconds: one.cpu_seconds().filter(|_| is_whole),
            instructions: one.instructions.first().copied(),
            time_ratio_low: interval.map(|(low, _)| low),
            time_ratio_high: interval.map(|(_, high)| high),
            benchmark: part.id().map(String::from),
            heap_calls: heap.map(|heap| heap.calls),
            heap_peak_bytes: heap.map(|heap| heap.peak_bytes),
            is_on_front: None,
            load: one.load(),
            is_timed: one.treatment == Treatment::Timed,
        }
    }

    /// Each cell of the text table, with its heading. A cell is `None` if the row lacks that figure.
    pub fn cells(&self, original: &Self, shows_vectors: bool) -> Vec<(&str, Option<String>)> {
        let original = (!std::ptr::eq(self, original)).then_some(original);
        let number = |count: u64| count.to_string();
        let bytes = |count: u64| format!("{:.2}", ByteSize(count));
        // A `Duration` has only whole nanoseconds.
        let time = |seconds: f64| {
            let (unit, scale) = unit_of(seconds);
            format!("{:.1}{unit}", seconds * scale)
        };
        let instructions = |own: u64| match original.and_then(|original| original.instructions) {
            Some(usual) => format!("{own} ({:+.1}%)", 100.0 * (own as f64 / usual as f64 - 1.0)),
            None => number(own),
        };
        let bounds = self.never_used_bytes_min.zip(self.never_used_bytes_max);
        let range = bounds.map(|(min, max)| format!("{} to {}", bytes(min), bytes(max)));
        let mut cells = vec![
            ("policy", Some(cell(&self.policy))),
            ("time", self.seconds.map(time)),
            ("against original", original.and(self.against_original())),
            ("CPU", self.cpu_seconds.map(time)),
            ("instructions", self.instructions.map(instructions)),
            ("resident", self.peak_rss_bytes.map(bytes)),
            ("heap calls", self.heap_calls.map(number)),
            ("heap peak", self.heap_peak_bytes.map(bytes)),
        ];
        if shows_vectors {
            cells.extend([
                ("growths", self.growths.map(number)),
                ("Go would copy", self.go_copied_bytes.map(bytes)),
                ("vectors' peak", self.peak_bytes.map(bytes)),
                ("never used", self.never_used_bytes.map(bytes).or(range)),
            ]);
        }
        cells
    }

    fn against_original(&self) -> Option<String> {
        let word = match self.verdict {
            _ if self.same_exit_status == Some(false) => return Some("other exit status".into()),
            _ if self.same_output == Some(false) => return Some("other output".into()),
            Some(Verdict::Faster) => " less time",
            Some(Verdict::Slower) => " more time",
            Some(Verdict::WithinNoise) => " within noise",
            Some(Verdict::TooFewRuns) => " too few runs",
            None => "",
        };
        let interval = self.time_ratio_low.zip(self.time_ratio_high);
        let interval = interval.map(|(low, high)| format!(" ({low:.2}-{high:.2})"));
        Some(format!("{:.2}{}{word}", self.time_ratio?, interval.unwrap_or_default()))
    }
}

/// The largest unit of which a time has at least one, and how many of it make a second.
pub fn unit_of(seconds: f64) -> (&'static str, f64) {
    let units = [("s", 1.0), ("ms", 1e3), ("µs", 1e6)];
    units.into_iter().find(|(_, scale)| seconds * scale >= 1.0).unwrap_or(("ns", 1e9))
}
