//! The forms of a report.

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

/// The rows under the names of their fields, which stand even if there is no row.
pub fn to_csv<Row: Serialize + Default>(rows: &[Row]) -> Outcome {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.iter()
        .chain(rows.is_empty().then_some(&Row::default()))
        .try_for_each(|row| writer.serialize(row))?;
    let text = String::from_utf8(writer.into_inner()?)?;
    Ok(if rows.is_empty() { text.split_inclusive('\n').take(1).collect() } else { text })
}

/// Text of the user's on one line, without what a terminal would obey.
pub fn printable(text: &str) -> String {
    Vec::from_iter(text.split(char::is_control).map(str::trim).filter(|part| !part.is_empty()))
        .join(" ")
}

pub fn print(text: &str) -> anyhow::Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            anyhow::bail!("cannot write the output: {error}")
        }
        _ => Ok(()),
    }
}

/// A report that is worth having even if something failed. The command then fails after printing it.
pub fn despite(failure: Option<anyhow::Error>, report: String) -> Outcome {
    match failure {
        Some(failure) => print(&report).and(Err(failure)),
        None => Ok(report),
    }
}
