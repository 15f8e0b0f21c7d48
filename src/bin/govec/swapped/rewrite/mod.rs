//! Rewrites source so that `Vec` is `GoVec`.
//!
//! A *site* is a mention of std's vector. Every site is swapped at first, and then the copy is
//! compiled in *rounds*. After a round, each error gets the next of its [remedies]: a conversion if
//! one fits, or else some sites are *kept*, which means that they go back to std's `Vec`. The last
//! remedy undoes the whole swap, so the rounds always end. If an error was only cured by keeping
//! many sites, [narrowing] then swaps as many of them again as it can.
//!
//! Files, sites and problems are identified by their indices in the lists of [`Rewrite`].

mod aliases;
mod conversions;
mod diagnosis;
mod edits;
mod foreign;
mod guards;
mod hazards;
mod modules;
mod names;
mod narrowing;
mod original_paths;
mod quoting;
mod remedies;
mod repair;
mod sites;
mod solution;
mod spelling;
mod suspects;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use self::diagnosis::Key;
use self::edits::{Edit, Edited};
use self::guards::Guards;
pub use self::hazards::Hazard;
use self::modules::Modules;
pub use self::modules::{Reader, Root};
use self::remedies::Remedy;
use self::repair::Problem;
use self::sites::Site;
use crate::project::files::write_if_changed;
use crate::project::tokens::{Run, Tokens};

/// The name of the support crate, through which swapped code reaches `GoVec`: `govec_swap::Vec`.
pub const SUPPORT: &str = "govec_swap";

/// A line of source that the report lists, and the reason for listing it.
#[derive(Serialize)]
pub struct Remark {
    /// The rewriter gives the path in the copy. A summary has the user's own path instead.
    pub file: PathBuf,
    pub line: usize,
    pub reason: String,
}

/// The source files of a copy, and the current state of their swap.
pub struct Rewrite {
    modules: Modules,
    /// The path and text of each file that a build script or a procedural macro uses. These files
    /// are never swapped.
    shared: Vec<(PathBuf, String)>,
    /// The index of each file that the swap may change.
    by_path: HashMap<PathBuf, usize>,
    sites: Vec<Site>,
    /// For each file, the edits that belong to no site.
    fixed_edits: Vec<Vec<Edit>>,
    guards: Guards,
    /// The file in the copy's library that defines the guard methods.
    guard_file: PathBuf,
    /// The text to write to `guard_file`.
    guard_source: String,
    /// The sites that are kept without asking the compiler, each with the reason.
    withheld: BTreeMap<usize, String>,
    /// The macros that may print their input.
    quoting_macros: BTreeSet<String>,
    /// The unsafe code that no `GoVec` may reach.
    pub hazards: Vec<Hazard>,
    /// The key and the code of each error that the untouched project has too.
    old_errors: HashSet<(Key, String)>,
    problems: Vec<Problem>,
    /// The number of rounds so far.
    round: usize,
    /// Each file as it was last written.
    edited: Vec<Edited>,
    /// For each file in `edited`, and each edit made to it, the problem whose remedy the edit is.
    owners: Vec<Vec<Option<usize>>>,
}

impl Rewrite {
    /// Reads the crates at `roots` and finds their sites. A file that a crate in `left_alone` uses
    /// too is not swapped. `govec_dir` is the copy's folder for what the command adds.
    pub fn new(reader: &dyn Reader, roots: &[Root], left_alone: &[Root], govec_dir: &Path) -> Self {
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
            guards: Guards::new(),
            guard_file: govec_dir.join(guards::FILE),
            guard_source: guards::source(&Guards::new()),
            edited: files.clone().map(|file| Edited::new(file.tokens.source(), &[])).collect(),
            owners: files.map(|_| Vec::new()).collect(),
            withheld: BTreeMap::new(),
            quoting_macros: BTreeSet::new(),
            hazards: Vec::new(),
            old_errors: HashSet::new(),
            problems: Vec::new(),
            round: 0,
            shared,
            modules,
        };
        let embedded = std::mem::take(&mut rewrite.modules.embedded);
        rewrite.leave_files(
            |file| embedded.contains(&file.path),
            "the program also embeds this file, with include_str! or include_bytes!",
        );
        rewrite.withhold_hazards();
        rewrite
    }

    fn tokens(&self, file: usize) -> &Tokens {
        &self.modules.files[file].tokens
    }

    /// The index and the tokens of each file.
    fn files(&self) -> impl Iterator<Item = (usize, &Tokens)> + Clone {
        self.modules.files.iter().map(|file| &file.tokens).enumerate()
    }

    /// The indices of the sites among these tokens of a file.
    fn sites_in(&self, file: usize, run: Run) -> Range<usize> {
        let first_from =
            |token| self.sites.partition_point(|site| (site.file, site.token) < (file, token));
        first_from(run.start)..first_from(run.end)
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

    /// Whether the source has a call such as `to_vec()`, which the swap converts even if the source
    /// never names `Vec`.
    pub fn converts_calls(&self) -> bool {
        self.sites.iter().any(|site| !site.is_counted)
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

    /// Leaves all of a package's sites on std's `Vec`.
    pub fn withhold(&mut self, package: usize, reason: &str) {
        for (id, site) in self.sites.iter().enumerate() {
            if self.modules.files[site.file].package == package {
                self.withheld.entry(id).or_insert_with(|| reason.into());
            }
        }
    }

    /// Stops the swap from writing the package's `ignored` files, since its build script may
    /// generate them.
    pub fn leave_generated(&mut self, package: usize, ignored: &BTreeSet<PathBuf>) {
        self.shared.retain(|(path, _)| !ignored.contains(path));
        let reason = "git ignores this file, so the build script may generate it";
        self.leave_files(|file| file.package == package && ignored.contains(&file.path), reason);
    }

    /// Stops the swap from writing these files, and keeps all their sites on std's `Vec`.
    fn leave_files(&mut self, is_left: impl Fn(&modules::File) -> bool, reason: &str) {
        self.by_path.retain(|_, &mut file| !is_left(&self.modules.files[file]));
        let left =
            (0..self.sites.len()).filter(|&id| is_left(&self.modules.files[self.sites[id].file]));
        self.withheld.extend(left.map(|id| (id, reason.into())));
    }

    /// Each site that is on std's `Vec`, and why.
    fn kept_sites(&self) -> BTreeMap<usize, &str> {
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
        self.edited = self.files().map(|(_, tokens)| Edited::new(tokens.source(), &[])).collect();
        self.save()
    }

    /// Writes the files with the current remedies applied.
    fn write(&mut self) -> Result<()> {
        self.edit();
        self.save()
    }

    fn save(&self) -> Result<()> {
        self.texts().try_for_each(|(path, text)| write_if_changed(path, text.as_bytes()))
    }

    /// Works out each file's text with the current remedies applied, and writes nothing.
    fn edit(&mut self) {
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
        let mut remarks = Vec::new();
        for (file, tokens) in self.files() {
            let remark = |token| Some(self.remark(file, token, hazards::at(tokens, token)?));
            remarks.extend(tokens.all().filter_map(remark));
        }
        remarks.dedup_by(|next, last| (&next.file, next.line) == (&last.file, last.line));
        remarks
    }
}
