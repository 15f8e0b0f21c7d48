//! Small blocks come from the global allocator, and each thread keeps freed ones in free lists for
//! reuse. A block needs no header, because its size class follows from its layout.

use core::alloc::Layout;
use core::cell::Cell;
use core::ptr::NonNull;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

use allocator_api2::alloc::{AllocError, Allocator, Global};

use super::sizes::LARGEST_SMALL;
use crate::allocator::relocate::copy_short;

/// The smallest size class. Go's first three growths (8, 16 and 32 bytes) fit in it, and in glibc
/// it takes no more memory than the 32 bytes that a `Vec<u64>` starts with.
const SMALLEST: usize = 40;
/// The distance between size classes, and the alignment of every small block.
const STEP: usize = 8;

/// The bytes of freed blocks that every thread may keep.
const BASE_ALLOWANCE: usize = 8 << 10;
/// The most that a thread may keep by borrowing from [`POOL`].
const MAX_ALLOWANCE: usize = 1 << 20;
/// The bytes of allowance that are left for threads to borrow.
static POOL: AtomicUsize = AtomicUsize::new(8 << 20);

type Link = Option<NonNull<u8>>;

/// One thread's free lists, one for each size class.
///
/// **List invariant.** A list owns its blocks. Each was allocated by the global allocator with the
/// layout of the list's class, and its first word points to the next block.
struct FreeLists {
    heads: [Cell<Link>; LARGEST_SMALL / STEP + 1],
    /// How many bytes the thread may keep. It is 0 at first and after a [`flush`], until the thread
    /// next allocates. Once the thread is ending, it stays 0.
    allowance: Cell<usize>,
    /// The allowance minus the bytes that are in the lists.
    room: Cell<usize>,
    is_ending: Cell<bool>,
}

std::thread_local! {
    // This has no destructor, which makes it quick to reach and usable until the thread's very end.
    static LISTS: FreeLists = const {
        let heads = [const { Cell::new(None) }; LARGEST_SMALL / STEP + 1];
        FreeLists { heads, allowance: Cell::new(0), room: Cell::new(0), is_ending: Cell::new(false) }
    };
}

/// A size class: the bytes that are really allocated for a small block.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Class(usize);

impl Class {
    #[inline(always)]
    pub(super) fn of(layout: Layout) -> Option<Self> {
        let is_small = (1..=LARGEST_SMALL).contains(&layout.size()) && layout.align() <= STEP;
        is_small.then(|| Self((layout.size().max(SMALLEST) + STEP - 1) & !(STEP - 1)))
    }

    #[inline(always)]
    fn layout(self) -> Layout {
        debug_assert!((SMALLEST..=LARGEST_SMALL).contains(&self.0) && self.0.is_multiple_of(STEP));
        // SAFETY: the alignment is a power of two, and the size is small.
        unsafe { Layout::from_size_align_unchecked(self.0, STEP) }
    }

    #[inline(always)]
    fn pop(self, lists: &FreeLists) -> Link {
        let head = &lists.heads[self.0 / STEP];
        let block = head.get()?;
        // SAFETY: the list invariant.
        head.set(unsafe { block.cast::<Link>().read() });
        lists.room.set(lists.room.get() + self.0);
        debug_assert!(lists.room.get() <= lists.allowance.get());
        Some(block)
    }

    /// A block from this thread's free list, if the list has one.
    #[inline(always)]
    pub(super) fn reuse(self) -> Link {
        LISTS.with(|lists| self.pop(lists))
    }

    /// A block from the global allocator. Its provenance is exposed for [`with_full_provenance`].
    pub(super) fn allocate_new(self) -> Result<NonNull<u8>, AllocError> {
        let block = Global.allocate(self.layout())?.cast::<u8>();
        block.as_ptr().expose_provenance();
        Ok(block)
    }

