//! The push grid for every peer and policy, and for real Go if `go` is on the `PATH`.

mod harness;

use harness::subjects::Peers;
use harness::{Bench, grid, real_go};

fn main() {
    let mut bench = Bench::new(100);
    grid::time_all::<Peers>(&mut bench);
    let mut report = bench.finish();
    real_go::add_column(&mut report);
    report.print_ratios("Push from empty");
}
