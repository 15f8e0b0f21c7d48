//! The report for people.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::{Finding, Report, Site};

/// Saving less copying than this is no reason to edit a line.
const LEAST_ADVISED_BYTES: i64 = 64 << 10;

pub(super) fn size(bytes: u64) -> String {
    bytesize::ByteSize(bytes).display().iec().to_string()
}

/// A heading and its details, leaving out those that are empty. A terminal would obey control characters.
fn block<const N: usize>(heading: &str, details: [(&str, String); N]) -> String {
    let shown = details.iter().filter(|(_, text)| !text.is_empty());
    let lines = [heading.into()]
        .into_iter()
        .chain(shown.map(|(name, text)| format!("   {name:<8} {text}")));
    lines.fold("\n".into(), |block, line| block + &line.replace(char::is_control, " ") + "\n")
}

impl Finding {
    fn to_text(&self, report: &Report) -> String {
        let share = |part: u64, all: u64| 100.0 * part as f64 / all.max(1) as f64;
        let bound = if self.saved_calls_is_bound { "at most " } else { "" };
        let savings = [
            (
                self.saved_calls,
                format!(
                    "{bound}{} calls ({:.0}%)",
                    self.saved_calls,
                    share(self.saved_calls, report.calls)
                ),
            ),
            (
                self.saved_peak_bytes,
                format!(
                    "at most {} at the peak ({:.0}%)",
                    size(self.saved_peak_bytes),
                    share(self.saved_peak_bytes, report.peak_bytes)
                ),
            ),
            (self.added_calls, format!("for at most {} more calls", self.added_calls)),
        ];
        let savings = Vec::from_iter(
            savings.into_iter().filter(|(amount, _)| *amount != 0).map(|(_, text)| text),
        );
        block(
            &format!("{} at {}:{}", self.kind, self.file, self.line),
            [
                ("source", self.source.clone()),
                ("element", self.element_type.clone()),
                ("inside", self.inside.clone()),
                ("grew at", self.grew_at.join(", ")),
                ("callers", self.callers.join(", ")),
                ("evidence", self.evidence.clone()),
                ("cure", self.cure.clone()),
                ("saves", savings.join(", ")),
            ],
        )
    }
}

impl Site {
    fn advice(&self) -> String {
        match (self.advised_capacity, self.saved_bytes, self.added_bytes) {
            _ if self.is_unlike_std => "none: with std's Vec this would go otherwise".into(),
            (Some(capacity), Some(saved @ LEAST_ADVISED_BYTES..), Some(added)) => format!(
                "for this input, start with a capacity of {capacity}: saves {} of copying, and {} {} of capacity",
                size(saved as u64),
                if added < 0 { "frees" } else { "adds" },
                size(added.unsigned_abs())
            ),
            (None, ..) if self.go_copied_bytes != 0 && self.is_replayed => {
                "no constant capacity will help: the lengths vary too much".into()
            }
            _ => String::new(),
        }
    }

    fn to_text(&self, rank: usize) -> String {
        let place = match self.file.as_str() {
            "" if self.inside.is_empty() => {
                "an unknown line (the build needs line tables: debug = 1)".into()
            }
            "" => "std, with no line of the program's near".into(),
            file => format!("{file}:{}", self.line),
        };
        let alive = match self.vectors_alive_at_exit {
            0 => String::new(),
            count => format!(" ({count} alive at exit, taken as full)"),
        };
        let Self { element_type, element_size, median_len, p90_len, max_len, .. } = self;
        block(
            &format!("{rank}. {place}"),
            [
                ("source", self.source.clone()),
                ("inside", self.inside.clone()),
                (
                    "copied",
                    format!("{}, {:.1}%", size(self.go_copied_bytes), 100.0 * self.copied_share),
                ),
                ("element", format!("{element_type}, {element_size} bytes")),
                ("vectors", format!("{}{alive}, in {} growths", self.vectors, self.growths)),
                (
                    "lengths",
                    format!("median {median_len}, 90th percentile {p90_len}, largest {max_len}"),
                ),
                ("unused", size(self.never_used_bytes)),
                ("advice", self.advice()),
            ],
        )
    }
}

impl Report {
    /// The totals, the first `top` findings, the first `top` rows, and what was not seen.
    pub fn to_text(&self, top: usize) -> String {
        let Self { growths, calls, reallocations, sites, findings, .. } = self;
        let policy = if self.policy.is_empty() {
            "the program's own policy"
        } else {
            &format!("the policy {}", self.policy)
        };
        let mut text = format!(
            "Under {policy}, vectors make {calls} allocator calls, {reallocations} of them to grow a block, and peak at {}.\n",
            size(self.peak_bytes)
        );
        if let Some((calls, peak)) = self.heap_calls.zip(self.heap_peak_bytes) {
            text += &format!("The whole heap makes {calls} calls, and peaks at {}.\n", size(peak));
        }
        text += "\n";
        text += &match findings.len() {
            0 => "No findings: no rule applies to the vectors that were seen.\n".into(),
            count => format!("Findings, the best {} of {count}:\n", top.min(count)),
        };
        text.extend(findings.iter().take(top).map(|finding| finding.to_text(self)));
        text += &format!(
            "\nGo would copy {} in {growths} growths. The top {} of {} sites:\n",
            size(self.go_copied_bytes),
            top.min(sites.len()),
            sites.len()
        );
        text.extend(sites.iter().take(top).zip(1..).map(|(site, rank)| site.to_text(rank)));
        if !self.notes.is_empty() {
            text += &format!("\n{}\n", self.notes.join("\n"));
        }
        text
    }
}
