//! Growth worked out without allocating. The `govec` command is a front for this module.

mod rule;
mod table;
mod trace;

use core::fmt;

pub use self::rule::{Rule, Step};
pub use self::trace::{Appends, Summary, Trace};
use crate::policy::{Era, Explanation, Growth, Word, max_capacity};

/// A Go element type, as far as growth can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    /// Its size in bytes.
    pub size: usize,
    /// Whether it holds a pointer.
    pub has_pointers: bool,
}

impl Element {
    /// This element on a Go target with this word size. On its own it has this target's.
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
    /// [`explain`] on this target.
    ///
    /// # Errors
    /// As for `explain`.
    pub fn explain(
        self,
        era: Era,
        len: usize,
        capacity: usize,
        added: usize,
    ) -> Result<Explanation, Error> {
        if len > capacity {
            return Err(Error::LengthAboveCapacity { len, capacity });
        }
        let required = self.check_count(len as u128 + added as u128)?;
        let explanation = era.explain(self.growth(len, capacity, required));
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

    /// The most elements that this target's vectors hold, or a narrower Go target's slices.
    fn most(self) -> usize {
        let size = self.element.size;
        if self.word.bytes() >= size_of::<usize>() {
            return max_capacity(size);
        }
        self.word.int_max().min(u32::MAX as usize / size.max(1))
    }

    fn check_count(self, count: u128) -> Result<usize, Error> {
        let fitting = usize::try_from(count).ok().filter(|&count| count <= self.most());
        fitting.ok_or(Error::Overflow { count, size: self.element.size })
    }
}

/// Why a question has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// No slice is longer than its capacity.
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
    /// Past half of its largest `int`, Go adds one page at a time: too many growths to follow.
    TooLongForGo {
        /// The longest trace under Go's rules.
        most: usize,
    },
    /// Zero-sized elements never allocate, so there is no growth to follow.
    ZeroSized,
    /// Appends of no elements never reach any length.
    EmptyBatch,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LengthAboveCapacity { len, capacity } => {
                write!(f, "the length {len} is above the capacity {capacity}")
            }
            Self::Overflow { count, size } => {
                write!(
                    f,
                    "size overflow: {count} elements of {size} bytes do not fit the address space"
                )
            }
            Self::TooLongForGo { most } => {
                write!(f, "doubling overflows Go's int past {most} elements")
            }
            Self::ZeroSized => {
                f.write_str("elements of size 0 never allocate, so there is no growth to follow")
            }
            Self::EmptyBatch => f.write_str("a batch needs at least one element"),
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
