//! A policy that is chosen when the program runs.

use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

use super::{Era, Growth, GrowthPolicy, Named, Release};

/// The [`Named`] policy that the whole process has chosen, so that one build serves every policy.
///
/// It is that of the last call to [`set`](Self::set). Before any call, it is the one that the
/// environment variable `GOVEC_POLICY` names, or Go 1.22 if that is unset or empty, or without `std`.
/// The variable is read once, when a vector first asks the policy. A bad name there ends the
/// process with a message and the exit status 2.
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

/// The bits of a [`Named`], or 0 before there is a choice.
static CHOICE: AtomicU32 = AtomicU32::new(0);

impl Runtime {
    /// The environment variable that names the policy.
    pub const VARIABLE: &str = "GOVEC_POLICY";

    /// Chooses the policy for every later growth, on all threads.
    pub fn set(policy: Named) {
        CHOICE.store(policy.to_bits(), Relaxed);
    }

    /// The policy in force.
    #[inline]
    pub fn get() -> Named {
        Named::from_bits(CHOICE.load(Relaxed)).unwrap_or_else(first_choice)
    }
}

#[cfg(not(feature = "std"))]
fn first_choice() -> Named {
    Named::default()
}

#[cfg(feature = "std")]
#[cold]
fn first_choice() -> Named {
    use std::io::Write;

    // Threads that start together wait here, so that a bad name is reported once.
    static FROM_VARIABLE: std::sync::LazyLock<Result<Named, ()>> = std::sync::LazyLock::new(|| {
        let name = std::env::var_os(Runtime::VARIABLE).unwrap_or_default();
        match name.to_string_lossy().trim() {
            "" => Ok(Named::default()),
            // Not `eprintln!`, which a test harness would capture and never show.
            name => name.parse().map_err(|error| {
                let _ = writeln!(std::io::stderr(), "error: {}: {error}", Runtime::VARIABLE);
            }),
        }
    });
    // Not a panic, which the program could catch and then go on under a policy that nobody chose.
    let Ok(policy) = *FROM_VARIABLE else { std::process::exit(2) };
    // A call to `set` in the meantime wins.
    let _ = CHOICE.compare_exchange(0, policy.to_bits(), Relaxed, Relaxed);
    Runtime::get()
}

impl GrowthPolicy for Runtime {
    #[inline]
    fn next_capacity(growth: Growth) -> usize {
        Self::get().next_capacity(growth)
    }

    fn go_era() -> Option<Era> {
        Self::get().release().map(Release::era)
    }
}
