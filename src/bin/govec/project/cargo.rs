//! Running Cargo and reading what it says.

use std::env;
use std::ffi::OsString;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Error, Result, anyhow, ensure};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use cargo_metadata::{Artifact, Message, Metadata, MetadataCommand};

use super::files::{search_path, write_if_changed};
use super::tree::Tree;
use crate::terminal::interrupt;
use crate::terminal::progress::Progress;

/// The environment variables that choose the policy of a program that links govec, or make it
/// report.
const RUN_VARIABLES: [&str; 7] = [
    govec::policy::own::PANIC_VARIABLE,
    govec::policy::Runtime::VARIABLE,
    govec::profile::VARIABLE,
    govec::profile::GOVEC_VARIABLE,
    govec::profile::STD_VARIABLE,
    govec::stats::VARIABLE,
    govec::stats::RUNTIME_VARIABLE,
];

/// An error as Cargo reports it.
pub struct CompileError {
    pub diagnostic: Diagnostic,
    /// The folder that the diagnostic's relative file names start from.
    pub workspace: PathBuf,
    /// The root file of the crate that failed.
    pub crate_root: PathBuf,
}

/// A span, and the macro calls that it was expanded from.
pub fn expansions(span: &DiagnosticSpan) -> impl Iterator<Item = &DiagnosticSpan> {
    std::iter::successors(Some(span), |span| Some(&span.expansion.as_ref()?.span))
}

/// How Cargo is called. It runs in the user's working directory, as their own calls do, since that
/// chooses the toolchain and the configuration.
#[derive(Clone, Default)]
pub struct Cargo {
    pub program: PathBuf,
    is_locked: bool,
    is_offline: bool,
    /// Values for `--config`, as `KEY=VALUE` or a file. They override the user's configuration.
    overrides: Vec<OsString>,
    variables: Vec<(String, PathBuf)>,
}

/// One call of Cargo that compiles, and what came of it.
#[derive(Default)]
pub struct Build {
    pub succeeded: bool,
    pub errors: Vec<CompileError>,
    pub artifacts: Vec<Artifact>,
    /// The lines of standard output that are not Cargo's JSON messages, such as the runner's.
    pub(super) other_lines: Vec<String>,
    /// Cargo's standard error, which has errors that are not the compiler's, such as a failed
    /// download.
    stderr: Vec<u8>,
}

impl Cargo {
    pub fn new(is_locked: bool, is_offline: bool) -> Self {
        let program = env::var_os("CARGO").unwrap_or("cargo".into()).into();
        Self { program, is_locked, is_offline, ..Self::default() }
    }

    pub(super) fn unlocked(&self) -> Self {
        Self { is_locked: false, ..self.clone() }
    }

    /// Cargo for a workspace that the command has generated at `root`. It uses and may update the
    /// lock file there, whatever the user's configuration and `--locked` say, and warnings do not
    /// fail a build.
    pub fn for_own_workspace(&self, root: &Path) -> Result<Self> {
        let file = root.join(".govec/lock-file.toml");
        write_path_setting(&file, "resolver.lockfile-path", "Cargo.lock".as_ref())?;
        let mut own = self.unlocked();
        own.overrides.extend([file.into(), "build.warnings='warn'".into()]);
        Ok(own)
    }

    /// With this key of the configuration set to `path`.
    pub fn with_path(mut self, key: &str, path: &Path) -> Self {
        self.overrides.push(assignment(key, path).into());
        self
    }

    pub fn with_variable(mut self, name: &str, path: &Path) -> Self {
        self.variables.push((name.into(), path.into()));
        self
    }

    pub fn offline(&self) -> Self {
        Self { is_offline: true, ..self.clone() }
    }

    pub fn command(&self, subcommand: &str, manifest: &Path) -> Command {
        let mut command = Command::new(&self.program);
        command.stdin(Stdio::null()).envs(self.variables.iter().cloned());
        command.args([subcommand, "--color=never", "--manifest-path"]).arg(manifest);
        command.args(self.is_locked.then_some("--locked"));
        command.args(self.is_offline.then_some("--offline"));
        command.args(self.overrides.iter().flat_map(|setting| ["--config".as_ref(), &**setting]));
        // A build script or a procedural macro may use govec too, and must not take part in the
        // experiment.
        RUN_VARIABLES.iter().for_each(|variable| _ = command.env_remove(variable));
        command
    }

    /// The metadata of a workspace without its dependencies. This writes nothing, not even a lock
    /// file.
    pub fn members(&self, manifest: &Path) -> Result<Metadata> {
        self.metadata(manifest, &["--no-deps".into()])
    }

    pub(super) fn metadata(&self, manifest: &Path, flags: &[String]) -> Result<Metadata> {
        metadata_of(self.command("metadata", manifest).args(flags), manifest)
    }

    /// What `cargo tree` lists with these flags. Like a build, it brings the lock file up to date,
    /// and downloads only what it lists.
    pub fn tree(&self, manifest: &Path, flags: &[String]) -> Result<Tree> {
        let Output { status, stdout, stderr } =
            interrupt::output(self.command("tree", manifest).args(Tree::FLAGS).args(flags))?;
        ensure!(status.success(), "cargo cannot resolve the dependencies: {}", cause(&stderr));
        Ok(Tree::parse(&String::from_utf8_lossy(&stdout)))
    }
}

pub(super) fn assignment(key: &str, path: &Path) -> String {
    format!("{key}={}", toml_edit::Value::from(&*path.to_string_lossy()))
}

