//! Reads the environment variable `GOVEC_POLICY`, and ends the process if it names no policy.

use std::path::Path;

use crate::policy::Named;
use crate::system::{environment, variables};

/// Returns the built-in policy that the variable names, and `None`. If the variable names one of
/// `files`, it returns the default built-in policy and the file's index. `Runtime` follows that
/// default if the file's policy calls `Runtime`.
///
/// An unset or empty variable stands for the name in `default`, and if that is empty too, for Go
/// 1.22.
#[cold]
pub(super) fn read(files: &[&str], default: &str) -> (Named, Option<usize>) {
    let Ok(value) = variables::get("GOVEC_POLICY") else {
        let _ = environment::write_to_stderr(
            b"error: GOVEC_POLICY cannot be read, because reading it calls the global allocator, \
            which grows a vector with the policy `Runtime`. Give that vector a fixed policy.\n",
        );
        // An exit would run destructors, which may wait for a lock that the allocator holds.
        std::process::abort()
    };
    let value = value.as_ref().map(|value| value.as_os_str().to_str().unwrap_or("\u{fffd}"));
    let name = value.map(str::trim).filter(|name| !name.is_empty()).unwrap_or(default);
    let index = (files.iter().position(|file| *file == name))
        .or_else(|| files.iter().position(|file| Path::new(file).ends_with(name)));
    if index.is_some() || name.is_empty() {
        return (Named::default(), index);
    }
    // A bad name ends the process. The program could catch a panic, and go on with a policy that
    // nobody chose.
    match Named::parse_without_allocating(name) {
        Ok(policy) => (policy, None),
        Err(error) if files.is_empty() => {
            environment::exit_with(2, format_args!("error: GOVEC_POLICY: {error}\n"))
        }
        Err(error) => environment::exit_with(
            2,
            format_args!("error: GOVEC_POLICY: {error}, or one of the files {files:?}\n"),
        ),
    }
}
