//! One call on a stack, with its source line. An inlined call has a frame of its own.

use alloc::string::String;

use super::sources::{Line, Owner};

pub(super) struct Frame {
    /// `None` in this crate, in C, and in what std depends on.
    pub(super) line: Option<Line>,
    pub(super) column: u32,
    pub(super) function: String,
}

impl Frame {
    pub(super) fn owner(&self) -> Option<Owner> {
        Some(self.line.as_ref()?.source.owner)
    }

    /// The compiler gives the line 0 to code that it has merged from several lines.
    pub(super) fn is_line_of(&self, owner: Owner) -> bool {
        self.line.as_ref().is_some_and(|line| line.source.owner == owner && line.number != 0)
    }

    /// Whether it lies in a file of std's that has this in its path.
    pub(super) fn is_in_std(&self, part: &str) -> bool {
        let source = self.line.as_ref().map(|line| &line.source);
        source.is_some_and(|source| source.owner == Owner::Std && source.shown.contains(part))
    }
}
