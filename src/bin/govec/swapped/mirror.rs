//! What a copy of a project's folders holds.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use path_clean::PathClean;
use walkdir::WalkDir;

use crate::project::files::is_cache;
use crate::project::stand_in::to_original;

/// The folder in a copy for all that the command adds.
pub const OWN: &str = ".govec";
/// How many folders above a workspace a relative path can reach in a copy that has its surroundings.
const LEVELS_AROUND: usize = 3;

pub enum Entry {
    Folder,
    /// A copy of this file.
    File(PathBuf),
    Link(PathBuf),
    Text(Vec<u8>),
}

/// By their paths in the copy.
pub type Entries = BTreeMap<PathBuf, Entry>;

/// Where each folder of the original lies in a copy.
pub struct Mirror {
    /// Each copy with its original. The first is the workspace.
    pub folders: Vec<(PathBuf, PathBuf)>,
    /// Build output.
    skipped: PathBuf,
}

pub fn is_rust(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "rs")
}

/// Whether a swap may have to change it, and so needs a copy that no write can get through.
fn is_source(path: &Path) -> bool {
    is_rust(path) || path.ends_with("Cargo.toml") || path.ends_with("Cargo.lock")
}

impl Mirror {
    pub fn new(original: &Path, copy: &Path, skipped: &Path) -> Self {
        Self { folders: vec![(copy.into(), original.into())], skipped: skipped.into() }
    }

    pub fn root(&self) -> &Path {
        &self.folders[0].0
    }

    /// Gives a place to a folder outside the project, unless it has one.
    pub fn include(&mut self, original: &Path) {
        if self.to_copy(original).is_none() {
            let name = original.file_name().unwrap_or_default().to_string_lossy();
            let copy = self.root().join(OWN).join(format!("{}-{name}", self.folders.len()));
            self.folders.push((copy, original.into()));
        }
    }

    pub fn to_copy(&self, original: &Path) -> Option<PathBuf> {
        let original = original.clean();
        self.folders
            .iter()
            .find_map(|(to, from)| Some(to.join(original.strip_prefix(from).ok()?).clean()))
    }

    pub fn to_original(&self, copy: &Path) -> PathBuf {
        to_original(&self.folders, &copy.clean())
    }

    /// The user's own file, as a report names it: from the workspace's root, if it is inside.
    pub fn shown(&self, copy: &Path) -> String {
        let original = self.to_original(copy);
        original.strip_prefix(&self.folders[0].1).unwrap_or(&original).display().to_string()
    }

    /// What git ignores is linked and not copied, unless one of the `needed` files lies in it.
    pub fn entries(&self, needed: &[&Path]) -> Result<Entries> {
        let mut entries = Entries::new();
        for (copy, original) in &self.folders {
            Walk::new(self, original, needed, &mut entries).folder(original, copy, &[])?;
        }
        Ok(entries)
    }

    /// Links to what lies around the workspace, for paths that start with `..`. The copy's root must
    /// repeat as many of the original's folders. Returns the outermost pair of folders.
    pub fn surroundings(&self, entries: &mut Entries) -> (PathBuf, PathBuf) {
        let (copy, original) = &self.folders[0];
        let above = copy.ancestors().zip(original.ancestors()).skip(1).take(LEVELS_AROUND);
        let mut outermost = (copy.clone(), original.clone());
        for (copy, original) in above.filter(|(_, original)| original.parent().is_some()) {
            for path in
                fs::read_dir(original).into_iter().flatten().flatten().map(|entry| entry.path())
            {
                let place = copy.join(path.file_name().unwrap_or_default());
                if path.ends_with(".git") {
                    history(&path, &place, entries);
                } else if path != outermost.1 && !path.ends_with("Cargo.toml") {
                    entries.insert(place, Entry::Link(path));
                }
            }
            outermost = (copy.into(), original.into());
        }
        outermost
    }

    fn is_output(&self, path: &Path) -> bool {
        path == self.skipped
            || path.ends_with(OWN)
            || path.join(OWN).is_dir()
            || path.ends_with("target") && is_cache(path)
    }
}

