//! `govec profile`: runs a program, reports which lines cause its allocator calls and its peak, and
//! compares the result with a baseline if one is given.

mod baseline;
mod changes;
mod chart;
mod check;
mod figure;
mod lines;
mod profiled;
mod series;
mod setup;
mod work;

use std::path::PathBuf;

use anyhow::{Error, Result, bail};
use govec::profile::Report;
use serde::Serialize;

use self::baseline::{Baseline, FORMAT_VERSION};
use self::changes::Changes;
pub use self::changes::Worse;
use self::profiled::Profiled;
use self::setup::Setup;
use self::work::Work;
use super::subject::Subject;
use crate::experiment::{
    Builder, BuilderKind, Built, Coverage, Input, Measure, Part, Runner, Variant, valgrind,
};
use crate::project::policies::PolicyFile;
use crate::project::{BuildDir, Policy};
use crate::terminal::arguments::{self, Count};
use crate::terminal::interrupt;
use crate::terminal::note::Note;
use crate::terminal::output::{Format, Outcome, print_then_fail, to_json};

/// Without `--top`, the lists are shortened until the text has no more lines than this.
const MAX_TEXT_LINES: usize = 70;

#[derive(clap::Args)]
pub struct Arguments {
    /// The policy that the vectors grow by: a name, or a file with an `impl GrowthPolicy` [default: the baseline's, or else rust]
    #[arg(long, visible_alias = "go", value_name = "POLICY")]
    policy: Option<String>,
    /// How many rows of each list the text shows. JSON and CSV have all [default: up to 5, in 70 lines]
    #[arg(long, value_name = "COUNT", allow_hyphen_values = true)]
    top: Option<Count>,
    /// Also count the untouched build's instructions, in one more run under valgrind
    #[arg(long)]
    instructions: bool,
    /// Also draw live capacity against live length over the run
    #[arg(long, value_name = "FILE.svg", value_parser = arguments::chart)]
    chart: Option<PathBuf>,
    /// An earlier JSON report. Print what has changed, and end with status 3 if it is worse
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// How much worse than the baseline each figure may be: the calls, the peak, and the allocated,
    /// shifted and copied bytes
    #[arg(long, value_name = "PERCENT", default_value = "1%", requires = "baseline", value_parser = arguments::percent, allow_hyphen_values = true)]
    limit: f64,
    /// The format of the report
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
    #[command(flatten)]
    subject: Subject,
}

