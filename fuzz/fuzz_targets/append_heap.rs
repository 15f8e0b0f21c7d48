//! Raw calls to `AppendHeap`, with any size and alignment.

#![no_main]

use govec::allocator::AppendHeap;
use govec::check::Calls;

// The manifest turns on `internal-tests`. Without it, `AppendHeap` passes every call to the global
// allocator under a sanitizer.
libfuzzer_sys::fuzz_target!(|calls: Calls| assert_eq!(
    calls.run_and_count_refusals(&AppendHeap),
    0
));
