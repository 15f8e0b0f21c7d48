//! The feature `std-allocator`, on a compiler that has std's `Allocator` trait.

#![cfg(std_allocator)]
#![cfg_attr(std_allocator_is_unstable, feature(allocator_api))]

use std::alloc::{AllocError, Allocator, Layout, System};
use std::cell::Cell;
use std::ptr::NonNull;

use arbitrary::Unstructured;
use govec::allocator::{AppendHeap, FromStd};
use govec::check::Calls;
use govec::policy::Go1_22;
use govec::{GoVec, TryReserveError};

/// An allocator that implements only std's `Allocator` trait. The cell holds the bytes that it may
/// still hand out.
struct Budget(Cell<usize>);

// SAFETY: every block is allocated and freed by `System`, with the caller's layout.
unsafe impl Allocator for Budget {
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        self.0.set(self.0.get().checked_sub(layout.size()).ok_or(AllocError)?);
        System.allocate(layout)
    }

    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        self.0.set(self.0.get() + layout.size());
        // SAFETY: the caller passes a live block of `System` with its layout.
        unsafe { System.deallocate(block, layout) }
    }
}

#[test]
fn a_std_allocator_holds_a_govec() {
    let budget = Budget(Cell::new(20_000));
    let mut numbers = GoVec::<u64, Go1_22, _>::new_in(FromStd(&budget));
    (0..513).for_each(|number| numbers.push(number));
    assert_eq!((numbers.capacity(), budget.0.get()), (848, 20_000 - 848 * 8));
    assert!(matches!(numbers.try_reserve(5000), Err(TryReserveError::AllocError { .. })));
    numbers.shrink_to_fit();
    assert_eq!(budget.0.get(), 20_000 - 513 * 8);
    assert!(numbers.into_iter().eq(0..513));
    assert_eq!(budget.0.get(), 20_000);

    let zeroes: GoVec<u8, Go1_22, FromStd<System>> = govec::govec![0; 3];
    assert_eq!(zeroes, [0; 3]);
}

#[test]
fn append_heap_holds_a_std_vec() {
    let mut numbers = Vec::new_in(AppendHeap);
    (0..2_000_000u64).for_each(|number| numbers.push(number));
    assert!(numbers.iter().copied().eq(0..2_000_000));
    numbers.truncate(3);
    assert_eq!(*numbers.into_boxed_slice(), [0, 1, 2]);
}

#[test]
fn both_bridges_keep_the_allocator_contract() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..50 {
        let input = [(); 200].map(|()| random.u8(..));
        let calls: Calls = Unstructured::new(&input).arbitrary().unwrap();
        assert_eq!(calls.run_and_count_refusals(&FromStd(AppendHeap)), 0);
    }
}
