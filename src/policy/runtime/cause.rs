//! Names the policy that chose a capacity. For [`Runtime`](super::Runtime), that is the policy that
//! the process has chosen at the time.

use crate::policy::Named;

/// Why a vector grew to the capacity that it did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(not(feature = "stats"), allow(dead_code))]
pub(crate) enum Cause {
    /// The program asked for that very capacity.
    Exact,
    /// A policy, with its name if it is in the catalogue.
    Policy(Option<Named>),
}

#[cfg(feature = "stats")]
impl Cause {
    #[inline]
    pub(crate) fn of<P>() -> Self {
        if typeid::of::<P>() == typeid::of::<crate::policy::Exact>() {
            Self::Exact
        } else {
            Self::Policy(Named::of::<P>())
        }
    }
}
