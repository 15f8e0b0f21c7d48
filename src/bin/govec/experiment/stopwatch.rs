//! A small process that starts the program, measures it, and stops it if need be.
//!
//! The command cannot start the program itself. Linux counts a parent's memory at the time of the
//! fork towards the child's peak, and the command holds a whole project's source in memory.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::Context;
use serde::{Deserialize, Serialize};
use wait4::Wait4;

use crate::terminal::interrupt;
use crate::terminal::output::Outcome;
use crate::terminal::process_tree::{self, Force, ProcessTree};

const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// How long a stopped program has to end by itself.
const GRACE_PERIOD: Duration = Duration::from_secs(2);
/// The stack of a build that keeps a frame for every call. It needs that even for a recursion which
/// the real build turns into a loop. Only the pages that are used take memory.
#[cfg(unix)]
const DEEP_STACK_BYTES: u64 = 1 << 30;

#[derive(clap::Args)]
pub struct Arguments {
    /// Where to write the [`Reading`].
    reading: PathBuf,
    /// The time limit, in seconds.
    #[arg(long)]
    limit: Option<f64>,
    /// The environment variable that names the file for events, and that file. Only the program
    /// gets the variable. The stopwatch links the library too, and would otherwise count as one of
    /// the program's processes.
    #[arg(long, num_args = 2, value_names = ["NAME", "FILE"])]
    events: Vec<OsString>,
    /// Let the program's main thread have [`DEEP_STACK_BYTES`].
    #[arg(long)]
    #[cfg_attr(not(unix), allow(dead_code))]
    deep_stack: bool,
    /// The program, and its arguments.
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

/// What the stopwatch measured in one run.
#[derive(Serialize, Deserialize)]
pub struct Reading {
    /// The id of the process that the stopwatch started.
    pub id: u32,
    /// The elapsed wall-clock time.
    pub seconds: f64,
    /// The sum of the user time and the system time.
    pub cpu_seconds: f64,
    pub peak_rss_bytes: u64,
    /// How much the program wrote, to its output and to files. Only Linux tells.
    pub written_bytes: Option<u64>,
    /// Whether the time limit or an interrupt ended the program.
    pub was_stopped: bool,
    /// The exit status in words, such as "exit status: 1".
    pub status: String,
    /// The program's exit code. `None` if a signal ended the program.
    pub exit_code: Option<i32>,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]);
        if let [name, file] = &self.events[..] {
            command.env(name, file);
        }
        #[cfg(unix)]
        // SAFETY: the hook runs between `fork` and `exec`, so it must be async-signal-safe, and it
        // does nothing. Having a hook makes std use `fork` and not `posix_spawn`, which keeps this
        // process's code out of the child's peak memory.
        unsafe {
            std::os::unix::process::CommandExt::pre_exec(&mut command, || Ok(()));
        }
        #[cfg(unix)]
        if self.deep_stack {
            deepen_stack();
        }
        interrupt::listen()?;
        let (start, parent) = (Instant::now(), parent_id());
        let mut child = process_tree::spawn(&mut command, Force::Kill)
            .with_context(|| format!("cannot start {}", self.command[0].display()))?;
        let (id, (running, ended)) = (child.id(), mpsc::channel());
        let deadline = self.limit.map(|seconds| start + Duration::from_secs_f64(seconds));
        let stopper = thread::spawn(move || {
            let must_stop = || {
                interrupt::check().is_err()
                    || parent_id() != parent
                    || deadline.is_some_and(|deadline| Instant::now() >= deadline)
            };
            let is_stopping = runs_until(&ended, must_stop);
            is_stopping.then(|| stop(id, &ended)).is_some()
        });
        let wait4::ResUse { status, rusage } = child.wait4()?;
        let seconds = start.elapsed().as_secs_f64();
        drop::<mpsc::Sender<()>>(running);
        let reading = Reading {
            id,
            seconds,
            cpu_seconds: (rusage.utime + rusage.stime).as_secs_f64(),
            peak_rss_bytes: rusage.maxrss,
            written_bytes: written_bytes(),
            was_stopped: stopper.join().expect("it does not panic"),
            status: status.to_string(),
            exit_code: status.code(),
        };
        fs::write(self.reading, serde_json::to_vec(&reading)?)?;
        Ok(String::new())
    }
}

/// Raises the limit that the program inherits, as far as the system allows.
#[cfg(unix)]
fn deepen_stack() {
    use rustix::process::{Resource, getrlimit, setrlimit};

    let mut limit = getrlimit(Resource::Stack);
    let wanted = DEEP_STACK_BYTES.min(limit.maximum.unwrap_or(u64::MAX));
    limit.current = limit.current.map(|current| current.max(wanted));
    _ = setrlimit(Resource::Stack, limit);
}

/// The id of the stopwatch's parent process. The id changes if the command is killed, and the
/// stopwatch then stops the program too.
fn parent_id() -> u32 {
    #[cfg(unix)]
    return std::os::unix::process::parent_id();
    #[cfg(not(unix))]
    0
}

/// The bytes that this process and the children that it has waited for have written.
fn written_bytes() -> Option<u64> {
    let counters = fs::read_to_string("/proc/self/io").ok()?;
    counters.lines().find_map(|line| line.strip_prefix("wchar: ")?.parse().ok())
}

/// Waits until `is_time` returns true or the program ends, and returns whether the program is still
/// running.
fn runs_until(ended: &Receiver<()>, is_time: impl Fn() -> bool) -> bool {
    while ended.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        if is_time() {
            return true;
        }
    }
    false
}

/// Asks the program and its descendants to end, and kills those that remain after the grace period.
fn stop(id: u32, ended: &Receiver<()>) {
    let tree = ProcessTree::of(id);
    tree.end(Force::Terminate);
    let start = Instant::now();
    runs_until(ended, || start.elapsed() > GRACE_PERIOD);
    tree.end(Force::Kill);
}
