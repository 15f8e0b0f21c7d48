//! The cost of one append as the length rises: flat if it is amortised O(1).

mod common;

use std::hint::black_box;

use common::{grid, print_table, real_go};
use govec::GoSlice;
use govec::display::ratio;

const LENGTHS: [usize; 6] = [16, 1000, 4096, 1 << 16, 1 << 20, 1 << 24];

#[inline(never)]
fn build_slice(len: usize, append: impl Fn(&mut GoSlice<u64>, u64)) {
    let mut slice = GoSlice::nil();
    for value in 0..black_box(len) {
        append(&mut slice, value as u64);
    }
    black_box(slice);
}

fn main() {
    let criterion = &mut common::criterion(300);
    let sweep = grid::sweep_over::<u64>(LENGTHS)
        .job("GoSlice::push", |pushes, timer| {
            timer.iter(|| build_slice(pushes.len, |slice, value| slice.push(value)));
        })
        .job("GoSlice::append", |pushes, timer| {
            timer.iter(|| build_slice(pushes.len, |slice, value| *slice = slice.append(&[value])));
        });
    let mut summary = common::summary("Nanoseconds per append", sweep.time(criterion).outcomes);
    criterion.final_summary();
    real_go::add_column(&mut summary);
    if !summary.has_speeds() {
        return;
    }

    let subjects = summary.subjects();
    let lines = summary.outcomes.iter().map(|outcome| {
        // Each time is worked out from its ratio to the baseline. The two were timed in turns, so drift
        // in the machine's speed cancels out.
        let nanos = |subject| Some(outcome.baseline_nanos()? / outcome.speed_of(subject)?.ratio);
        let each = |subject| Some(nanos(subject)? / outcome.size? as f64);
        let cells = subjects.iter().map(|subject| ratio(each(subject)));
        [outcome.label()].into_iter().chain(cells).collect()
    });
    print_table(&summary.name, &subjects, lines.collect());
}
