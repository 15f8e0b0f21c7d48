//! `govec profile`.

mod baseline;
mod chart;

use std::path::PathBuf;

use anyhow::{Error, Result, bail};
use govec::policy::Named;
use govec::profile::{Recording, Report};
use serde::Serialize;

pub use self::baseline::Worse;
use self::baseline::{Baseline, Changes};
use super::subject::{Subject, no_report};
use crate::experiment::{Builder, BuilderKind, Coverage, Input, Measure, Runner, Variant};
use crate::project::policies::PolicyFile;
use crate::project::{Policy, Workshop};
use crate::terminal::arguments::{self, Count};
use crate::terminal::interrupt;
use crate::terminal::output::{Format, Outcome, despite, to_json, write_file};

/// Of the JSON report, which people keep. One without the key is the first.
const FORMAT_VERSION: u64 = 2;

#[derive(clap::Args)]
pub struct Arguments {
    /// The policy that the vectors grow by: a name, or a file with an `impl GrowthPolicy` [default: the baseline's, or else rust]
    #[arg(long, visible_alias = "go", value_name = "POLICY")]
    policy: Option<String>,
    /// How many findings and rows the text shows. JSON and CSV have all
    #[arg(long, value_name = "COUNT", default_value_t = Count(Report::TOP), allow_hyphen_values = true)]
    top: Count,
    /// Also draw live capacity against live length over the run
    #[arg(long, value_name = "FILE.svg", value_parser = arguments::chart)]
    chart: Option<PathBuf>,
    /// An earlier JSON report. Print what has changed, and end with status 3 if it is worse
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// How much worse than the baseline the calls, the copying and the peak may each be
    #[arg(long, value_name = "PERCENT", default_value = "1%", requires = "baseline", value_parser = arguments::percent, allow_hyphen_values = true)]
    limit: f64,
    /// The form of the report
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
    #[command(flatten)]
    subject: Subject,
}

#[derive(Serialize)]
struct Profile {
    #[serde(flatten)]
    report: Report,
    version: u64,
    builder: BuilderKind,
    program: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<Changes>,
    /// Of a policy file's text.
    #[serde(skip_serializing_if = "Option::is_none")]
    policy_digest: Option<String>,
    #[serde(skip)]
    coverage: Coverage,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let asked = self.policy()?;
        let read = |path: &PathBuf| Baseline::read(path, asked.clone(), self.subject.builder());
        let (baseline, its_policy) = self.baseline.as_ref().map(read).transpose()?.unzip();
        let policy = its_policy.or(asked).unwrap_or(Policy::RUST);
        let kind = baseline.as_ref().map(Baseline::builder).or(self.subject.builder());
        let (mut profile, failure) = self.subject.with_builder(
            kind,
            Variant::Profiling,
            std::slice::from_ref(&policy),
            |workshop, builder| self.profile(workshop, builder, &policy),
        )?;
        profile
            .report
            .notes
            .extend(baseline.as_ref().and_then(|baseline| baseline.note_on(&policy)));
        profile.changes = baseline.map(|baseline| baseline.changes(&profile.report, self.limit));
        let unwritten = self.chart.as_ref().and_then(|path| {
            chart::draw(&profile.program, &profile.report)
                .and_then(|svg| write_file(path, &svg))
                .err()
        });
        let changes =
            profile.changes.as_ref().map(|changes| changes.to_text(self.top.0)).unwrap_or_default();
        let text = match self.format {
            Format::Table => {
                profile.coverage.preface() + &profile.report.to_text(self.top.0) + &changes
            }
            Format::Json => {
                profile.report.notes.splice(..0, profile.coverage.fallback.clone());
                to_json(&profile)?
            }
            Format::Csv => {
                eprint!("{changes}");
                profile.report.to_csv()?
            }
        };
        despite(failure.or(unwritten).or_else(|| profile.changes?.worse().map(Error::from)), text)
    }

    fn policy(&self) -> Result<Option<Policy>> {
        let Some(text) = &self.policy else { return Ok(None) };
        match &Policy::parse_list(std::slice::from_ref(text))?[..] {
            [(_, only)] => Ok(Some(only.clone())),
            _ => bail!("{text:?} is several policies, and one is needed here"),
        }
    }

    /// Also returns why the command fails, if it does so with a report.
    fn profile(
        &self,
        workshop: &Workshop<'_>,
        builder: &mut dyn Builder,
        policy: &Policy,
    ) -> Result<(Profile, Option<Error>)> {
        let (built, name) = (builder.build(Variant::Profiling)?, &workshop.program.name);
        workshop.project.progress.step("Running");
        let run = Runner::new(&workshop.program, &self.subject.conditions, Input::for_one_run())
            .run(&built, policy, Measure::Recording)?;
        let coverage = builder.coverage();
        let is_empty =
            |recording: &Recording| !coverage.sight.heap && recording.counters.growths == 0;
        let Some(recording) = run.recording.as_ref().filter(|recording| !is_empty(recording))
        else {
            return Err(no_report(&run, name, &coverage));
        };
        let mut report = Report::of(recording, &|file| built.locate(file), policy.named());
        if coverage.sight.heap {
            report.heap_calls = Some(recording.heap_calls);
            report.heap_peak_bytes = Some(recording.heap_peak_bytes);
        }
        if !coverage.sight.lengths {
            report.withdraw_advice();
        }
        report.policy = policy.name();
        report.notes.extend(run.notes().chain(coverage.notes.clone()));
        if policy.file().is_some() {
            report.notes.push("A policy file is not replayed, so the only capacity that is advised is the greatest length.".into());
        }
        report
            .notes
            .push("Programs that this one starts are not counted. A block that the optimiser would remove altogether is.".into());
        if policy.named() != Some(Named::RUST) {
            report.notes.push(
                "The program that you ship grows by std's rule, which is --policy rust.".into(),
            );
        }
        let failure = interrupt::check().err().map(Error::from).or_else(|| run.failure(name));
        Ok((
            Profile {
                report,
                version: FORMAT_VERSION,
                builder: coverage.builder,
                program: name.clone(),
                changes: None,
                policy_digest: policy.file().map(PolicyFile::digest),
                coverage,
            },
            failure,
        ))
    }
}
