//! Unsafe code whose soundness can depend on a vector's capacity, layout or allocator.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::modules::File;
use crate::project::tokens::{Span, Tokens};

/// One piece of such code.
#[derive(Clone)]
pub struct Hazard {
    pub(super) file: PathBuf,
    pub(super) line: usize,
    /// What the code does, such as "relies on spare capacity".
    pub(super) what: &'static str,
    /// The tokens and the lines of the function around it.
    function: Span,
    lines: RangeInclusive<usize>,
    is_transmute: bool,
}

impl Hazard {
    /// Whether the line is in the hazard's function.
    pub fn covers(&self, file: &Path, line: usize) -> bool {
        self.lines.contains(&line) && self.file == file
    }

    /// Whether the site at this token must stay on std's `Vec`. For a `transmute` all must, since it
    /// leaves no call that would show which vector it was given.
    pub(super) fn keeps(&self, file: &File, token: usize) -> bool {
        self.is_transmute || self.function.contains(&token) && self.file == file.path
    }

    /// What the report says about the sites that are kept for it.
    pub fn reason(&self) -> String {
        let name = self.file.file_name().unwrap_or_default();
        format!("{}:{} {}", name.display(), self.line, self.what)
    }
}

pub fn of(File { path, tokens, .. }: &File) -> impl Iterator<Item = Hazard> {
    tokens.all().filter_map(|token| {
        let (what, line) = (at(tokens, token)?, tokens.line(token));
        let function = tokens.function(token).unwrap_or_else(|| tokens.statement(token));
        let lines = tokens.line(function.start)..=tokens.line(function.end - 1);
        let is_transmute = tokens.text(token).starts_with("transmute");
        Some(Hazard { file: path.clone(), line, what, function, lines, is_transmute })
    })
}

/// How the code at this token may depend on a vector's internals, or `None` if it does not.
fn at(tokens: &Tokens, token: usize) -> Option<&'static str> {
    let is_near = |word| function_has(tokens, token, word);
    let is_method = || tokens.before(token, 1) == "." && tokens.call(token).is_some();
    match tokens.text(token) {
        _ if rebuilds_a_vector(tokens, token) => Some("rebuilds a vector from raw parts"),
        name if name.starts_with("into_raw_parts")
            || takes_a_vector_apart(tokens, token) && is_near("unsafe") =>
        {
            Some("takes a vector's raw parts")
        }
        "set_len" | "spare_capacity_mut" if is_near("unsafe") => Some("relies on spare capacity"),
        "capacity" if is_method() && is_near("unsafe") => {
            Some("reads a capacity beside unsafe code")
        }
        "transmute" | "transmute_copy" if is_near("Vec") => Some("may rely on a vector's layout"),
        _ => None,
    }
}

/// Whether the function around the token has this word.
fn function_has(tokens: &Tokens, token: usize, word: &str) -> bool {
    tokens.function(token).is_some_and(|function| tokens.contains(function, word))
}

fn rebuilds_a_vector(tokens: &Tokens, token: usize) -> bool {
    let is_rebuilding = match tokens.text(token) {
        "from_raw_parts" | "from_raw_parts_in" => true,
        // Many other types have a safe function of this name.
        "from_parts" | "from_parts_in" => function_has(tokens, token, "unsafe"),
        _ => false,
    };
    // `slice::from_raw_parts` and `ptr::from_raw_parts` are harmless. They are called on a module,
    // so require the path before the name to end in a type.
    is_rebuilding
        && tokens.before(token, 1) == "::"
        && tokens.before(token, 2).starts_with(|first: char| first.is_uppercase() || first == '>')
}

/// Matches by prefix, since std also has forms of these methods that end in `_with_allocator`.
fn takes_a_vector_apart(tokens: &Tokens, token: usize) -> bool {
    let name = tokens.text(token);
    // Many other types have an `into_parts`, and only unsafe code can use a vector's.
    name.starts_with("into_raw_parts")
        || name.starts_with("into_parts") && tokens.contains(tokens.all(), "unsafe")
}

/// Finds a file and token where a package could free a vector's block through the global allocator.
///
/// The package does so if it rebuilds a vector from raw parts or transmutes one. It also may if it
/// both releases a pointer, as `leak` does, and takes ownership of one, as `from_raw` does.
pub fn frees_raw_blocks<'a>(
    files: impl Iterator<Item = (usize, &'a Tokens)> + Clone,
) -> Option<(usize, usize)> {
    let find = |test: &dyn Fn(&Tokens, usize) -> bool| {
        files.clone().find_map(|(file, tokens)| {
            Some((file, tokens.all().find(|&token| test(tokens, token))?))
        })
    };
    let any = |words: &[&str]| find(&|tokens, token| words.contains(&tokens.text(token)));
    let forgets = any(&["forget", "ManuallyDrop"]).and(any(&["as_mut_ptr", "as_ptr"]));
    let releases_pointer = any(&["leak"]).or(find(&takes_a_vector_apart)).or(forgets);
    let transmutes = |tokens: &Tokens, token| {
        tokens.text(token).starts_with("transmute") && at(tokens, token).is_some()
    };
    (find(&rebuilds_a_vector).or_else(|| find(&transmutes)))
        .or(releases_pointer.and(any(&["from_raw", "dealloc", "realloc", "free"])))
}
