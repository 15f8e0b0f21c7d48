//! As `RUSTC_WRAPPER`, the command edits each command line of rustc. Setting `RUSTFLAGS` would be
//! simpler, but would replace the flags in the project's own configuration.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::LineFlags;
use crate::project::files::{key_of, link_to_self};
use crate::project::{Project, criterion};

/// The name of the wrapper's link.
pub const NAME: &str = "govec-rustc";
/// The environment variable that takes a [`Wrapper`] to the wrapper's process, as JSON.
pub const VARIABLE: &str = "GOVEC_RUSTC_SETTINGS";

/// The changes that the wrapper makes to rustc's command line.
#[derive(Default, Serialize, Deserialize)]
pub struct Wrapper {
    /// The folder of packages that are not the user's. Their lints are silenced, as Cargo does for
    /// downloads.
    pub foreign_folder: Option<PathBuf>,
    pub sysroot: Option<PathBuf>,
    /// `None` if no source lines are needed.
    pub line_flags: Option<LineFlags>,
    /// Where the patched copy of criterion goes. `None` unless a benchmark is built.
    pub criterion_folder: Option<PathBuf>,
    /// The wrapper that the project configures, such as sccache. Ours starts rustc through it.
    /// [`Self::install`] sets it.
    pub inner: Option<PathBuf>,
}

impl Wrapper {
    /// A part of a target folder's name. It is a hash of what Cargo would not rebuild for: the
    /// wrapper's flags, the files of the sysroot, and the paths that the debug information has.
    pub fn key(&self, project: &Project, sysroot_digest: &str) -> String {
        key_of((&self.line_flags, sysroot_digest, project.root(), &project.folder))
    }

    /// Makes the Cargo call `command` start every rustc through this wrapper.
    pub fn install(mut self, project: &Project, command: &mut Command) -> Result<()> {
        self.inner = project.settings.wrapper.clone();
        command.env("RUSTC_WRAPPER", link_to_self(&project.links(), NAME)?);
        command.env(VARIABLE, serde_json::to_string(&self)?);
        Ok(())
    }

    /// The command to run in place of `words`, which are rustc's path and arguments from Cargo.
    fn compiler(&self, mut words: Vec<OsString>) -> Result<Command> {
        if let Some(flags) = &self.line_flags {
            words = flags.apply(words);
        }
        if let Some(folder) = &self.criterion_folder {
            criterion::redirect(&mut words, folder)?;
        }
        if let Some(sysroot) = &self.sysroot {
            words.extend(["--sysroot".into(), sysroot.into()]);
        }
        let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
        if self.foreign_folder.as_ref().is_some_and(|folder| package.starts_with(folder)) {
            words.push("--cap-lints=allow".into());
        }
        let mut words = self.inner.iter().map(OsString::from).chain(words);
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words);
        Ok(command)
    }
}

pub fn compile(words: Vec<OsString>) -> Result<ExitCode> {
    let wrapper: Wrapper = serde_json::from_str(&env::var(VARIABLE)?)?;
    let status = wrapper.compiler(words)?.status().context("cannot run rustc")?;
    Ok(ExitCode::from(status.code().unwrap_or(1) as u8))
}
