//! Lets a vector survive an allocator that refuses.

use alloc::boxed::Box;
use core::alloc::Layout;
use core::cell::Cell;
use core::ptr::NonNull;

use super::model::faults;
use crate::allocator::{Allocated, Allocator};

/// What a [`Program`](super::Program) and its allocator tell each other about the current step.
#[derive(Default)]
pub(super) struct Refusals {
    /// Whether the step returns a refusal as an error. Any other step would abort the process.
    pub(super) are_returned: Cell<bool>,
    pub(super) happened: Cell<bool>,
}

/// `Allocator + Clone`, as a trait object.
pub(super) trait AnyAllocator: Allocator {
    fn boxed_clone<'a>(&self) -> Box<dyn AnyAllocator + 'a>
    where
        Self: 'a;
}

impl<A: Allocator + Clone> AnyAllocator for A {
    fn boxed_clone<'a>(&self) -> Box<dyn AnyAllocator + 'a>
    where
        Self: 'a,
    {
        Box::new(self.clone())
    }
}

/// Notes each refusal of an allocator, and unwinds where the vector would abort.
pub(super) struct Unwinding<'a>(pub(super) Box<dyn AnyAllocator + 'a>, pub(super) &'a Refusals);

impl Clone for Unwinding<'_> {
    fn clone(&self) -> Self {
        Self((*self.0).boxed_clone(), self.1)
    }
}

impl Unwinding<'_> {
    fn note(&self, result: Allocated) -> Allocated {
        if result.is_err() {
            self.1.happened.set(true);
            if !self.1.are_returned.get() {
                faults::fail();
            }
        }
        result
    }
}

// SAFETY: every block is the inner allocator's, unchanged. A call unwinds only after that has refused it,
// which leaves the old block as it was.
unsafe impl Allocator for Unwinding<'_> {
    fn allocate(&self, layout: Layout) -> Allocated {
        self.note(self.0.allocate(layout))
    }

    fn allocate_zeroed(&self, layout: Layout) -> Allocated {
        self.note(self.0.allocate_zeroed(layout))
    }

    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: every block is the inner allocator's, so the caller's promises hold for it.
        unsafe { self.0.deallocate(block, layout) }
    }

    unsafe fn grow(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
        // SAFETY: every block is the inner allocator's, so the caller's promises hold for it.
        self.note(unsafe { self.0.grow(block, old, new) })
    }

    unsafe fn grow_zeroed(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
        // SAFETY: every block is the inner allocator's, so the caller's promises hold for it.
        self.note(unsafe { self.0.grow_zeroed(block, old, new) })
    }

    unsafe fn shrink(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
        // SAFETY: every block is the inner allocator's, so the caller's promises hold for it.
        self.note(unsafe { self.0.shrink(block, old, new) })
    }
}
