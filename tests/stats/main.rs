//! The counters. They are process-wide, so these tests take turns.

#![cfg(feature = "stats")]

mod exit;
mod threads;

use std::mem::forget;
use std::rc::Rc;
use std::sync::{Mutex, PoisonError};

use bumpalo::Bump;
use govec::allocator::AlwaysMove;
use govec::policy::Go1_22;
use govec::stats::{self, Snapshot};
use govec::{GoVec, Vec};

/// Runs `job`, and returns the process's counters for it. The live and peak bytes count from the
/// start of the job.
fn measure(job: impl FnOnce()) -> Snapshot {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    stats::reset();
    let before = stats::snapshot();
    job();
    let after = stats::snapshot();
    assert!(after.live_bytes >= before.live_bytes, "more was released than acquired");
    after - before
}

/// As `measure`, for a job on one thread. It also asserts that `stats::measure`, which counts only
/// the closure, gives the same figures.
fn measure_twice(job: impl FnOnce()) -> Snapshot {
    let mut own = Snapshot::default();
    let whole = measure(|| own = stats::measure(job).1);
    assert_eq!(own, whole);
    whole
}

fn counters(snapshot: Snapshot) -> [u64; 6] {
    let Snapshot {
        growths,
        go_copied_bytes,
        moved_bytes,
        live_bytes,
        peak_bytes,
        spare_bytes_at_drop,
        ..
    } = snapshot;
    [growths, go_copied_bytes, moved_bytes, live_bytes, peak_bytes, spare_bytes_at_drop]
}

/// A vector with two elements and a capacity of ten.
fn roomy() -> Vec<u64> {
    let mut vec = Vec::with_capacity(10);
    vec.extend([1, 2]);
    vec
}

#[test]
fn pushes_count_what_go_would_copy() {
    // Go's capacities are 1, 2, 4, ... 512, 848.
    let seen = measure(|| {
        let mut vec = GoVec::<u64, Go1_22, AlwaysMove>::new();
        (0..600).for_each(|value| vec.push(value));
    });
    assert_eq!(counters(seen), [11, 1023 * 8, 1023 * 8, 0, 848 * 8, 248 * 8]);
}

#[test]
fn go_copies_the_elements_and_an_allocator_moves_the_block() {
    let seen = measure(|| {
        let mut vec = GoVec::<u64, Go1_22, AlwaysMove>::with_capacity(10);
        vec.extend([1, 2, 3]);
        vec.reserve(8);
    });
    assert_eq!(counters(seen), [2, 3 * 8, 10 * 8, 0, 20 * 8, 17 * 8]);
}

#[test]
fn growth_in_place_moves_nothing() {
    struct InPlace(Bump);
    use govec::allocator_api2::alloc::{AllocError, Allocator, Layout};
    use std::ptr::NonNull;
    // SAFETY: every block has 64 bytes of the arena, and this test asks for no more.
    unsafe impl Allocator for InPlace {
        fn allocate(&self, _: Layout) -> Result<NonNull<[u8]>, AllocError> {
            (&self.0).allocate(Layout::new::<[u64; 8]>())
        }
        unsafe fn deallocate(&self, _: NonNull<u8>, _: Layout) {}
        unsafe fn grow(
            &self,
            block: NonNull<u8>,
            _: Layout,
            _: Layout,
        ) -> Result<NonNull<[u8]>, AllocError> {
            Ok(NonNull::slice_from_raw_parts(block, 64))
        }
    }
    let seen = measure(|| {
        let mut vec = GoVec::<u64, Go1_22, _>::new_in(InPlace(Bump::new()));
        (0..8).for_each(|value| vec.push(value));
    });
    assert_eq!((seen.growths, seen.go_copied_bytes, seen.moved_bytes), (4, 7 * 8, 0));
}

#[test]
fn every_way_out_releases_the_block() {
    let dropped: [fn(Vec<u64>); 5] = [
        drop,
        |vec| assert_eq!(vec.into_iter().next(), Some(1)),
        |vec| drop(Rc::<[u64]>::from(vec)),
        |vec| drop(<[u64; 2]>::try_from(vec)),
        |vec| drop(vec.with_policy::<govec::policy::RustStd>()),
    ];
    for end in dropped {
        assert_eq!(counters(measure(|| end(roomy()))), [1, 0, 0, 0, 80, 64]);
    }
    let handed_over: [fn(Vec<u64>); 4] = [
        |vec| drop(std::vec::Vec::from(vec)),
        |vec| drop(std::collections::VecDeque::from(vec)),
        |vec| drop(vec.into_boxed_slice()),
        |vec| drop(vec.into_boxed_slice_in()),
    ];
    for end in handed_over {
        assert_eq!(counters(measure(|| end(roomy()))), [1, 0, 0, 0, 80, 0]);
    }
}

