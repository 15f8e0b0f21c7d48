//! This program in the place of two others that Cargo starts. It knows which by the name of its link.
//!
//! As the *runner*, it writes down how Cargo would start the program, so that every run gets Cargo's
//! environment without Cargo's time. As the *compiler's wrapper*, it changes flags, since `RUSTFLAGS`
//! would replace the project's own.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::Settings;
use super::files::link;

const RUNNER: &str = "govec-runner";
const WRAPPER: &str = "govec-rustc";
const WRAPPER_SETTINGS: &str = "GOVEC_RUSTC_SETTINGS";

/// How a program is started.
#[derive(Clone, Serialize, Deserialize)]
pub struct Launch {
    /// The project's own runner, and its arguments.
    pub runner: Vec<OsString>,
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    pub environment: Vec<(OsString, OsString)>,
    pub folder: PathBuf,
}

/// What the wrapper changes.
#[derive(Default, Serialize, Deserialize)]
pub struct Wrapper {
    /// The packages in this folder are not the user's, so their lints are capped as a download's are.
    pub foreign_folder: Option<PathBuf>,
    pub sysroot: Option<PathBuf>,
    /// For a build in which every call keeps its frame and its source line.
    line_flags: Option<Vec<String>>,
    /// The project's own wrapper.
    inner: Option<PathBuf>,
}

/// The optimiser merges equal calls, and turns a last call into a jump. Each would charge a growth to
/// the wrong line.
const LLVM_OPTIONS: [(&str, &str); 4] = [
    ("simplifycfg-hoist-common", "false"),
    ("simplifycfg-sink-common", "false"),
    ("enable-tail-merge", "false"),
    ("opt-disable", "tailcallelim"),
];

/// The names of v0 say which element a function of std's is for.
const LINE_FLAGS: [&str; 5] = [
    "-Cdebuginfo=1",
    "-Cstrip=none",
    "-Csplit-debuginfo=off",
    "-Cforce-frame-pointers=yes",
    "-Csymbol-mangling-version=v0",
];

impl Wrapper {
    pub fn keeping_lines(self, settings: &Settings) -> Result<Self> {
        // LLVM refuses an option that it does not know, and promises none.
        let help = settings.ask_rustc("-Cllvm-args=--help-list-hidden")?;
        let is_known =
            |name| help.split([' ', '=']).any(|word| word.strip_prefix("--") == Some(name));
        let options = LLVM_OPTIONS.into_iter().filter(|(name, _)| is_known(*name));
        let options = options.map(|(name, value)| format!("-Cllvm-args=--{name}={value}"));
        let is_usable = |flag: &&str| cfg!(target_os = "linux") || !flag.contains("split");
        let flags = LINE_FLAGS.into_iter().filter(is_usable).map(String::from).chain(options);
        Ok(Self { line_flags: Some(flags.collect()), ..self })
    }

    /// `links` is a folder for the names that this program goes by.
    pub fn install(
        mut self,
        settings: &Settings,
        command: &mut Command,
        links: &Path,
    ) -> Result<()> {
        self.inner = settings.wrapper.clone();
        command
            .env("RUSTC_WRAPPER", linked(links, WRAPPER)?)
            .env(WRAPPER_SETTINGS, serde_json::to_string(&self)?);
        Ok(())
    }

    fn compiler(&self, mut words: Vec<OsString>) -> Command {
        let is =
            |word: &OsString, start: &str| word.as_encoded_bytes().starts_with(start.as_bytes());
        if let Some(flags) = &self.line_flags {
            while let Some(at) = words.iter().position(|word| is(word, "--remap-path-prefix")) {
                let count = if words[at] == "--remap-path-prefix" { 2 } else { 1 };
                words.drain(at..words.len().min(at + count));
            }
            // The profile is changed here and not in Cargo, so build scripts see the project's own.
            let is_lto = |pair: &[OsString]| {
                pair[0] == "-C" && (is(&pair[1], "lto") || pair[1] == "linker-plugin-lto")
            };
            while let Some(at) = words.windows(2).position(is_lto) {
                words.drain(at..at + 2);
            }
            words.extend(flags.iter().map(OsString::from));
            if words.iter().any(|word| is(word, "opt-level=") || is(word, "-Copt-level=")) {
                // Functions are merged from level 2 on. The library's own code has no lines to keep.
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

fn linked(links: &Path, name: &str) -> Result<PathBuf> {
    let path = links.join(name).with_extension(env::consts::EXE_EXTENSION);
    link(&env::current_exe()?, &path).map(|()| path)
}

/// Only the variable overrides a runner in every form that the configuration can give it.
fn runner_variable(settings: &Settings) -> String {
    format!("CARGO_TARGET_{}_RUNNER", settings.target.to_uppercase().replace(['-', '.'], "_"))
}

impl Launch {
    /// Has `cargo run` or `cargo test` print a launch in place of running the program.
    pub fn request(settings: &Settings, command: &mut Command, links: &Path) -> Result<()> {
        // The variable is split at spaces, so it can hold a name and no path.
        linked(links, RUNNER)?;
        let path = env::var_os("PATH").unwrap_or_default();
        command.env("PATH", env::join_paths(env::split_paths(&path).chain([links.into()]))?);
        command.env(runner_variable(settings), RUNNER);
        Ok(())
    }

    /// The launch in Cargo's output, without the traces of this module.
    pub fn read(settings: &Settings, lines: &[String], links: &Path) -> Result<Option<Self>> {
        let Some(json) = lines.iter().find_map(|line| line.strip_prefix(RUNNER)) else {
            return Ok(None);
        };
        let mut launch: Self = serde_json::from_str(json)?;
        for name in [&runner_variable(settings), "RUSTC_WRAPPER", WRAPPER_SETTINGS] {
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

/// Does the stand-in's job, if this process is one.
pub fn run() -> Option<ExitCode> {
    let mut words = env::args_os();
    let done = match Path::new(&words.next()?).file_stem()?.to_str()? {
        RUNNER => print_launch(words),
        WRAPPER => compile(words.collect()),
        _ => return None,
    };
    Some(done.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    }))
}

fn print_launch(mut words: env::ArgsOs) -> Result<ExitCode> {
    let launch = Launch {
        runner: Vec::new(),
        program: std::path::absolute(words.next().context("Cargo named no program")?)?,
        arguments: words.collect(),
        environment: env::vars_os().collect(),
        folder: env::current_dir()?,
    };
    println!("{RUNNER}{}", serde_json::to_string(&launch)?);
    Ok(ExitCode::SUCCESS)
}

fn compile(words: Vec<OsString>) -> Result<ExitCode> {
    let wrapper: Wrapper = serde_json::from_str(&env::var(WRAPPER_SETTINGS)?)?;
    let status = wrapper.compiler(words).status().context("cannot run rustc")?;
    Ok(ExitCode::from(status.code().unwrap_or(1) as u8))
}
