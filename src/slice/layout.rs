//! How Go's compiler lays out a type.

use crate::policy::Word;

/// The size and alignment of a Go type on one target, and whether it holds pointers.
///
/// ```
/// use govec::policy::Word;
/// use govec::slice::GoType;
///
/// // struct{ ID int64; Name string }
/// let (wide, narrow) = (<(i64, String)>::layout(Word::Bits64), <(i64, String)>::layout(Word::Bits32));
/// assert_eq!((wide.size(), wide.align(), wide.has_pointers()), (24, 8, true));
/// assert_eq!((narrow.size(), narrow.align()), (16, 4));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GoLayout {
    size: u64,
    align: u64,
    has_pointers: bool,
}

impl GoLayout {
    /// A number of so many bytes. Go aligns nothing to more than a word.
    #[inline]
    pub(super) fn number(size: usize, word: Word) -> Self {
        Self { size: size as u64, align: size.min(word.bytes()) as u64, has_pointers: false }
    }

    /// So many words, of which at least one is a pointer: 1 for a pointer, map, channel or function,
    /// 2 for a string or an interface, and 3 for a slice.
    #[inline]
    pub fn pointers(words: u64, word: Word) -> Self {
        Self { has_pointers: true, ..Self::number(word.bytes(), word) }.array(words)
    }

    /// `[len]T`, where this is the layout of `T`.
    #[inline]
    #[must_use]
    pub fn array(self, len: u64) -> Self {
        let has_pointers = self.has_pointers && len != 0;
        Self { size: self.size.saturating_mul(len), has_pointers, ..self }
    }

    /// A struct with these fields. Unlike Rust, Go keeps them in their order.
    #[inline]
    pub fn structure(fields: &[Self]) -> Self {
        let aligned = |size: u64, align| size.checked_next_multiple_of(align).unwrap_or(u64::MAX);
        let mut whole = Self { size: 0, align: 1, has_pointers: false };
        for field in fields {
            whole.size = aligned(whole.size, field.align).saturating_add(field.size);
            whole.align = whole.align.max(field.align);
            whole.has_pointers |= field.has_pointers;
        }
        // Go pads a struct whose last field has size 0, so that the field's address is not that of
        // the next object.
        let is_padded = whole.size != 0 && fields.last().is_some_and(|last| last.size == 0);
        Self { size: aligned(whole.size.saturating_add(is_padded.into()), whole.align), ..whole }
    }

    /// `unsafe.Sizeof`, or `u64::MAX` if it is more.
    pub const fn size(self) -> u64 {
        self.size
    }

    /// `unsafe.Alignof`.
    pub const fn align(self) -> u64 {
        self.align
    }

    /// Whether any part of the type is a pointer.
    pub const fn has_pointers(self) -> bool {
        self.has_pointers
    }
}
