//! The lines whose vectors differ between the recommended rule and std's, and the edit for each.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use govec::display::{counted, size};
use govec::policy::{Growth, Named};
use govec::profile::{Birth, Brood};
use serde::Serialize;

use crate::project::{Allocator, Policy};
use crate::terminal::output::printable;

/// The text shows up to this many lines.
const MAX_SHOWN: usize = 5;
/// It leaves out a line that has less than one part in this many of the gain.
const MAX_PARTS: i128 = 20;

/// The vectors that get their first block at one line. The field names are the JSON keys.
#[derive(Serialize)]
pub struct Difference {
    file: String,
    line: u32,
    source: String,
    element_type: String,
    /// `None` if std keeps the vectors for itself.
    container: Option<&'static str>,
    /// The downloaded package that has the line.
    dependency: Option<String>,
    vectors: u64,
    rust_calls: u64,
    calls: u64,
    /// The sums of each vector's greatest capacity.
    rust_capacity_bytes: u64,
    capacity_bytes: u64,
    /// `None` if the line gains nothing, or no edit of it can have the gain.
    edit: Option<String>,
    #[serde(skip)]
    gain: i128,
    #[serde(skip)]
    shown_file: String,
}

/// All lines that differ, with the largest gain first.
#[derive(Default, Serialize)]
#[serde(transparent)]
pub struct Differences {
    lines: Vec<Difference>,
    #[serde(skip)]
    saving: Option<Saving>,
}

/// What the rule saves if all vectors have it. The lines are ranked by the same figure.
#[derive(Clone, Copy)]
pub enum Saving {
    Calls(u64),
    Peak(u64),
}

/// The recommended rule, as a `GoVec` would have it.
#[derive(Clone, Copy)]
pub struct Rule<'a> {
    pub policy: &'a Policy,
    pub allocator: Allocator,
}

impl Differences {
    pub fn new(
        usual: &BTreeMap<Birth, Brood>,
        under_rule: &BTreeMap<Birth, Brood>,
        rule: Rule<'_>,
        saving: Saving,
    ) -> Self {
        let differ = |(birth, usual): (&Birth, &Brood)| {
            let own = under_rule.get(birth)?;
            let saved = |figure: fn(&Brood) -> u64| figure(usual) as i128 - figure(own) as i128;
            let (calls, bytes) = (saved(|brood| brood.calls), saved(|brood| brood.capacity_bytes));
            let gain = match saving {
                Saving::Calls(_) => calls,
                // Only two kinds of vector count: those with spare capacity at std's peak, and
                // those that make the peak once it has moved to another time.
                Saving::Peak(_) => {
                    let moved_in = own.peak_bytes.saturating_sub(usual.peak_bytes);
                    bytes.min(usual.spare_bytes_at_peak.max(moved_in).into())
                }
            };
            let in_package = birth.package.as_ref().and_then(|package| {
                let inside = birth.file.strip_prefix(package.folder.to_str()?)?;
                Some(format!("{}-{}{inside}", package.name, package.version))
            });
            (calls != 0 || bytes != 0).then(|| Difference {
                file: birth.file.clone(),
                line: birth.line,
                source: birth.source.clone(),
                element_type: birth.element_type.clone(),
                container: birth.container,
                dependency: birth.package.as_ref().map(|package| package.name.clone()),
                vectors: usual.vectors,
                rust_calls: usual.calls,
                calls: own.calls,
                rust_capacity_bytes: usual.capacity_bytes,
                capacity_bytes: own.capacity_bytes,
                edit: rule.edit(birth, own).filter(|_| gain > 0),
                gain,
                shown_file: in_package.unwrap_or(birth.file.clone()),
            })
        };
        let mut lines = Vec::from_iter(usual.iter().filter_map(differ));
        lines.sort_by_key(|line| Reverse(line.gain));
        Self { lines, saving: Some(saving) }
    }

