//! A build in which every call keeps its own source line.
//!
//! The optimiser merges equal calls and equal functions, and turns a last call into a jump that
//! leaves no frame. Each would charge a growth to the wrong line. The flags against that go through
//! this program as Cargo's `RUSTC_WRAPPER`, since `RUSTFLAGS` would replace the project's own.

use std::env;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

/// Holds the flags, and tells this program that it is the wrapper.
const FLAGS: &str = "GOVEC_RUSTC_FLAGS";

const LLVM_OPTIONS: [(&str, &str); 4] = [
    ("simplifycfg-hoist-common", "false"),
    ("simplifycfg-sink-common", "false"),
    ("enable-tail-merge", "false"),
    ("opt-disable", "tailcallelim"),
];

pub fn configure(cargo: &mut Command) -> Result<()> {
    // LLVM refuses an option that it does not know, and promises none.
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc
        .arg("-Cllvm-args=--help-list-hidden")
        .current_dir(cargo.get_current_dir().unwrap_or(".".as_ref()));
    let help =
        String::from_utf8_lossy(&rustc.output().context("cannot run rustc")?.stdout).into_owned();
    let is_known = |name| help.split([' ', '=']).any(|word| word.strip_prefix("--") == Some(name));
    let options = LLVM_OPTIONS.into_iter().filter(|(name, _)| is_known(*name));
    let flags = options.map(|(name, value)| format!("-Cllvm-args=--{name}={value}"));
    cargo.env("RUSTC_WRAPPER", env::current_exe()?).env(FLAGS, Vec::from_iter(flags).join(" "));
    // Functions are merged from level 2 on. The profiler's own code has no lines to keep.
    for setting in
        ["opt-level=1", "debug=1", "strip=false", "lto=false", "package.govec.opt-level=3"]
    {
        cargo.arg(format!("--config=profile.release.{setting}"));
    }
    Ok(())
}

/// Runs the compiler, if this process is the wrapper.
pub fn wrap_rustc() -> Option<ExitCode> {
    let (flags, mut arguments) = (env::var(FLAGS).ok()?, env::args_os().skip(1));
    let status =
        Command::new(arguments.next()?).args(arguments).args(flags.split_whitespace()).status();
    Some(if status.is_ok_and(|status| status.success()) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
