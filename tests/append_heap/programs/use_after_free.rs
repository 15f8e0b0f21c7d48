//! Reads a small block after it is freed. AddressSanitizer misses that if `AppendHeap` keeps the block.

use govec::{GoVec, allocator::AppendHeap, policy::Go1_22};

fn main() {
    let numbers = GoVec::<u64, Go1_22, AppendHeap>::from([1, 2, 3]);
    let first = numbers.as_ptr();
    drop(numbers);
    // SAFETY: none. This is the fault that the sanitizer must report.
    println!("{}", unsafe { first.read_volatile() });
}
