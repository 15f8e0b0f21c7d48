//! Bad input panics whenever it does on `Vec`, at the caller's line, and before anything changes.
//! std may reword its messages, so the expected messages are written out here.

use std::io;
use std::ops::Bound::{Excluded, Included, Unbounded};

use govec::TryReserveError;
use govec_testkit::faults::catch;

/// Runs the call on a `GoVec` and on a `Vec`, and asserts that both panic or neither does. Gives
/// the message of `GoVec`'s panic, if there is one.
macro_rules! panic_of {
    (|$vec:ident| $call:expr) => {{
        let (mut ours, mut theirs) = (govec::vec![1, 2, 3], vec![1, 2, 3]);
        let expected = catch(|| (|$vec: &mut Vec<i32>| _ = $call)(&mut theirs));
        let result = catch(|| (|$vec: &mut govec::Vec<i32>| _ = $call)(&mut ours));
        assert_eq!((result.is_err(), &ours[..]), (expected.is_err(), &theirs[..]));
        result.err().map(|panic| {
            assert_eq!((&*panic.file, panic.line, ours.capacity()), (file!(), line!(), 3));
            panic.message
        })
    }};
}

#[test]
fn bad_indices() {
    for (message, expected) in [
        (panic_of!(|vec| vec.insert(4, 0)), "insertion index (is 4) should be <= len (is 3)"),
        (panic_of!(|vec| vec.insert_mut(5, 0)), "insertion index (is 5) should be <= len (is 3)"),
        (panic_of!(|vec| vec.remove(3)), "removal index (is 3) should be < len (is 3)"),
        (panic_of!(|vec| vec.swap_remove(3)), "swap_remove index (is 3) should be < len (is 3)"),
        (panic_of!(|vec| vec.split_off(4)), "`at` split index (is 4) should be <= len (is 3)"),
    ] {
        assert_eq!(message.as_deref(), Some(expected));
    }
    assert!(panic_of!(|vec| vec[3].pow(1)).is_some());
    assert!(panic_of!(|vec| vec[2..4].fill(0)).is_some());
}

#[test]
fn exactly_the_ranges_that_vec_refuses_are_refused() {
    let indices = [0, 1, 2, 3, 4, usize::MAX];
    let bounds = [&indices.map(Included)[..], &indices.map(Excluded), &[Unbounded]].concat();
    for range in bounds.iter().flat_map(|&start| bounds.iter().map(move |&end| (start, end))) {
        let message = panic_of!(|vec| vec.drain(range));
        assert_eq!(panic_of!(|vec| vec.splice(range, [0])), message);
        assert_eq!(panic_of!(|vec| vec.extract_if(range, |_| true)), message);
        assert_eq!(panic_of!(|vec| vec.extend_from_within(range)), message);
    }
}

#[test]
fn a_bad_range_names_the_bound_at_fault() {
    for (range, expected) in [
        ((Included(2), Excluded(1)), "slice index starts at 2 but ends at 1"),
        ((Included(4), Unbounded), "range start index 4 out of range for slice of length 3"),
        ((Included(1), Excluded(4)), "range end index 4 out of range for slice of length 3"),
        ((Unbounded, Included(3)), "range end index 3 out of range for slice of length 3"),
    ] {
        assert_eq!(panic_of!(|vec| vec.drain(range)).as_deref(), Some(expected));
    }
}

#[test]
fn an_excluded_start_at_the_end_is_out_of_range() {
    let panic = catch(|| govec::vec![1, 2, 3].drain((Excluded(3), Unbounded)).count()).unwrap_err();
    assert_eq!(panic.message, "range start index 3 out of range for slice of length 3");
}

#[test]
fn errors_name_their_cause() {
    let refused = TryReserveError::AllocError { layout: std::alloc::Layout::new::<[u8; 24]>() };
    assert_eq!(refused.to_string(), "memory allocation failed: the allocator refused 24 bytes");
    assert_eq!(
        TryReserveError::CapacityOverflow.to_string(),
        "memory allocation failed: capacity overflow"
    );

    assert_eq!(io::Error::from(refused).kind(), io::ErrorKind::OutOfMemory);
}
