//! Makes the runs of `govec compare`, in their order.

use anyhow::{Context, Result};

use super::differences::{Differences, Saving};
use super::edits::Rule;
use super::measured::{Counts, Measured, Role, Table};
use super::recommendation::{Candidate, Figure};
use super::{Arguments, notes, search};
use crate::commands::subject::no_report;
use crate::experiment::{Builder, Built, Input, Measure, Part, Run, Runner, Sight, Variant};
use crate::project::{BuildDir, Policy, Program};
use crate::terminal::interrupt;
use crate::terminal::note::Note;
use crate::terminal::output::printable;
use crate::terminal::progress::Progress;

/// How often a count is taken before a gain rests on it. Five of one rule all lie below five of an
/// equal rule in one case out of 252.
const MAX_COUNTS: usize = 5;

/// Whether the row has enough counts of `figure`. valgrind is slow, so two of its counts will do if
/// they differ by no more than paths and addresses can cause.
fn is_settled(row: &Measured, figure: Figure) -> bool {
    match row.samples(figure)[..] {
        [first, second] if figure == Figure::Instructions => first.abs_diff(second) <= first / 500,
        ref counts => counts.len() >= MAX_COUNTS,
    }
}

pub struct Experiment<'a> {
    arguments: &'a Arguments,
    program: &'a Program,
    progress: &'a Progress,
    original: Built,
    pub runner: Runner<'a>,
}

impl<'a> Experiment<'a> {
    pub fn new(arguments: &'a Arguments, build_dir: &'a BuildDir<'a>) -> Result<Self> {
        let (program, progress) = (&build_dir.program, &build_dir.project.progress);
        let original = Built::original(build_dir.original()?);
        let runner = Runner::new(program, &arguments.subject.conditions, Input::for_many_runs()?);
        Ok(Self { arguments, program, progress, original, runner })
    }

    /// What gets a table: each criterion benchmark that the filter chooses, or else the whole program.
    pub fn parts(&mut self) -> Result<Vec<Part>> {
        if !self.program.target.is_bench() {
            return Ok(vec![Part::Whole]);
        }
        self.progress.step("Listing the benchmarks");
        let run = self.runner.run(&self.original, &Policy::RUST, Measure::Time, &Part::Listing)?;
        interrupt::check()?;
        if let Some(failure) = run.failure(&self.program.name) {
            return Err(failure);
        }
        let chosen = run.answer.chosen(self.arguments.subject.conditions.arguments())?;
        let part = |&id: &&str| Part::Benchmark { id: id.into(), iterations: None };
        Ok(if chosen.is_empty() { vec![Part::Whole] } else { chosen.iter().map(part).collect() })
    }

    /// Fills the tables. After an error, they have what was measured until then.
    pub fn measure(&mut self, builder: &mut dyn Builder, tables: &mut [Table]) -> Result<()> {
        let count = tables.len();
        // The two builds may share a folder, so all counting comes first.
        let counting = builder.build(Variant::Counting)?;
        let coverage = builder.coverage();
        self.progress.expect(count * tables[0].rows.len());
        let mut silent_runs = Vec::new();
        for table in &mut *tables {
            silent_runs.extend(self.count(table, &counting, coverage.sight)?);
        }
        if silent_runs.len() == count {
            return Err(no_report(&silent_runs[0], &self.program.name, &coverage));
        }
        if self.arguments.search {
            tables.iter_mut().for_each(Table::drop_counts_of_other_work);
            search::choose_finalists(tables);
        }
        for table in &mut *tables {
            self.confirm(table, Figure::Peak, &counting, coverage.sight)?;
        }

        let timed = builder.build(Variant::Timed)?;
        let rounds = self.arguments.runs + 1 + usize::from(self.arguments.instructions);
        self.progress.expect(count * tables[0].timed().len() * rounds);
        for (table, number) in tables.iter_mut().zip(1..) {
            if let Some(id) = table.part.id() {
                self.progress.step(&format!("Timing {} ({number}/{count})", printable(id)));
            }
            self.time(table, &timed)?;
            if self.arguments.instructions {
                self.count_instructions(table, &timed)?;
                self.confirm(table, Figure::Instructions, &timed, coverage.sight)?;
            }
            table.is_faithful = self.is_faithful(table, &timed)?;
        }
        Ok(())
    }

