//! What our benchmarks share beyond `govec::bench`: the push grid, the workloads, the peers, and the summary of many
//! comparisons.

#![allow(dead_code, reason = "each benchmark uses a part")]

pub mod chart;
pub mod grid;
pub mod peers;
pub mod placement;
pub mod real_go;
pub mod summary;
pub mod workloads;

use std::time::Duration;

use criterion::Criterion;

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