    pub fn to_text(&self) -> String {
        let all: i128 = self.lines.iter().map(|line| line.gain.max(0)).sum();
        let is_large = |line: &&Difference| line.gain > 0 && line.gain * MAX_PARTS >= all;
        let shown = Vec::from_iter(self.lines.iter().take(MAX_SHOWN).filter(is_large));
        let Some(saving) = self.saving else { return String::new() };
        if shown.is_empty() {
            return "No few lines have the gain, so no few edits can ship it.\n".into();
        }
        let edited = shown.iter().filter(|line| line.edit.is_some()).map(|line| line.gain);
        let promise = match (edited.sum::<i128>() as u64, saving) {
            (0, _) => "So none of the gain can be had by an edit of these lines.".into(),
            (calls, Saving::Calls(all)) => {
                format!(
                    "These edits save {calls} calls, where the rule on all vectors saves {all}."
                )
            }
            (bytes, Saving::Peak(all)) => format!(
                "These edits take up to {} off the peak, where the rule on all vectors takes {}.",
                size(bytes.min(all)),
                size(all)
            ),
        };
        let lines = String::from_iter(shown.iter().map(|line| line.to_text()));
        let mut text = format!(
            "\nThe vectors that gain most get their first block here:\n{lines}\n{promise}\n"
        );
        let hints = [
            (
                "with_capacity",
                "If a vector often stays empty, is cloned or is made elsewhere, put `if v.capacity() == 0 { v.reserve_exact(n) }` before the line instead.\n",
            ),
            ("GoVec", "For `GoVec`, depend on govec and write `use govec::{GoVec, policy::*};`.\n"),
        ];
        let uses =
            |word: &str| shown.iter().flat_map(|line| &line.edit).any(|edit| edit.contains(word));
        text.extend(hints.into_iter().filter(|(word, _)| uses(word)).map(|(_, hint)| hint));
        text
    }
}

impl Difference {
    fn to_text(&self) -> String {
        let Self { shown_file, line, source, rust_calls, calls, .. } = self;
        let place = printable(&format!("{shown_file}:{line}  {source}"));
        let vectors = counted(self.vectors, self.container.unwrap_or("vector"));
        let (usual, own) = (size(self.rust_capacity_bytes), size(self.capacity_bytes));
        let advice = match (&self.edit, self.container) {
            (Some(edit), _) => printable(edit),
            (None, Some("Vec")) => {
                "A `collect` reuses their blocks. It would need new ones for `GoVec`s, so no edit is sure to gain.".into()
            }
            (None, Some(container)) => {
                format!("A {container} has no policy, so no edit has this gain.")
            }
            (None, None) => "std keeps these for itself, so no edit has this gain.".into(),
        };
        let owner = self.dependency.as_ref().map(|name| {
            format!(
                " The line is in the dependency {name}, of which you would need a patched copy."
            )
        });
        let owner = owner.filter(|_| self.edit.is_some()).unwrap_or_default();
        format!(
            "  {place}\n    {vectors}: from {rust_calls} calls to {calls}, and from {usual} of capacity to {own}.\n    {advice}{owner}\n"
        )
    }
}

impl Rule<'_> {
    /// The simplest edit that makes the vectors of `birth` grow as they did in `brood`.
    fn edit(self, birth: &Birth, brood: &Brood) -> Option<String> {
        let container = birth.container?;
        Some(match self.first_capacity_if_it_is_all(birth, brood) {
            Some(first) if birth.is_single_push => {
                format!("Make it with `{container}::with_capacity({first})`.")
            }
            Some(1) => format!(
                "Make it with `{container}::with_capacity(len)`, where `len` is the length after this line."
            ),
            Some(first) => format!(
                "Make it with `{container}::with_capacity(len.max({first}))`, where `len` is the length after this line."
            ),
            None if container == "Vec" && !brood.is_collected_in_place => {
                format!("Make it a {}.", self.vector_type(birth))
            }
            None => return None,
        })
    }

    fn first_capacity_if_it_is_all(self, birth: &Birth, brood: &Brood) -> Option<usize> {
        let policy = self.policy.named()?;
        let first = policy.next_capacity(Growth::new(0, 0, 1, birth.element_size as usize));
        let stays_at_first = brood.growths == brood.vectors
            && brood.capacity_bytes == brood.vectors * birth.element_size * first as u64;
        (stays_at_first || policy.without_first_capacity() == Named::RUST).then_some(first)
    }

    fn vector_type(self, birth: &Birth) -> String {
        let element = match &*birth.element_type {
            "unknown" => "T".into(),
            path => without_modules(path),
        };
        let allocator = match self.allocator {
            Allocator::Global => String::new(),
            other => format!(", govec::allocator::{other:?}"),
        };
        match self.policy {
            Policy::Named(policy) => {
                format!("`GoVec<{element}, {}{allocator}>`", policy.rust_type())
            }
            Policy::File(file) => {
                format!(
                    "`GoVec<{element}, {}{allocator}>`, with {} as a module",
                    file.type_name(),
                    file.name
                )
            }
        }
    }
}

/// Turns `core::option::Option<mine::Row>` into `Option<Row>`.
fn without_modules(path: &str) -> String {
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (modules, last) = path.rsplit_once("::").unwrap_or(("", path));
    modules.split("::").map(|part| part.trim_end_matches(is_in_name)).chain([last]).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_type_is_named_as_in_a_module_that_uses_it() {
        let path = "(u8, core::option::Option<my_crate::rows::Row>, &str)";
        assert_eq!(super::without_modules(path), "(u8, Option<Row>, &str)");
        assert_eq!(super::without_modules("u64"), "u64");
    }
}
