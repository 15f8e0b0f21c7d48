//! One finding, as the report gives it.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

/// A kind of fault, named for its cure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FindingKind {
    /// Vectors grow to a length that could be reserved.
    Reserve,
    /// `reserve_exact` reallocates at every append.
    Amortize,
    /// Much of what is reserved is never filled.
    OverReserved,
    /// Vectors are kept with spare capacity.
    Shrink,
    /// Many vectors follow each other where one would do.
    Reuse,
    /// Nearly all are short enough to need no block.
    Inline,
    /// Removing or inserting at the front shifts all the rest.
    Queue,
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Reserve => "reserve",
            Self::Amortize => "amortize",
            Self::OverReserved => "over-reserved",
            Self::Shrink => "shrink",
            Self::Reuse => "reuse",
            Self::Inline => "inline",
            Self::Queue => "queue",
        })
    }
}

/// One edit that is worth making.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// What is wrong.
    pub kind: FindingKind,
    /// The file to edit.
    pub file: String,
    /// The line to edit, which is usually where the vectors were made.
    pub line: u32,
    /// The allocator calls that the cure saves.
    pub saved_calls: u64,
    /// The most that the cure takes off the heap's peak. It is less if the peak moves to another time.
    pub saved_peak_bytes: u64,
    /// Whether `saved_calls` too is only a bound.
    pub saved_calls_is_bound: bool,
    /// The most calls that the cure adds.
    pub added_calls: u64,
    /// The bytes that no longer have to be moved inside a vector.
    pub saved_shifted_bytes: u64,
    /// The line's text, without its indentation.
    pub source: String,
    /// The element's type.
    pub element_type: String,
    /// What was seen, in a sentence.
    pub evidence: String,
    /// What to do.
    pub cure: String,
    /// The place in std where the vectors were made, or nothing.
    pub inside: String,
    /// The lines where they grew most, as `file:line`.
    pub grew_at: Vec<String>,
    /// The commonest callers of the line, as `file:line`.
    pub callers: Vec<String>,
}
