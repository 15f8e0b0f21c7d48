//! The push grid for every peer and policy, and for real Go if `go` is on the `PATH`.

mod common;

use common::peers::with_peers;
use common::real_go;

fn main() {
    let criterion = &mut common::criterion(100);
    let mut summary = run_grid!(|row| with_peers(row).time(criterion));
    criterion.final_summary();
    real_go::add_column(&mut summary);
    summary.print("Push from empty");
}
