//! Push throughput from empty, against std's `Vec`.

mod common;

use std::path::Path;

use common::chart;
use govec::allocator::AppendHeap;

fn main() {
    let criterion = &mut common::criterion(400);
    let summary = run_grid!(|row| {
        row.job("with_capacity", |pushes, timer| timer.iter(|| pushes.run_with_capacity()))
            .allocator::<AppendHeap>()
            .run(criterion)
    });
    criterion.final_summary();
    if summary.has_speeds() {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("push.svg");
        chart::draw(&summary, &path).expect("the chart can be written");
        println!("Chart: {}", path.display());
    }
    summary.print("Push from empty");
}
