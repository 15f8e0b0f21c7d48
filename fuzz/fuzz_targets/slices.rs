//! Programs over aliasing `GoSlice`s, against a plain model of Go's memory.

#![no_main]

use govec_testkit::Many;
use govec_testkit::model::Policy;
use govec_testkit::slices::{self, Statement};

libfuzzer_sys::fuzz_target!(|input: (Policy, Many<Statement<u8>>)| {
    let (policy, Many(program)) = input;
    slices::run(policy, &program);
});
