//! The push grid with mimalloc as the global allocator, for every subject.

mod harness;

use govec::allocator::AppendHeap;
use govec::policy::{Go1_22, RustStd};
use harness::subjects::{Go, Std};
use harness::{Bench, Lineup, Row, Workload, grid};

#[global_allocator]
static MIMALLOC: mimalloc::MiMalloc = mimalloc::MiMalloc;

struct OnMimalloc;

impl Lineup for OnMimalloc {
    fn time<'a>(row: &mut Row<'a>, workload: &'a impl Workload) {
        row.time::<Std>("Vec", workload);
        row.time::<Go<Go1_22>>("Go1_22", workload);
        row.time::<Go<RustStd>>("RustStd", workload);
        row.time::<Go<Go1_22, AppendHeap>>("Go1_22+heap", workload);
    }
}

fn main() {
    let mut bench = Bench::new(200);
    grid::time_all::<OnMimalloc>(&mut bench);
    bench.report.print_ratios("Push from empty, on mimalloc");
}
