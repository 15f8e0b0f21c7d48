//! Blocks that grow step by step, in mappings of their own on Linux.
//!
//! Page faults are most of the cost of filling a block, so freed mappings are kept. One table has
//! every mapping and how much of it is used. Whatever is not, be it a freed mapping or the room behind
//! a live block, counts against one cap and can be taken back at any time.

use core::alloc::Layout;
use core::ptr::NonNull;
use std::alloc::System;
use std::sync::MutexGuard;

use allocator_api2::alloc::AllocError;

use super::pages::{Pages, huge_page_size, is_resident, page_size};
use crate::system::lock::static_lock;
use crate::system::{SystemVec, this_thread};

/// Every mapping starts on a multiple of this, and so serves any alignment up to it.
const SMALLEST_PAGE: usize = 4096;
const MAX_UNUSED_BYTES: usize = 40 << 20;

/// A mapping has at most this much room behind its block.
const MAX_HEADROOM: usize = 4 << 20;

/// A block gets a mapping only while there are fewer than one for each so many of its bytes, and
/// fewer than the most. Long-lived small blocks thus never shut out large ones.
const BYTES_PER_MAPPING: usize = 128;
const MAX_MAPPINGS: usize = 1024;

/// Among many blocks that come and go, the global allocator reuses memory better than mappings can.
/// So only this many may be *busy*: live, and resized within the last so many requests. Blocks
/// that glibc would map too do not count.
const MAX_BUSY: usize = 16;
const BUSY_REQUESTS: u64 = 4096;
const NEVER_BUSY_BYTES: usize = 32 << 20;

/// No block between these sizes leaves the global allocator. Freeing one teaches glibc to keep as
/// much in every thread's arena (the dynamic threshold of mallopt(3)), and resizing it does not.
const STAYS_GLOBAL_FROM: usize = 128 << 10;
const STAYS_GLOBAL_BELOW: usize = 32 << 20;
/// Above them a block has one more chance: up to here is one of Go's steps.
const LARGEST_MOVED: usize = 40 << 20;

struct Mapping {
    pages: Pages,
    /// The size of the block at its start, in whole pages. 0 if there is none.
    used: usize,
    /// The request that last changed it, and that request's thread.
    request: u64,
    thread: u64,
}

/// The mapping that changed last comes last.
struct Table {
    mappings: SystemVec<Mapping>,
    requests: u64,
    /// Whether a large block is being copied. Each is in memory twice meanwhile, so they take turns.
    is_copying: bool,
}

static_lock!(
    TABLE: Table = Table { mappings: SystemVec::new_in(System), requests: 0, is_copying: false },
    in_child: |table: &mut Table| table.is_copying = false
);

fn is_mappable(layout: Layout) -> bool {
    layout.size() > super::small::LARGEST && layout.align() <= SMALLEST_PAGE
}

/// Doubling and rounding up to a size class stays within this.
fn is_growth_step(old: Layout, new: Layout) -> bool {
    old.size() < new.size() && new.size() - old.size() <= old.size() + old.size() / 4
}

fn round_up_to_pages(bytes: usize) -> usize {
    (bytes + page_size() - 1) & !(page_size() - 1)
}

/// What to ask the kernel for, so that the next few steps need no call. Linux aligns a mapping of
/// whole huge pages, which then moves without being broken up.
fn with_headroom(used: usize, huge_page: Option<usize>) -> usize {
    let len = used.saturating_add(used.saturating_mul(3).min(MAX_HEADROOM));
    huge_page.map(|huge| len - len % huge).filter(|&whole| whole >= used).unwrap_or(len)
}

/// The size from which a growing block gets huge pages. A partly used one is all resident, and from
/// four of them on that wastes a quarter at most. While their size is unknown, no block gets them.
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
        // A leap is a reservation, which may never be filled.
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

    /// The table and the block's place in it, if it is mapped.
    #[inline]
    fn find(block: NonNull<u8>, layout: Layout) -> Option<(MutexGuard<'static, Self>, usize)> {
        let table = (is_mappable(layout) && block.addr().get().is_multiple_of(SMALLEST_PAGE))
            .then(|| TABLE.lock())?;
        let index = table.index_of(block)?;
        debug_assert_eq!(table.mappings[index].used, round_up_to_pages(layout.size()));
        Some((table, index))
    }

    /// Notes how much of a mapping is used now, and moves it to the end.
    fn set_used(&mut self, index: usize, used: usize) -> NonNull<u8> {
        let mapping = &mut self.mappings[index];
        (mapping.used, mapping.request, mapping.thread) = (used, self.requests, this_thread());
        let start = mapping.pages.start();
        if index + 1 != self.mappings.len() {
            self.mappings[index..].rotate_left(1);
        }
        start
    }

    /// Gives back unused pages, the longest idle first, until at most `max_unused` bytes are kept.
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

    /// Makes a mapping hold `used` bytes, unless the kernel declines.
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

    /// A mapping without a block: a freed one, best this thread's and the longest; or else the room
    /// behind a live block; or else a new one.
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

    /// A mapping for one more block, unless there are too many.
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

/// A mapping for a block that is not mapped and grows to `new`, if it has earned one. `move_to` is
/// then called with it, to copy and free the block.
pub(super) fn try_map(
    block: NonNull<u8>,
    old: Layout,
    new: Layout,
    move_to: impl FnOnce(NonNull<u8>),
) -> Option<NonNull<u8>> {
    if !is_mappable(new) || !is_growth_step(old, new) {
        return None;
    }
    // Copying a block makes all of it resident, so a large one must be that already.
    let is_filled = || is_resident(block.as_ptr().wrapping_add(old.size() - old.size() / 8));
    let is_large = match old.size() {
        ..STAYS_GLOBAL_FROM => false,
        STAYS_GLOBAL_BELOW..=LARGEST_MOVED if is_filled() => true,
        _ => return None,
    };
    // Waiting for the lock could cost more than the mapping saves, so only a last chance does.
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

/// `None` if the block is not mapped, and an error if it is and cannot stay so at the new size.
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
    /// Those of x86-64, and of arm64 with pages of 16 and 64 KiB.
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
