//! From a call stack to the line that is answerable for it.

use alloc::rc::Rc;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::recording::Recording;
use super::symbols::{Symbol, Symbols};

/// Whose code a file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    /// The only one that is charged, unless no line of its own is near.
    User,
    /// A package that Cargo downloaded, or generated code.
    Dependency,
    /// The standard library.
    Std,
}

/// A file that the debug information names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    /// As the report names it.
    pub shown: String,
    /// Where to read it.
    pub path: PathBuf,
    /// Whose it is.
    pub owner: Owner,
}

impl Source {
    /// By the path alone. `None` for the C library and this crate.
    pub fn guess(file: &Path) -> Option<Self> {
        let names: Vec<_> = file.iter().map(|name| name.to_str().unwrap_or_default()).collect();
        // Cargo ends the name of each source's folder with a hash.
        let is_hashed = |name: &str| {
            name.rsplit_once('-').is_some_and(|(_, hash)| {
                hash.len() == 16 && hash.bytes().all(|digit| digit.is_ascii_hexdigit())
            })
        };
        let is_downloaded = names.windows(3).any(|run| matches!(run, ["registry", "src", name] | ["git", "checkouts", name] if is_hashed(name)));
        // A distribution's own build of Rust has std in a folder such as `rustc-1.98.1/library`.
        let is_release = |name: &str| name.starts_with("rustc-1.");
        let is_std = file.starts_with("/rustc")
            || names
                .windows(2)
                .any(|run| matches!(run, [name, "library" | "vendor"] if is_release(name)))
            || file.starts_with("/rust/deps")
            || names.windows(2).any(|run| run == ["rustlib", "src"]);
        let is_c =
            file.extension().is_some_and(|ending| ending == "c" || ending == "h" || ending == "S");
        if is_c || file.starts_with(Path::new(env!("CARGO_MANIFEST_DIR")).join("src")) {
            return None;
        }
        let library = names.iter().position(|name| *name == "library").filter(|_| is_std);
        Some(Self {
            shown: library.map_or(file.display().to_string(), |start| names[start..].join("/")),
            path: file.into(),
            owner: match (is_std, is_downloaded) {
                (true, _) => Owner::Std,
                (_, true) => Owner::Dependency,
                _ => Owner::User,
            },
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Line {
    pub(super) source: Rc<Source>,
    pub(super) number: u32,
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.source.shown, self.number)
    }
}

/// What a stack comes to.
pub(super) struct Place {
    /// `None` if the build has no line tables, or only std is on the stack.
    pub(super) charged: Option<Line>,
    /// Where the growth happened, if that is in code that the charged line calls.
    pub(super) inside: Option<Line>,
    /// The user's line that called the charged one.
    pub(super) caller: Option<Line>,
    pub(super) element_type: String,
}

struct Frame {
    line: Line,
    function: String,
}

/// The place of each of the recording's callers.
pub(super) fn find(recording: &Recording, locate: &dyn Fn(&Path) -> Option<Source>) -> Vec<Place> {
    let (mut symbols, mut sources, mut frames) =
        (Symbols::new(recording), HashMap::new(), HashMap::new());
    for &address in recording.callers.iter().flat_map(|caller| &caller.stack) {
        frames.entry(address).or_insert_with(|| {
            let located = symbols.at(address).into_iter().map(|Symbol { file, line, function }| {
                let source =
                    sources.entry(file).or_insert_with_key(|file| locate(file).map(Rc::new));
                Some(Frame { line: Line { source: source.clone()?, number: line }, function })
            });
            Vec::from_iter(located)
        });
    }
    let place = |caller: &super::recording::Caller| {
        let all = || caller.stack.iter().flat_map(|address| &frames[address]);
        // What this crate calls is no part of the program, be it std's.
        let is_programs = |frame: &Frame| frame.line.source.owner != Owner::Std;
        let inner =
            Vec::from_iter(all().take_while(|frame| !frame.as_ref().is_some_and(is_programs)));
        let ours = inner.iter().rposition(|frame| frame.is_none()).map_or(0, |last| last + 1);
        let stack = Vec::from_iter(all().skip(ours).flatten());
        let first = |owner| {
            stack
                .iter()
                .position(|frame| frame.line.source.owner == owner && frame.line.number != 0)
        };
        let charged = first(Owner::User).or(first(Owner::Dependency));
        let (inner, outer) = stack.split_at(charged.unwrap_or(stack.len()));
        // In std, the call that the user made says more than the one that grew the block.
        let is_collection = |frame: &&&Frame| !frame.line.source.shown.starts_with("library/core");
        let inside = (inner.iter().find(|frame| frame.line.source.owner == Owner::Dependency))
            .or(inner.iter().rfind(is_collection));
        let is_caller = |frame: &&&Frame| {
            frame.line.source.owner == Owner::User
                && frame.line.number != 0
                && frame.line != outer[0].line
        };
        Place {
            charged: outer.first().map(|frame| frame.line.clone()),
            inside: inside.map(|frame| frame.line.clone()),
            caller: outer.iter().find(is_caller).map(|frame| frame.line.clone()),
            element_type: match &*caller.element_type {
                "" => inner.iter().find_map(|frame| element_at(frame)).unwrap_or("unknown").into(),
                name => as_written(name),
            },
        }
    };
    recording.callers.iter().map(place).collect()
}

fn element_at(frame: &Frame) -> Option<&str> {
    frame
        .line
        .source
        .shown
        .ends_with("alloc/src/string.rs")
        .then_some("u8")
        .or(element_in(&frame.function))
}

/// The element in a name such as `<alloc::vec::Vec<u8>>::push`.
fn element_in(function: &str) -> Option<&str> {
    let rest = ["<alloc::raw_vec::RawVec<", "<alloc::vec::Vec<"]
        .iter()
        .find_map(|start| function.strip_prefix(start))?;
    let mut depth = 0;
    let is_end = |(at, letter): &(usize, char)| {
        let is_arrow = rest[..*at].ends_with('-');
        depth +=
            i32::from("<([".contains(*letter)) - i32::from(">)]".contains(*letter) && !is_arrow);
        depth < 0 || depth == 0 && *letter == ','
    };
    Some(&rest[..rest.char_indices().find(is_end)?.0]).filter(|name| !["T", "_"].contains(name))
}

/// A type's name with each swapped vector in it called `Vec` again.
fn as_written(name: &str) -> String {
    const POLICY: &str = ", govec::policy::runtime::Runtime";
    let name = name.replace(", govec::policy::own::Chosen<govec_policies::Files>", POLICY);
    let mut parts = name.split(POLICY);
    let first = parts.next().unwrap_or_default().to_string();
    let whole =
        parts.fold(first, |name, rest| name + rest.find('>').map_or(rest, |end| &rest[end..]));
    if whole == name { whole } else { whole.replace("govec::vec::GoVec<", "Vec<") }
}

/// The lines of source files, each read once.
#[derive(Default)]
pub(super) struct Texts(HashMap<PathBuf, Vec<String>>);

impl Texts {
    /// The file's lines up to this one, without their indentation. None if it cannot be read.
    pub(super) fn up_to(&mut self, line: &Line) -> &[String] {
        let lines =
            self.0.entry(line.source.path.clone()).or_insert_with_key(|path| lines_of(path));
        lines.get(..line.number as usize).unwrap_or_default()
    }

    pub(super) fn of(&mut self, line: &Line) -> String {
        self.up_to(line).last().cloned().unwrap_or_default()
    }
}

pub(super) fn lines_of(file: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(file).unwrap_or_default();
    text.trim_start_matches('\u{feff}').lines().map(|line| line.trim().into()).collect()
}

/// The keys with the greatest counts, the greatest first.
pub(super) fn commonest<K: Ord>(counts: impl IntoIterator<Item = (K, u64)>, most: usize) -> Vec<K> {
    let mut totals = alloc::collections::BTreeMap::<K, u64>::new();
    counts.into_iter().for_each(|(key, count)| *totals.entry(key).or_default() += count);
    let mut totals = Vec::from_iter(totals);
    totals.sort_by_key(|&(_, count)| core::cmp::Reverse(count));
    totals.into_iter().take(most).map(|(key, _)| key).collect()
}
