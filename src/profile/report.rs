//! The profiler's findings, as text and as CSV.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::cmp::Reverse;
use std::io;
use std::path::Path;

/// What one source line did to vectors of one element type.
///
/// The lengths, the unused capacity and the advice cover every vector that grew here, over its whole
/// life. A vector that grew on two lines is thus in both rows; its growths and copies are in one.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "cli", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Site {
    /// Empty if the build had no line tables.
    pub file: String,
    /// From 1, or 0 if the compiler kept none.
    pub line: u32,
    /// As in the counters.
    pub growths: u64,
    /// As in the counters.
    pub go_copied_bytes: u64,
    /// This row's part of all copying, from 0 to 1.
    pub copied_share: f64,
    /// The line's text, without its indentation.
    pub source: String,
    /// The element's type.
    pub element_type: String,
    /// The element's size in bytes.
    pub element_size: usize,
    /// How many vectors grew here.
    pub vectors: u64,
    /// Those of them that were never dropped. Their capacity stands in for their length.
    pub vectors_alive_at_exit: u64,
    /// The median of the greatest length that each vector reached.
    pub median_len: usize,
    /// Its 90th percentile.
    pub p90_len: usize,
    /// Its maximum.
    pub max_len: usize,
    /// The capacity that these vectors never used.
    pub never_used_bytes: u64,
    /// The capacity to start them with. `None` if nothing is copied, or if the lengths vary too much.
    pub advised_capacity: Option<usize>,
    /// The copying that the advice saves.
    pub saved_bytes: Option<i64>,
    /// What the advice adds to the vectors' final capacities, all together. It can be negative.
    pub added_bytes: Option<i64>,
}

impl Site {
    /// The text of a line of `file`, or nothing if it cannot be read.
    pub fn source_at(file: &Path, line: u32) -> String {
        let text = std::fs::read_to_string(file).unwrap_or_default();
        let found = line.checked_sub(1).and_then(|index| text.lines().nth(index as usize));
        found.unwrap_or_default().trim_start_matches('\u{feff}').trim().into()
    }

    fn columns(&self) -> [(&'static str, String); 17] {
        fn optional(value: Option<impl ToString>) -> String {
            value.map(|value| value.to_string()).unwrap_or_default()
        }
        [
            ("file", as_cell(&self.file)),
            ("line", self.line.to_string()),
            ("growths", self.growths.to_string()),
            ("go_copied_bytes", self.go_copied_bytes.to_string()),
            ("copied_share", self.copied_share.to_string()),
            ("source", as_cell(&self.source)),
            ("element_type", self.element_type.clone()),
            ("element_size", self.element_size.to_string()),
            ("vectors", self.vectors.to_string()),
            ("vectors_alive_at_exit", self.vectors_alive_at_exit.to_string()),
            ("median_len", self.median_len.to_string()),
            ("p90_len", self.p90_len.to_string()),
            ("max_len", self.max_len.to_string()),
            ("never_used_bytes", self.never_used_bytes.to_string()),
            ("advised_capacity", optional(self.advised_capacity)),
            ("saved_bytes", optional(self.saved_bytes)),
            ("added_bytes", optional(self.added_bytes)),
        ]
    }

    fn advice(&self) -> String {
        match (self.advised_capacity, self.saved_bytes, self.added_bytes) {
            (Some(capacity), Some(saved), Some(added)) => format!(
                "start with a capacity of {capacity}: saves {saved} bytes of copying, and {} {} bytes of capacity",
                if added < 0 { "frees" } else { "adds" },
                added.unsigned_abs()
            ),
            _ if self.go_copied_bytes == 0 => "none needed: nothing is copied".into(),
            _ => "reserving will not help: the lengths vary too much".into(),
        }
    }

    fn to_text(&self, rank: usize) -> String {
        let place = match self.file.as_str() {
            "" => "an unknown line (the build needs line tables: debug = 1)".into(),
            file => format!("{}:{}", printable(file), self.line),
        };
        let alive = match self.vectors_alive_at_exit {
            0 => String::new(),
            count => format!(" ({count} alive at exit, taken as full)"),
        };
        let Self { element_type, element_size, median_len, p90_len, max_len, .. } = self;
        let details = [
            ("source", printable(&self.source)),
            (
                "copied",
                format!("{} bytes, {:.1}%", self.go_copied_bytes, 100.0 * self.copied_share),
            ),
            ("element", format!("{element_type}, {element_size} bytes")),
            ("vectors", format!("{}{alive}, in {} growths", self.vectors, self.growths)),
            (
                "lengths",
                format!("median {median_len}, 90th percentile {p90_len}, largest {max_len}"),
            ),
            ("unused", format!("{} bytes", self.never_used_bytes)),
            ("advice", self.advice()),
        ];
        let details = details.map(|(name, text)| format!("   {name:<8} {text}\n"));
        format!("\n{rank}. {place}\n{}", details.concat())
    }
}

/// A spreadsheet would run a cell that starts like a formula.
fn as_cell(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.into() }
}

/// A terminal would obey control characters.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Every [`Site`] of a run, the most copied first.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "cli", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Report {
    /// Of all sites.
    pub growths: u64,
    /// Of all sites.
    pub go_copied_bytes: u64,
    /// The rows.
    pub sites: Vec<Site>,
}

impl Report {
    /// How many rows the text shows unless told otherwise.
    pub const TOP: usize = 5;

    /// Ranks the sites and works out their shares.
    pub fn new(mut sites: Vec<Site>) -> Self {
        let growths = sites.iter().map(|site| site.growths).sum();
        let go_copied_bytes: u64 = sites.iter().map(|site| site.go_copied_bytes).sum();
        sites.sort_by_key(|site| Reverse((site.go_copied_bytes, site.growths)));
        for site in &mut sites {
            site.copied_share = site.go_copied_bytes as f64 / go_copied_bytes.max(1) as f64;
        }
        Self { growths, go_copied_bytes, sites }
    }

    /// The totals and the first `top` rows.
    pub fn to_text(&self, top: usize) -> String {
        let Self { growths, go_copied_bytes, sites } = self;
        let mut text = format!(
            "Go would copy {go_copied_bytes} bytes in {growths} growths. The top {} of {} sites:\n",
            top.min(sites.len()),
            sites.len()
        );
        text.extend(sites.iter().take(top).zip(1..).map(|(site, rank)| site.to_text(rank)));
        text
    }

    /// Every row, under the names of [`Site`]'s fields. It is empty if there is none.
    ///
    /// # Errors
    /// Those of the CSV writer.
    pub fn to_csv(&self) -> io::Result<String> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        if let Some(first) = self.sites.first() {
            writer.write_record(first.columns().map(|(name, _)| name))?;
        }
        for site in &self.sites {
            writer.write_record(site.columns().map(|(_, value)| value))?;
        }
        String::from_utf8(writer.into_inner().map_err(|error| error.into_error())?)
            .map_err(io::Error::other)
    }
}
