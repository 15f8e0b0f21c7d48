//! Runs this same binary again, for tests that need a process of their own.

use std::process::{Command, Output};
use std::{env, thread};

const ROLE: &str = "GOVEC_TESTKIT_ROLE";

/// What the parent asked this process to do, if it is such a child.
pub fn role() -> Option<String> {
    env::var(ROLE).ok()
}

/// A command that runs this binary, in which [`role`] returns `role`.
pub fn child(role: &str) -> Command {
    let mut command = Command::new(env::current_exe().expect("the binary has a path"));
    command.env(ROLE, role);
    command
}

/// A [`child`] that runs only the test `name`. With two test threads, the harness runs the test on a
/// thread of its own and not on the main thread.
pub fn this_test(name: &str, role: &str) -> Command {
    let mut command = child(role);
    command.args(["--exact", name, "--include-ignored", "--test-threads=2", "--nocapture"]);
    command
}

/// The standard output of a command that must succeed.
#[track_caller]
pub fn stdout_of(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().expect("the binary can start itself");
    let (stdout, stderr) = (String::from_utf8_lossy(&stdout), String::from_utf8_lossy(&stderr));
    assert!(status.success(), "{status}\n{stdout}{stderr}");
    stdout.into()
}

/// Gives the test `name` a process of its own. In the parent, this function runs that process,
/// checks that the test passed, and returns `false`. In the child, it returns `true`.
#[track_caller]
pub fn is_alone(name: &str) -> bool {
    if role().is_some() {
        // std and the counters set some things up on first use. Trigger that now, before the test
        // measures anything.
        thread::spawn(|| drop(govec::vec![0])).join().unwrap();
        return true;
    }
    assert!(
        stdout_of(&mut this_test(name, "alone")).contains("1 passed"),
        "there is no test {name}"
    );
    false
}