#[test]
fn a_block_from_std_is_live_but_no_growth() {
    let seen =
        measure(|| drop(Vec::from(std::vec::Vec::<[u32; 2]>::with_capacity(10)).into_flattened()));
    assert_eq!(counters(seen), [0, 0, 0, 0, 80, 80]);
}

#[test]
fn an_iterator_keeps_its_block_live_and_shrinking_lowers_it() {
    measure(|| {
        let base = stats::snapshot().live_bytes;
        let live = || stats::snapshot().live_bytes - base;
        let mut vec = roomy();
        vec.shrink_to(4);
        let mut items = vec.into_iter();
        items.next();
        assert_eq!(live(), 32);
        drop(items);
        let mut vec = roomy();
        vec.clear();
        vec.shrink_to_fit();
        assert_eq!(live(), 0);
    });
}

#[test]
fn a_forgotten_vector_stays_live() {
    let arena = Bump::new();
    let seen = measure(|| forget(GoVec::<u64, Go1_22, _>::with_capacity_in(10, &arena)));
    assert_eq!(counters(seen), [1, 0, 0, 80, 80, 0]);
}

#[test]
fn nothing_counts_without_a_block() {
    let seen = measure(|| {
        drop(govec::vec![(); 100]);
        assert!(Vec::<u8>::new().try_reserve(usize::MAX).is_err());
    });
    assert_eq!(seen, Snapshot::default());
}

/// Tests with blocks larger than any machine's memory, on an allocator that only pretends to
/// allocate.
#[cfg(all(target_pointer_width = "64", not(miri)))]
mod vast {
    use std::mem::MaybeUninit;
    use std::ptr::NonNull;

    use govec::allocator_api2::alloc::{AllocError, Allocator, Layout};

    use super::*;

    struct Boundless;

    // SAFETY: the blocks have no memory behind them, and these tests neither read nor write one.
    unsafe impl Allocator for Boundless {
        fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
            Ok(NonNull::slice_from_raw_parts(NonNull::dangling(), layout.size()))
        }
        unsafe fn deallocate(&self, _: NonNull<u8>, _: Layout) {}
    }

    fn with_capacity(capacity: usize) -> GoVec<MaybeUninit<u8>, Go1_22, Boundless> {
        GoVec::with_capacity_in(capacity, Boundless)
    }

    #[test]
    fn no_counter_wraps() {
        let seen = measure(|| (0..5).for_each(|_| drop(with_capacity(1 << 62))));
        assert_eq!(seen.spare_bytes_at_drop, u64::MAX);
        assert_eq!(Snapshot::default() - seen, Snapshot::default());
    }

    #[test]
    fn the_greatest_length_is_remembered_below_2_to_the_31_slots() {
        for (capacity, used) in [((1 << 31) - 1, (1 << 31) - 2), (1 << 31, 5)] {
            let seen = measure(|| {
                let mut vec = with_capacity(capacity);
                // SAFETY: the length is within the capacity, and these elements need no value.
                [(1 << 31) - 2, 5].into_iter().for_each(|len| unsafe { vec.set_len(len) });
                assert_eq!(vec.capacity(), capacity);
            });
            assert_eq!(seen.never_used_bytes, (capacity - used) as u64);
        }
    }
}

#[test]
fn a_snapshot_prints_as_a_table_and_reads_back() {
    let expected = "\
growths                                 1
bytes Go would have copied              0
bytes in moved blocks                   0
live bytes                              0
peak bytes                             80
spare bytes at drop                    64
peak bytes while copying               80
bytes allocated                        80
bytes never used                       64
bytes handed over                       0";
    assert_eq!(measure(|| drop(roomy())).to_string(), expected);

    // The label "peak bytes" is a prefix of "peak bytes while copying". Reversing the lines checks
    // that the parser tells them apart in either order.
    let seen = measure(|| roomy().reserve(9));
    let reversed =
        std::vec::Vec::from_iter(seen.to_string().lines().rev().map(String::from)).join("\r\n");
    assert_eq!(Snapshot::from_table(&reversed), Some(seen));
    assert_eq!(Snapshot::from_table(expected.rsplit_once('\n').unwrap().0), None);
}

