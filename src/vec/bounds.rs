//! Index and range checks, reported at the user's line.

use core::ops::{Bound, Range, RangeBounds};

/// Checks `range` against `len` elements, and returns it as indices. Each bound is read only once,
/// because a user's `RangeBounds` may answer differently the second time.
#[inline]
#[track_caller]
pub(crate) fn checked_range(range: impl RangeBounds<usize>, len: usize) -> Range<usize> {
    let end = match range.end_bound() {
        Bound::Unbounded => len,
        Bound::Excluded(&end) if end <= len => end,
        Bound::Included(&last) if last < len => last + 1,
        Bound::Excluded(&bad) | Bound::Included(&bad) => bound_out_of_range("end", bad, len),
    };
    let start = match range.start_bound() {
        Bound::Unbounded => 0,
        Bound::Included(&start) if start <= end => start,
        Bound::Excluded(&before) if before < end => before + 1,
        Bound::Included(&start) if start <= len => reversed_range(start, end),
        Bound::Excluded(&before) if before < len => reversed_range(before + 1, end),
        Bound::Included(&bad) | Bound::Excluded(&bad) => bound_out_of_range("start", bad, len),
    };
    start..end
}

#[cold]
#[track_caller]
fn bound_out_of_range(which: &str, bound: usize, len: usize) -> ! {
    panic!("range {which} index {bound} out of range for slice of length {len}")
}

#[cold]
#[track_caller]
fn reversed_range(start: usize, end: usize) -> ! {
    panic!("slice index starts at {start} but ends at {end}")
}

/// Checks that `index` names an element.
#[inline]
#[track_caller]
pub(super) fn check_element(operation: &str, index: usize, len: usize) {
    if index >= len {
        bad_index(operation, index, "<", len);
    }
}

/// Checks that `index` names an element or the end.
#[inline]
#[track_caller]
pub(super) fn check_position(operation: &str, index: usize, len: usize) {
    if index > len {
        bad_index(operation, index, "<=", len);
    }
}

#[cold]
#[track_caller]
fn bad_index(operation: &str, index: usize, relation: &str, len: usize) -> ! {
    panic!("{operation} index (is {index}) should be {relation} len (is {len})")
}
