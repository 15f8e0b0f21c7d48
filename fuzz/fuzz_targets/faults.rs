//! Operations while user code, the policy or the allocator fails.

#![no_main]

use govec_testkit::Many;
use govec_testkit::model::{Setup, Step};

libfuzzer_sys::fuzz_target!(|input: (Setup, Many<Step>)| {
    let (setup, Many(steps)) = input;
    setup.run(&steps);
});
