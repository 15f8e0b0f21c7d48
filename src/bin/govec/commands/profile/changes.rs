//! Compares a run with a baseline: which figures have changed, at which lines, and whether any has
//! risen by more than `--limit`.

use std::collections::BTreeMap;
use std::fmt;

use govec::display::size;
use govec::profile::{LineCost, Report, Site};
use serde::Serialize;

use super::baseline::Baseline;
use crate::experiment::BuilderKind;
use crate::terminal::output::printable;

/// The rise in bytes that is always allowed with the whole-program builder. A longer path or
/// environment can change an unchanged program's bytes by about this much.
const ENVIRONMENT_NOISE_BYTES: u64 = 1024;
/// The extra allocator calls that are allowed for each thread. std allocates a few small blocks for
/// a thread only if the thread has to wait, and frees them when it ends.
const NOISE_CALLS_PER_THREAD: u64 = 4;
/// The extra bytes that are allowed for each thread, for the blocks that std allocates when it
/// waits.
const NOISE_BYTES_PER_THREAD: u64 = 2048;

/// A total that is compared with the baseline. Each variant is serialised as the name of that
/// total's key in the JSON report.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Figure {
    HeapCalls,
    HeapPeakBytes,
    Calls,
    /// Compared in place of `Calls` if the baseline has format version 1, which has no count of
    /// calls.
    Growths,
    GoCopiedBytes,
    PeakBytes,
}

/// The amount that one source line contributes to a figure.
struct Part<'a> {
    file: &'a str,
    line: u32,
    source: &'a str,
    amount: u64,
}

impl Figure {
    /// Returns the figures to compare with this baseline, each with its value in the baseline. They
    /// depend on the baseline's format version and builder.
    fn stored_in(baseline: &Baseline) -> Vec<(Self, u64)> {
        let copying = (Self::GoCopiedBytes, baseline.go_copied_bytes);
        let heap =
            baseline.heap_calls.zip(baseline.heap_peak_bytes).filter(|_| baseline.lines.is_some());
        match (heap, baseline.calls.zip(baseline.peak_bytes)) {
            // The heap's totals are preferred. The vectors' own totals also change when a `String`
            // becomes a `Box<str>`, and so can mislead.
            (Some((calls, peak)), _) => {
                vec![(Self::HeapCalls, calls), copying, (Self::HeapPeakBytes, peak)]
            }
            (None, Some((calls, peak))) => {
                vec![(Self::Calls, calls), copying, (Self::PeakBytes, peak)]
            }
            (None, None) => vec![(Self::Growths, baseline.growths), copying],
        }
    }

    fn of(self, report: &Report) -> u64 {
        match self {
            Self::HeapCalls => report.heap_calls.unwrap_or(0),
            Self::HeapPeakBytes => report.heap_peak_bytes.unwrap_or(0),
            Self::Calls => report.calls,
            Self::Growths => report.growths,
            Self::GoCopiedBytes => report.go_copied_bytes,
            Self::PeakBytes => report.peak_bytes,
        }
    }

