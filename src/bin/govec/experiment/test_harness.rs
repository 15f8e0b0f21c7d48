//! What the command knows of Rust's test harness: the environment in which a test target's figures
//! depend on the tests and not on the machine or the shell, and what the harness prints.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::process::Command;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::capture::Sink;
use crate::project::stand_in::Launch;

/// Changes the environment of `command`, which has that of `launch` so far. `arguments` are the
/// user's arguments for the program. Returns whether it has asked for one test at a time.
pub fn prepare_for_counting(
    command: &mut Command,
    launch: &Launch,
    arguments: &[OsString],
) -> bool {
    let variable = |wanted: &str| {
        launch.environment.iter().find(|(name, _)| name == wanted).map(|(_, value)| value)
    };
    // The harness parses the terminal's description, which takes hundreds of allocations, even
    // though its output goes to a pipe.
    command.env_remove("TERM");
    // A test that is meant to panic would print a backtrace that nobody sees, which takes megabytes.
    // The second variable keeps the user's choice for the backtraces that a test captures itself.
    if let Some(choice) = variable("RUST_BACKTRACE") {
        command.env_remove("RUST_BACKTRACE");
        command.env("RUST_LIB_BACKTRACE", variable("RUST_LIB_BACKTRACE").unwrap_or(choice));
    }
    // Tests that run side by side add to each other's peak, which would then depend on chance and
    // on the number of cores.
    let has_user_chosen = variable("RUST_TEST_THREADS").is_some()
        || arguments.iter().any(|word| word.as_encoded_bytes().starts_with(b"--test-threads"));
    if !has_user_chosen {
        command.env("RUST_TEST_THREADS", "1");
    }
    !has_user_chosen
}

/// Which tests a harness says that it has run. Ignored tests are not among them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestsRun {
    pub count: u64,
    /// The tests' names. `None` unless the output names exactly `count`
    /// tests: `--quiet` names none, and under `--nocapture` a test can print into the harness's lines.
    pub names: Option<BTreeSet<String>>,
}

/// Reads a test target's standard output line by line.
#[derive(Default)]
pub struct TestLog {
    unfinished_line: Vec<u8>,
    /// A harness prints its results in any order, and then the time that they took. So this hash
    /// ignores the order of the lines, and the line with the time.
    hash: u64,
    /// The count in the harness's closing line.
    counted: Option<u64>,
    names: BTreeSet<String>,
}

impl Sink for TestLog {
    fn add(&mut self, mut bytes: &[u8]) {
        /// A longer line counts as several.
        const MAX_LINE: usize = 1 << 20;
        while !bytes.is_empty() {
            let fitting = &bytes[..bytes.len().min(MAX_LINE - self.unfinished_line.len())];
            let piece = fitting.lines_with_terminator().next().unwrap_or_default();
            self.unfinished_line.extend(piece);
            bytes = &bytes[piece.len()..];
            if piece.ends_with(b"\n") || self.unfinished_line.len() == MAX_LINE {
                self.end_line();
            }
        }
    }
}

impl TestLog {
    /// The hash of the output, and the tests that ran. Those are `None` if no harness has counted
    /// them, as with `harness = false` or after a crash.
    pub fn finish(mut self) -> (u64, Option<TestsRun>) {
        self.end_line();
        let names = |count| (count == self.names.len() as u64).then_some(self.names);
        (self.hash, self.counted.map(|count| TestsRun { count, names: names(count) }))
    }

    fn end_line(&mut self) {
        // These bound the memory, whatever a test prints.
        const MAX_NAMES: usize = 100_000;
        const MAX_NAME_BYTES: usize = 1000;
        let line = &self.unfinished_line;
        if let Some(totals) = line.strip_prefix(b"test result:") {
            // A test may start a harness too, but the target's own closes last.
            self.counted = count_in(&totals.to_str_lossy()).or(self.counted);
        } else {
            self.hash = self.hash.wrapping_add(xxh3_64(line));
            if let Some((name, outcome)) =
                line.strip_prefix(b"test ").and_then(|rest| rest.split_once_str(" ... "))
                && !outcome.starts_with(b"ignored")
                && name.len() <= MAX_NAME_BYTES
                && self.names.len() < MAX_NAMES
            {
                self.names.insert(name.trim_ascii().to_str_lossy().into());
            }
        }
        self.unfinished_line.clear();
    }
}

/// How many tests ran, by a text such as "ok. 2 passed; 0 failed; 1 ignored; 0 measured; ...".
fn count_in(totals: &str) -> Option<u64> {
    let before = |word| totals.split_once(word)?.0.rsplit(' ').next()?.parse::<u32>().ok();
    [" passed;", " failed;", " measured;"].into_iter().map(|word| before(word).map(u64::from)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tests_in(text: &str) -> Option<TestsRun> {
        let mut log = TestLog::default();
        log.add(text.as_bytes());
        log.finish().1
    }

    #[test]
    fn the_tests_that_ran_are_known_as_far_as_the_harness_tells() {
        let after = |lines: &str| {
            let totals = "FAILED. 1 passed; 1 failed; 1 ignored; 0 measured; 7 filtered out";
            tests_in(&format!("\nrunning 3 tests\n{lines}\n\ntest result: {totals}\n")).unwrap()
        };
        let usual = after("test a ... ok\ntest b ... FAILED\ntest c ... ignored, it is slow");
        assert!(usual.count == 2 && usual.names.is_some());
        assert_eq!(after("test b ... printed\nFAILED\ntest a ... ok"), usual);
        assert_ne!(after("test a ... ok\ntest c ... FAILED"), usual);
        for unnamed in [".Fi", "printedtest a ... ok\ntest b ... FAILED"] {
            assert_eq!(after(unnamed), TestsRun { count: 2, names: None });
        }
        assert_eq!(tests_in("test a ... ok\ntest result: fine\n"), None);
    }
}
