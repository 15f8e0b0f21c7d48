//! Matches the source lines of two runs.

use std::collections::BTreeMap;

use govec::display::printable;
use serde::Serialize;

/// What identifies a line from one run to another: its file's name and its text. So moving a line
/// or the whole checkout is not a change.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct LineKey {
    file_name: String,
    source: String,
}

impl LineKey {
    pub fn new(file: &str, source: &str) -> Self {
        let file_name = file.rsplit(['/', '\\']).next().unwrap_or_default();
        Self { file_name: file_name.into(), source: source.into() }
    }
}

/// The amount that one source line contributes to a figure.
pub struct LineShare<'a> {
    pub file: &'a str,
    pub line: u32,
    pub source: &'a str,
    pub amount: u64,
}

impl LineShare<'_> {
    pub fn key(&self) -> LineKey {
        LineKey::new(self.file, self.source)
    }
}

/// How one source line's share of a figure differs from the baseline.
#[derive(Serialize)]
pub struct LineChange {
    /// The line's file. This and `line` are from the current run, or from the baseline if the line
    /// is gone.
    pub file: String,
    pub line: u32,
    pub source: String,
    pub before: u64,
    pub after: u64,
}

impl LineChange {
    pub fn key(&self) -> LineKey {
        LineKey::new(&self.file, &self.source)
    }
}

/// A line's place, as messages name it.
pub fn place(file: &str, line: u32) -> String {
    match file {
        "" => "no line of yours".into(),
        file => printable(&format!("{file}:{line}")),
    }
}

/// Returns the lines whose amount changed, with the greatest rise first.
pub fn changed(before: Vec<LineShare<'_>>, after: Vec<LineShare<'_>>) -> Vec<LineChange> {
    let mut by_key = BTreeMap::<_, [BTreeMap<_, LineShare<'_>>; 2]>::new();
    for (side, shares) in [before, after].into_iter().enumerate() {
        for share in shares {
            let places = &mut by_key.entry(share.key()).or_default()[side];
            // A line has one site for each of its element types, so their amounts are added up.
            places
                .entry((share.file, share.line))
                .or_insert(LineShare { amount: 0, ..share })
                .amount += share.amount;
        }
    }
    let each =
        by_key.into_values().map(|sides| sides.map(|side| Vec::from_iter(side.into_values())));
    let mut lines = Vec::from_iter(each.flat_map(|[before, after]| paired(before, after)));
    lines.sort_by_key(|line| i128::from(line.before) - i128::from(line.after));
    lines
}

/// Matches lines that all have the same key. A line whose amount appears both before
/// and after has only moved, and is left out. The rest are paired in order, and a line without a
/// partner is compared with 0.
fn paired(mut before: Vec<LineShare<'_>>, mut after: Vec<LineShare<'_>>) -> Vec<LineChange> {
    after.retain(|new| {
        before.iter().position(|old| old.amount == new.amount).map(|at| before.remove(at)).is_none()
    });
    let pair = |index: usize| {
        let &LineShare { file, line, source, .. } = after.get(index).or(before.get(index))?;
        let [before, after] =
            [&before, &after].map(|side| side.get(index).map_or(0, |share| share.amount));
        Some(LineChange { file: file.into(), line, source: source.into(), before, after })
    };
    (0..).map_while(pair).collect()
}
