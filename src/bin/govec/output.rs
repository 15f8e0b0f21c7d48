//! The forms of a report.

use serde::Serialize;

use crate::Outcome;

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
