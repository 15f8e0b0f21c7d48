//! Applies edits to a file's text without changing any line's number, and maps offsets in the
//! edited text back to the original.

use std::cmp::Reverse;
use std::ops::Range;

/// Text to put around a range of the original, or in place of that range.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub bytes: Range<usize>,
    pub before: String,
    pub after: String,
    replaces: bool,
}

impl Edit {
    pub fn wrap(bytes: Range<usize>, before: impl Into<String>, after: impl Into<String>) -> Self {
        Self { bytes, before: before.into(), after: after.into(), replaces: false }
    }

    pub fn insert(at: usize, text: impl Into<String>) -> Self {
        Self::wrap(at..at, text, "")
    }

    /// Replaces a range. No other edit may start or end inside it.
    pub fn replace(bytes: Range<usize>, text: impl Into<String>) -> Self {
        Self { replaces: true, ..Self::wrap(bytes, text, "") }
    }
}

/// One stretch of inserted text: its bytes in the new text, and the original bytes that it
/// replaces.
struct Inserted {
    new: Range<usize>,
    old: Range<usize>,
    /// The index of the edit that inserted the text.
    edit: usize,
}

/// A file's text after its edits.
#[derive(Default)]
pub struct Edited {
    pub text: String,
    pieces: Vec<Inserted>,
}

impl Edited {
    /// Applies the edits. If two wrap the same range, the later one goes outside the earlier one.
    pub fn new(source: &str, edits: &[&Edit]) -> Self {
        // At the same offset, the `after` texts come first, from the innermost edit outwards. The
        // `before` texts follow, from the outermost edit inwards.
        let mut steps = Vec::new();
        for (index, &edit) in edits.iter().enumerate() {
            let Range { start, end } = edit.bytes;
            let depth = (edit.replaces, start != end, Reverse(end), Reverse(index));
            steps.push((start, Some(depth), Reverse(start), index));
            if !edit.after.is_empty() {
                steps.push((end, None, Reverse(start), index));
            }
        }
        steps.sort_unstable();

        let (mut edited, mut copied) = (Self::default(), 0);
        for (at, opening, _, index) in steps {
            let (edit, at) = (edits[index], at.max(copied));
            edited.text += &source[copied..at];
            let start = edited.text.len();
            edited.text += if opening.is_some() { &edit.before } else { &edit.after };
            copied = if edit.replaces { edit.bytes.end } else { at };
            // Keep the line breaks of replaced text, so that later lines keep their numbers.
            edited.text.extend(source[at..copied].matches(['\r', '\n']));
            edited.pieces.push(Inserted {
                new: start..edited.text.len(),
                old: at..copied,
                edit: index,
            });
        }
        edited.text += &source[copied..];
        edited
    }

    /// The last piece that starts at or before this offset of the new text.
    fn piece_from(&self, offset: usize) -> Option<&Inserted> {
        self.pieces[..self.pieces.partition_point(|piece| piece.new.start <= offset)].last()
    }

    /// The index of the edit that inserted the byte at this offset of the new text.
    pub fn edit_at(&self, offset: usize) -> Option<usize> {
        self.piece_from(offset).filter(|piece| offset < piece.new.end).map(|piece| piece.edit)
    }

    /// The range of the original that a range of the new text stands for.
    pub fn original(&self, bytes: Range<usize>) -> Range<usize> {
        let back = |offset: usize, inside: fn(&Inserted) -> usize, last: usize| match self
            .piece_from(last)
        {
            Some(piece) if last < piece.new.end => inside(piece),
            Some(piece) => piece.old.end + (offset - piece.new.end),
            None => offset,
        };
        let start = back(bytes.start, |piece| piece.old.start, bytes.start);
        let last = bytes.end.saturating_sub(1).max(bytes.start);
        start..back(bytes.end, |piece| piece.old.end, last).max(start)
    }
}
