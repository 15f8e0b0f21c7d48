//! Allocators that need no value.

use allocator_api2::alloc::{Allocator, Global};

/// An allocator that has a constant value, so that a vector can be created from the allocator's
/// type alone.
///
/// ```
/// use govec::allocator::System;
/// use govec::{GoVec, policy::Go1_22};
///
/// let squares: GoVec<u32, Go1_22, System> = (1..4).map(|n| n * n).collect();
/// assert_eq!(squares, [1, 4, 9]);
/// ```
pub trait ConstAllocator: Allocator {
    /// The allocator of each new vector.
    const NEW: Self;
}

impl ConstAllocator for Global {
    const NEW: Self = Global;
}

#[cfg(feature = "std")]
impl ConstAllocator for std::alloc::System {
    const NEW: Self = std::alloc::System;
}
