//! The cost of one append as the length rises: flat if it is amortised O(1).

mod common;

use std::hint::black_box;

use common::summary::{Summary, decimal, print_table};
use common::{grid, real_go};
use govec::GoSlice;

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
    let (mut criterion, mut summary) = (common::criterion(300), Summary::default());
    for (label, len) in LENGTHS {
        let row = grid::row::<u64>(label, len)
            .job("GoSlice::push", move |_, timer| {
                timer.iter(|| build_slice(len, |slice, value| slice.push(value)));
            })
            .job("GoSlice::append", move |_, timer| {
                timer.iter(|| build_slice(len, |slice, value| *slice = slice.append(&[value])));
            });
        summary.add(row.time(&mut criterion));
    }
    criterion.final_summary();
    real_go::add_column(&mut summary);
    if !summary.has_speeds() {
        return;
    }

    let lines = LENGTHS.map(|(label, len)| {
        let row = format!("u64x{label}");
        // Each time is worked out from its ratio to the baseline. The two were timed in turns, so drift
        // in the machine's speed cancels out.
        let nanos = |column| Some(summary.baseline_nanos(&row)? / summary.ratio(&row, column)?);
        let each = |column| decimal(nanos(column).map(|nanos| nanos / len as f64));
        let cells = summary.columns.iter().map(String::as_str).map(each);
        [row.clone()].into_iter().chain(cells).collect()
    });
    print_table("Nanoseconds per append", &summary.columns, lines.into());
}
