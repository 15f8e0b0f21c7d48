//! The findings of a report, and their kinds.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

/// The kind of problem that a [`Finding`] reports. Most kinds are named after their cure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FindingKind {
    /// Vectors grow to a length that could be reserved.
    Reserve,
    /// `reserve_exact` reallocates at every append.
    Amortize,
    /// Much of the capacity that a line reserves is never filled.
    OverReserved,
    /// Vectors are cut short, and kept with their spare capacity.
    Shrink,
    /// Many vectors are made and dropped one after another, where one reused buffer or a borrow
    /// would do.
    Reuse,
    /// Nearly all of the vectors are short enough to be stored inline, without an allocation.
    Inline,
    /// Removing or inserting at the front of a vector shifts all its other elements.
    Queue,
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        serde::Serialize::serialize(self, f)
    }
}

/// An edit to the user's program that is worth making, with its evidence and what it saves.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The kind of problem that was found.
    pub kind: FindingKind,
    /// The file to edit.
    pub file: String,
    /// The line to edit, which is usually the one that gave the vectors their first block.
    pub line: u32,
    /// The allocator calls that the cure saves.
    pub saved_calls: u64,
    /// The most bytes that the cure takes off the heap's peak. The real saving is less if the cured
    /// program peaks at another time.
    pub saved_peak_bytes: u64,
    /// Whether `saved_calls` is only an upper bound, as `saved_peak_bytes` always is.
    pub saved_calls_is_bound: bool,
    /// The most allocator calls that the cure adds.
    pub added_calls: u64,
    /// The bytes that no longer have to be moved inside a vector.
    pub saved_shifted_bytes: u64,
    /// The line's text, without its indentation.
    pub source: String,
    /// The element's type.
    pub element_type: String,
    /// What the profiler saw that supports the finding, in words.
    pub evidence: String,
    /// The edit to make, in words.
    pub cure: String,
    /// The line in std that made the vectors, as `file:line`. It is empty if there is none.
    pub inside: String,
    /// Up to three lines that reallocated the vectors most, as `file:line`.
    pub grew_at: Vec<String>,
    /// Up to three of the user's lines that most often call the line which makes or shifts the
    /// vectors, as `file:line`.
    pub callers: Vec<String>,
}

impl Finding {
    /// A finding that saves nothing and has no place yet.
    pub(super) fn new(kind: FindingKind, evidence: String, cure: impl Into<String>) -> Self {
        Self {
            kind,
            file: String::new(),
            line: 0,
            saved_calls: 0,
            saved_peak_bytes: 0,
            saved_calls_is_bound: false,
            added_calls: 0,
            saved_shifted_bytes: 0,
            source: String::new(),
            element_type: String::new(),
            evidence,
            cure: cure.into(),
            inside: String::new(),
            grew_at: Vec::new(),
            callers: Vec::new(),
        }
    }
}
