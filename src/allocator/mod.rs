//! Where a vector's memory comes from. No allocator changes its capacities.
//!
//! Any [`Allocator`] of allocator-api2 0.2 works through the `_in` constructors. A
//! [`ConstAllocator`] also works through `new`, `collect`, [`govec!`](crate::govec) and the rest.

mod always_move;
#[cfg(feature = "append-heap")]
mod append_heap;
mod constant;
mod global_block;
mod relocate;
#[cfg(std_allocator)]
mod std_trait;

#[cfg(feature = "std")]
pub use allocator_api2::alloc::System;
pub use allocator_api2::alloc::{Allocator, Global};

pub use self::always_move::AlwaysMove;
#[cfg(feature = "append-heap")]
pub use self::append_heap::AppendHeap;
pub use self::constant::ConstAllocator;
pub(crate) use self::global_block::{is_global, is_global_block};
pub(crate) use self::relocate::{Allocated, relocate};
#[cfg(std_allocator)]
#[cfg_attr(docsrs, doc(cfg(feature = "std-allocator")))]
pub use self::std_trait::FromStd;
