//! Append-heavy jobs. To add one, implement `Workload` and add a line to `run_workloads!`.

use std::cell::{Cell, RefCell};
use std::hint::black_box;
use std::io::Write;
use std::sync::mpsc;
use std::{mem, thread};

use govec::bench::{Family, Vector, Workload};

use super::grid::Pushes;

/// Slices of 1 to 256 words, mostly short, appended to one vector.
pub struct BulkAppends {
    words: Vec<u64>,
    lengths: Vec<usize>,
}

impl BulkAppends {
    pub fn random() -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let lengths = (0..2000).map(|_| 1 + (random.usize(..256) >> random.u32(..8))).collect();
        Self { words: (0..256).collect(), lengths }
    }
}

impl Workload for BulkAppends {
    #[inline(never)]
    fn run<F: Family>(&self) {
        let mut all = F::Vec::<u64>::default();
        for &len in &self.lengths {
            all.extend_from_slice(&self.words[..len]);
        }
        black_box(&all[..]);
    }
}

/// The edges of a random graph, in random order, so that all its lists grow interleaved.
pub struct AdjacencyLists {
    nodes: usize,
    edges: Vec<(u32, u32)>,
    /// How many other vectors the first run leaks, so that they stay on the heap for all later runs.
    long_lived: Cell<u32>,
}

impl AdjacencyLists {
    pub fn random(nodes: u32, long_lived: u32) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let edges = (0..nodes * 12).map(|_| (random.u32(..nodes), random.u32(..nodes))).collect();
        Self { nodes: nodes as usize, edges, long_lived: long_lived.into() }
    }
}

impl Workload for AdjacencyLists {
    #[inline(never)]
    fn run<F: Family>(&self) {
        for index in 0..self.long_lived.take() {
            let mut vector = F::Vec::<u32>::default();
            (0..=index % 100).for_each(|value| vector.push(value));
            mem::forget(black_box(vector));
        }
        let mut lists: Vec<F::Vec<u32>> = (0..self.nodes).map(|_| Default::default()).collect();
        for &(from, to) in &self.edges {
            lists[from as usize].push(to);
        }
        black_box(&lists);
    }
}

/// The Apache licence: 11 KB of real prose that the repository has anyway.
const TEXT: &str = include_str!("../../LICENSE-APACHE");

/// Formatted lines and raw bytes through `io::Write`.
pub struct WriteBytes(Vec<&'static str>);

impl WriteBytes {
    pub fn of_text() -> Self {
        Self(TEXT.lines().cycle().take(4000).collect())
    }
}

impl Workload for WriteBytes {
    #[inline(never)]
    fn run<F: Family>(&self) {
        let mut out = F::Vec::<u8>::default();
        for (number, line) in self.0.iter().enumerate() {
            write!(out, "{number}: ").unwrap();
            out.write_all(line.as_bytes()).unwrap();
            out.write_all(b"\n").unwrap();
        }
        black_box(&out[..]);
    }
}

/// Each word of the text as a `String`. They are made once, and move into the vector and back. To
/// allocate them in each run would mostly time when glibc happens to merge its free lists.
pub struct Tokens(RefCell<Vec<String>>);

impl Tokens {
    pub fn of_text() -> Self {
        Self(RefCell::new(TEXT.split_whitespace().map(String::from).collect()))
    }
}

impl Workload for Tokens {
    #[inline(never)]
    fn run<F: Family>(&self) {
        let (mut words, mut tokens) = (self.0.borrow_mut(), F::Vec::<String>::default());
        for word in words.drain(..) {
            tokens.push(word);
        }
        black_box(&tokens[..]);
        for token in tokens {
            words.push(token);
        }
    }
}

/// Pushes that cannot keep the vector in registers.
pub struct BehindACall;

impl Workload for BehindACall {
    #[inline(never)]
    fn run<F: Family>(&self) {
        #[inline(never)]
        fn push(vector: &mut impl Vector<u64>, value: u64) {
            vector.push(value);
        }
        let mut vector = F::Vec::<u64>::default();
        for value in 0..black_box(10_000) {
            push(&mut vector, value);
        }
        black_box(&vector[..]);
    }
}

/// Two new threads, each building vectors of 1 to 64K words.
pub struct TwoThreads;

impl Workload for TwoThreads {
    fn run<F: Family>(&self) {
        let build =
            || (0..17 * 40).for_each(|round| Pushes::<u64>::new(1 << (round % 17)).run::<F>());
        thread::scope(|scope| {
            scope.spawn(build);
            scope.spawn(build);
        });
    }
}

/// One thread builds vectors of 1 to 16K words, and another drops them.
pub struct ProducerAndConsumer;

impl Workload for ProducerAndConsumer {
    fn run<F: Family>(&self) {
        let (sender, receiver) = mpsc::sync_channel::<Vec<F::SendVec<u64>>>(4);
        let build = |power: u32| {
            let mut vector = F::SendVec::<u64>::default();
            (0..black_box(1u64 << power)).for_each(|value| vector.push(value));
            vector
        };
        thread::scope(|scope| {
            scope.spawn(move || receiver.into_iter().for_each(|batch| drop(black_box(batch))));
            (0..200).for_each(|_| sender.send((0..15).map(build).collect()).unwrap());
            drop(sender);
        });
    }
}

/// As `run_grid!`, with a comparison for each workload.
#[macro_export]
macro_rules! run_workloads {
    (|$row:ident| $run:expr) => {{
        use $crate::common::workloads::*;

        let mut outcomes = Vec::new();
        macro_rules! add {
            ($name:literal, $make:expr) => {
                let $row = govec::bench::Comparison::lazy($crate::common::name_of($name), || $make);
                outcomes.push($run);
            };
        }
        add!("bulk appends", BulkAppends::random());
        add!("2K lists", AdjacencyLists::random(2000, 0));
        add!("2K lists beside 20K", AdjacencyLists::random(2000, 20_000));
        add!("100K lists", AdjacencyLists::random(100_000, 0));
        add!("io::Write", WriteBytes::of_text());
        add!("String tokens", Tokens::of_text());
        add!("behind a call", BehindACall);
        add!("two threads", TwoThreads);
        add!("producer and consumer", ProducerAndConsumer);
        outcomes
    }};
}
