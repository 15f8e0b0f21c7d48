//! The search for the smallest input on which a policy fails.
//!
//! There are too many questions to ask them all. So for each kind of append and each element size, the
//! search tries a rising list of capacities, the *ladder*. At the first *rung* that fails, it bisects
//! down to the rung before.

use alloc::vec::Vec;

use super::rules::{BRISK_SLOW_DIVISOR, Examinee, MAX_REAL_BYTES, bytes};
use super::violation::{Evidence, Violation};
use crate::GrowthPolicy;
use crate::policy::{Go1_22, Growth, max_capacity};

/// The element sizes that get the whole search.
#[rustfmt::skip]
const ELEMENT_SIZES: [usize; 24] = [
    1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 24, 32, 40, 48, 64, 100, 128, 256, 1024, 1025, 4096, 32_769,
    1 << 20, 1 << 30,
];

/// A kind of append: from a rung of the ladder to the length, the capacity and the required length.
type Append<'a> = &'a dyn Fn(usize) -> [usize; 3];

const PUSH: Append = &|rung| [rung, rung, rung + 1];
const APPENDS: [Append; 6] = [
    PUSH,
    &|rung| [0, 0, rung + 1],
    &|rung| [0, rung, rung + 1],
    &|rung| [rung / 2, rung, rung + 1],
    &|rung| [rung, rung, rung + rung / 2 + 1],
    &|rung| [rung, rung, rung.saturating_mul(3).max(1)],
];

/// Every number up to `dense`, and above it the powers of two and ten and 1½ times the powers of two,
/// in rising order.
fn round_numbers(dense: usize) -> Vec<usize> {
    let twos = (0..MAX_REAL_BYTES.ilog2() - 1).flat_map(|log| [2 << log, 3 << log]);
    let tens = (1..=MAX_REAL_BYTES.ilog10()).map(|log| 10usize.pow(log));
    let mut numbers = Vec::from_iter((1..=dense).chain(twos).chain(tens));
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}

/// The rungs from `low` on at which a vector of these elements could exist.
fn real_rungs(rungs: &[usize], low: usize, element_size: usize) -> &[usize] {
    let rungs = &rungs[rungs.partition_point(|&rung| rung < low)..];
    &rungs[..rungs.partition_point(|&rung| rung < MAX_REAL_BYTES / element_size)]
}

/// Smaller questions sort first.
fn rank(violation: &Violation) -> [usize; 4] {
    let growth = violation.growth;
    [bytes(growth), growth.element_size, growth.capacity, growth.len]
}

fn keep_smaller(found: &mut Option<Violation>, other: Option<Violation>) {
    *found = found.take().into_iter().chain(other).min_by_key(rank);
}

/// The question for an append at `rung`, which is below the largest capacity. Its required length is
/// clamped to what a block can hold.
fn question(append: Append, rung: usize, element_size: usize) -> Growth {
    let [len, capacity, required] = append(rung);
    Growth::new(len, capacity, required.min(max_capacity(element_size)), element_size)
}

/// The capacities to try, in rising order: every small number, the neighbours of each power of two and
/// of ten, `steps` even steps from each power of two to the next, and `more`. None is below `low`,
/// except that the last rung is always `limit - 1`.
fn ladder(
    steps: usize,
    low: usize,
    limit: usize,
    more: impl IntoIterator<Item = usize>,
) -> Vec<usize> {
    let twos = (7..usize::BITS - 1).map(|log| 1usize << log);
    let tens = (3..).map_while(|log| 10usize.checked_pow(log));
    let mut rungs = Vec::from_iter((0..128).chain(more));
    rungs.extend(twos.clone().flat_map(|two| (1..steps).map(move |step| two + two / steps * step)));
    rungs.extend(twos.chain(tens).flat_map(|power| power - 1..=power + 1));
    rungs.retain(|&rung| low <= rung && rung < limit - 1);
    rungs.push(limit - 1);
    rungs.sort_unstable();
    rungs.dedup();
    rungs
}

/// Finds the violation at the smallest number in `low..=high`, given the one at `high`. It assumes that
/// once a number fails, all larger ones do.
fn bisect(
    mut low: usize,
    (mut high, mut found): (usize, Violation),
    violation_at: impl Fn(usize) -> Option<Violation>,
) -> Violation {
    while low < high {
        let middle = low + (high - low) / 2;
        match violation_at(middle) {
            Some(violation) => (high, found) = (middle, violation),
            None => low = middle + 1,
        }
    }
    found
}

