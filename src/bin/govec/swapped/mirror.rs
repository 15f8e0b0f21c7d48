//! Maps paths between the original project and its copy.

use std::path::{Path, PathBuf};

use path_clean::PathClean;

use crate::project::files::to_original;

/// The name of the folder in a copy that holds everything that the command adds.
pub const GOVEC_DIR: &str = ".govec";

pub struct Mirror {
    /// Each copied folder, as its path in the copy and its original path. The first is the
    /// workspace.
    pub folders: Vec<(PathBuf, PathBuf)>,
}

impl Mirror {
    /// Places the copy at the original's whole path below `base`. A build script that leaves the
    /// workspace by `..` then stays below `base`, and finds none of the user's files.
    pub fn new(original: &Path, base: &Path) -> Self {
        let names =
            original.components().filter(|part| matches!(part, std::path::Component::Normal(_)));
        Self { folders: vec![(base.join(PathBuf::from_iter(names)), original.into())] }
    }

    pub fn root(&self) -> &Path {
        &self.folders[0].0
    }

    /// Assigns a path in the copy to a folder outside the workspace, unless it already has one.
    pub fn include(&mut self, original: &Path) {
        if self.to_copy(original).is_none() {
            let name = original.file_name().unwrap_or_default().to_string_lossy();
            let copy = self.root().join(GOVEC_DIR).join(format!("{}-{name}", self.folders.len()));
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

    /// The original of a path in the copy, as a report shows it: relative to the workspace's root
    /// if it lies inside the workspace.
    pub fn shown(&self, copy: &Path) -> String {
        let original = self.to_original(copy);
        original.strip_prefix(&self.folders[0].1).unwrap_or(&original).display().to_string()
    }
}
