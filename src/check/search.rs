//! The search for the smallest input on which a policy fails.
//!
//! A *question* is a [`Growth`] that is passed to the policy, and the *answer* is the capacity that it
//! returns. There are too many questions to ask them all. So for each kind of append and each element
//! size, the search tries a rising list of capacities, the *ladder*. At the first *rung* that fails, it
//! bisects down to the rung before.

use alloc::vec::Vec;

use super::catch::catch;
use super::violation::{Evidence, Violation};
use crate::GrowthPolicy;
use crate::policy::{Go1_22, Growth, max_capacity};

/// Checks the policy `P` by itself, in a fraction of a second and without allocating the capacities
/// that it returns.
///
/// A vector corrects a bad capacity, so tests of the vector show none of these faults. This function
/// passes the policy only what a real vector can: pushes and bulk appends, for elements from 1 byte to
/// 1 GiB, up to the largest block. It tries every capacity up to 4096 for 1-byte elements, and samples
/// the rest. So it can miss a fault that shows at only one size.
///
/// A policy may grow slowly beyond 256 TiB, which no machine has, or beyond 512 MiB on a 32-bit target.
/// But from that many elements on, a larger vector must not get a smaller capacity, because that is how
/// an overflow looks in a release build. A `checked_mul` that falls back on `required` looks the same,
/// so use saturating arithmetic instead.
///
/// # Errors
/// The [`Violation`] with the fewest required bytes, and among those the smallest element and capacity.
///
/// ```
/// use govec::check::{self, ViolationKind};
/// use govec::policy::{Go1_22, Growth, GrowthPolicy};
///
/// struct Capped;
///
/// impl GrowthPolicy for Capped {
///     fn next_capacity(growth: Growth) -> usize {
///         Go1_22::next_capacity(growth).min(4096)
///     }
/// }
///
/// check::policy::<Go1_22>()?;
/// let violation = check::policy::<Capped>().unwrap_err();
/// assert_eq!((violation.kind(), violation.growth().required), (ViolationKind::TooLittle, 4097));
/// # Ok::<(), check::Violation>(())
/// ```
pub fn policy<P: GrowthPolicy>() -> Result<(), Violation> {
    Policy { next_capacity: P::next_capacity, restate: P::restate }.search().map_or(Ok(()), Err)
}

#[rustfmt::skip]
const ELEMENT_SIZES: [usize; 24] = [
    1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 24, 32, 40, 48, 64, 100, 128, 256, 1024, 1025, 4096, 32_769,
    1 << 20, 1 << 30,
];

/// A kind of append: from a rung of the ladder to the length, the capacity and the required length.
type Append = fn(usize) -> [usize; 3];

const PUSH: Append = |rung| [rung, rung, rung + 1];
const APPENDS: [Append; 7] = [
    PUSH,
    |rung| [0, 0, rung + 1],
    |rung| [0, rung, rung + 1],
    |rung| [rung / 2, rung, rung + 1],
    |rung| [rung, rung, rung + 2],
    |rung| [rung, rung, rung + rung / 2 + 1],
    |rung| [rung, rung, rung.saturating_mul(3).max(1)],
];

/// The largest block for which a slow growth is a fault. On 64-bit targets it is Go's own limit.
const MAX_REAL_BYTES: usize = if usize::BITS < 64 { 1 << 29 } else { (1u64 << 48) as usize };

/// A growth is slow if it adds less than the capacity divided by this. The smallest factor that can be
/// named adds more.
const SLOW_DIVISOR: usize = 1024;
/// How many slow growths in a row make a fault. One proves nothing: it may only have rounded the
/// capacity up to a size class.
const SLOW_STREAK: usize = 4;

fn bytes(growth: Growth) -> usize {
    growth.required * growth.element_size
}

/// Smaller questions sort first.
fn rank(violation: &Violation) -> [usize; 4] {
    let growth = violation.growth;
    [bytes(growth), growth.element_size, growth.capacity, growth.len]
}

/// The question for an append at `rung`, which is below the largest capacity. Its required length is
/// clamped to what a block can hold.
fn question(append: Append, rung: usize, element_size: usize) -> Growth {
    let [len, capacity, required] = append(rung);
    Growth::new(len, capacity, required.min(max_capacity(element_size)), element_size)
}

