//! Lets a vector survive an allocator that refuses.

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

/// Notes each refusal of `A`, and unwinds where the vector would abort.
#[derive(Clone)]
pub(super) struct Unwinding<'a, A>(pub(super) A, pub(super) &'a Refusals);

impl<A> Unwinding<'_, A> {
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

// SAFETY: every block is `A`'s, unchanged. A call unwinds only after `A` has refused it, which leaves the
// old block as it was.
unsafe impl<A: Allocator> Allocator for Unwinding<'_, A> {
    fn allocate(&self, layout: Layout) -> Allocated {
        self.note(self.0.allocate(layout))
    }

    fn allocate_zeroed(&self, layout: Layout) -> Allocated {
        self.note(self.0.allocate_zeroed(layout))
    }

    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: every block is `A`'s, so the caller's promises hold for `A`.
        unsafe { self.0.deallocate(block, layout) }
    }

    unsafe fn grow(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
        // SAFETY: every block is `A`'s, so the caller's promises hold for `A`.
        self.note(unsafe { self.0.grow(block, old, new) })
    }

    unsafe fn grow_zeroed(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
        // SAFETY: every block is `A`'s, so the caller's promises hold for `A`.
        self.note(unsafe { self.0.grow_zeroed(block, old, new) })
    }

    unsafe fn shrink(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
        // SAFETY: every block is `A`'s, so the caller's promises hold for `A`.
        self.note(unsafe { self.0.shrink(block, old, new) })
    }
}
