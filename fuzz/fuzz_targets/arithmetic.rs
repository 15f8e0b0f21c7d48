//! The policies' arithmetic against the testkit's reference of Go's rules, over all of `usize`.

#![no_main]

use govec_testkit::arithmetic::Question;

libfuzzer_sys::fuzz_target!(|question: Question| question.check());
