//! A `Vec` that grows exactly as a Go slice does.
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
//! - [`GoSlice`] is Go's slice itself, with its aliasing.
//! - [`policy`] chooses the Go release and describes the Go element type, or replaces the rule.
//! - [`allocator`] chooses where the memory comes from.

#![no_std]
#![deny(unsafe_code)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[allow(unsafe_code)]
pub mod allocator;
mod error;
mod macros;
pub mod policy;
#[allow(unsafe_code)]
mod raw;
pub mod slice;
#[allow(unsafe_code)]
pub mod vec;

pub use allocator_api2;

pub use crate::error::TryReserveError;
pub use crate::policy::GrowthPolicy;
pub use crate::slice::GoSlice;
pub use crate::vec::{Drain, ExtractIf, GoVec, IntoIter, Splice, Vec};

#[cfg(doctest)]
#[doc = include_str!("../tests/compile_fail.md")]
struct CompileFail;
