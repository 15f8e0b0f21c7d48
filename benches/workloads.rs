//! Append-heavy jobs, on every peer.

mod common;

use common::peers::with_peers;

fn main() {
    let criterion = &mut common::criterion(200);
    let outcomes = run_workloads!(|row| with_peers(row).time(criterion));
    criterion.final_summary();
    print!("{}", common::summary("Workloads", outcomes));
}
