//! Brings a copy on disk up to date. Unchanged files keep their modification times, so Cargo
//! rebuilds only what has changed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use crate::project::files::{copy_file, copy_writable_mode, link, remove, write_if_changed};
use crate::terminal::interrupt;

/// What to create at one path of the copy.
#[derive(Clone)]
pub enum Entry {
    /// A folder with the same mode as this original folder.
    Folder(PathBuf),
    /// A copy of this original file.
    File(PathBuf),
    /// A file with the mode of this original file, and the given text.
    Edited(PathBuf, Vec<u8>),
    /// A file that the command adds.
    Text(Vec<u8>),
    /// A relative link to another place in the copy.
    Link(PathBuf),
}

/// Entries by their paths in the copy.
pub type Entries = BTreeMap<PathBuf, Entry>;

/// For each entry that was written, a hash of what it was made from.
pub type Stamps = BTreeMap<String, u64>;

/// Writes the entries that differ from `earlier`, the stamps that the previous call returned.
///
/// It removes a stale file only if `earlier` lists it, since any other file may be the output of a
/// build script.
pub fn write(entries: &Entries, earlier: &Stamps) -> Result<Stamps> {
    let gone = earlier.keys().map(PathBuf::from).filter(|path| !entries.contains_key(path));
    gone.rev().try_for_each(|path| remove(&path))?;
    let mut stamps = Stamps::new();
    for (path, entry) in entries {
        interrupt::check()?;
        let (name, stamp) = (path.to_string_lossy().into_owned(), stamp(entry)?);
        // If the entry's source is unchanged, leave the file alone. The swap or Cargo may have
        // edited it since, and those edits must survive.
        let is_current = earlier.get(&name) == Some(&stamp) && path.exists();
        match entry {
            Entry::Link(target) => link(target, path)?,
            Entry::Folder(original) => {
                if path.is_symlink() || !path.is_dir() {
                    remove(path)?;
                    fs::create_dir_all(path)?;
                }
                copy_writable_mode(original, path)?
            }
            Entry::File(original) if !is_current => copy_file(original, path)?,
            Entry::Edited(original, text) if !is_current => {
                write_if_changed(path, text)?;
                copy_writable_mode(original, path)?
            }
            Entry::Text(text) if !is_current => write_if_changed(path, text)?,
            _ => {}
        }
        stamps.insert(name, stamp);
    }
    Ok(stamps)
}

fn stamp(entry: &Entry) -> Result<u64> {
    Ok(match entry {
        Entry::Folder(_) | Entry::Link(_) => 0,
        Entry::Text(text) | Entry::Edited(_, text) => xxh3_64(text),
        Entry::File(original) => xxh3_64(identity(original)?.as_bytes()),
    })
}

/// A text that changes when the file is modified, or when another file is moved into its place.
fn identity(path: &Path) -> Result<String> {
    let file = fs::metadata(path)?;
    #[cfg(unix)]
    let node = {
        use std::os::unix::fs::MetadataExt;
        (file.ino(), file.ctime(), file.ctime_nsec())
    };
    #[cfg(not(unix))]
    let node = file.created().ok();
    Ok(format!("{path:?} {} {:?} {node:?}", file.len(), file.modified()?))
}
