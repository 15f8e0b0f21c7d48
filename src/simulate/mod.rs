//! Growth worked out without allocating. The `govec` command's `explain`, `trace` and `plot` print what
//! this module computes.

mod rule;
mod table;
mod trace;

use core::fmt;

pub use self::rule::{Rule, Step};
pub use self::trace::{Appends, Summary, Trace};
use crate::policy::{Era, Explanation, Growth, Named, Word, max_capacity};

/// The properties of a Go element type that affect growth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    /// Its size in bytes.
    pub size: usize,
    /// Whether it holds a pointer.
    pub has_pointers: bool,
}

impl Element {
    /// A slice of this element on a Go target with this word size. An `Element` that is used directly
    /// has the word size of the target that this crate is compiled for.
    pub const fn on(self, word: Word) -> Slice {
        Slice { element: self, word }
    }
}

/// A Go slice type on one target: its element and the word size. [`Element::on`] makes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slice {
    element: Element,
    word: Word,
}

impl From<Element> for Slice {
    fn from(element: Element) -> Self {
        element.on(Word::NATIVE)
    }
}

impl Slice {
    /// [`explain`], with this slice's word size, for an era or for any named policy of Go's.
    ///
    /// # Errors
    /// As for `explain`, and if the policy is not one of Go's.
    pub fn explain(
        self,
        policy: impl Into<Named>,
        len: usize,
        capacity: usize,
        added: usize,
    ) -> Result<Explanation, Error> {
        if len > capacity {
            return Err(Error::LengthAboveCapacity { len, capacity });
        }
        let required = self.check_count(len as u128 + added as u128)?;
        let growth = self.growth(len, capacity, required);
        let explanation = policy.into().explain(growth).ok_or(Error::NotGo)?;
        self.check_count(explanation.new_capacity as u128)?;
        Ok(explanation)
    }

    fn growth(self, len: usize, capacity: usize, required: usize) -> Growth {
        let Element { size, has_pointers } = self.element;
        Growth::new(len, capacity, required, size).with_pointers(has_pointers).with_word(self.word)
    }

    fn bytes(self, count: usize) -> u128 {
        count as u128 * self.element.size as u128
    }

    /// The largest length: that of a vector here, or that of a Go slice if the Go target's word is
    /// narrower.
    fn max_len(self) -> usize {
        let size = self.element.size;
        if self.word.bytes() >= size_of::<usize>() {
            return max_capacity(size);
        }
        self.word.int_max().min(u32::MAX as usize / size.max(1))
    }

    fn check_count(self, count: u128) -> Result<usize, Error> {
        let fitting = usize::try_from(count).ok().filter(|&count| count <= self.max_len());
        fitting.ok_or(Error::Overflow { count, size: self.element.size })
    }
}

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

/// [`Era::explain`] for appending `added` elements, after checking that the slices can exist.
///
/// # Errors
/// If `len > capacity`, or the slice is too large before or after the append.
///
/// ```
/// use govec::policy::Era;
/// use govec::simulate::{Element, explain};
///
/// let int64 = Element { size: 8, has_pointers: false };
/// assert_eq!(explain(Era::Go1_22, int64, 512, 512, 1)?.new_capacity, 848);
/// assert!(explain(Era::Go1_22, int64, 513, 512, 1).is_err());
/// # Ok::<(), govec::simulate::Error>(())
/// ```
pub fn explain(
    era: Era,
    element: Element,
    len: usize,
    capacity: usize,
    added: usize,
) -> Result<Explanation, Error> {
    Slice::from(element).explain(era, len, capacity, added)
}
