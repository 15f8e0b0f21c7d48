//! A policy that is chosen when the program runs. This folder has all the state and all the side
//! effects of `policy`. It depends on the pure growth rules in the rest of `policy`, and they do
//! not depend on it.

#[cfg(feature = "std")]
mod asking;
mod cause;
#[cfg(not(target_has_atomic = "64"))]
mod halves;
#[cfg(feature = "std")]
pub mod own;
#[cfg(feature = "std")]
mod variable;

use core::marker::PhantomData;
#[cfg(target_has_atomic = "64")]
use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::Relaxed;

pub(crate) use self::cause::Cause;
#[cfg(not(target_has_atomic = "64"))]
use self::halves::AtomicU64;
use super::catalogue::Knobs;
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
/// bits above them are the number of the type that answers for it, as `by_number` reads it.
static CHOICE: AtomicU64 = AtomicU64::new(0);

/// The numbers of [`Scaled`] and [`Unlisted`].
const SCALED: u32 = 10;
const UNLISTED: u32 = 11;
/// Added to a type's number, this gives the number of that type in [`Tuned`].
const TUNED: u32 = UNLISTED;

/// The value of [`CHOICE`] for a policy. A plain Go release gets the type number of its era.
fn encode(policy: Named) -> u64 {
    let rule = policy.without_knobs();
    let plain = rule.release().filter(|&release| rule == release.into());
    let number = number_of(plain.map_or(rule, |release| release.era().into()));
    let number = if rule == policy { number } else { number + TUNED };
    policy.to_bits() | u64::from(number) << Named::BITS
}

/// The chosen factor. Half of a search's rules are factors, so they must cost little more than their types.
struct Scaled;

impl GrowthPolicy for Scaled {
    #[inline(always)]
    fn next_capacity(growth: Growth) -> usize {
        // Another thread may have chosen a policy without a factor just now.
        Named::by_factor(CHOICE.load(Relaxed), growth).unwrap_or(growth.required)
    }
}

/// The chosen policy without its knobs, for any other name that has no type in `types!`.
struct Unlisted;

impl GrowthPolicy for Unlisted {
    #[inline(always)]
    fn next_capacity(growth: Growth) -> usize {
        Runtime::get().without_knobs().next_capacity(growth)
    }
}

/// `P` with the chosen policy's knobs. It runs `P`'s own compiled rule, so that a comparison of the
/// two does not measure the reading of a name.
pub(crate) struct Tuned<P>(PhantomData<P>);

impl<P: GrowthPolicy> GrowthPolicy for Tuned<P> {
    #[inline(always)]
    fn next_capacity(growth: Growth) -> usize {
        let knobs = Runtime::knobs();
        knobs.raise(P::next_capacity(knobs.restate(growth)), growth)
    }
}

/// Numbers the built-in policies that are types without parameters, and converts between their
/// names, numbers and types.
macro_rules! types {
    ($($number:literal $policy:ident = $name:expr,)+) => {
        fn number_of(policy: Named) -> u32 {
            $(if policy == $name { $number } else)+ if policy.is_factor() { SCALED } else { UNLISTED }
        }

        #[inline(always)]
        fn by_number<F: PerPolicy>(number: u32) -> F::Item {
            match number {
                $($number => F::of::<$policy>(),)+
                SCALED => F::of::<Scaled>(),
                UNLISTED => F::of::<Unlisted>(),
                $(_ if number == $number + TUNED => F::of::<Tuned<$policy>>(),)+
                _ if number == SCALED + TUNED => F::of::<Tuned<Scaled>>(),
                _ if number == UNLISTED + TUNED => F::of::<Tuned<Unlisted>>(),
                _ => F::of::<Runtime>(),
            }
        }

        impl Named {
            /// The name of the policy type `P`. `None` if `P` has parameters or is not from this
            /// crate.
            #[inline]
            #[allow(dead_code, reason = "only some features need it")]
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
    ///
    /// A growth on another thread during this call may get a capacity that neither policy gives.
    /// On a target without 64-bit atomics, two calls at once may combine one policy's rule with the
    /// other's `-from` and `-threshold`.
    pub fn set(policy: Named) {
        CHOICE.store(encode(policy), Relaxed);
    }

    /// The policy in force.
    #[inline]
    pub fn get() -> Named {
        Named::from_bits(CHOICE.load(Relaxed)).unwrap_or_else(first_choice::<()>)
    }

    /// The knobs of the policy that has been chosen. Unlike `get`, this makes no choice itself.
    #[inline(always)]
    pub(crate) fn knobs() -> Knobs {
        Knobs::from_bits(CHOICE.load(Relaxed))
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
    fn restate(growth: Growth) -> Growth {
        Self::knobs().restate(growth)
    }

    #[inline]
    fn go_era() -> Option<Era> {
        Self::get().release().map(Release::era)
    }

    #[inline(always)]
    fn specialized<F: PerPolicy>() -> F::Item {
        by_number::<F>((CHOICE.load(Relaxed) >> Named::BITS) as u32)
    }
}
