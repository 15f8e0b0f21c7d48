//! The push grid with mimalloc as the global allocator, for every subject.

mod common;

use common::grid::{Element, Grid, Pushes};
use criterion::Criterion;
use govec::allocator::AppendHeap;
use govec::bench::{Comparison, Outcome};

#[global_allocator]
static MIMALLOC: mimalloc::MiMalloc = mimalloc::MiMalloc;

struct OnMimalloc(Criterion);

impl Grid for OnMimalloc {
    fn run_row<T: Element>(&mut self, row: Comparison<'_, Pushes<T>>) -> Outcome {
        row.allocator::<AppendHeap>().time(&mut self.0)
    }
}

fn main() {
    let mut bench = OnMimalloc(common::criterion(200));
    let summary = bench.run_all();
    bench.0.final_summary();
    summary.print("Push from empty, on mimalloc");
}
