//! An append-heavy workload on several vectors, under criterion. In your own crate this is a file in
//! `benches`.
//!
//!     cargo run --release --features bench --example benchmark -- --bench

#[allow(unused_imports, reason = "its tests are left out where there is no test harness")]
mod policies {
    pub mod jemalloc_classes;
}

use std::hint::black_box;
use std::io::Write;

use criterion::{Criterion, criterion_group, criterion_main};
use govec::bench::{Comparison, Family, Vector, Workload};
use govec::policy::Go1_17;
use policies::jemalloc_classes::JemallocClasses;

/// Sorts numbers into buckets, and writes a line about each.
struct Buckets {
    numbers: Vec<u32>,
}

impl Workload for Buckets {
    fn run<F: Family>(&self) {
        let mut buckets: F::Vec<F::Vec<u32>> = (0..100).map(|_| F::Vec::new()).collect();
        for &number in &self.numbers {
            buckets[number as usize % 100].push(number);
        }
        let mut text = F::Vec::<u8>::new();
        for bucket in buckets {
            writeln!(text, "{} up to {:?}", bucket.len(), bucket.last()).unwrap();
        }
        black_box(&text[..]);
    }
}

govec::bench::family!(SmallVec4<T> = smallvec::SmallVec<[T; 4]>);

fn buckets(criterion: &mut Criterion) {
    Comparison::new("buckets", Buckets { numbers: (0..60_000).collect() })
        .policy::<Go1_17>()
        .policy::<JemallocClasses>()
        .family::<SmallVec4>("smallvec")
        .run(criterion);
}

criterion_group!(benches, buckets);
criterion_main!(benches);
