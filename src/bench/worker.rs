//! A worker is a fresh process of the benchmark's own program, which times or counts one subject.
//!
//! It runs the user's `main` again, with a filter that leaves out all of criterion's benchmarks, until
//! it comes to the comparison that has its task.

use alloc::collections::VecDeque;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use std::io::{self, BufRead, BufReader, PipeReader, Write};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, println};

use super::Counts;

const TASK_VARIABLE: &str = "GOVEC_BENCH_TASK";
/// A workload may print too, so each answer is a line that starts with this.
const ANSWER_MARK: &str = "govec-bench-answer ";
/// How much of a failed worker's own output is shown: enough for a panic with its backtrace.
const MAX_OUTPUT_LINES: usize = 300;

/// What this process was started for, if it is a worker.
pub(super) fn own_task() -> Option<String> {
    env::var(TASK_VARIABLE).ok()
}

pub(super) struct Worker {
    task: String,
    child: Child,
    /// Its standard output and standard error.
    output: BufReader<PipeReader>,
}

impl Worker {
    pub(super) fn start(task: &str) -> Self {
        let start = || -> io::Result<Self> {
            let (reader, writer) = io::pipe()?;
            let child = Command::new(env::current_exe()?)
                .args(["--bench", "--exact", TASK_VARIABLE])
                .env(TASK_VARIABLE, task)
                // criterion would otherwise run Cargo to find its folder, which a worker never writes to.
                .env("CRITERION_HOME", env::temp_dir())
                .env_remove("CARGO_CRITERION_PORT")
                .stdin(Stdio::piped())
                .stdout(writer.try_clone()?)
                .stderr(writer)
                .spawn()?;
            Ok(Self { task: task.into(), child, output: BufReader::new(reader) })
        };
        start().expect("the benchmark can start its own program")
    }

    /// Asks a timing worker to run its job `runs` times, and returns how long that took.
    pub(super) fn time(&mut self, runs: u64) -> Duration {
        // If the worker has died the write fails, and `answer` reports why.
        let _ = self.child.stdin.as_mut().map(|requests| writeln!(requests, "{runs}"));
        let [nanos] = self.answer();
        Duration::from_nanos(nanos.max(1))
    }

    /// Waits for the result of a counting worker, which calls [`answer_counts`].
    pub(super) fn counts(mut self) -> Counts {
        let [calls, copied_bytes, peak_bytes, unused_bytes, collects] =
            self.answer().map(|number| number as usize);
        Counts {
            calls,
            copied_bytes,
            peak_bytes,
            unused_bytes,
            collects_from_vector: collects != 0,
        }
    }

    /// Reads the worker's next answer. If the worker ends first, this panics with its last output.
    fn answer<const N: usize>(&mut self) -> [u64; N] {
        let mut printed = VecDeque::new();
        for line in (&mut self.output).split(b'\n').map_while(Result::ok) {
            let line = String::from_utf8_lossy(&line);
            if let Some(answer) = line.strip_prefix(ANSWER_MARK) {
                let mut numbers = answer.split_whitespace().map_while(|word| word.parse().ok());
                return [(); N].map(|()| numbers.next().expect("a worker's answer is whole"));
            }
            printed.push_back(line.into_owned());
            printed.drain(..printed.len().saturating_sub(MAX_OUTPUT_LINES));
        }
        let ending = match self.child.wait().expect("it is our child") {
            status if status.success() => "ended without doing it. A comparison must run under \
                `criterion_main!`, with `harness = false`, and have the same name in every process"
                .into(),
            status => format!("failed ({status})"),
        };
        let printed = Vec::from(printed).join("\n");
        panic!("the process that was to {} {ending}. Its last output:\n{printed}", self.task)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Closing its input tells the worker to exit. It may still print as it drops the workload, so
        // its output is read to the end.
        self.child.stdin = None;
        let _ = io::copy(&mut self.output, &mut io::sink());
        let _ = self.child.wait();
    }
}

/// Prints an answer for the parent process. It does not allocate, because what `realloc` costs the job
/// depends on the other blocks on the heap.
fn answer(numbers: core::fmt::Arguments<'_>) {
    println!("\n{ANSWER_MARK}{numbers}");
}

pub(super) fn answer_counts(counts: Counts) {
    let Counts { calls, copied_bytes, peak_bytes, unused_bytes, collects_from_vector } = counts;
    let collects = u8::from(collects_from_vector);
    answer(format_args!("{calls} {copied_bytes} {peak_bytes} {unused_bytes} {collects}"));
}

/// Times a [job](super::Comparison::job) after its set-up, as criterion's `Bencher` does.
#[derive(Debug)]
pub struct Timer(pub(super) ());

impl Timer {
    /// Runs `job` as often as the benchmark asks.
    pub fn iter(self, mut job: impl FnMut()) {
        serve(&mut job);
    }
}

/// Answers the parent's requests until its input ends. Every subject's job is called from this one
/// loop, so that the compiler cannot optimise the loop for any of them.
#[inline(never)]
fn serve(job: &mut dyn FnMut()) {
    let (job, mut request) = (core::hint::black_box(job), String::new());
    while io::stdin().read_line(&mut request).is_ok()
        && let Ok(runs) = request.trim().parse::<u64>()
    {
        request.clear();
        let start = Instant::now();
        (0..runs).for_each(|_| job());
        answer(format_args!("{}", start.elapsed().as_nanos()));
    }
}
