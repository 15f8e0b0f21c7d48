//! Questions that have no answer.

use core::fmt;

/// Why a growth cannot be simulated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The length is greater than the capacity.
    LengthAboveCapacity {
        /// The length given.
        len: usize,
        /// The capacity given.
        capacity: usize,
    },
    /// The elements would take more than `isize::MAX` bytes, or number more than `usize::MAX`.
    Overflow {
        /// How many elements.
        count: u128,
        /// The size of each.
        size: usize,
    },
    /// The length is more than half of Go's largest `int`. From there Go adds one page at a time, which
    /// makes too many growths to follow.
    TooLongForGo {
        /// The longest trace under Go's rules.
        most: usize,
    },
    /// Zero-sized elements never allocate, so there is no growth to follow.
    ZeroSized,
    /// The batch size is 0, so the appends would never reach the length.
    EmptyBatch,
    /// The policy is not one of Go's, so it has no steps to explain.
    NotGo,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LengthAboveCapacity { len, capacity } => {
                write!(f, "the length {len} is above the capacity {capacity}")
            }
            Self::Overflow { count, size } => {
                let elements = if *count == 1 { "element" } else { "elements" };
                write!(
                    f,
                    "size overflow: the address space cannot hold {count} {size}-byte {elements}"
                )
            }
            Self::TooLongForGo { most } => {
                write!(f, "doubling overflows Go's int past {most} elements")
            }
            Self::ZeroSized => {
                f.write_str("elements of size 0 never allocate, so there is no growth to follow")
            }
            Self::EmptyBatch => f.write_str("a batch needs at least one element"),
            Self::NotGo => f.write_str("only Go's policies have steps to explain"),
        }
    }
}

impl core::error::Error for Error {}
