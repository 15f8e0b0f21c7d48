//! The Go slice type that is simulated, and one append to it.

use super::Error;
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
    pub(super) element: Element,
    pub(super) word: Word,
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

    pub(super) fn growth(self, len: usize, capacity: usize, required: usize) -> Growth {
        let Element { size, has_pointers } = self.element;
        Growth::new(len, capacity, required, size).with_pointers(has_pointers).with_word(self.word)
    }

    pub(super) fn bytes(self, count: usize) -> u128 {
        count as u128 * self.element.size as u128
    }

    /// The largest length: that of a vector here, or that of a Go slice if the Go target's word is
    /// narrower.
    pub(super) fn max_len(self) -> usize {
        let size = self.element.size;
        if self.word.bytes() >= size_of::<usize>() {
            return max_capacity(size);
        }
        self.word.int_max().min(u32::MAX as usize / size.max(1))
    }

    pub(super) fn check_count(self, count: u128) -> Result<usize, Error> {
        let fitting = usize::try_from(count).ok().filter(|&count| count <= self.max_len());
        fitting.ok_or(Error::Overflow { count, size: self.element.size })
    }
}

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