    /// Enlarges `block` to the class `to`, in place or by moving it to a block from this thread's list.
    /// `None` if that list is empty or `to` is smaller, and then `block` is unchanged.
    ///
    /// # Safety
    /// `block` is a live block of this class, which nothing will use again if there is a result.
    #[inline(always)]
    pub(super) unsafe fn grow_in_lists(self, block: NonNull<u8>, to: Self) -> Link {
        let block = with_full_provenance(block);
        if to.0 <= self.0 {
            return (to == self).then_some(block);
        }
        let moved = to.reuse()?;
        // SAFETY: two live blocks are disjoint, and each has at least the bytes of this class. The
        // larger one has just left the lists, so they have room for the smaller.
        unsafe {
            copy_short(block, moved, self.0);
            LISTS.with(|lists| self.push(lists, block));
        }
        Some(moved)
    }

    /// # Safety
    /// `block` is a block of this class that nothing will use again, and the lists have room for it.
    #[inline(always)]
    unsafe fn push(self, lists: &FreeLists, block: NonNull<u8>) {
        lists.room.set(lists.room.get() - self.0);
        // SAFETY: the caller has given the block up, and every class is large and aligned enough for a
        // link.
        unsafe { block.cast::<Link>().write(lists.heads[self.0 / STEP].replace(Some(block))) };
    }

    /// # Safety
    /// `block` is a block of this class that nothing will use again.
    #[inline(always)]
    pub(super) unsafe fn release(self, block: NonNull<u8>) {
        let block = with_full_provenance(block);
        // SAFETY: the caller gives up a block of this class, which the global allocator made with this
        // layout. It is kept only if there is room.
        LISTS.with(|lists| unsafe {
            if lists.room.get() >= self.0 || lists.raise_allowance() {
                self.push(lists, block);
            } else {
                Global.deallocate(block, self.layout());
            }
        });
    }
}

/// A pointer to `block` that may access all the bytes of its size class. The owner's pointer may be
/// valid only for the size that it asked for, as a `Box`'s is under Stacked Borrows.
#[inline(always)]
fn with_full_provenance(block: NonNull<u8>) -> NonNull<u8> {
    // SAFETY: the address comes from a `NonNull`.
    unsafe { NonNull::new_unchecked(core::ptr::with_exposed_provenance_mut(block.addr().get())) }
}

impl FreeLists {
    /// Doubles the allowance if the limits permit, and returns whether it did. Otherwise the thread
    /// is freeing more than it reuses, so its lists are emptied: a few stray blocks could stop the
    /// global allocator from shrinking its heap.
    #[inline(never)]
    fn raise_allowance(&self) -> bool {
        let more = self.allowance.get();
        if more == 0 {
            return false;
        }
        if more < MAX_ALLOWANCE
            && POOL.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(more)).is_ok()
        {
            self.allowance.set(2 * more);
            self.room.set(self.room.get() + more);
            return true;
        }
        flush();
        false
    }
}

/// Lets this thread keep freed blocks, unless it does already or is ending. `arrange_close` must see to
/// it that [`close`] runs when the thread ends, or return false, and then the thread keeps nothing.
#[inline]
pub(super) fn open(arrange_close: impl FnOnce() -> bool) {
    LISTS.with(|lists| {
        if lists.allowance.get() == 0 && !lists.is_ending.get() && arrange_close() {
            lists.allowance.set(BASE_ALLOWANCE);
            lists.room.set(BASE_ALLOWANCE);
        }
    });
}

/// Frees all blocks in this thread's lists, and gives its borrowed allowance back to [`POOL`].
pub(super) fn flush() {
    LISTS.with(|lists| {
        for class in (SMALLEST..=LARGEST_SMALL).step_by(STEP).map(Class) {
            while let Some(block) = class.pop(lists) {
                // SAFETY: the list invariant.
                unsafe { Global.deallocate(block, class.layout()) };
            }
        }
        debug_assert_eq!(lists.room.get(), lists.allowance.get());
        POOL.fetch_add(lists.allowance.take().saturating_sub(BASE_ALLOWANCE), Relaxed);
        lists.room.set(0);
    });
}

/// Frees all blocks in this thread's lists, and stops it from ever keeping more.
pub(super) fn close() {
    LISTS.with(|lists| lists.is_ending.set(true));
    flush();
}
