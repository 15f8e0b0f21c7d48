//! Moving a block by a copy.

use core::alloc::Layout;
use core::mem::MaybeUninit;
use core::ptr::NonNull;

use allocator_api2::alloc::{AllocError, Allocator};

pub(crate) type Allocated = Result<NonNull<[u8]>, AllocError>;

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
pub(super) unsafe fn copy_short(from: NonNull<u8>, to: NonNull<u8>, count: usize) {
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
