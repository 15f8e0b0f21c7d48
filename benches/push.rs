//! Push throughput from empty, against std's `Vec` and the two fastest other vectors.

mod common;

use std::path::Path;

use common::peers::{Api2Vec, SmallVec};
use govec::allocator::AppendHeap;
use govec::policy::RustStd;

fn main() {
    let criterion = &mut common::criterion(200);
    let outcomes = run_grid!(|sweep| {
        sweep
            .allocator::<AppendHeap>()
            .policy::<RustStd>()
            .family::<Api2Vec>("api2")
            .family::<SmallVec>("smallvec")
            .job("with_capacity", |pushes, timer| timer.iter(|| pushes.run_with_capacity()))
            .run(criterion)
    });
    criterion.final_summary();
    let summary = common::summary("Push from empty", outcomes);
    if summary.has_speeds() {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("push.svg");
        summary.draw(&path).expect("the chart can be written");
        print!("Chart: {}\n\n{summary}", path.display());
    }
}
