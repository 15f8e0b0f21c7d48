//! A policy as a value, and one growth under it.

use core::str::FromStr;

use super::{Element, Error, Slice};
use crate::policy::{Era, Growth, GrowthPolicy, Named, ParsePolicyError, Release};

/// A growth policy as a run-time value. It parses from any name that [`Named`] reads.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Rule {
    /// Go's rule in this era, which applies a formula and then rounds up to a size class.
    Go(Era),
    /// A policy that has nothing to do with Go's formula.
    Policy(fn(Growth) -> usize),
    /// A policy that follows this era's formula, perhaps through adapters.
    Following(Era, fn(Growth) -> usize),
    /// A policy that is chosen by name.
    Named(Named),
    /// As `Following`, but the formula has this threshold in place of the era's.
    FollowingWithThreshold(Era, usize, fn(Growth) -> usize),
}

impl Rule {
    /// The rule of the policy `P`.
    pub fn of<P: GrowthPolicy>() -> Self {
        // The era is asked first, because that makes `Runtime` choose its policy.
        let Some(era) = P::go_era() else { return Self::Policy(P::next_capacity) };
        match P::restate(Growth::new(0, 0, 1, 1)).threshold {
            Some(threshold) => Self::FollowingWithThreshold(era, threshold, P::next_capacity),
            None => Self::Following(era, P::next_capacity),
        }
    }

    pub(super) fn era(self) -> Option<Era> {
        match self {
            Self::Go(era) | Self::Following(era, _) | Self::FollowingWithThreshold(era, ..) => {
                Some(era)
            }
            Self::Policy(_) => None,
            Self::Named(policy) => policy.release().map(Release::era),
        }
    }

    /// The growth when one element is pushed onto a full vector.
    ///
    /// # Errors
    /// If the element is zero-sized, or one more does not fit the address space.
    ///
    /// ```
    /// use govec::policy::Era;
    /// use govec::simulate::{Element, Rule};
    ///
    /// let step = Rule::Go(Era::Go1_18).step(Element { size: 8, has_pointers: false }, 512)?;
    /// assert_eq!((step.formula_factor(), step.factor()), (Some(1.625), Some(1.65625)));
    /// # Ok::<(), govec::simulate::Error>(())
    /// ```
    pub fn step(self, element: Element, capacity: usize) -> Result<Step, Error> {
        self.step_on(element.into(), capacity)
    }

    /// [`step`](Self::step) on any Go target.
    ///
    /// # Errors
    /// As for `step`.
    pub fn step_on(self, slice: Slice, capacity: usize) -> Result<Step, Error> {
        if slice.element.size == 0 {
            return Err(Error::ZeroSized);
        }
        let required = slice.check_count(capacity as u128 + 1)?;
        Ok(self.grow(slice, capacity, capacity, required))
    }

    /// One growth. The caller has checked that `required` is above `capacity`, and that the slice can
    /// hold it.
    pub(super) fn grow(self, slice: Slice, len: usize, capacity: usize, required: usize) -> Step {
        let growth = slice.growth(len, capacity, required);
        let (answer, threshold) = match self {
            Self::Go(era) => (era.next_capacity(growth), None),
            Self::Policy(policy) | Self::Following(_, policy) => (policy(growth), None),
            Self::FollowingWithThreshold(_, threshold, policy) => (policy(growth), Some(threshold)),
            Self::Named(policy) => (policy.next_capacity(growth), policy.threshold()),
        };
        let growth = growth.with_threshold(threshold);
        let new_capacity = answer.clamp(required, slice.max_len());
        // Go's stack buffer can give a smaller capacity than the formula. The formula then played no
        // part, so the target is the answer itself.
        let target = self.era().map_or(new_capacity, |era| era.target(growth).min(answer));
        Step { capacity, target, new_capacity, len, required }
    }
}

impl From<Named> for Rule {
    fn from(policy: Named) -> Self {
        Self::Named(policy)
    }
}

impl FromStr for Rule {
    type Err = ParsePolicyError;

    fn from_str(name: &str) -> Result<Self, ParsePolicyError> {
        name.parse().map(Self::Named)
    }
}

/// One growth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The capacity before.
    pub capacity: usize,
    /// The formula's result before rounding. For a rule that does not follow Go's, it equals
    /// `new_capacity`.
    pub target: usize,
    /// The capacity after.
    pub new_capacity: usize,
    /// The length before the append: the elements that are copied.
    pub len: usize,
    /// The length after the append.
    pub required: usize,
}

impl Step {
    /// The growth factor before rounding. A first allocation has none.
    pub fn formula_factor(self) -> Option<f64> {
        self.relative(self.target)
    }

    /// The growth factor after rounding. A first allocation has none.
    pub fn factor(self) -> Option<f64> {
        self.relative(self.new_capacity)
    }

    fn relative(self, count: usize) -> Option<f64> {
        (self.capacity != 0).then(|| count as f64 / self.capacity as f64)
    }
}
