//! All that the counters and the profiler learn of a vector.

use super::block::RawBlock;
use crate::policy::Cause;

/// Something that happens to a vector or its block. The vector is in a valid state when it is sent.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "internal-events"), allow(dead_code))]
pub(crate) enum Notice {
    /// The allocator is about to be asked to resize the block. `Resized` or `Refused` follows.
    Resizing,
    /// The block has taken the place of `old`, which held `len` elements. Either may have no slots.
    Resized { old: RawBlock, len: usize, cause: Cause },
    /// The block stays as it was, after an error or a panic.
    Refused,
    /// The vector has taken over the block from one of std's types, or from raw parts.
    Adopted,
    /// The vector was collected from an iterator whose type has this name.
    Collected { iterator: &'static str },
    /// The length is about to fall from `len`.
    Falling { len: usize },
    /// The length has fallen in one step, as by `truncate` or `retain`, and not by single removals.
    Cut,
    /// The program has borrowed the spare slots after `len`, and may fill them without raising the
    /// length.
    SpareLent { len: usize },
    /// Inserting or removing `edited` elements at `index` has moved the `tail` elements after them.
    Shifted { index: usize, edited: usize, tail: usize },
    /// The vector ends with `len` elements. `Released` follows, at once or later.
    Ended { len: usize, ending: Ending },
    /// The block is about to be freed, or passes to an owner that is not a `GoVec`.
    Released,
}

/// How a vector ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ending {
    /// It is dropped, or gives up its elements by value.
    Dropped,
    /// It becomes one of std's types, or raw parts.
    HandedOver,
    /// It becomes std's `Vec` for one call, and is then converted back.
    Lent,
}
