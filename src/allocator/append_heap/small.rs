//! Blocks of up to 128 KiB, from the global allocator, recycled through per-thread lists.
//!
//! A *roomy* block is up to 32 times the request, so that a vector grows inside it. Giving one to
//! every vector would multiply the memory of a program that has many, so they are rationed. Once the
//! ration is used up, blocks are *tight*: the request rounded to 16 bytes.

use core::alloc::Layout;
use core::cell::Cell;
use core::ptr::NonNull;
use core::sync::atomic::AtomicIsize;
use core::sync::atomic::Ordering::Relaxed;

use allocator_api2::alloc::{AllocError, Allocator, Global};

use super::{Allocated, exactly};

pub(super) const LARGEST: usize = 128 << 10;
pub(super) const MOST_ALIGNED: usize = 64;

/// The sizes of roomy blocks. Each has a list, whose index is its place here.
const ROOMS: [usize; 3] = [256, 4 << 10, LARGEST];
/// For each of those sizes, how many more bytes may exist in the whole process. All the smallest
/// fit one list: freeing them among tight ones makes glibc consolidate its bins again and again.
static RATIONS: [AtomicIsize; ROOMS.len()] =
    [AtomicIsize::new(1 << 20), AtomicIsize::new(4 << 20), AtomicIsize::new(4 << 20)];

const TIGHT_STEP: usize = 16;
/// Larger tight blocks have no list: the global allocator can often resize them in place.
const LARGEST_LISTED: usize = 1024;
const LIST_COUNT: usize = ROOMS.len() + LARGEST_LISTED / TIGHT_STEP;
const UNLISTED: u16 = u16::MAX;

/// What one list may hold: 4.5 MiB of roomy blocks and 8 MiB of tight ones in all.
const ROOMY_LIST_BYTES: usize = 3 << 19;
const TIGHT_LIST_BYTES: usize = 128 << 10;

/// **Header invariant.** A header lies just before each block. The block starts `align` bytes into
/// an allocation of the global allocator that has the layout [`outer`](Self::outer). Every block of
/// one list has the same header.
#[derive(Clone, Copy)]
struct Header {
    room: u32,
    align: u16,
    list: u16,
}

impl Header {
    #[inline]
    fn roomy(size: usize) -> Self {
        let list = ROOMS.iter().filter(|&&room| room < size).count();
        Self { room: ROOMS[list] as u32, align: MOST_ALIGNED as u16, list: list as u16 }
    }

    #[inline]
    fn tight(layout: Layout) -> Self {
        let room = layout.size().next_multiple_of(TIGHT_STEP);
        let align = layout.align().max(TIGHT_STEP);
        let is_listed = room <= LARGEST_LISTED && align == TIGHT_STEP;
        let list = if is_listed { (ROOMS.len() - 1 + room / TIGHT_STEP) as u16 } else { UNLISTED };
        Self { room: room as u32, align: align as u16, list }
    }

    /// # Safety
    /// `block` is a block of this module.
    #[inline]
    unsafe fn of(block: NonNull<u8>) -> Self {
        // SAFETY: the header invariant.
        unsafe { block.cast::<Self>().sub(1).read() }
    }

    #[inline]
    fn outer(self) -> Layout {
        let align = usize::from(self.align);
        // SAFETY: `align` is a power of two, and the size is far below the limit.
        unsafe { Layout::from_size_align_unchecked(align + self.room as usize, align) }
    }

    #[inline]
    fn ration(self) -> Option<&'static AtomicIsize> {
        RATIONS.get(usize::from(self.list))
    }

    /// Makes a block of `outer`.
    ///
    /// # Safety
    /// `outer` is an unused allocation of the global allocator with the layout `self.outer()`.
    unsafe fn stamp(self, outer: NonNull<[u8]>) -> NonNull<u8> {
        // SAFETY: the first `align` bytes, at least 16, have room for a header at their end.
        unsafe {
            let block = outer.cast::<u8>().add(self.align.into());
            block.cast::<Self>().sub(1).write(self);
            block
        }
    }

    fn create(self) -> Result<NonNull<u8>, AllocError> {
        let outer = Global.allocate(self.outer())?;
        if let Some(ration) = self.ration() {
            ration.fetch_sub(self.room as isize, Relaxed);
        }
        // SAFETY: just allocated with that layout.
        Ok(unsafe { self.stamp(outer) })
    }
}

/// Returns a block to the global allocator.
///
/// # Safety
/// `block` is a block of this module that nothing will use again.
unsafe fn destroy(block: NonNull<u8>) {
    // SAFETY: the caller's promise.
    let header = unsafe { Header::of(block) };
    if let Some(ration) = header.ration() {
        ration.fetch_add(header.room as isize, Relaxed);
    }
    // SAFETY: the header invariant.
    unsafe { Global.deallocate(block.sub(header.align.into()), header.outer()) }
}

type Link = Option<NonNull<u8>>;

/// **List invariant.** A list owns its blocks, and the first word of each links to the next.
struct List {
    first: Cell<Link>,
    bytes: Cell<usize>,
}

struct Lists {
    lists: [List; LIST_COUNT],
    /// Each thread may have one roomy block of each size beyond the ration, so that none starves.
    has_had_room: [Cell<bool>; ROOMS.len()],
}

