//! Classifies what a line of the user's does to a vector, from the functions that the line calls.

use super::frame::Frame;
use super::names;

/// The kind of operation that a line performs. It decides which advice the line can follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Operation {
    /// The line names a capacity, as with `with_capacity` or `reserve`.
    Reserve,
    /// The line adds to a vector, as with `push`, `extend` or `write!`.
    Append,
    /// The line builds a vector from an iterator, as with `collect` or `unzip`.
    Collect,
    /// The line copies data that it could perhaps borrow, as with `clone` or `to_owned`.
    Copy,
    /// The line makes a vector in another way, as with `format!` or `vec!`, or it edits one.
    Other,
    /// The line calls a dependency or a part of std that has vectors of its own, such as `sort` or
    /// a `BufWriter`. The user can do nothing about those vectors.
    Foreign,
}

/// Returns the name of the function that a line calls, or that it passes to be called, as in
/// `map(String::from)`. `inner` has the frames between that line and the allocator, innermost
/// first.
pub(super) fn called_function<'a>(inner: &[&'a Frame]) -> &'a str {
    let is_passed = |pair: &&[&Frame]| {
        pair[1].is_in_std("core/src/ops/function.rs")
            && !pair[0].is_in_std("core/src/ops/function.rs")
            && !names::method_in(&pair[0].function).starts_with('{')
    };
    let passed = inner.windows(2).find(is_passed).map(|pair| pair[0]);
    passed.or(inner.last().copied()).map_or("", |frame| &frame.function)
}

/// The parts of `alloc` in which a vector is the one that the caller has or gets. Other parts keep
/// vectors for themselves, as `BTreeMap`'s `collect` does to sort its items.
const VECTOR_FILES: [&str; 13] = [
    "alloc.rs",
    "borrow.rs",
    "boxed.rs",
    "boxed/iter.rs",
    "collections/binary_heap/",
    "collections/vec_deque/",
    "fmt.rs",
    "macros.rs",
    "raw_vec",
    "slice.rs",
    "str.rs",
    "string.rs",
    "vec/",
];

/// Whether the code that a line calls allocates vectors for its own use. `inner` has that code's
/// frames. A vector is the user's only if the line reaches it through `core` and [`VECTOR_FILES`]
/// alone, or writes to it through `io::Write`. The buffers of `sort` are never the user's.
pub(super) fn uses_internal_vectors(inner: &[&Frame], method: &str) -> bool {
    let is_write_to_a_vector = |frame: &Frame| {
        method.starts_with("write")
            && ["io/impls.rs", "io/mod.rs"].iter().any(|file| frame.is_in_std(file))
    };
    let is_plain = |frame: &&Frame| {
        let in_alloc = frame
            .line
            .as_ref()
            .and_then(|line| line.source.shown.strip_prefix("library/alloc/src/"));
        frame.line.is_none()
            || in_alloc.is_some_and(|file| VECTOR_FILES.iter().any(|start| file.starts_with(start)))
            || frame.is_in_std("library/core/")
            || is_write_to_a_vector(frame)
    };
    method.starts_with("sort") || !inner.iter().all(is_plain)
}

impl Operation {
    /// Classifies a call by the function's full name and by `method`, the last segment of that
    /// name.
    pub(super) fn of(function: &str, method: &str) -> Self {
        const APPENDS: [&str; 7] = ["push", "extend", "insert", "append", "resize", "write", "add"];
        // A number's `to_string` and an array's `into` have nothing that could be borrowed instead.
        let takes_a_borrow = function.contains("<&")
            || function.starts_with("<str as")
            || function.starts_with("<alloc::string::String as alloc::string::ToString");
        match method {
            _ if method.contains("capacity") || method.contains("reserve") => Self::Reserve,
            _ if APPENDS.iter().any(|start| method.starts_with(start)) => Self::Append,
            "collect" | "from_iter" | "unzip" | "partition" => Self::Collect,
            "clone" | "to_owned" | "to_vec" | "into_owned" => Self::Copy,
            "to_string" | "from" | "into" if takes_a_borrow => Self::Copy,
            _ => Self::Other,
        }
    }
}
