//! Numbers and tables as text, for the benchmarks, the profile and the command.

use alloc::format;
use alloc::string::{String, ToString};

/// A number of bytes in binary units, such as `2.1 MiB`.
pub fn size(bytes: u64) -> String {
    bytesize::ByteSize(bytes).to_string()
}

/// The count and its noun, which takes an `s` unless the count is 1.
pub fn counted<N: core::fmt::Display + PartialEq + From<u8>>(count: N, noun: &str) -> String {
    format!("{count} {noun}{}", if count == N::from(1) { "" } else { "s" })
}

/// The part's share of the whole, such as `12.5%`.
pub fn percent(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

/// A time such as `23ns` or `5.7µs`.
pub fn nanoseconds(nanos: f64) -> String {
    // A `Duration` has only whole nanoseconds.
    let digits = usize::from(nanos >= 1000.0);
    format!("{:.digits$?}", core::time::Duration::from_secs_f64(nanos / 1e9))
}

/// A ratio such as `1.34`, with more digits if it is tiny, or `-` if there is none.
pub fn ratio(value: Option<f64>) -> String {
    value.map_or("-".into(), |value| format!("{value:.*}", if value < 0.01 { 4 } else { 2 }))
}

/// The geometric mean, if there are any values.
pub fn geometric_mean(values: &[f64]) -> Option<f64> {
    let log_sum = values.iter().map(|value| value.ln()).reduce(|sum, log| sum + log)?;
    Some((log_sum / values.len() as f64).exp())
}

/// A user's text on one line, with escapes for what a terminal would obey and XML forbids.
pub fn printable(text: &str) -> String {
    let escape = |letter: char| {
        if letter.is_control() { letter.escape_debug().to_string() } else { letter.to_string() }
    };
    text.chars().map(escape).collect()
}

/// A user's text as one cell of a [table](to_table).
pub fn cell(text: &str) -> String {
    printable(text).replace('|', "\\|")
}

/// A table in Markdown. The first line is the heading, and all columns but the first are aligned right.
#[cfg(any(feature = "bench", feature = "cli"))]
pub fn to_table(lines: impl IntoIterator<Item = alloc::vec::Vec<String>>) -> String {
    use comfy_table::{CellAlignment, Table, presets};

    let (mut table, mut lines) = (Table::new(), lines.into_iter());
    table
        .load_preset(presets::ASCII_MARKDOWN)
        .set_header(lines.next().unwrap_or_default())
        .add_rows(lines);
    table
        .column_iter_mut()
        .skip(1)
        .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    format!("{table}\n")
}
