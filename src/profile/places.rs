//! From a call stack to the line that is answerable for it, and to what that line asks for.

use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use std::collections::HashMap;
use std::path::Path;

use super::names;
use super::recording::Recording;
use super::sources::{Line, Owner, Source};
use super::symbols::{Symbol, Symbols};

/// What a line asks for. It decides which advice the line can follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Request {
    /// It names a capacity, as with `with_capacity` or `reserve`.
    Reserve,
    /// It adds to a vector, as with `push`, `extend` or `write!`.
    Append,
    Collect,
    /// It copies what it could perhaps borrow, as with `clone` or `to_owned`.
    Copy,
    /// It gets a vector in another way, as from `format!` or `vec!`, or it edits one.
    Other,
    /// It calls a dependency or a part of std that has vectors of its own, such as `sort` or a
    /// `BufWriter`. The line can do nothing about those.
    Foreign,
}

/// What a stack comes to.
pub(super) struct Place {
    /// The innermost line of the user's, or else of a dependency's. `None` if the build has no line
    /// tables, or only std is on the stack.
    pub(super) charged: Option<Line>,
    /// The column of the call in that line, or 0.
    pub(super) column: u32,
    /// Where the block was asked for, if that is in code that the charged line calls.
    pub(super) inside: Option<Line>,
    /// The outermost dependency between the user's line and the allocator.
    pub(super) dependency: Option<Rc<Source>>,
    /// The user's line that called the charged one.
    pub(super) caller: Option<Line>,
    /// The function that the charged line calls, such as `push`. Empty if it is not known.
    pub(super) method: String,
    pub(super) request: Request,
    /// The element of the innermost vector on the stack, if the names tell it.
    pub(super) element_type: Option<String>,
}

struct Frame {
    /// `None` in this crate, in C, and in what std depends on.
    line: Option<Line>,
    column: u32,
    function: String,
}

impl Frame {
    fn owner(&self) -> Option<Owner> {
        Some(self.line.as_ref()?.source.owner)
    }

    /// The compiler gives the line 0 to code that it has merged from several lines.
    fn is_line_of(&self, owner: Owner) -> bool {
        self.line.as_ref().is_some_and(|line| line.source.owner == owner && line.number != 0)
    }

    /// Whether it lies in a file of std's that has this in its path.
    fn is_in_std(&self, part: &str) -> bool {
        let source = self.line.as_ref().map(|line| &line.source);
        source.is_some_and(|source| source.owner == Owner::Std && source.shown.contains(part))
    }
}

/// The place of each of the recording's stacks.
pub(super) fn find(recording: &Recording, locate: &dyn Fn(&Path) -> Option<Source>) -> Vec<Place> {
    let (mut symbols, mut sources) = (Symbols::new(recording), HashMap::new());
    let mut frames_at = HashMap::<u64, Vec<Frame>>::new();
    let mut to_frame = |Symbol { file, line, column, function }| {
        let source = sources.entry(file).or_insert_with_key(|file| locate(file).map(Rc::new));
        Frame { line: source.clone().map(|source| Line { source, number: line }), column, function }
    };
    for &address in recording.stacks.iter().flat_map(|stack| &stack.frames) {
        frames_at
            .entry(address)
            .or_insert_with(|| symbols.at(address).into_iter().map(&mut to_frame).collect());
    }
    let each = recording.stacks.iter().map(|stack| {
        Place::of(&Vec::from_iter(stack.frames.iter().flat_map(|address| &frames_at[address])))
    });
    each.collect()
}

