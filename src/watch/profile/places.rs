//! Finds, for each call stack, the line that is charged for it.

use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use std::collections::HashMap;
use std::path::Path;

use super::frame::Frame;
use super::names;
use super::operation::{Operation, called_function, uses_internal_vectors};
use super::recording::Recording;
use super::sources::{Line, Owner, Source};
use super::symbols::Symbol;

const BENCHMARK_HARNESSES: [&str; 3] = ["criterion", "divan", "bencher"];

/// What the report needs to know of one call stack.
pub(super) struct Place {
    /// The line that the stack's costs are charged to: the innermost line of the user's code, or
    /// else of a dependency. `None` if the build has no line tables, or only std is on the stack.
    pub(super) charged: Option<Line>,
    /// The line in std or a dependency that asked for the block on behalf of the charged line.
    pub(super) inside: Option<Line>,
    /// The source file of the outermost dependency frame between the user's line and the allocator.
    pub(super) dependency: Option<Rc<Source>>,
    /// The nearest other line of the user's further out on the stack, which called the charged
    /// line.
    pub(super) caller: Option<Line>,
    /// The function that the charged line calls, such as `push`. Empty if it is not known.
    pub(super) method: String,
    /// The kind of operation that the charged line performs.
    pub(super) operation: Operation,
    /// The element type of the innermost vector on the stack, if a function's name reveals it.
    pub(super) element_type: Option<String>,
    /// The name of std's type that the vector is part of.
    pub(super) container: &'static str,
}

/// Returns one [`Place`] for each of the recording's stacks, in the same order. `locate` says who
/// owns a source file, and returns `None` for a file that the report leaves out.
pub(super) fn find(recording: &Recording, locate: &dyn Fn(&Path) -> Option<Source>) -> Vec<Place> {
    let (mut loaders, mut sources) = (HashMap::new(), HashMap::new());
    let mut to_frame = |Symbol { file, line, function }| {
        let source = sources.entry(file).or_insert_with_key(|file| locate(file).map(Rc::new));
        Frame { line: source.clone().map(|source| Line { source, number: line }), function }
    };
    let (stacks, mut frames_at) = (&recording.sums.account.stacks, HashMap::new());
    for &address in stacks.iter().flatten() {
        frames_at.entry(address).or_insert_with(|| {
            let symbols = recording.code.symbols_at(address, &mut loaders).unwrap_or_default();
            Vec::from_iter(symbols.into_iter().map(&mut to_frame))
        });
    }
    let frames = |stack: &[u64]| Vec::from_iter(stack.iter().flat_map(|at| &frames_at[at]));
    stacks.iter().map(|stack| Place::of(&frames(stack))).collect()
}

impl Place {
    /// Works out the place of one call stack, whose innermost frame comes first.
    fn of(stack: &[&Frame]) -> Self {
        let first = |owner| stack.iter().position(|frame| frame.is_line_of(owner));
        let below_user = &stack[..first(Owner::User).unwrap_or(stack.len())];
        let dependency = below_user.iter().rfind(|frame| frame.owner() == Some(Owner::Dependency));
        let dependency = dependency.and_then(|frame| Some(frame.line.clone()?.source));
        // A line that only hands over to a harness is not charged for what the harness does.
        let package = dependency.as_ref().and_then(|source| source.package.as_ref());
        let is_harness = package
            .is_some_and(|package| BENCHMARK_HARNESSES.contains(&&*package.name))
            || below_user.last().is_some_and(|inner| inner.is_in_std("library/test/"));
        let charged = first(Owner::User).filter(|_| !is_harness).or(first(Owner::Dependency));
        let (inner, outer) = stack.split_at(charged.unwrap_or(stack.len()));

        // The innermost frames are those of this crate and of what it calls in std. They say nothing
        // about the program, so they are cut off.
        let is_programs = |frame: &&Frame| frame.owner().is_some_and(|owner| owner != Owner::Std);
        let below_program = inner.iter().position(is_programs).unwrap_or(inner.len());
        let ours = inner[..below_program].iter().rposition(|frame| frame.line.is_none());
        let shown = &inner[ours.map_or(0, |last| last + 1)..];

        // Inside a dependency, the innermost frame shows where the block is made. Inside std it is always
        // the same few lines, so the outermost frame is taken.
        let inside =
            (shown.iter().find(|frame| frame.owner() == Some(Owner::Dependency))).or(shown
                .iter()
                .rfind(|frame| frame.line.is_some() && !frame.is_in_std("library/core/")));
        let caller =
            outer.iter().find(|frame| frame.is_line_of(Owner::User) && frame.line != outer[0].line);
        let function = called_function(inner);
        let method = names::method_in(function);
        let is_users = outer.first().is_some_and(|frame| frame.is_line_of(Owner::User));
        let is_foreign = !is_users || uses_internal_vectors(shown, &method);
        Self {
            charged: outer.first().and_then(|frame| frame.line.clone()),
            inside: inside.and_then(|frame| frame.line.clone()),
            dependency,
            caller: caller.and_then(|frame| frame.line.clone()),
            operation: if is_foreign {
                Operation::Foreign
            } else {
                Operation::of(function, &method)
            },
            method,
            element_type: shown.iter().find_map(|frame| element_type_of(frame)).map(String::from),
            container: container_of(shown),
        }
    }

    /// Returns the charged line if it is in the user's code, and not in a dependency.
    pub(super) fn users_line(&self) -> Option<&Line> {
        self.charged.as_ref().filter(|line| line.source.owner == Owner::User)
    }
}

/// Returns the type that wraps a vector, by the frames between the allocator and the charged line.
fn container_of(frames: &[&Frame]) -> &'static str {
    let wrappers = [
        ("alloc/src/string.rs", "String"),
        ("alloc/src/str.rs", "String"),
        ("alloc/src/fmt.rs", "String"),
        ("collections/vec_deque/", "VecDeque"),
        ("collections/binary_heap/", "BinaryHeap"),
    ];
    let is_on_stack = |file| frames.iter().any(|frame| frame.is_in_std(file));
    wrappers.into_iter().find(|(file, _)| is_on_stack(file)).map_or("Vec", |(_, name)| name)
}

/// Returns the element type of the `Vec` or `String` whose method this frame runs, if it is known.
fn element_type_of(frame: &Frame) -> Option<&str> {
    frame.is_in_std("alloc/src/string.rs").then_some("u8").or(names::element_in(&frame.function))
}
