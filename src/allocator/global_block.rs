//! Which blocks std's types can own.

use core::any::TypeId;
use core::ptr::NonNull;

use allocator_api2::alloc::Global;

/// Whether `A` is the global allocator, so that std's `Vec` and `Box` can own its blocks. The
/// compiler reduces this to a constant.
#[inline]
pub(crate) fn is_global<A>() -> bool {
    typeid::of::<A>() == TypeId::of::<Global>()
}

/// Whether a block of `A` that has at least `bytes` is surely a *global block*: one that the global
/// allocator made with the layout that `A` was asked for. std's `Vec` can own such a block, and `A` can
/// own whatever the global allocator enlarges it to.
#[inline(always)]
#[cfg_attr(not(feature = "append-heap"), expect(unused_variables))]
pub(crate) fn is_global_block<A>(block: NonNull<u8>, bytes: usize) -> bool {
    is_global::<A>() || {
        #[cfg(feature = "append-heap")]
        if typeid::of::<A>() == TypeId::of::<super::AppendHeap>() {
            return super::append_heap::is_surely_global(block, bytes);
        }
        false
    }
}
