//! One figure in the baseline and in repeated runs, and the rule that tells a rise from noise.
//!
//! The baseline is a single run, so it may have been a lucky one. Nothing is allowed for that
//! beforehand: the noise is what the runs of the current program show.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::lines::{LineKey, LineShare};

/// How many of the lowest runs show the noise. The higher ones say nothing of how lucky a run can
/// be, and a regression often spreads them far.
const LOWEST_RUNS: usize = 10;

/// A program that seems worse is run at least `least` times, and then until it has had `most` runs or
/// the `seconds` are over.
struct Patience {
    least: usize,
    most: usize,
    seconds: u64,
}

/// An unchanged program fails if its baseline had luck that no run has had since, so every run makes
/// that less likely. The tests below bound how often it happens, for several kinds of noise.
const IF_NOISY: Patience = Patience { least: LOWEST_RUNS, most: 200, seconds: 30 };
/// Runs that are all alike are most likely those of a real rise, for which nobody wants to wait.
const IF_STEADY: Patience = Patience { least: 5, most: 20, seconds: 5 };

/// Whether a program that still seems worse has been run often enough to be failed.
pub fn are_enough(runs: usize, elapsed: Duration, are_all_alike: bool) -> bool {
    let Patience { least, most, seconds } = if are_all_alike { IF_STEADY } else { IF_NOISY };
    runs >= most || runs >= least && elapsed.as_secs() >= seconds
}

/// How far a figure may rise.
#[derive(Clone, Copy)]
pub struct Limit {
    pub percent: f64,
    /// A rise of this amount or less is not told from none.
    pub resolution: u64,
}

impl Limit {
    pub fn allows(self, before: u64, rise: i128) -> bool {
        self.percent.is_infinite()
            || rise <= self.resolution.into()
            || rise as f64 * 100.0 <= self.percent * before as f64
    }
}

/// A figure's value in one run.
#[derive(PartialEq)]
pub struct Amounts {
    pub total: u64,
    by_line: BTreeMap<LineKey, u64>,
}

impl Amounts {
    /// `shares` is empty for a figure that is judged only as a whole.
    pub fn new(total: u64, shares: &[LineShare<'_>]) -> Self {
        let mut by_line = BTreeMap::<_, u64>::new();
        for share in shares.iter().filter(|share| share.amount != 0) {
            let sum = by_line.entry(share.key()).or_default();
            *sum = sum.saturating_add(share.amount);
        }
        Self { total, by_line }
    }
}

/// The values of a total, or of one line's share, in the baseline and in the runs.
pub struct Spread {
    before: u64,
    pub lowest: u64,
    pub highest: u64,
    /// What a lucky run might give: as far below the lowest run, as a ratio, as the last of the
    /// [`LOWEST_RUNS`] is above it.
    pub luckiest: u64,
}

impl Spread {
    fn new(before: u64, runs: impl Iterator<Item = u64>) -> Self {
        let mut runs = Vec::from_iter(runs);
        runs.sort_unstable();
        let (lowest, last_low) = (runs[0], runs[runs.len().min(LOWEST_RUNS) - 1]);
        let luckiest = (u128::from(lowest).pow(2) / u128::from(last_low.max(1))) as u64;
        Self { before, lowest, highest: runs[runs.len() - 1], luckiest }
    }

    /// The rise to `amount` from the baseline. It is negative for a fall.
    fn rise_to(&self, amount: u64) -> i128 {
        i128::from(amount) - i128::from(self.before)
    }

    /// The rise or fall that the noise does not explain.
    pub fn beyond_noise(&self) -> i128 {
        self.rise_to(self.before.clamp(self.luckiest, self.highest))
    }
}

/// A figure in the baseline, and in one or more runs.
pub struct Series {
    pub before: Amounts,
    pub runs: Vec<Amounts>,
    pub limit: Limit,
}

impl Series {
    pub fn total(&self) -> Spread {
        Spread::new(self.before.total, self.runs.iter().map(|run| run.total))
    }

    pub fn lines(&self) -> impl Iterator<Item = (&LineKey, Spread)> {
        let all = self.runs.iter().chain([&self.before]);
        BTreeSet::from_iter(all.flat_map(|run| run.by_line.keys())).into_iter().map(|key| {
            let amount = |run: &Amounts| run.by_line.get(key).copied().unwrap_or(0);
            (key, Spread::new(amount(&self.before), self.runs.iter().map(amount)))
        })
    }

    fn allows(&self, rise: i128) -> bool {
        self.limit.allows(self.before.total, rise)
    }

    pub fn are_all_alike(&self) -> bool {
        self.runs.iter().all(|run| *run == self.runs[0])
    }

    /// Whether the figure passes without any allowance for noise, so that it needs no more runs.
    pub fn is_cleared(&self) -> bool {
        let by_line = self.lines().map(|(_, line)| {
            // A fall may be luck, and makes up for another line's rise only once it has been seen
            // twice. A line that is gone, as an edited one is, needs no second look.
            let is_steady = line.lowest == line.highest && self.runs.len() > 1 || line.highest == 0;
            line.rise_to(if is_steady { line.lowest } else { line.lowest.max(line.before) })
        });
        let total = self.total();
        self.allows(total.rise_to(total.lowest)) && self.allows(by_line.sum())
    }

