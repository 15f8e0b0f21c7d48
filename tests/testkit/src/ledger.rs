//! An allocator that checks every call against a ledger of its blocks. On request it also behaves in
//! ways that are legal but unusual.

use std::alloc::Layout;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ptr::NonNull;

use arbitrary::Arbitrary;
use govec::allocator::{Allocator, AlwaysMove, AppendHeap, ConstAllocator, Global};
use govec::allocator_api2::alloc::AllocError;

use crate::faults::{self, Site, require};

type Allocated = Result<NonNull<[u8]>, AllocError>;

/// The allocator from which the [`Ledger`] gets its blocks.
#[derive(Arbitrary, Clone, Copy, Debug, Default)]
pub enum Source {
    #[default]
    Global,
    AppendHeap,
    AlwaysMove,
}

/// How the [`Ledger`] allocator behaves.
#[derive(Arbitrary, Clone, Copy, Debug, Default)]
pub struct Habits {
    pub source: Source,
    /// Every `grow` and `shrink` moves the block.
    pub relocates: bool,
    /// Every block is 100 bytes longer than asked.
    pub grants_extra: bool,
}

thread_local! {
    static HABITS: Cell<Habits> = Cell::default();
    /// The layout that each live block was asked for with.
    static BLOCKS: RefCell<HashMap<NonNull<u8>, Layout>> = RefCell::default();
    static CALLS: Cell<usize> = const { Cell::new(0) };
}

/// Requests above this are refused, so that no test depends on what the machine would grant.
const MAX_BYTES: usize = 1 << 30;

/// The checking allocator. Its state is per thread. A fault at [`Site::Allocator`] hits `allocate`,
/// `grow` and `shrink`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ledger;

impl ConstAllocator for Ledger {
    const NEW: Self = Self;
}

impl Ledger {
    /// Frees whatever was leaked, and starts afresh.
    pub fn reset(habits: Habits) {
        for (block, layout) in BLOCKS.take() {
            // SAFETY: the ledger holds exactly the live blocks, made under the current habits.
            unsafe { source().deallocate(block, granted(layout)) };
        }
        HABITS.set(habits);
        CALLS.set(0);
        faults::set_refusals_are_returned(false);
    }

    pub fn calls() -> usize {
        CALLS.get()
    }

    pub fn live_blocks() -> usize {
        BLOCKS.with_borrow(HashMap::len)
    }

    /// The layout that the block at `start` was asked for with.
    pub fn layout_at<T>(start: *const T) -> Option<Layout> {
        BLOCKS.with_borrow(|blocks| blocks.get(&NonNull::new(start.cast_mut().cast())?).copied())
    }
}

fn source() -> &'static dyn Allocator {
    match HABITS.get().source {
        Source::Global => &Global,
        // AppendHeap exposes provenance, which would keep the model out of Miri's strict mode.
        Source::AppendHeap if cfg!(miri) => &Global,
        Source::AppendHeap => &AppendHeap,
        Source::AlwaysMove => &AlwaysMove(Global),
    }
}

/// The layout that is really allocated for a request.
fn granted(asked: Layout) -> Layout {
    let extra = if HABITS.get().grants_extra { 100 } else { 0 };
    Layout::from_size_align(asked.size() + extra, asked.align()).unwrap()
}

/// Counts a request, and fails it if a fault is due or it is too large.
fn check_request(layout: Layout) -> Result<(), AllocError> {
    CALLS.set(CALLS.get() + 1);
    match Site::Allocator.is_due() {
        true => Err(faults::refuse()),
        false if layout.size() > MAX_BYTES => Err(AllocError),
        false => Ok(()),
    }
}

fn register(block: NonNull<[u8]>, asked: Layout) -> NonNull<[u8]> {
    BLOCKS.with_borrow_mut(|blocks| blocks.insert(block.cast(), asked));
    block
}

/// Removes a block from the ledger. If it was there with this layout, returns the pointer that was
/// first handed out. The caller's pointer will not do: after being in a `Box` it has no provenance for
/// the extra bytes, which Miri checks.
fn unregister(block: NonNull<u8>, layout: Layout) -> Option<NonNull<u8>> {
    let entry = BLOCKS.with_borrow_mut(|blocks| blocks.remove_entry(&block));
    let whole = entry.filter(|entry| entry.1 == layout).map(|entry| entry.0);
    require(whole.is_some(), "a block came back twice, or with another layout");
    whole
}

fn resize(block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
    check_request(new)?;
    let Some(block) = unregister(block, old) else { faults::fail() };
    let (from, to) = (granted(old), granted(new));
    // SAFETY: the ledger had the block, made by `source` with the layout `from`.
    let resized = unsafe {
        if HABITS.get().relocates {
            let moved = source().allocate(to).unwrap();
            block.copy_to_nonoverlapping(moved.cast(), old.size().min(new.size()));
            block.write_bytes(0xDD, old.size());
            source().deallocate(block, from);
            moved
        } else if new.size() > old.size() {
            source().grow(block, from, to).unwrap()
        } else {
            source().shrink(block, from, to).unwrap()
        }
    };
    Ok(register(resized, new))
}

// SAFETY: every block is `source`'s and at least as large as asked.
unsafe impl Allocator for Ledger {
    fn allocate(&self, layout: Layout) -> Allocated {
        check_request(layout)?;
        let block = source().allocate(granted(layout))?;
        // SAFETY: the block has at least this many bytes. The junk exposes any code that relies on
        // zeroes.
        unsafe { block.cast::<u8>().write_bytes(0xAA, layout.size().min(4096)) };
        Ok(register(block, layout))
    }

    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        CALLS.set(CALLS.get() + 1);
        if let Some(block) = unregister(block, layout) {
            // SAFETY: the ledger had the block, made by `source` with this layout.
            unsafe { source().deallocate(block, granted(layout)) };
        }
    }

    unsafe fn grow(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
        require(new.size() > old.size(), "`grow` was not to a larger size");
        resize(block, old, new)
    }

    unsafe fn shrink(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
        require(new.size() < old.size(), "`shrink` was not to a smaller size");
        resize(block, old, new)
    }
}
