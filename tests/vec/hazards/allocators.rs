//! Allocators that move blocks, grant more than was asked, fail, or have state.

use std::alloc::Layout;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex};

use bumpalo::Bump;
use govec::allocator::{Allocator, AlwaysMove, Global};
use govec::allocator_api2::alloc::AllocError;
use govec::policy::Go1_22;
use govec::{GoVec, TryReserveError, govec};
use govec_testkit::elements::{Counted, Element, Tracked, keys};
use govec_testkit::faults::{Site, catch_with, inject, set_refusals_are_returned};
use govec_testkit::ledger::{Habits, Ledger};

use super::{assert_finally, assert_nothing_left};
use crate::{Audited, counting};

fn always_relocate() {
    Ledger::reset(Habits { relocates: true, ..Default::default() });
}

#[test]
fn a_splice_that_grows_never_touches_the_old_block() {
    always_relocate();
    let mut vec: Audited<u8> = govec![1, 2, 3, 4, 5];
    vec.splice(1..2, [8, 9]);
    assert_finally(vec, &[1, 8, 9, 3, 4, 5]);

    let mut vec = counting(2);
    vec.extend_from_within(..);
    assert_finally(vec, &[0, 1, 0, 1]);
}

#[test]
fn boxing_uses_the_address_that_shrinking_gave() {
    always_relocate();
    let mut vec = counting(5);
    vec.truncate(2);
    let old = vec.as_ptr();
    let boxed = vec.into_boxed_slice_in();
    assert_ne!(boxed.as_ptr(), old);
    assert_eq!(keys(&*boxed), [0, 1]);
    drop(boxed);
    assert_nothing_left();
}

#[test]
fn a_capacity_that_is_enough_causes_no_allocator_call() {
    always_relocate();
    let mut vec = counting(4);
    let before = (vec.as_ptr(), vec.capacity(), Ledger::calls());
    vec.reserve(0);
    vec.reserve_exact(0);
    vec.try_reserve(0).and(vec.try_reserve_exact(0)).unwrap();
    vec.shrink_to_fit();
    vec.pop();
    vec.shrink_to(4);
    vec.shrink_to(usize::MAX);
    vec.reserve(1);
    assert_eq!((vec.as_ptr(), vec.capacity(), Ledger::calls()), before);
}

/// Grows a small block to a much larger one. If the copy reads past the end of the old block, only
/// AddressSanitizer reports it.
fn grow_from_16_bytes(allocator: impl Allocator) {
    for capacity in [512, 4096] {
        let mut vec = GoVec::<u8, Go1_22, _>::with_capacity_in(16, &allocator);
        vec.extend(0..16);
        vec.reserve_exact(capacity - 16);
        assert!(vec.iter().copied().eq(0..16) && vec.capacity() == capacity);
    }
}

#[test]
fn growth_on_append_heap_reads_only_the_old_block() {
    grow_from_16_bytes(govec::allocator::AppendHeap);
}

#[test]
fn growth_reads_only_the_old_block() {
    grow_from_16_bytes(AlwaysMove(Global));
    grow_from_16_bytes(&Bump::new());

    let mut vec = govec::vec![7u8; 16];
    vec.reserve_exact(500);
    assert_eq!(vec, [7; 16]);
}

#[test]
fn extra_room_from_the_allocator_is_ignored() {
    Ledger::reset(Habits { grants_extra: true, ..Default::default() });
    let mut vec = counting(3);
    assert_eq!(vec.capacity(), 3);
    vec.push(Tracked::new(3));
    assert_eq!(vec.capacity(), 6);
    assert_eq!(keys(&*vec.into_boxed_slice_in()), [0, 1, 2, 3]);
    assert_nothing_left();
}

#[test]
fn a_failing_allocator_leaves_the_vector_as_it_was() {
    let mut vec = counting(4);
    vec.pop();
    let before = (vec.as_ptr(), vec.capacity());
    inject(Site::Allocator, 0, || vec.reserve(2));
    inject(Site::Allocator, 0, || vec.shrink_to_fit());
    set_refusals_are_returned(true);
    let (refused, _) = catch_with(Some((Site::Allocator, 0)), || vec.try_reserve(2));
    assert_eq!(
        refused,
        Ok(Err(TryReserveError::AllocError { layout: Layout::new::<[Tracked; 8]>() }))
    );
    assert_eq!(((vec.as_ptr(), vec.capacity()), keys(&vec)), (before, vec![0, 1, 2]));

    set_refusals_are_returned(false);
    inject(Site::Allocator, 0, || vec.into_boxed_slice_in());
    assert_nothing_left();
}

