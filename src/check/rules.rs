//! What counts as a fault in a policy's answer.
//!
//! A *question* is a [`Growth`] that is passed to the policy, and the *answer* is the capacity that it
//! returns.

use super::catch::catch;
use super::violation::{Evidence, Violation};
use crate::GrowthPolicy;
use crate::policy::Growth;

/// The largest block for which a slow or a generous growth is a fault. On 64-bit targets it is Go's own
/// limit.
pub(super) const MAX_REAL_BYTES: usize =
    if usize::BITS < 64 { 1 << 29 } else { (1u64 << 48) as usize };

/// A growth is slow if it adds less than the capacity divided by this. The smallest factor that can be
/// named adds more.
const SLOW_DIVISOR: usize = 1024;
/// The same for a policy that adds a sixteenth or more to the largest vectors. It does not mean to be
/// slow, so a shorter stretch of slow growth shows a fault.
pub(super) const BRISK_SLOW_DIVISOR: usize = 128;
/// How many slow growths in a row make a fault. One proves nothing: it may only have rounded the
/// capacity up to a size class.
const SLOW_STREAK: usize = 4;

pub(super) fn bytes(growth: Growth) -> usize {
    growth.required * growth.element_size
}

/// The policy under test, as function pointers, so that the checks are compiled only once.
pub(super) struct Examinee {
    next_capacity: fn(Growth) -> usize,
    restate: fn(Growth) -> Growth,
    max_factor: usize,
}

impl Examinee {
    pub(super) fn of<P: GrowthPolicy>(max_factor: usize) -> Self {
        Self { next_capacity: P::next_capacity, restate: P::restate, max_factor }
    }

    pub(super) fn ask(&self, growth: Growth) -> Result<usize, Evidence> {
        catch(|| (self.next_capacity)(growth)).map_err(Evidence::Panic)
    }

    /// Asks one question twice, and returns what is wrong with the answers, if anything.
    pub(super) fn violation_at(&self, growth: Growth) -> Option<Violation> {
        let is_real = bytes(growth) <= MAX_REAL_BYTES;
        let evidence = match catch(|| ((self.next_capacity)(growth), (self.next_capacity)(growth)))
        {
            Err(panic) => Evidence::Panic(panic),
            Ok((first, second)) if first != second => Evidence::Inconsistent { first, second },
            Ok((answer, _)) if answer < growth.required && is_real => {
                Evidence::TooLittle { answer }
            }
            Ok((answer, _)) if answer < growth.required => Evidence::Collapse { answer },
            Ok(_) if !is_real => return None,
            Ok((answer, _)) if self.is_too_much(growth, answer) => {
                Evidence::TooMuch { answer, max_factor: self.max_factor }
            }
            Ok((answer, _)) if self.stays_slow(growth, answer) => Evidence::Quadratic { answer },
            Ok(_) => return None,
        };
        Some(Violation { growth, evidence })
    }

    /// How many slots a push adds to a full vector of this capacity, or 0 if the policy fails there.
    fn added_by_push(&self, capacity: usize, growth: Growth) -> usize {
        let push = Growth { len: capacity, capacity, required: capacity + 1, ..growth };
        self.ask(push).unwrap_or(0).saturating_sub(capacity)
    }

    /// Whether the answer is more than the factor and a sensible smallest capacity explain.
    fn is_too_much(&self, growth: Growth, answer: usize) -> bool {
        let by_factor = growth.required.saturating_mul(self.max_factor);
        let larger_of = |elements: usize, bytes: usize| elements.max(bytes / growth.element_size);
        // The first capacity counts twice, since a policy may add it and then round up.
        let first = || self.added_by_push(0, growth).min(larger_of(4096, 64 << 10));
        answer > by_factor && answer > larger_of(256, 4096) && answer - by_factor > 2 * first()
    }

    /// Whether this growth is slow, and so are the next ones if the same append is repeated. An answer
    /// that is too little ends the streak, because that is the fault to report.
    ///
    /// A short append to a vector with spare room stands for a loop that reserves more than it fills,
    /// and so has as much spare room at each growth.
    fn stays_slow(&self, mut growth: Growth, mut answer: usize) -> bool {
        let (added, spare) = (growth.required - growth.len, growth.capacity - growth.len);
        let keeps_spare = spare != 0 && added <= growth.capacity / BRISK_SLOW_DIVISOR;
        for _ in 0..SLOW_STREAK {
            if answer < growth.required
                || !self.is_slow(growth, answer)
                || answer.saturating_add(added) > MAX_REAL_BYTES / growth.element_size
                || growth.capacity >= self.go_doubling_limit(growth)
            {
                return false;
            }
            let len = answer - if keeps_spare { spare } else { (answer - growth.required) % added };
            growth = Growth { len, capacity: answer, required: len + added, ..growth };
            answer = self.ask(growth).unwrap_or(0);
        }
        true
    }

    fn is_slow(&self, growth: Growth, answer: usize) -> bool {
        let adds_less_than = |divisor| answer - growth.capacity < growth.capacity / divisor;
        let is_brisk = || {
            let large = MAX_REAL_BYTES / 2 / growth.element_size;
            self.added_by_push(large, growth) >= large / 16
        };
        adds_less_than(BRISK_SLOW_DIVISOR) && (adds_less_than(SLOW_DIVISOR) || is_brisk())
    }

    /// The smallest capacity that Go's `int` cannot double. From there on Go gives only what is
    /// required, so a policy that does the same is not at fault.
    pub(super) fn go_doubling_limit(&self, growth: Growth) -> usize {
        self.restated(growth).word.int_max() / 2 + 1
    }

    pub(super) fn restated(&self, growth: Growth) -> Growth {
        catch(|| (self.restate)(growth)).unwrap_or(growth)
    }
}
