//! Raw calls to `AppendHeap`, with any size and alignment.

#![no_main]

use govec::allocator::AppendHeap;
use govec_testkit::Many;
use govec_testkit::blocks::{self, Call};

libfuzzer_sys::fuzz_target!(|calls: Many<Call>| blocks::run(&AppendHeap, &calls.0));
