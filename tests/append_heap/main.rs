//! What `AppendHeap` promises beyond the `Allocator` contract, which tests/model.rs checks.
//!
//! All threads of a process share its memory, so each test that measures memory runs in a process
//! of its own.

#![cfg(not(miri))]

mod heap_bytes;
#[cfg(target_os = "linux")]
mod linux;

use std::alloc::Layout;
use std::cell::RefCell;
use std::hint::black_box;
use std::sync::Barrier;
use std::thread;

use govec::GoVec;
use govec::allocator::{Allocator, AppendHeap};
use govec::policy::Go1_22;
use govec_testkit::process::is_alone;

use crate::heap_bytes::heap_bytes;

type Words = GoVec<u64, Go1_22, AppendHeap>;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

fn words(bytes: usize) -> Words {
    let mut words = Words::new();
    while words.len() < bytes / 8 {
        // This goes through the same capacities as single pushes would, but fills each in one call.
        words.reserve(1);
        words.resize(words.capacity().min(bytes / 8), SEVENS);
    }
    words
}

/// The value that fills the vectors. Its bytes are all equal, which makes filling quick in an
/// unoptimised build.
const SEVENS: u64 = u64::from_ne_bytes([7; 8]);

#[track_caller]
fn assert_intact(words: &[u64]) {
    assert!(words.iter().step_by(97).chain(words.last()).all(|&word| word == SEVENS));
}

/// Allocates `count` blocks of 1 KiB, and then frees them all.
fn churn(count: usize) {
    drop(Vec::from_iter((0..count).map(|_| Words::with_capacity(KIB / 8))));
}

#[test]
fn the_heap_count_follows_the_tests_threads_and_not_the_harness() {
    if !is_alone("the_heap_count_follows_the_tests_threads_and_not_the_harness") {
        return;
    }
    let before = heap_bytes();
    let block = thread::spawn(|| vec![0u8; 900]).join().unwrap();
    assert_eq!(heap_bytes() - before, 900);
    drop(block);
    assert_eq!(heap_bytes(), before);
    // By now the harness holds about 20 KB, and this thread a few bytes.
    assert!(before < 2048, "{before} bytes were counted before the test began");
}

#[test]
fn capacities_stay_those_of_go() {
    let (mut ours, mut plain) = (Words::new(), govec::Vec::<u64>::new());
    while ours.len() < 1_000_000 {
        let len = ours.capacity() + 1;
        ours.resize(len, SEVENS);
        plain.resize(len, SEVENS);
        assert_eq!(ours.capacity(), plain.capacity());
    }
    assert_intact(&ours);
}

#[test]
fn small_blocks_are_recycled_and_the_first_steps_are_in_place() {
    let first = words(100).as_ptr();
    assert_eq!(words(100).as_ptr(), first);
    let mut growing = words(8);
    let start = growing.as_ptr();
    growing.extend([1, 2, 3]);
    assert_eq!(growing.as_ptr(), start);
}

#[test]
fn blocks_can_grow_shrink_and_be_freed_on_another_thread() {
    let sizes = [8, 900, 5000, 100_000, MIB, 9 * MIB];
    let made = thread::spawn(move || sizes.map(words)).join().unwrap();
    for mut words in made {
        words.resize(2 * words.capacity(), SEVENS);
        assert_intact(&words);
        for len in [words.len() / 3, 1] {
            words.truncate(len);
            words.shrink_to_fit();
            assert_intact(&words);
        }
        thread::spawn(move || drop(words)).join().unwrap();
    }
}

#[test]
fn many_threads_share_it_while_one_trims() {
    thread::scope(|scope| {
        for seed in 0..8 {
            scope.spawn(move || {
                let (mut random, mut held) =
                    (fastrand::Rng::with_seed(seed), [const { Words::new() }; 8]);
                for round in 0..2000u64 {
                    let words = &mut held[random.usize(..8)];
                    assert!(words.iter().step_by(61).all(|&word| word == words[0]));
                    match random.u8(..8) {
                        0 if seed == 0 => AppendHeap::trim(),
                        0 | 1 => *words = Words::new(),
                        2 => {
                            words.truncate(words.len() / 2);
                            words.shrink_to_fit();
                        }
                        _ => {
                            let mark = words
                                .first()
                                .copied()
                                .unwrap_or(u64::from_ne_bytes([(8 * round + seed) as u8; 8]));
                            words.resize((2 * words.capacity()).clamp(100, 1 << 16), mark);
                        }
                    }
                }
            });
        }
    });
}