/// Writes a `file` for `--config` that sets `key` to `name` in the folder above the file's own.
///
/// Some keys take templates, so Cargo refuses a brace in their value, and has no escape for one.
/// This way the value need not spell out the user's folders.
fn write_path_setting(file: &Path, key: &str, name: &Path) -> Result<()> {
    write_if_changed(file, assignment(key, name).as_bytes())
}

/// Makes the Cargo call `command` run in `folder`, with the same tools and home as here.
pub fn run_in<'a>(command: &'a mut Command, folder: &Path) -> Result<&'a mut Command> {
    for (name, value) in env::vars_os() {
        let Some(name) = name.to_str() else { continue };
        let is_tool = matches!(
            name.trim_start_matches("CARGO_BUILD_"),
            "RUSTC" | "RUSTC_WRAPPER" | "RUSTC_WORKSPACE_WRAPPER"
        ) || name.starts_with("CARGO_TARGET_") && name.ends_with("_LINKER");
        // A tool's bare name is looked up on the PATH.
        let bare_parts = usize::from(is_tool);
        if (is_tool || matches!(name, "CARGO_HOME" | "RUSTUP_HOME"))
            && Path::new(&value).components().count() > bare_parts
            && command.get_envs().all(|(set, _)| set != name)
        {
            command.env(name, std::path::absolute(value)?);
        }
    }
    let here = env::current_dir()?;
    command.env("PATH", env::join_paths(search_path().map(|entry| here.join(entry)))?);
    Ok(command.current_dir(folder))
}

/// Makes the Cargo call `command` put all its output in `target`.
pub(super) fn build_in(command: &mut Command, target: &Path) -> Result<()> {
    // Where `build.build-dir` is set, Cargo would mix our objects with the user's.
    let (file, name) = (target.join("build-dir.toml"), target.file_name().expect("we named it"));
    write_path_setting(&file, "build.build-dir", name.as_ref())?;
    command.arg("--target-dir").arg(target).arg("--config").arg(file);
    Ok(())
}

pub(super) fn metadata_of(command: &mut Command, manifest: &Path) -> Result<Metadata> {
    let Output { status, stdout, stderr } = interrupt::output(command.arg("--format-version=1"))?;
    let said = String::from_utf8_lossy(&stderr);
    ensure!(status.success(), "cargo cannot read {}\n\n{}", manifest.display(), said.trim());
    Ok(MetadataCommand::parse(String::from_utf8_lossy(&stdout))?)
}

/// An error message from Cargo's standard error: the first line of the first error, a blank line,
/// and then the full text as detail.
pub(super) fn cause(stderr: &[u8]) -> String {
    let stderr = String::from_utf8_lossy(stderr);
    let error = stderr[stderr.find("error: ").unwrap_or(0)..].trim();
    let first = error.trim_start_matches("error: ").lines().next().unwrap_or_default();
    format!("{}\n\n{error}", shortened(first))
}

fn shortened(text: &str) -> String {
    const MOST: usize = 100;
    text.char_indices().nth(MOST).map_or(text.into(), |(end, _)| format!("{}...", &text[..end]))
}

impl Build {
    /// Runs a command of [`Cargo::command`] on the workspace at `workspace`, with all output in `target`.
    pub fn run(
        command: &mut Command,
        workspace: &Path,
        target: &Path,
        progress: &Progress,
    ) -> Result<Self> {
        build_in(command, target)?;
        let stderr = tempfile::NamedTempFile::new()?;
        command.arg("--message-format=json").stdout(Stdio::piped()).stderr(stderr.reopen()?);
        let mut build = Self::default();
        let status = interrupt::supervise(command, |mut cargo| {
            let stdout = BufReader::new(cargo.stdout.take().expect("it is piped"));
            for message in Message::parse_stream(stdout).flatten() {
                build.record(message, workspace, progress);
            }
            cargo.wait()
        });
        interrupt::check()?;
        build.succeeded = status.context("cannot run cargo")??.success();
        build.stderr = std::fs::read(&stderr)?;
        Ok(build)
    }

    fn record(&mut self, message: Message, workspace: &Path, progress: &Progress) {
        match message {
            Message::CompilerArtifact(artifact) => {
                if !artifact.fresh {
                    progress.detail(&artifact.target.name);
                }
                self.artifacts.push(artifact);
            }
            // rustc ends with a bare "aborting due to" error. An error with nothing but text is
            // therefore kept only if it is the first.
            Message::CompilerMessage(found) if found.message.level == DiagnosticLevel::Error => {
                let Diagnostic { code, spans, children, .. } = &found.message;
                let is_bare = code.is_none() && spans.is_empty() && children.is_empty();
                if !is_bare || self.errors.is_empty() {
                    let (diagnostic, crate_root) = (found.message, found.target.src_path.into());
                    let workspace = workspace.into();
                    self.errors.push(CompileError { diagnostic, workspace, crate_root });
                }
            }
            Message::TextLine(line) => self.other_lines.push(line),
            _ => {}
        }
    }

    /// An error that says `what` failed, and names the first compile error. The compiler's full
    /// text follows as detail.
    pub fn failure(&self, what: &str) -> Error {
        let Some(first) = self.errors.first().map(|error| &error.diagnostic) else {
            return anyhow!("{what}: {}", cause(&self.stderr));
        };
        let primary = first.spans.iter().find(|span| span.is_primary);
        let place = (primary.and_then(|span| expansions(span).last()))
            .map_or(String::new(), |span| format!("{}:{}: ", span.file_name, span.line_start));
        let message = shortened(first.message.lines().next().unwrap_or_default());
        let detail = first.rendered.as_deref().unwrap_or_default().trim_end();
        anyhow!("{what}: {place}{message}\n\n{detail}")
    }
}
