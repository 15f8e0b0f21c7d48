//! What is wrong with a policy, and how to say it.

use alloc::format;
use core::fmt;

use super::catch::Panic;
use crate::policy::Growth;

/// A fault of a policy, with the smallest [`Growth`] that shows it. [`policy`](super::policy()) finds
/// it.
///
/// Its `Debug` form is the same sentence as its `Display` form, so `unwrap` and `?` print that.
#[derive(Clone, PartialEq, Eq)]
pub struct Violation {
    pub(super) growth: Growth,
    pub(super) evidence: Evidence,
}

/// The ways in which a policy can be wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ViolationKind {
    /// The capacity that the policy returns is less than [`Growth::required`].
    TooLittle,
    /// The policy panics, for another reason than an overflow.
    Panic,
    /// Its arithmetic overflows. Without overflow checks, that shows as a capacity that falls as the
    /// vector grows.
    Overflow,
    /// It returns different capacities for the same [`Growth`].
    Inconsistent,
    /// When one append is repeated, four growths in a row each add less than 1/1024 of the capacity. For a
    /// policy that adds a sixteenth or more to the largest vectors, the limit is 1/128.
    Quadratic,
    /// It gives more than its [`MaxFactor`](super::MaxFactor) allows.
    TooMuch,
}

/// What the policy did wrong, with the numbers for the message.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Evidence {
    TooLittle { answer: usize },
    Panic(Panic),
    Collapse { answer: usize },
    Inconsistent { first: usize, second: usize },
    Quadratic { answer: usize },
    TooMuch { answer: usize, max_factor: usize },
}

impl Violation {
    /// What is wrong.
    pub fn kind(&self) -> ViolationKind {
        match &self.evidence {
            Evidence::TooLittle { .. } => ViolationKind::TooLittle,
            // The compiler's checks say "attempt to multiply with overflow", and so on.
            Evidence::Panic(panic) if panic.message.ends_with(" with overflow") => {
                ViolationKind::Overflow
            }
            Evidence::Panic(_) => ViolationKind::Panic,
            Evidence::Collapse { .. } => ViolationKind::Overflow,
            Evidence::Inconsistent { .. } => ViolationKind::Inconsistent,
            Evidence::Quadratic { .. } => ViolationKind::Quadratic,
            Evidence::TooMuch { .. } => ViolationKind::TooMuch,
        }
    }

    /// The input on which the policy fails.
    pub fn growth(&self) -> Growth {
        self.growth
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Growth { len, capacity, required, element_size, .. } = self.growth;
        let question = format!(
            "{{ len: {len}, capacity: {capacity}, required: {required}, element_size: {element_size} }}"
        );
        match &self.evidence {
            Evidence::TooLittle { answer } => {
                write!(f, "the policy answers too little: {answer} to {question}")
            }
            Evidence::Panic(panic) => write!(f, "the policy panics on {question}, at {panic}"),
            Evidence::Collapse { answer } => write!(
                f,
                "the policy overflows: its answer falls to {answer} at {question}; \
                saturating arithmetic would keep it up"
            ),
            Evidence::Inconsistent { first, second } => {
                write!(f, "the policy differs between calls: {first}, then {second}, to {question}")
            }
            Evidence::Quadratic { answer } => write!(
                f,
                "the policy makes appending quadratic: it answers {answer} to {question}, \
                and adds as little if that append or reserve is repeated; \
                add a share of the capacity, however many elements are appended"
            ),
            Evidence::TooMuch { answer, max_factor } => write!(
                f,
                "the policy answers too much: {answer} to {question}, which is over {max_factor} times \
                what is required; a capacity counts elements, not bytes; \
                if so much is meant, state the factor with `check::MaxFactor`"
            ),
        }
    }
}

impl fmt::Debug for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for Violation {}
