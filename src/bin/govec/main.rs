//! The `govec` command.

mod commands;
mod experiment;
mod paper;
mod project;
mod swapped;
mod terminal;
mod whole_program;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use clap::error::{ContextKind, ContextValue};
use govec::policy::ParsePolicyError;

use self::commands::{compare, profile, swap};
use self::paper::{explain, plot, trace};
use self::terminal::interrupt::Interrupted;
use self::terminal::output::{one_line, print};

// The exit statuses.
const FAILED: u8 = 1;
/// clap ends with this status too.
const BAD_ARGUMENT: u8 = 2;
/// `profile` found the program worse than its baseline.
const WORSE: u8 = 3;
const INTERRUPTED: u8 = 130;

/// Shows what Go's growth would do to a Rust program, and how Go grows a slice
#[derive(Parser)]
#[command(name = "govec", version)]
enum Command {
    /// Run a Cargo project under several growth policies, and compare them with std's Vec
    Compare(compare::Arguments),
    /// Show which lines cause a Cargo project's allocator calls and peak memory
    Profile(profile::Arguments),
    /// Write a copy of a Cargo project in which Vec is GoVec
    Swap(swap::Arguments),
    /// Show each step by which Go finds the new capacity for one append
    Explain(explain::Arguments),
    /// List each growth of a slice up to a given length, and compare policies
    Trace(trace::Arguments),
    /// Draw growth factor against capacity, before and after rounding, as two SVG files
    Plot(plot::Arguments),
    #[command(hide = true)]
    Stopwatch(experiment::stopwatch::Arguments),
}

fn main() -> ExitCode {
    if let Some(status) = project::stand_in::run() {
        return status;
    }
    let command = Command::try_parse().unwrap_or_else(|error| escaped(error).exit());
    let outcome = match command {
        Command::Compare(arguments) => arguments.run(),
        Command::Profile(arguments) => arguments.run(),
        Command::Swap(arguments) => arguments.run(),
        Command::Explain(arguments) => arguments.run(),
        Command::Trace(arguments) => arguments.run(),
        Command::Plot(arguments) => arguments.run(),
        Command::Stopwatch(arguments) => arguments.run(),
    };
    match outcome.and_then(|text| print(&text)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.is::<ParsePolicyError>() => fail(&error.to_string(), BAD_ARGUMENT),
        Err(error) if error.is::<profile::Worse>() => fail(&error.to_string(), WORSE),
        Err(error) if error.is::<Interrupted>() => fail(&error.to_string(), INTERRUPTED),
        Err(error) => fail(&format!("{error:#}"), FAILED),
    }
}

/// clap quotes a bad argument as it was typed, and a terminal would obey its control characters.
fn escaped(mut error: clap::Error) -> clap::Error {
    for kind in [ContextKind::InvalidValue, ContextKind::InvalidArg, ContextKind::InvalidSubcommand]
    {
        if let Some(typed) = error.get(kind).map(ToString::to_string)
            && typed.contains(char::is_control)
        {
            error.insert(kind, ContextValue::String(typed.escape_debug().to_string()));
            // clap's tips quote the argument too.
            error.insert(ContextKind::Suggested, ContextValue::None);
        }
    }
    error
}

/// Prints an error. What follows the first blank line in `text` is detail, such as the compiler's
/// own output. The detail is printed first, so that the cause is the last line.
fn fail(text: &str, code: u8) -> ExitCode {
    let (cause, detail) = text.split_once("\n\n").unwrap_or((text, ""));
    for line in detail.lines() {
        let _ = writeln!(io::stderr(), "{}", line.replace(char::is_control, " "));
    }
    let _ = writeln!(io::stderr(), "error: {}", one_line(cause));
    ExitCode::from(code)
}
