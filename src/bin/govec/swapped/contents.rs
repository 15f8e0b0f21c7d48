//! Decides which files, folders and links a copy holds.
//!
//! No link in a copy leads out of it, so no write there can reach the user's files.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use super::history::Repository;
use super::mirror::{GOVEC_DIR, Mirror};
use super::sync::{Entries, Entry};
use crate::project::files::is_build_output;
use crate::terminal::interrupt;

/// The limit on a copy's *extras*: ignored files, git's history and the targets of links, together.
const MAX_EXTRA_BYTES: u64 = 256 << 20;
/// Each entry counts as at least one disk block, so that the limit also bounds the number of
/// entries.
const MIN_ENTRY_BYTES: u64 = 4096;

/// The planned contents of a copy. Entries are identified by their paths in the copy.
#[derive(Default)]
pub struct Contents {
    pub entries: Entries,
    /// The entries that git ignores.
    pub ignored: BTreeSet<PathBuf>,
    /// The paths that are not copied, each with the reason.
    pub left_out: BTreeMap<PathBuf, String>,
}

/// Entries that are copied together or not at all: half of a database is worse than none.
#[derive(Default)]
struct Batch {
    entries: Entries,
    bytes: u64,
    /// Whether it counts towards [`MAX_EXTRA_BYTES`].
    is_extra: bool,
}

impl Batch {
    fn extra() -> Self {
        Self { is_extra: true, ..Self::default() }
    }

    fn add(&mut self, place: &Path, entry: Entry) {
        let size = match &entry {
            Entry::File(path) => fs::metadata(path).map_or(0, |file| file.len()),
            _ => 0,
        };
        self.bytes = self.bytes.saturating_add(size.max(MIN_ENTRY_BYTES));
        self.entries.insert(place.into(), entry);
    }

    fn is_too_large(&self) -> bool {
        self.is_extra && self.bytes > MAX_EXTRA_BYTES
    }
}

pub fn is_rust(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "rs")
}

impl Contents {
    /// Walks every folder that the mirror lists. `target` is the project's folder of build output.
    pub fn of(mirror: &Mirror, target: &Path) -> Result<Self> {
        let (unignored, extras, contents) = Default::default();
        let (mut walk, mut main) =
            (FolderWalk { mirror, target, unignored, extras, contents }, Batch::default());
        for (copy, original) in &mirror.folders {
            walk.unignored.extend(unignored_under(original, target));
            walk.folder(original, copy, &[], &mut main)?;
        }
        // If the workspace lies inside a larger repository, copy that repository's history to the
        // same level above the copy. Otherwise git would search upwards and find the user's own.
        let (copy, original) = &mirror.folders[0];
        let mut around = copy.ancestors().zip(original.ancestors());
        if let Some((above, folder)) = around.find(|(_, folder)| folder.join(".git").exists())
            && folder != original
        {
            walk.history(&folder.join(".git"), &above.join(".git"), &mut main);
        }

        let FolderWalk { mut extras, mut contents, .. } = walk;
        contents.entries = main.entries;
        // Take the smallest extras first, since those tend to be generated sources and settings.
        extras.sort_by_key(|(place, batch)| (batch.bytes, place.clone()));
        let mut total = 0u64;
        for (place, batch) in extras {
            total = total.saturating_add(batch.bytes);
            if total <= MAX_EXTRA_BYTES {
                contents.entries.extend(batch.entries);
            } else {
                let (limit, extras) =
                    (MAX_EXTRA_BYTES >> 20, "ignored files, linked files and history");
                contents
                    .left_out
                    .insert(place, format!("a copy takes at most {limit} MiB of {extras}"));
            }
        }
        Ok(contents)
    }
}

/// Whether the path is build output, a `.govec` folder or an earlier copy. None of them is copied.
fn is_output(path: &Path, target: &Path) -> bool {
    path.ends_with(GOVEC_DIR)
        || path.is_dir()
            && (path.join(GOVEC_DIR).is_dir()
                || is_build_output(path)
                || dunce::canonicalize(path).is_ok_and(|real| real == target))
}

/// What git would not ignore under `root`.
fn unignored_under(root: &Path, target: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    // The walk reads the ignore files of parent folders, and only `require_git` makes it stop at
    // the repository's top. So outside a repository it must not read the parents at all.
    let is_in_repository = root.ancestors().any(|folder| folder.join(".git").exists());
    let (mut walk, target) = (ignore::WalkBuilder::new(root), target.to_owned());
    walk.hidden(false).ignore(false).require_git(is_in_repository).parents(is_in_repository);
    walk.filter_entry(move |entry| {
        entry.file_name() != ".git" && !is_output(entry.path(), &target)
    });
    walk.build().flatten().map(ignore::DirEntry::into_path)
}

