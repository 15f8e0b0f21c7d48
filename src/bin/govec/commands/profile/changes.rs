//! The result of a comparison with a baseline, as JSON, as text and as an error.

use std::fmt;

use govec::display::{counted, printable};
use serde::Serialize;

use super::figure::Figure;
use super::lines::{self, LineChange, LineShare, place};
use super::series::{Limit, Series};

/// How one figure differs from the baseline. It is an element of `changes` in the JSON report.
#[derive(Serialize)]
pub struct Change {
    figure: Figure,
    before: u64,
    after: u64,
    /// Whether the total, or the sum of the lines, has risen beyond its noise by more than the limit.
    is_worse: bool,
    /// The source lines whose share of the figure changed, with the greatest rise first.
    lines: Vec<LineChange>,
    /// The figure's value in each repeated run that did the work. `after` is its value in the first.
    reruns: Vec<u64>,
    /// The lowest value of all runs.
    judged: u64,
    /// The rise of `judged` that the spread of the runs, or the check's resolution, can explain.
    noise: u64,
    #[serde(skip)]
    limit: Limit,
    /// The place of the line that rose most, without counting noise.
    #[serde(skip)]
    culprit: Option<String>,
}

/// The comparison of a run with its baseline. It is serialised as a list with one entry for each
/// figure.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Changes {
    pub each: Vec<Change>,
    /// How many repeated runs failed or skipped work.
    #[serde(skip)]
    pub unjudged_runs: usize,
    #[serde(skip)]
    pub is_under_go: bool,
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

impl Changes {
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
        let is_shown = |change: &&Change| match change.figure {
            _ if change.is_worse => true,
            Figure::GoCopiedBytes => self.is_under_go,
            Figure::ShiftedBytes => change.before != 0 || change.after != 0,
            _ => true,
        };
        let each = self.each.iter().filter(is_shown).map(|change| change.to_text(top));
        format!("\nAgainst the baseline, {scope}:\n{}", String::from_iter(each))
    }

    /// Returns the error to fail with, if any figure is worse than the limit allows.
    pub fn worse(&self) -> Option<Worse> {
        let each = self.each.iter().filter(|change| change.is_worse).map(|change| {
            let line = change.culprit.as_ref().map(|place| format!(" most at {place}"));
            format!("{} rose{}", change.figure.name(), line.unwrap_or_default())
        });
        let each = Vec::from_iter(each);
        let unjudged = match self.unjudged_runs {
            0 => String::new(),
            runs => format!(
                ". {} failed or skipped work, and could not show noise. If a run needs a fresh state, use --prepare",
                counted(runs, "further run")
            ),
        };
        (!each.is_empty())
            .then(|| Worse(format!("worse than the baseline: {}{unjudged}", each.join("; "))))
    }
}

impl Change {
    /// `before` and `after` are the figure's shares in the baseline and in the first run.
    pub fn new(
        figure: Figure,
        series: &Series,
        before: Vec<LineShare<'_>>,
        after: Vec<LineShare<'_>>,
    ) -> Self {
        let (total, limit) = (series.total(), series.limit);
        let mut lines = lines::changed(before, after);
        let risen = series.lines().max_by_key(|(_, line)| line.beyond_noise());
        let risen = risen.filter(|(_, line)| line.beyond_noise() > 0).map(|(key, _)| key);
        let culprit = lines.iter().find(|line| risen.is_none_or(|key| *key == line.key()));
        let culprit = culprit.map(|line| place(&line.file, line.line));
        lines.retain(|line| line.before.abs_diff(line.after) > limit.resolution);
        Self {
            figure,
            before: series.before.total,
            after: series.runs[0].total,
            is_worse: series.is_worse(),
            lines,
            reruns: series.runs[1..].iter().map(|run| run.total).collect(),
            judged: total.lowest,
            noise: total.lowest - total.luckiest + limit.resolution,
            limit,
            culprit,
        }
    }

    /// Describes a change of this figure, such as "100 to 150 (+50.0%)".
    fn amounts(&self, before: u64, after: u64) -> String {
        let (from, to) = (self.figure.show(before), self.figure.show(after));
        match before {
            _ if before == after => format!("{to}, as before"),
            0 => format!("{from} to {to}"),
            _ => format!("{from} to {to} ({:+.1}%)", 100.0 * (after as f64 / before as f64 - 1.0)),
        }
    }

    /// Says why the figure fails, or why its rise passes.
    fn verdict(&self) -> &'static str {
        let limit = Limit { resolution: 0, ..self.limit };
        let is_over =
            |amount: u64| !limit.allows(self.before, amount.saturating_sub(self.before).into());
        match self.is_worse {
            true if is_over(self.judged) => ": worse than the limit",
            true => ": worse than the limit, once each line's own noise is left out",
            false if is_over(self.after) => ": it passes, since noise can explain the rise",
            false => "",
        }
    }

    fn to_text(&self, top: usize) -> String {
        let mut text =
            format!("{:<10} {}", self.figure.name(), self.amounts(self.before, self.after));
        let highest = self.reruns.iter().copied().fold(self.after, u64::max);
        if highest != self.judged {
            let (from, to) = (self.figure.show(self.judged), self.figure.show(highest));
            text += &format!(". {} runs ranged from {from} to {to}", 1 + self.reruns.len());
        }
        let rises = self.lines.iter().filter(|line| line.after > line.before).take(top);
        let falls = self.lines.iter().rev().filter(|line| line.after < line.before).take(top);
        let lines = rises.chain(falls).map(|line| {
            let (place, amounts) =
                (place(&line.file, line.line), self.amounts(line.before, line.after));
            let row = format!("   {place}: {amounts}  {}", printable(&line.source));
            format!("{}\n", row.trim_end())
        });
        text + self.verdict() + "\n" + &String::from_iter(lines)
    }
}
