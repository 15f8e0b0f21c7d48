//! `GoVec` and the policies, case by case. tests/model.rs covers operations in bulk.

mod conversions;
mod hazards;
mod messages;
mod policies;
mod stack;
mod surface;

use govec::GoVec;
use govec::policy::Go1_22;
use govec_testkit::elements::{Element, Tracked};
use govec_testkit::ledger::Ledger;

/// A vector whose every allocator call is checked.
type Audited<T, P = Go1_22> = GoVec<T, P, Ledger>;

/// A full vector with the keys `0..len`.
fn counting(len: u8) -> Audited<Tracked> {
    let mut vec = Audited::with_capacity(len.into());
    vec.extend((0..len).map(Tracked::new));
    vec
}
