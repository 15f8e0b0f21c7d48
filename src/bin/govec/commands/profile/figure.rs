//! The totals that are compared with a baseline, and how each splits by source line.

use govec::display::size;
use govec::profile::{LineCost, Report, Site};
use serde::Serialize;

use super::baseline::Baseline;
use super::lines::LineShare;

/// A total that is compared with the baseline. Each variant is serialised as the key under which
/// the JSON report has it, as a total or in `lines[]`.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Figure {
    HeapCalls,
    HeapPeakBytes,
    Calls,
    /// Compared in place of `Calls` if the baseline has format version 1, which has no count of
    /// calls.
    Growths,
    GoCopiedBytes,
    PeakBytes,
    AllocatedBytes,
    ShiftedBytes,
}

impl Figure {
    /// Returns the figures to compare with this baseline, each with its value in the baseline. They
    /// depend on the baseline's format version and builder.
    pub fn stored_in(baseline: &Baseline) -> Vec<(Self, u64)> {
        let copying = (Self::GoCopiedBytes, baseline.go_copied_bytes);
        let heap =
            baseline.heap_calls.zip(baseline.heap_peak_bytes).filter(|_| baseline.lines.is_some());
        let mut figures = match (heap, baseline.calls.zip(baseline.peak_bytes)) {
            // The heap's totals are preferred. The vectors' own totals also change when a `String`
            // becomes a `Box<str>`, and so can mislead.
            (Some((calls, peak)), _) => {
                vec![(Self::HeapCalls, calls), copying, (Self::HeapPeakBytes, peak)]
            }
            (None, Some((calls, peak))) => {
                vec![(Self::Calls, calls), copying, (Self::PeakBytes, peak)]
            }
            (None, None) => vec![(Self::Growths, baseline.growths), copying],
        };
        if let Some(lines) = &baseline.lines {
            let sums = [Self::AllocatedBytes, Self::ShiftedBytes];
            figures.extend(sums.map(|figure| (figure, figure.sum_over(lines))));
        }
        figures
    }

    pub fn of(self, report: &Report) -> u64 {
        match self {
            Self::HeapCalls => report.heap_calls.unwrap_or(0),
            Self::HeapPeakBytes => report.heap_peak_bytes.unwrap_or(0),
            Self::Calls => report.calls,
            Self::Growths => report.growths,
            Self::GoCopiedBytes => report.go_copied_bytes,
            Self::PeakBytes => report.peak_bytes,
            Self::AllocatedBytes | Self::ShiftedBytes => self.sum_over(&report.lines),
        }
    }

    fn sum_over(self, lines: &[LineCost]) -> u64 {
        self.shares(lines, &[]).iter().map(|share| share.amount).fold(0, u64::saturating_add)
    }

    /// Splits the figure by source line. The vectors' figures come from the `sites`, and the others
    /// from the account's `lines`.
    pub fn shares<'a>(self, lines: &'a [LineCost], sites: &'a [Site]) -> Vec<LineShare<'a>> {
        let share = |file: &'a String, line, source: &'a String, amount| LineShare {
            file,
            line,
            source,
            amount,
        };
        let of_lines = |amount: fn(&LineCost) -> u64| {
            lines.iter().map(|row| share(&row.file, row.line, &row.source, amount(row))).collect()
        };
        let of_sites = |amount: fn(&Site) -> u64| {
            sites.iter().map(|row| share(&row.file, row.line, &row.source, amount(row))).collect()
        };
        match self {
            Self::HeapCalls => of_lines(|line| line.calls),
            Self::HeapPeakBytes => of_lines(|line| line.peak_bytes),
            Self::AllocatedBytes => of_lines(|line| line.allocated_bytes),
            Self::ShiftedBytes => of_lines(|line| line.shifted_bytes),
            Self::Calls => of_sites(|site| site.calls),
            Self::Growths => of_sites(|site| site.growths),
            Self::GoCopiedBytes => of_sites(|site| site.go_copied_bytes),
            Self::PeakBytes => of_sites(|site| site.peak_bytes),
        }
    }

    /// Whether a line's share is independent of the other lines. A share of the peak is not, since
    /// another line can move the peak to another time.
    pub fn adds_up_by_line(self) -> bool {
        !matches!(self, Self::HeapPeakBytes | Self::PeakBytes)
    }

    pub fn is_bytes(self) -> bool {
        !matches!(self, Self::HeapCalls | Self::Calls | Self::Growths)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::HeapCalls | Self::Calls => "calls",
            Self::Growths => "growths",
            Self::GoCopiedBytes => "copying",
            Self::HeapPeakBytes | Self::PeakBytes => "peak",
            Self::AllocatedBytes => "allocation",
            Self::ShiftedBytes => "shifting",
        }
    }

    /// Formats an amount of this figure.
    pub fn show(self, amount: u64) -> String {
        if self.is_bytes() { size(amount) } else { amount.to_string() }
    }
}
