//! The push grid and the workloads with mimalloc as the global allocator, for every subject.

mod common;

use govec::allocator::AppendHeap;

#[global_allocator]
static MIMALLOC: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let criterion = &mut common::criterion(200);
    let grid = run_grid!(|row| row.allocator::<AppendHeap>().time(criterion));
    let workloads = run_workloads!(|row| row.allocator::<AppendHeap>().time(criterion));
    criterion.final_summary();
    grid.print("Push from empty, on mimalloc");
    workloads.print("Workloads, on mimalloc");
}
