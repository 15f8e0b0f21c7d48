//! The command, and other builds of the library, on small projects.
//!
//! Nearly every test compiles a project, which takes seconds. So a plain `cargo test` runs only the
//! tests of what the command refuses, and one use of each subcommand. `.ci/run projects` runs the
//! ignored tests.

#![cfg(all(feature = "cli", unix, not(miri)))]

mod baseline;
mod benchmarks;
mod builds;
mod compare;
mod configuration;
mod defaults;
mod endings;
mod findings;
mod freshness;
mod isolation;
mod meanings;
mod oracle;
mod policy_files;
mod profile;
mod recommendations;
mod runs;
mod shapes;
mod swap;
mod truthful;
mod whole_program;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use govec_testkit::process::stdout_of;
use serde_json::Value;

/// The flag that chooses the swap. The swap's tests pass it because the default builder depends on
/// whether rust-src is installed.
const SWAP: &str = "--swap ";

/// The folder of a test project. Its path has a space in it, and lies inside this repository's own
/// workspace.
struct Project(PathBuf);

fn package(name: &str, edition: u32, more: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"{edition}\"\n{more}\n")
}

impl Project {
    fn new(name: &str, files: &[(&str, &str)]) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("my projects").join(name);
        let _ = fs::remove_dir_all(&folder);
        let project = Self(folder.join("source"));
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    /// A copy of the project `name` in tests/projects/folders. There, the files that Cargo or git
    /// would read have the suffix `.in`, which the copy drops. The contents of the subfolder
    /// `beside` are put next to the project.
    fn from_folder(name: &str) -> Self {
        let from = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/projects/folders").join(name);
        let project =
            Self::new(std::thread::current().name().unwrap().rsplit(':').next().unwrap(), &[]);
        for file in walkdir::WalkDir::new(&from)
            .into_iter()
            .flatten()
            .filter(|entry| entry.path().is_file())
        {
            let path = file.path().strip_prefix(&from).unwrap().to_str().unwrap();
            project.write(
                &path
                    .replace(".toml.in", ".toml")
                    .replace(".lock.in", ".lock")
                    .replace("gitignore.in", ".gitignore")
                    .replace("beside/", "../"),
                &fs::read_to_string(file.path()).unwrap(),
            );
        }
        project
    }

    fn using_this_checkout(self) -> Self {
        self.write(
            "Cargo.toml",
            &self.read("Cargo.toml").replace("CHECKOUT", env!("CARGO_MANIFEST_DIR")),
        );
        self
    }

    /// A package with one binary, whose `src/main.rs` is `main`.
    fn program(name: &str, main: &str) -> Self {
        Self::new(
            name,
            &[("Cargo.toml", &package(name, 2024, "[workspace]")), ("src/main.rs", main)],
        )
    }

    /// A package with one binary, which depends on this checkout of govec with only `feature`
    /// turned on.
    fn using(name: &str, feature: &str, main: &str) -> Self {
        let dependency = format!(
            "[dependencies]\ngovec = {{ path = {:?}, default-features = false, features = ['{feature}'] }}\n[workspace]",
            env!("CARGO_MANIFEST_DIR")
        );
        Self::new(name, &[("Cargo.toml", &package(name, 2024, &dependency)), ("src/main.rs", main)])
    }

    fn write_script(&self, path: &str, commands: &str) {
        self.write(path, &format!("#!/bin/sh\n{commands}\n"));
        self.set_mode(path, 0o755);
    }

    fn set_mode(&self, path: &str, mode: u32) {
        fs::set_permissions(self.0.join(path), fs::Permissions::from_mode(mode)).unwrap();
    }

    fn link(&self, path: &str, target: impl AsRef<Path>) {
        std::os::unix::fs::symlink(target, self.0.join(path)).unwrap();
    }

    /// Makes the project's compiler claim a sysroot of the test's own, which has no rust-src.
    fn without_rust_src(self) -> Self {
        self.write_script(
            "../rustc",
            r#"[ "$*" = --print=sysroot ] && dirname "$0" || exec rustc "$@""#,
        );
        self.write(".cargo/config.toml", "build.rustc = '../rustc'");
        self
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.0.join(path);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    }

    /// The copy that `govec swap --out ../copy` makes of this project.
    fn copy(&self) -> Self {
        Self(self.0.with_file_name("copy"))
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.join(path)).unwrap()
    }

    /// The modification time of each file that the compiler has written to a `deps` folder under
    /// `target`.
    fn built(&self) -> BTreeMap<PathBuf, std::time::SystemTime> {
        let files = walkdir::WalkDir::new(self.0.join("target")).into_iter().flatten();
        let outputs = files.filter(|file| file.path().parent().unwrap().ends_with("deps"));
        outputs
            .map(|file| (file.path().into(), file.metadata().unwrap().modified().unwrap()))
            .collect()
    }

    /// As `files`, but first has Cargo write the lock file that `cargo run` would leave.
    fn locked_files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        stdout_of(&mut self.cargo("tree --quiet"));
        self.files()
    }

    /// The contents of every file of the project, except those under `target`.
    fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let walk = walkdir::WalkDir::new(&self.0)
            .into_iter()
            .filter_entry(|entry| entry.file_name() != "target");
        let files = walk.flatten().filter(|entry| entry.file_type().is_file());
        files.map(|entry| (entry.path().into(), fs::read(entry.path()).unwrap())).collect()
    }

    fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).current_dir(&self.0).stdin(Stdio::null());
        command.env("PWD", &self.0).env_remove("CARGO_TARGET_DIR").env_remove("GOVEC_POLICY");
        command
    }

    fn govec(&self, arguments: &str) -> Command {
        self.command(env!("CARGO_BIN_EXE_govec"), arguments)
    }

    fn cargo(&self, arguments: &str) -> Command {
        self.command(&std::env::var("CARGO").unwrap_or("cargo".into()), arguments)
    }

    #[track_caller]
    fn json(&self, subcommand: &str, rest: &str) -> Value {
        let arguments = format!("{subcommand} --format json {rest}");
        serde_json::from_str(&stdout_of(&mut self.govec(arguments.trim()))).unwrap()
    }

    /// Asserts that govec exits with status 1 and that its last line is an error that contains
    /// `cause`. Returns its standard output.
    #[track_caller]
    fn refusal(&self, arguments: &str, cause: &str) -> String {
        let Output { status, stdout, stderr } = self.govec(arguments).output().unwrap();
        let stderr = String::from_utf8(stderr).unwrap();
        let last = stderr.lines().last().unwrap_or_default();
        assert!(
            status.code() == Some(1) && last.starts_with("error: ") && last.contains(cause),
            "{status}: {stderr}"
        );
        String::from_utf8(stdout).unwrap()
    }
}

fn column(report: &Value, key: &str) -> Value {
    report["rows"].as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

/// The number, counted from 1, of the first line of `source` that ends with `mark` as its comment.
fn line_of(source: &str, mark: &str) -> usize {
    1 + source.lines().position(|line| line.ends_with(&format!("// {mark}"))).unwrap()
}
