//! `govec compare`.

mod chart;
mod report;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use govec::policy::Named;
use govec::stats::{self, Snapshot};

use self::report::{Measured, Report};
use crate::commands::subject::{Experiment, Subject, Variant};
use crate::project::Project;
use crate::terminal::arguments::{Count, Policies};
use crate::terminal::output::{Format, to_csv, to_json};
use crate::terminal::output::{Outcome, despite};

const MOST_RUNS: usize = 10_000;

#[derive(clap::Args)]
pub struct Arguments {
    /// The policies, separated by commas or spaces, or `all`
    #[arg(long, visible_alias = "go", value_name = "POLICIES", default_value = "1.17,1.22,rust", num_args = 1..)]
    policy: Vec<String>,
    /// How many timed runs each gets, after one to warm up
    #[arg(long, value_name = "COUNT", default_value = "7", allow_hyphen_values = true)]
    runs: Count,
    /// Also draw the result
    #[arg(long, value_name = "FILE.svg")]
    chart: Option<PathBuf>,
    /// The form of the report
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
    #[command(flatten)]
    subject: Subject,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let policies = Policies::parse(&self.policy)?;
        ensure!((1..=MOST_RUNS).contains(&self.runs.0), "--runs must be from 1 to {MOST_RUNS}");
        let project = Project::find(&self.subject.options)?;
        let experiment = Experiment::new(&self.subject, &project)?;
        let (report, failure) = self.measure(&experiment, policies)?;
        let unwritten = self.chart.as_ref().and_then(|path| chart::write(&report, path).err());
        let text = match self.format {
            Format::Table => report.to_text(),
            Format::Csv => to_csv(&report.rows)?,
            Format::Json => to_json(&report)?,
        };
        despite(failure.or(unwritten), text)
    }

    /// Also returns the untouched program's failure, if it fails.
    fn measure(
        &self,
        experiment: &Experiment<'_>,
        policies: Policies,
    ) -> Result<(Report, Option<anyhow::Error>)> {
        let (copy, summary) = experiment.swapped()?;
        let untouched = experiment.build(&experiment.untouched()?, Variant::Untouched)?;
        let swapped = experiment.build(&copy, Variant::Swapped)?;
        let counting = experiment.build(&copy, Variant::Counting)?;
        let (progress, mut runner) = (&experiment.progress, experiment.runner());

        let mut rows = vec![Measured::new("original".into(), Named::default(), None)];
        let mut silent = None;
        for (name, policy) in policies.0 {
            progress.step(&format!("Counting under {name}"));
            let run = runner.run(&counting, policy, Some(stats::VARIABLE))?;
            rows.push(Measured::new(
                name,
                policy,
                run.report.as_deref().and_then(Snapshot::from_table),
            ));
            silent = Some(run);
        }
        if let Some(run) = silent.filter(|_| !rows.iter().any(|row| row.counters.is_some())) {
            return Err(experiment.no_report(&run, &summary));
        }

        for round in 0..=self.runs.0 {
            progress.step(&if round == 0 {
                "Warming up".into()
            } else {
                format!("Timing, round {round} of {}", self.runs.0)
            });
            // Each round starts one row later, so that no row always follows the same one.
            for index in (0..rows.len()).cycle().skip(round).take(rows.len()) {
                let (row, executable) =
                    (&mut rows[index], if index == 0 { &untouched } else { &swapped });
                row.runs.push(runner.run(executable, row.policy, None)?);
            }
        }
        let failure = rows[0].runs.iter().find_map(|run| run.failure(&experiment.program.name));
        Ok((Report::new(&experiment.program.name, summary, &rows), failure))
    }
}
