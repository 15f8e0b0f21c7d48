//! A program runs under `profile` and `compare` as it does under `cargo run`, and its report has
//! all the figures however the program ends.

#![cfg(target_os = "linux")]

use std::fs::File;
use std::io::Write;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Output, Stdio};
use std::ptr::{null, null_mut};

use serde_json::Value;

use crate::{Project, SWAP, line_of, stdout_of};

/// The growths on the program's line marked `grows`. It fills 10,000 vectors, and std's rule grows
/// each twice: to 4 elements and then to 8.
const GROWTHS: u64 = 20_000;

struct Endings {
    project: Project,
    builder: &'static str,
}

impl Endings {
    fn command(&self, subcommand: &str, case: &str) -> Command {
        self.project
            .govec(&format!("{subcommand} {}--policy rust --format json -- {case}", self.builder))
    }

    /// Runs `command`, and asserts that its report has every growth. Returns the report's notes and
    /// the command's `error:` line, which is empty if there was none.
    fn profile(&self, case: &str, command: &mut Command) -> (String, String) {
        let Output { stdout, stderr, .. } = command.output().unwrap();
        let said = String::from_utf8_lossy(&stderr);
        let report: Value = serde_json::from_slice(&stdout).expect(&said);
        let line = line_of(&self.project.read("src/main.rs"), "grows");
        let site = report["sites"].as_array().unwrap().iter().find(|site| site["line"] == line);
        assert_eq!(site.map(|site| &site["growths"]), Some(&GROWTHS.into()), "{case}: {report:#}");
        let error = said.lines().find(|line| line.starts_with("error: "));
        (report["notes"].to_string(), error.unwrap_or_default().into())
    }

    fn run(&self, case: &str) -> (String, String) {
        self.profile(case, &mut self.command("profile", case))
    }

    fn ends_as_under_cargo(&self, case: &str) {
        let plain =
            self.project.cargo(&format!("run -q --release -- {case}")).output().unwrap().status;
        assert!(plain.success() || plain.signal().is_some(), "{case}: {plain}");
        let (notes, error) = self.run(case);
        let is_alike =
            if plain.success() { error.is_empty() } else { error.contains(&plain.to_string()) };
        assert!(is_alike && !notes.contains("incomplete"), "{case}: {plain}, but {error}: {notes}");
        let has_child = ["fork", "daemon", "again", "fork-in-handler"].contains(&case);
        assert_eq!(notes.contains("child process"), has_child, "{case}: {notes}");
    }

    fn can_prompt(&self) {
        let (mut ours, mut theirs) = (0, 0);
        // SAFETY: `openpty` gives two new descriptors, which these files then own.
        let (mut keyboard, terminal) = unsafe {
            assert_eq!(libc::openpty(&mut ours, &mut theirs, null_mut(), null(), null()), 0);
            (File::from_raw_fd(ours), File::from_raw_fd(theirs))
        };
        keyboard.write_all(b"yes\n").unwrap();
        let mut command = self.command("profile --time-limit 60", "prompt");
        // SAFETY: both are plain system calls that take no lock and allocate nothing, so they may
        // run between `fork` and `exec`.
        unsafe {
            command.pre_exec(move || {
                libc::setsid();
                libc::ioctl(terminal.as_raw_fd(), libc::TIOCSCTTY, 0);
                Ok(())
            });
        }
        let (notes, error) = self.profile("prompt", &mut command);
        assert!(error.is_empty() && !notes.contains("was stopped"), "{error}: {notes}");
    }

    fn can_read_an_endless_pipe(&self) {
        let mut endless = Command::new("yes").stdout(Stdio::piped()).spawn().unwrap();
        let mut command = self.command("compare --runs 1 --time-limit 0.5", "drink");
        let report: Value =
            serde_json::from_str(&stdout_of(command.stdin(endless.stdout.take().unwrap())))
                .unwrap();
        endless.kill().and_then(|()| endless.wait()).unwrap();
        assert!(report["rows"][1]["growths"].as_u64() >= Some(GROWTHS), "{report}");
    }
}

fn every_ending(builder: &'static str) {
    let endings = Endings { project: Project::from_folder("endings"), builder };
    let abrupt = ["_exit", "exec", "kill", "segfault", "abort", "main-first", "exit-in-handler"];
    let others = ["setuid", "descriptors", "threads", "fork", "daemon", "again", "fork-in-handler"];
    abrupt.iter().chain(&others).for_each(|case| endings.ends_as_under_cargo(case));

    let (notes, error) = endings.run("recursion");
    assert!(error.is_empty() || notes.contains("recursion in tail position"), "{error}: {notes}");
    endings.can_prompt();
    endings.can_read_an_endless_pipe();

    let output = endings.command("compare --runs 1", "kill").output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(report["rows"][1]["growths"].as_u64() >= Some(GROWTHS), "{report}");
}

#[test]
#[ignore = "it is slow"]
fn every_ending_of_a_swap_keeps_its_figures() {
    every_ending(SWAP);
}

#[test]
#[ignore = "it builds std"]
fn every_ending_of_a_whole_program_keeps_its_figures() {
    every_ending("--whole-program ");
}
