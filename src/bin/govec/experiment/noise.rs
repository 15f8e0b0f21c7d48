//! Whether two sets of times really differ.

use serde::Serialize;

/// The chance that a table of equal programs names any difference at all.
const TABLE_LEVEL: f64 = 0.05;
/// The same for one pair, in a table with few.
const MOST_PAIR_LEVEL: f64 = 0.01;
/// Up to here the orders of two rows' runs can be counted in 128 bits.
const MOST_EXACT_RUNS: usize = 60;
/// Two builds of one program differ by this much through the placement of their code alone.
const LEAST_SHARE: f64 = 0.03;
/// Starting a process varies by about this much.
const LEAST_SECONDS: f64 = 0.0005;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Faster,
    Slower,
    WithinNoise,
}

/// Times in seconds, sorted. There is at least one.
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

    /// The ratio to `other` that just over `rank` of all pairs of runs stay under.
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

/// The Mann-Whitney test, which assumes nothing about the shape of the noise, at a level that is
/// shared among all pairs of a table's rows. Any row may turn out the best, so all pairs count.
pub struct Test {
    /// In how many pairs of runs the slower row may win. `None` if there are too few runs to tell.
    critical_u: Option<usize>,
}

impl Test {
    pub fn new(rows: usize, runs: usize) -> Self {
        let level = (TABLE_LEVEL / (rows * (rows - 1) / 2).max(1) as f64).min(MOST_PAIR_LEVEL);
        if runs > MOST_EXACT_RUNS {
            // The tail is no heavier than a normal one's bound.
            let (pairs, runs) = ((runs * runs) as f64, runs as f64);
            let margin = (2.0 * (2.0 / level).ln() * pairs * (2.0 * runs + 1.0) / 12.0).sqrt();
            return Self { critical_u: Some((pairs / 2.0 - margin) as usize) };
        }
        let orders = distribution_of_u(runs);
        let (all, mut tail) = (orders.iter().sum::<i128>() as f64, 0);
        let is_rare = |&&count: &&i128| {
            tail += count;
            2.0 * tail as f64 <= level * all
        };
        Self { critical_u: orders.iter().take_while(is_rare).count().checked_sub(1) }
    }

    pub fn fewest_runs(rows: usize) -> usize {
        (1..).find(|&runs| Self::new(rows, runs).can_tell()).expect("enough runs tell")
    }

    pub fn can_tell(&self) -> bool {
        self.critical_u.is_some()
    }

    /// The ratios of `times` to `other` that the test does not rule out.
    pub fn interval(&self, times: &Times, other: &Times) -> Option<(f64, f64)> {
        let (u, pairs) = (self.critical_u?, times.0.len() * other.0.len());
        Some((times.ranked_ratio(other, u), times.ranked_ratio(other, pairs - 1 - u)))
    }

    pub fn verdict(&self, times: &Times, other: &Times) -> Verdict {
        let gap = (times.median() - other.median()).abs();
        match self.interval(times, other) {
            _ if gap < LEAST_SECONDS.max(LEAST_SHARE * other.median()) => Verdict::WithinNoise,
            Some((_, high)) if high < 1.0 => Verdict::Faster,
            Some((low, _)) if low > 1.0 => Verdict::Slower,
            _ => Verdict::WithinNoise,
        }
    }
}

/// How many orders of two rows' runs have each number of u: the Gaussian binomial's coefficients.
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
            Verdict::WithinNoise
        );
        let (low, high) = test.interval(&times(&[2.0, 2.1, 2.2, 2.3, 9.0]), &base).unwrap();
        assert!((low - 2.0 / 1.04).abs() < 1e-9 && (high - 9.0).abs() < 1e-9);
    }

    #[test]
    fn the_critical_values_are_the_published_ones() {
        // Two-sided, at 1%.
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
