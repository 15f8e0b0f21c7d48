//! What `AppendHeap` promises beyond the `Allocator` contract, which tests/model.rs checks.
//!
//! Memory is a matter of the whole process, so each test that measures it runs in one of its own.

#![cfg(not(miri))]

mod heap_bytes;

use std::alloc::Layout;
use std::cell::RefCell;
use std::hint::black_box;
use std::thread;

use govec::GoVec;
use govec::allocator::{Allocator, AppendHeap};
use govec::policy::Go1_22;

use crate::heap_bytes::heap_bytes;

type Words = GoVec<u64, Go1_22, AppendHeap>;

const MIB: usize = 1 << 20;

fn words(bytes: usize) -> Words {
    let mut words = Words::new();
    while words.len() < bytes / 8 {
        // As pushes would, in few steps.
        words.reserve(1);
        words.resize(words.capacity().min(bytes / 8), 7);
    }
    words
}

#[track_caller]
fn assert_intact(words: &[u64]) {
    assert!(words.iter().step_by(97).chain(words.last()).all(|&word| word == 7));
}

/// Whether this is the process of its own for the calling test. If not, starts that and checks it.
fn is_alone() -> bool {
    const ALONE: &str = "GOVEC_TEST_ALONE";
    if std::env::var_os(ALONE).is_some() {
        // Whatever std sets up on a thread's first spawn then comes before any reading.
        thread::spawn(|| ()).join().unwrap();
        return true;
    }
    let child = std::process::Command::new(std::env::current_exe().unwrap())
        .args(["--exact", thread::current().name().unwrap(), "--test-threads=2"])
        .env(ALONE, "1")
        .output()
        .unwrap();
    let stdout = String::from_utf8_lossy(&child.stdout);
    assert!(stdout.contains("ok. 1 passed"), "{stdout}{}", String::from_utf8_lossy(&child.stderr));
    false
}

#[test]
fn the_heap_count_follows_the_tests_threads_and_not_the_harness() {
    if !is_alone() {
        return;
    }
    let before = heap_bytes();
    let block = thread::spawn(|| vec![0u8; 900]).join().unwrap();
    assert_eq!(heap_bytes() - before, 900);
    drop(block);
    assert_eq!(heap_bytes(), before);
    // By now the harness holds about 20 KB, and this thread a few bytes.
    assert!(before < 1024, "{before} bytes were counted before the test began");
}

#[test]
fn capacities_stay_those_of_go_and_most_steps_are_in_place() {
    let (mut ours, mut plain) = (Words::new(), govec::Vec::<u64>::new());
    let (mut growths, mut moves) = (0, 0);
    while ours.len() < 1_000_000 {
        let (start, len) = (ours.as_ptr(), ours.capacity() + 1);
        ours.resize(len, 7);
        plain.resize(len, 7);
        assert_eq!(ours.capacity(), plain.capacity());
        growths += 1;
        moves += usize::from(ours.as_ptr() != start);
        ours.resize(ours.capacity(), 7);
        plain.resize(ours.capacity(), 7);
    }
    assert_intact(&ours);
    assert!(2 * moves < growths, "{moves} of {growths} growths moved");
}

#[test]
fn small_blocks_are_recycled() {
    let first = words(100).as_ptr();
    assert_eq!(words(100).as_ptr(), first);
}

#[test]
fn blocks_can_grow_and_be_freed_on_another_thread() {
    let sizes = [8, 900, 5000, 100_000, MIB, 9 * MIB];
    let made = thread::spawn(move || sizes.map(words)).join().unwrap();
    for mut words in made {
        words.resize(2 * words.capacity(), 7);
        assert_intact(&words);
        thread::spawn(move || drop(words)).join().unwrap();
    }
}

#[test]
fn it_works_during_thread_teardown() {
    struct Late(Vec<Words>);
    impl Drop for Late {
        fn drop(&mut self) {
            for mut old in self.0.drain(..) {
                old.resize(3 * old.len(), 7);
                assert_intact(&old);
                assert_intact(&words(old.len()));
            }
        }
    }
    thread_local! {
        static BEFORE: RefCell<Late> = const { RefCell::new(Late(Vec::new())) };
        static AFTER: RefCell<Late> = const { RefCell::new(Late(Vec::new())) };
    }
    if !is_alone() {
        return;
    }
    let fill = |late: &mut Late| late.0.extend([8, 2000, MIB].map(words));
    let run = move || {
        // One is set up before the allocator's lists and one after, so one outlives them.
        BEFORE.with_borrow_mut(fill);
        AFTER.with_borrow_mut(fill);
    };
    let before = heap_bytes();
    thread::spawn(run).join().unwrap();
    assert_eq!(heap_bytes(), before);
}

#[test]
fn running_out_is_an_error_that_loses_nothing() {
    let too_much = isize::MAX as usize - 4096;
    for bytes in [64, MIB] {
        let mut words = words(bytes);
        // On 32-bit targets this much may exist.
        assert!(words.try_reserve_exact(too_much / 8 - words.len()).is_err() || usize::BITS == 32);
        assert_intact(&words);
    }
    for align in [1, 2048, 4096] {
        let layout = Layout::from_size_align(too_much, align).unwrap();
        // The optimiser may remove an unused allocation, and take it to have succeeded.
        assert!(usize::BITS == 32 || black_box(AppendHeap.allocate(layout)).is_err());
    }
}

