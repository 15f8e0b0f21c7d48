//! Growth worked out without allocating. The `govec` command is a front for this module.

use core::fmt;
use core::str::FromStr;

use crate::policy::{Era, Explanation, Growth, GrowthPolicy, ParseEraError, RustStd, max_capacity};

/// A Go element type, as far as growth can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    /// Its size in bytes.
    pub size: usize,
    /// Whether it holds a pointer.
    pub has_pointers: bool,
}

impl Element {
    fn growth(self, len: usize, capacity: usize, required: usize) -> Growth {
        Growth::new(len, capacity, required, self.size).with_pointers(self.has_pointers)
    }

    fn bytes(self, count: usize) -> u128 {
        count as u128 * self.size as u128
    }

    fn check_count(self, count: u128) -> Result<usize, Error> {
        let fitting = usize::try_from(count).ok().filter(|&count| count <= max_capacity(self.size));
        fitting.ok_or(Error::Overflow { count, size: self.size })
    }
}

/// Why a question has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// No slice is longer than its capacity.
    LengthAboveCapacity {
        /// The length given.
        len: usize,
        /// The capacity given.
        capacity: usize,
    },
    /// The elements would take more than `isize::MAX` bytes, or number more than `usize::MAX`.
    Overflow {
        /// How many elements.
        count: u128,
        /// The size of each.
        size: usize,
    },
    /// Past half of its largest `int`, Go adds one page at a time: too many growths to follow.
    TooLongForGo {
        /// The longest trace under Go's rules.
        most: usize,
    },
    /// Zero-sized elements never allocate, so there is no growth to follow.
    ZeroSized,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LengthAboveCapacity { len, capacity } => {
                write!(f, "the length {len} is above the capacity {capacity}")
            }
            Self::Overflow { count, size } => {
                write!(
                    f,
                    "size overflow: {count} elements of {size} bytes do not fit the address space"
                )
            }
            Self::TooLongForGo { most } => {
                write!(f, "doubling overflows Go's int past {most} elements")
            }
            Self::ZeroSized => {
                f.write_str("elements of size 0 never allocate, so there is no growth to follow")
            }
        }
    }
}

impl core::error::Error for Error {}

/// [`Era::explain`] for appending `added` elements, after checking that the slices can exist.
///
/// # Errors
/// If `len > capacity`, or the slice is too large before or after the append.
///
/// ```
/// use govec::policy::Era;
/// use govec::simulate::{Element, explain};
///
/// let int64 = Element { size: 8, has_pointers: false };
/// assert_eq!(explain(Era::Go1_22, int64, 512, 512, 1)?.new_capacity, 848);
/// assert!(explain(Era::Go1_22, int64, 513, 512, 1).is_err());
/// # Ok::<(), govec::simulate::Error>(())
/// ```
pub fn explain(
    era: Era,
    element: Element,
    len: usize,
    capacity: usize,
    added: usize,
) -> Result<Explanation, Error> {
    if len > capacity {
        return Err(Error::LengthAboveCapacity { len, capacity });
    }
    let required = element.check_count(len as u128 + added as u128)?;
    let explanation = era.explain(element.growth(len, capacity, required));
    element.check_count(explanation.new_capacity as u128)?;
    Ok(explanation)
}

/// A growth policy as a run-time value. It parses from a Go release or from `rust`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Rule {
    /// Go's, which has a formula and then rounds.
    Go(Era),
    /// Any other, such as [`Rule::of`] gives.
    Policy(fn(Growth) -> usize),
}

impl Rule {
    /// The rule of the policy `P`.
    pub fn of<P: GrowthPolicy>() -> Self {
        Self::Policy(P::next_capacity)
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
        if element.size == 0 {
            return Err(Error::ZeroSized);
        }
        let required = element.check_count(capacity as u128 + 1)?;
        let growth = element.growth(capacity, capacity, required);
        let resolve = |policy: &dyn Fn(Growth) -> usize| {
            growth.resolve(policy).expect("`required` is within the limit")
        };
        let (target, new_capacity) = match self {
            Self::Go(era) => (era.target(growth), resolve(&|growth| era.next_capacity(growth))),
            Self::Policy(policy) => {
                let answer = resolve(&policy);
                (answer, answer)
            }
        };
        Ok(Step { capacity, target, new_capacity })
    }

