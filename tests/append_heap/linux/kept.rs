//! The unused mapped pages that `AppendHeap` keeps: how many it keeps, which blocks reuse them, and
//! which pages it unmaps first.

use std::thread;

use govec::allocator::AppendHeap;
use govec_testkit::shapes::Footprint;

use super::{is_alone, is_resident, mapped_from_now, page_size, stepped};
use crate::{KIB, MIB, assert_intact, words};

#[test]
#[cfg_attr(sanitized, ignore = "a sanitizer's own memory would swamp the figures")]
fn unused_pages_have_one_cap_and_trim_gives_them_back() {
    if !is_alone("linux::kept::unused_pages_have_one_cap_and_trim_gives_them_back") {
        return;
    }
    let mapped = mapped_from_now();
    drop([100, 30, 30, 9, 3, 1].map(|mib| words(mib * MIB)));
    assert_eq!(mapped(), 40 * MIB);

    // A small block that stays alive takes only the front of a freed mapping. The rest can be
    // unmapped, or go to a large block.
    let (survivor, faults) = (words(200 * KIB), || Footprint::beside(()).faults);
    drop(words(8 * KIB));
    AppendHeap::trim();
    assert_eq!(mapped(), (8 * survivor.capacity()).next_multiple_of(page_size()));
    drop(words(6 * MIB));
    let (faulted, second) = (faults(), words(200 * KIB));
    let large = words(5 * MIB);
    assert!(faults() - faulted < 200, "the kept pages were not reused");
    [&survivor, &second, &large].into_iter().for_each(|words| assert_intact(words));

    let mut shrunk = words(100 * MIB);
    shrunk.truncate(MIB / 8);
    shrunk.shrink_to_fit();
    assert!(mapped() <= 50 * MIB);
    assert_intact(&shrunk);
}

#[test]
#[cfg_attr(sanitized, ignore = "a sanitizer's own memory would swamp the figures")]
fn a_mapping_is_extended_for_several_steps_at_once() {
    if !is_alone("linux::kept::a_mapping_is_extended_for_several_steps_at_once") {
        return;
    }
    let mapped = mapped_from_now();
    let mut growing = stepped(128 * KIB);
    AppendHeap::trim();
    // A mapping is extended to four times its block or to 4 MiB more than its block, whichever is
    // less. From 2 MiB on, that is rounded down to whole huge pages. These sizes are in KiB.
    for (block, mapping) in [(256, 1024), (1024, 1024), (1280, 4096), (5120, 8192), (8192, 8192)] {
        growing.reserve_exact(block * KIB / 8);
        assert_eq!(mapped(), mapping * KIB, "{block}");
    }
}

#[test]
#[cfg_attr(sanitized, ignore = "a sanitizer's own memory would swamp the figures")]
fn the_room_behind_a_live_block_counts_against_the_cap() {
    if !is_alone("linux::kept::the_room_behind_a_live_block_counts_against_the_cap") {
        return;
    }
    let mapped = mapped_from_now();
    let mut growing = stepped(4 * MIB);
    AppendHeap::trim();
    drop(stepped(64 * MIB));
    growing.reserve_exact(8 * MIB / 8);
    assert_eq!(mapped(), (8 + 40) * MIB);
}

#[test]
#[cfg_attr(sanitized, ignore = "a sanitizer's own memory would swamp the figures")]
fn the_pages_that_have_been_idle_longest_go_first() {
    if !is_alone("linux::kept::the_pages_that_have_been_idle_longest_go_first") {
        return;
    }
    let (older, newer) = (words(30 * MIB), words(30 * MIB));
    let ends = [&older, &newer].map(|words| words.as_ptr_range().end.addr() - 1);
    drop((newer, older));
    assert_eq!(ends.map(is_resident), [Some(true), None]);
}

#[test]
#[cfg_attr(sanitized, ignore = "a sanitizer's own memory would swamp the figures")]
fn a_thread_gets_its_own_freed_mapping_before_a_longer_one() {
    if !is_alone("linux::kept::a_thread_gets_its_own_freed_mapping_before_a_longer_one") {
        return;
    }
    let (own, longer) = (words(MIB), words(4 * MIB));
    let start = own.as_ptr();
    drop(own);
    thread::spawn(move || drop(longer)).join().unwrap();
    assert_eq!(words(100 * KIB).as_ptr(), start);
}
