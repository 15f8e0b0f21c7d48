//! On Linux, a block that grows step by step gets a memory mapping of its own. `mremap` can then
//! enlarge the block without copying it.
//!
//! Page faults are most of the cost of filling a block, so a mapping is kept for reuse after its
//! block is freed. One table lists every mapping and how much of it is in use. The unused pages,
//! whether in a freed mapping or behind a live block, share one limit, and can be unmapped at any
//! time.

use core::alloc::Layout;
use core::ptr::NonNull;
use std::alloc::System;
use std::sync::MutexGuard;

use allocator_api2::alloc::AllocError;

use super::pages::{Pages, huge_page_size, is_resident, page_size};
use super::sizes::{LARGEST_SMALL, SMALLEST_PAGE};
use crate::system::lock::static_lock;
use crate::system::{SystemVec, this_thread};

/// The limit on the unused pages of all mappings together.
const MAX_UNUSED_BYTES: usize = 40 << 20;

/// When a mapping is enlarged, it gets at most this many bytes more than its block needs.
const MAX_HEADROOM: usize = 4 << 20;

/// A block of `n` bytes gets a mapping only while fewer than `n / BYTES_PER_MAPPING` blocks, and
/// fewer than [`MAX_MAPPINGS`], are mapped. Small blocks reach their limit first, so long-lived
/// small blocks never take the mappings that large blocks need.
const BYTES_PER_MAPPING: usize = 128;
const MAX_MAPPINGS: usize = 1024;

/// When many blocks come and go, the global allocator reuses memory better than mappings can. So no
/// block gets a mapping while this many mappings are *busy*. A mapping is busy if its block is live
/// and was mapped or resized within the last [`BUSY_REQUESTS`] requests for a mapping.
const MAX_BUSY: usize = 16;
const BUSY_REQUESTS: u64 = 4096;
/// A block of this size or more never counts as busy, because glibc would map it too.
const NEVER_BUSY_BYTES: usize = 32 << 20;

/// A block from this size up to [`STAYS_GLOBAL_BELOW`] is never moved out of the global allocator.
/// The move would free it, and glibc reacts to such a free by keeping that much memory in every
/// thread's arena (the dynamic threshold of mallopt(3)). Resizing the block has no such effect.
const STAYS_GLOBAL_FROM: usize = 128 << 10;
const STAYS_GLOBAL_BELOW: usize = 32 << 20;
/// A block from [`STAYS_GLOBAL_BELOW`] up to this size has a last chance to move to a mapping. The
/// range is as wide as one of Go's growth steps, so that a growing block lands in it.
const LARGEST_MOVED: usize = 40 << 20;

struct Mapping {
    pages: Pages,
    /// The size of the block at the start of the mapping, rounded up to whole pages. 0 if the
    /// mapping is free.
    used: usize,
    /// The value of [`Table::requests`] when the block was last mapped, resized or freed.
    request: u64,
    /// The thread that did that.
    thread: u64,
}

/// All mappings of the process.
struct Table {
    /// In the order of their last change, the most recent last.
    mappings: SystemVec<Mapping>,
    /// How often a block has asked for a mapping. This is the clock that tells which mappings are
    /// busy.
    requests: u64,
    /// Whether a large block is being copied into a mapping. A block is in memory twice during the
    /// copy, so only one large block may move at a time.
    is_copying: bool,
}

static_lock!(
    TABLE: Table = Table { mappings: SystemVec::new_in(System), requests: 0, is_copying: false },
    in_child: |table: &mut Table| table.is_copying = false
);

fn is_mappable(layout: Layout) -> bool {
    layout.size() > LARGEST_SMALL && layout.align() <= SMALLEST_PAGE
}

/// Whether the block grows to at most 2.25 times its size. That covers doubling and then rounding
/// up to one of Go's size classes.
fn is_growth_step(old: Layout, new: Layout) -> bool {
    old.size() < new.size() && new.size() - old.size() <= old.size() + old.size() / 4
}

fn round_up_to_pages(bytes: usize) -> usize {
    (bytes + page_size() - 1) & !(page_size() - 1)
}

/// The length to map for a block of `used` bytes. It has room to spare, so that the next few
/// growths need no system call. If possible it is a whole number of huge pages: Linux aligns such a
/// mapping, and can then move it without splitting its huge pages.
fn with_headroom(used: usize, huge_page: Option<usize>) -> usize {
    let len = used.saturating_add(used.saturating_mul(3).min(MAX_HEADROOM));
    huge_page.map(|huge| len - len % huge).filter(|&whole| whole >= used).unwrap_or(len)
}

