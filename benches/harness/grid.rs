//! The push grid: one push at a time from empty, by element and length.

use std::hint::black_box;
use std::marker::PhantomData;

use super::subjects::{Subject, Vector};
use super::{Bench, Lineup, Workload};

const LENGTHS: [(&str, usize); 6] =
    [("16", 16), ("256", 256), ("4096", 4096), ("64K", 1 << 16), ("1M", 1 << 20), ("16M", 1 << 24)];
const MOST_BYTES: usize = 256 << 20;

pub trait Element: Copy + Send {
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

impl<T> Pushes<T> {
    pub fn new(len: usize) -> Self {
        Self { len, element: PhantomData }
    }
}

impl<T: Element> Workload for Pushes<T> {
    #[inline(never)]
    fn run<S: Subject>(&self) {
        let len = black_box(self.len);
        let mut vector = S::expecting(len);
        for index in 0..len {
            vector.push(T::nth(index));
        }
        black_box(&vector[..]);
    }
}

pub fn time_all<L: Lineup>(bench: &mut Bench) {
    time_lengths::<L, u8>(bench);
    time_lengths::<L, u64>(bench);
    time_lengths::<L, [u64; 8]>(bench);
}

fn time_lengths<L: Lineup, T: Element>(bench: &mut Bench) {
    for (label, len) in LENGTHS {
        if len * size_of::<T>() <= MOST_BYTES {
            bench.elements = Some(len);
            bench.time::<L, _>(&format!("{}x{label}", T::NAME), || Pushes::<T>::new(len));
        }
    }
}
