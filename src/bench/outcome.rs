//! What a comparison found, and its table.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};
use core::fmt;
use core::time::Duration;

use super::{Counts, Speed};
use crate::display::to_table;

/// The results of a [`Comparison`](super::Comparison). It prints as a table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The comparison's name.
    pub name: String,
    /// The baseline, and then each subject that criterion's filter chose. It is empty if none ran.
    pub rows: Vec<Row>,
}

/// One subject's results.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row {
    /// The subject's name.
    pub subject: String,
    /// `None` if criterion ran the subject only once, as it does for `--test`.
    pub speed: Option<Speed>,
    /// `None` for a [job](super::Comparison::job), and after [`time`](super::Comparison::time).
    pub counts: Option<Counts>,
}

impl Row {
    /// Whether the counts may be too high. Only std's `Vec` can `collect` into the block of its source.
    fn may_reuse_blocks(&self) -> bool {
        self.subject == "Vec" && self.counts.is_some_and(|counts| counts.collects_from_vector)
    }

    fn cells(&self, is_baseline: bool) -> Vec<String> {
        let unknown = || "-".to_string();
        let speed = self.speed.map_or_else(unknown, |speed| format!("{:.2}", speed.ratio));
        let interval = self.speed.filter(|_| !is_baseline).map_or_else(unknown, |speed| {
            format!("{:.2} to {:.2}", speed.interval[0], speed.interval[1])
        });
        let size = |bytes: usize| crate::display::size(bytes as u64);
        let counts = self.counts.map_or(vec![unknown(); 4], |counts| {
            let sizes = [counts.copied_bytes, counts.peak_bytes, counts.unused_bytes].map(size);
            let mark = if self.may_reuse_blocks() { "*" } else { "" };
            [counts.calls.to_string()].into_iter().chain(sizes).map(|cell| cell + mark).collect()
        });
        [vec![self.subject.clone(), speed, interval], counts].concat()
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(Row { subject: baseline, speed, .. }) = self.rows.first() else { return Ok(()) };
        match speed {
            Some(speed) => {
                let time = Duration::from_secs_f64(speed.baseline_nanos / 1e9);
                writeln!(
                    f,
                    "{}: {baseline} takes {time:.1?}. A speed above 1 is faster.\n",
                    self.name
                )?;
            }
            None => {
                writeln!(f, "{}: each subject ran only once, which gives no speed.\n", self.name)?
            }
        }
        let speed = format!("speed over {baseline}");
        let headings =
            ["", &speed, "95% interval", "allocator calls", "Go would copy", "peak", "never used"];
        let rows = self.rows.iter().enumerate().map(|(index, row)| row.cells(index == 0));
        write!(f, "{}", to_table([headings.map(String::from).into()].into_iter().chain(rows)))?;
        if self.rows.iter().any(Row::may_reuse_blocks) {
            writeln!(
                f,
                "* Not exact. std can `collect` into the block of the vector that the items come from. \
                The counts cannot see that, and take it for a new block."
            )?;
        }
        Ok(())
    }
}
