//! The formats of a report, and how reports and errors are printed.

use std::io::{self, Write};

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
pub fn to_csv<Row: Serialize + Default>(rows: &[Row]) -> Outcome {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.iter()
        .chain(rows.is_empty().then_some(&Row::default()))
        .try_for_each(|row| writer.serialize(row))?;
    let text = String::from_utf8(writer.into_inner()?)?;
    Ok(if rows.is_empty() { text.split_inclusive('\n').take(1).collect() } else { text })
}

/// Puts text from the user or their program on one line, without control characters that a terminal
/// would obey.
pub fn printable(text: &str) -> String {
    Vec::from_iter(text.split(char::is_control).map(str::trim).filter(|part| !part.is_empty()))
        .join(" ")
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

/// Writes a chart, and any folder that is missing above it.
pub fn write_file(path: &std::path::Path, text: &str) -> anyhow::Result<()> {
    let written = std::fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| std::fs::write(path, text));
    anyhow::Context::with_context(written, || format!("cannot write {}", path.display()))
}

/// An error message that ends in a list. A long list goes after a blank line, so that `main` prints
/// it as detail above the cause.
pub fn with_list(cause: &str, items: &[impl std::borrow::Borrow<str>]) -> String {
    match items.join(", ") {
        short if short.len() <= 80 => format!("{cause} {short}"),
        _ => format!("{cause} those listed above\n\n  {}", items.join("\n  ")),
    }
}
