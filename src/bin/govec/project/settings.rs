//! The effect of Cargo's configuration in the user's working directory.
//!
//! Files, includes, environment variables and `cfg` tables all affect the configuration, and each
//! release of Cargo adds more. So the command reads none of them. It gives Cargo a tiny package,
//! the probe, and watches what Cargo does.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, anyhow};

use super::Cargo;
use super::cargo::cause;
use super::files::{remove, search_path, write_if_changed};
use crate::terminal::interrupt;

/// The probe's build script. It saves the variables that name the compiler, target and flags, and
/// every variable that holds an absolute path. Then it fails on purpose, so that Cargo runs it
/// again at every call, and compiles nothing for a target that may have no std.
const BUILD_SCRIPT: &str = r#"//! Writes down Cargo's settings.
fn main() {
    let names = ["RUSTC", "RUSTC_WRAPPER", "HOST", "TARGET", "CARGO_ENCODED_RUSTFLAGS", "PATH"];
    let all = std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    let wanted = all.filter(|(name, value)| names.contains(&name.as_str()) || std::path::Path::new(value).is_absolute());
    let pairs: Vec<_> = wanted.map(|(name, value)| format!("{name}={value}")).collect();
    std::fs::write("variables", pairs.join("\0")).expect("the folder is writable");
    std::process::exit(1)
}
"#;
const MANIFEST: &str =
    "package = { name = 'govec-probe', edition = '2021' }\nlib.path = 'lib.rs'\n[workspace]\n";

/// A variable that the configuration's `[env]` sets to a path.
pub struct PathVariable {
    pub name: String,
    pub path: PathBuf,
    /// Whether it has `force = true`, so that the configuration overrides the environment.
    pub is_forced: bool,
}

pub struct Settings {
    rustc: PathBuf,
    pub wrapper: Option<PathBuf>,
    pub host: String,
    /// The target triple of a build: `build.target`, or else the host's.
    pub target: String,
    /// The flags that the user gives every compiler.
    pub rustflags: Vec<String>,
    /// Whether the configuration has a `[patch]`.
    pub has_patches: bool,
    pub path_variables: Vec<PathVariable>,
    /// The `PATH` of all that Cargo starts, if `[env]` sets it with `force = true`.
    pub forced_path: Option<String>,
    /// The folder of the probe packages.
    folder: PathBuf,
}

impl Settings {
    pub fn observe(cargo: &Cargo, folder: PathBuf) -> Result<Self> {
        let package = folder.join("settings");
        // `PATH` is forced if a folder that we add to it does not arrive.
        let mark = Path::new("/govec-probe");
        let marked = env::join_paths(search_path().chain([mark.into()]))?;
        let mut seen =
            variables_seen(&cargo.clone().with_variable("PATH", marked.as_ref()), &package)?;
        let forced_path =
            seen.remove("PATH").filter(|path| env::split_paths(path).all(|one| one != mark));
        let take = |name| seen.remove(name).unwrap_or_default();
        let [rustc, wrapper, host, target, flags] =
            ["RUSTC", "RUSTC_WRAPPER", "HOST", "TARGET", "CARGO_ENCODED_RUSTFLAGS"].map(take);

        // The other variables come from our own environment, from Cargo itself, or from `[env]`.
        // Only those from `[env]` are kept.
        seen.retain(|name, path| {
            let is_cargos = ["CARGO", "CARGO_HOME"].contains(&&**name)
                || name.starts_with("RUST")
                || name.ends_with("LIBRARY_PATH");
            !is_cargos
                && !Path::new(path).starts_with(&folder)
                && env::var(name).as_ref() != Ok(path)
        });
        // A variable is forced if it keeps its path although the environment has another value.
        let blanked =
            seen.keys().fold(cargo.clone(), |cargo, name| cargo.with_variable(name, Path::new("")));
        let forced =
            if seen.is_empty() { BTreeMap::new() } else { variables_seen(&blanked, &package)? };
        let variable = |(name, path): (String, String)| PathVariable {
            is_forced: forced.contains_key(&name),
            name,
            path: path.into(),
        };
        Ok(Self {
            rustc: rustc.into(),
            wrapper: (!wrapper.is_empty()).then(|| wrapper.into()),
            host,
            target,
            rustflags: flags.split_terminator('\x1f').map(String::from).collect(),
            path_variables: seen.into_iter().map(variable).collect(),
            forced_path,
            // The package has no dependencies, so its lock file lists every patch as unused.
            has_patches: fs::read_to_string(package.join("Cargo.lock"))?
                .contains("[[patch.unused]]"),
            folder,
        })
    }

    /// What the project's compiler prints for this flag.
    pub fn ask_rustc(&self, flag: &str) -> Result<String> {
        let path = self.forced_path.iter().map(|path| ("PATH", path));
        let output = interrupt::output(Command::new(&self.rustc).envs(path).arg(flag))?;
        Ok(String::from_utf8_lossy(&output.stdout).trim().into())
    }

    /// The lints that the user's flags turn into errors.
    pub fn denied_lints(&self) -> Vec<String> {
        let shorten = |flags: String, spelling| flags.replace(spelling, "-D");
        let flags =
            ["--deny=", "--deny ", "-D "].into_iter().fold(self.rustflags.join(" "), shorten);
        let lints = flags.split(' ').filter_map(|flag| flag.strip_prefix("-D"));
        lints.map(|lint| lint.replace('-', "_")).collect()
    }

    /// Whether `resolver.lockfile-path` is set, and this Cargo obeys it.
    pub fn moves_lock_file(&self, cargo: &Cargo) -> Result<bool> {
        // The lock file beside the probe is up to date, and any other is not. So `--frozen` succeeds
        // only if Cargo uses that one.
        let manifest = self.folder.join("settings/Cargo.toml");
        let mut command = cargo.unlocked().command("metadata", &manifest);
        Ok(!interrupt::output(command.args(["--format-version=1", "--frozen"]))?.status.success())
    }

    /// A `cargo test --doc` on the probe.
    pub(super) fn doctest_call(&self, cargo: &Cargo) -> Result<Command> {
        let mut command = probe(cargo, "test", &self.folder.join("runner"))?;
        command.arg("--doc");
        Ok(command)
    }
}

/// What [`BUILD_SCRIPT`] sees in the package at `folder`.
fn variables_seen(cargo: &Cargo, folder: &Path) -> Result<BTreeMap<String, String>> {
    let file = folder.join("variables");
    write_if_changed(&folder.join("build.rs"), BUILD_SCRIPT.as_bytes())?;
    remove(&file)?;
    let output = interrupt::output(&mut probe(cargo, "check", folder)?)?;
    let written = fs::read_to_string(file).map_err(|_| {
        anyhow!("cargo cannot build with this configuration: {}", cause(&output.stderr))
    })?;
    let pairs = written.split('\0').filter_map(|pair| pair.split_once('='));
    Ok(pairs.map(|(name, value)| (name.into(), value.into())).collect())
}

/// Writes the probe package into `folder`, and returns a call of Cargo on it.
fn probe(cargo: &Cargo, subcommand: &str, folder: &Path) -> Result<Command> {
    write_if_changed(&folder.join("Cargo.toml"), MANIFEST.as_bytes())?;
    write_if_changed(&folder.join("lib.rs"), b"//! It is never run.\n#![no_std]\n")?;
    let mut command =
        cargo.for_own_workspace(folder)?.command(subcommand, &folder.join("Cargo.toml"));
    super::cargo::build_in(&mut command, &folder.join("target"))?;
    Ok(command)
}