/// The state of the walk over the original's folders.
struct FolderWalk<'a> {
    mirror: &'a Mirror,
    target: &'a Path,
    unignored: HashSet<PathBuf>,
    /// The batches that count towards the limit, each with the path in the copy of its top entry.
    extras: Vec<(PathBuf, Batch)>,
    contents: Contents,
}

impl FolderWalk<'_> {
    fn leave_out(&mut self, place: &Path, reason: &str) {
        self.contents.left_out.insert(place.into(), reason.into());
    }

    /// Adds a folder and its contents to `batch`, or to a new batch for each extra in it. `above`
    /// holds the canonical paths of the folders that the walk went through to get here.
    fn folder(
        &mut self,
        original: &Path,
        copy: &Path,
        above: &[&Path],
        batch: &mut Batch,
    ) -> Result<()> {
        interrupt::check()?;
        let real = dunce::canonicalize(original)?;
        let above = [above, &[&real]].concat();
        batch.add(copy, Entry::Folder(original.into()));
        for found in fs::read_dir(original)? {
            let (path, place) = found.map(|found| (found.path(), copy.join(found.file_name())))?;
            if batch.is_too_large() {
                break;
            } else if path.ends_with(".git") {
                self.history(&path, &place, batch);
            } else if [".hg", ".jj", ".svn"].iter().any(|name| path.ends_with(name)) {
                self.leave_out(&place, "only git's history is copied");
            } else if is_output(&path, self.target) {
            } else if let Some(link) = self.link_within_copy(&path, &place, &above) {
                batch.add(&place, Entry::Link(link));
            } else if batch.is_extra || self.unignored.contains(&path) && !path.is_symlink() {
                self.add(&path, &place, &above, batch)?;
            } else {
                let mut extra = Batch::extra();
                self.add(&path, &place, &above, &mut extra)?;
                if !self.unignored.contains(&path) {
                    self.contents.ignored.extend(extra.entries.keys().cloned());
                }
                self.extras.extend((!extra.entries.is_empty()).then_some((place, extra)));
            }
        }
        Ok(())
    }

    /// Adds the file or folder at `path`. If `path` is a link, its target is copied in its place.
    fn add(&mut self, path: &Path, place: &Path, above: &[&Path], batch: &mut Batch) -> Result<()> {
        if path.is_symlink() && leads_back(path, above) {
            self.leave_out(place, "it is a link to a folder that holds it");
        } else if path.is_dir() && fs::read_dir(path).is_ok() {
            self.folder(path, place, above, batch)?;
        } else if path.is_file() && fs::File::open(path).is_ok() {
            batch.add(place, Entry::File(path.into()));
        } else if !path.exists() {
            self.leave_out(place, "it is a link to something that does not exist");
        } else {
            self.leave_out(place, "it is not a file or folder that can be read");
        }
        Ok(())
    }

    /// The relative target for the copy of the link at `path`, or `None` if it cannot stay a link.
    ///
    /// A link to source files is replaced by a copy of them, since the swap must reach each file
    /// that it rewrites by one path only.
    fn link_within_copy(&self, path: &Path, place: &Path, above: &[&Path]) -> Option<PathBuf> {
        let written = above.last()?.join(fs::read_link(path).ok()?);
        let target = self.mirror.to_copy(&dunce::canonicalize(path).unwrap_or(written))?;
        let is_source = |path: &Path| {
            is_rust(path) || path.ends_with("Cargo.toml") || path.ends_with("Cargo.lock")
        };
        let mut nearby = WalkDir::new(path).max_depth(2).into_iter().flatten();
        if !leads_back(path, above) && nearby.any(|entry| is_source(entry.path())) {
            return None;
        }
        let link = pathdiff::diff_paths(target, place.parent()?)?;
        Some(if link.as_os_str().is_empty() { ".".into() } else { link })
    }

    /// Gives the copy a git repository of its own, which stays empty if the history is over the
    /// limit.
    fn history(&mut self, git: &Path, place: &Path, batch: &mut Batch) {
        let Some(repository) = Repository::open(git) else {
            return self.leave_out(place, "it is not a git repository that can be read");
        };
        repository.empty(place).into_iter().for_each(|(place, entry)| batch.add(&place, entry));
        let mut history = Batch::extra();
        for (place, entry) in repository.history(place) {
            history.add(&place, entry);
            if history.is_too_large() {
                break;
            }
        }
        if batch.is_extra {
            history.entries.into_iter().for_each(|(place, entry)| batch.add(&place, entry));
        } else {
            self.extras.push((place.into(), history));
        }
    }
}

/// Whether the link leads to a folder that the walk is already inside, so following it would loop.
fn leads_back(link: &Path, above: &[&Path]) -> bool {
    dunce::canonicalize(link).is_ok_and(|real| above.iter().any(|folder| folder.starts_with(&real)))
}