    /// Runs std's rule and the `winner` once more, with call stacks, to see where they differ.
    pub fn differences(
        &mut self,
        builder: &mut dyn Builder,
        tables: &[Table],
        winner: Candidate,
    ) -> Result<Differences> {
        let (table, built) = (&tables[winner.ground.table], builder.build(Variant::Profiling)?);
        let (usual, own) = (&table.rows[table.rust], &table.rows[winner.row]);
        let mut births = |row: &Measured| {
            self.progress.step(&format!("Finding the lines under {}", row.name));
            let run = self.runner.run(&built, &row.policy, Measure::Recording, &table.part)?;
            interrupt::check()?;
            if let Some(failure) = run.failure(&self.program.name) {
                return Err(failure);
            }
            let births = run.recording.map(|all| all.births(&|file| built.locate(file)));
            births.filter(|births| !births.is_empty()).context("no vector's line was found")
        };
        let [before, after] = [usual, own].map(|row| row.load().unwrap_or_default());
        let saving = match before.calls.saturating_sub(after.calls) {
            calls @ 1.. if winner.ground.figure != Figure::Peak => Saving::Calls(calls),
            _ => Saving::Peak(before.peak_bytes.saturating_sub(after.peak_bytes)),
        };
        let allocator = self.arguments.subject.options.allocator.unwrap_or_default();
        let rule = Rule { policy: &own.policy, allocator };
        Ok(Differences::new(&births(usual)?, &births(own)?, rule, saving))
    }

    /// Announces a stage of a table. A benchmark's stages are too short for a line each.
    fn announce(&self, part: &Part, stage: &str) {
        if part.id().is_some() { self.progress.detail(stage) } else { self.progress.step(stage) }
    }

    /// Runs a row of the table, of which the first is the original. The others run on `built`.
    fn run(&mut self, table: &Table, row: usize, built: &Built, measure: Measure) -> Result<Run> {
        let built = if row == 0 { &self.original } else { built };
        let run = self.runner.run(built, &table.rows[row].policy, measure, &table.part);
        self.progress.advance();
        run
    }

    /// Counts each policy once, and the first one twice. If no run sent an event although the program
    /// succeeded, this returns the last run.
    fn count(&mut self, table: &mut Table, built: &Built, sight: Sight) -> Result<Option<Run>> {
        if let Some(id) = table.part.id() {
            self.progress.step(&format!("Counting {}", printable(id)));
        }
        for index in 1..table.rows.len() {
            self.announce(&table.part, &format!("Counting under {}", table.rows[index].name));
            let run = self.run(table, index, built, Measure::Counters)?;
            table.rows[index].counts.extend(Counts::of(&run, &table.part, sight));
            table.rows[index].counted_status =
                (!run.reading.was_stopped).then_some(run.reading.status);
        }
        let again = self.run(table, 1, built, Measure::Counters)?;
        if !table.rows[1].counts.is_empty() {
            table.rows[1].counts.extend(Counts::of(&again, &table.part, sight));
        }
        table.notes.extend(notes::on_counters(&table.rows[1]));
        table.notes.extend(again.notes());
        let recorded = again.recording.iter().flat_map(|recording| recording.notes.clone());
        table.notes.extend(recorded.map(Note::FromRecording));
        // A program that failed is not an error yet: the timed runs show whether the original fails
        // too.
        let is_silent = again.recording.is_none()
            && table.rows.iter().all(|row| row.counts.is_empty())
            && again.failure(&self.program.name).is_none();
        Ok(is_silent.then_some(again))
    }

