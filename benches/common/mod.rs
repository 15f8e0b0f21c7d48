//! What our benchmarks share beyond `govec::bench`: the push grid, the workloads and the peers.

#![allow(dead_code, reason = "each benchmark uses a part")]

pub mod grid;
pub mod peers;
pub mod placement;
pub mod real_go;
pub mod workloads;

use std::time::Duration;

use criterion::Criterion;
use govec::bench::{Outcome, Summary};
use govec::display::to_table;

/// A criterion that spends about `millis` on each subject's samples, unless the command line says
/// otherwise.
pub fn criterion(millis: u64) -> Criterion {
    Criterion::default()
        .sample_size(12)
        .measurement_time(Duration::from_millis(millis))
        .warm_up_time(Duration::from_millis(millis / 10))
        .nresamples(2000)
        .configure_from_args()
}

/// The name of a row's comparison. It starts with the benchmark's name, because criterion keeps the
/// saved baselines of all benchmarks in one folder.
pub fn name_of(row: &str) -> String {
    format!("{}/{row}", env!("CARGO_CRATE_NAME"))
}

/// The outcomes under one title, without the prefix that [`name_of`] gave them.
pub fn summary(title: &str, mut outcomes: Vec<Outcome>) -> Summary {
    for outcome in &mut outcomes {
        outcome.name = outcome.name.trim_start_matches(&name_of("")).into();
    }
    Summary::new(title, outcomes)
}

/// Prints a Markdown table. The first cell of each line is the line's name, and has no heading.
pub fn print_table(title: &str, headings: &[&str], lines: Vec<Vec<String>>) {
    let headings = [""].iter().chain(headings).map(|heading| heading.to_string());
    print!("\n{title}\n\n{}", to_table([headings.collect()].into_iter().chain(lines)));
}
