//! As Cargo's runner, the command prints how Cargo would start the program, and does not start it.
//! Every measured run then gets Cargo's environment, and the time that Cargo takes is not measured.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{link_as, wrapper};
use crate::project::Settings;
use crate::project::cargo::assignment;
use crate::project::files::search_path;

/// The name of the runner's link. It also marks the line that the runner prints.
pub const NAME: &str = "govec-runner";

/// All that is needed to start a program as Cargo would.
#[derive(Clone, Serialize, Deserialize)]
pub struct Launch {
    /// The project's own runner, and its arguments.
    pub runner: Vec<OsString>,
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    pub environment: Vec<(OsString, OsString)>,
    /// The working directory.
    pub folder: PathBuf,
}

/// The environment variable that sets the runner. It is the only setting that overrides every form
/// of runner in the configuration.
fn runner_variable(settings: &Settings) -> String {
    format!("CARGO_TARGET_{}_RUNNER", settings.target.to_uppercase().replace(['-', '.'], "_"))
}

impl Launch {
    /// Makes `command`, a `cargo run` or `cargo test`, print a `Launch` instead of running the
    /// program.
    pub fn request(settings: &Settings, command: &mut Command, links: &Path) -> Result<()> {
        // Cargo splits the variable at spaces, which a path may have. So the variable holds only
        // the link's name, and the link's folder is added to `PATH`.
        link_as(links, NAME)?;
        if let Some(forced) = &settings.forced_path {
            let path = env::join_paths(env::split_paths(forced).chain([links.into()]))?;
            command.arg("--config").arg(assignment("env.PATH.value", path.as_ref()));
        } else {
            command.env("PATH", env::join_paths(search_path().chain([links.into()]))?);
        }
        command.env(runner_variable(settings), NAME);
        Ok(())
    }

    /// Finds the `Launch` in the lines that Cargo printed, and undoes our own changes to its
    /// environment.
    pub fn read(settings: &Settings, lines: &[String], links: &Path) -> Result<Option<Self>> {
        let Some(json) = lines.iter().find_map(|line| line.strip_prefix(NAME)) else {
            return Ok(None);
        };
        let mut launch: Self = serde_json::from_str(json)?;
        for name in [&runner_variable(settings), "RUSTC_WRAPPER", wrapper::VARIABLE] {
            launch.environment.retain(|(known, _)| known != name);
            launch.environment.extend(env::var_os(name).map(|value| (name.into(), value)));
        }
        for (_, path) in
            launch.environment.iter_mut().filter(|(name, _)| name.eq_ignore_ascii_case("PATH"))
        {
            *path = env::join_paths(env::split_paths(path).filter(|folder| folder != links))?;
        }
        Ok(Some(launch))
    }
}

pub fn print_launch(mut words: env::ArgsOs) -> Result<ExitCode> {
    let launch = Launch {
        runner: Vec::new(),
        program: std::path::absolute(words.next().context("Cargo named no program")?)?,
        arguments: words.collect(),
        environment: env::vars_os().collect(),
        folder: env::current_dir()?,
    };
    println!("{NAME}{}", serde_json::to_string(&launch)?);
    Ok(ExitCode::SUCCESS)
}
