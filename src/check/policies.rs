//! The checks of a policy alone.

use super::rules::Examinee;
use super::violation::Violation;
use crate::GrowthPolicy;
use crate::policy::{Growth, max_capacity};

/// Checks the policy `P` by itself, in a fraction of a second and without allocating the capacities
/// that it returns.
///
/// A vector corrects a bad capacity, so tests of the vector show none of these faults. This function
/// passes the policy only what a real vector can: pushes and bulk appends, for elements from 1 byte to
/// 1 GiB, up to the largest block. It tries every capacity up to 4096 for 1-byte elements, and samples
/// the rest. So it can miss a fault that shows at only one size, which [`growth`] can find.
///
/// A policy that means to give more than 8 times the required length says so with [`MaxFactor`].
///
/// A policy may grow slowly beyond 256 TiB, which no machine has, or beyond 512 MiB on a 32-bit target.
/// But from that many elements on, a larger vector must not get a smaller capacity, because that is how
/// an overflow looks in a release build. A `checked_mul` that falls back on `required` looks the same,
/// so use saturating arithmetic instead. Slow growth is also allowed from a capacity of half of Go's
/// largest `int`, because from there Go itself gives only what is required.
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
    MaxFactor::default().policy::<P>()
}

/// Checks the policy `P` on one input, for a fuzz target or a property test.
///
/// The rules are those of [`policy()`], except that one input cannot show an overflow that wraps to a
/// capacity which is still enough.
///
/// # Errors
/// A [`Violation`], if `growth` shows one. It names the smallest such input that was found nearby.
///
/// # Panics
/// If no vector could pass `growth` to its policy.
///
/// ```
/// use govec::policy::{Growth, Java};
/// use proptest::{prelude::*, test_runner::Config};
///
/// let config = Config { failure_persistence: None, ..Config::default() };
/// proptest!(config, |(growth: Growth)| govec::check::growth::<Java>(growth)?);
/// ```
#[track_caller]
pub fn growth<P: GrowthPolicy>(growth: Growth) -> Result<(), Violation> {
    MaxFactor::default().growth::<P>(growth)
}

/// How many times the required length a policy may give. The default is 8, and `usize::MAX` allows any
/// answer.
///
/// Whatever the factor, a policy may give 256 elements or 4 KiB, and may have a first capacity of 4096
/// elements or 64 KiB.
///
/// ```
/// use govec::check::{self, MaxFactor, ViolationKind};
/// use govec::policy::Factor;
///
/// assert_eq!(check::policy::<Factor<16, 1>>().unwrap_err().kind(), ViolationKind::TooMuch);
/// MaxFactor(16).policy::<Factor<16, 1>>()?;
/// # Ok::<(), check::Violation>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MaxFactor(pub usize);

impl Default for MaxFactor {
    fn default() -> Self {
        Self(8)
    }
}

impl MaxFactor {
    /// [`policy()`] with this factor.
    ///
    /// # Errors
    /// As that function has.
    pub fn policy<P: GrowthPolicy>(self) -> Result<(), Violation> {
        Examinee::of::<P>(self.0).search().map_or(Ok(()), Err)
    }

    /// [`growth()`] with this factor.
    ///
    /// # Errors
    /// As that function has.
    ///
    /// # Panics
    /// As that function does.
    #[track_caller]
    pub fn growth<P: GrowthPolicy>(self, growth: Growth) -> Result<(), Violation> {
        let Growth { len, capacity, required, element_size, .. } = growth;
        let overfills = len <= capacity && capacity < required;
        assert!(
            overfills && element_size != 0 && required <= max_capacity(element_size),
            "no vector asks its policy about {growth:?}"
        );
        let policy = Examinee::of::<P>(self.0);
        policy.violation_at(growth).map_or(Ok(()), |violation| Err(policy.shrink(violation)))
    }
}
