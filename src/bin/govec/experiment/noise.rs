//! Tells whether two sets of times really differ, or only by noise.

use serde::Serialize;

/// The significance level for a whole table: the chance of reporting any difference among equal
/// programs.
const TABLE_LEVEL: f64 = 0.05;
/// The highest significance level for one pair of rows. It matters in a table with few rows.
const MAX_PAIR_LEVEL: f64 = 0.01;
/// With up to this many runs for each row, the exact distribution of the statistic U fits into
/// 128-bit integers. With more runs, [`Test`] uses a bound.
const MAX_EXACT_RUNS: usize = 60;
/// A difference of less than this fraction of the time is noise, because the placement of a
/// program's code alone can cause as much.
pub const MIN_SHARE: f64 = 0.03;
/// Between two whole runs, a difference of less than this many seconds is noise: the time to start a
/// process varies by as much.
const MIN_SECONDS: f64 = 0.0005;

/// How one row's times compare with another's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Faster,
    Slower,
    WithinNoise,
    /// With so few runs, no difference could be significant.
    TooFewRuns,
}

/// The measurements of one row, one for each run, in ascending order. They are usually times in
/// seconds. There must be at least one.
pub struct Times(Vec<f64>);

impl Times {
    pub fn new(seconds: impl Iterator<Item = f64>) -> Self {
        let mut seconds = Vec::from_iter(seconds);
        seconds.sort_by(f64::total_cmp);
        Self(seconds)
    }

    pub fn median(&self) -> f64 {
        (self.0[(self.0.len() - 1) / 2] + self.0[self.0.len() / 2]) / 2.0
    }

    pub fn range(&self) -> (f64, f64) {
        (self.0[0], self.0[self.0.len() - 1])
    }

    /// Considers the ratio of each time in `self` to each time in `other`, and returns the ratio at
    /// index `rank` in ascending order. It is found by bisection, since there can be too many
    /// ratios to list.
    fn ranked_ratio(&self, other: &Self, rank: usize) -> f64 {
        let (mut low, mut high) =
            (self.range().0 / other.range().1, self.range().1 / other.range().0);
        for _ in 0..64 {
            let middle = (low + high) / 2.0;
            let under = |&time: &f64| self.0.partition_point(|&own| own <= middle * time);
            *if other.0.iter().map(under).sum::<usize>() > rank { &mut high } else { &mut low } =
                middle;
        }
        high
    }
}

/// The Mann-Whitney test, which assumes nothing about the distribution of the noise. The
/// significance level is divided among all pairs of a table's rows (Bonferroni's correction), because
/// any row may turn out to be the best.
pub struct Test {
    /// The greatest U that is significant. U counts the pairs of runs in which the slower row wins.
    /// `None` if there are too few runs for any result to be significant.
    critical_u: Option<usize>,
    min_seconds: f64,
}

impl Test {
    /// The test for a table with this many rows, each measured in `runs` runs.
    pub fn new(rows: usize, runs: usize) -> Self {
        let level = (TABLE_LEVEL / (rows * (rows - 1) / 2).max(1) as f64).min(MAX_PAIR_LEVEL);
        Self { critical_u: critical_u(runs, level), min_seconds: MIN_SECONDS }
    }

    /// The same test, for times that do not include the start of a process.
    pub fn of_iterations(self) -> Self {
        Self { min_seconds: 0.0, ..self }
    }

    /// The smallest `--runs` with which a table of this many rows can show a significant
    /// difference.
    pub fn fewest_runs(rows: usize) -> usize {
        (1..).find(|&runs| Self::new(rows, runs).can_tell()).expect("enough runs tell")
    }

    /// Whether there are enough runs for any difference to be significant.
    pub fn can_tell(&self) -> bool {
        self.critical_u.is_some()
    }

    /// The confidence interval for the ratio of `times` to `other`. `None` if there are too few
    /// runs.
    pub fn interval(&self, times: &Times, other: &Times) -> Option<(f64, f64)> {
        let (u, pairs) = (self.critical_u?, times.0.len() * other.0.len());
        Some((times.ranked_ratio(other, u), times.ranked_ratio(other, pairs - 1 - u)))
    }

    /// Whether `times` are faster or slower than `other`, by a difference that is both significant
    /// and large enough to matter.
    pub fn verdict(&self, times: &Times, other: &Times) -> Verdict {
        let gap = (times.median() - other.median()).abs();
        match self.interval(times, other) {
            None => Verdict::TooFewRuns,
            _ if gap < self.min_seconds.max(MIN_SHARE * other.median()) => Verdict::WithinNoise,
            Some((_, high)) if high < 1.0 => Verdict::Faster,
            Some((low, _)) if low > 1.0 => Verdict::Slower,
            _ => Verdict::WithinNoise,
        }
    }
}

