//! The report of a profiled run, and its CSV form.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::cmp::Reverse;
use std::io;
use std::path::Path;

use super::account::{self, LineCost};
use super::caveat::Caveat;
use super::cures::Program;
use super::finder;
use super::finding::Finding;
use super::operation::Operation;
use super::ranking::commonest;
use super::recording::Recording;
use super::sites::{self, Site};
use super::sources::Source;
use super::traced::Traced;
use crate::policy::{Cause, Named};

/// Escapes the text of a CSV cell that starts like a formula, which a spreadsheet would otherwise
/// run.
fn as_cell(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.into() }
}

/// The profile of one run: what each source line costs, the findings, and every [`Site`].
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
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
    /// How many threads allocated or freed. One that starts after another has ended may be counted
    /// as the same thread.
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
            ..Self::default()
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
        let (run, totals) = (Traced::new(recording, locate), &recording.sums.totals);
        let mut report = Self::new(sites::of(&run));
        let callers = run.sums.callers.list.iter();
        let asked = callers.filter_map(|caller| match caller.cause.unpack() {
            Cause::Policy(policy) => Some((policy.map(Named::to_bits), caller.growths.count)),
            Cause::Exact => None,
        });
        let policy = policy.or_else(|| Named::from_bits(commonest(asked, 1).pop()??));
        report.policy = policy.map(|policy| policy.to_string()).unwrap_or_default();
        report.is_under_go = policy.is_some_and(|policy| policy.release().is_some());
        report.peak_bytes = recording.counters.peak_bytes;
        report.threads = run.sums.account.threads();
        report.lines = account::of(&run);
        let program =
            Program { calls: recording.heap_calls, peak_bytes: recording.heap_peak_bytes, policy };
        report.findings = finder::findings(&run, &program);
        report.levels.extend(totals.timeline.levels(totals.tick));
        let lines = run.places.iter().flat_map(|place| [&place.charged, &place.caller]).flatten();
        let packages = lines.filter_map(|line| line.source.package.as_ref());
        report.packages.extend(packages.map(|package| {
            (package.folder.display().to_string(), format!("{}-{}", package.name, package.version))
        }));

        let has_no_lines =
            run.places.iter().all(|place| place.charged.is_none() && place.inside.is_none());
        let caveats = [has_no_lines.then_some(Caveat::NoLineTables), unknown_lengths(&run)];
        report.notes.extend(caveats.iter().flatten().map(ToString::to_string));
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
    /// # Errors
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

/// Says how many of the user's vectors have an unknown greatest length, if any
/// do. The vectors that std or a dependency keeps for itself are left out, since they never get
/// advice.
fn unknown_lengths(run: &Traced<'_>) -> Option<Caveat> {
    let (mut vectors, mut peak_bytes) = (0, 0);
    for group in &run.sums.totals.groups {
        if !group.key.is_len_known && run.place(run.maker(group)).operation != Operation::Foreign {
            vectors += group.lives.vectors;
            peak_bytes += group.at_peak.capacity;
        }
    }
    (vectors != 0).then_some(Caveat::UnknownLengths { vectors, peak_bytes })
}
