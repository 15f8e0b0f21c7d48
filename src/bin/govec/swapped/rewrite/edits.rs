//! Changes to a file's text that keep every line's number, and the way back to the original offsets.

use std::cmp::Reverse;
use std::ops::Range;

/// Text put around a range of the original, or in its place.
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

    /// No other edit may start or end inside the range.
    pub fn replace(bytes: Range<usize>, text: impl Into<String>) -> Self {
        Self { replaces: true, ..Self::wrap(bytes, text, "") }
    }
}

/// New text at one place, which stands for a range of the original.
struct Piece {
    new: Range<usize>,
    old: Range<usize>,
    /// The index of its edit.
    edit: usize,
}

#[derive(Default)]
pub struct Edited {
    pub text: String,
    pieces: Vec<Piece>,
}

impl Edited {
    /// Of two edits around one range, the later is the outer.
    pub fn new(source: &str, edits: &[&Edit]) -> Self {
        // At one place: closings, innermost first; then openings, outermost first.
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
            edited.text.extend(source[at..copied].matches(['\r', '\n']));
            edited.pieces.push(Piece {
                new: start..edited.text.len(),
                old: at..copied,
                edit: index,
            });
        }
        edited.text += &source[copied..];
        edited
    }

    fn piece_from(&self, offset: usize) -> Option<&Piece> {
        self.pieces[..self.pieces.partition_point(|piece| piece.new.start <= offset)].last()
    }

    /// The edit whose text holds this offset.
    pub fn edit_at(&self, offset: usize) -> Option<usize> {
        self.piece_from(offset).filter(|piece| offset < piece.new.end).map(|piece| piece.edit)
    }

    /// The range of the original that a range of the new text stands for.
    pub fn original(&self, bytes: Range<usize>) -> Range<usize> {
        let back =
            |offset: usize, inside: fn(&Piece) -> usize, last: usize| match self.piece_from(last) {
                Some(piece) if last < piece.new.end => inside(piece),
                Some(piece) => piece.old.end + (offset - piece.new.end),
                None => offset,
            };
        let start = back(bytes.start, |piece| piece.old.start, bytes.start);
        let last = bytes.end.saturating_sub(1).max(bytes.start);
        start..back(bytes.end, |piece| piece.old.end, last).max(start)
    }
}
