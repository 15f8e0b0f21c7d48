//! The table that ends a benchmark: a row for each comparison, and a column for each subject.

use std::collections::HashMap;
use std::time::Duration;

use govec::bench::Outcome;
use govec::display::to_table;

/// Speeds by row and column, in the order first seen. The first column is the baseline.
#[derive(Default)]
pub struct Summary {
    /// The names of the comparisons that ran, even if only once under `--test`.
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    baseline_nanos: HashMap<String, f64>,
    ratios: HashMap<(String, String), f64>,
}

impl Summary {
    pub fn add(&mut self, outcome: Outcome) {
        let row = outcome.name.trim_start_matches(&super::name_of(""));
        self.rows.extend(outcome.rows.first().map(|_| row.into()));
        for result in &outcome.rows {
            if let Some(speed) = result.speed {
                self.baseline_nanos.entry(row.into()).or_insert(speed.baseline_nanos);
                self.set_ratio(row, &result.subject, speed.ratio);
            }
        }
    }

    pub fn set_ratio(&mut self, row: &str, column: &str, ratio: f64) {
        if !self.columns.iter().any(|known| known == column) {
            self.columns.push(column.into());
        }
        self.ratios.insert((row.into(), column.into()), ratio);
    }

    pub fn has_speeds(&self) -> bool {
        !self.ratios.is_empty()
    }

    pub fn baseline_nanos(&self, row: &str) -> Option<f64> {
        self.baseline_nanos.get(row).copied()
    }

    pub fn ratio(&self, row: &str, column: &str) -> Option<f64> {
        self.ratios.get(&(row.into(), column.into())).copied()
    }

    pub fn print(&self, title: &str) {
        let Some((baseline, others)) = self.columns.split_first() else { return };
        let line = |name: &str, time: String, value: &dyn Fn(&str) -> Option<f64>| {
            let values = others.iter().map(|column| decimal(value(column)));
            [name.into(), time].into_iter().chain(values).collect::<Vec<_>>()
        };
        let ratios = |column: &str| -> Vec<f64> {
            self.rows.iter().filter_map(|row| self.ratio(row, column)).collect()
        };
        let time = |row| self.baseline_nanos(row).map_or("-".into(), duration);

        let mut lines: Vec<_> = self
            .rows
            .iter()
            .map(|row| line(row, time(row), &|column| self.ratio(row, column)))
            .collect();
        lines.push(line("geomean", String::new(), &|column| geometric_mean(&ratios(column))));
        lines.push(line("worst", String::new(), &|column| {
            ratios(column).into_iter().reduce(f64::min)
        }));
        print_table(
            &format!("{title}: speed relative to {baseline} (above 1 is faster)"),
            &self.columns,
            lines,
        );
    }
}

pub fn geometric_mean(values: &[f64]) -> Option<f64> {
    let log_sum = values.iter().map(|value| value.ln()).reduce(|sum, log| sum + log)?;
    Some((log_sum / values.len() as f64).exp())
}

pub fn decimal(value: Option<f64>) -> String {
    value.map_or("-".into(), |value| format!("{value:.*}", if value < 0.01 { 4 } else { 2 }))
}

fn duration(nanos: f64) -> String {
    // A `Duration` has only whole nanoseconds.
    let digits = usize::from(nanos >= 1000.0);
    format!("{:.digits$?}", Duration::from_secs_f64(nanos / 1e9))
}

/// Prints a Markdown table. The first cell of each line is the line's name, and has no heading.
pub fn print_table(title: &str, headings: &[impl AsRef<str>], lines: Vec<Vec<String>>) {
    let headings = [""].into_iter().chain(headings.iter().map(AsRef::as_ref)).map(String::from);
    print!("\n{title}\n\n{}", to_table([headings.collect()].into_iter().chain(lines)));
}
