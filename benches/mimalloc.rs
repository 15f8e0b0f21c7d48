//! The push grid and the workloads with mimalloc as the global allocator, for every subject.

mod common;

use govec::allocator::AppendHeap;

#[global_allocator]
static MIMALLOC: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let criterion = &mut common::criterion(200);
    let grid = run_grid!(|sweep| sweep.allocator::<AppendHeap>().time(criterion));
    let workloads = run_workloads!(|row| row.allocator::<AppendHeap>().time(criterion));
    criterion.final_summary();
    for (title, outcomes) in [("Push from empty", grid), ("Workloads", workloads)] {
        let summary = common::summary(&format!("{title}, on mimalloc"), outcomes);
        if summary.has_speeds() {
            print!("\n{summary}");
        }
    }
}
