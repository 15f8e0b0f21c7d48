//! Makes the runs of `govec compare`, in their order.

use anyhow::{Context, Result, bail};
use govec::display::printable;

use super::cost::Cost;
use super::differences::{Differences, Saving};
use super::edits::Winner;
use super::measured::{Measured, Table, Treatment};
use super::recommendation::Candidate;
use super::search;
use crate::experiment::{Builder, Built, Conditions, Input, Measure, Part, Run, Runner, Variant};
use crate::project::{Allocator, BuildDir, Policy};
use crate::terminal::arguments::Count;
use crate::terminal::interrupt;
use crate::terminal::note::Note;
use crate::terminal::progress::Progress;

const MAX_RUNS: usize = 10_000;
/// How often a count is taken before a gain rests on it. Five of one rule all lie below five of an
/// equal rule in one case out of 252.
const MAX_COUNTS: usize = 5;
/// valgrind is slow, so two of its counts will do if they agree to one part in this many. Paths and
/// addresses can cause as much.
const INSTRUCTIONS_PRECISION: u64 = 500;

/// The flags that choose the runs.
#[derive(clap::Args)]
pub struct Schedule {
    /// Count 30 rules in place of --policy, and time the best of them
    #[arg(long, conflicts_with = "policy")]
    pub search: bool,
    /// How many timed runs each policy gets, after one run to warm up
    #[arg(long, value_name = "COUNT", default_value = "7", value_parser = runs, allow_hyphen_values = true)]
    runs: usize,
    /// Also count instructions, in one more run for each policy under valgrind
    #[arg(long)]
    pub instructions: bool,
}

fn runs(text: &str) -> Result<usize, String> {
    match text.parse() {
        Ok(Count(runs @ 1..=MAX_RUNS)) => Ok(runs),
        _ => Err(format!("expected a whole number from 1 to {MAX_RUNS}")),
    }
}

pub struct Experiment<'a> {
    schedule: &'a Schedule,
    progress: &'a Progress,
    pub builder: &'a mut dyn Builder,
    original: Built,
    /// The builder's latest build. Builds may share a folder, so no earlier one can be run.
    built: Built,
    pub runner: Runner<'a>,
}

impl<'a> Experiment<'a> {
    /// Builds the program, and returns the experiment with its empty tables: one for each criterion
    /// benchmark that the filter chooses, or else one for the whole program.
    pub fn new(
        schedule: &'a Schedule,
        conditions: &'a Conditions,
        build_dir: &'a BuildDir<'a>,
        builder: &'a mut dyn Builder,
        policies: &[(String, Policy)],
    ) -> Result<(Self, Vec<Table>)> {
        let (program, progress) = (&build_dir.program, &build_dir.project.progress);
        let original = Built::original(build_dir.original()?);
        let mut runner = Runner::new(program, conditions, Input::for_many_runs()?);
        let mut parts = Vec::new();
        if program.target.is_bench() {
            progress.step("Listing the benchmarks");
            let run = runner.succeed(&original, &Policy::RUST, Measure::Time, &Part::Listing)?;
            let ids = run.answer.chosen(&conditions.arguments)?;
            parts.extend(ids.iter().map(|&id| Part::Benchmark { id: id.into(), iterations: None }));
        }
        if parts.is_empty() {
            parts.push(Part::Whole);
        }
        let built = builder.build(Variant::Counting)?;
        let sight = builder.coverage().sight;
        let treatment = if schedule.search { Treatment::Counted } else { Treatment::Timed };
        let tables =
            parts.into_iter().map(|part| Table::new(program, part, sight, policies, treatment));
        Ok((Self { schedule, progress, builder, original, built, runner }, tables.collect()))
    }

