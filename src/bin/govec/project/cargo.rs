//! Running Cargo and reading what it says.

use std::env;
use std::ffi::OsString;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Error, Result, anyhow, bail};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use cargo_metadata::{Artifact, Message, Metadata, MetadataCommand};

use crate::terminal::progress::Progress;

/// An error as Cargo reports it.
pub struct CompileError {
    pub diagnostic: Diagnostic,
    /// What relative file names start from.
    pub workspace: PathBuf,
    /// The root file of the crate that failed.
    pub crate_root: PathBuf,
}

/// A span, and the macro calls that it was expanded from.
pub fn expansions(span: &DiagnosticSpan) -> impl Iterator<Item = &DiagnosticSpan> {
    std::iter::successors(Some(span), |span| Some(&span.expansion.as_ref()?.span))
}

/// Cargo, run in the user's own folder so that their toolchain and configuration apply.
#[derive(Clone)]
pub struct Cargo {
    pub folder: PathBuf,
}

/// One `cargo check` or `cargo build`, and what came of it.
pub struct Build {
    pub succeeded: bool,
    pub errors: Vec<CompileError>,
    pub artifacts: Vec<Artifact>,
    /// Cargo's own errors, such as a dependency that cannot be had.
    stderr: String,
}

impl Cargo {
    pub fn command(&self, subcommand: &str, manifest: &Path) -> Command {
        let mut command = Command::new(env::var_os("CARGO").unwrap_or(OsString::from("cargo")));
        command.current_dir(&self.folder).stdin(Stdio::null());
        command.args([subcommand, "--color=never", "--manifest-path"]).arg(manifest);
        // Build scripts and macros that use a swapped library are no part of the experiment.
        for variable in
            [govec::policy::Runtime::VARIABLE, govec::profile::VARIABLE, govec::stats::VARIABLE]
        {
            command.env_remove(variable);
        }
        command
    }

    /// With `--no-deps` among the flags, this writes nothing, not even a lock file.
    pub fn metadata(&self, manifest: &Path, flags: &[String]) -> Result<Metadata> {
        let output =
            self.command("metadata", manifest).arg("--format-version=1").args(flags).output();
        let output = output.context("cannot run cargo")?;
        if !output.status.success() {
            bail!(
                "cargo cannot read {}: {}",
                manifest.display(),
                cause(&String::from_utf8_lossy(&output.stderr))
            );
        }
        Ok(MetadataCommand::parse(String::from_utf8_lossy(&output.stdout))?)
    }
}

/// Cargo's words from its first error on.
fn cause(stderr: &str) -> &str {
    stderr.split_once("error: ").map_or(stderr, |(_, cause)| cause).trim()
}

impl Build {
    /// Runs a command of [`Cargo::command`] on the workspace at `workspace`.
    pub fn run(command: &mut Command, workspace: &Path, progress: &Progress) -> Result<Self> {
        let mut stderr = tempfile::tempfile()?;
        command.arg("--message-format=json").stdout(Stdio::piped()).stderr(stderr.try_clone()?);
        let mut cargo = command.spawn().context("cannot run cargo")?;
        let (mut errors, mut artifacts) = (Vec::new(), Vec::new());
        for message in
            Message::parse_stream(BufReader::new(cargo.stdout.take().expect("it is piped")))
        {
            match message? {
                Message::CompilerArtifact(artifact) => {
                    if !artifact.fresh {
                        progress.detail(&artifact.target.name);
                    }
                    artifacts.push(artifact);
                }
                Message::CompilerMessage(found)
                    if found.message.level == DiagnosticLevel::Error =>
                {
                    let crate_root = found.target.src_path.into();
                    errors.push(CompileError {
                        diagnostic: found.message,
                        workspace: workspace.into(),
                        crate_root,
                    });
                }
                _ => {}
            }
        }
        errors.retain(|error| !error.diagnostic.message.starts_with("aborting due to"));
        let succeeded = cargo.wait()?.success();
        std::io::Seek::rewind(&mut stderr)?;
        Ok(Self { succeeded, errors, artifacts, stderr: std::io::read_to_string(stderr)? })
    }

    /// Shows the compiler's first error in full, and returns the cause in a line.
    pub fn failure(&self, what: &str, progress: &Progress) -> Error {
        let Some(first) = self.errors.first().map(|error| &error.diagnostic) else {
            return anyhow!("{what} does not build: {}", cause(&self.stderr));
        };
        progress.show(first.rendered.as_deref().unwrap_or_default());
        let place = first
            .spans
            .iter()
            .find(|span| span.is_primary)
            .and_then(|span| expansions(span).last());
        let place =
            place.map_or(String::new(), |span| format!("{}:{}: ", span.file_name, span.line_start));
        anyhow!("{what} does not build: {place}{}", first.message)
    }
}
