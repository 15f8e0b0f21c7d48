//! The policies against the reference, over all of `usize`.

#![no_main]

use govec_testkit::arithmetic::Question;

libfuzzer_sys::fuzz_target!(|question: Question| question.check());
