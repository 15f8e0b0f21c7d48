//! What `AppendHeap` does when the kernel refuses to map, resize or unmap memory.

use std::{fs, ptr};

use govec::allocator::AppendHeap;
use govec_testkit::shapes::limit_address_space;

use super::{is_alone, is_resident, page_size};
use crate::{KIB, MIB, SEVENS, Words, assert_intact, words};

#[test]
#[cfg_attr(sanitized, ignore = "a sanitizer's own memory would swamp the figures")]
fn what_is_kept_is_given_back_before_a_request_fails() {
    if !is_alone("linux::limits::what_is_kept_is_given_back_before_a_request_fails") {
        return;
    }
    let (mut mapped, mut reserved) = (words(MIB), Words::with_capacity(MIB));
    limit_address_space(100 * MIB);
    let requests: [&mut dyn FnMut(); 3] = [
        &mut || drop::<Words>(std::hint::black_box(govec::govec![0; 90 * MIB / 8])),
        &mut || {
            mapped.reserve_exact(90 * MIB / 8);
            mapped.shrink_to_fit()
        },
        &mut || reserved.reserve_exact(90 * MIB / 8),
    ];
    for request in requests {
        AppendHeap::trim();
        drop(words(30 * MIB));
        request();
    }
    assert!(mapped.try_reserve_exact(90 * MIB / 8).is_err());
    assert_intact(&mapped);
}

#[test]
#[cfg_attr(sanitized, ignore = "a sanitizer's own memory would swamp the figures")]
fn a_mapping_grows_where_there_is_no_room_for_a_copy() {
    if !is_alone("linux::limits::a_mapping_grows_where_there_is_no_room_for_a_copy") {
        return;
    }
    let (other, mut large) = (words(MIB), words(50 * MIB));
    large.shrink_to_fit();
    AppendHeap::trim();
    limit_address_space(60 * MIB);
    drop(words(30 * MIB));
    assert_eq!(large.try_reserve_exact(50 * MIB / 8), Ok(()));
    [&other, &large].into_iter().for_each(|words| assert_intact(words));
}

#[test]
#[cfg_attr(sanitized, ignore = "a sanitizer's own memory would swamp the figures")]
fn a_block_moves_if_the_program_has_split_its_mapping() {
    if !is_alone("linux::limits::a_block_moves_if_the_program_has_split_its_mapping") {
        return;
    }
    let mut split = words(MIB);
    // SAFETY: the page lies in the block, and this advice changes no contents.
    assert_eq!(unsafe { libc::madvise(split.as_mut_ptr().cast(), 1, libc::MADV_DONTFORK) }, 0);
    split.resize(2 * MIB, SEVENS);
    assert_intact(&split);
}

/// Runs `job` while the process has as many mappings as Linux allows.
fn with_most_mappings<R>(most: usize, job: impl FnOnce() -> R) -> R {
    let (page, kind) = (page_size(), libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    let len = (most + 2) * page;
    // SAFETY: these calls change only a new mapping, which nothing else uses.
    unsafe {
        let start = libc::mmap(ptr::null_mut(), len, libc::PROT_NONE, kind, -1, 0);
        assert_ne!(start, libc::MAP_FAILED);
        // Linux counts a page as a separate mapping if its protection differs from its neighbours'.
        let set_apart = |at| libc::mprotect(start.byte_add(at), page, libc::PROT_READ) == 0;
        (0..len).step_by(2 * page).take_while(|&at| set_apart(at)).for_each(drop);
        let result = job();
        assert_eq!(libc::munmap(start, len), 0);
        result
    }
}

#[test]
#[ignore = "it needs a low vm.max_map_count, which some systems all but lift"]
fn with_too_many_mappings_trim_still_frees_the_memory() {
    let most = fs::read_to_string("/proc/sys/vm/max_map_count").unwrap().trim().parse().unwrap();
    assert!(most <= 1 << 17, "vm.max_map_count is {most}");
    if !is_alone("linux::limits::with_too_many_mappings_trim_still_frees_the_memory") {
        return;
    }
    // Three blocks share one freed mapping. Unmapping the middle block would split the mapping in
    // two, which Linux refuses when the process is at its limit.
    drop(words(4 * MIB));
    let [first, middle, last] = [512 * KIB; 3].map(words);
    let inside = middle.as_ptr().addr() + 256 * KIB;
    drop(middle);
    assert_eq!(is_resident(inside), Some(true));
    let at_the_limit = with_most_mappings(most, || {
        AppendHeap::trim();
        is_resident(inside)
    });
    AppendHeap::trim();
    assert!(at_the_limit != Some(true) && is_resident(inside).is_none());
    [&first, &last].into_iter().for_each(|words| assert_intact(words));
}