    /// Where a row gains enough in `figure`, counts it and std's rule again, since threads and random
    /// seeds make counts vary.
    fn confirm(
        &mut self,
        table: &mut Table,
        figure: Figure,
        built: &Built,
        sight: Sight,
    ) -> Result<()> {
        let measure =
            if figure == Figure::Peak { Measure::Counters } else { Measure::Instructions };
        let gains = |table: &Table, row| {
            let was_stopped = table.rows[table.rust].counted_status.is_none();
            !was_stopped && figure.gain(table, &table.rows[row]) >= Some(figure.least_gain())
        };
        for candidate in table.timed().skip(1) {
            let usual = table.usual_row(figure);
            // In this order, a program that alternates between two states favours neither.
            for index in [usual, candidate, candidate, usual].repeat(MAX_COUNTS / 2) {
                if !gains(table, candidate) || is_settled(&table.rows[index], figure) {
                    continue;
                }
                self.announce(&table.part, &format!("Counting {} again", table.rows[index].name));
                let run = self.run(table, index, built, measure)?;
                interrupt::check()?;
                let row = &mut table.rows[index];
                row.counts.extend(Counts::of(&run, &table.part, sight));
                row.instructions.extend(run.instructions);
            }
        }
        Ok(())
    }

    fn time(&mut self, table: &mut Table, timed: &Built) -> Result<()> {
        let (rounds, count) = (self.arguments.runs, table.timed().len());
        for round in 0..=rounds {
            self.announce(
                &table.part,
                &match round {
                    0 => "Warming up".into(),
                    _ => format!("Timing, round {round} of {rounds}"),
                },
            );
            let mut runs = Vec::new();
            // Each round starts one row later, so that no row always follows the same one.
            for index in table.timed().cycle().skip(round).take(count) {
                let run = self.run(table, index, timed, Measure::Time)?;
                // The original's first run chooses the size of a sample for all.
                if let Part::Benchmark { iterations: unknown @ None, .. } = &mut table.part {
                    *unknown = run.answer.iteration().map(|iteration| iteration.count);
                }
                runs.push((index, run));
            }
            // An interrupted round is dropped, so that all rows have the same number of runs.
            interrupt::check()?;
            runs.into_iter().for_each(|(index, run)| table.rows[index].runs.push(run));
        }
        table.drop_counts_of_other_work();
        Ok(())
    }

    fn count_instructions(&mut self, table: &mut Table, timed: &Built) -> Result<()> {
        for index in table.timed() {
            self.announce(
                &table.part,
                &format!("Counting the instructions of {}", table.rows[index].name),
            );
            let run = self.run(table, index, timed, Measure::Instructions)?;
            interrupt::check()?;
            let row = &mut table.rows[index];
            if run.reading.status != row.runs[0].reading.status || run.reading.was_stopped {
                table.notes.push(Note::OtherEndUnderValgrind { policy: row.name.clone() });
            } else if run.instructions.is_none() {
                table.notes.push(Note::NoCountFromValgrind { policy: row.name.clone() });
            } else {
                row.instructions.extend(run.instructions);
            }
        }
        Ok(())
    }

    /// `false` if the builder's program behaves differently from the original even under std's own
    /// rule. The builder has then changed the program, and no policy is to blame.
    fn is_faithful(&mut self, table: &mut Table, timed: &Built) -> Result<bool> {
        let Table { rows, part, .. } = table;
        if rows[1..].iter().all(|row| !row.differs_from(&rows[0])) {
            return Ok(true);
        }
        self.announce(part, "Checking whether the build or a policy changed the result");
        let mut control = Measured::new("rust", &Policy::RUST, Role::Hidden);
        control.runs.push(self.runner.run(timed, &Policy::RUST, Measure::Time, part)?);
        rows[0].later_run =
            Some(self.runner.run(&self.original, &Policy::RUST, Measure::Time, part)?);
        interrupt::check()?;
        let mut under_rust = rows[1..]
            .iter()
            .filter(|row| row.policy.named() == Policy::RUST.named())
            .chain([&control]);
        Ok(!under_rust.any(|row| row.differs_from(&rows[0])))
    }
}
