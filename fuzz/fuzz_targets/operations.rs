//! Operations against std's `Vec`.

#![no_main]

use govec::check::op::Op;
use govec_testkit::Many;
use govec_testkit::model::{Setup, Step};

libfuzzer_sys::fuzz_target!(|input: (Setup, Many<Op>)| {
    let (setup, Many(ops)) = input;
    setup.run(&ops.into_iter().map(Step::from).collect::<Vec<_>>());
});
