//! The vectors of `govec::bench`: their methods against std's `Vec`, and their counts against the global
//! allocator.

#![cfg(not(miri))]

mod counts;
mod families;
mod meter;
mod methods;
mod programs;
mod script;

fn config() -> proptest::test_runner::Config {
    proptest::test_runner::Config { failure_persistence: None, ..Default::default() }
}
