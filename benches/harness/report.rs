//! The table that ends a benchmark.

use std::collections::HashMap;

#[path = "../../src/bin/govec/terminal/table.rs"]
mod table;

#[derive(Clone, Copy)]
pub struct Cell {
    pub nanos: f64,
    /// Speed relative to the baseline: above 1 is faster.
    pub ratio: f64,
}

/// Results by row and column, in the order first seen. The first column is the baseline.
#[derive(Default)]
pub struct Report {
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    cells: HashMap<(String, String), Cell>,
}

impl Report {
    pub fn record(&mut self, row: &str, column: &str, cell: Cell) {
        for (names, name) in [(&mut self.rows, row), (&mut self.columns, column)] {
            if !names.iter().any(|known| known == name) {
                names.push(name.into());
            }
        }
        self.cells.insert((row.into(), column.into()), cell);
    }

    pub fn nanos(&self, row: &str, column: &str) -> Option<f64> {
        Some(self.cells.get(&(row.into(), column.into()))?.nanos)
    }

    pub fn ratio(&self, row: &str, column: &str) -> Option<f64> {
        Some(self.cells.get(&(row.into(), column.into()))?.ratio)
    }

    pub fn print_ratios(&self, title: &str) {
        let Some((baseline, others)) = self.columns.split_first() else { return };
        let line = |name: &str, time: String, value: &dyn Fn(&str) -> Option<f64>| {
            let values = others.iter().map(|column| decimal(value(column)));
            [name.into(), time].into_iter().chain(values).collect::<Vec<_>>()
        };
        let ratios = |column: &str| -> Vec<f64> {
            self.rows.iter().filter_map(|row| self.ratio(row, column)).collect()
        };
        let time = |row| self.nanos(row, baseline).map_or("-".into(), duration);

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

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

fn geometric_mean(values: &[f64]) -> Option<f64> {
    let log_sum = values.iter().map(|value| value.ln()).reduce(|sum, log| sum + log)?;
    Some((log_sum / values.len() as f64).exp())
}

pub fn decimal(value: Option<f64>) -> String {
    value.map_or("-".into(), |value| format!("{value:.*}", if value < 0.01 { 4 } else { 2 }))
}

fn duration(nanos: f64) -> String {
    format!("{:.1?}", std::time::Duration::from_secs_f64(nanos / 1e9))
}

/// Prints Markdown. Each line starts with its name, which has no heading.
pub fn print_table(title: &str, headings: &[impl AsRef<str>], lines: Vec<Vec<String>>) {
    let headings = [""].into_iter().chain(headings.iter().map(AsRef::as_ref)).map(String::from);
    let table = table::to_table([headings.collect()].into_iter().chain(lines));
    let caveat =
        if super::is_full_run() { "" } else { " (smoke test: these figures mean nothing)" };
    print!("\n{title}{caveat}\n\n{table}");
}