#[test]
fn it_works_during_thread_teardown() {
    struct Late(Vec<Words>);
    impl Drop for Late {
        fn drop(&mut self) {
            for mut old in self.0.drain(..) {
                old.resize(3 * old.len(), SEVENS);
                assert_intact(&old);
                assert_intact(&words(8 * old.len()));
            }
        }
    }
    thread_local! {
        static BEFORE: RefCell<Late> = const { RefCell::new(Late(Vec::new())) };
        static AFTER: RefCell<Late> = const { RefCell::new(Late(Vec::new())) };
    }
    if !is_alone("it_works_during_thread_teardown") {
        return;
    }
    let fill = |late: &mut Late| late.0.extend([8, 2000, MIB].map(words));
    let run = move || {
        // `BEFORE` is initialised before the thread first uses the allocator, and `AFTER` after
        // that. So whatever the order of destructors, one of them is dropped after the allocator
        // has closed the thread's free lists.
        BEFORE.with_borrow_mut(fill);
        AFTER.with_borrow_mut(fill);
    };
    // The first run also allocates the process's table of mappings, which stays. So only the second
    // run is measured.
    thread::spawn(run).join().unwrap();
    let before = heap_bytes();
    thread::spawn(run).join().unwrap();
    assert_eq!(heap_bytes(), before);
}

#[test]
fn running_out_is_an_error_that_loses_nothing() {
    if !is_alone("running_out_is_an_error_that_loses_nothing") {
        return;
    }
    // A 32-bit process may have room for one block of this size, but never for two. So `first`
    // takes that room, if there is any.
    let too_much = isize::MAX as usize - 4095;
    let mut first = Vec::<u8>::new();
    let _ = black_box(&mut first).try_reserve_exact(too_much);
    for bytes in [64, MIB] {
        let mut words = words(bytes);
        assert!(words.try_reserve_exact(too_much / 8 - words.len()).is_err());
        assert_intact(&words);
    }
    for align in [1, 2048, 4096] {
        let layout = Layout::from_size_align(too_much, align).unwrap();
        // The optimiser may remove an unused allocation, and take it to have succeeded.
        assert!(black_box(AppendHeap.allocate(layout)).is_err());
    }
}

#[test]
fn a_small_block_costs_its_class_and_no_more() {
    if !is_alone("a_small_block_costs_its_class_and_no_more") {
        return;
    }
    drop(govec::vec![0]);
    for (bytes, class) in [(1, 40), (40, 40), (41, 48), (2041, 2048), (2049, 2049)] {
        let before = heap_bytes();
        let block = GoVec::<u8, Go1_22, AppendHeap>::with_capacity(bytes);
        assert_eq!(heap_bytes() - before, class);
        drop(block);
        AppendHeap::trim();
        assert_eq!(heap_bytes(), before);
    }
}

#[test]
fn a_thread_keeps_at_most_1_mib_and_all_threads_share_a_cap() {
    if !is_alone("a_thread_keeps_at_most_1_mib_and_all_threads_share_a_cap") {
        return;
    }
    drop(govec::vec![0]);
    let before = heap_bytes();
    let kept_kib = || (heap_bytes() - before) as usize / KIB;
    for (count, kept) in [(1024, 1024), (1025, 0), (1024, 1024)] {
        churn(count);
        assert_eq!(kept_kib(), kept);
    }
    AppendHeap::trim();
    assert_eq!(kept_kib(), 0);

    // One after another, twelve threads each try to keep 1 MiB of freed blocks. Together they may
    // keep only about 8 MiB.
    for _ in 0..2 {
        let (turn, end) = (Barrier::new(2), Barrier::new(13));
        thread::scope(|scope| {
            let threads = [(); 12].map(|()| {
                let thread = scope.spawn(|| (churn(1024), turn.wait(), end.wait()));
                turn.wait();
                thread
            });
            let kept = kept_kib();
            end.wait();
            drop(threads.map(|thread| thread.join()));
            assert_eq!(kept / KIB, 8);
        });
        assert!(kept_kib() < 4);
    }
}
