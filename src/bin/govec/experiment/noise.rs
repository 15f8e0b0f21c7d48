//! Whether two sets of times really differ.

use serde::Serialize;

/// With fewer runs, no outcome is unlikely enough.
pub const FEWEST_RUNS: usize = 5;
/// The two-sided 1% point of the normal distribution.
const CRITICAL_Z: f64 = 2.576;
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

    /// By the Mann-Whitney test, which assumes nothing about the shape of the noise.
    pub fn against(&self, other: &Self) -> Verdict {
        let (ours, theirs) = (self.0.len() as f64, other.0.len() as f64);
        let wins: usize =
            other.0.iter().map(|&time| self.0.partition_point(|&own| own < time)).sum();
        let z = (wins as f64 - ours * theirs / 2.0)
            / (ours * theirs * (ours + theirs + 1.0) / 12.0).sqrt();
        let gap = (self.median() - other.median()).abs();
        if z.abs() < CRITICAL_Z || gap < LEAST_SECONDS.max(LEAST_SHARE * other.median()) {
            Verdict::WithinNoise
        } else if z > 0.0 {
            Verdict::Faster
        } else {
            Verdict::Slower
        }
    }
}

#[test]
fn only_a_consistent_and_sizeable_difference_counts() {
    let times = |seconds: &[f64]| Times::new(seconds.iter().copied());
    let base = times(&[1.04, 1.0, 1.03, 1.01, 1.02]);
    assert_eq!((base.median(), base.range()), (1.02, (1.0, 1.04)));
    assert_eq!(times(&[0.9, 0.91, 0.92, 0.93, 0.94]).against(&base), Verdict::Faster);
    assert_eq!(times(&[2.0, 2.1, 2.2, 2.3, 9.0]).against(&base), Verdict::Slower);
    assert_eq!(times(&[0.9, 0.91, 0.92, 0.93, 1.1]).against(&base), Verdict::WithinNoise);
    assert_eq!(times(&[0.999; FEWEST_RUNS]).against(&base), Verdict::WithinNoise);
    let few = FEWEST_RUNS - 1;
    assert_eq!(times(&vec![1.0; few]).against(&times(&vec![9.0; few])), Verdict::WithinNoise);
}
