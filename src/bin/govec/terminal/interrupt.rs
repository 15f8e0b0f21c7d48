//! Ctrl-C and SIGTERM. They stop the children that are running, and become an error, so that every
//! temporary file is dropped on the way out.

use std::collections::BTreeSet;
use std::process::{Child, Command, Output, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, MutexGuard};
use std::{fmt, io, thread};

use anyhow::{Context, Error, Result};

use super::process_tree::{self, Force, ProcessTree};

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
/// The process ids of the children that are running.
static CHILDREN: Mutex<BTreeSet<u32>> = Mutex::new(BTreeSet::new());

fn children() -> MutexGuard<'static, BTreeSet<u32>> {
    CHILDREN.lock().expect("nothing panics while it holds the lock")
}

/// The error of a command that an interrupt has ended.
#[derive(Debug)]
pub struct Interrupted;

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("interrupted")
    }
}

/// Installs the signal handler. Call it once in a process. A signal that is ignored, as under
/// `nohup`, stays ignored, and so it is for our children too.
pub fn listen() -> Result<()> {
    #[cfg(unix)]
    let ignored = process_tree::ENDING_SIGNALS
        .map(|signal| process_tree::is_ignored(signal).then_some(signal));
    ctrlc::set_handler(|| {
        IS_INTERRUPTED.store(true, SeqCst);
        children().iter().for_each(|&child| ProcessTree::of(child).end(Force::Terminate));
    })?;
    #[cfg(unix)]
    for signal in ignored.into_iter().flatten() {
        // SAFETY: ignoring a signal runs no code, and `ctrlc` does not rely on getting it.
        unsafe { libc::signal(signal.as_raw(), libc::SIG_IGN) };
    }
    Ok(())
}

/// Fails if an interrupt has arrived.
pub fn check() -> Result<()> {
    if IS_INTERRUPTED.load(SeqCst) { Err(Error::msg(Interrupted)) } else { Ok(()) }
}

/// Starts `command`, and calls `wait` with the child. An interrupt during that call ends the child.
pub fn supervise<R>(command: &mut Command, wait: impl FnOnce(Child) -> R) -> io::Result<R> {
    let child = process_tree::spawn(command, Force::Terminate)?;
    let id = child.id();
    children().insert(id);
    if check().is_err() {
        ProcessTree::of(id).end(Force::Terminate);
    }
    let result = wait(child);
    children().remove(&id);
    Ok(result)
}

/// Like [`Command::output`], but an interrupt ends the child and becomes the error.
pub fn output(command: &mut Command) -> Result<Output> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let name = command.get_program().display().to_string();
    let output = supervise(command, Child::wait_with_output).and_then(|output| output);
    check()?;
    output.with_context(|| format!("cannot run {name}"))
}

/// Runs two jobs side by side. Asking Cargo or rustc anything takes tens of milliseconds, which add up
/// to more than a short program's run.
pub fn both<A, B: Send>(first: impl FnOnce() -> A, second: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|scope| {
        let second = scope.spawn(second);
        (first(), second.join().expect("it does not panic"))
    })
}
