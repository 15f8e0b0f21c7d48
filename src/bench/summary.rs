//! Many outcomes in one table: a line for each outcome, and a column for each subject.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::fmt;

use super::Outcome;
use crate::display::{cell, geometric_mean, nanoseconds, printable, ratio, to_table};

/// The results of a [sweep](super::Comparison::sweep), or of any comparisons that have the same
/// baseline. It prints as one table of speeds, or as nothing if there are none.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The sweep's name, which is the title of the table and the chart.
    pub name: String,
    /// An outcome for each size or comparison in which any subject ran.
    pub outcomes: Vec<Outcome>,
}

impl Summary {
    /// Gathers outcomes under one title. Those without rows are left out.
    pub fn new(name: impl Into<String>, outcomes: impl IntoIterator<Item = Outcome>) -> Self {
        let outcomes = outcomes.into_iter().filter(|outcome| !outcome.rows.is_empty());
        Self { name: name.into(), outcomes: outcomes.collect() }
    }

    /// Whether any subject has a speed. None has under `--test`.
    pub fn has_speeds(&self) -> bool {
        self.outcomes.iter().any(|outcome| outcome.baseline_nanos().is_some())
    }

    /// The names of the subjects, in the order in which they first ran. The first is the baseline.
    pub fn subjects(&self) -> Vec<&str> {
        let mut subjects = Vec::new();
        for row in self.outcomes.iter().flat_map(|outcome| &outcome.rows) {
            if !subjects.contains(&row.subject.as_str()) {
                subjects.push(row.subject.as_str());
            }
        }
        subjects
    }

    pub(super) fn has_sizes(&self) -> bool {
        self.outcomes.iter().any(|outcome| outcome.size.is_some())
    }

    /// The heading of the table and the chart.
    pub(super) fn title(&self) -> String {
        let baseline = self.subjects().first().copied().unwrap_or("the baseline");
        printable(&format!("{}: speed relative to {baseline} (above 1 is faster)", self.name))
    }

    /// An outcome's label, without the name if the title has it.
    pub(super) fn label_of(&self, outcome: &Outcome) -> String {
        let size = outcome.size_label().filter(|_| outcome.name == self.name);
        size.unwrap_or_else(|| outcome.label())
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.has_speeds() {
            return Ok(());
        }
        let subjects = self.subjects();
        let (baseline, others) = (subjects[0], &subjects[1..]);
        let line = |label: &str, time: String, value: &dyn Fn(&str) -> Option<f64>| {
            let values = others.iter().map(|subject| ratio(value(subject)));
            Vec::from_iter([cell(label), time].into_iter().chain(values))
        };
        let speed = |outcome: &Outcome, subject: &str| Some(outcome.speed_of(subject)?.ratio);
        let column = |subject: &str| {
            Vec::from_iter(self.outcomes.iter().filter_map(|outcome| speed(outcome, subject)))
        };

        let first_headings = [String::new(), format!("{} takes", cell(baseline))];
        let headings = first_headings.into_iter().chain(others.iter().map(|name| cell(name)));
        let mut lines = vec![headings.collect()];
        for outcome in &self.outcomes {
            let time = outcome.baseline_nanos().map_or("-".into(), nanoseconds);
            lines.push(line(&self.label_of(outcome), time, &|subject| speed(outcome, subject)));
        }
        let worst = |subject: &str| column(subject).into_iter().reduce(f64::min);
        lines.push(line("geomean", String::new(), &|subject| geometric_mean(&column(subject))));
        lines.push(line("worst", String::new(), &worst));
        write!(f, "{}\n\n{}", self.title(), to_table(lines))
    }
}
