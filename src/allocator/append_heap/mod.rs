//! `AppendHeap`, an allocator for vectors that grow. This file decides whether a block belongs to
//! `small`, to `mapped` or to the global allocator.

mod ending;
#[cfg(all(target_os = "linux", not(miri)))]
mod mapped;
#[cfg(all(target_os = "linux", not(miri)))]
mod pages;
mod sizes;
mod small;
#[cfg(not(all(target_os = "linux", not(miri))))]
mod unmapped;

use core::alloc::Layout;
use core::ptr::NonNull;

use allocator_api2::alloc::{AllocError, Allocator, Global};

use self::sizes::{LARGEST_SMALL, SMALLEST_PAGE};
use self::small::Class;
#[cfg(not(all(target_os = "linux", not(miri))))]
use self::unmapped as mapped;
use super::{Allocated, ConstAllocator, relocate};

/// Whether every call is passed on to the global allocator, as it is under a sanitizer. A sanitizer
/// sees only the global allocator's blocks, so it would miss a use after free of a recycled block,
/// and the pointers that are stored in a mapping. This crate's own tests keep the real
/// `AppendHeap`, in order to find faults in it.
const USES_ONLY_GLOBAL: bool = cfg!(all(sanitized, not(feature = "internal-tests")));

/// An allocator that makes Go's many small growth steps cheap. The capacities stay exactly Go's.
///
/// - Blocks up to 2 KiB come from the global allocator and are recycled through per-thread lists.
/// - On Linux, a larger block that grows step by step moves to a mapping, where it goes on growing
///   without a copy, and on huge pages once it fills four of them (8 MiB on x86-64).
///   A global allocator that counts its calls does not see these blocks.
/// - Every other block is left to the global allocator: large reservations, large zeroed blocks,
///   and growing blocks too while 16 others are growing in mappings. A block that has reached
///   128 KiB in the global allocator stays there until it has 32 MiB.
///
/// For reuse, it keeps up to 40 MiB of unused mapped pages in the whole process. Each thread also
/// keeps up to 1 MiB of freed small blocks until it ends, but what threads keep beyond 8 KiB each
/// is limited to 8 MiB in total. [`trim`](Self::trim) releases this memory. A block may be freed on
/// any thread.
///
/// The child of a `fork` may go on using it. A shared library that uses it stays loaded until every
/// thread that allocated from it has ended, and then gives all its memory back.
///
/// std's `Vec` can write only into a block of the global allocator, which a small or mapped block is
/// not. There, chains of adapters and small `Copy` structs are appended one element at a time. As on
/// any allocator but `Global`, a vector of zeroes gets untouched pages only if its elements are
/// primitives.
///
/// In a build with a sanitizer that watches the heap, such as cargo-fuzz makes, every block comes
/// straight from the global allocator. The sanitizer then reports just what it would without
/// `AppendHeap`.
///
/// ```
/// use govec::{GoVec, allocator::AppendHeap, policy::Go1_22};
///
/// let mut numbers = GoVec::<u64, Go1_22, AppendHeap>::new();
/// for number in 0..513 {
///     numbers.push(number);
/// }
/// assert_eq!(numbers.capacity(), 848);
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct AppendHeap;

impl ConstAllocator for AppendHeap {
    const NEW: Self = Self;
}

impl AppendHeap {
    /// Releases all mapped pages that no block uses, and the freed small blocks that the calling
    /// thread keeps.
    ///
    /// `AppendHeap` does this by itself, and tries again, before it lets an allocation fail.
    #[cold]
    pub fn trim() {
        small::flush();
        mapped::trim();
    }
}

/// Runs `request`. If that fails, releases the memory that is kept for reuse, and runs it once
/// more.
#[inline(always)]
fn retry_after_trim<T>(request: impl Fn() -> Result<T, AllocError>) -> Result<T, AllocError> {
    request().or_else(|_| {
        AppendHeap::trim();
        request()
    })
}

/// The size class of a block with this layout, if it is one of the small blocks that are recycled.
#[inline(always)]
fn class_of(layout: Layout) -> Option<Class> {
    if USES_ONLY_GLOBAL { None } else { Class::of(layout) }
}

/// Whether a block is too large for `small`, and at an address where no mapping can start.
#[inline(always)]
pub(super) fn is_surely_global(block: NonNull<u8>, bytes: usize) -> bool {
    bytes > LARGEST_SMALL && !block.addr().get().is_multiple_of(SMALLEST_PAGE)
}

