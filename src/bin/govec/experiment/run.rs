//! One run of a built program.

use std::ffi::OsString;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Acquire, Ordering::Release};
use std::{env, fs, io, thread};

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use govec::display::printable;
use govec::policy::{Runtime, own};
use govec::profile::{Listener, Recording};

use super::benchmark::{self, Answer};
use super::built::Built;
use super::capture::Capture;
use super::input::Input;
use super::output::{Digest, Digester, Tail};
use super::stopwatch::Reading;
use super::task::{Measure, Part};
use super::test_harness::{self, TestsRun};
use super::valgrind;
use crate::project::{Policy, Program};
use crate::terminal::note::{Note, applicable};
use crate::terminal::output::one_line;
use crate::terminal::{arguments, interrupt};

/// The flags that apply to every run of the program.
#[derive(clap::Args)]
pub struct Conditions {
    /// A shell command to run before every run. It is not timed
    #[arg(long, value_name = "COMMAND")]
    prepare: Option<OsString>,
    /// End each run after this long, and report what it has done by then
    #[arg(long, value_name = "SECS", value_parser = arguments::seconds, allow_hyphen_values = true)]
    time_limit: Option<f64>,
    /// The exit status with which the program succeeds
    #[arg(long, value_name = "N", default_value_t = 0, allow_hyphen_values = true)]
    pub expect_status: u8,
    /// Pass the program's output on to standard error
    #[arg(long)]
    show_output: bool,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGS")]
    pub arguments: Vec<OsString>,
}

/// Runs the program, and gives every run the same arguments, input and working directory.
pub struct Runner<'a> {
    program: &'a Program,
    conditions: &'a Conditions,
    pub input: Input,
}

/// The results of one run.
pub struct Run {
    pub reading: Reading,
    /// A hash of the program's standard output. `None` for one benchmark, whose output depends on how
    /// many samples it had time for.
    pub output: Option<u64>,
    /// The length of its standard output and its standard error together.
    pub printed_bytes: u64,
    /// The tests that ran. `None` unless the program is a test target whose harness has counted them.
    pub tests: Option<TestsRun>,
    /// The sums of the program's events. `None` if it sent none, or was not watched.
    pub recording: Option<Recording>,
    /// The number of instructions, if the run was under valgrind.
    pub instructions: Option<u64>,
    /// What criterion has answered, if the program is a benchmark target.
    pub answer: Answer,
    /// The last lines of the program's standard error, or of its standard output if it is a test
    /// harness.
    last_lines: Vec<String>,
    /// Whether the command, and not the user, asked a test harness to run one test at a time.
    has_serial_tests: bool,
    expected_status: u8,
}

impl<'a> Runner<'a> {
    pub fn new(program: &'a Program, conditions: &'a Conditions, input: Input) -> Self {
        Self { program, conditions, input }
    }

    /// Runs the program once. Ctrl-C stops the program as the time limit does: this call still
    /// returns the figures so far, and the next call fails.
    pub fn run(
        &mut self,
        built: &Built,
        policy: &Policy,
        measure: Measure,
        part: &Part,
    ) -> Result<Run> {
        interrupt::check()?;
        self.prepare()?;
        let scratch = scratch_folder()?;
        let [reading, events, counts, panic] =
            ["reading", "events", "counts", "panic"].map(|name| scratch.path().join(name));
        let (launch, arguments) = (&built.compiled.launch, &self.conditions.arguments);
        let mut command = Command::new(env::current_exe()?);
        command.env_clear().envs(launch.environment.iter().cloned()).current_dir(&launch.folder);
        command.arg("stopwatch").arg(&reading);
        command.args(self.conditions.time_limit.map(|seconds| format!("--limit={seconds}")));
        command.env(Runtime::VARIABLE, policy.name()).env(own::PANIC_VARIABLE, &panic);
        if self.program.target.is_bench() {
            benchmark::ask(&mut command, part, measure, scratch.path(), &events);
        }
        command.stdin(self.input.for_next_run()?);
        let digester = Digester::new(&built.aliases(), self.program.is_test)?;
        let stdout = Capture::start(digester, self.conditions.show_output)?;
        let stderr = Capture::start(Tail::default(), self.conditions.show_output)?;
        command.stdout(stdout.stdio()?).stderr(stderr.stdio()?);
        let (mut listener, mut has_serial_tests) = (None, false);
        if matches!(measure, Measure::Counters | Measure::Recording) {
            let made = Listener::create(&events, measure == Measure::Recording);
            let made = made.with_context(|| format!("cannot write {}", events.display()))?;
            listener = Some(if part.id().is_some() { made.paused() } else { made });
            command.arg("--events").arg(built.events_variable).arg(&events);
            if self.program.is_test && part.id().is_none() {
                has_serial_tests =
                    test_harness::prepare_for_counting(&mut command, launch, arguments);
            }
        }
        command.args((measure == Measure::Recording).then_some("--deep-stack"));
        command.arg("--").args(&launch.runner);
        if measure == Measure::Instructions {
            command.args(valgrind::command_line(&counts, part)?);
        }
        command.arg(&launch.program).args(arguments).args(&launch.arguments);

        let has_ended = AtomicBool::new(false);
        let (status, recording, fed) = interrupt::supervise(&mut command, |mut stopwatch| {
            let (pipe, input) = (stopwatch.stdin.take(), &mut self.input);
            thread::scope(|scope| {
                let is_over = || has_ended.load(Acquire);
                let feeder =
                    scope.spawn(move || pipe.map_or(Ok(()), |pipe| input.feed(pipe, is_over)));
                let recorder = scope.spawn(move || listener?.record(&is_over));
                let status = stopwatch.wait();
                has_ended.store(true, Release);
                let recording = recorder.join().expect("it does not panic");
                (status, recording, feeder.join().expect("it does not panic"))
            })
        })?;
        let ((digester, output_len), (errors, errors_len)) = (stdout.finish()?, stderr.finish()?);
        let (Digest { hash, tests, harness_lines }, error_lines) =
            (digester.finish(), errors.lines());
        fed?;
        let status = status?;
        if !status.success() {
            interrupt::check()?;
            bail!("cannot run {}\n\n{}", self.program.name, error_lines.join("\n"));
        }
        if let Ok(message) = fs::read_to_string(panic) {
            bail!(one_line(&message));
        }
        let mut reading: Reading = serde_json::from_slice(&fs::read(reading)?)?;
        // At a terminal, Ctrl-C can end the program before the stopwatch hears of it.
        reading.was_stopped |= interrupt::check().is_err();
        // A policy file's panic normally leaves its message in the file above. If the program
        // replaces our panic hook and aborts on a panic, the only sign is that it died during a
        // growth.
        let has_died = reading.exit_code.is_none() && !reading.was_stopped;
        let was_growing = recording.as_ref().is_some_and(|all| all.has_ended_in_a_growth);
        if has_died && was_growing && policy.file().is_some() {
            bail!(
                "the program ended with {} while a vector grew, as it does if the policy {} panicked or asked for too much\n\n{}",
                reading.status,
                printable(&policy.name()),
                error_lines.join("\n")
            );
        }
        let answer = Answer::read(scratch.path());
        // Only Rust's own harness, which counts its tests, explains a failure on standard output.
        let has_explained = tests.is_some() || error_lines.is_empty();
        Ok(Run {
            output: part.id().is_none().then_some(hash),
            printed_bytes: output_len + errors_len,
            tests,
            recording,
            instructions: valgrind::count_in(&counts, reading.id, part, &answer),
            answer,
            last_lines: if has_explained { harness_lines } else { error_lines },
            has_serial_tests,
            expected_status: self.conditions.expect_status,
            reading,
        })
    }