#[test]
fn boxing_zero_sized_elements_drops_them_if_the_allocator_unwinds() {
    let vec: Audited<Counted> = govec![Counted::new(0)];
    inject(Site::Allocator, 0, || vec.into_boxed_slice_in());
    assert_nothing_left();
}

#[test]
#[cfg(all(unix, not(miri)))]
fn a_refusal_outside_try_reserve_aborts() {
    use std::os::unix::process::ExitStatusExt;

    use govec_testkit::process;
    if let Some(case) = process::role() {
        let mut vec: Audited<u64> = govec![1, 2, 3];
        set_refusals_are_returned(true);
        let _ = catch_with(Some((Site::Allocator, 0)), || match &*case {
            "push" => vec.push(4),
            "reserve" => vec.reserve(5),
            "with_capacity" => vec = Audited::with_capacity(7),
            _ => {
                vec.pop();
                vec.shrink_to_fit();
            }
        });
        return;
    }
    for (case, bytes) in [("push", 48), ("reserve", 64), ("with_capacity", 56), ("shrink", 16)] {
        let name = "hazards::allocators::a_refusal_outside_try_reserve_aborts";
        let child = process::this_test(name, case).env("RUST_BACKTRACE", "0").output().unwrap();
        let (stderr, sigabrt) = (String::from_utf8_lossy(&child.stderr), 6);
        assert_eq!(child.status.signal(), Some(sigabrt), "{case}: {stderr}");
        assert!(stderr.contains(&format!(" {bytes} ")), "{case}: {stderr}");
    }
}

#[test]
fn the_allocator_handle_drops_once_after_the_free() {
    struct Logging(Arc<Mutex<Vec<&'static str>>>);
    impl Drop for Logging {
        fn drop(&mut self) {
            self.0.lock().unwrap().push("drop");
        }
    }
    // SAFETY: every block is allocated and freed by `Global`, with the caller's layout.
    unsafe impl Allocator for Logging {
        fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
            self.0.lock().unwrap().push("allocate");
            Global.allocate(layout)
        }

        unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
            self.0.lock().unwrap().push("free");
            // SAFETY: the caller passes a live block of `Global` with its layout.
            unsafe { Global.deallocate(block, layout) }
        }
    }

    type Logged = GoVec<[u8; 8], Go1_22, Logging>;
    let endings: [fn(Logged); 6] = [
        drop,
        |vec| drop(vec.into_iter()),
        |vec| drop(vec.into_boxed_slice_in()),
        |vec| drop(vec.into_flattened()),
        |vec| drop(vec.with_policy::<govec::policy::RustStd>()),
        |vec| drop(Arc::<[_]>::from(vec)),
    ];
    for end in endings {
        let log = Arc::default();
        drop(Logged::new_in(Logging(Arc::clone(&log))).into_iter());
        let mut vec = Logged::new_in(Logging(Arc::clone(&log)));
        vec.push([0; 8]);
        end(vec);
        assert_eq!(*log.lock().unwrap(), ["drop", "allocate", "free", "drop"]);
        assert_eq!(Arc::strong_count(&log), 1);
    }
}

#[test]
fn a_bump_arena_holds_vectors_with_go_capacities() {
    let arena = Bump::new();
    let mut strings = GoVec::<String, Go1_22, _>::new_in(&arena);
    let mut numbers = GoVec::<u64, Go1_22, _>::new_in(&arena);
    for number in 0..513 {
        numbers.push(number);
        strings.push(number.to_string());
    }
    assert_eq!(numbers.capacity(), 848);
    numbers.splice(1..512, [7]);
    assert_eq!(*numbers.clone().into_boxed_slice_in(), [0, 7, 512]);
    assert!(strings.split_off(511).into_iter().eq(["511", "512"]));

    arena.set_allocation_limit(Some(arena.allocated_bytes()));
    assert!(matches!(numbers.try_reserve(1 << 20), Err(TryReserveError::AllocError { .. })));
    assert_eq!(numbers, [0, 7, 512]);
}

#[test]
fn always_move_moves_on_every_growth() {
    let mut vec = GoVec::<u64, Go1_22, AlwaysMove>::new();
    while vec.len() < 1000 {
        let before = vec.as_ptr();
        vec.resize(vec.capacity() + 1, 7);
        assert_ne!(vec.as_ptr(), before);
    }
    assert!(vec.iter().all(|&value| value == 7));
}

/// `GoVec` grows small blocks of the global allocator by allocating and copying, which is faster
/// than `realloc`. Any other allocator must get one call of `grow`, since it may be able to grow in
/// place.
#[test]
fn other_allocators_are_asked_to_grow() {
    let mut vec = counting(1);
    vec.push(Tracked::new(1));
    assert_eq!(Ledger::calls(), 2);
}
