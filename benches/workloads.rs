//! Append-heavy jobs, on every peer. A new one is a `Workload` and a line in `main`.

mod harness;

use std::hint::black_box;
use std::io::Write;
use std::thread;

use harness::grid::Pushes;
use harness::subjects::{Peers, Subject, Vector};
use harness::{Bench, Workload};

/// Slices of 1 to 256 words, mostly short, appended to one vector.
struct BulkAppends {
    words: Vec<u64>,
    lengths: Vec<usize>,
}

impl Workload for BulkAppends {
    fn name(&self) -> String {
        "bulk appends".into()
    }

    #[inline(never)]
    fn run<S: Subject>(&self) {
        let mut all = S::Of::<u64>::default();
        for &len in &self.lengths {
            all.extend_from_slice(&self.words[..len]);
        }
        black_box(&all[..]);
    }
}

/// The edges of a random graph, in random order, so that all its lists grow interleaved.
struct AdjacencyLists {
    name: &'static str,
    nodes: usize,
    edges: Vec<(u32, u32)>,
}

impl AdjacencyLists {
    fn random(name: &'static str, nodes: u32, random: &mut fastrand::Rng) -> Self {
        let edges = (0..nodes * 12).map(|_| (random.u32(..nodes), random.u32(..nodes))).collect();
        Self { name, nodes: nodes as usize, edges }
    }
}

impl Workload for AdjacencyLists {
    fn name(&self) -> String {
        self.name.into()
    }

    #[inline(never)]
    fn run<S: Subject>(&self) {
        let mut lists: Vec<S::Of<u32>> = (0..self.nodes).map(|_| Default::default()).collect();
        for &(from, to) in &self.edges {
            lists[from as usize].push(to);
        }
        black_box(&lists);
    }
}

/// The Apache licence: 11 KB of real prose that the repository has anyway.
const TEXT: &str = include_str!("../LICENSE-APACHE");

/// Formatted lines and raw bytes through `io::Write`.
struct WriteBytes;

impl Workload for WriteBytes {
    fn name(&self) -> String {
        "io::Write".into()
    }

    #[inline(never)]
    fn run<S: Subject>(&self) {
        let mut out = S::Bytes::default();
        for (number, line) in black_box(TEXT).lines().cycle().take(4000).enumerate() {
            write!(out, "{number}: ").unwrap();
            out.write_all(line.as_bytes()).unwrap();
            out.write_all(b"\n").unwrap();
        }
        black_box(&out[..]);
    }
}

/// Each word of the text as a `String`.
struct Tokens;

impl Workload for Tokens {
    fn name(&self) -> String {
        "String tokens".into()
    }

    #[inline(never)]
    fn run<S: Subject>(&self) {
        let mut tokens = S::Of::<String>::default();
        for word in black_box(TEXT).split_whitespace() {
            tokens.push(word.to_owned());
        }
        black_box(&tokens[..]);
    }
}

/// Pushes that cannot keep the vector in registers.
struct BehindACall;

impl Workload for BehindACall {
    fn name(&self) -> String {
        "behind a call".into()
    }

    #[inline(never)]
    fn run<S: Subject>(&self) {
        #[inline(never)]
        fn push(vector: &mut impl Vector<u64>, value: u64) {
            vector.push(value);
        }
        let mut vector = S::Of::<u64>::default();
        for value in 0..black_box(10_000) {
            push(&mut vector, value);
        }
        black_box(&vector[..]);
    }
}

/// Two new threads, each building vectors of 1 to 64K words.
struct TwoThreads;

impl Workload for TwoThreads {
    fn name(&self) -> String {
        "two threads".into()
    }

    fn run<S: Subject>(&self) {
        let build =
            || (0..17 * 40).for_each(|round| Pushes::<u64>::new("", 1 << (round % 17)).run::<S>());
        thread::scope(|scope| {
            scope.spawn(build);
            scope.spawn(build);
        });
    }
}

fn main() {
    let mut random = fastrand::Rng::with_seed(1);
    let lengths = (0..2000).map(|_| 1 + (random.usize(..256) >> random.u32(..8))).collect();

    let mut bench = Bench::new(250);
    bench.time::<Peers>(&BulkAppends { words: (0..256).collect(), lengths });
    bench.time::<Peers>(&AdjacencyLists::random("2K lists", 2000, &mut random));
    bench.time::<Peers>(&AdjacencyLists::random("100K lists", 100_000, &mut random));
    bench.time::<Peers>(&WriteBytes);
    bench.time::<Peers>(&Tokens);
    bench.time::<Peers>(&BehindACall);
    bench.time::<Peers>(&TwoThreads);
    bench.report.print_ratios("Workloads");
}
