//! One run of a built program.

use std::ffi::OsString;
use std::fs::{self, File};
use std::hash::Hasher;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, thread};

use anyhow::{Error, Result, anyhow, ensure};
use govec::policy::{Named, Runtime};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::input::Input;
use super::stopwatch::Reading;
use crate::project::target::Program;

/// Gives every run the same arguments, input and working directory.
pub struct Runner<'a> {
    program: &'a Program,
    arguments: &'a [OsString],
    input: Input,
}

pub struct Run {
    pub reading: Reading,
    /// A hash of its standard output.
    pub output: u64,
    /// What it wrote to the file that the report's variable named, if anything.
    pub report: Option<String>,
    /// The end of its standard error.
    last_words: String,
}

impl<'a> Runner<'a> {
    pub fn new(program: &'a Program, arguments: &'a [OsString]) -> Self {
        Self { program, arguments, input: Input::new() }
    }

    /// `report` is the variable that asks this build for one.
    pub fn run(&mut self, executable: &Path, policy: Named, report: Option<&str>) -> Result<Run> {
        let scratch = tempfile::tempdir()?;
        let [reading, stdout, stderr] =
            ["reading", "stdout", "stderr"].map(|name| scratch.path().join(name));
        let package = self.program.manifest.parent().expect("a manifest is a file");
        let mut command = Command::new(env::current_exe()?);
        command.arg("stopwatch").arg(&reading).arg("--").arg(executable).args(self.arguments);
        command.env_remove(govec::stats::VARIABLE).env_remove(govec::profile::VARIABLE);
        command.env(Runtime::VARIABLE, policy.to_string()).env("CARGO_MANIFEST_DIR", package);
        // Each process writes a file of its own, so a program's children cannot overwrite its report.
        command.envs(report.map(|variable| (variable, scratch.path().join("%p.csv"))));
        if self.program.is_test {
            command.current_dir(package);
        }
        command.stdin(Stdio::piped()).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);

        let (mut stopwatch, has_ended) = (command.spawn()?, AtomicBool::new(false));
        let pipe = stopwatch.stdin.take().expect("it is piped");
        let status = thread::scope(|scope| {
            scope.spawn(|| self.input.feed(pipe, || has_ended.load(Ordering::Relaxed)));
            let status = stopwatch.wait();
            has_ended.store(true, Ordering::Relaxed);
            status
        })?;
        // A test harness explains a failure on standard output.
        let last_words = tail(if self.program.is_test { &stdout } else { &stderr })?;
        ensure!(status.success(), "cannot run {}: {last_words}", self.program.name);
        let reading: Reading = serde_json::from_slice(&fs::read(reading)?)?;
        Ok(Run {
            output: if self.program.is_test { hash_of_tests(&stdout)? } else { hash_of(&stdout)? },
            report: fs::read_to_string(scratch.path().join(format!("{}.csv", reading.id))).ok(),
            last_words,
            reading,
        })
    }
}

impl Run {
    /// What to say if the program failed.
    pub fn failure(&self, name: &str) -> Option<Error> {
        let said = if self.last_words.is_empty() {
            String::new()
        } else {
            format!(", and said: {}", self.last_words)
        };
        (!self.reading.succeeded)
            .then(|| anyhow!("the program {name} failed with {}{said}", self.reading.status))
    }
}

fn tail(path: &Path) -> io::Result<String> {
    const MOST_BYTES: u64 = 64 << 10;
    const MOST_LINES: usize = 4;
    let (mut file, mut end) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(MOST_BYTES)))?;
    file.read_to_end(&mut end)?;
    let end = String::from_utf8_lossy(&end);
    let lines = end
        .lines()
        .take_while(|line| *line != "stack backtrace:")
        .filter(|line| !line.trim().is_empty());
    let lines: Vec<String> = lines.map(|line| line.chars().take(300).collect()).collect();
    Ok(lines[lines.len().saturating_sub(MOST_LINES)..].join(" "))
}

fn hash_of(path: &Path) -> io::Result<u64> {
    let mut hasher = Xxh3::new();
    io::copy(&mut File::open(path)?, &mut hasher)?;
    Ok(hasher.finish())
}

/// A test harness prints its results in any order, and the time that they took.
fn hash_of_tests(path: &Path) -> io::Result<u64> {
    BufReader::new(File::open(path)?).split(b'\n').try_fold(0u64, |sum, line| {
        let line = line?;
        Ok(if line.starts_with(b"test result:") { sum } else { sum.wrapping_add(xxh3_64(&line)) })
    })
}
