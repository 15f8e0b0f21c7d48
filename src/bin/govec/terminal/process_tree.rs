//! Ending a child together with all that it has started.
//!
//! A process group of its own does that best. But only the terminal's present group may read from it,
//! so at a terminal the child stays in ours, and its descendants are looked up.

use std::process::Command;

#[derive(Clone, Copy, PartialEq)]
pub enum Force {
    Terminate,
    Kill,
}

/// Processes, as they were when it was made: those whose parent ends can no longer be found.
pub struct ProcessTree {
    /// The child first.
    members: Vec<u32>,
}

/// Prepares a child for [`ProcessTree::of`].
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

/// Only Linux lists them.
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
            // There is such a group only if the member leads one.
            let _ = kill_process_group(member, signal).or_else(|_| kill_process(member, signal));
        }
    }

    /// The console has already told every process of a Ctrl-C.
    #[cfg(not(unix))]
    pub fn end(&self, force: Force) {
        if force == Force::Kill {
            let child = self.members[0].to_string();
            let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &child]).output();
        }
    }
}
