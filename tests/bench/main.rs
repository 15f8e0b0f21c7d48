//! The vectors of `govec::bench`: their methods against std's `Vec`, and their counts against the global
//! allocator.

#![cfg(not(miri))]

mod counts;
mod families;
mod meter;
mod methods;
mod programs;
mod script;

use proptest::test_runner::{Config, RngAlgorithm};

fn config() -> Config {
    // Unoptimised, the default generator takes longer than many of the cases do.
    Config { rng_algorithm: RngAlgorithm::XorShift, failure_persistence: None, ..Config::default() }
}
