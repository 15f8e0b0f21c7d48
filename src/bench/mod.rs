//! criterion benchmarks of one workload on std's `Vec`, on `GoVec` and on any other vector.
//!
//! Write the [`Workload`] once, for any [`Family`] of vectors, and run a [`Comparison`] under
//! `criterion_main!`. It needs criterion 0.8, and `harness = false` for the benchmark in `Cargo.toml`.
//! [`Comparison::sweep`] runs it over several sizes, and a [`PreparedWorkload`] has a set-up that is not
//! timed.
//!
//! ```no_run
//! use std::hint::black_box;
//!
//! use criterion::{Criterion, criterion_group, criterion_main};
//! use govec::bench::{Comparison, Family, Vector, Workload};
//! use govec::policy::Go1_17;
//!
//! struct Squares;
//!
//! impl Workload for Squares {
//!     fn run<F: Family>(&self) {
//!         let mut squares = F::Vec::<u64>::default();
//!         (0..1000).for_each(|n| squares.push(n * n));
//!         black_box(&squares[..]);
//!     }
//! }
//!
//! fn squares(criterion: &mut Criterion) {
//!     Comparison::new("squares", Squares).policy::<Go1_17>().run(criterion);
//! }
//!
//! criterion_group!(benches, squares);
//! criterion_main!(benches);
//! ```

mod arguments;
mod chart;
mod comparison;
mod counted;
mod family;
mod files;
mod names;
mod outcome;
mod plan;
mod record;
mod summary;
mod timer;
mod turns;
mod worker;
mod workload;

pub use criterion;

pub use self::comparison::{Comparison, Single, Sweep};
pub use self::family::{__private, Derivable, Family, Go, Std, VecOf, Vector};
pub use self::outcome::{Outcome, Row};
pub use self::record::Counts;
pub use self::summary::Summary;
pub use self::timer::Timer;
pub use self::turns::Speed;
pub use self::workload::{PreparedWorkload, Workload};
#[doc(inline)]
pub use crate::__bench_family as family;
