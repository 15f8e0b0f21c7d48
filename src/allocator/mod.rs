//! Where a vector's memory comes from. No allocator changes its capacities.
//!
//! Any [`Allocator`] of allocator-api2 0.2 works through the `_in` constructors. A
//! [`ConstAllocator`] also works through `new`, `collect`, [`govec!`](crate::govec) and the rest.

mod always_move;
#[cfg(feature = "append-heap")]
mod append_heap;
#[cfg(std_allocator)]
mod std_trait;

use core::alloc::Layout;
use core::any::TypeId;
use core::mem::MaybeUninit;
use core::ptr::NonNull;

use allocator_api2::alloc::AllocError;
#[cfg(feature = "std")]
pub use allocator_api2::alloc::System;
pub use allocator_api2::alloc::{Allocator, Global};

pub use self::always_move::AlwaysMove;
#[cfg(feature = "append-heap")]
pub use self::append_heap::AppendHeap;
#[cfg(std_allocator)]
#[cfg_attr(docsrs, doc(cfg(feature = "std-allocator")))]
pub use self::std_trait::FromStd;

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
impl ConstAllocator for System {
    const NEW: Self = System;
}

pub(crate) type Allocated = Result<NonNull<[u8]>, AllocError>;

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
        if typeid::of::<A>() == TypeId::of::<AppendHeap>() {
            return append_heap::is_surely_global(block, bytes);
        }
        false
    }
}

/// Resizes a block by allocating another, copying and freeing. On failure the old block stays.
///
/// # Safety
/// `block` is a live block of `allocator` that `old` fits.
#[inline(always)]
pub(crate) unsafe fn relocate<A: Allocator>(
    allocator: &A,
    block: NonNull<u8>,
    old: Layout,
    new: Layout,
) -> Allocated {
    let Ok(moved) = allocator.allocate(new) else { return Err(AllocError) };
    let (old_size, new_size) = (old.size(), new.size());
    // SAFETY: both blocks are live, so they are disjoint, and each holds the smaller size.
    unsafe {
        copy_short(block, moved.cast(), if old_size < new_size { old_size } else { new_size });
        allocator.deallocate(block, old);
    }
    Ok(moved)
}

/// Copies `count` bytes, and up to 128 mostly without calling `memcpy`. Go's first growths copy so
/// few bytes that the call would be much of their cost.
///
/// # Safety
/// As for `copy_to_nonoverlapping`.
#[inline(always)]
unsafe fn copy_short(from: NonNull<u8>, to: NonNull<u8>, count: usize) {
    /// Copies the first `N` and the last `N` bytes, which are all of them if `count` is in `N..=2 *
    /// N`.
    #[inline(always)]
    unsafe fn copy_both_ends<const N: usize>(from: NonNull<u8>, to: NonNull<u8>, count: usize) {
        let (from, to) = (from.as_ptr(), to.as_ptr());
        // SAFETY: `N <= count`, so both ranges lie inside both blocks.
        unsafe {
            *(to as *mut MaybeUninit<[u8; N]>) = *(from as *const _);
            *(to.add(count - N) as *mut MaybeUninit<[u8; N]>) = *(from.add(count - N) as *const _);
        }
    }
    // SAFETY: the caller promises `count` bytes at both pointers, without overlap. Each arm has `N
    // <= count`.
    unsafe {
        match count {
            8..16 => copy_both_ends::<8>(from, to, count),
            16..32 => copy_both_ends::<16>(from, to, count),
            32..=64 => copy_both_ends::<32>(from, to, count),
            65..=128 => copy_both_ends::<64>(from, to, count),
            _ => from.copy_to_nonoverlapping(to, count),
        }
    }
}
