//! The push grid: one push at a time from empty, by element and length.

use std::hint::black_box;
use std::marker::PhantomData;

use criterion::Throughput;
use govec::bench::{Comparison, Family, Outcome, Vector, Workload};

use super::summary::Summary;

const LENGTHS: [(&str, usize); 6] =
    [("16", 16), ("256", 256), ("4096", 4096), ("64K", 1 << 16), ("1M", 1 << 20), ("16M", 1 << 24)];
const MOST_BYTES: usize = 256 << 20;

pub trait Element: Copy + 'static {
    const NAME: &str;

    fn nth(index: usize) -> Self;
}

impl Element for u8 {
    const NAME: &str = "u8";

    fn nth(index: usize) -> Self {
        index as u8
    }
}

impl Element for u64 {
    const NAME: &str = "u64";

    fn nth(index: usize) -> Self {
        index as u64
    }
}

impl Element for [u64; 8] {
    const NAME: &str = "64B";

    fn nth(index: usize) -> Self {
        [index as u64; 8]
    }
}

pub struct Pushes<T> {
    len: usize,
    element: PhantomData<T>,
}

impl<T: Element> Pushes<T> {
    pub fn new(len: usize) -> Self {
        Self { len, element: PhantomData }
    }

    /// The same loop with no growth at all.
    #[inline(never)]
    pub fn run_with_capacity(&self) {
        self.fill(Vec::with_capacity);
    }

    #[inline(always)]
    fn fill<V: Vector<T>>(&self, make: impl FnOnce(usize) -> V) {
        let len = black_box(self.len);
        let mut vector = make(len);
        for index in 0..len {
            vector.push(T::nth(index));
        }
        black_box(&vector[..]);
    }
}

impl<T: Element> Workload for Pushes<T> {
    #[inline(never)]
    fn run<F: Family>(&self) {
        self.fill(|_| F::Vec::<T>::new());
    }
}

/// What one benchmark does with each row of the grid.
pub trait Grid {
    /// Adds its subjects, and runs the comparison.
    fn run_row<T: Element>(&mut self, row: Comparison<'_, Pushes<T>>) -> Outcome;

    fn run_all(&mut self) -> Summary {
        let mut summary = Summary::default();
        self.run_lengths::<u8>(&mut summary);
        self.run_lengths::<u64>(&mut summary);
        self.run_lengths::<[u64; 8]>(&mut summary);
        summary
    }

    fn run_lengths<T: Element>(&mut self, summary: &mut Summary) {
        for (label, len) in LENGTHS {
            if len * size_of::<T>() <= MOST_BYTES {
                summary.add(self.run_row(row::<T>(label, len)));
            }
        }
    }
}

pub fn row<T: Element>(label: &str, len: usize) -> Comparison<'static, Pushes<T>> {
    let name = super::name_of(&format!("{}x{label}", T::NAME));
    Comparison::new(name, Pushes::new(len)).throughput(Throughput::Elements(len as u64))
}