    /// Fills the tables. After an error, they have what was measured until then.
    pub fn measure(&mut self, tables: &mut [Table]) -> Result<()> {
        let count = tables.len();
        self.progress.expect(count * tables[0].rows.len());
        let mut is_silent = true;
        for table in &mut *tables {
            is_silent &= self.count(table)?;
        }
        if is_silent {
            interrupt::check()?;
            bail!(self.builder.coverage().silence);
        }
        if self.schedule.search {
            tables.iter_mut().for_each(Table::drop_counts_of_other_work);
            search::choose_finalists(tables);
        }
        tables.iter_mut().try_for_each(|table| self.confirm(table, Cost::Peak))?;

        self.built = self.builder.build(Variant::Timed)?;
        let rounds = self.schedule.runs + 1 + usize::from(self.schedule.instructions);
        self.progress.expect(count * tables[0].timed().len() * rounds);
        for (table, number) in tables.iter_mut().zip(1..) {
            if let Some(id) = table.part.id() {
                self.progress.step(&format!("Timing {} ({number}/{count})", printable(id)));
            }
            self.time(table)?;
            if self.schedule.instructions {
                self.count_instructions(table)?;
                self.confirm(table, Cost::Instructions)?;
            }
            table.is_faithful = self.is_faithful(table)?;
        }
        Ok(())
    }

    /// Runs std's rule and the `best` once more, with call stacks, to see where they differ.
    pub fn differences(
        &mut self,
        tables: &[Table],
        best: Candidate,
        allocator: Allocator,
    ) -> Result<Differences> {
        self.built = self.builder.build(Variant::Profiling)?;
        let table = &tables[best.ground.table];
        let (usual, own) = (&table.rows[table.rust], &table.rows[best.row]);
        let mut births = |Measured { name, policy, .. }: &Measured| {
            self.progress.step(&format!("Finding the lines under {name}"));
            let run = self.runner.succeed(&self.built, policy, Measure::Recording, &table.part)?;
            let births = run.recording.map(|all| all.births(&|file| self.built.locate(file)));
            births.filter(|births| !births.is_empty()).context("no vector's line was found")
        };
        let [before, after] = [usual, own].map(|row| row.load().unwrap_or_default());
        let saving = match before.calls.saturating_sub(after.calls) {
            calls @ 1.. if best.ground.cost != Cost::Peak => Saving::Calls(calls),
            _ => Saving::Peak(before.peak_bytes.saturating_sub(after.peak_bytes)),
        };
        let winner = Winner { policy: &own.policy, allocator };
        Ok(Differences::new(&births(usual)?, &births(own)?, winner, saving))
    }

    /// Announces a stage of a table. A benchmark's stages are too short for a line each.
    fn announce(&self, table: &Table, stage: &str) {
        let show = if table.part.id().is_some() { Progress::detail } else { Progress::step };
        show(self.progress, stage);
    }

    /// Runs a row of the table, of which the first is the original.
    fn run(&mut self, table: &Table, row: usize, measure: Measure) -> Result<Run> {
        let built = if row == 0 { &self.original } else { &self.built };
        let run = self.runner.run(built, &table.rows[row].policy, measure, &table.part);
        self.progress.advance();
        run
    }

    /// Counts each policy once, and the first one twice. Returns whether no run sent an event although
    /// the program succeeded.
    fn count(&mut self, table: &mut Table) -> Result<bool> {
        if let Some(id) = table.part.id() {
            self.progress.step(&format!("Counting {}", printable(id)));
        }
        for row in 1..table.rows.len() {
            self.announce(table, &format!("Counting under {}", table.rows[row].name));
            let run = self.run(table, row, Measure::Counters)?;
            table.add_counts(row, &run);
            table.rows[row].counted_status =
                (!run.reading.was_stopped).then_some(run.reading.status);
        }
        let again = self.run(table, 1, Measure::Counters)?;
        if !table.rows[1].counts.is_empty() {
            table.add_counts(1, &again);
        }
        table.notes.extend(table.rows[1].note_on_counters().into_iter().chain(again.notes()));
        let recorded = again.recording.iter().flat_map(|recording| recording.notes.clone());
        table.notes.extend(recorded.map(Note::FromRecording));
        // A program that failed is not an error yet: the timed runs show whether the original fails
        // too.
        let has_counts = table.rows.iter().any(|row| !row.counts.is_empty());
        Ok(again.recording.is_none() && !has_counts && !again.has_failed())
    }