impl Examinee {
    pub(super) fn search(&self) -> Option<Violation> {
        let mut found = None;
        let pushes = ELEMENT_SIZES.map(|element_size| self.pushes(element_size));
        let (counts, round) = (round_numbers(20), round_numbers(0));
        for (element_size, pushes) in ELEMENT_SIZES.into_iter().zip(&pushes) {
            let reached = pushes.iter().map(|&(_, answer)| answer);
            let dense = if element_size == 1 { 0..4096 } else { 0..0 };
            let rungs = ladder(4, 0, max_capacity(element_size), reached.chain(dense));
            for append in APPENDS {
                self.climb(&rungs, append, element_size, &mut found);
            }
            keep_smaller(&mut found, self.find_overflow(element_size));
            // An append of a fixed count shows slow growth only on a vector many times as long.
            for &count in &counts[1..] {
                let rungs =
                    real_rungs(&round, count.saturating_mul(BRISK_SLOW_DIVISOR), element_size);
                self.climb(rungs, &|rung| [rung, rung, rung + count], element_size, &mut found);
                // A full vector is the simpler example, so this only looks for a first fault.
                if found.is_none() && count.is_power_of_two() {
                    let into_spare =
                        |rung: usize| [rung.saturating_sub(count / 2), rung, rung + count / 2];
                    self.climb(rungs, &into_spare, element_size, &mut found);
                }
            }
        }
        // Many more element sizes get a few rungs each.
        let sparse = Vec::from_iter([0].into_iter().chain(round.into_iter().step_by(8)));
        for element_size in round_numbers(256).into_iter().take_while(|&size| size < 1 << 30) {
            for append in [PUSH, &|rung| [rung, rung, rung + rung / 4096 + 2]] {
                self.climb(real_rungs(&sparse, 0, element_size), append, element_size, &mut found);
            }
        }
        // A policy with state may change its answers only after many calls, so the first questions are
        // asked again at the end.
        let changed = pushes.iter().flatten().find_map(|&(growth, first)| {
            let second = self.ask(growth).ok().filter(|&second| second != first)?;
            Some(Violation { growth, evidence: Evidence::Inconsistent { first, second } })
        });
        keep_smaller(&mut found, changed);
        found.map(|violation| self.shrink(violation))
    }

    /// The first questions of a vector that is only pushed to, with their answers.
    fn pushes(&self, element_size: usize) -> Vec<(Growth, usize)> {
        let push = |capacity| {
            let growth = (capacity < max_capacity(element_size))
                .then(|| question(PUSH, capacity, element_size))?;
            Some((growth, self.ask(growth).ok()?))
        };
        core::iter::successors(push(0), |&(growth, answer)| push(answer.max(growth.required)))
            .take(128)
            .collect()
    }

    /// Climbs the ladder to its first violation. It gives up at questions that are larger than the
    /// violation in `found`.
    fn climb(
        &self,
        rungs: &[usize],
        append: Append,
        element_size: usize,
        found: &mut Option<Violation>,
    ) {
        let violation_at = |rung| self.violation_at(question(append, rung, element_size));
        let mut low = 0;
        for &rung in rungs {
            if let Some(found) = found
                && bytes(question(append, low, element_size)) > bytes(found.growth)
            {
                return;
            }
            if let Some(violation) = violation_at(rung) {
                return keep_smaller(found, Some(bisect(low, (rung, violation), violation_at)));
            }
            low = rung + 1;
        }
    }

    /// Looks for an overflow: the first push, beyond any real block's size, that gets a smaller
    /// capacity than a push onto a smaller vector did.
    fn find_overflow(&self, element_size: usize) -> Option<Violation> {
        let push = |rung| question(PUSH, rung, element_size);
        // Below this many elements, whatever their size, a smaller answer may just be a threshold at
        // which the policy slows down on purpose.
        let rungs = ladder(32, MAX_REAL_BYTES, max_capacity(element_size), []);
        let is_as_in_go = |growth: Growth| {
            growth.capacity == self.go_doubling_limit(growth)
                && self.ask(growth).unwrap_or(0) >= Go1_22::next_capacity(self.restated(growth))
        };
        let mut falls = rungs.windows(2).filter_map(|pair| {
            let before = self.ask(push(pair[0])).ok()?.min(max_capacity(element_size));
            let violation_at = |rung| {
                let answer = self.ask(push(rung)).ok().filter(|&answer| answer < before)?;
                Some(Violation { growth: push(rung), evidence: Evidence::Collapse { answer } })
            };
            Some(bisect(pair[0] + 1, (pair[1], violation_at(pair[1])?), violation_at))
        });
        falls.find(|fall| !is_as_in_go(fall.growth))
    }

    /// Lowers each part of the question in turn, as far as it still fails.
    pub(super) fn shrink(&self, mut violation: Violation) -> Violation {
        // The question is split into parts of which any can be lowered to 0, and still leave a question
        // that a vector can ask.
        let parts_of = |Growth { len, capacity, required, element_size, .. }| {
            [len, capacity - len, required - capacity - 1, element_size - 1]
        };
        let growth_of = |[len, spare, beyond, size]: [usize; 4]| {
            Growth::new(len, len + spare, len + spare + beyond + 1, size + 1)
        };
        // Lowering one part may allow another to go lower, so there are four rounds.
        for index in (0..4).cycle().take(16) {
            let parts = parts_of(violation.growth);
            violation = bisect(0, (parts[index], violation), |lower| {
                let mut parts = parts;
                parts[index] = lower;
                self.violation_at(growth_of(parts))
            });
        }
        violation
    }
}