    /// Whether the rise that the noise does not explain is too much. It is also added up line by
    /// line, so that one line's noise does not hide another line's rise.
    pub fn is_worse(&self) -> bool {
        let by_line = self.lines().map(|(_, line)| line.beyond_noise()).sum();
        !self.allows(self.total().beyond_noise().max(by_line))
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;

    struct Dice(u64);

    impl Dice {
        /// A number between 0 and 1.
        fn uniform(&mut self) -> f64 {
            self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            ((self.0 >> 11) as f64 + 0.5) / (1u64 << 53) as f64
        }

        fn normal(&mut self) -> f64 {
            (-2.0 * self.uniform().ln()).sqrt() * (TAU * self.uniform()).cos()
        }

        fn heads(&mut self, tosses: usize, chance: f64) -> f64 {
            (0..tosses).filter(|_| self.uniform() < chance).count() as f64
        }
    }

    /// The amounts of a program's two lines in one run.
    type Program = fn(&mut Dice) -> [f64; 2];

    const CHEAP: Duration = Duration::from_millis(100);
    const SLOW: Duration = Duration::from_secs(60);

    /// Checks `after` against a new baseline of `before` many times, and returns the percentage of
    /// the checks that fail.
    fn failing(before: Program, after: Program, each_run: Duration, checks: u32) -> f64 {
        let mut dice = Dice(1);
        let mut run = |program: Program| {
            let [one, other] = program(&mut dice).map(|amount| amount as u64);
            let share = |source, amount| LineShare { file: "", line: 0, source, amount };
            Amounts::new(one + other, &[share("one", one), share("other", other)])
        };
        let failed = (0..checks).filter(|_| {
            let limit = Limit { percent: 1.0, resolution: 0 };
            let mut series = Series { before: run(before), runs: vec![run(after)], limit };
            let is_over = |series: &Series| {
                let runs = series.runs.len();
                series.is_cleared()
                    || are_enough(runs, each_run * runs as u32, series.are_all_alike())
            };
            while !is_over(&series) {
                series.runs.push(run(after));
            }
            series.is_worse()
        });
        100.0 * failed.count() as f64 / f64::from(checks)
    }

    #[test]
    #[cfg_attr(miri, ignore = "it is slow")]
    fn an_unchanged_program_rarely_fails() {
        // The bounds are percentages, for cheap runs and for slow ones.
        let cases: [(&str, Program, [f64; 2]); 8] = [
            ("even", |dice| [1000.0 + 1000.0 * dice.uniform(), 0.0], [0.2, 0.5]),
            ("normal", |dice| [1000.0 + 100.0 * dice.normal(), 0.0], [0.2, 0.5]),
            ("two lines", |dice| [(); 2].map(|()| 1000.0 + 100.0 * dice.normal()), [0.3, 0.8]),
            ("skewed up", |dice| [1000.0 * dice.normal().exp(), 0.0], [0.2, 0.5]),
            ("skewed down", |dice| [1000.0 + 100.0 * dice.uniform().ln(), 0.0], [0.3, 2.5]),
            ("seven values", |dice| [30.0 + dice.heads(6, 0.5), 0.0], [0.2, 0.5]),
            ("two values", |dice| [30.0 + dice.heads(1, 0.5), 0.0], [0.2, 2.5]),
            // No rule can tell this from a steady rise, unless one of the runs is lucky too.
            ("rare luck", |dice| [30.0 + dice.heads(1, 0.95), 0.0], [2.5, 5.0]),
        ];
        for (name, program, bounds) in cases {
            let rates = [CHEAP, SLOW].map(|each_run| failing(program, program, each_run, 2000));
            println!("{name}: {rates:?}");
            assert!(rates[0] <= bounds[0] && rates[1] <= bounds[1], "{name}: {rates:?}");
        }
    }

    #[test]
    #[cfg_attr(miri, ignore = "it is slow")]
    fn noise_hides_no_rise_that_is_outside_it_or_on_another_line() {
        let cases: [(&str, Program, Program); 4] = [
            ("steady", |_| [1000.0, 0.0], |_| [1011.0, 0.0]),
            ("from nothing", |_| [0.0, 0.0], |_| [0.0, 1.0]),
            ("adds noise", |_| [100.0, 0.0], |dice| [2000.0 + 4000.0 * dice.uniform(), 0.0]),
            (
                "beside noise",
                |dice| [1000.0 + 1000.0 * dice.uniform(), 1000.0],
                |dice| [1000.0 + 1000.0 * dice.uniform(), 1100.0],
            ),
        ];
        for (name, before, after) in cases {
            let rates = [CHEAP, SLOW].map(|each_run| failing(before, after, each_run, 20));
            assert!(rates[0] == 100.0 && rates[1] >= 90.0, "{name}: {rates:?}");
        }
    }

    #[test]
    fn a_rise_on_one_line_passes_if_another_has_fallen_by_as_much() {
        assert_eq!(failing(|_| [1000.0, 1000.0], |_| [500.0, 1500.0], CHEAP, 1), 0.0);
        let noisy: Program = |dice| [400.0 + 100.0 * dice.uniform(), 1500.0];
        assert_eq!(failing(|_| [1000.0, 1000.0], noisy, SLOW, 20), 0.0);
    }
}