    /// Where a row gains enough in `cost`, counts it and std's rule again, since threads and random
    /// seeds make counts vary.
    fn confirm(&mut self, table: &mut Table, cost: Cost) -> Result<()> {
        if table.rows[table.rust].counted_status.is_none() {
            return Ok(());
        }
        let measure = if cost == Cost::Peak { Measure::Counters } else { Measure::Instructions };
        let usual = cost.usual_row(table);
        for candidate in table.timed().skip(1) {
            // In this order, a program that alternates between two states favours neither.
            for row in [usual, candidate, candidate, usual].repeat(MAX_COUNTS / 2) {
                let is_settled = match cost.samples(&table.rows[row])[..] {
                    [first, second] if cost == Cost::Instructions => {
                        first.abs_diff(second) <= first / INSTRUCTIONS_PRECISION
                    }
                    ref counts => counts.len() >= MAX_COUNTS,
                };
                let gains = cost.gain(table, &table.rows[candidate]) >= Some(cost.least_gain());
                if gains && !is_settled {
                    self.announce(table, &format!("Counting {} again", table.rows[row].name));
                    let run = self.run(table, row, measure)?;
                    interrupt::check()?;
                    table.add_counts(row, &run);
                }
            }
        }
        Ok(())
    }

    fn time(&mut self, table: &mut Table) -> Result<()> {
        let rounds = self.schedule.runs;
        for round in 0..=rounds {
            let stage = format!("Timing, round {round} of {rounds}");
            self.announce(table, if round == 0 { "Warming up" } else { &stage });
            let mut runs = Vec::new();
            // Each round starts one row later, so that no row always follows the same one.
            for row in table.timed().cycle().skip(round).take(table.timed().len()) {
                let run = self.run(table, row, Measure::Time)?;
                // The original's first run chooses the size of a sample for all.
                if let Part::Benchmark { iterations: unknown @ None, .. } = &mut table.part {
                    *unknown = run.answer.iteration().map(|iteration| iteration.count);
                }
                runs.push((row, run));
            }
            // An interrupted round is dropped, so that all rows have the same number of runs.
            interrupt::check()?;
            runs.into_iter().for_each(|(row, run)| table.rows[row].runs.push(run));
        }
        table.drop_counts_of_other_work();
        Ok(())
    }

    fn count_instructions(&mut self, table: &mut Table) -> Result<()> {
        for row in table.timed() {
            let name = table.rows[row].name.clone();
            self.announce(table, &format!("Counting the instructions of {name}"));
            let run = self.run(table, row, Measure::Instructions)?;
            interrupt::check()?;
            let usual_status = &table.rows[row].runs[0].reading.status;
            if run.reading.status != *usual_status || run.reading.was_stopped {
                table.notes.push(Note::OtherEndUnderValgrind { name });
            } else if run.instructions.is_none() {
                table.notes.push(Note::NoCountFromValgrind { name });
            } else {
                table.add_counts(row, &run);
            }
        }
        Ok(())
    }

    /// `false` if the builder's program behaves differently from the original even under std's own
    /// rule. The builder has then changed the program, and no policy is to blame.
    fn is_faithful(&mut self, table: &mut Table) -> Result<bool> {
        if table.rows[1..].iter().all(|row| !row.differs_from(&table.rows[0])) {
            return Ok(true);
        }
        self.announce(table, "Checking whether the build or a policy changed the result");
        let mut run = |built| self.runner.run(built, &Policy::RUST, Measure::Time, &table.part);
        let mut control = Measured::new("rust", &Policy::RUST, Treatment::Hidden);
        control.runs.push(run(&self.built)?);
        table.rows[0].later_run = Some(run(&self.original)?);
        interrupt::check()?;
        let under_rust = table.rows[1..].iter().filter(|row| row.has_std_rule());
        Ok(!under_rust.chain([&control]).any(|row| row.differs_from(&table.rows[0])))
    }
}
