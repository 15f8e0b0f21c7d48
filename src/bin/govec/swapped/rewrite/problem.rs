//! A compile error as it is followed from round to round, and what may be done about it.

use std::collections::BTreeSet;
use std::ops::Range;

use super::edits::Edit;
use crate::project::tokens::Span;

/// A range of tokens in one of the rewritten files.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FileSpan {
    pub file: usize,
    pub run: Span,
}

/// What makes two errors in different rounds the same one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// The error's place, followed by each macro call that led there.
    At(Vec<FileSpan>),
    /// The file's name and the bytes of an error outside the rewritten files. An error without a
    /// span has its message in place of the name.
    Elsewhere(String, Range<u32>),
    /// The index of a crate's root file, and the name of a lint that fails anywhere in that crate.
    Lint(usize, String),
}

impl Key {
    /// Whether both errors are at the same place, whichever macro calls led there.
    pub fn shares_place_with(&self, other: &Self) -> bool {
        matches!((self, other), (Self::At(own), Self::At(other)) if own[0] == other[0])
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Remedy {
    /// Make these edits, each in the file with the given index.
    Edit(Vec<(usize, Edit)>),
    /// Keep these sites on std's `Vec`.
    Keep(BTreeSet<usize>),
    /// Like `Keep`, but the sites were chosen only for being near the error. Narrowing later looks
    /// for fewer that are enough.
    KeepNearby(BTreeSet<usize>),
    /// Change nothing for this error, and withdraw the guessed edits that may have caused it.
    WithdrawGuesses,
    /// Undo the whole swap.
    GiveUp,
}

/// One compile error, followed across rounds, with the remedies to try for it in order.
#[derive(Clone)]
pub struct Problem {
    pub key: Key,
    /// What the report says about the sites that are kept because of this error.
    pub reason: String,
    pub remedies: Vec<Remedy>,
    /// The index of the current remedy. The remedies before it have failed, and are undone.
    pub tried: usize,
    /// The guessed edits that were already in this error's files when it appeared, and so may have
    /// caused it. Each is the index of another problem, and that problem's `tried` at the time.
    pub earlier_guesses: Vec<(usize, usize)>,
    /// Whether the first remedy follows directly from the compiler's message, and so is no guess.
    pub is_certain: bool,
    /// The round in which the error first appeared.
    pub appeared: usize,
    /// The round after which the current remedy was applied.
    pub remedied: usize,
}

impl Problem {
    /// A problem whose remedy is already known. Its key matches no error, so the remedy stays.
    pub fn settled(reason: String, remedy: Remedy) -> Self {
        Self {
            key: Key::Elsewhere(String::new(), 0..0),
            reason,
            remedies: vec![remedy],
            tried: 0,
            earlier_guesses: Vec::new(),
            is_certain: true,
            appeared: 0,
            remedied: 0,
        }
    }

    /// Drops the indices of other problems, so that this problem can move to another list.
    pub fn without_guesses(self) -> Self {
        Self { earlier_guesses: Vec::new(), ..self }
    }

    /// Turns a `KeepNearby` remedy into a `Keep`, so that narrowing does not search its sites
    /// again.
    pub fn accepted(self) -> Self {
        match self.remedy() {
            Remedy::KeepNearby(sites) => {
                Self::settled(self.reason.clone(), Remedy::Keep(sites.clone()))
            }
            _ => self,
        }
    }

    /// Whether the current remedy probably keeps more sites than the error needs.
    pub fn is_imprecise(&self) -> bool {
        matches!(self.remedy(), Remedy::KeepNearby(_) | Remedy::GiveUp)
    }

    pub fn remedy(&self) -> &Remedy {
        &self.remedies[self.tried]
    }

    /// The edits of the current remedy, each with the index of its file.
    pub fn edits(&self) -> &[(usize, Edit)] {
        match self.remedy() {
            Remedy::Edit(edits) => edits,
            _ => &[],
        }
    }
}
