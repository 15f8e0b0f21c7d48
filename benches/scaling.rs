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
    [("5K", 5_000), ("50K", 50_000), ("500K", 500_000), ("5M", 5_000_000), ("50M", 50_000_000)];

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
        // Through the paired ratio, so that drift between the columns cancels.
        let nanos = |column| Some(report.nanos(&row, "Vec")? / report.ratio(&row, column)?);
        let each = |column| decimal(nanos(column).map(|nanos| nanos / len as f64));
        [row.clone()]
            .into_iter()
            .chain(report.columns.iter().map(String::as_str).map(each))
            .collect()
    });
    print_table("Nanoseconds per append", &report.columns, lines.into());
}
