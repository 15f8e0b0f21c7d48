//! Operations while user code, the policy, the allocator or the watching fails.

#![no_main]

use govec_testkit::Many;
use govec_testkit::model::{Setup, Step};

libfuzzer_sys::fuzz_target!(|input: (Setup, Many<Step>)| {
    let (setup, Many(steps)) = input;
    #[cfg(feature = "watched")]
    govec::set_probe(Some(govec_testkit::faults::watching_probe));
    setup.run(&steps);
});
