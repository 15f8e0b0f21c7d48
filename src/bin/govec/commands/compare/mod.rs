//! `govec compare`.

mod chart;
mod measured;
mod notes;
mod report;
mod row;

use std::path::PathBuf;

use anyhow::{Error, Result};

use self::measured::Measured;
use self::report::Report;
use super::subject::{Subject, no_report};
use crate::experiment::{Builder, BuilderKind, Built, Input, Measure, Run, Runner, Variant};
use crate::project::{BuildDir, Policy};
use crate::terminal::arguments::{self, Count};
use crate::terminal::interrupt::{self, Interrupted};
use crate::terminal::output::{Format, Outcome, print_then_fail, to_csv, write_file};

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
            Measure::check_valgrind()?;
        }
        let (report, failure) = self.subject.with_builder(
            self.subject.builder(),
            Variant::Counting,
            &Vec::from_iter(policies.iter().map(|(_, policy)| policy.clone())),
            |build_dir, builder| self.compare(build_dir, builder, policies),
        )?;
        let unwritten = self
            .chart
            .as_ref()
            .and_then(|path| chart::draw(&report).and_then(|svg| write_file(path, &svg)).err());
        let text = match self.format {
            Format::Table => report.to_text(),
            Format::Csv => to_csv(&report.rows)?,
            Format::Json => report.into_json()?,
        };
        print_then_fail(failure.or(unwritten), text)
    }

    /// Returns the report, and the error to end with after printing it, if there is one.
    fn compare(
        &self,
        build_dir: &BuildDir<'_>,
        builder: &mut dyn Builder,
        policies: Vec<(String, Policy)>,
    ) -> Result<(Report, Option<Error>)> {
        let name = &build_dir.program.name;
        let policies = [("original".into(), Policy::RUST)].into_iter().chain(policies);
        let mut rows = Vec::from_iter(policies.map(|(name, policy)| Measured::new(name, policy)));
        let mut notes = Vec::new();
        let (is_faithful, interrupted) =
            match self.measure(build_dir, builder, &mut rows, &mut notes) {
                Err(error) if !error.is::<Interrupted>() || rows[1].counters.is_none() => {
                    return Err(error);
                }
                Err(interrupted) => (true, Some(interrupted)),
                Ok(is_faithful) => (is_faithful, None),
            };
        if interrupted.is_some() {
            notes.push("The command was interrupted, and this is what it had measured.".into());
        }
        let coverage = builder.coverage();
        let unfaithful = (!is_faithful).then_some(match coverage.builder {
            BuilderKind::Swap => "the swap changed what the program does, not a policy: it differs from the original under rust too. --show-output shows how, and --whole-program needs no swap",
            BuilderKind::WholeProgram => "govec's build changed what the program does, not a policy: it differs from the original under rust too",
        });
        let failure = interrupted
            .or(unfaithful.map(Error::msg))
            .or_else(|| rows[0].runs.iter().find_map(|run| run.failure(name)));
        Ok((Report::new(name, coverage, &rows, notes, is_faithful), failure))
    }

    /// Makes all runs, and stores them in `rows`, of which the first is the original program.
    ///
    /// Returns `false` if the builder's program behaves differently from the original even under
    /// std's own rule. The builder has then changed the program, and no policy is to blame.
    fn measure(
        &self,
        build_dir: &BuildDir<'_>,
        builder: &mut dyn Builder,
        rows: &mut [Measured],
        notes: &mut Vec<String>,
    ) -> Result<bool> {
        let (program, progress) = (&build_dir.program, &build_dir.project.progress);
        let (original, mut runner) = (
            Built::original(build_dir.original()?),
            Runner::new(program, &self.subject.conditions, Input::for_many_runs()?),
        );

        let counting = builder.build(Variant::Counting)?;
        let sight = builder.coverage().sight;
        let counters = |run: &Run| Some(run.recording.as_ref().filter(|_| sight.growths)?.counters);
        for row in &mut rows[1..] {
            progress.step(&format!("Counting under {}", row.name));
            let run = runner.run(&counting, &row.policy, Measure::Counters)?;
            row.counters = counters(&run);
            row.counted_status = (!run.reading.was_stopped).then_some(run.reading.status);
        }
        let again = runner.run(&counting, &rows[1].policy, Measure::Counters)?;
        // A program that failed is not an error yet: the timed runs show whether the original fails
        // too.
        let is_silent = again.recording.is_none() && rows.iter().all(|row| row.counters.is_none());
        if is_silent && again.failure(&program.name).is_none() {
            return Err(no_report(&again, &program.name, &builder.coverage()));
        }
        notes.extend(
            notes::on_counters(&rows[1], counters(&again)).into_iter().chain(again.notes()),
        );
        notes.extend(again.recording.into_iter().flat_map(|recording| recording.notes));

        let timed = builder.build(Variant::Timed)?;
        let built = |index| if index == 0 { &original } else { &timed };
        for round in 0..=self.runs {
            progress.step(&if round == 0 {
                "Warming up".into()
            } else {
                format!("Timing, round {round} of {}", self.runs)
            });
            let mut runs = Vec::new();
            // Each round starts one row later, so that no row always follows the same one.
            for index in (0..rows.len()).cycle().skip(round).take(rows.len()) {
                runs.push((index, runner.run(built(index), &rows[index].policy, Measure::Time)?));
            }
            // An interrupted round is dropped, so that all rows have the same number of runs.
            interrupt::check()?;
            runs.into_iter().for_each(|(index, run)| rows[index].runs.push(run));
        }
        notes.extend(rows.iter_mut().filter_map(Measured::drop_counters_if_status_differs));
        notes.extend(runner.note_on_input());
        for (index, row) in rows.iter_mut().enumerate().filter(|_| self.instructions) {
            progress.step(&format!("Counting the instructions of {}", row.name));
            let run = runner.run(built(index), &row.policy, Measure::Instructions)?;
            interrupt::check()?;
            let is_usual =
                run.reading.status == row.runs[0].reading.status && !run.reading.was_stopped;
            row.instructions = run.instructions.filter(|_| is_usual);
            if row.instructions.is_none() {
                notes.push(format!("{} did not run to its usual end under valgrind, so its instructions are not counted.", row.name));
            }
        }
        if rows[1..].iter().all(|row| !row.differs_from(&rows[0])) {
            return Ok(true);
        }
        progress.step("Checking whether the build or a policy changed the result");
        let mut control = Measured::new("rust".into(), Policy::RUST);
        control.runs.push(runner.run(&timed, &Policy::RUST, Measure::Time)?);
        rows[0].later_run = Some(runner.run(&original, &Policy::RUST, Measure::Time)?);
        interrupt::check()?;
        let mut under_rust = rows[1..]
            .iter()
            .filter(|row| row.policy.named() == Policy::RUST.named())
            .chain([&control]);
        Ok(!under_rust.any(|row| row.differs_from(&rows[0])))
    }
}