/// The capacities to try, in rising order: every small number, the neighbours of each power of two and
/// of ten, `steps` even steps from each power of two to the next, and `more`. The last rung is
/// `limit - 1`.
fn ladder(steps: usize, limit: usize, more: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let twos = (7..usize::BITS - 1).map(|log| 1usize << log);
    let tens = (3..).map_while(|log| 10usize.checked_pow(log));
    let mut rungs = Vec::from_iter((0..128).chain(more));
    rungs.extend(twos.clone().flat_map(|two| (1..steps).map(move |step| two + two / steps * step)));
    rungs.extend(twos.chain(tens).flat_map(|power| power - 1..=power + 1));
    rungs.retain(|&rung| rung < limit - 1);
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

/// The policy as function pointers, so that the search is compiled only once.
struct Policy {
    next_capacity: fn(Growth) -> usize,
    restate: fn(Growth) -> Growth,
}

impl Policy {
    fn search(&self) -> Option<Violation> {
        let mut found = Vec::new();
        let pushes = ELEMENT_SIZES.map(|element_size| self.pushes(element_size));
        for (element_size, pushes) in ELEMENT_SIZES.into_iter().zip(&pushes) {
            let reached = pushes.iter().map(|&(_, answer)| answer);
            let dense = if element_size == 1 { 0..4096 } else { 0..0 };
            let rungs = ladder(4, max_capacity(element_size), reached.chain(dense));
            for append in APPENDS {
                let max_bytes = found.iter().map(|found| rank(found)[0]).min();
                found.extend(self.climb(&rungs, append, element_size, max_bytes));
            }
            found.extend(self.find_overflow(element_size));
        }
        // A policy with state may change its answers only after many calls, so the first questions are
        // asked again at the end.
        found.extend(pushes.iter().flatten().find_map(|&(growth, first)| {
            let second = self.ask(growth).ok().filter(|&second| second != first)?;
            Some(Violation { growth, evidence: Evidence::Inconsistent { first, second } })
        }));
        found.into_iter().min_by_key(rank).map(|violation| self.shrink(violation))
    }

    fn ask(&self, growth: Growth) -> Result<usize, Evidence> {
        catch(|| (self.next_capacity)(growth)).map_err(Evidence::Panic)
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

    /// The first violation on the way up the ladder. It gives up at questions that require more than
    /// `max_bytes`, the size of the smallest violation found so far.
    fn climb(
        &self,
        rungs: &[usize],
        append: Append,
        element_size: usize,
        max_bytes: Option<usize>,
    ) -> Option<Violation> {
        let violation_at = |rung| self.violation_at(question(append, rung, element_size));
        let mut low = 0;
        for &rung in rungs {
            if max_bytes.is_some_and(|most| bytes(question(append, low, element_size)) > most) {
                return None;
            }
            if let Some(violation) = violation_at(rung) {
                return Some(bisect(low, (rung, violation), violation_at));
            }
            low = rung + 1;
        }
        None
    }

    /// Asks one question twice, and returns what is wrong with the answers, if anything.
    fn violation_at(&self, growth: Growth) -> Option<Violation> {
        let evidence = match self.ask(growth).and_then(|first| Ok((first, self.ask(growth)?))) {
            Err(panic) => panic,
            Ok((first, second)) if first != second => Evidence::Inconsistent { first, second },
            Ok((answer, _)) if answer < growth.required && bytes(growth) > MAX_REAL_BYTES => {
                Evidence::Collapse { answer }
            }
            Ok((answer, _)) if answer < growth.required => Evidence::TooLittle { answer },
            Ok((answer, _)) if self.stays_slow(growth, answer) => Evidence::Quadratic { answer },
            Ok(_) => return None,
        };
        Some(Violation { growth, evidence })
    }

    /// Whether this growth is slow, and so are the next ones if the same append is repeated. An answer
    /// that is too little ends the streak, because that is the fault to report.
    fn stays_slow(&self, mut growth: Growth, mut answer: usize) -> bool {
        let added = growth.required - growth.len;
        for _ in 0..SLOW_STREAK {
            if answer < growth.required
                || answer - growth.capacity >= growth.capacity / SLOW_DIVISOR
                || answer.saturating_add(added) > MAX_REAL_BYTES / growth.element_size
                || growth.capacity >= self.go_doubling_limit(growth)
            {
                return false;
            }
            growth = Growth::new(answer, answer, answer + added, growth.element_size);
            answer = self.ask(growth).unwrap_or(0);
        }
        true
    }

    /// The smallest capacity that Go's `int` cannot double. From there on Go gives only what is
    /// required, so a policy that does the same is not at fault.
    fn go_doubling_limit(&self, growth: Growth) -> usize {
        self.restated(growth).word.int_max() / 2 + 1
    }

    fn restated(&self, growth: Growth) -> Growth {
        catch(|| (self.restate)(growth)).unwrap_or(growth)
    }

    /// Looks for an overflow: the first push, beyond any real block's size, that gets a smaller
    /// capacity than a push onto a smaller vector did.
    fn find_overflow(&self, element_size: usize) -> Option<Violation> {
        let push = |rung| question(PUSH, rung, element_size);
        let mut rungs = ladder(32, max_capacity(element_size), []);
        // Below this many elements, whatever their size, a smaller answer may just be a threshold at
        // which the policy slows down on purpose.
        rungs.retain(|&rung| rung >= MAX_REAL_BYTES);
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
    fn shrink(&self, mut violation: Violation) -> Violation {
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
