//! Adapters between std's `Allocator` trait and allocator-api2's, which have the same methods and
//! contract.
//!
//! The feature `std-allocator` only adds these adapters, and does not change which trait `GoVec`
//! takes. Cargo turns a feature on for a whole build, so such a change would break the other crates
//! in the build.

use core::alloc::Layout;
use core::ptr::NonNull;

use allocator_api2::alloc as api2;

use super::ConstAllocator;

/// An allocator that implements std's `Allocator`, in the form that a [`GoVec`](crate::GoVec) takes.
///
/// ```
/// # #![cfg_attr(std_allocator_is_unstable, feature(allocator_api))]
/// use govec::{GoVec, allocator::FromStd, policy::Go1_22};
///
/// let mut bytes = GoVec::<u8, Go1_22, _>::new_in(FromStd(std::alloc::System));
/// bytes.push(1);
/// assert_eq!(bytes.capacity(), 8);
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct FromStd<A>(pub A);

impl ConstAllocator for FromStd<alloc::alloc::Global> {
    const NEW: Self = Self(alloc::alloc::Global);
}

#[cfg(feature = "std")]
impl ConstAllocator for FromStd<std::alloc::System> {
    const NEW: Self = Self(std::alloc::System);
}

/// Implements the methods of one `Allocator` trait by calling those of the other trait, `$inner`,
/// on `$allocator`.
macro_rules! forward {
    ($self:ident => $allocator:expr, $inner:path, $error:path) => {
        forward!(@allocate allocate allocate_zeroed: $self => $allocator, $inner, $error);
        forward!(@resize grow grow_zeroed shrink: $self => $allocator, $inner, $error);

        #[inline]
        unsafe fn deallocate(&$self, block: NonNull<u8>, layout: Layout) {
            // SAFETY: the caller's promise, which is the same under both traits.
            unsafe { <_ as $inner>::deallocate($allocator, block, layout) }
        }
    };
    (@allocate $($method:ident)+: $self:ident => $allocator:expr, $inner:path, $error:path) => {$(
        #[inline]
        fn $method(&$self, layout: Layout) -> Result<NonNull<[u8]>, $error> {
            <_ as $inner>::$method($allocator, layout).map_err(|_| $error)
        }
    )+};
    (@resize $($method:ident)+: $self:ident => $allocator:expr, $inner:path, $error:path) => {$(
        #[inline]
        unsafe fn $method(&$self, block: NonNull<u8>, old: Layout, new: Layout) -> Result<NonNull<[u8]>, $error> {
            // SAFETY: the caller's promise, which is the same under both traits.
            unsafe { <_ as $inner>::$method($allocator, block, old, new) }.map_err(|_| $error)
        }
    )+};
}

// SAFETY: every block is `A`'s. std does not promise that a clone can free the original's blocks, and
// `GoVec` never asks one to.
unsafe impl<A: core::alloc::Allocator> api2::Allocator for FromStd<A> {
    forward!(self => &self.0, core::alloc::Allocator, api2::AllocError);
}

// SAFETY: `AppendHeap`'s home invariant, as for allocator-api2's trait. std also demands that no
// method unwinds. The only code of the program that they run is the global allocator, which must
// not unwind either.
#[cfg(feature = "append-heap")]
unsafe impl core::alloc::Allocator for super::AppendHeap {
    forward!(self => self, api2::Allocator, core::alloc::AllocError);
}