#[inline(always)]
fn with_size_of(block: NonNull<u8>, layout: Layout) -> NonNull<[u8]> {
    NonNull::slice_from_raw_parts(block, layout.size())
}

// SAFETY: **Home invariant.** A block belongs to `small` if its layout has a size class, to `mapped`
// if the table of mappings has its address, and otherwise to the global allocator, with exactly that
// layout. Each block is returned with the size that was asked for, so no other layout fits it. All
// three can free a block on any thread.
unsafe impl Allocator for AppendHeap {
    #[inline(always)]
    fn allocate(&self, layout: Layout) -> Allocated {
        match class_of(layout) {
            Some(class) => {
                Ok(with_size_of(class.reuse().map_or_else(|| allocate_small(class), Ok)?, layout))
            }
            None => allocate_large(layout),
        }
    }

    fn allocate_zeroed(&self, layout: Layout) -> Allocated {
        if class_of(layout).is_none() {
            return retry_after_trim(|| Global.allocate_zeroed(layout));
        }
        // SAFETY: the new block has this many bytes.
        self.allocate(layout)
            .inspect(|block| unsafe { block.cast::<u8>().write_bytes(0, layout.size()) })
    }

    #[inline(always)]
    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller gives up a live block that `layout` fits. By the home invariant, the
        // layout tells whether it is small.
        unsafe {
            match class_of(layout) {
                Some(class) => class.release(block),
                None => free_large(block, layout),
            }
        }
    }

    #[inline(always)]
    unsafe fn grow(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
        // SAFETY: the caller passes a live block that `old` fits. By the home invariant, its layout
        // tells its size class.
        unsafe {
            if let (Some(from), Some(to)) = (class_of(old), class_of(new))
                && let Some(resized) = from.grow_in_lists(block, to)
            {
                return Ok(with_size_of(resized, new));
            }
            resize_slowly(block, old, new)
        }
    }

    unsafe fn shrink(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
        // SAFETY: the caller passes a live block that `old` fits. Our `grow` also works for a
        // smaller `new`.
        unsafe { self.grow(block, old, new) }
    }
}

/// The slow path for a small block, when this thread has none of the class to reuse.
#[inline(never)]
fn allocate_small(class: Class) -> Result<NonNull<u8>, AllocError> {
    small::open(ending::close_with_thread);
    retry_after_trim(|| class.allocate_new())
}

#[inline(never)]
fn allocate_large(layout: Layout) -> Allocated {
    retry_after_trim(|| Global.allocate(layout))
}

/// # Safety
/// `block` is a live block of [`AppendHeap`] that `layout` fits, and is not small.
#[inline(never)]
unsafe fn free_large(block: NonNull<u8>, layout: Layout) {
    if !mapped::release(block, layout) {
        // SAFETY: the block is neither small nor mapped, so by the home invariant the global allocator
        // made it with this layout.
        unsafe { Global.deallocate(block, layout) }
    }
}

/// Resizes a block when this thread's free lists are not enough for that.
///
/// # Safety
/// `block` is a live block of [`AppendHeap`] that `old` fits.
#[inline(never)]
unsafe fn resize_slowly(block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
    let is_mapped = match mapped::resize(block, old, new) {
        Some(Ok(resized)) => return Ok(with_size_of(resized, new)),
        found => found.is_some(),
    };
    // SAFETY: the caller passes a live block that `old` fits, and by the home invariant it is the
    // global allocator's if it is neither small nor mapped. A new mapping is larger than the block,
    // and does not overlap it.
    unsafe {
        let move_to = |mapping| {
            block.copy_to_nonoverlapping(mapping, old.size());
            AppendHeap.deallocate(block, old);
        };
        if !is_mapped
            && !USES_ONLY_GLOBAL
            && let Some(moved) = mapped::try_map(block, old, new, move_to)
        {
            Ok(with_size_of(moved, new))
        } else if is_mapped || class_of(old).or(class_of(new)).is_some() {
            relocate(&AppendHeap, block, old, new)
        } else if new.size() < old.size() {
            retry_after_trim(|| Global.shrink(block, old, new))
        } else {
            retry_after_trim(|| Global.grow(block, old, new))
        }
    }
}
