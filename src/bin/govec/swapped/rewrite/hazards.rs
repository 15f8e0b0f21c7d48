//! Unsafe code whose soundness can depend on a vector's capacity, layout or allocator.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::Rewrite;
use crate::project::tokens::Tokens;

/// A function with such code.
#[derive(Clone)]
pub struct Hazard {
    file: PathBuf,
    lines: RangeInclusive<usize>,
    /// What the report says about the sites that are kept for it.
    pub reason: String,
}

impl Hazard {
    pub fn covers(&self, file: &Path, line: usize) -> bool {
        self.lines.contains(&line) && self.file == file
    }
}

impl Rewrite {
    /// Records the hazards, and keeps the sites in them on std's `Vec`.
    pub(super) fn withhold_hazards(&mut self) {
        for (id, file) in self.modules.files.iter().enumerate() {
            let tokens = &file.tokens;
            for (token, what) in tokens.all().filter_map(|token| Some((token, at(tokens, token)?)))
            {
                let function = tokens.function(token).unwrap_or_else(|| tokens.statement(token));
                let (name, line) = (file.path.file_name().unwrap_or_default(), tokens.line(token));
                let reason = format!("{}:{line} {what}", name.display());
                // `transmute` leaves no call that would show which vector it was given.
                let sites = match tokens.text(token).starts_with("transmute") {
                    true => 0..self.sites.len(),
                    false => self.sites_in(id, function.clone()),
                };
                sites.for_each(|site| _ = self.withheld.entry(site).or_insert(reason.clone()));
                let lines = tokens.line(function.start)..=tokens.line(function.end - 1);
                self.hazards.push(Hazard { file: file.path.clone(), lines, reason });
            }
        }
    }
}

/// How the code at this token may depend on a vector's internals, or `None` if it does not.
pub fn at(tokens: &Tokens, token: usize) -> Option<&'static str> {
    let is_near = |word| function_has(tokens, token, word);
    match tokens.text(token) {
        _ if rebuilds_a_vector(tokens, token) => Some("rebuilds a vector from raw parts"),
        name if name.starts_with("into_raw_parts")
            || takes_a_vector_apart(tokens, token) && is_near("unsafe") =>
        {
            Some("takes a vector's raw parts")
        }
        "set_len" | "spare_capacity_mut" if is_near("unsafe") => Some("relies on spare capacity"),
        "capacity"
            if tokens.before(token, 1) == "."
                && tokens.call(token).is_some()
                && is_near("unsafe") =>
        {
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
    let releases_pointer =
        any(&["leak"])
            .or(find(&takes_a_vector_apart))
            .or(any(&["forget", "ManuallyDrop"]).and(any(&["as_mut_ptr", "as_ptr"])));
    find(&rebuilds_a_vector)
        .or_else(|| {
            find(&|tokens, token| {
                tokens.text(token).starts_with("transmute") && at(tokens, token).is_some()
            })
        })
        .or(releases_pointer.and(any(&["from_raw", "dealloc", "realloc", "free"])))
}
