#![no_main]

use govec::allocator::Global;
use libfuzzer_sys::fuzz_target;
use mine::Mine;

fuzz_target!(|program: govec::check::Program| program.run::<Mine, Global>());
