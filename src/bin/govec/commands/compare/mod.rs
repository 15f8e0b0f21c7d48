//! `govec compare`.

mod chart;
mod differences;
mod edits;
mod experiment;
mod measured;
mod notes;
mod recommendation;
mod report;
mod row;
mod search;

use std::path::PathBuf;

use anyhow::{Error, Result};

use self::differences::Differences;
use self::experiment::Experiment;
use self::measured::{Measured, Role, Table};
use self::recommendation::Recommendation;
use self::report::Report;
use super::subject::Subject;
use crate::experiment::{Builder, BuilderKind, Variant, valgrind};
use crate::project::{BuildDir, Policy};
use crate::terminal::arguments::{self, Count};
use crate::terminal::interrupt::Interrupted;
use crate::terminal::note::Note;
use crate::terminal::output::{Format, Outcome, print_then_fail, printable, write_file};

const MAX_RUNS: usize = 10_000;

#[derive(clap::Args)]
pub struct Arguments {
    /// The policies, separated by commas or spaces: names, `all`, or files with an `impl GrowthPolicy`
    #[arg(long, visible_alias = "go", value_name = "POLICIES", default_value = "1.17,1.22,rust", num_args = 1..)]
    policy: Vec<String>,
    /// Count 30 rules in place of --policy, and time the best of them
    #[arg(long, conflicts_with = "policy")]
    search: bool,
    /// How many timed runs each policy gets, after one run to warm up
    #[arg(long, value_name = "COUNT", default_value = "7", value_parser = runs, allow_hyphen_values = true)]
    runs: usize,
    /// Also count instructions, in one more run for each policy under valgrind
    #[arg(long)]
    instructions: bool,
    /// Also draw the result as a chart
    #[arg(long, value_name = "FILE.svg", value_parser = arguments::chart)]
    chart: Option<PathBuf>,
    /// The format of the report
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
    #[command(flatten)]
    subject: Subject,
}

fn runs(text: &str) -> Result<usize, String> {
    match text.parse() {
        Ok(Count(runs @ 1..=MAX_RUNS)) => Ok(runs),
        _ => Err(format!("expected a whole number from 1 to {MAX_RUNS}")),
    }
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let grid = [search::GRID.into()];
        let policies = Policy::parse_list(if self.search { &grid } else { &self.policy })?;
        if self.instructions {
            valgrind::find()?;
        }
        let (report, failure) = self.subject.with_builder(
            self.subject.builder(),
            Variant::Counting,
            &Vec::from_iter(policies.iter().map(|(_, policy)| policy.clone())),
            |build_dir, builder| self.compare(build_dir, builder, &policies),
        )?;
        let unwritten = self.chart.as_ref().and_then(|path| {
            chart::draw(&report, self.search).and_then(|svg| write_file(path, &svg)).err()
        });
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
        let mut experiment = Experiment::new(self, build_dir)?;
        let parts = experiment.parts()?;
        let role = if self.search { Role::Counted } else { Role::Timed };
        let table = |part| Table::new(part, policies, role);
        let mut tables = Vec::from_iter(parts.into_iter().map(table));
        let measured = experiment.measure(builder, &mut tables);
        let mut notes = Vec::from_iter(experiment.runner.note_on_input());
        let has_counts = |table: &Table| !table.rows[1].counts.is_empty();
        let interrupted = match measured {
            Err(error) if error.is::<Interrupted>() && tables.iter().any(has_counts) => {
                tables.retain(|table| has_counts(table) || !table.rows[0].runs.is_empty());
                notes.push(Note::Interrupted);
                Some(error)
            }
            other => other.map(|()| None)?,
        };
        let program = &build_dir.program;
        notes.extend(notes::on_harness(
            &tables[0].part,
            program,
            self.subject.conditions.arguments(),
        ));
        let coverage = builder.coverage();
        let unfaithful = tables.iter().any(|table| !table.is_faithful).then_some(match coverage.builder {
            BuilderKind::Swap => "the swap changed what the program does, not a policy: it differs from the original under rust too. --show-output shows how, and --whole-program needs no swap",
            BuilderKind::WholeProgram => "govec's build changed what the program does, not a policy: it differs from the original under rust too",
        });
        let failure_of = |table: &Table| {
            let within = table.part.id().map(|id| format!(", in the benchmark {},", printable(id)));
            let name = program.name.clone() + &within.unwrap_or_default();
            table.rows[0].runs.iter().find_map(|run| run.failure(&name))
        };
        let mut failure = interrupted
            .or(unfaithful.map(Error::msg))
            .or_else(|| tables.iter().find_map(failure_of));

        let is_comparable = |table: &Table| {
            !notes::includes_harness(&table.part, program)
                && !table.rows.iter().any(Measured::was_stopped)
                && table.rows[0].times(&table.part).is_some()
        };
        let recommendation = (failure.is_none() && tables.iter().all(is_comparable))
            .then(|| Recommendation::new(&tables));
        let winner = recommendation.as_ref().and_then(|recommendation| recommendation.winner);
        let differences =
            match winner.map(|winner| experiment.differences(builder, &tables, winner)) {
                Some(Ok(differences)) => differences,
                Some(Err(error)) => {
                    let cause = format!("{error:#}");
                    let cause = cause.split("\n\n").next().unwrap_or_default();
                    notes.push(Note::GainingLinesUnknown { cause: cause.into() });
                    failure = error.is::<Interrupted>().then_some(error);
                    Differences::default()
                }
                None => Differences::default(),
            };
        Ok((Report::new(program, coverage, &tables, notes, recommendation, differences), failure))
    }
}
