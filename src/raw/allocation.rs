//! The allocator's calls for which no policy is asked: an exact first block, shrinking and freeing.

use core::alloc::Layout;
use core::convert::Infallible;
use core::{mem, ptr};

use allocator_api2::alloc::Allocator;

use super::block::RawBlock;
use super::element::Element;
use super::notice::Notice;
use super::tell::tell;
use crate::TryReserveError::{self, CapacityOverflow};
use crate::allocator::Allocated;
use crate::policy::fits_a_block;
#[cfg(feature = "stats")]
use {super::tell::Resizing, crate::policy::Cause};

impl RawBlock {
    /// Allocates a first block of exactly `capacity` slots. Neither that nor the element's size is 0.
    #[inline]
    pub(super) fn allocate(
        element: &'static Element,
        capacity: usize,
        is_zeroed: bool,
        allocator: &impl Allocator,
    ) -> Self {
        if !fits_a_block(capacity, element.size) {
            CapacityOverflow.raise();
        }
        // SAFETY: the test above.
        let layout = unsafe { element.array(capacity) };
        let block =
            if is_zeroed { allocator.allocate_zeroed(layout) } else { allocator.allocate(layout) };
        let Ok(first) = Self::from_result::<Infallible>(block, layout, capacity);
        first
    }

    /// Lowers the capacity to `capacity`, if that is lower. At 0 the block becomes `empty`.
    ///
    /// # Safety
    /// The block invariant holds for `element` and `allocator`.
    pub(super) unsafe fn shrink(
        &mut self,
        element: &'static Element,
        len: usize,
        capacity: usize,
        empty: Self,
        allocator: &impl Allocator,
    ) {
        debug_assert!(len <= capacity);
        if capacity >= self.capacity() {
            return;
        }
        // SAFETY: the caller upholds the block invariant.
        let old = unsafe { element.array(self.capacity()) };
        #[cfg(feature = "stats")]
        let resizing = Resizing::begin(element, *self);
        if capacity == 0 {
            // `self` is emptied first. If `deallocate` unwinds, the buffer's drop must not free the
            // block again.
            let start = mem::replace(self, empty).start;
            #[cfg(feature = "stats")]
            resizing.end(self, len, Cause::Exact);
            // SAFETY: by the block invariant `old` fits the block, and nothing refers to the block now.
            return unsafe { allocator.deallocate(start, old) };
        }
        // SAFETY: by the block invariant `old` fits the block, and `new` is smaller, so it is valid too.
        let Ok(shrunk) = unsafe {
            let new = element.array(capacity);
            Self::from_result::<Infallible>(allocator.shrink(self.start, old, new), new, capacity)
        };
        *self = shrunk;
        #[cfg(feature = "stats")]
        resizing.end(self, len, Cause::Exact);
    }

    /// # Safety
    /// The block invariant holds, and nothing uses the block afterwards.
    // In a watched build it is out of line, so that the vector's `drop` stays small enough to be inlined
    // on unwinding paths. A call of `drop` would take the vector's address, and force its fields into
    // memory.
    #[cfg_attr(feature = "stats", inline(never))]
    #[cfg_attr(not(feature = "stats"), inline)]
    pub(super) unsafe fn free(self, element: &'static Element, allocator: &impl Allocator) {
        if self.capacity() != 0 {
            tell!(element, self, Notice::Released);
            // SAFETY: by the block invariant the block is live, is ours, and the layout fits it.
            unsafe { allocator.deallocate(self.start, element.array(self.capacity())) };
        }
    }

    /// Turns the allocator's answer into a block. `layout` is the request, for `capacity` elements.
    #[inline(always)]
    pub(super) fn from_result<E: Failure>(
        block: Allocated,
        layout: Layout,
        capacity: usize,
    ) -> Result<Self, E> {
        let Ok(block) = block else { return Err(E::of(TryReserveError::AllocError { layout })) };
        debug_assert!(
            block.as_ptr().len() >= layout.size()
                && block.as_ptr() as *mut u8 as usize & (layout.align() - 1) == 0
        );
        Ok(Self::new(block.cast(), capacity))
    }
}

/// The error type of an allocator call, which decides whether a failure is returned or raised.
pub(super) trait Failure {
    fn of(error: TryReserveError) -> Self;
}

/// `try_reserve` returns the error.
impl Failure for TryReserveError {
    #[inline(always)]
    fn of(error: TryReserveError) -> Self {
        error
    }
}

/// Every other method panics or aborts. With this error type the `Result` is no larger than a
/// [`RawBlock`], and is returned in registers.
impl Failure for Infallible {
    #[inline(always)]
    fn of(error: TryReserveError) -> Self {
        error.raise()
    }
}

/// Returns `allocator` at an address outside the vector, if it is zero-sized.
///
/// Passing any address inside the vector to a call that is not inlined, even the address of a
/// zero-sized field, would make a push loop keep the length in memory.
#[inline(always)]
pub(super) fn detached<A>(allocator: &A) -> &A {
    if const { size_of::<A>() == 0 } {
        // SAFETY: a reference to a zero-sized value is valid at any aligned address. It stands for the
        // allocator that was passed, and has the same lifetime. No second `A` is made or dropped.
        unsafe { &*const { ptr::dangling() } }
    } else {
        allocator
    }
}