#[test]
fn gos_peak_and_total_are_those_of_a_trace() {
    let seen = measure_twice(|| {
        let mut numbers = Vec::new();
        (0..if cfg!(miri) { 0 } else { 1_000_000u64 }).for_each(|number| numbers.push(number));
    });
    if !cfg!(miri) {
        assert_eq!((seen.peak_bytes, seen.go_peak_bytes), (8_445_952, 15_196_160));
        assert_eq!(seen.allocated_bytes, seen.go_copied_bytes + seen.peak_bytes);
    }
}

#[test]
fn capacity_that_once_held_an_element_was_used() {
    let shortenings: [fn(&mut Vec<u64>); 10] = [
        |vec| while vec.pop().is_some() {},
        |vec| vec.truncate(1),
        |vec| _ = vec.remove(0),
        |vec| _ = vec.swap_remove(0),
        |vec| drop(vec.drain(1..)),
        |vec| vec.retain(|_| false),
        |vec| drop(vec.split_off(0)),
        |vec| Vec::with_capacity(2).append(vec),
        // SAFETY: a `u64` needs no drop.
        |vec| unsafe { vec.set_len(0) },
        |vec| {
            vec.clear();
            [5, 1, 0].into_iter().for_each(|capacity| vec.shrink_to(capacity))
        },
    ];
    for (index, shorten) in shortenings.into_iter().enumerate() {
        let seen = measure_twice(|| {
            let mut vec = roomy();
            shorten(&mut vec);
            assert!(vec.capacity() == 10 || index == 9);
        });
        assert_eq!(seen.never_used_bytes, 64, "{index}");
    }
    let regrown = measure_twice(|| {
        let mut pairs = govec::vec![[0u8; 2]; 5];
        pairs.clear();
        pairs.reserve_exact(7);
        assert_eq!(pairs.into_flattened().capacity(), 14);
    });
    assert_eq!((regrown.never_used_bytes, regrown.spare_bytes_at_drop), (4, 14));
    assert_eq!(size_of::<Vec<u8>>(), size_of::<[usize; 3]>());
}

#[test]
fn a_hand_over_counts_on_any_allocator() {
    let on_global = measure_twice(|| drop(Vec::from(std::vec::Vec::from(roomy()))));
    assert_eq!((on_global.handed_over_bytes, on_global.never_used_bytes), (80, 2 * 64));
    let moving = measure_twice(|| {
        drop(std::vec::Vec::from(GoVec::<u8, Go1_22, AlwaysMove>::from(vec![1, 2])))
    });
    assert!(moving.growths == 0 && moving.live_bytes == 0 && moving.handed_over_bytes >= 2);
}

#[test]
fn collecting_a_vectors_own_iterator_counts_only_a_block_that_is_enlarged() {
    // Go gives 8 bytes to an append of up to 8, and 16 to one of 9.
    for (len, growths, peak_bytes) in [(8, 1, 8), (9, 2, 16)] {
        let seen = measure_twice(|| drop(Vec::from_iter(govec::vec![0u8; len])));
        assert_eq!((seen.growths, seen.peak_bytes, seen.live_bytes), (growths, peak_bytes, 0));
    }
}

#[test]
fn a_closure_has_its_own_peak_whatever_other_threads_do() {
    measure(|| {
        let older = govec::vec![0u8; 5000];
        let (inner, outer) = stats::measure(|| {
            let _held = govec::vec![0u8; 100];
            let panicked =
                govec_testkit::faults::catch(|| stats::measure(|| govec::vec![0u8; 7][7]));
            assert!(panicked.is_err());
            stats::measure(|| {
                std::thread::spawn(|| drop((govec::vec![0u8; 9999], stats::reset())))
                    .join()
                    .unwrap();
                govec::vec![0u8; 10].push(0);
                drop(older);
            })
            .1
        });
        let figures =
            |seen: Snapshot| [seen.growths, seen.peak_bytes, seen.go_peak_bytes, seen.live_bytes];
        assert_eq!([figures(inner), figures(outer)], [[2, 24, 34, 0], [4, 124, 134, 0]]);
    });
}

#[test]
fn a_nested_closures_peaks_count_for_the_outer_one() {
    measure(|| {
        let (_, outer) = stats::measure(|| {
            (govec::vec![0u8; 100], stats::measure(|| govec::vec![0u8; 10].push(0)))
        });
        assert_eq!((outer.peak_bytes, outer.go_peak_bytes, outer.live_bytes), (124, 134, 100));
    });
}

#[test]
#[cfg(feature = "serde")]
fn a_snapshot_serialises_by_the_names_of_its_fields() {
    let json = serde_json::to_value(measure(|| drop(roomy()))).unwrap();
    assert!(
        json["growths"] == 1
            && json["never_used_bytes"] == 64
            && json.as_object().unwrap().len() == 10
    );
}
