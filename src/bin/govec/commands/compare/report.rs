//! The report of `govec compare`, as text and as JSON.

use govec::display::{counted, printable, to_table};
use serde::Serialize;

use super::differences::Differences;
use super::measured::{Table, Treatment};
use super::recommendation::Recommendation;
use super::row::Row;
use super::{notes, search};
use crate::experiment::{BuilderKind, Coverage};
use crate::terminal::note::Note;
use crate::terminal::output::{Outcome, one_line, to_csv, to_json};

pub struct Report {
    pub program: String,
    /// How many timed runs the rows of the first table have. After an interrupt, others may have fewer.
    pub runs: usize,
    pub sections: Vec<Section>,
    /// The notes that apply to all sections.
    pub notes: Vec<Note>,
    pub coverage: Coverage,
    /// `None` if the runs did not all do the program's whole work, or included a harness.
    pub recommendation: Option<Recommendation>,
    pub differences: Differences,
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
    rows: Vec<&'a Row>,
    notes: Vec<String>,
    #[serde(flatten)]
    details: &'a Option<serde_json::Value>,
    builder: BuilderKind,
    recommended: Option<&'a str>,
    recommendation: Option<&'a str>,
    differences: &'a Differences,
}

impl Report {
    pub fn recommended(&self) -> Option<&str> {
        self.recommendation.as_ref().map(|best| &*best.policy)
    }

    fn rows(&self) -> Vec<&Row> {
        self.sections.iter().flat_map(|section| &section.rows).collect()
    }

    pub fn to_csv(&self) -> Outcome {
        to_csv(self.rows())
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
            details: &self.coverage.details,
            builder: self.coverage.builder,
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
        // The vectors' figures would seem to fall when a `Vec` becomes a `GoVec` that they leave out.
        let shows_vectors = !self.coverage.sight.misses_govecs;
        let sections = self.sections.iter().map(|section| section.to_text(shows_vectors));
        let sections = Vec::from_iter(sections).join("\n");
        let (preface, notes) = (self.coverage.preface(), lines(&self.notes));
        format!("{preface}{program}: {headline},{unit} {medians}{runs}\n\n{sections}{gap}{notes}")
            + &self.advice_text()
    }
}

fn lines<'a>(notes: impl IntoIterator<Item = &'a Note>) -> String {
    notes.into_iter().map(|note| one_line(&note.to_string()) + "\n").collect()
}

impl Section {
    /// `runs` is the number of timed runs that the report's first line gives.
    pub fn new(table: &Table, runs: usize) -> Self {
        let listed = table.rows.iter().filter(|one| one.treatment != Treatment::Hidden);
        let mut rows = Vec::from_iter(listed.map(|one| Row::new(one, table)));
        let loads = Vec::from_iter(rows.iter().map(|row| row.load));
        for (index, row) in rows.iter_mut().enumerate() {
            row.is_on_front = search::is_on_front(&loads, index);
        }
        let mut notes = notes::of(table, &rows);
        notes.extend((table.runs() < runs).then(|| Note::ShorterTable { runs: table.runs() }));
        Self { benchmark: table.part.id().map(String::from), rows, notes }
    }

    /// The rows of the text and of the bar charts. Most of a search's rules are not among them.
    pub fn shown(&self) -> Vec<&Row> {
        self.rows.iter().filter(|row| row.is_timed || row.is_on_front == Some(true)).collect()
    }

    /// The table leaves out a column in which no row has a figure.
    fn to_text(&self, shows_vectors: bool) -> String {
        let shown = Vec::from_iter(
            self.shown().into_iter().map(|row| row.cells(&self.rows[0], shows_vectors)),
        );
        let has_figure = |&column: &usize| shown.iter().any(|cells| cells[column].1.is_some());
        let columns = || (0..shown[0].len()).filter(has_figure);
        let headings = columns().map(|column| shown[0][column].0.into()).collect();
        let body = shown.iter().map(|cells| {
            columns().map(|column| cells[column].1.clone().unwrap_or("-".into())).collect()
        });
        let table = to_table([headings].into_iter().chain(body));
        let title = self.benchmark.as_ref().map_or(String::new(), |id| format!("{id}\n\n"));
        let beaten = match self.rows.len() - shown.len() {
            0 => String::new(),
            count => format!(
                "Each of {} has no fewer calls and no lower a peak than one of these. JSON, CSV and --chart have all.\n",
                counted(count, "other rule")
            ),
        };
        let notes =
            self.notes.iter().filter(|note| shows_vectors || **note != Note::NeverUsedIsRange);
        format!("{title}{table}\n{beaten}{}", lines(notes))
    }
}
