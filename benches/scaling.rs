//! The cost of one append as the length rises tenfold: flat if it is amortised O(1).

mod harness;

use std::hint::black_box;

use govec::GoSlice;
use govec::allocator::AppendHeap;
use govec::policy::Go1_22;
use harness::grid::Pushes;
use harness::report::{decimal, print_table};
use harness::subjects::{Go, Std};
use harness::{Bench, Workload};

const LENGTHS: [(&str, usize); 5] =
    [("2K", 2_000), ("20K", 20_000), ("200K", 200_000), ("2M", 2_000_000), ("20M", 20_000_000)];

fn append_to_go_slice(len: usize) {
    let mut slice = GoSlice::<u64>::nil();
    for value in 0..black_box(len) {
        slice = slice.append(&[value as u64]);
    }
    black_box(slice);
}

fn main() {
    let mut bench = Bench::new(200);
    for (label, len) in LENGTHS {
        let pushes = Pushes::<u64>::new(label, len);
        let mut row = bench.row(pushes.name());
        row.time::<Std>("Vec", &pushes);
        row.time::<Go<Go1_22>>("GoVec", &pushes);
        row.time::<Go<Go1_22, AppendHeap>>("AppendHeap", &pushes);
        row.time_fn("GoSlice", Box::new(move || append_to_go_slice(len)));
    }

    let report = &bench.report;
    let lines = LENGTHS.map(|(label, len)| {
        let row = format!("u64x{label}");
        let each =
            |column: &String| decimal(report.nanos(&row, column).map(|nanos| nanos / len as f64));
        [row.clone()].into_iter().chain(report.columns.iter().map(each)).collect()
    });
    print_table("Nanoseconds per append", &report.columns, lines.into());
}
