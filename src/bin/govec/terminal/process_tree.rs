//! Ending a child together with all that it has started.
//!
//! The most reliable way is to give the child its own process group. But only the foreground group
//! may read from a terminal. So at a terminal the child stays in our group, and we look up its
//! descendants.

use std::io;
use std::process::{Child, Command};

#[cfg(unix)]
use rustix::process::{Pid, Signal};

/// The signals that ask a process to end.
#[cfg(unix)]
pub const ENDING_SIGNALS: [Signal; 3] = [Signal::TERM, Signal::INT, Signal::HUP];

#[derive(Clone, Copy, PartialEq)]
pub enum Force {
    /// SIGTERM, which a process may handle.
    Terminate,
    Kill,
}

#[cfg(unix)]
impl Force {
    /// A child ignores what we ignore, so another signal may have to stand in for SIGTERM.
    fn signal(self) -> Signal {
        let heard = ENDING_SIGNALS.into_iter().find(|&signal| !is_ignored(signal));
        if self == Self::Kill { Signal::KILL } else { heard.unwrap_or(Signal::TERM) }
    }
}

#[cfg(unix)]
pub fn is_ignored(signal: Signal) -> bool {
    // SAFETY: all zeros are a valid `sigaction`. Without a new action, the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal.as_raw(), std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// A child and its descendants. They are listed once, before any signal is sent, because a process
/// cannot be found any more after its parent has ended.
pub struct ProcessTree {
    /// The process ids, starting with the child's.
    members: Vec<u32>,
}

/// Starts a child, in a process group of its own unless there is a terminal.
///
/// On Linux the kernel ends the child by `if_orphaned` when the calling thread is gone, even after
/// SIGKILL. So this thread must wait for the child.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub fn spawn(command: &mut Command, if_orphaned: Force) -> io::Result<Child> {
    #[cfg(unix)]
    if !has_terminal() {
        std::os::unix::process::CommandExt::process_group(command, 0);
    }
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{getpid, getppid, set_parent_process_death_signal};

        let (signal, parent) = (if_orphaned.signal(), getpid());
        let hook = move || {
            set_parent_process_death_signal(Some(signal))?;
            // No signal comes for a parent that has died already.
            if getppid() == Some(parent) { Ok(()) } else { Err(rustix::io::Errno::SRCH.into()) }
        };
        // SAFETY: the hook runs between `fork` and `exec`, so it must be async-signal-safe. It makes
        // two system calls, and allocates nothing.
        unsafe { std::os::unix::process::CommandExt::pre_exec(command, hook) };
    }
    command.spawn()
}

fn has_terminal() -> bool {
    std::fs::File::open("/dev/tty").is_ok()
}

/// The ids of a process's children. Only Linux lists them, so elsewhere there are none.
fn children(parent: u32) -> Vec<u32> {
    let threads = std::fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten();
    let lists = threads.flat_map(|thread| std::fs::read_to_string(thread.path().join("children")));
    lists.collect::<String>().split_whitespace().flat_map(str::parse).collect()
}

impl ProcessTree {
    pub fn of(child: u32) -> Self {
        let (mut members, mut next) = (vec![child], 0);
        while let Some(&parent) = members.get(next).filter(|_| has_terminal()) {
            members.extend(children(parent));
            next += 1;
        }
        Self { members }
    }

    #[cfg(unix)]
    pub fn end(&self, force: Force) {
        use rustix::process::{kill_process, kill_process_group};

        let signal = force.signal();
        for member in self.members.iter().filter_map(|&id| Pid::from_raw(id as i32)) {
            // Signalling the group fails unless this process leads one. Then only the process is
            // signalled.
            let _ = kill_process_group(member, signal).or_else(|_| kill_process(member, signal));
        }
    }

    /// There is nothing to do for [`Force::Terminate`]: the console sends Ctrl-C to every process
    /// itself.
    #[cfg(not(unix))]
    pub fn end(&self, force: Force) {
        if force == Force::Kill {
            let child = self.members[0].to_string();
            let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &child]).output();
        }
    }
}
