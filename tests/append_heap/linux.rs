//! Mappings, and the memory of the whole process.

use std::{fs, ptr, thread};

use govec::GoVec;
use govec::allocator::{AppendHeap, ConstAllocator};
use govec::policy::Go1_22;
use govec_testkit::process::{self, is_alone};
use govec_testkit::shapes::{self, Footprint, limit_address_space, status};

use crate::heap_bytes::heap_bytes;
use crate::{KIB, MIB, SEVENS, Words, assert_intact, words};

/// A sanitizer's shadow memory and quarantine would swamp the figures.
fn can_measure(test: &str) -> bool {
    std::env::var_os("ASAN_OPTIONS").is_none() && is_alone(&format!("linux::{test}"))
}

/// Whether `make` gives a vector whose block is not the global allocator's.
fn is_mapped(make: impl FnOnce() -> Words) -> (bool, Words) {
    let (before, words) = (heap_bytes(), make());
    (heap_bytes() - before < 4 * words.capacity() as isize, words)
}

/// Mappings count as data, and the global allocator's blocks here are few.
fn data_mib() -> usize {
    status("VmData") / MIB
}

#[test]
#[cfg(all(target_env = "gnu", target_pointer_width = "64"))]
#[cfg_attr(debug_assertions, ignore = "it takes minutes without optimisation")]
fn no_shape_takes_much_more_than_with_vec() {
    type Ours = GoVec<u8, Go1_22, AppendHeap>;
    if let Some(role) = process::role() {
        let (subject, shape) = role.split_once(' ').unwrap();
        let all = if subject == "vec" { shapes::all::<Vec<u8>>() } else { shapes::all::<Ours>() };
        return all[shape.parse::<usize>().unwrap()].1().report();
    }
    if std::env::var_os("ASAN_OPTIONS").is_some() {
        return;
    }
    for (shape, (name, _)) in shapes::all::<Ours>().into_iter().enumerate() {
        let [theirs, ours] = ["vec", "heap"].map(|subject| {
            let mut child = process::this_test(
                "linux::no_shape_takes_much_more_than_with_vec",
                &format!("{subject} {shape}"),
            );
            Footprint::read(&process::stdout_of(&mut child))
        });
        let mut allowance = theirs.allowance();
        // Whether glibc shrinks its heaps between these threads turns on a few stray blocks, with
        // `Vec` too, and the faults with it.
        if name.starts_with("1000 threads") {
            allowance.faults = usize::MAX;
        }
        let is_within =
            ours.numbers().into_iter().zip(allowance.numbers()).all(|(own, most)| own <= most);
        assert!(is_within, "{name}: {ours:?} against {theirs:?}");
    }
}

#[test]
fn only_growth_by_steps_earns_a_mapping() {
    if !can_measure("only_growth_by_steps_earns_a_mapping") {
        return;
    }
    drop(words(MIB));
    let regrown = |from: usize, filled: usize, to: usize| {
        let mut words = Words::with_capacity(from / 8);
        words.resize(filled / 8, SEVENS);
        words.reserve_exact((to - filled) / 8);
        assert_intact(&words);
        words
    };
    for (from, filled, to, expected) in [
        (16 * MIB, 14 * MIB - 8 * KIB, 17 * MIB, false),
        (16 * MIB, 14 * MIB + 8 * KIB, 17 * MIB, true),
        (17 * MIB, 17 * MIB, 18 * MIB, false),
        (64 * KIB, 0, 144 * KIB, true),
        (64 * KIB, 0, 145 * KIB, false),
    ] {
        // With huge pages everywhere, what is resident says less about what was written.
        let is_telling = filled == 0 || expected || !huge_pages().contains("[always]");
        assert!(
            is_mapped(|| regrown(from, filled, to)).0 == expected || !is_telling,
            "{from} {filled} {to}"
        );
    }
    assert!(!is_mapped(|| Words::with_capacity(MIB)).0 && !is_mapped(|| govec::govec![0; MIB]).0);
}

