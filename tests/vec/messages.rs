//! Bad input panics with `Vec`'s words, at the caller's line, before anything changes.

use std::io;
use std::ops::Bound::{Excluded, Included, Unbounded};

use govec::TryReserveError;
use govec_testkit::faults::catch;

macro_rules! assert_panics_like_vec {
    (|$vec:ident| $call:expr) => {{
        let (mut ours, mut theirs) = (govec::vec![1, 2, 3], vec![1, 2, 3]);
        let expected = catch(|| {
            (|$vec: &mut Vec<i32>| {
                let _ = $call;
            })(&mut theirs)
        })
        .unwrap_err();
        let panic = catch(|| {
            (|$vec: &mut govec::Vec<i32>| {
                let _ = $call;
            })(&mut ours)
        })
        .unwrap_err();
        assert_eq!(panic.message, expected.message);
        assert_eq!((&*panic.file, panic.line), (file!(), line!()));
        assert_eq!((&ours[..], ours.capacity()), (&[1, 2, 3][..], 3));
    }};
}

#[test]
fn bad_indices() {
    assert_panics_like_vec!(|vec| vec.insert(4, 0));
    assert_panics_like_vec!(|vec| vec.insert_mut(usize::MAX, 0));
    assert_panics_like_vec!(|vec| vec.remove(3));
    assert_panics_like_vec!(|vec| vec.swap_remove(3));
    assert_panics_like_vec!(|vec| vec.split_off(4));
    assert_panics_like_vec!(|vec| vec[3].pow(1));
    assert_panics_like_vec!(|vec| vec[2..4].fill(0));
}

#[test]
fn bad_ranges() {
    for range in [
        (Included(2), Excluded(1)),
        (Included(3), Included(1)),
        (Included(4), Unbounded),
        (Included(1), Excluded(4)),
        (Unbounded, Included(3)),
        (Included(0), Included(usize::MAX)),
        (Excluded(usize::MAX), Unbounded),
    ] {
        assert_panics_like_vec!(|vec| vec.drain(range));
        assert_panics_like_vec!(|vec| vec.splice(range, [0]));
        assert_panics_like_vec!(|vec| vec.extract_if(range, |_| true));
        assert_panics_like_vec!(|vec| vec.extend_from_within(range));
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

    let theirs = io::Error::from(vec![0].try_reserve(usize::MAX).unwrap_err());
    assert_eq!(io::Error::from(refused).kind(), theirs.kind());
}