impl Place {
    /// `stack` has the innermost frame first.
    fn of(stack: &[&Frame]) -> Self {
        let first = |owner| stack.iter().position(|frame| frame.is_line_of(owner));
        // The `main` of a test binary is generated, and its line is only the top of the file.
        let is_harness =
            |&at: &usize| stack[..at].last().is_some_and(|inner| inner.is_in_std("library/test/"));
        let charged = first(Owner::User).filter(|at| !is_harness(at)).or(first(Owner::Dependency));
        let (inner, outer) = stack.split_at(charged.unwrap_or(stack.len()));

        // What this crate calls is no part of the program, be it std's.
        let is_programs = |frame: &&Frame| frame.owner().is_some_and(|owner| owner != Owner::Std);
        let below_program = inner.iter().position(is_programs).unwrap_or(inner.len());
        let ours = inner[..below_program].iter().rposition(|frame| frame.line.is_none());
        let shown = &inner[ours.map_or(0, |last| last + 1)..];

        // In std, the call that the user made says more than the one that got the block.
        let inside =
            (shown.iter().find(|frame| frame.owner() == Some(Owner::Dependency))).or(shown
                .iter()
                .rfind(|frame| frame.line.is_some() && !frame.is_in_std("library/core/")));
        let caller =
            outer.iter().find(|frame| frame.is_line_of(Owner::User) && frame.line != outer[0].line);
        let below_user = &stack[..first(Owner::User).unwrap_or(stack.len())];
        let dependency = below_user.iter().rfind(|frame| frame.owner() == Some(Owner::Dependency));
        let function = called_function(inner);
        let method = names::method_in(function);
        let is_users = outer.first().is_some_and(|frame| frame.is_line_of(Owner::User));
        let is_foreign = !is_users || has_vectors_of_its_own(shown, &method);
        Self {
            charged: outer.first().and_then(|frame| frame.line.clone()),
            column: outer.first().map_or(0, |frame| frame.column),
            inside: inside.and_then(|frame| frame.line.clone()),
            dependency: dependency.and_then(|frame| Some(frame.line.clone()?.source)),
            caller: caller.and_then(|frame| frame.line.clone()),
            request: if is_foreign { Request::Foreign } else { Request::of(function, &method) },
            method,
            element_type: shown.iter().find_map(|frame| element_at(frame)).map(String::from),
        }
    }

    /// The charged line, if it is the user's.
    pub(super) fn users_line(&self) -> Option<&Line> {
        self.charged.as_ref().filter(|line| line.source.owner == Owner::User)
    }
}

/// The function that a line calls, or that it passes to be called, as in `map(String::from)`.
fn called_function<'a>(inner: &[&'a Frame]) -> &'a str {
    let is_passed = |pair: &&[&Frame]| {
        pair[1].is_in_std("core/src/ops/function.rs")
            && !pair[0].is_in_std("core/src/ops/function.rs")
            && !names::method_in(&pair[0].function).starts_with('{')
    };
    let passed = inner.windows(2).find(is_passed).map(|pair| pair[0]);
    passed.or(inner.last().copied()).map_or("", |frame| &frame.function)
}

/// A vector is the user's only if their line reaches it through `alloc` and `core` alone.
fn has_vectors_of_its_own(inner: &[&Frame], method: &str) -> bool {
    let is_write_to_a_vector = |frame: &Frame| {
        method.starts_with("write")
            && ["io/impls.rs", "io/mod.rs"].iter().any(|file| frame.is_in_std(file))
    };
    let is_plain = |frame: &&Frame| {
        frame.line.is_none()
            || frame.is_in_std("library/alloc/") && !frame.is_in_std("/ffi/")
            || frame.is_in_std("library/core/")
            || is_write_to_a_vector(frame)
    };
    method.starts_with("sort") || !inner.iter().all(is_plain)
}

impl Request {
    fn of(function: &str, method: &str) -> Self {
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

fn element_at(frame: &Frame) -> Option<&str> {
    frame.is_in_std("alloc/src/string.rs").then_some("u8").or(names::element_in(&frame.function))
}

/// The keys with the greatest counts, the greatest first. Those that count nothing are left out.
pub(super) fn commonest<K: Ord>(counts: impl IntoIterator<Item = (K, u64)>, most: usize) -> Vec<K> {
    let mut totals = BTreeMap::<K, u64>::new();
    counts.into_iter().for_each(|(key, count)| *totals.entry(key).or_default() += count);
    let mut totals = Vec::from_iter(totals.into_iter().filter(|&(_, count)| count != 0));
    totals.sort_by_key(|&(_, count)| core::cmp::Reverse(count));
    totals.into_iter().take(most).map(|(key, _)| key).collect()
}
