//! The profile of a run, as a value and as CSV.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::cmp::Reverse;
use std::io;
use std::path::Path;

use super::cures::Program;
use super::places::{self, Source, Texts, commonest};
use super::recording::Recording;
use super::text::size;
use super::{Finding, findings, sites};
use crate::policy::{Cause, Named};
use crate::recorder::sums::Fate;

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
    /// The growths, and the reallocations that shrank a vector which began here.
    #[cfg_attr(feature = "cli", serde(default))]
    pub calls: u64,
    /// The growths of a block that existed.
    #[cfg_attr(feature = "cli", serde(default))]
    pub reallocations: u64,
    /// What the vectors that began here held at the program's peak.
    #[cfg_attr(feature = "cli", serde(default))]
    pub peak_bytes: u64,
    /// The place in std or a dependency where most of the growths happened, or nothing.
    #[cfg_attr(feature = "cli", serde(default))]
    pub inside: String,
    /// Whether the swap changes what std would do here, so that there is no advice.
    #[cfg_attr(feature = "cli", serde(skip))]
    pub(super) is_unlike_std: bool,
    /// Whether the policy was replayed, so that more capacities than the greatest length were tried.
    #[cfg_attr(feature = "cli", serde(skip))]
    pub(super) is_replayed: bool,
}

impl Site {
    /// The text of a line of `file`, or nothing if it cannot be read.
    pub fn source_at(file: &Path, line: u32) -> String {
        let index = (line as usize).wrapping_sub(1);
        places::lines_of(file).into_iter().nth(index).unwrap_or_default()
    }

    fn columns(&self) -> [(&'static str, String); 21] {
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
            ("calls", self.calls.to_string()),
            ("reallocations", self.reallocations.to_string()),
            ("peak_bytes", self.peak_bytes.to_string()),
            ("inside", as_cell(&self.inside)),
        ]
    }
}

/// A spreadsheet would run a cell that starts like a formula.
fn as_cell(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.into() }
}

/// What is worth changing in a run, and every [`Site`] of it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "cli", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Report {
    /// Of all sites.
    pub growths: u64,
    /// Of all sites.
    pub go_copied_bytes: u64,
    /// The rows, the most copied first.
    pub sites: Vec<Site>,
    /// The allocations and reallocations of vectors.
    pub calls: u64,
    /// The growths of a block that existed.
    pub reallocations: u64,
    /// The most capacity that vectors ever held.
    pub peak_bytes: u64,
    /// The allocations and reallocations of all blocks, if the global allocator was watched.
    pub heap_calls: Option<u64>,
    /// The most bytes that it had handed out.
    pub heap_peak_bytes: Option<u64>,
    /// The best first.
    pub findings: Vec<Finding>,
    /// The policy under which the figures hold. Empty if it has no name.
    pub policy: String,
    /// What the report did not see.
    pub notes: Vec<String>,
    /// The live capacity and the live length in bytes, at even steps of the run's events.
    #[cfg_attr(feature = "cli", serde(skip))]
    pub levels: Vec<[u64; 2]>,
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
        Self {
            growths,
            go_copied_bytes,
            calls: sites.iter().map(|site| site.calls).sum(),
            reallocations: sites.iter().map(|site| site.reallocations).sum(),
            peak_bytes: sites.iter().map(|site| site.peak_bytes).sum(),
            sites,
            heap_calls: None,
            heap_peak_bytes: None,
            findings: Vec::new(),
            policy: String::new(),
            notes: Vec::new(),
            levels: Vec::new(),
        }
    }

    /// Makes the report of a recording, while the program's files are still in place. `locate` says
    /// whose each source file is, and `policy` is the one that the program was given, if any.
    #[doc(hidden)]
    pub fn of(
        recording: &Recording,
        locate: &dyn Fn(&Path) -> Option<Source>,
        policy: Option<Named>,
    ) -> Self {
        let (places, mut texts) = (places::find(recording, locate), Texts::default());
        let mut report = Self::new(sites::of(recording, &places, &mut texts));
        let asked = recording.callers.iter().filter_map(|caller| match caller.cause {
            Cause::Policy(policy) => Some((policy.map(Named::to_bits), caller.growths.count)),
            Cause::Exact => None,
        });
        let policy = policy.or_else(|| Named::from_bits(commonest(asked, 1).pop()??));
        report.policy = policy.map(|policy| policy.to_string()).unwrap_or_default();
        report.peak_bytes = recording.counters.peak_bytes;
        let program = Program { calls: report.calls, peak_bytes: report.peak_bytes, policy };
        report.findings = findings::of(recording, &places, &program, &mut texts);

        let unfinished = recording.groups.iter().filter(|group| group.fate == Fate::Unfinished);
        let unknown: u64 = unfinished.map(|group| group.at_peak.capacity).sum();
        let notes = [
            (recording.is_coarse, "This report is incomplete: the recorder reached a limit, and left out some callers.".into()),
            (10 * unknown > report.peak_bytes, format!("{} of the peak is in vectors that were never dropped, whose spare capacity is not seen.", size(unknown))),
        ];
        report
            .notes
            .extend(notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note));
        report.notes.extend(recording.notes.iter().cloned());
        report.levels.clone_from(&recording.levels);
        report
    }

    /// Takes out all that rests on lengths, for a run in which those were not seen.
    #[doc(hidden)]
    pub fn withdraw_advice(&mut self) {
        self.findings.clear();
        for site in &mut self.sites {
            (site.advised_capacity, site.saved_bytes, site.added_bytes) = (None, None, None);
            site.is_replayed = false;
        }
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