/// The size from which a growing block gets huge pages: four of them. A huge page is resident even
/// if little of it is used, and from four on that wastes at most a quarter of the block's size. If
/// the size of a huge page is unknown, no block gets any.
fn huge_page_threshold(huge_page: Option<usize>) -> usize {
    huge_page.map_or(usize::MAX, |huge| huge.saturating_mul(4))
}

impl Mapping {
    fn unused(&self) -> usize {
        debug_assert!(self.used <= self.pages.len());
        self.pages.len() - self.used
    }

    fn advise_huge_pages(&mut self, old: Layout, new: Layout) {
        let huge_page_threshold = huge_page_threshold(huge_page_size());
        // Growth by more than a step is a reservation. The program may never fill it, so it gets no
        // huge pages.
        if new.size() > old.size().max(huge_page_threshold) {
            self.pages.advise_huge(is_growth_step(old, new) && old.size() >= huge_page_threshold);
        }
    }
}

impl Table {
    #[inline]
    fn index_of(&self, block: NonNull<u8>) -> Option<usize> {
        self.mappings.iter().rposition(|mapping| mapping.pages.start() == block)
    }

    /// The locked table and the index of the block's mapping, or `None` if the block is not mapped.
    #[inline]
    fn find(block: NonNull<u8>, layout: Layout) -> Option<(MutexGuard<'static, Self>, usize)> {
        let table = (is_mappable(layout) && block.addr().get().is_multiple_of(SMALLEST_PAGE))
            .then(|| TABLE.lock())?;
        let index = table.index_of(block)?;
        debug_assert_eq!(table.mappings[index].used, round_up_to_pages(layout.size()));
        Some((table, index))
    }

    /// Records how much of a mapping is used now, and moves it to the end of the table. Returns its
    /// start.
    fn set_used(&mut self, index: usize, used: usize) -> NonNull<u8> {
        let mapping = &mut self.mappings[index];
        (mapping.used, mapping.request, mapping.thread) = (used, self.requests, this_thread());
        let start = mapping.pages.start();
        if index + 1 != self.mappings.len() {
            self.mappings[index..].rotate_left(1);
        }
        start
    }

    /// Unmaps unused pages until at most `max_unused` bytes of them are left. It begins with the
    /// mappings that have been idle longest.
    fn trim_to(&mut self, max_unused: usize) {
        let mut excess =
            self.mappings.iter().map(Mapping::unused).sum::<usize>().saturating_sub(max_unused);
        if excess != 0 {
            for mapping in &mut self.mappings {
                let cut = excess.min(mapping.unused());
                mapping.pages.truncate(mapping.pages.len() - cut);
                excess -= cut;
            }
            self.mappings.retain(|mapping| mapping.pages.len() != 0);
        }
    }

    /// Makes a mapping hold a block of `used` bytes, and returns its start. `None` if the kernel
    /// refuses to enlarge it.
    fn fit(&mut self, index: usize, used: usize) -> Option<NonNull<u8>> {
        let mapping = &mut self.mappings[index];
        let may_add_unused = used < mapping.used || used > mapping.pages.len();
        if used > mapping.pages.len()
            && !mapping.pages.extend_to(with_headroom(used, huge_page_size()))
        {
            return None;
        }
        let start = self.set_used(index, used);
        if may_add_unused {
            self.trim_to(MAX_UNUSED_BYTES);
        }
        Some(start)
    }

    /// The index of a mapping that has no block. The first choice is a freed mapping, preferably
    /// one that this thread freed, and then the longest. The second is to split off the unused
    /// pages behind a live block, if they hold `used` bytes. The last is to map new pages.
    fn find_or_map_free(&mut self, used: usize) -> Option<usize> {
        let thread = this_thread();
        let candidates = self
            .mappings
            .iter()
            .enumerate()
            .filter(|(_, mapping)| mapping.used == 0 || mapping.unused() >= used);
        let best = candidates.max_by_key(|(_, mapping)| {
            (mapping.used == 0, mapping.thread == thread, mapping.unused())
        });
        let best = best.map(|(index, mapping)| (index, mapping.used));
        if let Some((index, 0)) = best {
            return Some(index);
        }
        self.mappings.try_reserve(1).ok()?;
        let pages = match best {
            Some((index, used)) => self.mappings[index].pages.split_off(used),
            None => Pages::map(used)?,
        };
        self.mappings.push(Mapping { pages, used: 0, request: self.requests, thread });
        Some(self.mappings.len() - 1)
    }

