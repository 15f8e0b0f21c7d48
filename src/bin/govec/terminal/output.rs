//! The formats of a report, and how reports and errors are printed.

use std::io::{self, Write};

use govec::display::printable;
use serde::Serialize;

/// What a command prints, or why it cannot.
pub type Outcome = anyhow::Result<String>;

#[derive(clap::ValueEnum, Clone, Copy, Default)]
pub enum TextOrJson {
    #[default]
    #[value(alias = "table")]
    Text,
    Json,
}

#[derive(clap::ValueEnum, Clone, Copy, Default)]
pub enum Format {
    #[default]
    #[value(alias = "text")]
    Table,
    Csv,
    Json,
}

pub fn to_json(report: &impl Serialize) -> Outcome {
    Ok(serde_json::to_string_pretty(report)? + "\n")
}

/// CSV with the field names as its header. The header is written even if there are no rows.
pub fn to_csv<Row: Serialize + Default>(rows: Vec<&Row>) -> Outcome {
    if rows.is_empty() {
        return Ok(to_csv(vec![&Row::default()])?.split_inclusive('\n').take(1).collect());
    }
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.iter().try_for_each(|row| writer.serialize(row))?;
    Ok(String::from_utf8(writer.into_inner()?)?)
}

/// Joins the lines of a message, and makes it [`printable`].
pub fn one_line(text: &str) -> String {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    printable(&Vec::from_iter(lines).join(" "))
}

/// An error's cause on one line, without the detail that follows its first blank line.
pub fn cause_of(error: &anyhow::Error) -> String {
    one_line(format!("{error:#}").split("\n\n").next().unwrap_or_default())
}

/// Writes to standard output. A closed pipe, as under `| head`, is not an error.
pub fn print(text: &str) -> anyhow::Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            anyhow::bail!("cannot write the output: {error}")
        }
        _ => Ok(()),
    }
}

/// Returns the report. If there is a `failure`, it prints the report and returns the failure
/// instead.
pub fn print_then_fail(failure: Option<anyhow::Error>, report: String) -> Outcome {
    match failure {
        Some(failure) => print(&report).and(Err(failure)),
        None => Ok(report),
    }
}

/// An error message that ends in a list. A long list goes after a blank line, so that `main` prints
/// it as detail above the cause.
pub fn with_list(cause: &str, items: &[impl std::borrow::Borrow<str>]) -> String {
    match items.join(", ") {
        short if short.len() <= 80 => format!("{cause} {short}"),
        _ => format!("{cause} those listed above\n\n  {}", items.join("\n  ")),
    }
}
