//! A `Vec` that grows exactly as a Go slice of plain data does on the heap.
//!
//! One import swaps it in, and the capacities become those of Go's `append`:
//!
//! ```
//! use govec::{Vec, vec};
//!
//! let mut numbers: Vec<u64> = vec![0; 512];
//! numbers.push(1);
//! assert_eq!(numbers.capacity(), 848);
//! ```
//!
//! - [`GoVec`] is the collection. It has all of `Vec`'s stable API.
//! - [`GoSlice`] is Go's slice itself, with its aliasing and its element's Go type.
//! - [`policy`] chooses the Go release and describes the Go element type, or replaces the rule.
//! - [`allocator`] chooses where the memory comes from.
//! - [`simulate`] works out growth without allocating.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `std` (default) | `io::Write` and `allocator::System`. Without it the crate is `no_std` with `alloc`. |
//! | `append-heap` | `allocator::AppendHeap`, an allocator for vectors that grow |
//! | `std-allocator` | on Rust 1.100 or nightly: `allocator::FromStd`, for std's allocators, and std's `Allocator` for `AppendHeap` |
//! | `bench` | the `bench` module: criterion benchmarks of your workload on any vector |
//! | `stats` | the `stats` module: counters of growth. It needs 64-bit atomics. |
//! | `profile` | `stats`, and the `profile` module: the source lines behind the allocator calls and the peak |
//! | `serde` | `Serialize` and `Deserialize`, in the form of `Vec` |
//! | `arbitrary`, `proptest` | `GoVec` inputs for fuzz targets and property tests |
//! | `check` | both of those, and the `check` module: checks for a policy or an allocator of your own |
//! | `zeroize`, `rayon`, `bytes` | those crates' traits, as `Vec` has them |
//! | `cli` | `profile`, and the `govec` command |
//! | `internal-*` | nothing for users. The command's builds and this crate's tests need them, and they may change at any time. |

#![no_std]
#![deny(unsafe_code)]
#![cfg_attr(std_allocator_is_unstable, feature(allocator_api))]
#![cfg_attr(docsrs, feature(doc_cfg))]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[allow(unsafe_code)]
pub mod allocator;
#[cfg(feature = "bench")]
pub mod bench;
#[cfg(feature = "check")]
pub mod check;
#[cfg(any(feature = "bench", feature = "profile"))]
#[doc(hidden)]
pub mod display;
mod error;
mod interop;
mod macros;
pub mod policy;
#[allow(unsafe_code)]
mod raw;
pub mod simulate;
pub mod slice;
#[cfg(feature = "std")]
#[allow(unsafe_code)]
mod system;
#[allow(unsafe_code)]
pub mod vec;
#[cfg(feature = "stats")]
mod watch;

#[doc(hidden)]
pub use alloc::vec as std_vec;

pub use allocator_api2;

pub use crate::error::TryReserveError;
#[cfg(feature = "proptest")]
pub use crate::interop::proptest;
#[cfg(feature = "rayon")]
pub use crate::interop::rayon;
pub use crate::policy::GrowthPolicy;
pub use crate::slice::GoSlice;
pub use crate::vec::{Drain, ExtractIf, GoVec, IntoIter, Splice, Vec};
#[cfg(feature = "profile")]
pub use crate::watch::profile;
#[cfg(all(feature = "internal-tests", feature = "stats"))]
#[doc(hidden)]
pub use crate::watch::set_probe;
#[cfg(feature = "stats")]
pub use crate::watch::stats;

/// Runs the code in the manual, and the programs that must not compile.
#[cfg(doctest)]
mod pages {
    #[doc = include_str!("../README.md")]
    struct Readme;
    #[doc = include_str!("../docs/swapping.md")]
    struct Swapping;
    #[doc = include_str!("../docs/experiments.md")]
    struct Experiments;
    #[doc = include_str!("../docs/profiling.md")]
    struct Profiling;
    #[doc = include_str!("../docs/go-growth.md")]
    struct GoGrowth;
    #[doc = include_str!("../docs/slices.md")]
    struct Slices;
    #[doc = include_str!("../docs/allocators.md")]
    struct Allocators;
    #[cfg(feature = "bench")]
    #[doc = include_str!("../docs/benchmarking.md")]
    struct Benchmarking;
    #[cfg(feature = "check")]
    #[doc = include_str!("../docs/fuzzing.md")]
    struct Fuzzing;
    #[cfg(all(feature = "stats", feature = "std"))]
    #[doc = include_str!("../docs/statistics.md")]
    struct Statistics;
    #[doc = include_str!("../tests/compile_fail.md")]
    struct CompileFail;
}