    /// Each growth on the way to `len` elements, pushed one at a time from empty. The time it takes
    /// depends on the number of growths, not on `len`.
    ///
    /// # Errors
    /// If the element is zero-sized, or `len` of them do not fit the address space or, under Go's
    /// rules, half of its `int`.
    ///
    /// ```
    /// use govec::simulate::{Element, Rule};
    ///
    /// let trace = "rust".parse::<Rule>()?.trace(Element { size: 8, has_pointers: false }, 10)?;
    /// assert!(trace.clone().map(|step| step.new_capacity).eq([4, 8, 16]));
    /// assert_eq!(trace.summary().copied_bytes, (4 + 8) * 8);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn trace(self, element: Element, len: usize) -> Result<Trace, Error> {
        element.check_count(len as u128)?;
        self.step(element, 0)?;
        let most = isize::MAX as usize / 2 + 1;
        if matches!(self, Self::Go(_)) && len > most {
            return Err(Error::TooLongForGo { most });
        }
        Ok(Trace { rule: self, element, len, capacity: 0 })
    }
}

impl FromStr for Rule {
    type Err = ParseEraError;

    fn from_str(name: &str) -> Result<Self, ParseEraError> {
        let is_rust = ["rust", "std", "vec", "ruststd"]
            .iter()
            .any(|known| name.trim().eq_ignore_ascii_case(known));
        if is_rust { Ok(Self::of::<RustStd>()) } else { name.parse().map(Self::Go) }
    }
}

/// One growth of a full vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The capacity before.
    pub capacity: usize,
    /// The formula's result before rounding. Only Go's rules tell the two apart.
    pub target: usize,
    /// The capacity after.
    pub new_capacity: usize,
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

/// The iterator of [`Rule::trace`].
#[derive(Clone, Debug)]
pub struct Trace {
    rule: Rule,
    element: Element,
    len: usize,
    capacity: usize,
}

impl Iterator for Trace {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        if self.capacity >= self.len {
            return None;
        }
        let step = self
            .rule
            .step(self.element, self.capacity)
            .expect("`trace` checked the element and length");
        self.capacity = step.new_capacity;
        Some(step)
    }
}

/// What a [`Trace`] costs, if every growth copies, as in Go.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// How many growths, the first allocation included.
    pub growths: usize,
    /// The capacity at the end.
    pub final_capacity: usize,
    /// The bytes copied by all growths.
    pub copied_bytes: u128,
    /// The most unused bytes after any push.
    pub worst_spare_bytes: u128,
    /// The unused bytes after a push, averaged over all pushes.
    pub mean_spare_bytes: f64,
    /// The unused share of the capacity after a push, from 0 to 1, averaged over all pushes.
    pub mean_spare_share: f64,
    /// The most bytes held at once: an old block and the one it is being copied to.
    pub peak_bytes: u128,
}

impl Trace {
    /// Adds up the growths that are still to come.
    pub fn summary(self) -> Summary {
        let (element, len, pushes) =
            (self.element, self.len, self.len.saturating_sub(self.capacity));
        let mut sum = Summary { final_capacity: self.capacity, ..Summary::default() };
        for Step { capacity, new_capacity, .. } in self {
            // In each block the spare falls by one with every push, so its mean is that of its ends.
            let last_len = new_capacity.min(len);
            let (most_spare, least_spare) =
                (new_capacity - (capacity + 1), new_capacity - last_len);
            let weight = (last_len - capacity) as f64 / pushes as f64;
            let spare = weight * (most_spare as f64 + least_spare as f64) / 2.0;

            sum.growths += 1;
            sum.final_capacity = new_capacity;
            sum.copied_bytes += element.bytes(capacity);
            sum.worst_spare_bytes = sum.worst_spare_bytes.max(element.bytes(most_spare));
            sum.mean_spare_bytes += spare * element.size as f64;
            sum.mean_spare_share += spare / new_capacity as f64;
            sum.peak_bytes = element.bytes(capacity) + element.bytes(new_capacity);
        }
        sum
    }
}
