//! The lines whose vectors differ between the recommended rule and std's.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use govec::display::{counted, printable, size};
use govec::profile::{Birth, Brood};
use serde::Serialize;

use super::edits::Winner;

/// The text shows up to this many lines.
const MAX_SHOWN: usize = 5;
/// It leaves out a line that has less than one part in this many of the gain.
const MAX_PARTS: i128 = 20;

/// The vectors that first ask the policy at one line. The field names are the JSON keys.
#[derive(Serialize)]
pub struct Difference {
    file: String,
    line: u32,
    source: String,
    element_type: String,
    /// `None` if other code of std's makes them grow, as `read_to_end` does.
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

impl Differences {
    pub fn new(
        usual_births: &BTreeMap<Birth, Brood>,
        under_rule: &BTreeMap<Birth, Brood>,
        winner: Winner<'_>,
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
            let is_generic = usual_births.keys().any(|other| {
                (&other.file, other.line) == (&birth.file, birth.line)
                    && other.element_type != birth.element_type
            });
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
                edit: winner.edit(birth, own, is_generic).filter(|_| gain > 0),
                gain,
                shown_file: in_package.unwrap_or(birth.file.clone()),
            })
        };
        let mut lines = Vec::from_iter(usual_births.iter().filter_map(differ));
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
        let mut text =
            format!("\nThe vectors that gain most begin to grow here:\n{lines}\n{promise}\n");
        let hints = [
            ("if v.", "`v` stands for the vector that the line fills.\n"),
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
            (None, None) => "std makes these grow itself, so they cannot be given a policy.".into(),
        };
        let owner = match (&self.edit, &self.dependency) {
            (Some(_), Some(name)) => format!(
                " The line is in the dependency {name}, of which you would need a patched copy."
            ),
            _ => String::new(),
        };
        format!(
            "  {place}\n    {vectors}: from {rust_calls} calls to {calls}, and from {usual} of capacity to {own}.\n    {advice}{owner}\n"
        )
    }
}
