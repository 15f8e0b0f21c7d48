//! Support for the user's own policies, which the command's `--policy FILE.rs` takes. The command
//! writes a package with those files, and that package uses this module.

use core::marker::PhantomData;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::{Acquire, Release};

pub use super::asking::*;
use super::{Runtime, variable};
use crate::policy::{Growth, GrowthPolicy, PerPolicy};

/// The policy files of one build.
pub trait Files {
    /// The paths of the files, as the user typed them.
    const NAMES: &[&str];
    /// The name of the policy to use if `GOVEC_POLICY` is unset.
    const DEFAULT: &str;

    /// Returns `F::of` for the policy in the file at this index of [`NAMES`](Self::NAMES). `None`
    /// if the index is out of range.
    fn by_index<F: PerPolicy>(index: usize) -> Option<F::Item>;
}

/// A policy like [`Runtime`], except that `GOVEC_POLICY` may also name one of the policy files in
/// `L`.
#[derive(Debug)]
pub struct Chosen<L>(PhantomData<L>);

/// The index of the chosen file, or [`UNDECIDED`], or [`IN_CATALOGUE`].
static CHOICE: AtomicUsize = AtomicUsize::new(UNDECIDED);
/// `GOVEC_POLICY` has not been read yet.
const UNDECIDED: usize = usize::MAX;
/// `GOVEC_POLICY` names a built-in policy, which [`Runtime`] now follows.
const IN_CATALOGUE: usize = usize::MAX - 1;

impl<L: Files> Chosen<L> {
    /// Chooses the policy that `GOVEC_POLICY` names, unless a choice has been made already.
    #[cold]
    pub fn decide() {
        if CHOICE.load(Acquire) != UNDECIDED {
            return;
        }
        crate::system::variables::request_at_load();
        let (policy, index) = variable::read(L::NAMES, L::DEFAULT);
        // `Runtime` must not read the variable for itself, as it would reject the name of a file.
        Runtime::set(policy);
        if index.is_some() {
            install_panic_hook();
        }
        CHOICE.store(index.unwrap_or(IN_CATALOGUE), Release);
    }
}

impl<L: Files> GrowthPolicy for Chosen<L> {
    const IS_CHOSEN_AT_RUN_TIME: bool = true;

    fn next_capacity(growth: Growth) -> usize {
        struct NextCapacity;

        impl PerPolicy for NextCapacity {
            type Item = fn(Growth) -> usize;

            fn of<P: GrowthPolicy>() -> Self::Item {
                P::next_capacity
            }
        }
        Self::decide();
        Self::specialized::<NextCapacity>()(growth)
    }

    #[inline(always)]
    fn specialized<F: PerPolicy>() -> F::Item {
        match CHOICE.load(Acquire) {
            IN_CATALOGUE => Runtime::specialized::<F>(),
            index => L::by_index::<F>(index).unwrap_or(F::of::<Self>()),
        }
    }
}
