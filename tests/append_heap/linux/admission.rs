//! Which blocks get a memory mapping of their own, and which of those get huge pages.

use std::alloc::Layout;
use std::fs;

use govec::allocator::{Allocator, AppendHeap};

use super::{is_alone, page_size, stepped};
use crate::heap_bytes::heap_bytes;
use crate::{KIB, MIB, SEVENS, Words, assert_intact, words};

/// Calls `make`, and returns whether the vector's block is a mapping, with the vector. A block is
/// taken to be mapped if the global allocator's bytes rose by less than half of its size.
fn is_mapped(make: impl FnOnce() -> Words) -> (bool, Words) {
    let (before, words) = (heap_bytes(), make());
    (heap_bytes() - before < 4 * words.capacity() as isize, words)
}

/// Makes a block of `from` bytes, of which only the first `filled` are resident, and grows it to
/// `to` bytes.
fn regrown(from: usize, filled: usize, to: usize) -> Words {
    let mut words = Words::with_capacity(from / 8);
    words.resize(from / 8, SEVENS);
    words.truncate(filled / 8);
    let spare = words.spare_capacity_mut().as_mut_ptr_range();
    let first = spare.start.map_addr(|address| address.next_multiple_of(page_size()));
    let len = spare.end.addr().saturating_sub(first.addr()) / page_size() * page_size();
    // SAFETY: these whole pages lie in the spare capacity, whose contents nothing needs.
    assert_eq!(unsafe { libc::madvise(first.cast(), len, libc::MADV_DONTNEED) }, 0);
    words.reserve_exact((to - filled) / 8);
    assert_intact(&words);
    words
}

#[test]
#[cfg_attr(sanitized, ignore = "a sanitizer's own memory would swamp the figures")]
fn only_growth_by_steps_earns_a_mapping() {
    if !is_alone("linux::admission::only_growth_by_steps_earns_a_mapping") {
        return;
    }
    drop(words(MIB));
    for (from, filled, to, expected) in [
        (32 * KIB, 0, 72 * KIB, true),
        (32 * KIB, 0, 73 * KIB, false),
        (127 * KIB, 0, 160 * KIB, true),
        (128 * KIB, 128 * KIB, 160 * KIB, false),
        (31 * MIB, 31 * MIB, 33 * MIB, false),
        (32 * MIB, 28 * MIB - 8 * KIB, 33 * MIB, false),
        (32 * MIB, 28 * MIB + 8 * KIB, 33 * MIB, true),
        (40 * MIB, 40 * MIB, 41 * MIB, true),
        (41 * MIB, 41 * MIB, 42 * MIB, false),
    ] {
        assert_eq!(is_mapped(|| regrown(from, filled, to)).0, expected, "{from} {filled} {to}");
    }
    assert!(!is_mapped(|| Words::with_capacity(MIB)).0 && !is_mapped(|| govec::govec![0; MIB]).0);
}

#[test]
#[cfg_attr(sanitized, ignore = "a sanitizer's own memory would swamp the figures")]
fn a_block_that_is_small_or_does_not_grow_earns_none() {
    if !is_alone("linux::admission::a_block_that_is_small_or_does_not_grow_earns_none") {
        return;
    }
    drop(words(MIB));
    for (from, to, expected) in [(1024, 2048, false), (1024, 2064, true), (4096, 4096, false)] {
        // The per-thread free lists take only blocks that are aligned to at most 8, so this block
        // bypasses them.
        let [old, new] = [from, to].map(|size| Layout::from_size_align(size, 16).unwrap());
        let before = heap_bytes();
        // SAFETY: the block is live and has the layout given, and does not get smaller.
        unsafe {
            let block = AppendHeap.allocate(old).unwrap().cast();
            let block = AppendHeap.grow(block, old, new).unwrap().cast();
            assert_eq!(heap_bytes() == before, expected, "{from} {to}");
            AppendHeap.deallocate(block, new);
        }
    }
}

#[test]
#[cfg_attr(sanitized, ignore = "a sanitizer's own memory would swamp the figures")]
fn sixteen_blocks_are_busy_for_4096_requests() {
    if !is_alone("linux::admission::sixteen_blocks_are_busy_for_4096_requests") {
        return;
    }
    let request = || is_mapped(|| regrown(64 * KIB, 0, 128 * KIB));
    let mut kept = Vec::with_capacity(100);
    // A block of 32 MiB or more never counts as busy, so this block is not among the sixteen.
    kept.push(stepped(32 * MIB));
    // A mapped block counts as busy for 4096 requests, and no block is mapped while sixteen are
    // busy. In the second round, each request ends the busy time of one block of the first round,
    // which makes room for the new block.
    for round in 0..2 {
        for count in 0..16 {
            let (is_mapped, words) = request();
            assert!(is_mapped, "{round} {count}");
            kept.push(words);
        }
        assert_eq!((0..5000).position(|_| request().0), Some(4096 - 16), "{round}");
    }
}

#[test]
#[cfg_attr(sanitized, ignore = "a sanitizer's own memory would swamp the figures")]
fn the_more_blocks_are_mapped_the_larger_one_must_be() {
    if !is_alone("linux::admission::the_more_blocks_are_mapped_the_larger_one_must_be") {
        return;
    }
    let _kept = [(); 17].map(|()| stepped(32 * MIB));
    for (bytes, expected) in [(17 * 128, false), (18 * 128, true)] {
        let mut words = Words::with_capacity(2064 / 8);
        let before = heap_bytes();
        words.reserve_exact(bytes / 8);
        assert_eq!(heap_bytes() < before, expected, "{bytes}");
    }
}

#[test]
#[cfg_attr(sanitized, ignore = "a sanitizer's own memory would swamp the figures")]
fn huge_pages_are_asked_for_only_by_large_blocks_that_grow_by_steps() {
    if !is_alone(
        "linux::admission::huge_pages_are_asked_for_only_by_large_blocks_that_grow_by_steps",
    ) {
        return;
    }
    let is_advised = |words: &Words| {
        let maps = fs::read_to_string("/proc/self/smaps").unwrap();
        let holds = |line: &str| {
            let (start, end) = line.split(' ').next()?.split_once('-')?;
            let [start, end] = [start, end].map(|hex| usize::from_str_radix(hex, 16).ok());
            Some((start?..end?).contains(&words.as_ptr().addr()))
        };
        let mut entry = maps.lines().skip_while(|line| holds(line) != Some(true));
        entry.find(|line| line.starts_with("VmFlags")).unwrap().contains(" hg")
    };
    // The sizes below assume huge pages of 2 MiB. Where huge pages are larger, these blocks are too
    // small to get any.
    let huge_page = fs::read_to_string("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size");
    let has_huge_pages = huge_page.is_ok_and(|size| size.trim() == (2 * MIB).to_string());
    let mut growing = words(8 * MIB);
    assert!(!is_advised(&growing));
    growing.resize(12 * MIB / 8, SEVENS);
    assert_eq!(is_advised(&growing), has_huge_pages);
    growing.shrink_to_fit();
    assert_eq!(is_advised(&growing), has_huge_pages);
    growing.reserve(200 * MIB / 8);
    assert!(!is_advised(&growing));
    assert_eq!(is_advised(&regrown(32 * MIB, 32 * MIB, 33 * MIB)), has_huge_pages);
}
