//! The report of a profiled run, and its CSV form.

use alloc::collections::BTreeMap;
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
use super::sources::{Source, TextCache};
use super::{Finding, LineCost, account, finder, sites};
use crate::display::{counted, size};
use crate::policy::{Cause, Named};

/// What one source line did to vectors of one element type.
///
/// The lengths, the unused capacity and the advice cover the whole life of every vector that grew
/// here and whose length is known. So a vector that grew on two lines is counted in both sites, but
/// each growth and each copied byte is counted in only one.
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
    /// This site's share of the bytes that Go would copy at all sites, from 0 to 1.
    pub copied_share: f64,
    /// The line's text, without its indentation.
    pub source: String,
    /// The element's type.
    pub element_type: String,
    /// The element's size in bytes.
    pub element_size: usize,
    /// How many vectors grew here.
    pub vectors: u64,
    /// How many of the vectors that grew here were never dropped.
    pub vectors_alive_at_exit: u64,
    /// The median of the greatest length that each vector reached. `None` if no length is known.
    pub median_len: Option<usize>,
    /// The 90th percentile of the vectors' greatest lengths. `None` if no length is known.
    pub p90_len: Option<usize>,
    /// The greatest length that any of the vectors reached. `None` if no length is known.
    pub max_len: Option<usize>,
    /// The bytes of capacity that the vectors of known length never used.
    pub never_used_bytes: u64,
    /// The capacity, in elements, that the vectors should start with. `None` if nothing is copied,
    /// if the line cannot choose the capacity, or if the lengths are unknown or vary too much.
    pub advised_capacity: Option<usize>,
    /// The bytes of copying that starting with `advised_capacity` saves.
    pub saved_bytes: Option<i64>,
    /// The bytes that starting with `advised_capacity` adds to the sum of the vectors' final
    /// capacities. It is negative if they end up smaller.
    pub added_bytes: Option<i64>,
    /// The site's allocator calls: its growths, and the reallocations that shrank a vector which
    /// got its first block here.
    #[serde(default)]
    pub calls: u64,
    /// How many of the growths reallocated an existing block.
    #[serde(default)]
    pub reallocations: u64,
    /// The bytes that the vectors which got their first block here held at the peak of all vectors.
    #[serde(default)]
    pub peak_bytes: u64,
    /// The line in std or a dependency where the most growths happened, as `file:line`. It is empty
    /// if there is none.
    #[serde(default)]
    pub inside: String,
    /// How many of the vectors may have become longer than was seen. A vector that is alive at exit
    /// is one of them, unless it was seen to be full.
    #[serde(default)]
    pub vectors_of_unknown_len: u64,
    /// How many of the vectors shrank to nothing. If such a vector grows again, it cannot be told from
    /// a new one, and is in `vectors` once more.
    #[serde(default)]
    pub vectors_emptied: u64,
}

/// Escapes the text of a CSV cell that starts like a formula, which a spreadsheet would otherwise
/// run.
fn as_cell(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.into() }
}

/// The profile of one run: what each source line costs, the findings, and every [`Site`].
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The number of growths at all sites.
    pub growths: u64,
    /// The bytes that Go would copy at all sites.
    pub go_copied_bytes: u64,
    /// Every site, ordered by the bytes that Go would copy there, the most first.
    pub sites: Vec<Site>,
    /// How many allocations and reallocations the vectors made.
    pub calls: u64,
    /// How many of the growths reallocated an existing block.
    pub reallocations: u64,
    /// The most bytes of capacity that all vectors held at one time.
    pub peak_bytes: u64,
    /// How many allocations and reallocations there were for blocks of every kind, if the global
    /// allocator was watched.
    pub heap_calls: Option<u64>,
    /// The most bytes that the global allocator had handed out at one time, if it was watched.
    pub heap_peak_bytes: Option<u64>,
    /// The account: what each of the user's lines costs, with the most calls first. The rows add up
    /// to the heap's totals if those are known, and otherwise cover only the vectors.
    pub lines: Vec<LineCost>,
    /// The user and system CPU time of the watched run, if `govec profile` started the program.
    pub cpu_seconds: Option<f64>,
    /// How many instructions the untouched build runs, if `--instructions` counted them.
    pub instructions: Option<u64>,
    /// How many threads allocated or freed.
    pub threads: u64,
    /// The findings, with the most promising first.
    pub findings: Vec<Finding>,
    /// The name of the growth policy that the program ran under. It is empty if the policy has no
    /// name.
    pub policy: String,
    /// Sentences that say what the profiler did not see, and what went wrong in the run.
    pub notes: Vec<String>,
    /// The live capacity and the live length in bytes, at even steps of the run's events.
    #[serde(skip)]
    pub levels: Vec<[u64; 2]>,
    /// Whether the policy is one of Go's. Only then does the text show what Go would copy.
    #[serde(skip)]
    pub is_under_go: bool,
    /// Which build the heap's figures are of, such as "a watched release build".
    #[serde(skip)]
    pub build: String,
    /// The folder of each downloaded package that the report names, with the package's
    /// `name-version`.
    #[serde(skip)]
    packages: BTreeMap<String, String>,
}

impl Report {
    /// How many rows of each list the text shows unless told otherwise.
    pub const TOP: usize = 5;

    /// Makes a report that has only these sites and their totals. It sorts the sites, and sets the
    /// `copied_share` of each.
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
            build: String::new(),
            packages: BTreeMap::new(),
        }
    }

    /// Makes the report of a recording. The program's executable and source files must still exist,
    /// since they are read here.
    ///
    /// `locate` says who owns each source file. `policy` is the policy that the program was given.
    /// If it is `None`, the report names the policy that caused the most growths.
    #[doc(hidden)]
    pub fn of(
        recording: &Recording,
        locate: &dyn Fn(&Path) -> Option<Source>,
        policy: Option<Named>,
    ) -> Self {
        let (places, mut texts) = (places::find(recording, locate), TextCache::default());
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
        let lines = places.iter().flat_map(|place| [&place.charged, &place.caller]).flatten();
        let packages = lines.filter_map(|line| line.source.package.as_ref());
        report.packages.extend(packages.map(|package| {
            (package.folder.display().to_string(), format!("{}-{}", package.name, package.version))
        }));

        if places.iter().all(|place| place.charged.is_none() && place.inside.is_none()) {
            report
                .notes
                .push("No source line was found. The build needs line tables: debug = 1.".into());
        }
        report.notes.extend(note_on_lengths(recording, &places));
        report.notes.extend(recording.notes.iter().cloned());
        report
    }

    /// Writes each path into a downloaded package as `name-version/src/..`.
    #[doc(hidden)]
    pub fn with_short_paths(&self, text: String) -> String {
        let in_folder = |path: &str| format!("{path}{}", std::path::MAIN_SEPARATOR);
        // One package's folder can lie in another's, and then comes later in the map.
        let each = self.packages.iter().rev();
        each.fold(text, |text, (folder, short)| text.replace(&in_folder(folder), &in_folder(short)))
    }

    /// Formats every site as a row of CSV, under a header with the names of [`Site`]'s fields. The
    /// text is empty if there is no site.
    ///
    /// If the CSV writer fails.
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

/// Returns a note that says how many of the user's vectors have an unknown greatest length, if any
/// do. The vectors that std or a dependency keeps for itself are left out, since they never get
/// advice.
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
