//! A small process that starts the program and measures it.
//!
//! Linux counts the memory of whoever starts a program towards that program's peak, and this command
//! holds a whole project's source.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::Context;
use serde::{Deserialize, Serialize};
use wait4::Wait4;

use crate::terminal::output::Outcome;

#[derive(clap::Args)]
pub struct Arguments {
    /// Where to write the [`Reading`].
    reading: PathBuf,
    /// The program, and its arguments.
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

#[derive(Serialize, Deserialize)]
pub struct Reading {
    pub id: u32,
    pub seconds: f64,
    pub peak_rss_bytes: u64,
    pub succeeded: bool,
    /// In words, such as "exit status: 1".
    pub status: String,
    /// `None` if a signal ended it.
    pub exit_code: Option<i32>,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let path = PathBuf::from(&self.command[0]);
        let mut command = Command::new(&path);
        command.args(&self.command[1..]);
        #[cfg(unix)]
        {
            use std::os::unix::process::CommandExt;

            // The builds lie in different folders, which a program that prints its name would show.
            command.arg0(path.file_name().unwrap_or_default());
            // SAFETY: the hook does nothing. Having one makes std fork, which leaves this process's
            // code out of the child's memory.
            unsafe { command.pre_exec(|| Ok(())) };
        }
        let start = Instant::now();
        let mut child =
            command.spawn().with_context(|| format!("cannot start {}", path.display()))?;
        let wait4::ResUse { status, rusage } = child.wait4()?;
        let reading = Reading {
            seconds: start.elapsed().as_secs_f64(),
            id: child.id(),
            peak_rss_bytes: rusage.maxrss,
            succeeded: status.success(),
            status: status.to_string(),
            exit_code: status.code(),
        };
        fs::write(self.reading, serde_json::to_vec(&reading)?)?;
        Ok(String::new())
    }
}
