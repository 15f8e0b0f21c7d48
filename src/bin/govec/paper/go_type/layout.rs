//! How Go's compiler lays out a type.

use anyhow::{Result, ensure};
use govec::policy::Word;

#[derive(Clone, Copy)]
pub struct Layout {
    pub size: u64,
    align: u64,
    pub has_pointers: bool,
}

impl Layout {
    /// A predeclared type, or one of the few from the standard library that are known.
    pub fn named(name: &str, word: Word) -> Option<Self> {
        let number = |size: u64, part: u64| Self {
            size,
            align: part.min(word.bytes() as u64),
            has_pointers: false,
        };
        Some(match name {
            "bool" | "byte" | "int8" | "uint8" => number(1, 1),
            "int16" | "uint16" => number(2, 2),
            "int32" | "uint32" | "rune" | "float32" => number(4, 4),
            "int64" | "uint64" | "float64" | "time.Duration" => number(8, 8),
            "complex64" => number(8, 4),
            "complex128" => number(16, 8),
            "int" | "uint" | "uintptr" => Self { has_pointers: false, ..Self::pointers(1, word) },
            "unsafe.Pointer" => Self::pointers(1, word),
            "string" | "any" | "error" => Self::pointers(2, word),
            "time.Time" => Self { size: 16 + word.bytes() as u64, ..Self::pointers(1, word) },
            _ => return None,
        })
    }

    /// The layout of a type of so many machine words, of which at least one is a pointer.
    pub fn pointers(words: u64, word: Word) -> Self {
        Self { size: words * word.bytes() as u64, align: word.bytes() as u64, has_pointers: true }
    }

    pub fn array(self, len: u64, word: Word) -> Result<Self> {
        ensure!(len <= word.int_max() as u64, "the array length {len} does not fit Go's int");
        Self {
            size: self.size.saturating_mul(len),
            has_pointers: self.has_pointers && len != 0,
            ..self
        }
        .checked(word)
    }

    pub fn structure(fields: &[Self], word: Word) -> Result<Self> {
        let mut whole = Self { size: 0, align: 1, has_pointers: false };
        for field in fields {
            whole.size = whole.size.next_multiple_of(field.align) + field.size;
            whole.align = whole.align.max(field.align);
            whole.has_pointers |= field.has_pointers;
            whole.checked(word)?;
        }
        // Go pads a struct whose last field has size 0, so that the field's address is not that of
        // the next object.
        let padding =
            u64::from(whole.size != 0 && fields.last().is_some_and(|last| last.size == 0));
        Self { size: (whole.size + padding).next_multiple_of(whole.align), ..whole }.checked(word)
    }

    fn checked(self, word: Word) -> Result<Self> {
        let bits = if word == Word::Bits32 { 31 } else { 50 };
        ensure!(self.size < 1 << bits, "the type is too large: Go's limit is 2^{bits} bytes");
        Ok(self)
    }
}
