//! The folder that `--out` names.
//!
//! The copy is written to a hidden folder inside it, and moved up when it is complete. The root
//! manifest moves last, so an unfinished copy cannot be built. A list of the written files lets a
//! later run tell an earlier copy, which it may replace, from the user's own files.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64;

use crate::project::files::{copy_writable_mode, is_build_output, real_folder, remove};
use crate::swapped::GOVEC_DIR;

const UNFINISHED: &str = "unfinished";
const WRITTEN: &str = "written.json";
const LOCK: &str = "lock";

/// A hash of each file, by its path in the copy.
type Listing = BTreeMap<String, u64>;

pub struct Destination {
    folder: PathBuf,
    /// Whether the command created the folder, and so must remove it again after a failure.
    is_new: bool,
    _lock: File,
}

impl Destination {
    /// Locks the folder for writing. It must be missing, be empty, or hold only an unchanged
    /// earlier copy.
    pub fn claim(folder: &Path, project: &Path) -> Result<Self> {
        let is_new = !folder.exists();
        let folder = real_folder(folder)?;
        if project.starts_with(&folder) {
            bail!("{} holds the project itself; choose another folder for --out", folder.display());
        }
        let own = folder.join(GOVEC_DIR);
        refuse_user_files(&folder, own.join(LOCK).exists())?;
        fs::create_dir_all(&own)?;
        let lock = File::create(own.join(LOCK))?;
        fs4::FileExt::try_lock(&lock)
            .with_context(|| format!("another govec swap is writing to {}", folder.display()))?;
        let destination = Self { folder, is_new, _lock: lock };
        remove(&destination.staging())?;
        Ok(destination)
    }

    /// Where to write the copy.
    pub fn staging(&self) -> PathBuf {
        self.folder.join(GOVEC_DIR).join(UNFINISHED)
    }

    /// Replaces the earlier copy with the new one.
    pub fn finish(mut self) -> Result<()> {
        let (staging, own) = (self.staging(), self.folder.join(GOVEC_DIR));
        // Check again, since the user may have saved a file there while the swap ran.
        refuse_user_files(&self.folder, true)?;
        let written = files(&staging, true).collect::<Result<Listing>>()?;
        // Give the folder the project's mode, unless the user created it and it is no more open to
        // others than the project is.
        if self.is_new || is_more_open(&self.folder, &staging)? {
            copy_writable_mode(&staging, &self.folder)?;
        }
        remove(&self.folder.join("Cargo.toml"))?;
        let kept = [own.clone(), own.join(LOCK), own.join(UNFINISHED), own.join(WRITTEN)];
        for old in entries(&self.folder)?.into_iter().chain(entries(&own)?) {
            if !kept.contains(&old) && (old.is_symlink() || !is_build_output(&old)) {
                remove(&old)?;
            }
        }
        fs::write(own.join(WRITTEN), serde_json::to_vec_pretty(&written)?)?;
        let mut new = [entries(&staging.join(GOVEC_DIR))?, entries(&staging)?].concat();
        new.retain(|path| *path != staging.join(GOVEC_DIR));
        new.sort_by_key(|path| *path == staging.join("Cargo.toml"));
        for path in new {
            fs::rename(&path, self.folder.join(path.strip_prefix(&staging)?))?;
        }
        self.is_new = false;
        Ok(())
    }
}

/// Whether `folder` grants its group or other users a permission that `other` does not.
#[cfg(unix)]
fn is_more_open(folder: &Path, other: &Path) -> Result<bool> {
    use std::os::unix::fs::MetadataExt;
    Ok(fs::metadata(folder)?.mode() & !fs::metadata(other)?.mode() & 0o077 != 0)
}

#[cfg(not(unix))]
fn is_more_open(_: &Path, _: &Path) -> Result<bool> {
    Ok(false)
}

/// Fails if the folder holds anything but an unchanged earlier copy. `is_output` tells whether the
/// command has written to this folder before.
fn refuse_user_files(folder: &Path, is_output: bool) -> Result<()> {
    let written: Listing = fs::read(folder.join(GOVEC_DIR).join(WRITTEN))
        .ok()
        .and_then(|json| serde_json::from_slice(&json).ok())
        .unwrap_or_default();
    for file in files(folder, is_output) {
        let (name, hash) = file?;
        let is_named = |end| Path::new(&name).ends_with(end);
        let complaint = match written.get(&name) {
            Some(&known) if known == hash => continue,
            // Cargo and git update these by themselves.
            Some(_) if ["Cargo.lock", ".git/index"].iter().any(is_named) => continue,
            Some(_) => "has been changed since govec swap wrote it",
            None => "was not written by govec swap",
        };
        bail!(
            "{} has files that the copy would destroy: {name} {complaint}. Choose a new or empty folder for --out",
            folder.display()
        );
    }
    Ok(())
}

/// Removes the unfinished copy, so that a failure leaves the folder as it was.
impl Drop for Destination {
    fn drop(&mut self) {
        let own = self.folder.join(GOVEC_DIR);
        let _ = remove(&if own.join(WRITTEN).exists() { own.join(UNFINISHED) } else { own });
        if self.is_new {
            let _ = fs::remove_dir(&self.folder);
        }
    }
}

/// The name and hash of each file in the folder. If the folder `is_output` of the command, its
/// bookkeeping files and Cargo's build output are skipped. Otherwise every hash is 0.
fn files(folder: &Path, is_output: bool) -> impl Iterator<Item = Result<(String, u64)>> {
    let bookkeeping = [UNFINISHED, WRITTEN, LOCK].map(|name| folder.join(GOVEC_DIR).join(name));
    let walk = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    let walk = walk.filter_entry(move |entry| {
        !is_output
            || (entry.path_is_symlink() || !is_build_output(entry.path()))
                && !bookkeeping.iter().any(|path| path == entry.path())
    });
    // If the command has never written here, even an empty subfolder belongs to the user.
    let found = walk.filter(move |entry| {
        !(is_output && entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir()))
    });
    found.map(move |entry| {
        let entry = entry?;
        let hash = if is_output && entry.file_type().is_file() {
            xxh3_64(&fs::read(entry.path())?)
        } else {
            0
        };
        Ok((entry.path().strip_prefix(folder)?.to_string_lossy().into(), hash))
    })
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}
