//! `Calls` on an allocator with the flaw whose number is in the variable `FLAW`.

#![no_main]

use std::sync::LazyLock;

use pool::{FLAWS, Pool};

static FLAW: LazyLock<usize> = LazyLock::new(|| std::env::var("FLAW").unwrap().parse().unwrap());

libfuzzer_sys::fuzz_target!(|calls: govec::check::Calls| calls.run(Pool::new(FLAWS[*FLAW].0)));
