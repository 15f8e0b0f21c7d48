//! The push grid: pushing onto an empty vector, for each element type and length.

use std::hint::black_box;
use std::marker::PhantomData;

use criterion::Throughput;
use govec::bench::{Comparison, Family, Sweep, Vector, Workload};

use super::placement::at_each_in_turn;

const LENGTHS: [usize; 10] = [1, 2, 4, 8, 16, 256, 4096, 1 << 16, 1 << 20, 1 << 24];
const MAX_BYTES: usize = 256 << 20;

/// An element type of the grid. `nth` makes the element that is pushed at an index.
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

/// Pushes `len` elements onto an empty vector.
pub struct Pushes<T> {
    pub len: usize,
    element: PhantomData<T>,
}

impl<T: Element> Pushes<T> {
    pub fn new(len: usize) -> Self {
        Self { len, element: PhantomData }
    }

    /// The same loop on a std `Vec` that has its full capacity from the start, and so never grows.
    #[inline(never)]
    pub fn run_with_capacity(&self) {
        self.fill(Vec::with_capacity);
    }

    #[inline(always)]
    fn fill<V: Vector<T>>(&self, make: impl Fn(usize) -> V) {
        at_each_in_turn(
            #[inline(always)]
            || {
                let len = black_box(self.len);
                let mut vector = make(len);
                for index in 0..len {
                    vector.push(T::nth(index));
                }
                black_box(&vector[..]);
            },
        );
    }
}

impl<T: Element> Workload for Pushes<T> {
    #[inline(never)]
    fn run<F: Family>(&self) {
        self.fill(|_| F::Vec::<T>::new());
    }
}

/// Evaluates `$run` for each element type, and returns all the outcomes. `$run` adds its own subjects to
/// the comparison `$sweep`, and runs it. This is a macro because a closure cannot be generic.
#[macro_export]
macro_rules! run_grid {
    (|$sweep:ident| $run:expr) => {
        $crate::run_grid!(|$sweep| $run; u8, u64, [u64; 8])
    };
    (|$sweep:ident| $run:expr; $($element:ty),*) => {
        [$({
            let $sweep = $crate::common::grid::sweep::<$element>();
            $run.outcomes
        }),*]
        .concat()
    };
}

/// A sweep over each length at which a vector of `T` stays within [`MAX_BYTES`].
pub fn sweep<T: Element>() -> Comparison<'static, Pushes<T>, Sweep> {
    sweep_over(LENGTHS.into_iter().filter(|len| len * size_of::<T>() <= MAX_BYTES))
}

pub fn sweep_over<T: Element>(
    lengths: impl IntoIterator<Item = usize>,
) -> Comparison<'static, Pushes<T>, Sweep> {
    Comparison::sweep(super::name_of(T::NAME), lengths, Pushes::new)
        .throughput(|len| Throughput::Elements(len as u64))
}
