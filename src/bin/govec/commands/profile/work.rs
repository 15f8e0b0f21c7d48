//! Tells whether a run did the work of an earlier one. A run that skips work has lower figures, and
//! must not pass for an improvement.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use govec::display::{counted, printable, size};
use govec::profile::LineCost;
use serde::{Deserialize, Serialize};

use super::lines::{LineKey, place};
use crate::experiment::{Input, Run, TestsRun};

/// Lines with no more than this share of a run's cost may come and go by chance.
const SMALL_SHARE: f64 = 0.01;
/// A run without lines that had more than this share has done next to nothing.
const LARGE_SHARE: f64 = 0.9;

/// What was seen of a run's work besides its allocations. It is the key `work` of the JSON report.
#[derive(Serialize, Deserialize)]
pub struct Work {
    tests: Option<TestsRun>,
    /// How much the run read of its standard input. `None` for a pipe.
    input_bytes: Option<u64>,
    /// How much the run wrote to its standard output and its standard error.
    printed_bytes: u64,
    /// How much it wrote elsewhere, as to files. `None` where the system does not tell.
    written_bytes: Option<u64>,
}

impl Work {
    /// Call it as soon as the `run` has ended. `input_start` is the [`Input::position`] from before
    /// any run.
    pub fn of(run: &Run, input_start: Option<u64>) -> Self {
        let input = input_start.zip(Input::position());
        Self {
            tests: run.tests.clone(),
            input_bytes: input.map(|(start, end)| end.saturating_sub(start)),
            printed_bytes: run.printed_bytes,
            written_bytes: run
                .reading
                .written_bytes
                .map(|all| all.saturating_sub(run.printed_bytes)),
        }
    }

    pub fn has_run_no_test(&self) -> bool {
        self.tests.as_ref().is_some_and(|tests| tests.count == 0)
    }

    /// Says which of the tests or the input of `earlier` this run lacks.
    fn lacks(&self, earlier: &Self) -> Option<String> {
        if let Some(before) = &earlier.tests {
            let Some(now) = &self.tests else {
                return Some("no test harness counted its tests".into());
            };
            let names = before.names.as_ref().zip(now.names.as_ref());
            if let Some(name) = names.and_then(|(before, now)| before.difference(now).next()) {
                return Some(format!("the test {} did not run", printable(name)));
            }
            if now.count < before.count {
                return Some(format!("it ran {} of {}", now.count, counted(before.count, "test")));
            }
        }
        let (before, now) = earlier.input_bytes.zip(self.input_bytes)?;
        (now < before).then(|| format!("it read {now} bytes of standard input, and not {before}"))
    }

    /// Says so if this run has written or printed less than half of what `earlier` has.
    fn writes_less_than(&self, earlier: &Self) -> Option<String> {
        let halved = |verb: &str, (before, now): (u64, u64)| {
            (now < before.div_ceil(2))
                .then(|| format!("the run {verb} {} and not {}", size(now), size(before)))
        };
        let written = earlier.written_bytes.zip(self.written_bytes);
        (written.and_then(|both| halved("wrote files of", both)))
            .or_else(|| halved("printed", (earlier.printed_bytes, self.printed_bytes)))
    }
}

/// A run's work and its account.
#[derive(Clone, Copy)]
pub struct Done<'a> {
    pub work: &'a Work,
    pub lines: &'a [LineCost],
}

impl Done<'_> {
    /// Says how this run falls short of the `baseline`'s, and what to do about it. The files of the
    /// lines are relative to `workspace`.
    ///
    /// A line that costs nothing now was either cured or skipped: a `push` is still run after a
    /// `reserve`, and no longer allocates. What the program writes tells best, since a cure does not
    /// change that.
    pub fn falls_short_of(self, baseline: Done<'_>, workspace: &Path) -> Option<String> {
        if let Some(lack) = self.work.lacks(baseline.work) {
            return Some(format!("{lack}. If that is meant, record the baseline again"));
        }
        let mut gone = lines_not_in(baseline.lines, self.lines);
        let (least_share, sign) = if let Some(sign) = self.work.writes_less_than(baseline.work) {
            (SMALL_SHARE, sign)
        } else {
            // The baseline's output may be an empty file, whose writing is not seen.
            let has_written = self.work.written_bytes.is_some_and(|bytes| bytes != 0);
            let printed = [self, baseline].map(|done| done.work.printed_bytes);
            // A run that skips its work may say so, and std allocates a buffer for that.
            let is_printing =
                |line: &&LineCost| line.inside.starts_with("library/std/src/io/stdio");
            let has_new_line = !lines_not_in(self.lines, baseline.lines).iter().all(is_printing);
            if has_written || has_new_line || printed[0] == printed[1] && printed[0] != 0 {
                return None;
            }
            gone.retain(|line| is_in_source(line, workspace));
            (LARGE_SHARE, "no line has taken its place".into())
        };
        // An account has the line with the most calls first.
        let most = gone.first().filter(|_| share(&gone, baseline.lines) > least_share)?;
        Some(format!(
            "{} costs nothing now, and {sign}. If the program skips work when its output is already there, remove that with --prepare. If it has been improved, record the baseline again",
            place(&most.file, most.line)
        ))
    }

    /// Whether this run did all that the `first` run of the same build did.
    ///
    /// Only some runs may reach a line, and a lucky run that does not is what an unchanged program
    /// needs in order to pass. So a run may lack lines, as long as it has those of the `baseline`.
    pub fn repeats(self, first: Done<'_>, baseline: Option<&[LineCost]>) -> bool {
        let has_lines_of = |other| share(&lines_not_in(other, self.lines), other) <= SMALL_SHARE;
        self.work.lacks(first.work).is_none()
            && self.work.writes_less_than(first.work).is_none()
            && (has_lines_of(first.lines) || baseline.is_some_and(has_lines_of))
    }
}

fn lines_not_in<'a>(lines: &'a [LineCost], other: &[LineCost]) -> Vec<&'a LineCost> {
    let key = |line: &LineCost| LineKey::new(&line.file, &line.source);
    let other = BTreeSet::from_iter(other.iter().map(key));
    lines.iter().filter(|line| !other.contains(&key(line))).collect()
}

/// The share that `some` of `all` lines have of the calls or of the allocated bytes, whichever is
/// greater.
fn share(some: &[&LineCost], all: &[LineCost]) -> f64 {
    let of = |cost: fn(&LineCost) -> f64| {
        some.iter().copied().map(cost).sum::<f64>() / all.iter().map(cost).sum::<f64>().max(1.0)
    };
    of(|line| line.calls as f64).max(of(|line| line.allocated_bytes as f64))
}

fn is_in_source(line: &LineCost, workspace: &Path) -> bool {
    let path = workspace.join(&line.file);
    let has_line = |text: String| text.lines().any(|text| text.trim() == line.source);
    path.is_file() && fs::read_to_string(path).is_ok_and(has_line)
}
