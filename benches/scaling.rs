//! The cost of one append as the length rises: flat if it is amortised O(1).

mod harness;

use std::hint::black_box;

use govec::GoSlice;
use govec::policy::Go1_22;
use harness::grid::Pushes;
use harness::report::{decimal, print_table};
use harness::subjects::{Go, Std};
use harness::{Bench, Row, real_go};

const LENGTHS: [(&str, usize); 6] = [
    ("16", 16),
    ("1000", 1000),
    ("4096", 4096),
    ("64K", 1 << 16),
    ("1M", 1 << 20),
    ("16M", 1 << 24),
];

#[inline(never)]
fn build_slice(len: usize, append: impl Fn(&mut GoSlice<u64>, u64)) {
    let mut slice = GoSlice::nil();
    for value in 0..black_box(len) {
        append(&mut slice, value as u64);
    }
    black_box(slice);
}

fn main() {
    let mut bench = Bench::new(300);
    for (label, len) in LENGTHS {
        let pushes = Pushes::<u64>::new(len);
        let (workload, mut row) = (|| &pushes, Row::default());
        row.add::<Std, _>("Vec", &workload);
        row.add::<Go<Go1_22>, _>("GoVec", &workload);
        row.add_with("GoSlice::push", || || build_slice(len, |slice, value| slice.push(value)));
        row.add_with("GoSlice::append", || {
            || build_slice(len, |slice, value| *slice = slice.append(&[value]))
        });
        bench.elements = Some(len);
        bench.time_row(&format!("u64x{label}"), row);
    }
    let mut report = bench.finish();
    real_go::add_column(&mut report);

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
