//! What a recommendation can rest on, and how much a rule gains there on std's.

use govec::display::size;

use super::measured::{Measured, Table, Treatment};
use crate::experiment::noise::{MIN_SHARE, Verdict};

/// A change of a smaller peak counts as a share of this size, since few bytes matter to nobody.
pub const SMALL_PEAK: u64 = 10 << 20;
/// The build that can change its policy can run this share more instructions even under std's
/// rule, so a smaller change says little about the build that ships.
const MIN_INSTRUCTIONS_SHARE: f64 = 0.02;
/// A peak depends on where the last capacities happen to land, and capacity that is never touched often
/// takes no memory. So a smaller change is not worth an edit.
const MIN_PEAK_SHARE: f64 = 0.05;

#[derive(Clone, Copy, PartialEq)]
pub enum Cost {
    Time,
    Instructions,
    Peak,
}

impl Cost {
    pub const ALL: [Self; 3] = [Self::Time, Self::Instructions, Self::Peak];

    /// The least share that matters, as a gain or as a price.
    pub fn least_gain(self) -> f64 {
        match self {
            Self::Time => MIN_SHARE,
            Self::Instructions => MIN_INSTRUCTIONS_SHARE,
            Self::Peak => MIN_PEAK_SHARE,
        }
    }

    /// The index of the row that stands for std's rule. A hidden row is only counted, so the
    /// original stands in for its time and its instructions.
    pub fn usual_row(self, table: &Table) -> usize {
        if self == Self::Peak || table.rows[table.rust].treatment == Treatment::Timed {
            table.rust
        } else {
            0
        }
    }

    /// Each count that the row has. A time is no count.
    pub fn samples(self, row: &Measured) -> Vec<u64> {
        match self {
            Self::Time => Vec::new(),
            Self::Instructions => row.instructions.clone(),
            Self::Peak => row.counts.iter().map(|counts| counts.load.peak_bytes).collect(),
        }
    }

    /// The counts of std's rule and of `row`. Of repeated counts, this is the pair that is least
    /// favourable to `row`.
    pub fn counts(self, table: &Table, row: &Measured) -> Option<(u64, u64)> {
        let usual = self.samples(&table.rows[self.usual_row(table)]);
        usual.into_iter().min().zip(self.samples(row).into_iter().max())
    }

    /// The share that `row` gains on std's rule, or loses if it is negative. `None` if this cost was
    /// not measured.
    ///
    /// A gain must beat the original too. One that only undoes a cost of the experiment's build is
    /// not there to be shipped.
    pub fn gain(self, table: &Table, row: &Measured) -> Option<f64> {
        let (original, usual) = (&table.rows[0], &table.rows[self.usual_row(table)]);
        if self == Self::Time {
            let (times, usual_times) = (row.times(&table.part)?, usual.times(&table.part)?);
            let verdict = |other| table.test().verdict(&times, other);
            // On a busy machine, a row may only have waited less for a processor.
            let works_less = table.part.id().is_some() || row.cpu_seconds() < usual.cpu_seconds();
            let original_times = original.times(&table.part)?;
            let is_clear = match verdict(&usual_times) {
                Verdict::Faster => works_less && verdict(&original_times) == Verdict::Faster,
                other => other == Verdict::Slower,
            };
            return Some(if is_clear { 1.0 - times.median() / usual_times.median() } else { 0.0 });
        }
        let (usual, own) = self.counts(table, row)?;
        let share = (usual as f64 - own as f64) / self.whole(table, usual) as f64;
        let beats_original = self.samples(original).iter().all(|&count| own < count);
        Some(if beats_original { share } else { share.min(0.0) })
    }

    /// What a change from the count `usual` is a share of.
    pub fn whole(self, table: &Table, usual: u64) -> u64 {
        match self {
            Self::Peak if table.sight.heap => usual.max(SMALL_PEAK),
            // The rest of the heap was not seen, so the resident memory stands for the whole.
            Self::Peak => usual.max(SMALL_PEAK).max(table.rows[0].resident_bytes().unwrap_or(0)),
            _ => usual,
        }
    }

    pub fn name(self, table: &Table) -> &'static str {
        match self {
            Self::Time => "the time",
            Self::Instructions => "the instructions",
            Self::Peak if table.sight.heap => "the heap's peak",
            Self::Peak => "the swapped vectors' peak",
        }
    }

    /// How `row` differs from std's rule, such as "lowers the time by 4.0%".
    pub fn describe(self, table: &Table, row: &Measured) -> Option<String> {
        if self == Self::Time {
            return Some(match self.gain(table, row)? {
                _ if !table.test().can_tell() => "has too few runs to show a change in time".into(),
                0.0 => "makes no clear difference in time".into(),
                share => change(self.name(table), 1.0, 1.0 - share),
            });
        }
        let (usual, own) = self.counts(table, row)?;
        let sizes = (self == Self::Peak && own != usual)
            .then(|| format!(" ({} to {})", size(usual), size(own)));
        Some(change(self.name(table), usual as f64, own as f64) + &sizes.unwrap_or_default())
    }
}

pub fn change(name: &str, from: f64, to: f64) -> String {
    match 100.0 * (to - from) / from.max(1.0) {
        percent if percent <= -0.05 => format!("lowers {name} by {:.1}%", -percent),
        percent if percent >= 0.05 => format!("raises {name} by {percent:.1}%"),
        _ => format!("does not change {name}"),
    }
}
