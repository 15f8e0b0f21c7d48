//! Where each folder of the original lies in a copy.

use std::path::{Path, PathBuf};

use path_clean::PathClean;

use crate::project::files::to_original;

/// The folder in a copy for all that the command adds.
pub const OWN: &str = ".govec";

pub struct Mirror {
    /// Each copy with its original. The first is the workspace.
    pub folders: Vec<(PathBuf, PathBuf)>,
}

impl Mirror {
    /// Below `base` the copy repeats the original's whole path. So a build script that climbs out of
    /// the workspace by `..` stays below `base`, and finds none of the user's files.
    pub fn new(original: &Path, base: &Path) -> Self {
        let names =
            original.components().filter(|part| matches!(part, std::path::Component::Normal(_)));
        Self { folders: vec![(base.join(PathBuf::from_iter(names)), original.into())] }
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
}
