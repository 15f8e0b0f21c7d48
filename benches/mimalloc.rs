//! The push grid with mimalloc as the global allocator, for every subject.

mod common;

use govec::allocator::AppendHeap;

#[global_allocator]
static MIMALLOC: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let criterion = &mut common::criterion(200);
    let summary = run_grid!(|row| row.allocator::<AppendHeap>().time(criterion));
    criterion.final_summary();
    summary.print("Push from empty, on mimalloc");
}
