//! Tells whether a run did the work of an earlier one. A run that skips work has lower figures, and
//! must not pass for an improvement.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use govec::display::{counted, size};
use govec::profile::LineCost;
use serde::{Deserialize, Serialize};

use super::changes::RESOLUTION_BYTES;
use super::lines::{LineKey, place};
use crate::experiment::{Input, Run, TestsRun};
use crate::terminal::output::printable;

/// Lines with no more than this share of a run's cost may come and go by chance.
const SMALL_SHARE: f64 = 0.01;

/// What was seen of a run's work besides its allocations. It is the key `work` of the JSON report.
#[derive(Serialize, Deserialize)]
pub struct Work {
    tests: Option<TestsRun>,
    /// How much the run read of its standard input. `None` for a pipe.
    input_bytes: Option<u64>,
    /// How much the run wrote, to its output and to files. `None` where the system does not tell.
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
            written_bytes: run.reading.written_bytes,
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

    fn wrote_less_than_half_of(&self, earlier: &Self) -> bool {
        let written = earlier.written_bytes.zip(self.written_bytes);
        written.is_some_and(|(before, now)| now < before.div_ceil(2))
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
        let (before, now) = (baseline.work.written_bytes, self.work.written_bytes);
        let (least_share, sign) = if self.work.wrote_less_than_half_of(baseline.work) {
            (SMALL_SHARE, format!("the run wrote {} and not {}", size(now?), size(before?)))
        } else {
            let wrote_as_much = before == now && before.is_some_and(|bytes| bytes != 0);
            let new = lines_not_in(self.lines, baseline.lines);
            if wrote_as_much || new.iter().any(|line| line.allocated_bytes > RESOLUTION_BYTES) {
                return None;
            }
            gone.retain(|line| is_in_source(line, workspace));
            (0.5, "no line has taken its place".into())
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
            && !self.work.wrote_less_than_half_of(first.work)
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
