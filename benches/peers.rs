//! The push grid for every peer and policy, and for real Go if `go` is on the `PATH`.

mod common;

use common::peers::with_peers;
use common::real_go;

fn main() {
    let criterion = &mut common::criterion(100);
    let outcomes = run_grid!(|sweep| with_peers(sweep).time(criterion));
    criterion.final_summary();
    let mut summary = common::summary("Push from empty", outcomes);
    real_go::add_column(&mut summary);
    print!("{summary}");
}
