//! Ending a child together with all that it has started.
//!
//! The most reliable way is to give the child its own process group. But only the foreground group
//! may read from a terminal. So at a terminal the child stays in our group, and we look up its
//! descendants.

use std::process::Command;

#[derive(Clone, Copy, PartialEq)]
pub enum Force {
    /// SIGTERM, which a process may handle.
    Terminate,
    Kill,
}

/// A child and its descendants. They are listed once, before any signal is sent, because a process
/// cannot be found any more after its parent has ended.
pub struct ProcessTree {
    /// The process ids, starting with the child's.
    members: Vec<u32>,
}

/// Gives the child a process group of its own, unless there is a terminal.
pub fn start_own_group(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    if !has_terminal() {
        std::os::unix::process::CommandExt::process_group(command, 0);
    }
    command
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
        use rustix::process::{Pid, Signal, kill_process, kill_process_group};

        let signal = if force == Force::Terminate { Signal::TERM } else { Signal::KILL };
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
