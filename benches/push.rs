//! Push throughput from empty, against std's `Vec`.

mod common;

use std::path::Path;

use common::chart;
use common::grid::{Element, Grid, Pushes};
use criterion::Criterion;
use govec::allocator::AppendHeap;
use govec::bench::{Comparison, Outcome};

struct Headline(Criterion);

impl Grid for Headline {
    fn run_row<T: Element>(&mut self, row: Comparison<'_, Pushes<T>>) -> Outcome {
        row.job("with_capacity", |pushes, timer| timer.iter(|| pushes.run_with_capacity()))
            .allocator::<AppendHeap>()
            .run(&mut self.0)
    }
}

fn main() {
    let mut bench = Headline(common::criterion(400));
    let summary = bench.run_all();
    bench.0.final_summary();
    if summary.has_speeds() {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("push.svg");
        chart::draw(&summary, &path).expect("the chart can be written");
        println!("Chart: {}", path.display());
    }
    summary.print("Push from empty");
}
