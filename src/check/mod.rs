//! Checks for a policy or an allocator of your own, and inputs for fuzz targets and property tests.
//!
//! | To check | Use |
//! |---|---|
//! | a policy alone, up to the largest block | [`policy()`], or [`growth()`] for one input |
//! | a vector with your policy or allocator, against std's `Vec` | [`Program`] |
//! | an allocator alone | [`Calls`] |
//! | your own code that takes a vector | [`Input`] |
//!
//! The last three are inputs for both arbitrary and proptest, as are [`Growth`](crate::policy::Growth)
//! and [`Named`](crate::policy::Named).
//!
//! ```
//! use govec::policy::{Growth, GrowthPolicy};
//!
//! struct ThreeHalves;
//!
//! impl GrowthPolicy for ThreeHalves {
//!     fn next_capacity(growth: Growth) -> usize {
//!         (growth.capacity + growth.capacity / 2).max(growth.required)
//!     }
//! }
//!
//! govec::check::policy::<ThreeHalves>()?;
//! # Ok::<(), govec::check::Violation>(())
//! ```
//!
//! The checks catch panics. To keep those quiet they put a panic hook in front of the program's, which
//! still gets every other panic, on every thread.

#[allow(unsafe_code)]
mod blocks;
mod calls;
mod catch;
mod decode;
mod input;
#[doc(hidden)]
pub mod model;
pub mod op;
mod paste;
mod policies;
mod program;
#[allow(unsafe_code)]
mod refusals;
mod rules;
mod search;
mod steps;
mod violation;

pub use self::calls::Calls;
pub use self::input::Input;
pub use self::policies::{MaxFactor, growth, policy};
pub use self::program::Program;
pub use self::violation::{Violation, ViolationKind};
