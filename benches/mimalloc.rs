//! The push grid with mimalloc as the global allocator, for every subject.

mod harness;

use govec::allocator::AppendHeap;
use govec::policy::Go1_22;
use harness::subjects::{Go, Std};
use harness::{Bench, Lineup, Row, Workload, grid};

#[global_allocator]
static MIMALLOC: mimalloc::MiMalloc = mimalloc::MiMalloc;

struct OnMimalloc;

impl Lineup for OnMimalloc {
    fn add<'a, W: Workload>(row: &mut Row<'a>, workload: &'a dyn Fn() -> &'a W) {
        row.add::<Std, _>("Vec", workload);
        row.add::<Go<Go1_22>, _>("GoVec", workload);
        row.add::<Go<Go1_22, AppendHeap>, _>("AppendHeap", workload);
    }
}

fn main() {
    let mut bench = Bench::new(200);
    grid::time_all::<OnMimalloc>(&mut bench);
    bench.finish().print_ratios("Push from empty, on mimalloc");
}
