//! Names the policy that chose a capacity. For [`Runtime`](super::Runtime), that is the policy that
//! the process has chosen at the time.

use crate::policy::{Exact, Named};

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
