//! The report of `govec compare`, as text and as JSON.

use bytesize::ByteSize;
use govec::display::{counted, to_table};
use serde::Serialize;

use super::measured::Table;
use super::notes;
use super::row::Row;
use crate::experiment::noise::Test;
use crate::experiment::{Coverage, Sight};
use crate::project::Program;
use crate::terminal::output::{Outcome, printable, to_csv, to_json};

pub struct Report {
    pub program: String,
    /// How many timed runs the rows of the first table have. After an interrupt, others may have fewer.
    runs: usize,
    pub sections: Vec<Section>,
    /// The notes that apply to all sections.
    notes: Vec<String>,
    coverage: Coverage,
}

/// One table, and the notes under it.
pub struct Section {
    /// criterion's ID, if the table is of one benchmark.
    pub benchmark: Option<String>,
    pub rows: Vec<Row>,
    notes: Vec<String>,
}

/// The report as JSON, with the rows and notes of all sections together.
#[derive(Serialize)]
struct Flat<'a> {
    program: &'a str,
    runs: usize,
    rows: Vec<Row>,
    notes: Vec<String>,
    #[serde(flatten)]
    coverage: &'a Coverage,
}

impl Report {
    pub fn new(
        program: &Program,
        coverage: Coverage,
        tables: &[Table],
        mut notes: Vec<String>,
    ) -> Self {
        let runs = tables[0].runs();
        let section = |table: &Table| {
            let mut section = Section::new(table, program, coverage.sight);
            if table.runs() < runs {
                section
                    .notes
                    .push(format!("This table has {}.", counted(table.runs(), "timed run")));
            }
            section
        };
        let sections = tables.iter().map(section).collect();
        notes.extend(coverage.notes.clone());
        Self { program: program.name.clone(), runs, sections, notes, coverage }
    }

    fn rows(&self) -> Vec<Row> {
        self.sections.iter().flat_map(|section| section.rows.clone()).collect()
    }

    pub fn to_csv(&self) -> Outcome {
        to_csv(&self.rows())
    }

    pub fn to_json(&self) -> Outcome {
        let of_sections = self.sections.iter().flat_map(|section| {
            let prefix = section.benchmark.as_ref().map_or(String::new(), |id| format!("{id}: "));
            section.notes.iter().map(move |note| format!("{prefix}{note}"))
        });
        let notes =
            self.coverage.fallback.clone().into_iter().chain(of_sections).chain(self.notes.clone());
        let Self { program, runs, coverage, .. } = self;
        to_json(&Flat { program, runs: *runs, rows: self.rows(), notes: notes.collect(), coverage })
    }

    pub fn to_text(&self) -> String {
        let (program, headline) = (printable(&self.program), &self.coverage.headline);
        let medians = if self.runs == 1 { "" } else { "medians of " };
        let runs = counted(self.runs, "run");
        let has_benchmarks = self.sections[0].benchmark.is_some();
        let (unit, gap) =
            if has_benchmarks { (" one iteration of each benchmark,", "\n") } else { ("", "") };
        let sections = Vec::from_iter(self.sections.iter().map(Section::to_text)).join("\n");
        let (preface, notes) = (self.coverage.preface(), lines(&self.notes));
        format!("{preface}{program}: {headline},{unit} {medians}{runs}\n\n{sections}{gap}{notes}")
    }
}

fn lines(notes: &[String]) -> String {
    notes.iter().map(|note| printable(note) + "\n").collect()
}

/// The largest unit of which a time has at least one, and how many of it make a second.
pub fn unit_of(seconds: f64) -> (&'static str, f64) {
    let units = [("s", 1.0), ("ms", 1e3), ("µs", 1e6)];
    units.into_iter().find(|(_, scale)| seconds * scale >= 1.0).unwrap_or(("ns", 1e9))
}

impl Section {
    fn new(table: &Table, program: &Program, sight: Sight) -> Self {
        let test = Test::new(table.rows.len(), table.runs());
        let test = if table.part.id().is_some() { test.of_iterations() } else { test };
        let mut rows =
            Vec::from_iter(table.rows.iter().map(|one| Row::new(one, table, &test, sight)));
        let names_winners = !notes::includes_harness(&table.part, program);
        rows.iter_mut().filter(|_| !names_winners).for_each(|row| row.verdict = None);
        let mut notes = notes::on_results(table, &rows, &test, names_winners);
        notes.extend(notes::on_build(table, &rows));
        notes.extend(notes::on_iteration(table).into_iter().chain(table.notes.clone()));
        Self { benchmark: table.part.id().map(String::from), rows, notes }
    }

    fn to_text(&self) -> String {
        let bytes = |count: Option<u64>| count.map(|count| format!("{:.2}", ByteSize(count)));
        // A `Duration` has only whole nanoseconds.
        let time = |seconds: Option<f64>| {
            let (unit, scale) = unit_of(seconds?);
            Some(format!("{:.1}{unit}", seconds? * scale))
        };
        let is_policy = |row: &Row| !std::ptr::eq(row, &self.rows[0]);
        let instructions = |row: &Row| {
            let change = |(own, usual): (u64, u64)| {
                format!(" ({:+.1}%)", 100.0 * (own as f64 / usual as f64 - 1.0))
            };
            let change = row
                .instructions
                .zip(self.rows[0].instructions)
                .filter(|_| is_policy(row))
                .map(change);
            Some(format!("{}{}", row.instructions?, change.unwrap_or_default()))
        };
        let spare = |row: &Row| {
            let range = || {
                Some(format!(
                    "{} to {}",
                    bytes(row.never_used_bytes_min)?,
                    bytes(row.never_used_bytes_max)?
                ))
            };
            bytes(row.never_used_bytes).or_else(range)
        };
        type Column<'a> = (&'a str, &'a dyn Fn(&Row) -> Option<String>);
        let columns: [Column<'_>; 10] = [
            ("policy", &|row| Some(row.policy.replace('|', "\\|"))),
            ("time", &|row| time(row.seconds)),
            ("against original", &|row| row.against_original().filter(|_| is_policy(row))),
            ("CPU", &|row| time(row.cpu_seconds)),
            ("instructions", &instructions),
            ("resident", &|row| bytes(row.peak_rss_bytes)),
            ("growths", &|row| row.growths.map(|count| count.to_string())),
            ("Go would copy", &|row| bytes(row.go_copied_bytes)),
            ("peak", &|row| bytes(row.peak_bytes)),
            ("spare", &spare),
        ];
        let columns = Vec::from_iter(
            columns.iter().filter(|(_, cell)| self.rows.iter().any(|row| cell(row).is_some())),
        );
        let lines = self
            .rows
            .iter()
            .map(|row| columns.iter().map(|(_, cell)| cell(row).unwrap_or("-".into())).collect());
        let table = to_table(
            [columns.iter().map(|(heading, _)| heading.to_string()).collect()]
                .into_iter()
                .chain(lines),
        );
        let title = self.benchmark.as_ref().map_or(String::new(), |id| format!("{id}\n\n"));
        format!("{title}{table}\n{}", self::lines(&self.notes))
    }
}
