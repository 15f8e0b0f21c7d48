//! What criterion's command line asks for. A `Criterion` does not tell.

use std::env;

/// Whether criterion runs benchmarks for their times, and not to list or test them.
pub(super) fn measures() -> bool {
    has("--bench") && !has("--test") && !has("--list")
}

/// Whether criterion takes only a few samples, as it does for `--quick`.
pub(super) fn samples_quickly() -> bool {
    measures() && has("--quick") && !has("--profile-time")
}

fn has(flag: &str) -> bool {
    env::args_os().any(|argument| argument.to_string_lossy().split('=').next() == Some(flag))
}
