//! A worker is a fresh process of the benchmark's own program, which times or counts one subject.
//!
//! It runs the user's `main` again, with a filter that leaves out all of criterion's benchmarks, until
//! it comes to the comparison that has its task. This file is the parent's side, and [`task`] is the
//! worker's.

mod channel;
mod output;
mod system;
pub(super) mod task;

use alloc::format;
use alloc::string::String;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{env, eprintln, io, thread};

use self::channel::{Channel, END};
use self::output::LastOutput;
use self::task::{ADDRESS_VARIABLE, TASK_VARIABLE};
use super::record::CountedRun;

/// How often the parent looks whether a worker has connected or ended.
const POLL_INTERVAL: Duration = Duration::from_micros(500);
/// How much longer a worker may take to end than it took to start.
const GRACE: Duration = Duration::from_secs(5);

pub(super) struct Worker {
    // This is dropped first, because a worker may take a closed channel for its parent's death.
    process: Process,
    channel: Channel,
}

impl Worker {
    /// Starts a worker, and waits until it has made its workload.
    pub(super) fn start(task: &str) -> Self {
        let started = Instant::now();
        let (listener, address) = system::listen().expect("the benchmark can listen on a socket");
        listener.set_nonblocking(true).expect("the socket is open");
        let mut process = Process::spawn(task, &address).expect("the benchmark can start itself");
        let mut channel = loop {
            if let Some(channel) = Channel::accept(&listener, process.child.id()) {
                break channel;
            }
            if process.wait_for(Duration::ZERO).is_some() {
                process.fail();
            }
            thread::sleep(POLL_INTERVAL);
        };
        if channel.receive().ok() != Some(channel::READY) {
            process.fail();
        }
        process.time_to_end += started.elapsed();
        Self { process, channel }
    }

    /// Has a timing worker run its job, and returns how long the timed parts took. If the job has a
    /// set-up, `batch` inputs are prepared at a time.
    pub(super) fn time(&mut self, runs: u64, batch: u64) -> Duration {
        let [nanos] = self.ask([runs, batch]);
        Duration::from_nanos(nanos.max(1))
    }

    /// Has a counting worker run its workload once, and returns the counts and the longest growth.
    pub(super) fn count(&mut self) -> CountedRun {
        channel::decode_counts(self.ask([1, 1]))
    }

    fn ask<const N: usize>(&mut self, request: [u64; 2]) -> [u64; N] {
        let answer = self.channel.send(request).and_then(|()| self.channel.receive());
        answer.unwrap_or_else(|_| self.process.fail())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // This fails only if the worker has ended already.
        let _ = self.channel.send(END);
    }
}

struct Process {
    task: String,
    child: Child,
    output: LastOutput,
    time_to_end: Duration,
}

impl Process {
    fn spawn(task: &str, address: &str) -> io::Result<Self> {
        let (program, (reader, writer)) = (env::current_exe()?, io::pipe()?);
        let child = Command::new(&program)
            .args(["--bench", "--exact", TASK_VARIABLE])
            .env(TASK_VARIABLE, task)
            .env(ADDRESS_VARIABLE, address)
            // This is no folder, so criterion writes no report. Nor does it run Cargo to find one.
            .env("CRITERION_HOME", &program)
            .env_remove("CARGO_CRITERION_PORT")
            .stdin(system::standard_input())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()?;
        Ok(Self { task: task.into(), child, output: LastOutput::of(reader), time_to_end: GRACE })
    }

    /// The exit status, if the process ends within `limit`.
    fn wait_for(&mut self, limit: Duration) -> Option<ExitStatus> {
        let deadline = Instant::now() + limit;
        loop {
            let status = self.child.try_wait().expect("it is our child");
            if status.is_some() || Instant::now() >= deadline {
                return status;
            }
            thread::sleep(POLL_INTERVAL);
        }
    }

    /// Waits while the process drops its values, and kills it if that takes too long.
    fn end(&mut self) -> ExitStatus {
        self.wait_for(self.time_to_end).unwrap_or_else(|| {
            eprintln!(
                "warning: the process that was to {} did not end, and is killed. It leaves `main` by \
                unwinding, so stop any thread that it waits for in a `Drop`.",
                self.task
            );
            let _ = self.child.kill();
            self.child.wait().expect("it is our child")
        })
    }

    /// Panics with the last output of a process that gave no answer.
    fn fail(&mut self) -> ! {
        let ending = match self.end() {
            status if status.success() => "ended without doing it. A comparison must run under \
                `criterion_main!`, with `harness = false`, and have the same name in every process"
                .into(),
            status => format!("failed ({status})"),
        };
        let printed = self.output.text();
        panic!("the process that was to {} {ending}. Its last output:\n{printed}", self.task)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}
