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
