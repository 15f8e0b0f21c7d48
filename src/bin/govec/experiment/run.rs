//! One run of a built program.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use anyhow::{Error, Result, anyhow, bail, ensure};
use govec::policy::{Runtime, own};

use super::input::Input;
use super::stopwatch::Reading;
use super::{Built, output};
use crate::project::files::private_file;
use crate::project::{Policy, Program};
use crate::terminal::output::printable;
use crate::terminal::{arguments, interrupt};

/// What every run gets.
#[derive(clap::Args)]
pub struct Conditions {
    /// A shell command to run before every run. It is not timed
    #[arg(long, value_name = "COMMAND")]
    prepare: Option<OsString>,
    /// End each run after this long, and report what it has done by then
    #[arg(long, value_name = "SECS", value_parser = arguments::seconds, allow_hyphen_values = true)]
    time_limit: Option<f64>,
    /// Pass the program's output on to standard error
    #[arg(long)]
    show_output: bool,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

/// What a run is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Time,
    Counters,
    Recording,
    Instructions,
}

/// Gives every run the same arguments, input and working directory.
pub struct Runner<'a> {
    program: &'a Program,
    conditions: &'a Conditions,
    input: Input,
}

pub struct Run {
    pub reading: Reading,
    /// A hash of its standard output.
    pub output: u64,
    /// What the library or valgrind wrote, if anything.
    pub report: Option<Vec<u8>>,
    /// How many more of its processes wrote one.
    pub other_reports: usize,
    /// The end of its standard error.
    last_words: Vec<String>,
}

impl Measure {
    pub fn check_valgrind() -> Result<()> {
        let found = Command::new("valgrind").arg("--version").output();
        ensure!(
            found.is_ok_and(|found| found.status.success()),
            "--instructions needs valgrind, which is not on the PATH"
        );
        Ok(())
    }
}

impl<'a> Runner<'a> {
    pub fn new(program: &'a Program, conditions: &'a Conditions) -> Self {
        Self { program, conditions, input: Input::new() }
    }

    /// An interrupt stops the run as the time limit does, and fails only the next one.
    pub fn run(&mut self, built: &Built, policy: &Policy, measure: Measure) -> Result<Run> {
        interrupt::check()?;
        self.prepare()?;
        // What the program prints may be secret.
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let scratch = builder.tempdir()?;
        let [reading, stdout, stderr, reports, panic] =
            ["reading", "stdout", "stderr", "reports", "panic"]
                .map(|name| scratch.path().join(name));
        fs::create_dir(&reports)?;
        let mut command = self.command(built, measure, &reading, &reports)?;
        command.env(Runtime::VARIABLE, policy.name()).env(own::PANIC_VARIABLE, &panic);
        command.stdin(Stdio::piped()).stdout(private_file(&stdout)?).stderr(private_file(&stderr)?);

        let has_ended = AtomicBool::new(false);
        let status = interrupt::supervise(&mut command, |mut stopwatch| {
            let pipe = stopwatch.stdin.take().expect("it is piped");
            thread::scope(|scope| {
                scope.spawn(|| self.input.feed(pipe, || has_ended.load(Relaxed)));
                if self.conditions.show_output {
                    scope.spawn(|| output::show([&stdout, &stderr], || has_ended.load(Relaxed)));
                }
                let status = stopwatch.wait();
                has_ended.store(true, Relaxed);
                status
            })
        })??;
        if !status.success() {
            interrupt::check()?;
            bail!("cannot run {}\n\n{}", self.program.name, output::tail(&stderr)?.join("\n"));
        }
        if let Ok(message) = fs::read_to_string(panic) {
            bail!(printable(&message));
        }
        let reading: Reading = serde_json::from_slice(&fs::read(reading)?)?;
        let mut written = reports_in(&reports, reading.id)?;
        // A test harness explains a failure on standard output.
        let has_harness = self.program.is_test && fs::metadata(&stdout)?.len() != 0;
        Ok(Run {
            output: output::hash(&stdout, &built.aliases(), self.program.is_test)?,
            report: written.pop().map(fs::read).transpose()?,
            other_reports: written.len(),
            last_words: output::tail(if has_harness { &stdout } else { &stderr })?,
            reading,
        })
    }

