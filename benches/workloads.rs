//! Append-heavy jobs, on every peer.

mod common;

use common::peers::with_peers;

fn main() {
    let criterion = &mut common::criterion(200);
    let summary = run_workloads!(|row| with_peers(row).time(criterion));
    criterion.final_summary();
    summary.print("Workloads");
}
