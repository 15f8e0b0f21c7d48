//! Push throughput from empty, against std's `Vec`.

mod harness;

use std::path::Path;

use govec::allocator::AppendHeap;
use govec::policy::Go1_22;
use harness::subjects::{Go, Preallocated, Std};
use harness::{Bench, Lineup, Row, Workload, chart, grid};

const CONTENDERS: [&str; 3] = ["GoVec", "with_capacity", "AppendHeap"];

struct Headline;

impl Lineup for Headline {
    fn add<'a, W: Workload>(row: &mut Row<'a>, workload: &'a dyn Fn() -> &'a W) {
        row.add::<Std, _>("Vec", workload);
        row.add::<Go<Go1_22>, _>(CONTENDERS[0], workload);
        row.add::<Preallocated, _>(CONTENDERS[1], workload);
        row.add::<Go<Go1_22, AppendHeap>, _>(CONTENDERS[2], workload);
    }
}

fn main() {
    let mut bench = Bench::new(400);
    grid::time_all::<Headline>(&mut bench);
    let report = bench.finish();
    if !report.rows.is_empty() {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("push.svg");
        chart::draw(&report, &CONTENDERS, &path).expect("the chart can be written");
        println!("Chart: {}", path.display());
    }
    report.print_ratios("Push from empty");
}
