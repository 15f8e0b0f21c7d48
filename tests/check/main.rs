//! The feature `check`: it passes what is sound, and catches what is broken on purpose.
//!
//! tests/outside/fuzz.sh tries the feature under cargo-fuzz, and compiles the test that a failure
//! prints.

mod allocators;
mod at_scale;
mod inputs;
mod policies;
mod programs;

use govec_testkit::faults::catch;
use proptest::prelude::{Arbitrary, ProptestConfig, TestCaseError, any};
use proptest::test_runner::{RngAlgorithm, RngSeed, TestError, TestRunner};

/// Declares a policy type for each `Name = rule;`, where the rule is its `next_capacity`.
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

/// Runs `test` under proptest. If it panics, returns the shrunk input and the panic's message.
fn failure<T: Arbitrary>(cases: u32, test: impl Fn(&T)) -> Option<(T, String)> {
    let config = ProptestConfig {
        cases,
        // Unoptimised, the default generator takes longer than many of the cases do.
        rng_algorithm: RngAlgorithm::XorShift,
        rng_seed: RngSeed::Fixed(22),
        failure_persistence: None,
        // proptest's own limit is four times the number of cases. This is the limit for its default
        // of 256 cases.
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
