//! Sets the environment of a test target that is counted, so that its figures depend on the tests
//! and not on the machine or the shell.

use std::ffi::OsString;
use std::process::Command;

use crate::project::stand_in::Launch;

/// The report's note if [`prepare_for_counting`] has chosen the number of threads.
pub const ONE_AT_A_TIME: &str =
    "The counts are made with RUST_TEST_THREADS=1, so that a test harness runs one test at a time.";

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
    // though its output goes to a file.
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
