//! `govec profile`.

mod baseline;
mod chart;

use std::path::PathBuf;

use anyhow::{Error, Result};
use govec::policy::Named;
use govec::profile::Report;
use serde::Serialize;

pub use self::baseline::Worse;
use self::baseline::{Baseline, Changes};
use super::subject::{Subject, no_report};
use crate::experiment::{Builder, BuilderKind, Coverage, Measure, Runner, Variant};
use crate::project::Workshop;
use crate::terminal::arguments::{self, Count};
use crate::terminal::interrupt;
use crate::terminal::output::{Format, Outcome, despite, to_json, write_file};

/// Of the JSON report, which people keep. One without the key is the first.
const FORMAT_VERSION: u64 = 2;

#[derive(clap::Args)]
pub struct Arguments {
    /// The policy that the vectors grow by [default: the baseline's, or else rust]
    #[arg(long, visible_alias = "go", value_name = "NAME")]
    policy: Option<Named>,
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
    #[serde(skip)]
    coverage: Coverage,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let read = |path: &PathBuf| Baseline::read(path, self.policy, self.subject.builder());
        let (baseline, its_policy) = self.baseline.as_ref().map(read).transpose()?.unzip();
        let policy = its_policy.or(self.policy).unwrap_or(Named::RUST);
        let kind = baseline.as_ref().map(Baseline::builder).or(self.subject.builder());
        let (mut profile, failure) =
            self.subject.with_builder(kind, Variant::Profiling, |workshop, builder| {
                self.profile(workshop, builder, policy)
            })?;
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

    /// Also returns why the command fails, if it does so with a report.
    fn profile(
        &self,
        workshop: &Workshop<'_>,
        builder: &mut dyn Builder,
        policy: Named,
    ) -> Result<(Profile, Option<Error>)> {
        let (built, name) = (builder.build(Variant::Profiling)?, &workshop.program.name);
        workshop.project.progress.step("Running");
        let run = Runner::new(&workshop.program, &self.subject.conditions).run(
            &built,
            policy,
            Measure::Recording,
        )?;
        let coverage = builder.coverage();
        let report = run
            .report
            .as_ref()
            .map(|recording| Report::read(recording, &|file| built.locate(file), Some(policy)));
        let Some(mut report) = report.transpose()?.filter(|report| !report.sites.is_empty()) else {
            return Err(no_report(&run, name, &coverage));
        };
        report.notes.extend(run.notes().chain(coverage.notes.clone()));
        report
            .notes
            .push("A vector that the optimiser would remove altogether is counted too.".into());
        if policy != Named::RUST {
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
                coverage,
            },
            failure,
        ))
    }
}
