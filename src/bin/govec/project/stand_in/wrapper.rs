//! As `RUSTC_WRAPPER`, the command edits each command line of rustc. Setting `RUSTFLAGS` would be
//! simpler, but would replace the flags in the project's own configuration.

use std::env;
use std::ffi::OsString;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::link_as;
use crate::project::{Project, Settings};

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
    /// Whether lines are kept by optimising at level 1, since LLVM cannot be told not to merge
    /// functions at a higher one.
    pub lowers_level: bool,
    /// The wrapper that the project configures, such as sccache. Ours starts rustc through it.
    inner: Option<PathBuf>,
}

/// LLVM's option that turns passes off.
const DISABLE_PASSES: &str = "opt-disable";

/// LLVM's options for a build whose lines are needed, with their values.
const LLVM_OPTIONS: [(&str, &str); 5] = [
    // Merging equal calls or functions, or turning a last call into a jump, would charge a block to
    // the wrong line.
    ("simplifycfg-hoist-common", "false"),
    ("simplifycfg-sink-common", "false"),
    ("enable-tail-merge", "false"),
    (DISABLE_PASSES, "tailcallelim,mergefunc"),
    // A block can be removed only if its drop is inlined where a panic unwinds. LLVM's limit for that
    // is 45, and reporting a vector's end costs about 70 more.
    ("inline-cold-callsite-threshold", "115"),
];

/// The linker's options that remove debug information, or merge equal functions.
const LOSING_LINKER_OPTIONS: [&str; 8] = [
    "-s",
    "-S",
    "--strip-all",
    "-strip-all",
    "--strip-debug",
    "-strip-debug",
    "--icf=all",
    "--icf=safe",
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
        Ok(Self {
            line_flags: Some(flags.collect()),
            lowers_level: !is_known(DISABLE_PASSES),
            ..self
        })
    }

    /// A part of a target folder's name. It is a hash of what Cargo would not rebuild for: the
    /// wrapper's flags, the files of the sysroot, and the paths that the debug information has.
    pub fn key(&self, project: &Project, sysroot_digest: u64) -> String {
        let mut hasher = Xxh3::new();
        (&self.line_flags, sysroot_digest, project.root(), &project.folder).hash(&mut hasher);
        format!("{:016x}", hasher.finish())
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
            words = without_losing_linker_options(words);
            words.extend(flags.iter().map(OsString::from));
            // The level is changed here and not in Cargo's profile, so that build scripts still see
            // the project's own. govec's own lines are never reported.
            let has = |start| words.iter().any(|word| starts(word, start));
            let is_ours =
                words.windows(2).any(|pair| pair[0] == "--crate-name" && pair[1] == "govec");
            if self.lowers_level && !is_ours && (has("opt-level=") || has("-Copt-level=")) {
                words.push("-Copt-level=1".into());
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

/// Takes the [`LOSING_LINKER_OPTIONS`] out of rustc's `link-arg` and `link-args`, whether they stand
/// alone or in a `-Wl,` list. The linker has no option that cancels them.
fn without_losing_linker_options(words: Vec<OsString>) -> Vec<OsString> {
    let is_kept = |option: &&str| !LOSING_LINKER_OPTIONS.contains(option);
    let argument = |text: &str| {
        let kept = Vec::from_iter(text.split(',').filter(is_kept)).join(",");
        Some(kept).filter(|kept| !["", "-Wl"].contains(&&**kept))
    };
    let mut edited: Vec<OsString> = Vec::new();
    for word in words {
        let option = word.to_str().and_then(|word| {
            let option = word.trim_start_matches("--codegen=").trim_start_matches("-C");
            Some((option.split_once('=')?, option.len() == word.len()))
        });
        let (arguments, is_second_word) = match option {
            Some((("link-arg" | "link_arg", one), is_second)) => (vec![one], is_second),
            Some((("link-args" | "link_args", all), is_second)) => {
                (all.split_whitespace().collect(), is_second)
            }
            _ => {
                edited.push(word);
                continue;
            }
        };
        edited.truncate(edited.len().saturating_sub(is_second_word.into()));
        for kept in arguments.into_iter().map(argument) {
            match kept {
                Some(kept) => edited.push(format!("-Clink-arg={kept}").into()),
                None => drop(edited.pop_if(|last| last == "-Clink-arg=-Xlinker")),
            }
        }
    }
    edited
}

pub fn compile(words: Vec<OsString>) -> Result<ExitCode> {
    let wrapper: Wrapper = serde_json::from_str(&env::var(VARIABLE)?)?;
    let status = wrapper.compiler(words).status().context("cannot run rustc")?;
    Ok(ExitCode::from(status.code().unwrap_or(1) as u8))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_stripping_option_goes_and_the_rest_stays() {
        for (given, left) in [
            ("-Clink-arg=-s|-g", "-g"),
            ("-C|link-arg=-Wl,-s|-C|lto", "-C|lto"),
            (
                "--codegen|link-args=-Wl,--strip-all,-z,now -S -lm",
                "-Clink-arg=-Wl,-z,now|-Clink-arg=-lm",
            ),
            ("-Clink-arg=-Xlinker|-Clink-arg=--icf=all", ""),
            ("-C|link-arg=-Wl,-rpath,/my libs|-s", "-Clink-arg=-Wl,-rpath,/my libs|-s"),
        ] {
            let words = without_losing_linker_options(given.split('|').map(Into::into).collect());
            assert_eq!(words.join("|".as_ref()), left);
        }
    }
}
