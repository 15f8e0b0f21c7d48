#![no_main]

use govec::policy::Growth;
use libfuzzer_sys::fuzz_target;
use mine::ExactInBulk;

fuzz_target!(|growth: Growth| govec::check::growth::<ExactInBulk>(growth).unwrap());
