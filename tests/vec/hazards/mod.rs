//! One test for each way in which vectors have broken in std or in published crates. The cases that
//! must not compile are in tests/compile_fail.md.

mod allocators;
mod go_growth;
mod limits;
mod overrun;
mod pointers;
mod user_code;

use govec_testkit::elements::{Element, keys, live};
use govec_testkit::faults::assert_no_violation;
use govec_testkit::ledger::Ledger;

use crate::Audited;

/// Asserts that the vector holds the keys `expected`, and that no element or block is left once it
/// is dropped.
#[track_caller]
fn assert_finally<T: Element, P: govec::GrowthPolicy>(vec: Audited<T, P>, expected: &[u8]) {
    assert_eq!(keys(&vec), expected);
    drop(vec);
    assert_nothing_left();
}

#[track_caller]
fn assert_nothing_left() {
    assert_no_violation();
    assert_eq!((live(), Ledger::live_blocks()), (0, 0), "elements and blocks left");
}
