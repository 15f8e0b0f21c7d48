//! The files of a copy, and how far their swap has got.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::edits::{Edit, Edited};
use super::guard_file::{self, Guards};
use super::hazards::{self, Hazard};
use super::modules::{File, Modules, Originals, Root};
use super::original_paths;
use super::problem::{FileSpan, Key, Problem, Remedy};
use super::sites::{self, SwapSite};
use crate::project::files::write_if_changed;
use crate::project::tokens::{Span, Tokens};

/// A line of source that the report lists, and the reason for listing it.
#[derive(Serialize)]
pub struct Remark {
    /// The rewriter gives the path in the copy. A summary has the user's own path instead.
    pub file: PathBuf,
    pub line: usize,
    pub reason: String,
}

/// The source files of a copy, and the current state of their swap.
#[derive(Default)]
pub struct Rewrite {
    pub(super) modules: Modules,
    /// The path and text of each file that a build script or a procedural macro uses. These files
    /// are never swapped.
    pub(super) shared: Vec<(PathBuf, String)>,
    /// The index of each file that the swap may change.
    pub(super) by_path: HashMap<PathBuf, usize>,
    pub(super) sites: Vec<SwapSite>,
    /// For each file, the edits that belong to no site.
    fixed_edits: Vec<Vec<Edit>>,
    pub(super) guards: Guards,
    /// The file in the copy's library that defines the guard methods.
    guard_file: PathBuf,
    /// The text to write to `guard_file`.
    pub(super) guard_source: String,
    /// The sites that are kept without asking the compiler, each with the reason.
    pub(super) withheld: BTreeMap<usize, String>,
    /// The macros that may print their input.
    pub(super) quoting_macros: BTreeSet<String>,
    /// The unsafe code that no `GoVec` may reach.
    pub hazards: Vec<Hazard>,
    /// The key and the code of each error that the untouched project has too.
    pub(super) old_errors: HashSet<(Key, String)>,
    pub(super) problems: Vec<Problem>,
    /// The number of rounds so far.
    pub(super) round: usize,
    /// Each file as it was last written.
    pub(super) edited: Vec<Edited>,
    /// For each file in `edited`, and each edit made to it, the problem whose remedy the edit is.
    pub(super) owners: Vec<Vec<Option<usize>>>,
}

impl Rewrite {
    /// Reads the crates at `roots` and finds their sites. A file that a crate in `left_alone` uses
    /// too is not swapped. `govec_dir` is the copy's folder for what the command adds.
    pub fn new(
        reader: &dyn Originals,
        roots: &[Root],
        left_alone: &[Root],
        govec_dir: &Path,
    ) -> Self {
        let mut modules = Modules::read(reader, roots);
        let shared = Modules::read(reader, left_alone).files.into_iter();
        let shared =
            Vec::from_iter(shared.map(|file| (file.path, file.tokens.source().to_owned())));
        modules.files.retain(|file| shared.iter().all(|(path, _)| *path != file.path));
        modules.files.sort_by(|left, right| left.path.cmp(&right.path));
        let files = modules.files.iter();
        let fixed_edits = files.clone().map(|file| {
            let root = roots.iter().find(|root| root.package == file.package);
            let paths = root.map(|root| original_paths::edits(&file.tokens, &root.original_paths));
            [sites::lint_edits(file, &modules.names), paths.unwrap_or_default()].concat()
        });
        let mut rewrite = Self {
            by_path: files.clone().map(|file| file.path.clone()).zip(0..).collect(),
            sites: sites::find(&modules),
            fixed_edits: fixed_edits.collect(),
            guard_file: govec_dir.join(guard_file::FILE),
            guard_source: guard_file::source(&Guards::new()),
            hazards: files.flat_map(hazards::of).collect(),
            shared,
            modules,
            ..Self::default()
        };
        rewrite.undo_edits();
        let embedded = std::mem::take(&mut rewrite.modules.embedded);
        rewrite.leave_files(
            |file| embedded.contains(&file.path),
            "the program also embeds this file, with include_str! or include_bytes!",
        );
        for hazard in rewrite.hazards.clone() {
            rewrite
                .withhold_where(|file, token| hazard.keeps(file, token).then(|| hazard.reason()));
        }
        rewrite
    }

