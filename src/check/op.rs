//! The types that a [`Program`] and [`Calls`] are made of. A failure prints in these terms, so that it
//! can be pasted into a test.
//!
//! Each enum's variants are also exported directly. An element is made from a `u8`, which is its *key*.
//!
//! ```
//! use govec::check::op::*;
//! use govec::{allocator::Global, policy::Go1_22};
//!
//! let program = Program::new(EightBytes, [Resize(512, 7), Insert(Percent(50), 1), Pop]);
//! program.run::<Go1_22, Global>();
//! ```

#[doc(no_inline)]
pub use core::ops::Bound::{Excluded, Included, Unbounded};

pub use super::steps::*;
#[doc(no_inline)]
pub use super::steps::{Call::*, ElementType::*, Ending::*, Hint::*, Index::*, Op::*, Pull::*};
#[doc(no_inline)]
pub use super::{Calls, Program};
