//! The report of `govec compare`, as text and as JSON.

use bytesize::ByteSize;
use govec::display::{counted, to_table};
use serde::Serialize;

use super::differences::Differences;
use super::measured::{Role, Table};
use super::recommendation::Recommendation;
use super::row::Row;
use super::{notes, search};
use crate::experiment::{Coverage, Sight};
use crate::project::Program;
use crate::terminal::note::Note;
use crate::terminal::output::{Outcome, printable, to_csv, to_json};

pub struct Report {
    pub program: String,
    /// How many timed runs the rows of the first table have. After an interrupt, others may have fewer.
    runs: usize,
    pub sections: Vec<Section>,
    /// The notes that apply to all sections.
    notes: Vec<Note>,
    coverage: Coverage,
    /// `None` if the runs did not all do the program's whole work, or included a harness.
    recommendation: Option<Recommendation>,
    differences: Differences,
}

/// One table, and the notes under it.
pub struct Section {
    /// criterion's ID, if the table is of one benchmark.
    pub benchmark: Option<String>,
    pub rows: Vec<Row>,
    notes: Vec<Note>,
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
    recommended: Option<&'a str>,
    recommendation: Option<&'a str>,
    differences: &'a Differences,
}

impl Report {
    pub fn new(
        program: &Program,
        coverage: Coverage,
        tables: &[Table],
        mut notes: Vec<Note>,
        recommendation: Option<Recommendation>,
        differences: Differences,
    ) -> Self {
        let runs = tables[0].runs();
        let section = |table: &Table| {
            let mut section = Section::new(table, program, coverage.sight);
            if table.runs() < runs {
                section.notes.push(Note::ShorterTable { runs: table.runs() });
            }
            section
        };
        let sections = tables.iter().map(section).collect();
        notes.extend(coverage.notes.clone());
        let program = program.name.clone();
        Self { program, runs, sections, notes, coverage, recommendation, differences }
    }

    pub fn recommended(&self) -> Option<&str> {
        self.recommendation.as_ref().map(|best| &*best.policy)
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
        let notes = self.coverage.fallback.iter().map(Note::to_string).chain(of_sections);
        to_json(&Flat {
            program: &self.program,
            runs: self.runs,
            rows: self.rows(),
            notes: notes.chain(self.notes.iter().map(Note::to_string)).collect(),
            coverage: &self.coverage,
            recommended: self.recommended(),
            recommendation: self.recommendation.as_ref().map(|best| &*best.text),
            differences: &self.differences,
        })
    }

    /// The recommendation, and the lines under it.
    pub fn advice_text(&self) -> String {
        let sentences = self.recommendation.as_ref().map(|best| printable(&best.text));
        sentences.map_or(String::new(), |text| format!("\n{text}\n{}", self.differences.to_text()))
    }

    pub fn to_text(&self) -> String {
        let (program, headline) = (printable(&self.program), &self.coverage.headline);
        let medians = if self.runs == 1 { "" } else { "medians of " };
        let runs = counted(self.runs, "run");
        let has_benchmarks = self.sections[0].benchmark.is_some();
        let (unit, gap) =
            if has_benchmarks { (" one iteration of each benchmark,", "\n") } else { ("", "") };
        let sections = Vec::from_iter(
            self.sections.iter().map(|section| section.to_text(self.coverage.sight)),
        )
        .join("\n");
        let (preface, notes) = (self.coverage.preface(), lines(&self.notes));
        format!("{preface}{program}: {headline},{unit} {medians}{runs}\n\n{sections}{gap}{notes}")
            + &self.advice_text()
    }
}

fn lines(notes: &[Note]) -> String {
    notes.iter().map(|note| printable(&note.to_string()) + "\n").collect()
}

/// The largest unit of which a time has at least one, and how many of it make a second.
pub fn unit_of(seconds: f64) -> (&'static str, f64) {
    let units = [("s", 1.0), ("ms", 1e3), ("µs", 1e6)];
    units.into_iter().find(|(_, scale)| seconds * scale >= 1.0).unwrap_or(("ns", 1e9))
}

impl Section {
    fn new(table: &Table, program: &Program, sight: Sight) -> Self {
        let listed = table.rows.iter().filter(|one| one.role != Role::Hidden);
        let mut rows = Vec::from_iter(listed.map(|one| Row::new(one, table, sight)));
        let loads = Vec::from_iter(rows.iter().map(|row| row.load));
        for (index, row) in rows.iter_mut().enumerate() {
            row.is_on_front = search::is_on_front(&loads, index);
            row.verdict = row.verdict.filter(|_| !notes::includes_harness(&table.part, program));
        }
        let mut notes = notes::on_results(table, &rows);
        notes.extend(notes::on_build(table, &rows));
        notes.extend(notes::on_iteration(table).into_iter().chain(table.notes.clone()));
        Self { benchmark: table.part.id().map(String::from), rows, notes }
    }

    /// The rows of the text and of the bar charts. Most of a search's rules are not among them.
    pub fn shown(&self) -> Vec<&Row> {
        self.rows.iter().filter(|row| row.is_timed || row.is_on_front == Some(true)).collect()
    }

    fn to_text(&self, sight: Sight) -> String {
        let shown = self.shown();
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
        let of_program: [Column<'_>; 8] = [
            ("policy", &|row| Some(row.policy.replace('|', "\\|"))),
            ("time", &|row| time(row.seconds)),
            ("against original", &|row| row.against_original().filter(|_| is_policy(row))),
            ("CPU", &|row| time(row.cpu_seconds)),
            ("instructions", &instructions),
            ("resident", &|row| bytes(row.peak_rss_bytes)),
            ("heap calls", &|row| row.heap_calls.map(|count| count.to_string())),
            ("heap peak", &|row| bytes(row.heap_peak_bytes)),
        ];
        let of_vectors: [Column<'_>; 4] = [
            ("growths", &|row| row.growths.map(|count| count.to_string())),
            ("Go would copy", &|row| bytes(row.go_copied_bytes)),
            ("vectors' peak", &|row| bytes(row.peak_bytes)),
            ("spare", &spare),
        ];
        // These figures would seem to fall when a `Vec` becomes a `GoVec` that they leave out.
        let columns = of_program.iter().chain(of_vectors.iter().filter(|_| !sight.misses_govecs));
        let columns =
            Vec::from_iter(columns.filter(|(_, cell)| shown.iter().any(|row| cell(row).is_some())));
        let lines = shown
            .iter()
            .map(|row| columns.iter().map(|(_, cell)| cell(row).unwrap_or("-".into())).collect());
        let table = to_table(
            [columns.iter().map(|(heading, _)| heading.to_string()).collect()]
                .into_iter()
                .chain(lines),
        );
        let title = self.benchmark.as_ref().map_or(String::new(), |id| format!("{id}\n\n"));
        let beaten = match self.rows.len() - shown.len() {
            0 => String::new(),
            count => format!(
                "Each of {} has no fewer calls and no lower a peak than one of these. JSON, CSV and --chart have all.\n",
                counted(count, "other rule")
            ),
        };
        format!("{title}{table}\n{beaten}{}", self::lines(&self.notes))
    }
}
