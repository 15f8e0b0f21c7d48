//! The result of the repair rounds, in a form that can be cached.
//!
//! Positions are stored as token indices and not as byte offsets, so a solution still applies after
//! comments or layout have changed.

use std::hash::Hash;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Rewrite;
use super::edits::Edit;
use super::guard_file::Guards;
use super::modules::File;
use super::problem::{Problem, Remedy};
use crate::project::tokens::Anchor;

#[derive(Serialize, Deserialize)]
pub struct Solution {
    /// The index of each site that stays on std's `Vec`, and the reason.
    kept: Vec<(usize, String)>,
    /// Each edit that a remedy made: the file's index, the start and end of the wrapped code, the
    /// text to insert before that code, and the text to insert after it.
    edits: Vec<(usize, [Anchor; 2], String, String)>,
    /// Whether the copy compiled only with the whole swap undone.
    has_given_up: bool,
    guards: Guards,
}

impl Rewrite {
    /// Each file's path and tokens. A solution is valid only for source with the same fingerprint.
    pub fn fingerprint(&self) -> impl Hash {
        let files = self.modules.files.iter().map(|File { path, tokens, .. }| {
            (path, Vec::from_iter(tokens.all().map(|token| tokens.text(token))))
        });
        // Build scripts and macros generate code, which may treat a vector in any way.
        (Vec::from_iter(files), &self.shared)
    }

    pub fn solution(&self) -> Solution {
        let edits = self.problems.iter().flat_map(Problem::edits).map(|(file, edit)| {
            let ends =
                [edit.bytes.start, edit.bytes.end].map(|offset| self.tokens(*file).anchor(offset));
            (*file, ends, edit.before.clone(), edit.after.clone())
        });
        let kept = self.kept_sites().into_iter().map(|(site, reason)| (site, reason.into()));
        Solution {
            kept: kept.collect(),
            edits: edits.collect(),
            has_given_up: self.has_given_up(),
            guards: self.guards.clone(),
        }
    }

    /// Writes the files as a cached solution says. It must come from source with the same tokens.
    pub fn apply(&mut self, solution: Solution) -> Result<()> {
        self.adopt(solution);
        self.write()
    }

    /// Replaces the problems with settled ones that reproduce the solution, and writes nothing.
    pub(super) fn adopt(&mut self, Solution { kept, edits, has_given_up, guards }: Solution) {
        self.set_guards(guards);
        let edits = edits.into_iter().map(|(file, ends, before, after)| {
            let [start, end] = ends.map(|anchor| self.tokens(file).offset(anchor));
            (file, Edit::wrap(start..end, before, after))
        });
        let remedy = if has_given_up { Remedy::GiveUp } else { Remedy::Edit(edits.collect()) };
        let kept = kept
            .into_iter()
            .map(|(site, reason)| Problem::settled(reason, Remedy::Keep([site].into())));
        self.problems = kept.chain([Problem::settled(String::new(), remedy)]).collect();
    }
}