    /// Splits the figure by source line. The heap's figures come from the account's `lines`, and
    /// the vectors' figures from the `sites`.
    fn parts<'a>(self, lines: &'a [LineCost], sites: &'a [Site]) -> Vec<Part<'a>> {
        let of_lines = |amount: fn(&LineCost) -> u64| {
            let part = |row: &'a LineCost| Part {
                file: &row.file,
                line: row.line,
                source: &row.source,
                amount: amount(row),
            };
            lines.iter().map(part).collect()
        };
        let of_sites = |amount: fn(&Site) -> u64| {
            let part = |row: &'a Site| Part {
                file: &row.file,
                line: row.line,
                source: &row.source,
                amount: amount(row),
            };
            sites.iter().map(part).collect()
        };
        match self {
            Self::HeapCalls => of_lines(|line| line.calls),
            Self::HeapPeakBytes => of_lines(|line| line.peak_bytes),
            Self::Calls => of_sites(|site| site.calls),
            Self::Growths => of_sites(|site| site.growths),
            Self::GoCopiedBytes => of_sites(|site| site.go_copied_bytes),
            Self::PeakBytes => of_sites(|site| site.peak_bytes),
        }
    }

    fn is_bytes(self) -> bool {
        matches!(self, Self::HeapPeakBytes | Self::GoCopiedBytes | Self::PeakBytes)
    }

    fn name(self) -> &'static str {
        match self {
            Self::HeapCalls | Self::Calls => "calls",
            Self::Growths => "growths",
            Self::GoCopiedBytes => "copying",
            Self::HeapPeakBytes | Self::PeakBytes => "peak",
        }
    }

    /// Returns how far the scheduling of `threads` threads can move this figure in an unchanged
    /// program. The allowance is worked out from the baseline alone, so a regression cannot widen
    /// it.
    fn thread_noise(self, threads: u64, baseline: &Baseline) -> u64 {
        // If a line allocates and frees blocks all the time, such as messages, then each thread may
        // happen to hold one more of those blocks at the peak.
        let is_short_lived = |line: &&LineCost| {
            line.calls >= 16 * threads && line.allocated_bytes / 8 >= line.peak_bytes
        };
        let short_lived = baseline.lines.iter().flatten().filter(is_short_lived);
        let block = short_lived.map(|line| line.allocated_bytes / line.calls).max().unwrap_or(0);
        threads
            * match self {
                Self::HeapCalls | Self::Calls | Self::Growths => NOISE_CALLS_PER_THREAD,
                Self::GoCopiedBytes => 0,
                Self::HeapPeakBytes | Self::PeakBytes => NOISE_BYTES_PER_THREAD + block,
            }
    }
}

/// How one figure differs from the baseline. It is an element of `changes` in the JSON report.
#[derive(Serialize)]
struct Change {
    figure: Figure,
    before: u64,
    after: u64,
    /// Whether `judged` has risen by more than the limit, and by more than the `noise`.
    is_worse: bool,
    /// The source lines whose share of the figure changed, with the greatest rise first.
    lines: Vec<LineChange>,
    /// The figure's value in each repeated run. `after` is its value in the first run.
    reruns: Vec<u64>,
    /// The value that is compared with the limit: the lowest of all runs, or their median if the
    /// program allocates more bytes in all than the baseline did.
    judged: u64,
    /// The largest rise that thread scheduling, or a longer path or environment, can explain.
    noise: u64,
}

/// How one source line's share of a figure differs from the baseline.
#[derive(Serialize)]
struct LineChange {
    /// The line's file. This and `line` are from the current run, or from the baseline if the line
    /// is gone.
    file: String,
    line: u32,
    source: String,
    before: u64,
    after: u64,
}

/// The comparison of a run with its baseline. It is serialised as a list with one entry for each
/// figure.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Changes {
    each: Vec<Change>,
    #[serde(skip)]
    has_threads: bool,
    /// Whether the total of allocated bytes has risen by more than the limit, and by more than
    /// threads can explain.
    #[serde(skip)]
    allocates_more: bool,
    #[serde(skip)]
    limit: f64,
    #[serde(skip)]
    is_under_go: bool,
}

/// The error that says which figures have risen by more than the limit. It makes the command exit
/// with status 3.
#[derive(Debug)]
pub struct Worse(String);

impl fmt::Display for Worse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Worse {}

/// Whether `after` exceeds `before` by more than `limit` percent.
fn is_over(limit: f64, before: u64, after: u64) -> bool {
    after.saturating_sub(before) as f64 * 100.0 > limit * before as f64
}

