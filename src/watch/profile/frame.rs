//! One call on a stack, with its source line. An inlined call has a frame of its own.

use alloc::string::String;

use super::sources::{Line, Owner};

pub(super) struct Frame {
    /// The source line of the call. It is `None` in this crate, in C code, and in std's own
    /// dependencies.
    pub(super) line: Option<Line>,
    pub(super) function: String,
}

impl Frame {
    pub(super) fn owner(&self) -> Option<Owner> {
        Some(self.line.as_ref()?.source.owner)
    }

    /// Whether the frame is at a real line of `owner`'s code. Line 0 does not count, since the
    /// compiler gives that number to code that it has merged from several lines.
    pub(super) fn is_line_of(&self, owner: Owner) -> bool {
        self.line.as_ref().is_some_and(|line| line.source.owner == owner && line.number != 0)
    }

    /// Whether the frame is in a source file of std whose path contains `part`.
    pub(super) fn is_in_std(&self, part: &str) -> bool {
        let source = self.line.as_ref().map(|line| &line.source);
        source.is_some_and(|source| source.owner == Owner::Std && source.shown.contains(part))
    }
}
