//! `govec compare`.

mod chart;
mod cost;
mod differences;
mod edits;
mod experiment;
mod measured;
mod notes;
mod recommendation;
mod report;
mod row;
mod search;

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Error, Result, anyhow};
use govec::display::printable;

use self::differences::Differences;
use self::experiment::{Experiment, Schedule};
use self::measured::{Measured, Table};
use self::recommendation::Recommendation;
use self::report::{Report, Section};
use super::subject::Subject;
use crate::experiment::{Builder, BuilderKind, Variant, valgrind};
use crate::project::{BuildDir, Policy, criterion};
use crate::terminal::arguments;
use crate::terminal::interrupt::Interrupted;
use crate::terminal::note::Note;
use crate::terminal::output::{Format, Outcome, cause_of, print_then_fail};

#[derive(clap::Args)]
pub struct Arguments {
    /// The policies, separated by commas or spaces: names, `all`, or files with an `impl GrowthPolicy`
    #[arg(long, visible_alias = "go", value_name = "POLICIES", default_value = "1.17,1.22,rust", num_args = 1..)]
    policy: Vec<String>,
    #[command(flatten)]
    schedule: Schedule,
    /// Also draw the result as a chart
    #[arg(long, value_name = "FILE.svg", value_parser = arguments::chart)]
    chart: Option<PathBuf>,
    /// The format of the report
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
    #[command(flatten)]
    subject: Subject,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let grid = [search::GRID.into()];
        let policies = Policy::parse_list(if self.schedule.search { &grid } else { &self.policy })?;
        if self.schedule.instructions {
            valgrind::find()?;
        }
        let (report, failure) = self.subject.with_builder(
            self.subject.builder(),
            Variant::Counting,
            &Vec::from_iter(policies.iter().map(|(_, policy)| policy.clone())),
            |build_dir, builder| self.compare(build_dir, builder, &policies),
        )?;
        let save = |path: &PathBuf| chart::save(path, &report, self.schedule.search).err();
        let unwritten = self.chart.as_ref().and_then(save);
        let text = match self.format {
            Format::Table => report.to_text(),
            Format::Csv => {
                eprint!("{}", report.advice_text());
                report.to_csv()?
            }
            Format::Json => report.to_json()?,
        };
        print_then_fail(failure.or(unwritten), text)
    }

    /// Returns the report, and the error to end with after printing it, if there is one.
    fn compare(
        &self,
        build_dir: &BuildDir<'_>,
        builder: &mut dyn Builder,
        policies: &[(String, Policy)],
    ) -> Result<(Report, Option<Error>)> {
        let Subject { conditions, options, .. } = &self.subject;
        let (mut experiment, mut tables) =
            Experiment::new(&self.schedule, conditions, build_dir, builder, policies)?;
        let measured = experiment.measure(&mut tables);
        let mut notes = Vec::from_iter(experiment.runner.input.note());
        let has_counts = |table: &Table| !table.rows[1].counts.is_empty();
        let interrupted = match measured {
            Err(error) if error.is::<Interrupted>() && tables.iter().any(has_counts) => {
                tables.retain(|table| has_counts(table) || !table.rows[0].runs.is_empty());
                notes.push(Note::Interrupted);
                Some(error)
            }
            other => other.map(|()| None)?,
        };
        notes.extend(note_on_harness(&tables[0], &conditions.arguments));
        let (program, coverage) = (build_dir.program.name.clone(), experiment.builder.coverage());
        let mut failure = interrupted.or_else(|| failure_in(&tables, &program, coverage.builder));

        let is_comparable = |table: &Table| {
            !table.includes_harness
                && !table.rows.iter().any(Measured::was_stopped)
                && table.rows[0].times(&table.part).is_some()
        };
        let recommendation = (failure.is_none() && tables.iter().all(is_comparable))
            .then(|| Recommendation::new(&tables));
        let mut differences = Differences::default();
        if let Some(winner) = recommendation.as_ref().and_then(|best| best.winner) {
            match experiment.differences(&tables, winner, options.allocator.unwrap_or_default()) {
                Ok(found) => differences = found,
                Err(error) => {
                    notes.push(Note::GainingLinesUnknown { cause: cause_of(&error) });
                    failure = error.is::<Interrupted>().then_some(error);
                }
            }
        }
        notes.extend(coverage.notes.clone());
        let runs = tables[0].runs();
        let sections = tables.iter().map(|table| Section::new(table, runs)).collect();
        let report =
            Report { program, runs, sections, notes, coverage, recommendation, differences };
        Ok((report, failure))
    }
}

/// What a benchmark target's figures are of, or which of the user's `arguments` did nothing.
fn note_on_harness(table: &Table, arguments: &[OsString]) -> Option<Note> {
    if table.includes_harness {
        return Some(Note::IncludesHarness { criterion_versions: criterion::VERSIONS });
    }
    let is_idle = |word: &OsString| word.as_encoded_bytes().starts_with(b"-") && word != "--exact";
    table.part.id().and(arguments.iter().any(is_idle).then_some(Note::IdleCriterionArguments))
}

/// The error if the builder has changed the program, or if the original has failed.
fn failure_in(tables: &[Table], program: &str, builder: BuilderKind) -> Option<Error> {
    if tables.iter().any(|table| !table.is_faithful) {
        let (culprit, advice) = match builder {
            BuilderKind::Swap => {
                ("the swap", ". --show-output shows how, and --whole-program needs no swap")
            }
            BuilderKind::WholeProgram => ("govec's build", ""),
        };
        return Some(anyhow!(
            "{culprit} changed what the program does, not a policy: it differs from the original under rust too{advice}"
        ));
    }
    tables.iter().find_map(|table| {
        let within = table.part.id().map(|id| format!(", in the benchmark {},", printable(id)));
        let name = format!("{program}{}", within.unwrap_or_default());
        table.rows[0].runs.iter().find_map(|run| run.failure(&name))
    })
}