    /// The start of a mapping for one more block. `None` if too many blocks are mapped or busy, or
    /// if the kernel refuses.
    fn add(&mut self, old: Layout, new: Layout) -> Option<NonNull<u8>> {
        self.requests += 1;
        let live = || self.mappings.iter().rev().filter(|mapping| mapping.used != 0);
        let recent = live().take_while(|mapping| self.requests - mapping.request < BUSY_REQUESTS);
        let mut busy = recent.filter(|mapping| mapping.used < NEVER_BUSY_BYTES);
        let max_live = (new.size() / BYTES_PER_MAPPING).min(MAX_MAPPINGS);
        if busy.nth(MAX_BUSY - 1).is_some() || live().nth(max_live - 1).is_some() {
            return None;
        }
        let index = self.find_or_map_free(round_up_to_pages(new.size()))?;
        self.mappings[index].advise_huge_pages(old, new);
        self.fit(index, round_up_to_pages(new.size()))
    }
}

/// Moves a block of the global allocator that is growing to `new` into a mapping, if the limits
/// above allow that. `move_to` gets the start of the mapping, and must copy the block there and
/// free it.
pub(super) fn try_map(
    block: NonNull<u8>,
    old: Layout,
    new: Layout,
    move_to: impl FnOnce(NonNull<u8>),
) -> Option<NonNull<u8>> {
    if !is_mappable(new) || !is_growth_step(old, new) {
        return None;
    }
    // Copying would make the whole block resident. So a large block moves only if it is resident
    // already, judging by one page near its end.
    let is_filled = || is_resident(block.as_ptr().wrapping_add(old.size() - old.size() / 8));
    let is_large = match old.size() {
        ..STAYS_GLOBAL_FROM => false,
        STAYS_GLOBAL_BELOW..=LARGEST_MOVED if is_filled() => true,
        _ => return None,
    };
    // Waiting for the lock could cost more than the mapping saves. So a block waits only if this
    // growth is its last chance to get a mapping.
    let mut table = if new.size() < STAYS_GLOBAL_FROM { TABLE.try_lock()? } else { TABLE.lock() };
    if is_large && table.is_copying {
        return None;
    }
    let mapping = table.add(old, new)?;
    table.is_copying |= is_large;
    drop(table);
    move_to(mapping);
    if is_large {
        TABLE.lock().is_copying = false;
    }
    Some(mapping)
}

/// Resizes a mapped block, and returns its new start. `None` if the block is not mapped. An error
/// if it cannot stay mapped at the new size, and then it is unchanged.
pub(super) fn resize(
    block: NonNull<u8>,
    old: Layout,
    new: Layout,
) -> Option<Result<NonNull<u8>, AllocError>> {
    let (mut table, index) = Table::find(block, old)?;
    if !is_mappable(new) {
        return Some(Err(AllocError));
    }
    let used = round_up_to_pages(new.size());
    table.mappings[index].advise_huge_pages(old, new);
    // If the kernel refuses, unmap all unused pages and ask again, this time without headroom.
    let resized = table.fit(index, used).or_else(|| {
        table.trim_to(0);
        let index = table.index_of(block)?;
        table.mappings[index].pages.extend_to(used).then(|| table.set_used(index, used))
    });
    Some(resized.ok_or(AllocError))
}

/// Frees the block if it is mapped, and returns whether it was.
pub(super) fn release(block: NonNull<u8>, layout: Layout) -> bool {
    Table::find(block, layout).map(|(mut table, index)| table.fit(index, 0)).is_some()
}

/// Unmaps all unused pages, and frees the table's own memory if no mapping is left.
pub(super) fn trim() {
    let mut table = TABLE.lock();
    table.trim_to(0);
    if table.mappings.is_empty() {
        table.mappings = SystemVec::new_in(System);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: usize = 1 << 20;
    /// The sizes of a huge page on x86-64, and on arm64 with base pages of 16 and 64 KiB.
    const HUGE_PAGES: [usize; 3] = [2 * MIB, 32 * MIB, 512 * MIB];

    #[test]
    fn a_partly_used_huge_page_wastes_a_quarter_at_most() {
        for huge in HUGE_PAGES {
            let used = huge_page_threshold(Some(huge)) + 1;
            assert!(used.next_multiple_of(huge) - used <= used / 4, "{huge}");
        }
    }

    #[test]
    fn headroom_holds_the_block_whatever_the_huge_page() {
        for huge in HUGE_PAGES.map(Some).into_iter().chain([None]) {
            for used in (1..20_000).map(|pages| pages << 16) {
                assert!((used..=used + MAX_HEADROOM).contains(&with_headroom(used, huge)));
            }
        }
        assert_eq!(with_headroom(3 * MIB, Some(2 * MIB)), 6 * MIB);
    }
}
