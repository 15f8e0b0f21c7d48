//! Small blocks of the global allocator, recycled through per-thread lists. They have no header: a
//! block's class follows from its layout.

use core::alloc::Layout;
use core::cell::Cell;
use core::ptr::NonNull;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

use allocator_api2::alloc::{AllocError, Allocator, Global};

/// Go's first three steps fit this, and in glibc it takes no more room than `Vec`'s first 32 bytes.
const SMALLEST: usize = 40;
pub(super) const LARGEST: usize = 2048;
const STEP: usize = 8;

/// What any thread may keep, and what one may keep by borrowing from [`POOL`].
const BASE_ALLOWANCE: usize = 8 << 10;
const MAX_ALLOWANCE: usize = 1 << 20;
static POOL: AtomicUsize = AtomicUsize::new(8 << 20);

type Link = Option<NonNull<u8>>;

/// **List invariant.** A list owns its blocks, which are the global allocator's with the layout of
/// the list's class. The first word of each links to the next.
struct FreeLists {
    heads: [Cell<Link>; LARGEST / STEP + 1],
    /// What the thread may keep. It is 0 until it next allocates, or for good once it is ending.
    allowance: Cell<usize>,
    /// The allowance less what is kept.
    room: Cell<usize>,
    is_ending: Cell<bool>,
}

std::thread_local! {
    // Without a destructor this is quick to reach, and stays readable to the thread's very end.
    static LISTS: FreeLists = const {
        let heads = [const { Cell::new(None) }; LARGEST / STEP + 1];
        FreeLists { heads, allowance: Cell::new(0), room: Cell::new(0), is_ending: Cell::new(false) }
    };
}

/// The size of a small block.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Class(usize);

impl Class {
    #[inline(always)]
    pub(super) fn of(layout: Layout) -> Option<Self> {
        let is_small = (1..=LARGEST).contains(&layout.size()) && layout.align() <= STEP;
        is_small.then(|| Self((layout.size().max(SMALLEST) + STEP - 1) & !(STEP - 1)))
    }

    #[inline(always)]
    fn layout(self) -> Layout {
        debug_assert!((SMALLEST..=LARGEST).contains(&self.0) && self.0.is_multiple_of(STEP));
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

    /// # Safety
    /// `block` is a block of this class that nothing will use again.
    #[inline(always)]
    pub(super) unsafe fn release(self, block: NonNull<u8>) {
        let block = with_full_provenance(block);
        LISTS.with(|lists| {
            if lists.room.get() >= self.0 || lists.raise_allowance() {
                lists.room.set(lists.room.get() - self.0);
                // SAFETY: the block is ours now, and has room and alignment for the link.
                unsafe {
                    block.cast::<Link>().write(lists.heads[self.0 / STEP].replace(Some(block)))
                };
            } else {
                // SAFETY: the caller's promise.
                unsafe { Global.deallocate(block, self.layout()) };
            }
        });
    }
}

/// A pointer that may reach all of a block. The owner's may be good only for the size that it asked
/// for, as a `Box`'s is under Stacked Borrows.
#[inline(always)]
pub(super) fn with_full_provenance(block: NonNull<u8>) -> NonNull<u8> {
    // SAFETY: the address is that of a pointer that is not null.
    unsafe { NonNull::new_unchecked(core::ptr::with_exposed_provenance_mut(block.addr().get())) }
}

impl FreeLists {
    /// Doubles the allowance, if it may. If not, the thread is freeing more than it reuses, and
    /// keeps nothing: a few stray blocks could stop the global allocator from shrinking its heap.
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

/// Frees all that this thread keeps.
pub(super) fn flush() {
    LISTS.with(|lists| {
        for class in (SMALLEST..=LARGEST).step_by(STEP).map(Class) {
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

/// Frees what this thread keeps, and keeps no more.
pub(super) fn close() {
    LISTS.with(|lists| lists.is_ending.set(true));
    flush();
}
