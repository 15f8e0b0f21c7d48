//! Runs of one criterion benchmark: the command's side of the [`driver`]'s tasks and answers.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail};
use govec::profile::Listener;

use super::task::{Measure, Part};
use crate::project::criterion::driver;
use crate::terminal::output::with_list;

/// Instructions are the mean of up to this many iterations. The first few can differ from the rest by
/// several percent, while the allocator's free lists settle.
const MAX_COUNTED: u64 = 100;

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
pub struct Answer(String);

/// Gives a benchmark target its task. `scratch` is a folder for this run alone, and `events` the file of
/// the run's [`Listener`].
pub fn ask(command: &mut Command, part: &Part, measure: Measure, scratch: &Path, events: &Path) {
    let task = match (part, measure) {
        (Part::Whole, _) => "each".into(),
        (Part::Listing, _) => "list".into(),
        (Part::Benchmark { iterations: None, .. }, Measure::Time) => "time".into(),
        (Part::Benchmark { iterations: Some(count), .. }, Measure::Time) => format!("time {count}"),
        (Part::Benchmark { iterations, .. }, Measure::Instructions) => {
            format!("count {}", iterations.unwrap_or(1).min(MAX_COUNTED))
        }
        // The driver reads its task as text.
        _ => format!("count 1 {} {}", Listener::PAUSE_OFFSET, events.display()),
    };
    command.env(driver::TASK_VARIABLE, task).envs(part.id().map(|id| (driver::ID_VARIABLE, id)));
    // criterion would otherwise start Cargo, to find the folder of the user's baselines.
    command.env("CRITERION_HOME", scratch).env(driver::ANSWER_VARIABLE, scratch.join("answer"));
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
        let only_lists = arguments.iter().any(|word| word == "--list");
        if all.is_empty() || !only_lists && !chosen.is_empty() {
            return Ok(chosen);
        }
        let no_match = "the filter after `--` matches no benchmark (without --exact it is a regular expression)";
        let cause = if only_lists { "--list runs no benchmark" } else { no_match };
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
