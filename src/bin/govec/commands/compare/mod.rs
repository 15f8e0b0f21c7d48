//! `govec compare`.

mod chart;
mod experiment;
mod measured;
mod notes;
mod report;
mod row;

use std::path::PathBuf;

use anyhow::{Error, Result};

use self::experiment::Experiment;
use self::measured::Table;
use self::report::Report;
use super::subject::Subject;
use crate::experiment::{Builder, BuilderKind, Variant, valgrind};
use crate::project::{BuildDir, Policy};
use crate::terminal::arguments::{self, Count};
use crate::terminal::interrupt::Interrupted;
use crate::terminal::output::{Format, Outcome, print_then_fail, printable, write_file};

const MAX_RUNS: usize = 10_000;

#[derive(clap::Args)]
pub struct Arguments {
    /// The policies, separated by commas or spaces: names, `all`, or files with an `impl GrowthPolicy`
    #[arg(long, visible_alias = "go", value_name = "POLICIES", default_value = "1.17,1.22,rust", num_args = 1..)]
    policy: Vec<String>,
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
        let policies = Policy::parse_list(&self.policy)?;
        if self.instructions {
            valgrind::find()?;
        }
        let (report, failure) = self.subject.with_builder(
            self.subject.builder(),
            Variant::Counting,
            &Vec::from_iter(policies.iter().map(|(_, policy)| policy.clone())),
            |build_dir, builder| self.compare(build_dir, builder, &policies),
        )?;
        let unwritten = self
            .chart
            .as_ref()
            .and_then(|path| chart::draw(&report).and_then(|svg| write_file(path, &svg)).err());
        let text = match self.format {
            Format::Table => report.to_text(),
            Format::Csv => report.to_csv()?,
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
        let mut tables = Vec::from_iter(parts.into_iter().map(|part| Table::new(part, policies)));
        let measured = experiment.measure(builder, &mut tables);
        let mut notes = Vec::from_iter(experiment.runner.note_on_input());
        let has_counts = |table: &Table| table.rows[1].counters.is_some();
        let interrupted = match measured {
            Err(error) if error.is::<Interrupted>() && tables.iter().any(has_counts) => {
                tables.retain(|table| has_counts(table) || !table.rows[0].runs.is_empty());
                notes.push("The command was interrupted, and this is what it had measured.".into());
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
        let failure = interrupted
            .or(unfaithful.map(Error::msg))
            .or_else(|| tables.iter().find_map(failure_of));
        Ok((Report::new(program, coverage, &tables, notes), failure))
    }
}