std::thread_local! {
    static LISTS: Lists = const {
        Lists {
            lists: [const { List { first: Cell::new(None), bytes: Cell::new(0) } }; LIST_COUNT],
            has_had_room: [const { Cell::new(false) }; ROOMS.len()],
        }
    };
}

impl List {
    #[inline]
    fn pop(&self) -> Link {
        let block = self.first.get()?;
        // SAFETY: the list invariant.
        let (next, header) = unsafe { (block.cast::<Link>().read(), Header::of(block)) };
        self.first.set(next);
        self.bytes.set(self.bytes.get() - header.outer().size());
        Some(block)
    }
}

impl Drop for List {
    fn drop(&mut self) {
        while let Some(block) = self.pop() {
            // SAFETY: by the list invariant the block was ours alone.
            unsafe { destroy(block) };
        }
    }
}

/// A block with this header from the thread's list. There are no lists during thread teardown.
#[inline]
fn recycled(header: Header) -> Link {
    LISTS.try_with(|own| own.lists.get(usize::from(header.list))?.pop()).ok()?
}

#[inline]
fn roomy_block(size: usize) -> Link {
    let header = Header::roomy(size);
    recycled(header).or_else(|| new_roomy_block(header))
}

fn new_roomy_block(header: Header) -> Link {
    let is_first = LISTS.try_with(|own| !own.has_had_room[usize::from(header.list)].replace(true));
    // Threads that race here overdraw by one block each at most.
    let is_allowed = is_first == Ok(true) || header.ration()?.load(Relaxed) > 0;
    is_allowed.then(|| header.create().ok())?
}

fn tight_block(layout: Layout) -> Result<NonNull<u8>, AllocError> {
    let header = Header::tight(layout);
    recycled(header).map_or_else(|| header.create(), Ok)
}

/// Moves the contents of `block` to one for `layout`: `roomy` if given, or else a tight one.
///
/// # Safety
/// `block` is a live block of this module, and it and `layout` both have at least `kept` bytes.
/// `roomy` is unused and holds `layout`.
unsafe fn resize(block: NonNull<u8>, kept: usize, layout: Layout, roomy: Link) -> Allocated {
    // SAFETY: the caller's promise.
    let (old, new) = (unsafe { Header::of(block) }, Header::tight(layout));
    if roomy.is_none() && old.list == UNLISTED && new.list == UNLISTED && old.align == new.align {
        // SAFETY: the header invariant. Equal alignments keep the contents at the same offset.
        unsafe {
            let outer = block.sub(old.align.into());
            let outer = alloc::alloc::realloc(outer.as_ptr(), old.outer(), new.outer().size());
            let outer = exactly(NonNull::new(outer).ok_or(AllocError)?, new.outer());
            return Ok(exactly(new.stamp(outer), layout));
        }
    }
    let moved = roomy.map_or_else(|| tight_block(layout), Ok)?;
    // SAFETY: two live blocks are disjoint, and both have `kept` bytes.
    unsafe {
        block.copy_to_nonoverlapping(moved, kept);
        release(block);
    }
    Ok(exactly(moved, layout))
}

/// Puts a block on this thread's list, or destroys it if there is no list with room.
///
/// # Safety
/// `block` is a block of this module that nothing will use again.
#[inline]
unsafe fn release(block: NonNull<u8>) {
    // SAFETY: the caller's promise.
    let header = unsafe { Header::of(block) };
    let limit = if header.ration().is_some() { ROOMY_LIST_BYTES } else { TIGHT_LIST_BYTES };
    let listed = LISTS.try_with(|own| {
        let list = own.lists.get(usize::from(header.list))?;
        let bytes =
            Some(list.bytes.get() + header.outer().size()).filter(|&bytes| bytes <= limit)?;
        // SAFETY: the block is ours now, and has at least 16 aligned bytes for the link.
        unsafe { block.cast::<Link>().write(list.first.replace(Some(block))) };
        list.bytes.set(bytes);
        Some(())
    });
    if listed != Ok(Some(())) {
        // SAFETY: the caller's promise.
        unsafe { destroy(block) };
    }
}

/// Serves sizes from 1 to [`LARGEST`] at alignments up to [`MOST_ALIGNED`], and resizes at one
/// alignment only.
pub(super) struct Small;

// SAFETY: for those layouts, each block has the room and alignment that its header says, and is
// either handed out or on one list, never both.
unsafe impl Allocator for Small {
    #[inline]
    fn allocate(&self, layout: Layout) -> Allocated {
        let block = roomy_block(layout.size()).map_or_else(|| tight_block(layout), Ok)?;
        Ok(exactly(block, layout))
    }

    #[inline]
    unsafe fn deallocate(&self, block: NonNull<u8>, _: Layout) {
        // SAFETY: the caller's promise.
        unsafe { release(block) }
    }

    #[inline]
    unsafe fn grow(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
        // SAFETY: the caller's promise.
        unsafe {
            if new.size() <= Header::of(block).room as usize {
                return Ok(exactly(block, new));
            }
            resize(block, old.size(), new, roomy_block(new.size()))
        }
    }

    /// Whoever shrinks wants the memory back, so the result is always tight.
    unsafe fn shrink(&self, block: NonNull<u8>, _: Layout, new: Layout) -> Allocated {
        // SAFETY: the caller's promise.
        unsafe {
            if Header::tight(new).room == Header::of(block).room {
                return Ok(exactly(block, new));
            }
            resize(block, new.size(), new, None)
        }
    }
}