/// The command's result: the library's report, and what was run to get it. The JSON report is this
/// struct, serialised.
#[derive(Serialize)]
struct Profile {
    #[serde(flatten)]
    report: Report,
    version: u64,
    builder: BuilderKind,
    program: String,
    /// The comparison with the baseline, if `--baseline` was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<Changes>,
    /// A hash of the policy file's text, if the policy is a file. A later run uses it to tell
    /// whether the file has been edited.
    #[serde(skip_serializing_if = "Option::is_none")]
    policy_digest: Option<String>,
    /// The Cargo flags that select the program, such as `--package=app --bin=app`.
    target: String,
    /// The platform that the program was built for.
    target_triple: String,
    /// False if the run failed or was stopped, or events were lost.
    is_complete: bool,
    /// It is made only for JSON or a baseline, since its digest is slow on purpose.
    setup: Option<Setup>,
    work: Work,
    #[serde(skip)]
    coverage: Coverage,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let asked = self.policy()?;
        let read = |path: &PathBuf| Baseline::read(path, asked.clone(), self.subject.builder());
        let (baseline, baseline_policy) = self.baseline.as_ref().map(read).transpose()?.unzip();
        let policy = baseline_policy.or(asked).unwrap_or(Policy::RUST);
        let kind = baseline.as_ref().map(Baseline::builder).or(self.subject.builder());
        if self.instructions {
            valgrind::find()?;
        }
        let (mut profile, failure) = self.subject.with_builder(
            kind,
            Variant::Profiling,
            std::slice::from_ref(&policy),
            |build_dir, builder| self.profile(build_dir, builder, &policy, baseline.as_ref()),
        )?;
        let save = |path: &PathBuf| chart::save(path, &profile.program, &profile.report).err();
        let unwritten = self.chart.as_ref().and_then(save);
        let top = self.top.map(|top| top.0);
        let text = match self.format {
            Format::Table => profile.to_text(top),
            Format::Json => {
                profile
                    .report
                    .notes
                    .splice(..0, profile.coverage.fallback.as_ref().map(Note::to_string));
                to_json(&profile)?
            }
            Format::Csv => {
                eprint!("{}", profile.changes_text(top.unwrap_or(Report::TOP)));
                profile.report.to_csv()?
            }
        };
        let worse = profile.changes.and_then(|changes| changes.worse()).map(Error::msg);
        print_then_fail(failure.or(unwritten).or(worse), text)
    }

    /// Parses `--policy`, which must name exactly one policy. Returns `None` if the flag is absent.
    fn policy(&self) -> Result<Option<Policy>> {
        let Some(text) = &self.policy else { return Ok(None) };
        match &Policy::parse_list(std::slice::from_ref(text))?[..] {
            [(_, only)] => Ok(Some(only.clone())),
            _ => bail!("{text:?} is several policies, and one is needed here"),
        }
    }

    /// Builds and runs the program, and compares the result with the baseline if there is one.
    ///
    /// Some failures, such as a program that exits with an error, still leave a profile to print.
    /// Such a failure is returned beside the profile. `Err` means that there is no profile.
    fn profile(
        &self,
        build_dir: &BuildDir<'_>,
        builder: &mut dyn Builder,
        policy: &Policy,
        baseline: Option<&Baseline>,
    ) -> Result<(Profile, Option<Error>)> {
        let needs_setup = baseline.is_some() || matches!(self.format, Format::Json);
        let setup = needs_setup.then(|| Setup::start(build_dir, &self.subject.conditions));
        if let Some((baseline, setup)) = baseline.zip(setup.as_ref()) {
            baseline.check_setup(build_dir, setup)?;
        }
        let (program, progress) = (&build_dir.program, &build_dir.project.progress);
        let built = builder.build(Variant::Profiling)?;
        let coverage = builder.coverage();
        let may_repeat = self.instructions || baseline.is_some();
        let input = if may_repeat { Input::for_many_runs()? } else { Input::for_one_run() };
        let mut runner = Runner::new(program, &self.subject.conditions, input);
        let input_start = Input::position();
        let mut watch = |step: &str| -> Result<Result<Profiled>> {
            progress.step(step);
            let run = runner.run(&built, policy, Measure::Recording, &Part::Whole)?;
            if run.has_succeeded() {
                run.answer.chosen(&self.subject.conditions.arguments)?;
            }
            let work = Work::of(&run, input_start);
            Ok(Profiled::of(run, work, &built, policy, &coverage, &program.name))
        };

        let (mut first, mut changes) = (watch("Running")??, None);
        if let Some(baseline) = baseline.filter(|_| first.failure.is_none()) {
            let run_again = || {
                let again = watch("Running again, to tell a rise from noise")?;
                interrupt::check().map(|()| again.ok())
            };
            let workspace = build_dir.project.root();
            match check::against(baseline, &first, workspace, self.limit, run_again) {
                Ok(compared) => changes = Some(compared),
                Err(error) => first.failure = Some(error),
            }
        }
        let Profiled { mut report, work, mut failure, is_complete } = first;
        let mut notes = Vec::from_iter(work.has_run_no_test().then_some(Note::NoTestRan));
        notes.extend(baseline.and_then(|baseline| baseline.note_on(policy)));

        if self.instructions && is_complete {
            let original = Built::original(build_dir.original()?);
            progress.step("Counting instructions");
            let run = runner.run(&original, &Policy::RUST, Measure::Instructions, &Part::Whole)?;
            let name = program.name.clone();
            match run.instructions {
                _ if !run.has_succeeded() => notes.push(Note::OtherEndUnderValgrind { name }),
                None => notes.push(Note::NoCountFromValgrind { name }),
                count => report.instructions = count,
            }
            failure = interrupt::check().err().or(failure);
        } else if self.instructions {
            notes.push(Note::NoInstructionsAfterIncompleteRun);
        }
        notes.extend(runner.input.note());
        report.notes.extend(notes.iter().map(Note::to_string));
        let profile = Profile {
            report,
            version: FORMAT_VERSION,
            builder: coverage.builder,
            program: program.name.clone(),
            changes,
            policy_digest: policy.file().map(PolicyFile::digest),
            target: program.identity(),
            target_triple: build_dir.project.settings.target.clone(),
            is_complete,
            setup: setup.as_deref().cloned(),
            work,
            coverage,
        };
        Ok((profile, failure))
    }
}

impl Profile {
    fn changes_text(&self, top: usize) -> String {
        let text = self.changes.as_ref().map(|changes| changes.to_text(top));
        self.report.with_short_paths(text.unwrap_or_default())
    }

    /// Without `top`, each list has as many rows as fit in `MAX_TEXT_LINES`, from `Report::TOP` down
    /// to one.
    fn to_text(&self, top: Option<usize>) -> String {
        let text = |top: usize| {
            let hint =
                if self.report.findings.len() > top { "--top shows more findings.\n" } else { "" };
            self.coverage.preface() + &self.report.to_text(top) + hint + &self.changes_text(top)
        };
        let fits = |&top: &usize| text(top).lines().count() <= MAX_TEXT_LINES;
        text(top.or_else(|| (1..=Report::TOP).rfind(fits)).unwrap_or(1))
    }
}
