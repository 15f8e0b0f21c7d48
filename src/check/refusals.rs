//! Lets a vector survive an allocator that refuses.

use alloc::boxed::Box;
use core::alloc::Layout;
use core::ptr::NonNull;

use super::model::faults::refuse;
use crate::allocator::{Allocated, Allocator};

pub(super) type BoxedAllocator<'a> = Box<dyn AnyAllocator<'a> + 'a>;

/// `Allocator + Clone`, as a trait object.
pub(super) trait AnyAllocator<'a>: Allocator {
    fn boxed_clone(&self) -> BoxedAllocator<'a>;
}

impl<'a, A: Allocator + Clone + 'a> AnyAllocator<'a> for A {
    fn boxed_clone(&self) -> BoxedAllocator<'a> {
        Box::new(self.clone())
    }
}

/// Notes each refusal of an allocator, and unwinds where the vector would abort.
pub(super) struct Unwinding<'a>(pub(super) BoxedAllocator<'a>);

impl Clone for Unwinding<'_> {
    fn clone(&self) -> Self {
        Self((*self.0).boxed_clone())
    }
}

// SAFETY: every block is the inner allocator's, unchanged. A call unwinds only after that has refused it,
// which leaves the old block as it was.
unsafe impl Allocator for Unwinding<'_> {
    fn allocate(&self, layout: Layout) -> Allocated {
        self.0.allocate(layout).map_err(|_| refuse())
    }

    fn allocate_zeroed(&self, layout: Layout) -> Allocated {
        self.0.allocate_zeroed(layout).map_err(|_| refuse())
    }

    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: every block is the inner allocator's, so the caller's promises hold for it.
        unsafe { self.0.deallocate(block, layout) }
    }

    unsafe fn grow(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
        // SAFETY: every block is the inner allocator's, so the caller's promises hold for it.
        unsafe { self.0.grow(block, old, new) }.map_err(|_| refuse())
    }

    unsafe fn shrink(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
        // SAFETY: every block is the inner allocator's, so the caller's promises hold for it.
        unsafe { self.0.shrink(block, old, new) }.map_err(|_| refuse())
    }
}