#[test]
fn long_lived_blocks_do_not_keep_mappings_from_others_for_good() {
    if !can_measure("long_lived_blocks_do_not_keep_mappings_from_others_for_good") {
        return;
    }
    drop(words(MIB));
    let mut kept = Vec::with_capacity(100);
    // Sixteen are busy, which a very large one is not.
    kept.push(words(33 * MIB));
    for count in 0..20 {
        let (is_mapped, words) = is_mapped(|| words(100 * KIB));
        assert_eq!(is_mapped, count < 16, "{count}");
        kept.push(words);
    }
    let waited = (0..1000).position(|_| is_mapped(|| words(100 * KIB)).0);
    assert!(waited.is_some_and(|waited| waited > 200), "{waited:?}");
    // With that many alive, a mapping takes a larger block.
    let exactly = |bytes: usize| {
        let mut words = Words::with_capacity(2048 / 8);
        words.reserve_exact(bytes / 8);
        words
    };
    AppendHeap::trim();
    let [smaller, larger] =
        [17 * 128, 18 * 128].map(|bytes| exactly(bytes).as_ptr().addr().is_multiple_of(4096));
    assert!(larger && !smaller);
    kept.iter().for_each(|words| assert_intact(words));
}

#[test]
fn unused_pages_have_one_cap_and_trim_gives_them_back() {
    if !can_measure("unused_pages_have_one_cap_and_trim_gives_them_back") {
        return;
    }
    drop(words(8 * KIB));
    let before = data_mib();
    drop([100, 30, 30, 9, 3, 1].map(|mib| words(mib * MIB)));
    assert!((39..=41).contains(&(data_mib() - before)));

    // A small survivor takes only the front of what is kept, and a large one the rest.
    let (survivor, faults) = (words(200 * KIB), || Footprint::beside(()).faults);
    drop(words(8 * KIB));
    AppendHeap::trim();
    assert!(data_mib() - before <= 1);
    drop(words(6 * MIB));
    let (faulted, second) = (faults(), words(200 * KIB));
    let large = words(5 * MIB);
    assert!(faults() - faulted < 200, "the kept pages were not reused");
    [&survivor, &second, &large].into_iter().for_each(|words| assert_intact(words));

    let mut shrunk = words(100 * MIB);
    shrunk.truncate(MIB / 8);
    shrunk.shrink_to_fit();
    assert!(data_mib() - before <= 50);
    assert_intact(&shrunk);
}

fn huge_pages() -> String {
    fs::read_to_string("/sys/kernel/mm/transparent_hugepage/enabled").unwrap_or_default()
}

#[test]
fn huge_pages_are_asked_for_only_by_large_blocks_that_grow_by_steps() {
    if !can_measure("huge_pages_are_asked_for_only_by_large_blocks_that_grow_by_steps") {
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
    let mut growing = words(8 * MIB);
    assert!(!is_advised(&growing));
    growing.resize(12 * MIB / 8, SEVENS);
    assert_eq!(is_advised(&growing), !huge_pages().is_empty());
    growing.reserve(200 * MIB / 8);
    assert!(!is_advised(&growing));
}

#[test]
fn what_is_kept_is_given_back_before_a_request_fails() {
    if !can_measure("what_is_kept_is_given_back_before_a_request_fails") {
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
fn a_block_moves_if_the_program_has_split_its_mapping() {
    if !can_measure("a_block_moves_if_the_program_has_split_its_mapping") {
        return;
    }
    let mut split = words(MIB);
    // SAFETY: the page lies in the block, and this advice changes no contents.
    assert_eq!(unsafe { libc::madvise(split.as_mut_ptr().cast(), 1, libc::MADV_DONTFORK) }, 0);
    split.resize(2 * MIB, SEVENS);
    assert_intact(&split);
}

#[test]
fn nothing_leaks_from_a_pthread_keys_destructor() {
    extern "C" fn destructor(block: *mut libc::c_void) {
        let layout = std::alloc::Layout::new::<[u64; 8]>();
        let heap = AppendHeap::NEW;
        // SAFETY: the key's value is such a block. The thread has not used the allocator so far.
        unsafe {
            use govec::allocator::Allocator;
            heap.deallocate(ptr::NonNull::new_unchecked(block.cast()), layout);
            heap.deallocate(heap.allocate(layout).unwrap().cast(), layout);
        }
    }
    if !is_alone("linux::nothing_leaks_from_a_pthread_keys_destructor") {
        return;
    }
    drop(words(8));
    AppendHeap::trim();
    let (before, mut key) = (heap_bytes(), 0);
    // SAFETY: `key` is writable.
    assert_eq!(unsafe { libc::pthread_key_create(&mut key, Some(destructor)) }, 0);
    let block = Words::with_capacity(8).into_raw_parts_with_alloc().0.expose_provenance();
    // SAFETY: the key is valid.
    let set =
        move || unsafe { libc::pthread_setspecific(key, ptr::with_exposed_provenance(block)) };
    assert_eq!(thread::spawn(set).join().unwrap(), 0);
    assert_eq!(heap_bytes(), before);
}
