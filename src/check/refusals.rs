//! Lets a vector survive an allocator that refuses.

use core::alloc::Layout;
use core::ptr::NonNull;

use super::model::faults::refuse;
use crate::allocator::{Allocated, Allocator};

/// Notes each refusal of `A`, and unwinds where the vector would abort. It holds `A` by value, so that
/// an allocator whose blocks do not survive its own move is found out.
#[derive(Clone)]
pub(super) struct Unwinding<A>(pub(super) A);

// SAFETY: every block is `A`'s, unchanged. A call unwinds only after `A` has refused it, which leaves the
// old block as it was.
unsafe impl<A: Allocator> Allocator for Unwinding<A> {
    fn allocate(&self, layout: Layout) -> Allocated {
        self.0.allocate(layout).map_err(|_| refuse())
    }

    fn allocate_zeroed(&self, layout: Layout) -> Allocated {
        self.0.allocate_zeroed(layout).map_err(|_| refuse())
    }

    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: every block is `A`'s, so the caller's promises hold for `A`.
        unsafe { self.0.deallocate(block, layout) }
    }

    unsafe fn grow(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
        // SAFETY: every block is `A`'s, so the caller's promises hold for `A`.
        unsafe { self.0.grow(block, old, new) }.map_err(|_| refuse())
    }

    unsafe fn shrink(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
        // SAFETY: every block is `A`'s, so the caller's promises hold for `A`.
        unsafe { self.0.shrink(block, old, new) }.map_err(|_| refuse())
    }
}