    pub(super) fn tokens(&self, file: usize) -> &Tokens {
        &self.modules.files[file].tokens
    }

    /// The index and the tokens of each file.
    pub(super) fn files(&self) -> impl Iterator<Item = (usize, &Tokens)> + Clone {
        self.modules.files.iter().map(|file| &file.tokens).enumerate()
    }

    /// The indices of the sites among these tokens of a file.
    pub(super) fn sites_in(&self, file: usize, run: Span) -> Range<usize> {
        let first_from =
            |token| self.sites.partition_point(|site| (site.file, site.token) < (file, token));
        first_from(run.start)..first_from(run.end)
    }

    /// The statement or item that holds the start of `place`.
    pub(super) fn statement(&self, place: &FileSpan) -> Span {
        self.tokens(place.file).statement(place.run.start)
    }

    fn remark(&self, file: usize, token: usize, reason: &str) -> Remark {
        let line = self.tokens(file).line(token);
        Remark { file: self.modules.files[file].path.clone(), line, reason: reason.into() }
    }

    /// Each file that the swap writes, with its latest text.
    pub fn texts(&self) -> impl Iterator<Item = (&Path, &str)> {
        let edited = self.by_path.iter().map(|(path, &file)| (path, &self.edited[file].text));
        let shared = self.shared.iter().map(|(path, text)| (path, text));
        let all = edited.chain(shared).chain([(&self.guard_file, &self.guard_source)]);
        all.map(|(path, text)| (&**path, &**text))
    }

    /// Whether there is nothing to swap: no mention of std's vector, and no call such as `to_vec()`.
    pub fn is_empty(&self) -> bool {
        self.sites.is_empty()
    }

    /// Whether any file has this word.
    pub fn mentions(&self, word: &str) -> bool {
        self.files().any(|(_, tokens)| tokens.contains(tokens.all(), word))
    }

    /// The first line where a package could free a vector's block through the global allocator. The
    /// remark's `reason` is only the word that was found there, such as `from_raw_parts`.
    pub fn raw_block_hazard(&self, package: usize) -> Option<Remark> {
        let files = self.files().filter(|&(file, _)| self.modules.files[file].package == package);
        let (file, token) = hazards::frees_raw_blocks(files)?;
        Some(self.remark(file, token, self.tokens(file).text(token)))
    }

    /// Leaves each site on std's `Vec` for whose file and token there is a reason.
    pub(super) fn withhold_where(&mut self, reason: impl Fn(&File, usize) -> Option<String>) {
        for (id, site) in self.sites.iter().enumerate() {
            if let Some(reason) = reason(&self.modules.files[site.file], site.token) {
                self.withheld.entry(id).or_insert(reason);
            }
        }
    }

    /// Leaves all of a package's sites on std's `Vec`.
    pub fn withhold(&mut self, package: usize, reason: &str) {
        self.withhold_where(|file, _| (file.package == package).then(|| reason.into()));
    }

    /// Stops the swap from writing the package's `ignored` files, since its build script may
    /// generate them.
    pub fn leave_generated(&mut self, package: usize, ignored: &BTreeSet<PathBuf>) {
        self.shared.retain(|(path, _)| !ignored.contains(path));
        let reason = "git ignores this file, so the build script may generate it";
        self.leave_files(|file| file.package == package && ignored.contains(&file.path), reason);
    }

    /// Stops the swap from writing these files, and keeps all their sites on std's `Vec`.
    fn leave_files(&mut self, is_left: impl Fn(&File) -> bool, reason: &str) {
        self.by_path.retain(|_, &mut file| !is_left(&self.modules.files[file]));
        self.withhold_where(|file, _| is_left(file).then(|| reason.into()));
    }

