//! An append-heavy workload on several vectors, under criterion. In your own crate this is a file in
//! `benches`.
//!
//!     cargo run --release --features bench --example benchmark -- --bench

use std::hint::black_box;
use std::io::Write;

use criterion::{Criterion, criterion_group, criterion_main};
use govec::GrowthPolicy;
use govec::bench::{Comparison, Family, Vector, Workload};
use govec::policy::{Go1_17, Growth};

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

struct Quadruple;

impl GrowthPolicy for Quadruple {
    fn next_capacity(growth: Growth) -> usize {
        growth.capacity.saturating_mul(4).max(growth.required).max(16)
    }
}

govec::bench::family!(SmallVec4<T> = smallvec::SmallVec<[T; 4]>);

fn buckets(criterion: &mut Criterion) {
    Comparison::new("buckets", Buckets { numbers: (0..60_000).collect() })
        .policy::<Go1_17>()
        .policy::<Quadruple>()
        .family::<SmallVec4>("smallvec")
        .run(criterion);
}

criterion_group!(benches, buckets);
criterion_main!(benches);
