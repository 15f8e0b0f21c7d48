//! The folder that `--out` names.
//!
//! The copy is made in a hidden folder inside it and moved up when it is done, the root manifest
//! last. A list of what was written tells the command's earlier output from anything else.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64;

use crate::project::files::{copy_writable_mode, is_build_output, real_folder, remove};
use crate::swapped::OWN;

const UNFINISHED: &str = "unfinished";
const WRITTEN: &str = "written.json";
const LOCK: &str = "lock";

/// A hash of each file, by its path in the copy.
type Listing = BTreeMap<String, u64>;

pub struct Destination {
    folder: PathBuf,
    is_new: bool,
    _lock: File,
}

impl Destination {
    /// Takes the folder, if it is missing, empty, or holds only an earlier copy as that was written.
    pub fn claim(folder: &Path, project: &Path) -> Result<Self> {
        let is_new = !folder.exists();
        let folder = real_folder(folder)?;
        if project.starts_with(&folder) {
            bail!("{} holds the project itself; choose another folder for --out", folder.display());
        }
        let own = folder.join(OWN);
        refuse_strangers(&folder, own.join(LOCK).exists())?;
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
        self.folder.join(OWN).join(UNFINISHED)
    }

    /// Replaces the earlier copy with the new one.
    pub fn finish(mut self) -> Result<()> {
        let (staging, own) = (self.staging(), self.folder.join(OWN));
        // Something may have been saved there meanwhile.
        refuse_strangers(&self.folder, true)?;
        let written = files(&staging, true).collect::<Result<Listing>>()?;
        // A folder that the user has made may be more private than the project, and then stays so.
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
        let mut new = [entries(&staging.join(OWN))?, entries(&staging)?].concat();
        new.retain(|path| *path != staging.join(OWN));
        new.sort_by_key(|path| *path == staging.join("Cargo.toml"));
        for path in new {
            fs::rename(&path, self.folder.join(path.strip_prefix(&staging)?))?;
        }
        self.is_new = false;
        Ok(())
    }
}

#[cfg(unix)]
fn is_more_open(folder: &Path, other: &Path) -> Result<bool> {
    use std::os::unix::fs::MetadataExt;
    Ok(fs::metadata(folder)?.mode() & !fs::metadata(other)?.mode() & 0o077 != 0)
}

#[cfg(not(unix))]
fn is_more_open(_: &Path, _: &Path) -> Result<bool> {
    Ok(false)
}

/// Fails if the folder holds anything but an earlier copy as that was written.
fn refuse_strangers(folder: &Path, is_output: bool) -> Result<()> {
    let written: Listing = fs::read(folder.join(OWN).join(WRITTEN))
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
            "{} is not empty: {name} {complaint}. Remove it, or choose another folder for --out",
            folder.display()
        );
    }
    Ok(())
}

/// After a failure, the folder is as it was.
impl Drop for Destination {
    fn drop(&mut self) {
        let own = self.folder.join(OWN);
        let _ = remove(&if own.join(WRITTEN).exists() { own.join(UNFINISHED) } else { own });
        if self.is_new {
            let _ = fs::remove_dir(&self.folder);
        }
    }
}

/// The name and hash of each file. In the command's own output, that leaves out its bookkeeping and
/// what Cargo has built there.
fn files(folder: &Path, is_output: bool) -> impl Iterator<Item = Result<(String, u64)>> {
    let bookkeeping = [UNFINISHED, WRITTEN, LOCK].map(|name| folder.join(OWN).join(name));
    let walk = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    let walk = walk.filter_entry(move |entry| {
        !is_output
            || (entry.path_is_symlink() || !is_build_output(entry.path()))
                && !bookkeeping.iter().any(|path| path == entry.path())
    });
    // In a folder that is not the command's own, even an empty subfolder is someone's.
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
