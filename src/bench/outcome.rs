//! What a comparison found, and its table.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};
use core::fmt;
use core::time::Duration;

use super::{Counts, Speed};
use crate::display::{cell, nanoseconds, printable, ratio, size, to_table};

/// The results of a [`Comparison`](super::Comparison), or of one size of a sweep. It prints as a table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The comparison's name.
    pub name: String,
    /// The workload's size, in a [sweep](super::Comparison::sweep).
    pub size: Option<usize>,
    /// The baseline, and then each subject that criterion's filter chose. It is empty if none ran.
    pub rows: Vec<Row>,
}

/// One subject's results.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row {
    /// The subject's name.
    pub subject: String,
    /// `None` if criterion took no samples, as under `--test`, and with the feature `stats`.
    pub speed: Option<Speed>,
    /// `None` for a [job](super::Comparison::job), and after [`time`](super::Comparison::time).
    pub counts: Option<Counts>,
    /// The longest single growth of a run, as the median of a few runs. `None` if nothing grew, or if
    /// there is no speed or no counts.
    pub longest_growth: Option<Duration>,
}

impl Outcome {
    /// The name, and any size after an `x`: `postings` or `u64x256`. A power of two from 65,536 on is
    /// shortened, as in `64K` and `16M`.
    pub fn label(&self) -> String {
        self.size_label().map_or(self.name.clone(), |size| format!("{}x{size}", self.name))
    }

    pub(super) fn size_label(&self) -> Option<String> {
        self.size.map(|size| match size {
            _ if !size.is_power_of_two() || size < 1 << 16 => size.to_string(),
            _ if size < 1 << 20 => format!("{}K", size >> 10),
            _ => format!("{}M", size >> 20),
        })
    }

    /// The speed of the subject with this name.
    pub fn speed_of(&self, subject: &str) -> Option<Speed> {
        self.rows.iter().find(|row| row.subject == subject)?.speed
    }

    /// The median time of one run of the baseline, in nanoseconds.
    pub fn baseline_nanos(&self) -> Option<f64> {
        Some(self.rows.first()?.speed?.baseline_nanos)
    }
}

impl Row {
    fn is_inexact(&self) -> bool {
        self.counts.is_some_and(|counts| counts.collects_from_vector)
    }

    fn cells(&self, is_baseline: bool) -> Vec<String> {
        let unknown = || "-".to_string();
        let speed = ratio(self.speed.map(|speed| speed.ratio));
        let interval = self
            .speed
            .filter(|_| !is_baseline)
            .map_or_else(unknown, |speed| speed.interval.map(|end| ratio(Some(end))).join(" to "));
        let counts = self.counts.map_or(vec![unknown(); 4], |counts| {
            let bytes = [counts.copied_bytes, counts.peak_bytes, counts.unused_bytes];
            let sizes = bytes.map(|bytes| size(bytes as u64));
            let mark = if self.is_inexact() { "*" } else { "" };
            [counts.growths.to_string()].into_iter().chain(sizes).map(|cell| cell + mark).collect()
        });
        let growth =
            self.longest_growth.map_or_else(unknown, |time| nanoseconds(time.as_nanos() as f64));
        [vec![cell(&self.subject), speed, interval], counts, vec![growth]].concat()
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(Row { subject: baseline, .. }) = self.rows.first() else { return Ok(()) };
        write!(f, "{}", printable(&self.name))?;
        if let Some(size) = self.size {
            write!(f, ", size {size}")?;
        }
        match self.baseline_nanos().map(nanoseconds) {
            Some(time) => {
                writeln!(f, ": {} takes {time}. A speed above 1 is faster.\n", printable(baseline))?
            }
            None => writeln!(f, ": this run gives no speeds.\n")?,
        }
        let headings = [
            "",
            &format!("speed over {}", cell(baseline)),
            "95% interval",
            "growths",
            "Go would copy",
            "peak",
            "never used",
            "longest growth",
        ];
        let rows = self.rows.iter().enumerate().map(|(index, row)| row.cells(index == 0));
        write!(f, "{}", to_table([headings.map(String::from).into()].into_iter().chain(rows)))?;
        if self.rows.iter().any(Row::is_inexact) {
            writeln!(
                f,
                "* Not exact. std can `collect` into the block of the vector that the items come from. \
                The counts cannot see that, and take it for a new block."
            )?;
        }
        Ok(())
    }
}
