//! What chose a capacity.

use super::{Growth, GrowthPolicy, Named};

/// The policy behind `reserve_exact`.
pub(crate) struct Exact;

impl GrowthPolicy for Exact {
    #[inline]
    fn next_capacity(growth: Growth) -> usize {
        growth.required
    }
}

/// Why a vector grew to the capacity that it did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cause {
    /// The program asked for that very capacity.
    Exact,
    /// A policy, with its name if it is in the catalogue.
    Policy(Option<Named>),
}

impl Cause {
    #[inline]
    pub(crate) fn of<P>() -> Self {
        if typeid::of::<P>() == typeid::of::<Exact>() {
            Self::Exact
        } else {
            Self::Policy(Named::of::<P>())
        }
    }
}
