//! Running this same binary again, for what needs a process of its own.

use std::process::{Command, Output};
use std::{env, thread};

const ROLE: &str = "GOVEC_TESTKIT_ROLE";

/// What the parent asked this process to do, if it is such a child.
pub fn role() -> Option<String> {
    env::var(ROLE).ok()
}

/// This binary, in a role.
pub fn child(role: &str) -> Command {
    let mut command = Command::new(env::current_exe().expect("the binary has a path"));
    command.env(ROLE, role);
    command
}

/// One test alone, in a role. With two threads the harness gives the test a thread of its own.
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

/// Whether this is the process of its own for the test `name`. If not, runs that and checks it.
#[track_caller]
pub fn is_alone(name: &str) -> bool {
    if role().is_some() {
        // Whatever std and the counters set up once then comes before any reading.
        thread::spawn(|| drop(govec::vec![0])).join().unwrap();
        return true;
    }
    assert!(
        stdout_of(&mut this_test(name, "alone")).contains("1 passed"),
        "there is no test {name}"
    );
    false
}
