//! A small process that starts the program, measures it, and stops it if need be.
//!
//! Linux counts the memory of whoever starts a program towards that program's peak, and this command
//! holds a whole project's source.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::Context;
use serde::{Deserialize, Serialize};
use wait4::Wait4;

use crate::terminal::interrupt::{self, Force};
use crate::terminal::output::Outcome;

const PAUSE: Duration = Duration::from_millis(20);
/// How long a stopped program has for its reports, and then to end by itself.
const FOR_REPORTS: Duration = Duration::from_secs(30);
const FOR_ENDING: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct Arguments {
    /// Where to write the [`Reading`].
    reading: PathBuf,
    /// In seconds.
    #[arg(long)]
    limit: Option<f64>,
    /// The program, and its arguments.
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

#[derive(Serialize, Deserialize)]
pub struct Reading {
    pub id: u32,
    pub seconds: f64,
    /// User and system time.
    pub cpu_seconds: f64,
    pub peak_rss_bytes: u64,
    /// By the time limit or an interrupt.
    pub was_stopped: bool,
    pub succeeded: bool,
    /// In words, such as "exit status: 1".
    pub status: String,
    /// `None` if a signal ended it.
    pub exit_code: Option<i32>,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let mut command = Command::new(&self.command[0]);
        interrupt::in_own_group(command.args(&self.command[1..]));
        #[cfg(unix)]
        // SAFETY: the hook does nothing. Having one makes std fork, which leaves this process's code
        // out of the child's memory.
        unsafe {
            std::os::unix::process::CommandExt::pre_exec(&mut command, || Ok(()));
        }
        interrupt::listen()?;
        let (start, parent) = (Instant::now(), parent_id());
        let mut child = command
            .spawn()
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
            was_stopped: stopper.join().expect("it does not panic"),
            succeeded: status.success(),
            status: status.to_string(),
            exit_code: status.code(),
        };
        fs::write(self.reading, serde_json::to_vec(&reading)?)?;
        Ok(String::new())
    }
}

/// It changes if the command is killed.
fn parent_id() -> u32 {
    #[cfg(unix)]
    return std::os::unix::process::parent_id();
    #[cfg(not(unix))]
    0
}

/// Waits for `is_time`, and returns whether the program is still running then.
fn runs_until(ended: &Receiver<()>, is_time: impl Fn() -> bool) -> bool {
    while ended.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
        if is_time() {
            return true;
        }
    }
    false
}

/// Asks for the reports first, since a program that a signal ends writes none.
fn stop(id: u32, ended: &Receiver<()>) {
    let folder =
        env::var_os(govec::stats::REQUESTS_VARIABLE).into_iter().flat_map(fs::read_dir).flatten();
    let listeners = Vec::from_iter(
        folder.flatten().map(|entry| entry.path()).filter(|file| fs::remove_file(file).is_ok()),
    );
    let start = Instant::now();
    runs_until(ended, || {
        start.elapsed() > FOR_REPORTS
            || listeners.iter().all(|file| file.exists() || has_ended(file))
    });
    interrupt::end_group(id, Force::Ask);
    let start = Instant::now();
    runs_until(ended, || start.elapsed() > FOR_ENDING);
    interrupt::end_group(id, Force::Kill);
}

/// Whether the process that the file is named for is gone.
fn has_ended(file: &Path) -> bool {
    let id = file.file_name().and_then(|name| name.to_str()?.parse::<i32>().ok());
    #[cfg(unix)]
    let id = id
        .and_then(rustix::process::Pid::from_raw)
        .filter(|&id| rustix::process::test_kill_process(id).is_ok());
    id.is_none()
}
