//! The feature `check`: it passes what is sound, and catches what is broken on purpose.
//!
//! tests/outside/fuzz.sh tries it under cargo-fuzz, and compiles a printed failure.

mod allocators;
mod inputs;
mod policies;
mod programs;

use govec_testkit::faults::catch;
use proptest::prelude::{Arbitrary, ProptestConfig, TestCaseError, any};
use proptest::test_runner::{RngSeed, TestError, TestRunner};

/// Declares policies, each with its rule.
macro_rules! declare_policies {
    ($($name:ident = $rule:expr;)+) => {$(
        struct $name;

        impl govec::GrowthPolicy for $name {
            fn next_capacity(growth: govec::policy::Growth) -> usize {
                let rule: fn(govec::policy::Growth) -> usize = $rule;
                rule(growth)
            }
        }
    )+};
}

use declare_policies;

/// The input that proptest shrinks a failure to, with the message of its panic.
fn failure<T: Arbitrary>(cases: u32, test: impl Fn(&T)) -> Option<(T, String)> {
    let config = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(22),
        failure_persistence: None,
        // What proptest allows with its default number of cases.
        max_shrink_iters: 1024,
        ..Default::default()
    };
    let result = TestRunner::new(config).run(&any::<T>(), |input| {
        catch(|| test(&input)).map_err(|panic| TestCaseError::fail(panic.message))
    });
    match result.err()? {
        TestError::Fail(reason, input) => Some((input, reason.message().into())),
        TestError::Abort(reason) => panic!("{reason}"),
    }
}
