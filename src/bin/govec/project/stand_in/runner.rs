//! As Cargo's runner, the command prints how Cargo would start the program, and does not start it.
//! Every measured run then gets Cargo's environment, and the time that Cargo takes is not measured.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Output};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::wrapper;
use crate::project::cargo::{assignment, cause};
use crate::project::files::{link_to_self, search_path};
use crate::project::{Cargo, Settings};
use crate::terminal::interrupt;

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
        link_to_self(links, NAME)?;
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
        let variables = launch.environment.iter_mut();
        for (_, path) in variables.filter(|(name, _)| name.eq_ignore_ascii_case("PATH")) {
            *path = env::join_paths(env::split_paths(path).filter(|folder| folder != links))?;
        }
        Ok(Some(launch))
    }
}

/// The program and arguments that Cargo puts before each program that it runs. [`Launch::request`]
/// must have made the link in `links`.
///
/// Cargo passes them to rustdoc as flags, for the doctests. So this command stands in for rustdoc.
pub fn configured_runner(
    settings: &Settings,
    cargo: &Cargo,
    links: &Path,
) -> Result<Vec<OsString>> {
    let mut command = settings.doctest_call(cargo)?;
    command.env("RUSTDOC", links.join(NAME).with_extension(env::consts::EXE_EXTENSION));
    command.env("CARGO_ENCODED_RUSTDOCFLAGS", "");
    // The flags are stable from Rust 1.89.
    if settings.ask_rustc("-V")?.starts_with("rustc 1.88.") {
        command.env("RUSTC_BOOTSTRAP", "1").arg("-Zdoctest-xcompile");
    }
    let Output { stdout, stderr, .. } = interrupt::output(&mut command)?;
    let lines = Vec::from_iter(String::from_utf8_lossy(&stdout).lines().map(String::from));
    let rustdoc = Launch::read(settings, &lines, links)?
        .with_context(|| format!("cannot tell how Cargo runs programs: {}", cause(&stderr)))?;
    let pairs = rustdoc.arguments.windows(2);
    let words = pairs.filter(|pair| pair[0] == "--test-runtool" || pair[0] == "--test-runtool-arg");
    Ok(words.map(|pair| pair[1].clone()).collect())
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