/// A repository of the copy's own that borrows the user's objects. Build scripts can ask it for the
/// commit, and nothing that git does there reaches the user's.
fn history(git: &Path, copy: &Path, entries: &mut Entries) {
    let Ok(objects) = dunce::canonicalize(git.join("objects")) else {
        entries.insert(copy.into(), Entry::Link(git.into()));
        return;
    };
    let parts =
        ["HEAD", "config", "index", "logs/HEAD", "packed-refs", "refs", "reftable", "shallow"];
    for found in parts.iter().flat_map(|part| WalkDir::new(git.join(part))).flatten() {
        let place = copy.join(found.path().strip_prefix(git).expect("the walk starts there"));
        entries.insert(
            place,
            if found.path().is_dir() { Entry::Folder } else { Entry::File(found.into_path()) },
        );
    }
    entries.insert(
        copy.join("objects/info/alternates"),
        Entry::Text(objects.into_os_string().into_encoded_bytes()),
    );
}

struct Walk<'a> {
    mirror: &'a Mirror,
    needed: &'a [&'a Path],
    /// What git does not ignore.
    tracked: HashSet<PathBuf>,
    entries: &'a mut Entries,
}

impl<'a> Walk<'a> {
    fn new(
        mirror: &'a Mirror,
        root: &Path,
        needed: &'a [&'a Path],
        entries: &'a mut Entries,
    ) -> Self {
        let mut walk = Self { mirror, needed, tracked: HashSet::new(), entries };
        walk.read_ignores(root);
        walk
    }

    fn read_ignores(&mut self, root: &Path) {
        let skipped = self.mirror.skipped.clone();
        let mut walk = ignore::WalkBuilder::new(root);
        walk.hidden(false).ignore(false).require_git(false);
        walk.filter_entry(move |entry| {
            entry.path() != skipped && entry.file_name() != ".git" && !is_cache(entry.path())
        });
        self.tracked.extend(walk.build().flatten().map(ignore::DirEntry::into_path));
    }

    /// `above` holds the real paths of the folders that the walk is in.
    fn folder(&mut self, original: &Path, copy: &Path, above: &[&Path]) -> Result<()> {
        self.entries.insert(copy.into(), Entry::Folder);
        let real = dunce::canonicalize(original)?;
        let above = [above, &[&real]].concat();
        for found in
            fs::read_dir(original).with_context(|| format!("cannot read {}", original.display()))?
        {
            let found = found?;
            let (path, place) = (found.path(), copy.join(found.file_name()));
            let is_needed = self.needed.iter().any(|needed| needed.starts_with(&path));
            let is_tracked = self.tracked.contains(&path);
            let entry = if path.ends_with(".git") {
                history(&path, &place, self.entries);
                continue;
            } else if !is_needed
                && (self.mirror.is_output(&path)
                    || [".hg", ".jj", ".svn"].iter().any(|name| path.ends_with(name)))
            {
                continue;
            } else if path.is_file() && is_source(&path) {
                Entry::File(path)
            } else if path.is_dir()
                && (is_needed
                    || is_tracked && (!path.is_symlink() || leads_to_source(&path, &above)))
                && fs::read_dir(&path).is_ok()
            {
                if path.is_symlink() || !is_tracked {
                    self.read_ignores(&path);
                }
                self.folder(&path, &place, &above)?;
                continue;
            } else if let Ok(target) = fs::read_link(&path) {
                let stays_inside = target.is_relative()
                    && self.mirror.to_copy(&original.join(&target))
                        == Some(copy.join(&target).clean());
                Entry::Link(if stays_inside { target } else { original.join(target) })
            } else if is_tracked && path.is_file() && fs::File::open(&path).is_ok() {
                Entry::File(path)
            } else {
                Entry::Link(path)
            };
            self.entries.insert(place, entry);
        }
        Ok(())
    }
}

/// Whether a link is to a folder of modules, and not back to one of those `above`.
fn leads_to_source(link: &Path, above: &[&Path]) -> bool {
    let is_circle = dunce::canonicalize(link)
        .is_ok_and(|real| above.iter().any(|folder| folder.starts_with(&real)));
    !is_circle
        && WalkDir::new(link).max_depth(2).into_iter().flatten().any(|entry| is_rust(entry.path()))
}
