//! A policy that is chosen when the program runs. This folder has all the state and all the side
//! effects of `policy`. It depends on the pure growth rules in the rest of `policy`, and they do
//! not depend on it.

#[cfg(feature = "std")]
mod asking;
mod cause;
#[cfg(feature = "std")]
pub mod own;
#[cfg(feature = "std")]
mod variable;

use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

pub(crate) use self::cause::Cause;
use super::{
    BytesBuffer, CPython, Era, Go1_15, Go1_16, Go1_18, Go1_22, Growth, GrowthPolicy, Java,
    LibStdCpp, Named, PerPolicy, Release, RustStd,
};

/// The [`Named`] policy that the whole process has chosen, so that one build serves every policy.
///
/// The policy is the one last passed to [`set`](Self::set). Before any such call, it is the one
/// that the environment variable `GOVEC_POLICY` names. It is Go 1.22 if the variable is unset or
/// empty, and without `std`.
///
/// On Unix, a value that the variable had when the process started is used, even if the program
/// changes it later. Otherwise the variable is read when a vector first asks the policy. A bad name
/// ends the process with a message and the exit status 2.
///
/// Reading a variable that is set calls the global allocator. If that grows a vector with this policy
/// just then, the process aborts with a message. So a vector inside the global allocator should have a
/// fixed policy, and must have one if the program sets the variable itself.
///
/// Only growth looks at the choice; a push that fits costs what it always does.
///
/// ```
/// use govec::policy::Runtime;
///
/// Runtime::set("1.17".parse()?);
/// let mut numbers: govec::GoVec<u64, Runtime> = govec::govec![0; 512];
/// numbers.push(1);
/// assert_eq!(numbers.capacity(), 1024);
/// # Ok::<(), govec::policy::ParsePolicyError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Runtime;

/// The chosen policy, or 0 before there is a choice. The low bits are its [`Named::to_bits`]. The
/// bits from [`TYPE_SHIFT`] up are its number in `types!`, or 0 if it is not listed there.
static CHOICE: AtomicU32 = AtomicU32::new(0);
const TYPE_SHIFT: u32 = 28;

/// The value of [`CHOICE`] for a policy. A plain Go release gets the type number of its era.
fn encode(policy: Named) -> u32 {
    let plain = policy.release().filter(|&release| policy == release.into());
    policy.to_bits() | number_of(plain.map_or(policy, |release| release.era().into())) << TYPE_SHIFT
}

/// Numbers the built-in policies that are types without parameters, and converts between their
/// names, numbers and types.
macro_rules! types {
    ($($number:literal $policy:ident = $name:expr,)+) => {
        fn number_of(policy: Named) -> u32 {
            $(if policy == $name { $number } else)+ { 0 }
        }

        #[inline(always)]
        fn by_number<F: PerPolicy>(number: u32) -> F::Item {
            match number {
                $($number => F::of::<$policy>(),)+
                _ => F::of::<Runtime>(),
            }
        }

        impl Named {
            /// The name of the policy type `P`. `None` if `P` has parameters or is not from this
            /// crate.
            #[inline]
            pub(crate) fn of<P>() -> Option<Self> {
                let is = |other| typeid::of::<P>() == other;
                $(if is(typeid::of::<$policy>()) { Some($name) } else)+ {
                    is(typeid::of::<Runtime>()).then(Runtime::get)
                }
            }
        }
    };
}

types! {
    1 Go1_15 = Era::Go1_15.into(),
    2 Go1_16 = Era::Go1_16.into(),
    3 Go1_18 = Era::Go1_18.into(),
    4 Go1_22 = Era::Go1_22.into(),
    5 RustStd = Named::RUST,
    6 LibStdCpp = Named::LIBSTDCPP,
    7 Java = Named::JAVA,
    8 CPython = Named::CPYTHON,
    9 BytesBuffer = Named::BYTES_BUFFER,
}

impl Runtime {
    /// The environment variable that names the policy.
    pub const VARIABLE: &str = "GOVEC_POLICY";

    /// Chooses the policy for every later growth, on all threads.
    pub fn set(policy: Named) {
        CHOICE.store(encode(policy), Relaxed);
    }

    /// The policy in force.
    #[inline]
    pub fn get() -> Named {
        Named::from_bits(CHOICE.load(Relaxed) % (1 << TYPE_SHIFT))
            .unwrap_or_else(first_choice::<()>)
    }
}

/// Chooses the policy that `GOVEC_POLICY` names, when a policy is needed before any call of `set`.
/// Without `std` there is no environment to read, so the default policy applies.
#[cold]
#[inline(never)]
#[expect(clippy::extra_unused_type_parameters, reason = "`request_at_load` needs a generic caller")]
fn first_choice<Unused>() -> Named {
    #[cfg(feature = "std")]
    {
        crate::system::variables::request_at_load();
        let (policy, _) = variable::read(&[], "");
        // If another thread has called `set` in the meantime, its choice wins.
        let _ = CHOICE.compare_exchange(0, encode(policy), Relaxed, Relaxed);
        Runtime::get()
    }
    #[cfg(not(feature = "std"))]
    Named::default()
}

impl GrowthPolicy for Runtime {
    const IS_CHOSEN_AT_RUN_TIME: bool = true;

    #[inline]
    fn next_capacity(growth: Growth) -> usize {
        Self::get().next_capacity(growth)
    }

    #[inline]
    fn go_era() -> Option<Era> {
        Self::get().release().map(Release::era)
    }

    #[inline(always)]
    fn specialized<F: PerPolicy>() -> F::Item {
        by_number::<F>(CHOICE.load(Relaxed) >> TYPE_SHIFT)
    }
}