impl Changes {
    /// Compares the run `now`, and any `reruns` of the same program, with the baseline. `limit` is
    /// the allowed rise in percent.
    pub fn new(baseline: &Baseline, now: &Report, reruns: &[Report], limit: f64) -> Self {
        let threads = baseline.threads.unwrap_or(now.threads);
        // The order of the threads does not change how many bytes they allocate in all. So if those
        // have risen, the program itself has changed, and a lucky run does not excuse it.
        let allocated =
            |lines: &[LineCost]| lines.iter().map(|line| line.allocated_bytes).sum::<u64>();
        let allocates_more = baseline.lines.as_deref().map(allocated).is_some_and(|before| {
            let after = allocated(&now.lines);
            is_over(limit, before, after) && after - before > threads * NOISE_BYTES_PER_THREAD
        });
        let change = |(figure, before): (Figure, u64)| {
            let has_environment_noise =
                figure.is_bytes() && baseline.builder() == BuilderKind::WholeProgram;
            let environment_noise = if has_environment_noise { ENVIRONMENT_NOISE_BYTES } else { 0 };
            let (after, reruns) =
                (figure.of(now), Vec::from_iter(reruns.iter().map(|run| figure.of(run))));
            let mut runs = [&[after][..], &reruns].concat();
            runs.sort_unstable();
            // The baseline's run may have been lucky by as much as the current runs differ from
            // each other, so that much is allowed. But a regression can itself make the runs
            // differ, as an unbounded queue does, so the allowance is at most a quarter of the
            // baseline's figure.
            let luck = (runs[runs.len() - 1] - runs[0]).min(before / 4);
            let (judged, luck) =
                if allocates_more { (runs[runs.len() / 2], 0) } else { (runs[0], luck) };
            let noise = environment_noise
                + if threads > 1 { figure.thread_noise(threads, baseline) + luck } else { 0 };
            let is_worse = judged > before.saturating_add(noise) && is_over(limit, before, judged);

            let old_lines = baseline.lines.as_deref().unwrap_or_default();
            let mut lines = changed_lines(
                figure.parts(old_lines, &baseline.sites),
                figure.parts(&now.lines, &now.sites),
            );
            lines.retain(|line| line.before.abs_diff(line.after) > environment_noise);
            lines.sort_by_key(|line| i128::from(line.before) - i128::from(line.after));
            Change { figure, before, after, is_worse, lines, reruns, judged, noise }
        };
        Self {
            each: Figure::stored_in(baseline).into_iter().map(change).collect(),
            has_threads: threads > 1,
            allocates_more,
            limit,
            is_under_go: now.is_under_go,
        }
    }

    /// Whether another run might change the verdict.
    pub fn needs_more_runs(&self) -> bool {
        self.has_threads && (self.allocates_more || self.each.iter().any(|change| change.is_worse))
    }

    /// Formats the comparison as text. Under each figure it lists the `top` lines that rose most,
    /// and the `top` that fell most.
    pub fn to_text(&self, top: usize) -> String {
        let scope = match self.each[0].figure {
            Figure::HeapCalls => "for the whole heap",
            Figure::Growths => {
                "which has only the vectors' growths and copying, and does not name its policy"
            }
            _ => "which has only the vectors, and not the rest of the heap",
        };
        let is_shown = |change: &&Change| {
            change.figure != Figure::GoCopiedBytes || self.is_under_go || change.is_worse
        };
        let each = self.each.iter().filter(is_shown).map(|change| change.to_text(top, self.limit));
        format!("\nAgainst the baseline, {scope}:\n{}", String::from_iter(each))
    }

    /// Returns the error to fail with, if any figure is worse than the limit allows.
    pub fn worse(&self) -> Option<Worse> {
        let each = self.each.iter().filter(|change| change.is_worse).map(|change| {
            let line = change.lines.first().map(|line| format!(" most at {}", line.place()));
            format!("{} rose{}", change.figure.name(), line.unwrap_or_default())
        });
        let each = Vec::from_iter(each);
        (!each.is_empty()).then(|| Worse(format!("worse than the baseline: {}", each.join("; "))))
    }
}

