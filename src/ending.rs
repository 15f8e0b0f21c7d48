//! How a vector ends. The memory layer says it, and the observer, the events and the recorder pass it on.

/// How a vector ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ending {
    /// It is dropped, or gives up its elements by value.
    Dropped,
    /// It becomes one of std's types, or raw parts.
    HandedOver,
    /// It becomes std's `Vec` for one call in a program that `govec swap` has rewritten, and is
    /// then converted back.
    Lent,
}
