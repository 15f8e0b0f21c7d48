//! `--search`: the rules that it counts, and the few of them that it times.

use super::cost::SMALL_PEAK;
use super::measured::{Load, Table, Treatment};

/// Of two rules with the same counts the earlier is kept, so the simplest edits come first.
pub const GRID: &str = "rust rust-from-8 rust-from-16 rust-from-32 rust-from-64 rust-from-256 \
    2x 2x-from-2 1.5x 1.5x-from-4 1.5x-from-16 1.25x 1.25x-from-4 1.125x-from-4 3x-from-4 4x-from-4 \
    4x-from-16 2x-classed 1.5x-classed 1.25x-classed 1.22 1.17 1.15 1.22-from-4 1.22-from-16 \
    1.22-threshold-64 1.22-threshold-1024 1.22-threshold-4096 1.22-threshold-65536 \
    1.22-threshold-1024-from-4";

/// How many percent of the calls one percent of the peak is worth, to a finalist that is to save
/// calls. Calls are only a part of a program's work, so they weigh less than the peak even there.
const WEIGHT_FOR_CALLS: f64 = 5.0;
/// The same for the finalist that is to lower the peak. The calls count only so that a rule with very
/// many of them is not chosen for a few bytes.
const WEIGHT_FOR_PEAK: f64 = 20.0;

/// Whether no other of the `loads` is as good in both figures and better in one, nor equal and earlier.
pub fn is_on_front(loads: &[Option<Load>], index: usize) -> Option<bool> {
    let own = loads[index]?;
    let mut others = loads.iter().enumerate().filter_map(|(place, load)| Some((place, (*load)?)));
    Some(!others.any(|(place, other)| {
        let is_as_good = other.calls <= own.calls && other.peak_bytes <= own.peak_bytes;
        is_as_good && (other != own || place < index)
    }))
}

/// Marks up to three rules of the front for timing. Several benchmarks count by their sums.
pub fn choose_finalists(tables: &mut [Table]) {
    let sum = |index: usize| {
        tables.iter().try_fold(Load::default(), |sum, table| {
            let Load { calls, peak_bytes } = table.rows[index].load()?;
            Some(Load { calls: sum.calls + calls, peak_bytes: sum.peak_bytes + peak_bytes })
        })
    };
    let loads = Vec::from_iter((0..tables[0].rows.len()).map(sum));
    let Some(usual) = loads[tables[0].rust] else { return };
    let front = (0..loads.len()).filter(|&index| is_on_front(&loads, index) == Some(true));
    let front = Vec::from_iter(front.filter_map(|index| Some((index, loads[index]?))));
    // A peak below `enough` is no better than that.
    let best = |weight: f64, enough: u64, is_eligible: &dyn Fn(usize) -> bool| {
        let whole = usual.peak_bytes.max(SMALL_PEAK) as f64;
        let cost = |load: Load| {
            load.calls as f64 / usual.calls.max(1) as f64
                + weight * load.peak_bytes.max(enough) as f64 / whole
        };
        let eligible = front.iter().filter(|(index, _)| is_eligible(*index));
        eligible.min_by(|left, right| cost(left.1).total_cmp(&cost(right.1))).map(|best| best.0)
    };
    // The one with the simplest edit, the one for few calls, and the one for a low peak.
    let finalists = [
        best(WEIGHT_FOR_CALLS, usual.peak_bytes, &|row| {
            tables[0].rows[row].changes_only_the_start()
        }),
        best(WEIGHT_FOR_CALLS, usual.peak_bytes, &|_| true),
        best(WEIGHT_FOR_PEAK, 0, &|_| true),
    ];
    for table in tables {
        finalists
            .iter()
            .flatten()
            .for_each(|&index| table.rows[index].treatment = Treatment::Timed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_front_has_the_first_of_equals_and_nothing_that_is_beaten() {
        let pairs = [None, Some((9, 5)), Some((5, 9)), Some((9, 5)), Some((9, 6)), Some((7, 7))];
        let loads = pairs.map(|pair| pair.map(|(calls, peak_bytes)| Load { calls, peak_bytes }));
        assert_eq!(
            [0, 1, 2, 3, 4, 5].map(|index| is_on_front(&loads, index)),
            [None, Some(true), Some(true), Some(false), Some(false), Some(true)]
        );
    }
}
