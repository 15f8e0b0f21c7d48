//! Copying a project's folders.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use path_clean::PathClean;
use walkdir::WalkDir;

/// The folder in a copy for all that the command adds.
pub const OWN: &str = ".govec";

/// Where each folder of the original lies in a copy. The first is the project's own.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Mirror {
    folders: Vec<(PathBuf, PathBuf)>,
    /// Build output.
    skipped: PathBuf,
}

impl Mirror {
    pub fn new(original: &Path, copy: &Path, skipped: &Path) -> Self {
        Self { folders: vec![(original.into(), copy.into())], skipped: skipped.into() }
    }

    pub fn root(&self) -> &Path {
        &self.folders[0].1
    }

    /// Gives a place to a folder outside the project, unless it has one.
    pub fn include(&mut self, original: &Path) {
        if self.to_copy(original).is_none() {
            let name = original.file_name().unwrap_or_default().to_string_lossy();
            let copy = self.root().join(OWN).join(format!("{}-{name}", self.folders.len()));
            self.folders.push((original.into(), copy));
        }
    }

    pub fn to_copy(&self, original: &Path) -> Option<PathBuf> {
        let original = original.clean();
        self.folders
            .iter()
            .find_map(|(from, to)| Some(to.join(original.strip_prefix(from).ok()?).clean()))
    }

    /// The user's own file, as a report names it: from the workspace's root, if it is inside.
    pub fn to_original(&self, copy: &Path) -> (PathBuf, String) {
        let copy = copy.clean();
        let found = self
            .folders
            .iter()
            .rev()
            .find_map(|(to, from)| Some(to.join(copy.strip_prefix(from).ok()?)));
        let original = found.unwrap_or(copy);
        let shown =
            original.strip_prefix(&self.folders[0].0).unwrap_or(&original).display().to_string();
        (original, shown)
    }

    /// Every file that the copy takes, and its place there. Links are followed, so that no write to
    /// the copy can reach the user's files.
    pub fn files(&self) -> Result<Vec<(PathBuf, PathBuf)>> {
        let mut files = Vec::new();
        for (original, copy) in &self.folders {
            let walk = WalkDir::new(original).follow_links(true).min_depth(1).sort_by_file_name();
            for entry in walk.into_iter().filter_entry(|entry| !self.is_skipped(entry.path())) {
                match entry {
                    Ok(entry) if entry.file_type().is_file() => {
                        files.push((
                            entry.path().into(),
                            copy.join(entry.path().strip_prefix(original)?),
                        ));
                    }
                    // A link that is broken or leads in a circle has nothing to copy.
                    Err(error) if !error.path().is_some_and(Path::is_symlink) => {
                        return Err(error.into());
                    }
                    _ => {}
                }
            }
        }
        Ok(files)
    }

    fn is_skipped(&self, path: &Path) -> bool {
        let is_history = path
            .file_name()
            .is_some_and(|name| [".git", ".hg", ".jj", ".svn"].iter().any(|vcs| name == *vcs));
        is_history
            || path == self.skipped
            || is_cache(path)
            || path.join(OWN).is_dir()
            || path.ends_with(OWN)
    }

    /// Copies the files that `is_wanted`, unless the copy has them already.
    pub fn copy(&self, is_wanted: impl Fn(&Path) -> bool) -> Result<()> {
        for (original, copy) in self.files()?.into_iter().filter(|(_, copy)| is_wanted(copy)) {
            copy_if_changed(&original, &copy)
                .with_context(|| format!("cannot copy {}", original.display()))?;
        }
        Ok(())
    }
}

/// Whether it is a folder of build output, as Cargo marks them.
pub fn is_cache(path: &Path) -> bool {
    path.join("CACHEDIR.TAG").exists()
}

/// Data beyond this is compared by its size and time, and not read.
const LARGE_BYTES: u64 = 16 << 20;

pub fn copy_if_changed(original: &Path, copy: &Path) -> Result<()> {
    let theirs = fs::metadata(original)?;
    if let Some(ours) = fs::metadata(copy).ok().filter(|ours| ours.len() == theirs.len()) {
        let is_same = match theirs.len() {
            ..LARGE_BYTES => fs::read(original)? == fs::read(copy)?,
            _ => ours.modified()? >= theirs.modified()?,
        };
        if is_same {
            return Ok(());
        }
    }
    fs::create_dir_all(copy.parent().unwrap_or(copy))?;
    fs::copy(original, copy)?;
    // The original may be read-only, as in a package store, and the copy is there to be changed.
    let mut permissions = theirs.permissions();
    #[cfg(unix)]
    std::os::unix::fs::PermissionsExt::set_mode(
        &mut permissions,
        std::os::unix::fs::MetadataExt::mode(&theirs) | 0o200,
    );
    #[cfg(not(unix))]
    permissions.set_readonly(false);
    Ok(fs::set_permissions(copy, permissions)?)
}

/// Leaves an equal file untouched, so that Cargo sees no reason to rebuild.
pub fn write_if_changed(path: &Path, contents: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == contents) {
        return Ok(());
    }
    fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| fs::write(path, contents))
        .with_context(|| format!("cannot write {}", path.display()))
}
