//! The counters. They are process-wide, so these tests take turns.

#![cfg(feature = "stats")]

use std::mem::forget;
use std::rc::Rc;
use std::sync::{Mutex, PoisonError};

use bumpalo::Bump;
use govec::allocator::AlwaysMove;
use govec::policy::Go1_22;
use govec::stats::{self, Snapshot};
use govec::{GoVec, Vec};

/// The counters that `job` leaves, with the live and peak bytes counted from its start.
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

/// Two elements in room for ten.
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

#[test]
fn threads_add_up() {
    let seen = measure(|| {
        let build = || {
            (0..200).map(|_| (0..9).filter(|_| true).collect()).collect::<std::vec::Vec<Vec<u64>>>()
        };
        std::thread::scope(|scope| {
            drop([(); 4].map(|()| scope.spawn(build)).map(|thread| thread.join()))
        });
    });
    assert_eq!(
        [seen.growths, seen.go_copied_bytes, seen.spare_bytes_at_drop],
        [5, 15 * 8, 7 * 8].map(|each| each * 800)
    );
    assert_eq!((seen.live_bytes, seen.peak_bytes), (0, 800 * 16 * 8));
}

#[test]
#[cfg(all(target_pointer_width = "64", not(miri)))]
fn no_counter_wraps() {
    use govec::allocator_api2::alloc::{AllocError, Allocator, Layout};
    use std::ptr::NonNull;

    struct Boundless;
    // SAFETY: the blocks have no memory behind them, and this test puts no element in one.
    unsafe impl Allocator for Boundless {
        fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
            Ok(NonNull::slice_from_raw_parts(NonNull::dangling(), layout.size()))
        }
        unsafe fn deallocate(&self, _: NonNull<u8>, _: Layout) {}
    }
    let seen = measure(|| {
        (0..5).for_each(|_| drop(GoVec::<u8, Go1_22, _>::with_capacity_in(1 << 62, Boundless)))
    });
    assert_eq!(seen.spare_bytes_at_drop, u64::MAX);
    assert_eq!(Snapshot::default() - seen, Snapshot::default());
}

#[test]
fn a_snapshot_prints_as_a_table() {
    let expected = "\
growths                                 1
bytes Go would have copied              0
bytes in moved blocks                   0
live bytes                              0
peak bytes                             80
spare bytes at drop                    64";
    assert_eq!(measure(|| drop(roomy())).to_string(), expected);
}