    pub(super) fn set_guards(&mut self, guards: Guards) {
        (self.guard_source, self.guards) = (guard_file::source(&guards), guards);
    }

    pub(super) fn has_given_up(&self) -> bool {
        self.problems.iter().any(|problem| *problem.remedy() == Remedy::GiveUp)
    }

    /// Each site that is on std's `Vec`, and why.
    pub(super) fn kept_sites(&self) -> BTreeMap<usize, &str> {
        let mut kept = BTreeMap::new();
        for problem in self.problems.iter().rev() {
            let reason = &*problem.reason;
            match problem.remedy() {
                Remedy::Edit(_) | Remedy::WithdrawGuesses => {}
                Remedy::Keep(sites) | Remedy::KeepNearby(sites) => {
                    kept.extend(sites.iter().map(|&site| (site, reason)))
                }
                Remedy::GiveUp => kept.extend((0..self.sites.len()).map(|site| (site, reason))),
            }
        }
        kept.extend(self.withheld.iter().map(|(&site, reason)| (site, &**reason)));
        kept
    }

    /// Forgets every problem, and writes each file as it is in the original.
    pub fn start_over(&mut self) -> Result<()> {
        self.problems.clear();
        self.undo_edits();
        self.save()
    }

    fn undo_edits(&mut self) {
        self.edited = self.files().map(|(_, tokens)| Edited::new(tokens.source(), &[])).collect();
        self.owners = vec![Vec::new(); self.edited.len()];
    }

    /// Writes the files with the current remedies applied.
    pub(super) fn write(&mut self) -> Result<()> {
        self.edit();
        self.save()
    }

    pub(super) fn save(&self) -> Result<()> {
        self.texts().try_for_each(|(path, text)| write_if_changed(path, text.as_bytes()))
    }

    /// Works out each file's text with the current remedies applied, and writes nothing.
    pub(super) fn edit(&mut self) {
        let mut edits: Vec<Vec<(&Edit, Option<usize>)>> = vec![Vec::new(); self.edited.len()];
        if !self.has_given_up() {
            let kept = self.kept_sites();
            for (file, fixed_edits) in self.fixed_edits.iter().enumerate() {
                edits[file].extend(fixed_edits.iter().map(|edit| (edit, None)));
            }
            for (_, site) in self.sites.iter().enumerate().filter(|(id, _)| !kept.contains_key(id))
            {
                edits[site.file].push((&site.edit, None));
            }
            for (id, problem) in self.problems.iter().enumerate() {
                problem.edits().iter().for_each(|(file, edit)| edits[*file].push((edit, Some(id))));
            }
        }
        for (id, (file, edits)) in self.modules.files.iter().zip(edits).enumerate() {
            let (edits, owners): (Vec<_>, _) = edits.into_iter().unzip();
            let edited = Edited::new(file.tokens.source(), &edits);
            (self.edited[id], self.owners[id]) = (edited, owners);
        }
    }

    /// How many mentions of std's vector there are.
    pub fn site_count(&self) -> usize {
        self.sites.iter().filter(|site| site.is_counted).count()
    }

    /// The mentions that stay on std's `Vec`.
    pub fn kept(&self) -> Vec<Remark> {
        let kept = self.kept_sites().into_iter().map(|(site, reason)| (&self.sites[site], reason));
        kept.filter(|(site, _)| site.is_counted)
            .map(|(site, reason)| self.remark(site.file, site.token, reason))
            .collect()
    }

    /// The lines of unsafe code that may depend on a vector's capacity, layout or raw parts.
    pub fn unsafe_code(&self) -> Vec<Remark> {
        let mut remarks = Vec::from_iter(self.hazards.iter().map(|hazard| Remark {
            file: hazard.file.clone(),
            line: hazard.line,
            reason: hazard.what.into(),
        }));
        remarks.dedup_by(|next, last| (&next.file, next.line) == (&last.file, last.line));
        remarks
    }
}
