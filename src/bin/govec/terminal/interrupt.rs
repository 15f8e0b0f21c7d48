//! Ctrl-C and SIGTERM. They stop the child that is running, and become an error, so that every
//! temporary file is dropped on the way out.

use std::process::{Child, Command, Output, Stdio};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::{fmt, io};

use anyhow::Result;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
/// The child's id, which is also its process group's, or 0.
static CHILD: AtomicU32 = AtomicU32::new(0);

#[derive(Debug)]
pub struct Interrupted;

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("interrupted")
    }
}

impl std::error::Error for Interrupted {}

pub fn listen() -> Result<()> {
    Ok(ctrlc::set_handler(|| {
        IS_INTERRUPTED.store(true, SeqCst);
        end_group(CHILD.load(SeqCst), Force::Ask);
    })?)
}

pub fn check() -> Result<(), Interrupted> {
    if IS_INTERRUPTED.load(SeqCst) { Err(Interrupted) } else { Ok(()) }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Force {
    Ask,
    Kill,
}

#[cfg(unix)]
pub fn end_group(leader: u32, force: Force) {
    use rustix::process::{Pid, Signal, kill_process_group};

    let signal = if force == Force::Ask { Signal::TERM } else { Signal::KILL };
    Pid::from_raw(leader as i32).map(|leader| kill_process_group(leader, signal));
}

/// The console has already told every process of a Ctrl-C.
#[cfg(not(unix))]
pub fn end_group(leader: u32, force: Force) {
    if force == Force::Kill {
        let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &leader.to_string()]).output();
    }
}

/// Makes the child lead a group, so that all that it starts can be ended with it.
pub fn in_own_group(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command
}

/// Runs `wait` on the child, which an interrupt ends meanwhile.
pub fn supervise<R>(command: &mut Command, wait: impl FnOnce(Child) -> R) -> io::Result<R> {
    let child = in_own_group(command).spawn()?;
    CHILD.store(child.id(), SeqCst);
    if check().is_err() {
        end_group(child.id(), Force::Ask);
    }
    let result = wait(child);
    CHILD.store(0, SeqCst);
    Ok(result)
}

/// [`Command::output`], unless an interrupt comes.
pub fn output(command: &mut Command) -> Result<Output> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let name = command.get_program().display().to_string();
    let output = supervise(command, Child::wait_with_output).and_then(|output| output);
    check()?;
    anyhow::Context::with_context(output, || format!("cannot run {name}"))
}
