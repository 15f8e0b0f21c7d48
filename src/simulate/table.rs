//! A trace as text.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use super::Trace;

const HEADINGS: [&str; 5] = ["length", "capacity", "new capacity", "factor", "bytes copied"];

/// A Markdown table with a row for each growth that is still to come.
///
/// ```
/// use govec::policy::Java;
/// use govec::simulate::{Element, Rule};
///
/// let trace = Rule::of::<Java>().trace(Element { size: 8, has_pointers: false }, 20)?;
/// assert_eq!(trace.to_string(), "\
/// | length | capacity | new capacity | factor | bytes copied |
/// |--------|----------|--------------|--------|--------------|
/// |      0 |        0 |           10 |      - |            0 |
/// |     10 |       10 |           15 |  1.500 |           80 |
/// |     15 |       15 |           22 |  1.467 |          120 |");
/// # Ok::<(), govec::simulate::Error>(())
/// ```
impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = Vec::from_iter(self.clone().map(|step| {
            [
                step.len.to_string(),
                step.capacity.to_string(),
                step.new_capacity.to_string(),
                step.factor().map_or("-".into(), |factor| format!("{factor:.3}")),
                self.slice().bytes(step.len).to_string(),
            ]
        }));
        let widths: [usize; 5] = core::array::from_fn(|column| {
            rows.iter().map(|row| row[column].len()).fold(HEADINGS[column].len(), usize::max)
        });
        let line = |cells: [String; 5]| {
            let padded = cells.iter().zip(widths).map(|(cell, width)| format!(" {cell:>width$} |"));
            String::from_iter(padded)
        };
        writeln!(f, "|{}", line(HEADINGS.map(String::from)))?;
        write!(f, "|{}|", widths.map(|width| "-".repeat(width + 2)).join("|"))?;
        rows.into_iter().try_for_each(|row| write!(f, "\n|{}", line(row)))
    }
}
