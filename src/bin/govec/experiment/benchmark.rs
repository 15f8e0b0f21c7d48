//! Runs of one criterion benchmark: the command's side of the [`driver`]'s tasks and answers.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail};
use govec::profile::Listener;

use super::Measure;
use crate::project::criterion::driver;
use crate::terminal::output::with_list;

/// Instructions are the mean of up to this many iterations. The first few can differ from the rest by
/// several percent, while the allocator's free lists settle.
const MAX_COUNTED: u64 = 100;

/// What a run does of its program.
#[derive(Clone)]
pub enum Part {
    /// All of it. A benchmark target runs each of its benchmarks once.
    Whole,
    /// It lists its criterion benchmarks, and runs none.
    Listing,
    /// One criterion benchmark. `iterations` is the size of a timed sample, which the first run
    /// chooses.
    Benchmark { id: String, iterations: Option<u64> },
}

/// What a run of one criterion benchmark says of itself.
#[derive(Clone, Copy)]
pub struct Iteration {
    /// How many iterations a sample had.
    pub count: u64,
    /// The time of one, if the run was timed.
    pub seconds: f64,
    /// Whether the benchmark times itself, with `iter_custom`.
    pub is_custom: bool,
}

/// The lines that the driver has answered with. There are none if the program has another harness.
#[derive(Default)]
pub struct Answer(String);

impl Part {
    pub fn id(&self) -> Option<&str> {
        if let Self::Benchmark { id, .. } = self { Some(id) } else { None }
    }

    /// Gives a benchmark target its task. `scratch` is a folder for this run alone, and `events` the
    /// file of the run's [`Listener`].
    pub(super) fn request(
        &self,
        command: &mut Command,
        measure: Measure,
        scratch: &Path,
        events: &Path,
    ) {
        // criterion would otherwise start Cargo, to find the folder of the user's baselines.
        command.env("CRITERION_HOME", scratch).env(driver::ANSWER_VARIABLE, scratch.join("answer"));
        let task: OsString = match (self, measure) {
            (Self::Whole, _) => "each".into(),
            (Self::Listing, _) => "list".into(),
            (Self::Benchmark { iterations: None, .. }, Measure::Time) => "time".into(),
            (Self::Benchmark { iterations: Some(count), .. }, Measure::Time) => {
                format!("time {count}").into()
            }
            (Self::Benchmark { iterations, .. }, Measure::Instructions) => {
                format!("count {}", iterations.unwrap_or(1).min(MAX_COUNTED)).into()
            }
            (_, Measure::Counters | Measure::Recording) => {
                [format!("count 1 {} ", Listener::PAUSE_OFFSET).as_ref(), events.as_os_str()]
                    .into_iter()
                    .collect()
            }
        };
        command
            .env(driver::TASK_VARIABLE, task)
            .envs(self.id().map(|id| (driver::ID_VARIABLE, id)));
    }
}

impl Answer {
    pub(super) fn read(scratch: &Path) -> Self {
        Self(fs::read_to_string(scratch.join("answer")).unwrap_or_default())
    }

    /// The IDs of the benchmarks that the user's `arguments` choose, after a run that was not of one
    /// benchmark. There are none with another harness. It is an error if criterion would run none.
    pub fn chosen(&self, arguments: &[OsString]) -> Result<Vec<&str>> {
        let all = Vec::from_iter(self.0.lines().filter_map(|line| line.get(1..)));
        let chosen = Vec::from_iter(self.0.lines().filter_map(|line| line.strip_prefix('+')));
        let cause = match arguments.iter().any(|word| word == "--list") {
            _ if all.is_empty() => return Ok(chosen),
            true => "--list runs no benchmark",
            false if chosen.is_empty() => {
                "the filter after `--` matches no benchmark (without --exact it is a regular expression)"
            }
            false => return Ok(chosen),
        };
        bail!(with_list(&format!("{cause}; there are:"), &all))
    }

    /// After a [`Part::Benchmark`], what it found. `None` if the benchmark did not run to its end.
    pub fn iteration(&self) -> Option<Iteration> {
        let mut words = self.0.split_whitespace();
        Some(Iteration {
            count: words.next()?.parse().ok()?,
            seconds: words.next()?.parse().ok()?,
            is_custom: words.next()?.parse().ok()?,
        })
    }
}
