//! The push grid for every peer and policy, and for real Go if `go` is on the `PATH`.

mod common;

use common::grid::{Element, Grid, Pushes};
use common::peers::with_peers;
use common::real_go;
use criterion::Criterion;
use govec::bench::{Comparison, Outcome};

struct Peers(Criterion);

impl Grid for Peers {
    fn run_row<T: Element>(&mut self, row: Comparison<'_, Pushes<T>>) -> Outcome {
        with_peers(row).time(&mut self.0)
    }
}

fn main() {
    let mut bench = Peers(common::criterion(100));
    let mut summary = bench.run_all();
    bench.0.final_summary();
    real_go::add_column(&mut summary);
    summary.print("Push from empty");
}