/// Matches the baseline's lines with the current run's, and returns the lines whose amount changed.
/// Lines are matched by their text and their file's name, so moving a line or the whole checkout is
/// not a change.
fn changed_lines(before: Vec<Part<'_>>, after: Vec<Part<'_>>) -> Vec<LineChange> {
    let mut by_text = BTreeMap::<_, [BTreeMap<_, Part<'_>>; 2]>::new();
    for (side, parts) in [before, after].into_iter().enumerate() {
        for part in parts {
            let places = &mut by_text
                .entry((part.file.rsplit(['/', '\\']).next(), part.source))
                .or_default()[side];
            // A line has one site for each of its element types, so their amounts are added up.
            places.entry((part.file, part.line)).or_insert(Part { amount: 0, ..part }).amount +=
                part.amount;
        }
    }
    let each =
        by_text.into_values().map(|sides| sides.map(|side| Vec::from_iter(side.into_values())));
    each.flat_map(|[before, after]| paired(before, after)).collect()
}

/// Matches lines that all have the same text and file name. A line whose amount appears both before
/// and after has only moved, and is left out. The rest are paired in order, and a line without a
/// partner is compared with 0.
fn paired(mut before: Vec<Part<'_>>, mut after: Vec<Part<'_>>) -> Vec<LineChange> {
    after.retain(|new| {
        before.iter().position(|old| old.amount == new.amount).map(|at| before.remove(at)).is_none()
    });
    let pair = |index: usize| {
        let &Part { file, line, source, .. } = after.get(index).or(before.get(index))?;
        let [before, after] =
            [&before, &after].map(|side| side.get(index).map_or(0, |part| part.amount));
        Some(LineChange { file: file.into(), line, source: source.into(), before, after })
    };
    (0..).map_while(pair).collect()
}

impl LineChange {
    fn place(&self) -> String {
        match &*self.file {
            "" => "no line of yours".into(),
            file => printable(&format!("{file}:{}", self.line)),
        }
    }
}

impl Change {
    fn amount(&self, amount: u64) -> String {
        if self.figure.is_bytes() { size(amount) } else { amount.to_string() }
    }

    /// Describes a change of this figure, such as "100 to 150 (+50.0%)".
    fn amounts(&self, before: u64, after: u64) -> String {
        let (from, to) = (self.amount(before), self.amount(after));
        match before {
            _ if before == after => format!("{to}, as before"),
            0 => format!("{from} to {to}"),
            _ => format!("{from} to {to} ({:+.1}%)", 100.0 * (after as f64 / before as f64 - 1.0)),
        }
    }

    fn to_text(&self, top: usize, limit: f64) -> String {
        let mut text =
            format!("{:<8} {}", self.figure.name(), self.amounts(self.before, self.after));
        if self.reruns.iter().any(|&rerun| rerun != self.after) {
            let amounts = Vec::from_iter(self.reruns.iter().map(|&rerun| self.amount(rerun)));
            text += &format!(
                ". Further runs gave {}, and the one with {} is judged",
                amounts.join(", "),
                self.amount(self.judged)
            );
        }
        if self.is_worse {
            text += ": worse than the limit";
        } else if is_over(limit, self.before, self.judged) {
            text += &format!(
                ": it passes, since chance can explain a rise of {}",
                self.amount(self.noise)
            );
        }
        let rises = self.lines.iter().filter(|line| line.after > line.before).take(top);
        let falls = self.lines.iter().rev().filter(|line| line.after < line.before).take(top);
        let lines = rises.chain(falls).map(|line| {
            let amounts = self.amounts(line.before, line.after);
            let row = format!("   {}: {amounts}  {}", line.place(), printable(&line.source));
            format!("{}\n", row.trim_end())
        });
        text + "\n" + &String::from_iter(lines)
    }
}
