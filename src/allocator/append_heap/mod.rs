//! An allocator for vectors that grow: which blocks go where.

#[cfg(all(target_os = "linux", not(miri)))]
mod mapped;
mod small;

use core::alloc::Layout;
use core::ptr::NonNull;

use allocator_api2::alloc::{Allocator, Global};

#[cfg(all(target_os = "linux", not(miri)))]
use self::mapped::Mapped as Large;
use self::small::Small;
use super::{Allocated, ConstAllocator, relocate};
#[cfg(not(all(target_os = "linux", not(miri))))]
use allocator_api2::alloc::Global as Large;

/// An allocator that makes Go's many small growth steps cheap. The capacities stay exactly Go's.
///
/// - Blocks up to 128 KiB come from the global allocator and are recycled through per-thread lists.
///   A bounded number of them have room to spare, so that most steps happen in place.
/// - On Linux, larger blocks are mappings that grow without copying, and use huge pages from 8 MiB.
///   Elsewhere, or when the kernel declines, they come from the global allocator.
/// - So does any block aligned to more than 64 bytes, or to more than 2 KiB if it is large.
///
/// A thread keeps less than 64 MiB for reuse and returns it when it exits. A block may be freed on
/// any thread.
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

/// The most that a [`Large`] block may be aligned to: half of the smallest page.
const LARGE_ALIGN: usize = 2048;

/// The allocator that serves a layout.
///
/// **Home invariant.** Each home reports exactly the size asked for. Only that one layout then fits
/// a block, so the layout always leads back to the block's home.
#[derive(Clone, Copy, PartialEq)]
enum Home {
    Small,
    Large,
    Global,
}

impl Home {
    #[inline(always)]
    fn of(layout: Layout) -> Self {
        match (layout.size(), layout.align()) {
            (1..=small::LARGEST, ..=small::MOST_ALIGNED) => Self::Small,
            (size, ..=LARGE_ALIGN) if size > small::LARGEST => Self::Large,
            _ => Self::Global,
        }
    }

    /// The home that can resize a block from `old` to `new` by itself, if one can.
    #[inline(always)]
    fn shared(old: Layout, new: Layout) -> Option<Self> {
        Some(Self::of(new)).filter(|&home| home == Self::of(old) && old.align() == new.align())
    }
}

macro_rules! at_home {
    ($home:expr, $($call:tt)+) => {
        match $home {
            Home::Small => Small.$($call)+,
            Home::Large => Large.$($call)+,
            Home::Global => Global.$($call)+,
        }
    };
}

// SAFETY: by the home invariant each block goes back to the allocator that made it, and all three
// accept their blocks on any thread.
unsafe impl Allocator for AppendHeap {
    #[inline]
    fn allocate(&self, layout: Layout) -> Allocated {
        at_home!(Home::of(layout), allocate(layout))
    }

    fn allocate_zeroed(&self, layout: Layout) -> Allocated {
        at_home!(Home::of(layout), allocate_zeroed(layout))
    }

    #[inline]
    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller's promise and the home invariant.
        unsafe { at_home!(Home::of(layout), deallocate(block, layout)) }
    }

    #[inline]
    unsafe fn grow(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
        // SAFETY: the caller's promise and the home invariant.
        unsafe {
            match Home::shared(old, new) {
                Some(home) => at_home!(home, grow(block, old, new)),
                None => move_home(block, old, new),
            }
        }
    }

    unsafe fn grow_zeroed(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
        // SAFETY: the caller's promise; the grown block has `new.size()` bytes.
        unsafe {
            let grown = self.grow(block, old, new)?;
            grown.cast::<u8>().add(old.size()).write_bytes(0, new.size() - old.size());
            Ok(grown)
        }
    }

    unsafe fn shrink(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
        // SAFETY: the caller's promise and the home invariant.
        unsafe {
            match Home::shared(old, new) {
                Some(home) => at_home!(home, shrink(block, old, new)),
                None => move_home(block, old, new),
            }
        }
    }
}

/// Out of line, so that growth in place stays short.
///
/// # Safety
/// `block` is a live block of [`AppendHeap`] that `old` fits.
#[inline(never)]
unsafe fn move_home(block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
    // SAFETY: the caller's promise.
    unsafe { relocate(&AppendHeap, block, old, new) }
}

#[inline(always)]
fn exactly(block: NonNull<u8>, layout: Layout) -> NonNull<[u8]> {
    NonNull::slice_from_raw_parts(block, layout.size())
}
