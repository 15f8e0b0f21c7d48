//! What both sides run, and what is compared afterwards.

use arbitrary::Arbitrary;

/// A Go statement over four variables. `to`, `from` and `other` name variables, modulo 4.
///
/// For `CompactNear`, neighbours count as equal if they differ by less than 64.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Statement<N> {
    Make { to: N, len: N, capacity: N },
    Nil { to: N },
    Assign { to: N, from: N },
    Slice { to: N, from: N, low: Option<N>, high: Option<N> },
    Slice3 { to: N, from: N, low: N, high: N, max: N },
    Append { to: N, from: N, count: N, first: N },
    Extend { to: N, from: N, other: N },
    Set { to: N, index: N, value: N },
    Copy { to: N, from: N },
    Grow { to: N, from: N, count: N },
    Clip { to: N, from: N },
    ShallowCopy { to: N, from: N },
    Push { to: N, value: N },
    Insert { to: N, from: N, index: N, other: N },
    Delete { to: N, from: N, low: N, high: N },
    DeleteBelow { to: N, from: N, value: N },
    Replace { to: N, from: N, low: N, high: N, other: N },
    Compact { to: N, from: N },
    CompactNear { to: N, from: N },
    Concat { to: N, from: N, other: N },
    Repeat { to: N, from: N, count: N },
    Reverse { to: N },
    Sort { to: N },
    SortByHighBits { to: N },
    Search { to: N, value: N },
    Clear { to: N },
}

pub(super) fn number(n: impl Into<usize>) -> usize {
    n.into()
}

pub(super) fn variable(n: impl Into<usize>) -> usize {
    n.into() % 4
}

/// The state of one variable: its length and the keys of its elements up to the capacity, or `None`
/// for nil.
pub type State = Option<(usize, Vec<u8>)>;