#[test]
fn many_vectors_cost_little_more_than_their_capacity() {
    if !is_alone() {
        return;
    }
    for (count, bytes) in [(100_000, 24), (20_000, 600), (3000, 9000)] {
        let before = heap_bytes();
        let vectors: Vec<Words> = (0..count).map(|_| words(bytes)).collect();
        let needed: usize =
            vectors.iter().map(|words| size_of::<Words>() + 16 + words.capacity() * 8).sum();
        assert!(
            heap_bytes() - before <= (needed + 10 * MIB) as isize,
            "{count} vectors of {bytes} bytes"
        );
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use super::*;

    /// A field of a file in /proc/self, in bytes.
    fn field(file: &str, name: &str) -> isize {
        let text = std::fs::read_to_string(format!("/proc/self/{file}")).unwrap();
        let value = text.lines().find_map(|line| line.strip_prefix(name)).unwrap();
        value.trim_start_matches(':').trim().trim_end_matches(" kB").parse::<isize>().unwrap() << 10
    }

    /// The memory in use, leaving out what the global allocator holds on to by itself.
    fn mapped_bytes() -> isize {
        field("smaps_rollup", "Anonymous")
    }

    /// A sanitizer's shadow memory and quarantine would swamp the figures.
    fn can_measure() -> bool {
        std::env::var_os("ASAN_OPTIONS").is_none() && is_alone()
    }

    #[test]
    fn a_thread_keeps_under_64_mib_and_returns_it_on_exit() {
        if !can_measure() {
            return;
        }
        let churn = || {
            let (heap, mapped) = (heap_bytes(), mapped_bytes());
            drop([100, 30, 30, 9, 3, 1, 1, 1, 1, 1].map(|mib| words(mib * MIB)));
            let kept_mapped = mapped_bytes() - mapped;
            drop((1..40_000).map(|index| words(8 * (index % 160))).collect::<Vec<_>>());
            drop((0..100).map(|_| words(100_000)).collect::<Vec<_>>());
            let kept = (kept_mapped + heap_bytes() - heap) as usize;
            assert!((20 * MIB..64 * MIB).contains(&kept), "{kept} bytes kept");
            mapped_bytes()
        };
        let heap = heap_bytes();
        let at_exit = thread::spawn(churn).join().unwrap();
        assert_eq!(heap_bytes(), heap);
        assert!(at_exit - mapped_bytes() > 39 * MIB as isize);
    }

    #[test]
    fn a_small_vector_does_not_pin_a_large_kept_mapping() {
        if !can_measure() {
            return;
        }
        let before = mapped_bytes();
        let build_and_keep = |_| {
            drop(words(30 * MIB));
            words(MIB / 4)
        };
        let survivors: Vec<Words> = (0..10).map(build_and_keep).collect();
        assert!(mapped_bytes() - before < 50 * MIB as isize);
        survivors.iter().for_each(|words| assert_intact(words));
    }

    #[test]
    fn huge_pages_are_asked_for_only_by_large_blocks() {
        let is_advised = |words: &Words| {
            let maps = std::fs::read_to_string("/proc/self/smaps").unwrap();
            let holds = |line: &str| {
                let (start, end) = line.split(' ').next()?.split_once('-')?;
                let [start, end] = [start, end].map(|hex| usize::from_str_radix(hex, 16).ok());
                Some((start?..end?).contains(&words.as_ptr().addr()))
            };
            let mut entry = maps.lines().skip_while(|line| holds(line) != Some(true));
            entry.find(|line| line.starts_with("VmFlags")).unwrap().contains(" hg")
        };
        let kernel_has_them = std::fs::exists("/sys/kernel/mm/transparent_hugepage").unwrap();
        let (medium, large) = (words(3 * MIB), words(9 * MIB));
        assert_eq!((is_advised(&medium), is_advised(&large)), (false, kernel_has_them));
    }

    #[test]
    #[cfg(all(target_env = "gnu", target_pointer_width = "64"))]
    fn it_works_when_the_kernel_declines_to_map() {
        if !can_measure() {
            return;
        }
        thread::spawn(|| {
            // This also makes glibc reserve the thread's arena, which then needs no new mapping.
            let mut mapped = words(MIB);
            let limit = libc::rlimit {
                rlim_cur: field("status", "VmSize") as u64,
                rlim_max: libc::RLIM_INFINITY,
            };
            // SAFETY: the pointer is to a valid `rlimit`.
            assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) }, 0);

            let before = heap_bytes();
            mapped.resize(MIB, 7);
            let mut fresh = words(9 * MIB);
            assert!(heap_bytes() - before > 17 * MIB as isize, "the kernel did not decline");
            assert_intact(&mapped);
            assert_intact(&fresh);
            fresh.truncate(MIB / 8);
            fresh.shrink_to_fit();
            assert_intact(&fresh);
            let zeroes: Words = govec::govec![0; MIB];
            assert!(zeroes.iter().all(|&word| word == 0));
        })
        .join()
        .unwrap();
    }
}
