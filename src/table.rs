//! A table in Markdown, for the benchmarks and the command.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use comfy_table::{CellAlignment, Table, presets};

/// The first line is the heading, and all columns but the first are aligned right.
pub fn to_table(lines: impl IntoIterator<Item = Vec<String>>) -> String {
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