    fn command(
        &self,
        built: &Built,
        measure: Measure,
        reading: &Path,
        reports: &Path,
    ) -> Result<Command> {
        let launch = &built.compiled.launch;
        let mut command = Command::new(env::current_exe()?);
        command.env_clear().envs(launch.environment.iter().cloned()).current_dir(&launch.folder);
        command.arg("stopwatch").arg(reading);
        command.args(self.conditions.time_limit.map(|seconds| format!("--limit={seconds}")));
        command.arg("--").args(&launch.runner);
        // Each process writes a file of its own, so a program's children cannot overwrite its report.
        let report = reports.join("%p");
        match measure {
            Measure::Time => {}
            Measure::Instructions => {
                let mut flag = OsString::from("--cachegrind-out-file=");
                flag.push(report);
                command
                    .args([
                        "valgrind",
                        "--tool=cachegrind",
                        "--cache-sim=no",
                        "--quiet",
                        "--vgdb=no",
                    ])
                    .arg(flag);
            }
            Measure::Counters | Measure::Recording => {
                let requests = reports.with_file_name("requests");
                fs::create_dir(&requests)?;
                let variable = if measure == Measure::Counters {
                    govec::stats::VARIABLE
                } else {
                    govec::profile::RECORDING_VARIABLE
                };
                command.env(variable, report).env(govec::stats::REQUESTS_VARIABLE, requests);
            }
        }
        command.arg(&launch.program).args(&self.conditions.arguments).args(&launch.arguments);
        Ok(command)
    }

    fn prepare(&self) -> Result<()> {
        let Some(script) = &self.conditions.prepare else { return Ok(()) };
        let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
        // A pipe would stay open for as long as a server that the command starts.
        let said = tempfile::NamedTempFile::new()?;
        let mut command = Command::new(shell);
        command
            .arg(flag)
            .arg(script)
            .stdin(Stdio::null())
            .stdout(said.as_file().try_clone()?)
            .stderr(said.as_file().try_clone()?);
        let status = interrupt::supervise(&mut command, |mut shell| shell.wait())??;
        interrupt::check()?;
        ensure!(
            status.success(),
            "--prepare failed with {status}\n\n{}",
            output::tail(said.path())?.join("\n")
        );
        Ok(())
    }
}

/// The files that the run's processes wrote. The last is that of the one that was started, or, if
/// that only started others, as a runner does, the first of those.
fn reports_in(folder: &Path, started: u32) -> Result<Vec<PathBuf>> {
    let mut files =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    let id = |path: &PathBuf| path.file_name()?.to_str()?.parse::<u32>().ok();
    files.sort_by_key(|path| std::cmp::Reverse(id(path).map(|id| id.wrapping_sub(started))));
    Ok(files)
}

impl Run {
    /// What to say if the program failed.
    pub fn failure(&self, name: &str) -> Option<Error> {
        let said = match &self.last_words[..] {
            [] => String::new(),
            [only] if only.len() <= 80 => format!(", and said: {only}"),
            lines => format!(", and said the above\n\n{}", lines.join("\n")),
        };
        let Reading { succeeded, was_stopped, status, .. } = &self.reading;
        (!succeeded && !was_stopped)
            .then(|| anyhow!("the program {name} failed with {status}{said}"))
    }

    /// The count of a run under valgrind.
    pub fn instructions(&self) -> Option<u64> {
        let text = String::from_utf8_lossy(self.report.as_ref()?);
        text.lines().find_map(|line| line.strip_prefix("summary:")?.trim().parse().ok())
    }

    /// What its report leaves out.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let stopped = self.reading.was_stopped.then(|| {
            "The program was stopped, so the figures cover only the time until then.".into()
        });
        let others = (self.other_reports != 0).then(|| {
            format!(
                "{} more of the program's processes had vectors, and are not counted.",
                self.other_reports
            )
        });
        stopped.into_iter().chain(others)
    }
}
