//! Growth by copying, as in Go.

use core::alloc::Layout;
use core::ptr::NonNull;

use allocator_api2::alloc::{Allocator, Global};

use super::{Allocated, ConstAllocator};

/// Allocates from `A`, copies and frees on every growth, as Go does. It shows the copying that
/// `realloc` hides by growing a block in place.
///
/// ```
/// use govec::{GoVec, allocator::AlwaysMove, govec, policy::Go1_22};
///
/// let mut numbers: GoVec<u8, Go1_22, AlwaysMove> = govec![1];
/// let before = numbers.as_ptr();
/// numbers.push(2);
/// assert_ne!(numbers.as_ptr(), before);
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct AlwaysMove<A = Global>(pub A);

impl<A: ConstAllocator> ConstAllocator for AlwaysMove<A> {
    const NEW: Self = Self(A::NEW);
}

// SAFETY: every block is `A`'s. The trait's own `grow` and `grow_zeroed` allocate, copy and free.
unsafe impl<A: Allocator> Allocator for AlwaysMove<A> {
    #[inline]
    fn allocate(&self, layout: Layout) -> Allocated {
        self.0.allocate(layout)
    }

    #[inline]
    fn allocate_zeroed(&self, layout: Layout) -> Allocated {
        self.0.allocate_zeroed(layout)
    }

    #[inline]
    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller's promise, and the block is `A`'s.
        unsafe { self.0.deallocate(block, layout) }
    }

    #[inline]
    unsafe fn shrink(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
        // SAFETY: the caller's promise, and the block is `A`'s.
        unsafe { self.0.shrink(block, old, new) }
    }
}
