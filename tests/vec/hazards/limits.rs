//! Sizes and indices at their limits.

use govec::TryReserveError::{AllocError, CapacityOverflow};
use govec_testkit::elements::{Counted, Element, Tracked, live};
use govec_testkit::faults::catch;
use govec_testkit::ledger::Ledger;

use super::{assert_finally, assert_nothing_left};
use crate::{Audited, counting};

#[track_caller]
fn assert_overflows<R>(f: impl FnOnce() -> R) {
    assert_eq!(catch(|| drop(f())).unwrap_err().message, "capacity overflow");
}

#[test]
fn a_size_past_the_limit_is_refused_and_loses_nothing() {
    let mut vec = counting(1);
    let most = isize::MAX as usize / size_of::<Tracked>();
    for additional in [usize::MAX, usize::MAX - 1, usize::MAX / 8, most] {
        assert_eq!(vec.try_reserve(additional), Err(CapacityOverflow));
        assert_eq!(vec.try_reserve_exact(additional), Err(CapacityOverflow));
        assert_overflows(|| vec.reserve(additional));
        assert_overflows(|| vec.reserve_exact(additional));
    }
    assert_overflows(|| Audited::<Tracked>::with_capacity(most + 1));
    assert_overflows(|| govec::vec![0u64; most + 1]);
    assert_overflows(|| vec.extend(std::iter::repeat_with(|| Tracked::new(0))));
    // The required size is within `isize::MAX` bytes, and only Go's rounding to pages passes that
    // limit. So the allocator is asked for the largest valid size, and refuses.
    assert!(
        matches!(vec.try_reserve(most - 1), Err(AllocError { layout }) if layout.size() == most * 8)
    );
    assert_finally(vec, &[0]);
}

#[test]
fn the_length_never_wraps() {
    let mut vec = govec::Vec::<()>::new();
    // SAFETY: `()` needs no initialising, and the capacity is `usize::MAX`.
    unsafe { vec.set_len(usize::MAX) };
    assert_overflows(|| vec.push(()));
    assert_overflows(|| vec.insert(0, ()));
    assert_overflows(|| vec.extend([()]));
    assert_overflows(|| vec.extend(std::iter::repeat(()).filter(|()| true)));
    assert_overflows(|| vec.extend_from_within(..1));
    assert_overflows(|| vec.append(&mut govec::vec![()]));
    assert_overflows(|| vec.splice(..0, [()]).count());
    assert_eq!(vec.len(), usize::MAX);
}

#[test]
fn indices_are_checked_and_shifts_stay_in_the_block() {
    let mut vec = counting(4);
    assert_eq!((vec.remove(3).key(), vec.remove(0).key()), (3, 0));
    assert!(catch(|| vec.insert(3, Tracked::new(9))).is_err());
    assert!(catch(|| vec.remove(2)).is_err());
    assert!(catch(|| vec.swap_remove(2)).is_err());
    assert!(catch(|| vec[2].key()).is_err());
    assert!(catch(|| vec.drain(0..=usize::MAX).count()).is_err());
    vec.insert(2, Tracked::new(8));
    vec.insert(0, Tracked::new(7));
    assert_eq!((vec.capacity(), vec.remove(0).key()), (4, 7));
    assert_finally(vec, &[1, 2, 8]);
}

#[test]
fn zero_sized_elements_each_drop_once() {
    let mut vec = Audited::<Counted>::new();
    vec.extend((0..5).map(Counted::new));
    assert_eq!((live(), vec.capacity()), (5, usize::MAX));
    vec.drain(1..3);
    vec.shrink_to_fit();
    assert_eq!((live(), vec.len(), vec.capacity()), (3, 3, usize::MAX));
    drop(vec);
    assert_eq!(Ledger::calls(), 0);
    assert_nothing_left();
}

#[test]
fn an_unallocated_vector_works_and_frees_nothing() {
    let mut vec = Audited::<Tracked>::new();
    assert_eq!((vec.drain(..).count(), vec.splice(.., None).count()), (0, 0));
    assert_eq!(vec.extract_if(.., |_| true).count(), 0);
    assert!(!vec.as_ptr().is_null());
    assert_eq!((vec.into_iter().count(), Ledger::calls()), (0, 0));
}

#[test]
fn an_empty_box_frees_only_what_its_allocator_gave() {
    drop(Audited::<Tracked>::new().into_boxed_slice_in());
    drop(Audited::<Tracked>::with_capacity(4).into_boxed_slice_in());
    drop(Audited::<Counted>::from([Counted::new(0)]).into_boxed_slice_in());
    assert_nothing_left();
}