    /// As [`Self::run`], but an interrupt or the program's failure is an error.
    pub fn succeed(
        &mut self,
        built: &Built,
        policy: &Policy,
        measure: Measure,
        part: &Part,
    ) -> Result<Run> {
        let run = self.run(built, policy, measure, part)?;
        interrupt::check()?;
        run.failure(&self.program.name).map_or(Ok(run), Err)
    }

    /// Runs the shell command of `--prepare`, if there is one.
    fn prepare(&self) -> Result<()> {
        let Some(script) = &self.conditions.prepare else { return Ok(()) };
        let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
        let output = Capture::start(Tail::default(), false)?;
        let mut command = Command::new(shell);
        command.arg(flag).arg(script).stdin(Stdio::null());
        command.stdout(output.stdio()?).stderr(output.stdio()?);
        let status = interrupt::supervise(&mut command, |mut shell| shell.wait())??;
        interrupt::check()?;
        let said = output.finish()?.0.lines().join("\n");
        ensure!(status.success(), "--prepare failed with {status}\n\n{said}");
        Ok(())
    }
}

/// Only the user may enter the folder, because it has the program's events.
fn scratch_folder() -> io::Result<tempfile::TempDir> {
    let builder = &mut tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.tempdir()
}

impl Run {
    /// Whether the program ran to its end, and had the expected status.
    pub fn has_succeeded(&self) -> bool {
        !self.reading.was_stopped && self.reading.exit_code == Some(self.expected_status.into())
    }

    /// A run that the time limit or an interrupt stopped has neither succeeded nor failed.
    pub fn has_failed(&self) -> bool {
        !self.reading.was_stopped && !self.has_succeeded()
    }

    /// If the program failed, an error that quotes its last lines.
    pub fn failure(&self, name: &str) -> Option<Error> {
        let Reading { status, exit_code, .. } = &self.reading;
        let expected = match self.expected_status {
            0 => String::new(),
            other => format!(" (--expect-status is {other})"),
        };
        let said = match (&self.last_lines[..], exit_code) {
            ([], Some(code)) if expected.is_empty() => {
                format!(". If that is a success, pass --expect-status {code}")
            }
            ([], _) => String::new(),
            ([only], _) if only.len() <= 80 => format!(", and said: {only}"),
            (lines, _) => format!(", and said the above\n\n{}", lines.join("\n")),
        };
        self.has_failed()
            .then(|| anyhow!("the program {name} failed with {status}{expected}{said}"))
    }

    /// The last line of the program's error output, apart from std's hint about backtraces.
    pub fn last_message(&self) -> Option<String> {
        self.last_lines.iter().rfind(|line| !line.starts_with("note: ")).map(|line| printable(line))
    }

    /// The report's notes on this run: whether it ended early, which makes its figures incomplete,
    /// and how its tests were run.
    pub fn notes(&self) -> impl Iterator<Item = Note> {
        let has_overflowed =
            self.last_lines.iter().any(|line| line.contains("overflowed its stack"));
        applicable([
            (self.reading.was_stopped, Note::Stopped),
            (has_overflowed, Note::StackOverflow),
            (self.has_serial_tests, Note::SerialTests),
        ])
    }
}