fn critical_u(runs: usize, level: f64) -> Option<usize> {
    if runs > MAX_EXACT_RUNS {
        // The tail bound of a normal distribution with the same variance also holds for U.
        let (pairs, runs) = ((runs * runs) as f64, runs as f64);
        let margin = (2.0 * (2.0 / level).ln() * pairs * (2.0 * runs + 1.0) / 12.0).sqrt();
        return Some((pairs / 2.0 - margin) as usize);
    }
    let orders = distribution_of_u(runs);
    let (all, mut tail) = (orders.iter().sum::<i128>() as f64, 0);
    let is_rare = |&&count: &&i128| {
        tail += count;
        2.0 * tail as f64 <= level * all
    };
    orders.iter().take_while(is_rare).count().checked_sub(1)
}

/// For each value of U, how many orderings of two rows' runs give that value. These are the
/// coefficients of the Gaussian binomial.
fn distribution_of_u(runs: usize) -> Vec<i128> {
    let mut orders = vec![0; runs * runs + 1];
    orders[0] = 1;
    for step in 1..=runs {
        (runs + step..orders.len()).rev().for_each(|at| orders[at] -= orders[at - runs - step]);
        (step..orders.len()).for_each(|at| orders[at] += orders[at - step]);
    }
    orders
}

#[cfg(test)]
mod tests {
    use super::*;

    fn times(seconds: &[f64]) -> Times {
        Times::new(seconds.iter().copied())
    }

    #[test]
    fn only_a_consistent_and_sizeable_difference_counts() {
        let (base, test) = (times(&[1.04, 1.0, 1.03, 1.01, 1.02]), Test::new(2, 5));
        assert_eq!((base.median(), base.range()), (1.02, (1.0, 1.04)));
        let verdict = |seconds: &[f64]| test.verdict(&times(seconds), &base);
        assert_eq!(verdict(&[0.9, 0.91, 0.92, 0.93, 0.94]), Verdict::Faster);
        assert_eq!(verdict(&[2.0, 2.1, 2.2, 2.3, 9.0]), Verdict::Slower);
        assert_eq!(verdict(&[0.9, 0.91, 0.92, 0.93, 1.1]), Verdict::WithinNoise);
        assert_eq!(verdict(&[0.999; 5]), Verdict::WithinNoise);
        assert_eq!(
            Test::new(2, 4).verdict(&times(&[1.0; 4]), &times(&[9.0; 4])),
            Verdict::TooFewRuns
        );
        let (low, high) = test.interval(&times(&[2.0, 2.1, 2.2, 2.3, 9.0]), &base).unwrap();
        assert!((low - 2.0 / 1.04).abs() < 1e-9 && (high - 9.0).abs() < 1e-9);
    }

    #[test]
    fn the_critical_values_are_the_published_ones() {
        // The published values are those for a two-sided test at the 1% level.
        let allowed = [4, 5, 7, 10, 20].map(|runs| Test::new(2, runs).critical_u);
        assert_eq!(allowed, [None, Some(0), Some(4), Some(16), Some(105)]);
        assert_eq!([4, 13].map(Test::fewest_runs), [5, 7]);
    }

    #[test]
    fn equal_programs_seldom_get_a_winner_and_a_faster_one_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for (rows, runs, tables) in [(13, 7, 400), (4, 7, 400), (13, 20, 100), (4, 80, 100)] {
            let (test, mut alarms) = (Test::new(rows, runs), 0);
            let mut row = |scale: f64| {
                Times::new((0..runs).map(|_| scale * (1.0 + random.f64().powi(2) / 2.0)))
            };
            for _ in 0..tables {
                let table = Vec::from_iter((0..rows).map(|_| row(1.0)));
                let best = table
                    .iter()
                    .min_by(|left, right| left.median().total_cmp(&right.median()))
                    .unwrap();
                let differs = |one| {
                    [best, &table[0]]
                        .iter()
                        .any(|other| test.verdict(one, other) != Verdict::WithinNoise)
                };
                alarms += usize::from(table.iter().any(differs));
                assert_eq!(test.verdict(&row(0.6), &table[0]), Verdict::Faster);
            }
            assert!(20 * alarms <= tables, "{alarms} in {tables}, with {rows} rows of {runs}");
        }
    }
}
