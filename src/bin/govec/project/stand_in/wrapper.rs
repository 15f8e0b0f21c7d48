//! As `RUSTC_WRAPPER`, the command edits each command line of rustc. Setting `RUSTFLAGS` would be
//! simpler, but would replace the flags in the project's own configuration.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::link_as;
use crate::project::Settings;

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
    /// The flags that make every call keep its frame and its source line. `None` if no lines are
    /// needed.
    line_flags: Option<Vec<String>>,
    /// The wrapper that the project configures, such as sccache. Ours starts rustc through it.
    inner: Option<PathBuf>,
}

/// These options stop LLVM from merging equal calls and from turning a tail call into a jump.
/// Either would charge a growth to the wrong line.
const LLVM_OPTIONS: [(&str, &str); 4] = [
    ("simplifycfg-hoist-common", "false"),
    ("simplifycfg-sink-common", "false"),
    ("enable-tail-merge", "false"),
    ("opt-disable", "tailcallelim"),
];

/// Debug information and frame pointers. v0 symbol names include the element type of std's generic
/// functions.
const LINE_FLAGS: [&str; 5] = [
    "-Cdebuginfo=1",
    "-Cstrip=none",
    "-Csplit-debuginfo=off",
    "-Cforce-frame-pointers=yes",
    "-Csymbol-mangling-version=v0",
];

impl Wrapper {
    /// Adds the flags with which a return address leads to the right source line.
    pub fn keeping_lines(self, settings: &Settings) -> Result<Self> {
        // LLVM's options are not stable, and it refuses an unknown one. So only those that it lists
        // are passed.
        let help = settings.ask_rustc("-Cllvm-args=--help-list-hidden")?;
        let is_known =
            |name| help.split([' ', '=']).any(|word| word.strip_prefix("--") == Some(name));
        let options = LLVM_OPTIONS.into_iter().filter(|(name, _)| is_known(*name));
        let options = options.map(|(name, value)| format!("-Cllvm-args=--{name}={value}"));
        let is_usable = |flag: &&str| cfg!(target_os = "linux") || !flag.contains("split");
        let flags = LINE_FLAGS.into_iter().filter(is_usable).map(String::from).chain(options);
        Ok(Self { line_flags: Some(flags.collect()), ..self })
    }

    /// Makes the Cargo call `command` use this wrapper. The link to this executable goes into the
    /// folder `links`.
    pub fn install(
        mut self,
        settings: &Settings,
        command: &mut Command,
        links: &Path,
    ) -> Result<()> {
        self.inner = settings.wrapper.clone();
        command
            .env("RUSTC_WRAPPER", link_as(links, NAME)?)
            .env(VARIABLE, serde_json::to_string(&self)?);
        Ok(())
    }

    /// The command to run in place of `words`, which are rustc's path and arguments from Cargo.
    fn compiler(&self, mut words: Vec<OsString>) -> Command {
        let starts =
            |word: &OsString, start: &str| word.as_encoded_bytes().starts_with(start.as_bytes());
        if let Some(flags) = &self.line_flags {
            while let Some(at) = words.iter().position(|word| starts(word, "--remap-path-prefix")) {
                let count = if words[at] == "--remap-path-prefix" { 2 } else { 1 };
                words.drain(at..words.len().min(at + count));
            }
            // LTO and the optimisation level are changed here and not in Cargo's profile, so that
            // build scripts still see the project's own settings.
            let is_lto = |pair: &[OsString]| {
                pair[0] == "-C" && (starts(&pair[1], "lto") || pair[1] == "linker-plugin-lto")
            };
            while let Some(at) = words.windows(2).position(is_lto) {
                words.drain(at..at + 2);
            }
            words.extend(flags.iter().map(OsString::from));
            if words.iter().any(|word| starts(word, "opt-level=") || starts(word, "-Copt-level=")) {
                // From level 2 on, LLVM merges equal functions, which loses their lines. govec's
                // own lines are never reported, so it is optimised fully.
                let is_ours =
                    words.windows(2).any(|pair| pair[0] == "--crate-name" && pair[1] == "govec");
                words.push(if is_ours { "-Copt-level=3" } else { "-Copt-level=1" }.into());
            }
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
        command
    }
}

pub fn compile(words: Vec<OsString>) -> Result<ExitCode> {
    let wrapper: Wrapper = serde_json::from_str(&env::var(VARIABLE)?)?;
    let status = wrapper.compiler(words).status().context("cannot run rustc")?;
    Ok(ExitCode::from(status.code().unwrap_or(1) as u8))
}
