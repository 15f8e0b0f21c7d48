//! The profile of a run, as a value and as CSV.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::cmp::Reverse;
use std::io;
use std::path::Path;

use super::cures::Program;
use super::places::{self, Place};
use super::ranking::commonest;
use super::recording::{Group, Recording};
use super::request::Request;
use super::sources::{Source, Texts};
use super::{Finding, LineCost, account, finder, sites};
use crate::display::{counted, size};
use crate::policy::{Cause, Named};

/// What one source line did to vectors of one element type.
///
/// The lengths, the unused capacity and the advice cover every vector that grew here and whose length is
/// known, over its whole life. A vector that grew on two lines is thus in both rows; its growths and
/// copies are in one.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Site {
    /// The source file. It is empty if no line was found.
    pub file: String,
    /// The line's number, from 1. It is 0 if no line was found.
    pub line: u32,
    /// How often a vector got its first block or a larger one here.
    pub growths: u64,
    /// The bytes that the vectors held at those growths, all of which Go would copy.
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
    /// Those of them that were never dropped.
    pub vectors_alive_at_exit: u64,
    /// The median of the greatest length that each vector reached. `None` if no length is known.
    pub median_len: Option<usize>,
    /// Its 90th percentile.
    pub p90_len: Option<usize>,
    /// Its maximum.
    pub max_len: Option<usize>,
    /// The capacity that these vectors never used.
    pub never_used_bytes: u64,
    /// The capacity to start them with. `None` if nothing is copied, if the line cannot choose the
    /// capacity, or if the lengths are unknown or vary too much.
    pub advised_capacity: Option<usize>,
    /// The copying that the advice saves.
    pub saved_bytes: Option<i64>,
    /// What the advice adds to the vectors' final capacities, all together. It can be negative.
    pub added_bytes: Option<i64>,
    /// The growths, and the reallocations that shrank a vector which began here.
    #[serde(default)]
    pub calls: u64,
    /// The growths of a block that existed.
    #[serde(default)]
    pub reallocations: u64,
    /// What the vectors that began here held at the peak of all vectors.
    #[serde(default)]
    pub peak_bytes: u64,
    /// The place in std or a dependency where most of the growths happened, or nothing.
    #[serde(default)]
    pub inside: String,
    /// The vectors that may have become longer than was seen. Those alive at exit are among them.
    #[serde(default)]
    pub vectors_of_unknown_len: u64,
}

/// A spreadsheet would run a cell that starts like a formula.
fn as_cell(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.into() }
}

/// The account of a run, its findings, and every [`Site`] of it.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The growths of all sites.
    pub growths: u64,
    /// The bytes that Go would copy at all sites.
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
    /// The most bytes that the global allocator had handed out at one time, if it was watched.
    pub heap_peak_bytes: Option<u64>,
    /// The account, the most calls first. It adds up to the heap's totals if those are known, and
    /// otherwise covers only the vectors.
    pub lines: Vec<LineCost>,
    /// The user and system time of the watched run, if the command made it.
    pub cpu_seconds: Option<f64>,
    /// What the untouched build runs, if that was counted.
    pub instructions: Option<u64>,
    /// How many threads allocated or freed.
    pub threads: u64,
    /// The findings, with the most promising first.
    pub findings: Vec<Finding>,
    /// The policy under which the figures hold. Empty if it has no name.
    pub policy: String,
    /// What the report did not see.
    pub notes: Vec<String>,
    /// The live capacity and the live length in bytes, at even steps of the run's events.
    #[serde(skip)]
    pub levels: Vec<[u64; 2]>,
    /// Whether the policy is one of Go's. Only then does the text show what Go would copy.
    #[serde(skip)]
    pub is_under_go: bool,
}

impl Report {
    /// How many rows of each list the text shows unless told otherwise.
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
            lines: Vec::new(),
            cpu_seconds: None,
            instructions: None,
            threads: 0,
            findings: Vec::new(),
            policy: String::new(),
            notes: Vec::new(),
            levels: Vec::new(),
            is_under_go: false,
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
        report.is_under_go = policy.is_some_and(|policy| policy.release().is_some());
        report.peak_bytes = recording.counters.peak_bytes;
        report.threads = recording.threads;
        report.lines = account::of(recording, &places, &mut texts);
        let program =
            Program { calls: recording.heap_calls, peak_bytes: recording.heap_peak_bytes, policy };
        report.findings = finder::findings(recording, &places, &program, &mut texts);
        report.levels.clone_from(&recording.levels);

        if places.iter().all(|place| place.charged.is_none() && place.inside.is_none()) {
            report
                .notes
                .push("No source line was found. The build needs line tables: debug = 1.".into());
        }
        report.notes.extend(note_on_lengths(recording, &places));
        report.notes.extend(recording.notes.iter().cloned());
        report
    }

    /// Every row, under the names of [`Site`]'s fields. It is empty if there is none.
    ///
    /// # Errors
    /// Those of the CSV writer.
    pub fn to_csv(&self) -> io::Result<String> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for site in &self.sites {
            let [file, source, inside] =
                [&site.file, &site.source, &site.inside].map(|text| as_cell(text));
            writer.serialize(Site { file, source, inside, ..site.clone() })?;
        }
        String::from_utf8(writer.into_inner().map_err(|error| error.into_error())?)
            .map_err(io::Error::other)
    }
}

/// The vectors that std or a dependency keeps for itself are left out, since they never get advice.
fn note_on_lengths(recording: &Recording, places: &[Place]) -> Option<String> {
    let is_users = |group: &&Group| {
        places[recording.callers[group.callers[0]].stack].request != Request::Foreign
    };
    let unknown = || recording.groups.iter().filter(|group| !group.is_len_known).filter(is_users);
    let count: u64 = unknown().map(|group| group.lives.vectors).sum();
    (count != 0).then(|| {
        format!(
            "The greatest length is unknown for {} of yours, with {} of the peak, so spare capacity there is not seen. That happens to one that is alive at exit, is filled through a pointer, or stays empty.",
            counted(count, "vector"),
            size(unknown().map(|group| group.at_peak.capacity).sum())
        )
    })
}
