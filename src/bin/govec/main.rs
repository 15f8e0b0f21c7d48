//! The `govec` command: a front for `govec::simulate`.

mod explain;
mod input;
mod plot;
mod trace;

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use clap::error::ErrorKind;

/// What a command prints, or why it cannot.
type Outcome = Result<String, Box<dyn Error>>;

/// Works out how Go grows a slice, without allocating it
#[derive(Parser)]
#[command(name = "govec", version)]
enum Command {
    /// Show each step of one append
    Explain(explain::Arguments),
    /// List each growth on the way to a length, and compare policies
    Trace(trace::Arguments),
    /// Draw growth factor against capacity, before and after rounding, as two SVG files
    Plot(plot::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Command::try_parse() {
        Ok(Command::Explain(arguments)) => arguments.run(),
        Ok(Command::Trace(arguments)) => arguments.run(),
        Ok(Command::Plot(arguments)) => arguments.run(),
        Err(error)
            if matches!(error.kind(), ErrorKind::ValueValidation | ErrorKind::InvalidValue) =>
        {
            // The cause is clap's first paragraph. Advice to try `--help` follows it.
            let text = error.to_string();
            let cause = text.rsplit_once("\n\n").map_or(&*text, |(cause, _)| cause);
            return fail(cause.trim_start_matches("error: "), 2);
        }
        Err(error) => error.exit(),
    };
    match outcome.map(|text| io::stdout().write_all(text.as_bytes())) {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Ok(Err(error)) => fail(&format!("cannot write the output: {error}"), 1),
        Err(error) => fail(&error.to_string(), 1),
    }
}

/// Prints one line, whatever text of the user's the cause quotes.
fn fail(cause: &str, code: u8) -> ExitCode {
    let lines: Vec<_> =
        cause.split(char::is_control).map(str::trim).filter(|line| !line.is_empty()).collect();
    let _ = writeln!(io::stderr(), "error: {}", lines.join(" "));
    ExitCode::from(code)
}
