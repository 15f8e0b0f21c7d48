//! Folders in the user's cache, which are built once, and again if they have been damaged.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64;

use crate::project::files::{key_of, lock_folder, remove};
use crate::terminal::progress::Progress;

/// The file in a finished folder that lists all the others.
const LISTING: &str = "contents.json";

type Listing = BTreeMap<PathBuf, Stamp>;

/// A file or a link as it was built.
#[derive(Serialize, Deserialize)]
struct Stamp {
    len: u64,
    modified: SystemTime,
    digest: u64,
}

impl Stamp {
    fn of(path: &Path, found: &Metadata) -> Result<Self> {
        let digest = if found.is_file() { xxh3_64(&fs::read(path)?) } else { 0 };
        Ok(Self { len: found.len(), modified: found.modified()?, digest })
    }

    /// Whether the file is unchanged. std has hundreds of megabytes, so a file is read only if its
    /// time has changed, as it does in a copy.
    fn fits(&self, path: &Path) -> bool {
        fs::symlink_metadata(path).is_ok_and(|found| {
            found.len() == self.len
                && (found.modified().ok() == Some(self.modified)
                    || Self::of(path, &found).is_ok_and(|now| now.digest == self.digest))
        })
    }
}

/// Has `make` build `folder`, unless that is there and whole, and returns a hash of its files. `make`
/// writes under a temporary name, so that a killed process leaves nothing half made.
pub fn intact(
    folder: &Path,
    progress: &Progress,
    make: impl FnOnce(&Path) -> Result<()>,
) -> Result<String> {
    if let Some(contents) = verified(folder) {
        return Ok(digest(&contents));
    }
    let _lock = lock_folder(folder.parent().expect("it lies in the cache"), progress)?;
    // Another govec process may have built it while this one waited.
    if let Some(contents) = verified(folder) {
        return Ok(digest(&contents));
    }
    if folder.exists() {
        progress.show(&format!("warning: {} is damaged, and is built again", folder.display()));
    }
    let unfinished = folder.with_extension("unfinished");
    remove(folder).and(remove(&unfinished))?;
    make(&unfinished)?;
    let mut contents = Listing::new();
    for entry in WalkDir::new(&unfinished) {
        let entry = entry?;
        if !entry.file_type().is_dir() {
            let stamp = Stamp::of(entry.path(), &entry.metadata()?)?;
            contents.insert(entry.path().strip_prefix(&unfinished)?.into(), stamp);
        }
    }
    fs::write(unfinished.join(LISTING), serde_json::to_vec(&contents)?)?;
    fs::rename(unfinished, folder)?;
    Ok(digest(&contents))
}

fn verified(folder: &Path) -> Option<Listing> {
    let contents: Listing = serde_json::from_slice(&fs::read(folder.join(LISTING)).ok()?).ok()?;
    contents.iter().all(|(name, stamp)| stamp.fits(&folder.join(name))).then_some(contents)
}

fn digest(contents: &Listing) -> String {
    key_of(Vec::from_iter(contents.iter().map(|(name, stamp)| (name, stamp.digest))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::files::{set_modified, touch, write_if_changed};

    #[test]
    fn a_folder_is_built_again_only_if_a_file_has_changed() {
        let cache = tempfile::tempdir().unwrap();
        let (folder, progress) = (cache.path().join("built"), Progress::new(true));
        let (library, list) = (folder.join("lib/library"), folder.join(LISTING));
        let is_built = || {
            let mut is_built = false;
            let make = |unfinished: &Path| {
                is_built = true;
                write_if_changed(&unfinished.join("lib/library"), b"whole")
            };
            intact(&folder, &progress, make).unwrap();
            assert_eq!(fs::read(&library).unwrap(), b"whole");
            is_built
        };
        assert_eq!([is_built(), is_built()], [true, false]);
        touch(&library).unwrap();
        assert!(!is_built());
        for (path, text) in [(&library, "who"), (&library, "\0\0\0\0\0"), (&list, "{")] {
            fs::write(path, text).unwrap();
            set_modified(path, SystemTime::UNIX_EPOCH).unwrap();
            assert!(is_built(), "{text:?}");
        }
        fs::remove_file(&library).unwrap();
        assert!(is_built());
    }
}
