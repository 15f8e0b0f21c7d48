//! The folder that `--out` names.
//!
//! The copy is written to a hidden folder inside it, and moved up when it is complete. The root
//! manifest moves last, so an unfinished copy cannot be built. A list of what was written lets a
//! later run tell an earlier copy from the user's own files, and it removes only what is listed.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow, bail};
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64;

use crate::project::files::{
    copy_writable_mode, is_build_output, private_folder, real_folder, remove,
};
use crate::swapped::GOVEC_DIR;

const UNFINISHED: &str = "unfinished";
const WRITTEN: &str = "written.json";
const LOCK: &str = "lock";
const NOT_WRITTEN: &str = "was not written by govec swap";

/// A hash of each file, link and folder, by its path in the copy.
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
        if own.join(LOCK).exists() {
            earlier_copy(&folder)?;
        } else if let Some(entry) = fs::read_dir(&folder)?.next() {
            return Err(refusal(&folder, entry?.file_name().as_ref(), NOT_WRITTEN));
        }
        private_folder(&own)?;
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
        let (staging, folder) = (self.staging(), &self.folder);
        // Look again, since the user may have saved a file there while the swap ran.
        let earlier = earlier_copy(folder)?;
        let mut new = names(&staging, |_| true)?;
        for name in &new {
            refuse_obstacle(folder, name, is_folder(&staging.join(name)), &earlier)?;
        }
        let hashed =
            |name: &PathBuf| Ok((name.to_string_lossy().into(), hash(&staging.join(name))?));
        let written = new.iter().map(hashed).collect::<Result<Listing>>()?;

        // A file's mode does not say who could read its original. That also depends on its group,
        // and on every folder and link on the way to it. So only the owner may enter the copy.
        private_folder(folder)?;
        remove(&folder.join("Cargo.toml"))?;
        for path in earlier.iter().rev().map(|name| folder.join(name)) {
            match is_folder(&path) {
                // This fails if the folder holds something else too, such as build output.
                true => _ = fs::remove_dir(&path),
                false => remove(&path)?,
            }
        }
        fs::write(folder.join(GOVEC_DIR).join(WRITTEN), serde_json::to_vec_pretty(&written)?)?;
        new.sort_by_key(|name| name == Path::new("Cargo.toml"));
        for (from, to) in new.iter().map(|name| (staging.join(name), folder.join(name))) {
            if is_folder(&from) {
                fs::create_dir_all(&to)?;
                copy_writable_mode(&from, &to)?;
            } else {
                fs::rename(from, to)?;
            }
        }
        self.is_new = false;
        Ok(())
    }
}

/// Removes the unfinished copy, so that a failure leaves the folder as it was.
impl Drop for Destination {
    fn drop(&mut self) {
        let own = self.folder.join(GOVEC_DIR);
        let _ = remove(&self.staging());
        if !own.join(WRITTEN).exists() {
            let _ = fs::remove_file(own.join(LOCK)).and_then(|()| fs::remove_dir(own));
        }
        if self.is_new {
            let _ = fs::remove_dir(&self.folder);
        }
    }
}

/// The names of all that an earlier swap wrote to the folder, in order. It fails if one of those has
/// been changed, or if there is any other file outside Cargo's build output.
fn earlier_copy(folder: &Path) -> Result<Vec<PathBuf>> {
    let own = folder.join(GOVEC_DIR);
    let written: Listing = fs::read(own.join(WRITTEN))
        .ok()
        .and_then(|json| serde_json::from_slice(&json).ok())
        .unwrap_or_default();
    let bookkeeping = [UNFINISHED, WRITTEN, LOCK].map(|name| own.join(name));
    let is_skipped = |path: &Path| {
        bookkeeping.iter().any(|known| known == path) || is_folder(path) && is_build_output(path)
    };
    let mut earlier = Vec::new();
    for name in names(folder, |path| !is_skipped(path))? {
        let path = folder.join(&name);
        match written.get(&*name.to_string_lossy()) {
            // git refreshes its index by itself.
            Some(&known) if known == hash(&path)? || name.ends_with(".git/index") => {
                earlier.push(name)
            }
            Some(_) => bail!(refusal(folder, &name, "has been changed since govec swap wrote it")),
            None if is_folder(&path) => {}
            None => bail!(refusal(folder, &name, NOT_WRITTEN)),
        }
    }
    Ok(earlier)
}

/// Fails if something that is not part of the `earlier` copy lies where `name` is to be written.
fn refuse_obstacle(
    folder: &Path,
    name: &Path,
    wants_folder: bool,
    earlier: &[PathBuf],
) -> Result<()> {
    let path = folder.join(name);
    if wants_folder && is_folder(&path) || fs::symlink_metadata(&path).is_err() {
        return Ok(());
    }
    let inside = if is_folder(&path) { names(&path, |_| true)? } else { Vec::new() };
    let mut all = inside.iter().map(|inner| name.join(inner)).chain([name.into()]);
    // A link of the earlier copy is removed, so what lies behind it is not in the way.
    let is_behind_link = name.ancestors().skip(1).any(|above| folder.join(above).is_symlink());
    match all.find(|name| earlier.binary_search(name).is_err()) {
        Some(name) if !is_behind_link => Err(refusal(folder, &name, NOT_WRITTEN)),
        _ => Ok(()),
    }
}

fn refusal(folder: &Path, name: &Path, complaint: &str) -> Error {
    anyhow!(
        "{} has files that the copy would destroy: {} {complaint}. Choose a new or empty folder for --out",
        folder.display(),
        name.display()
    )
}

/// The sorted paths from `folder` to all that it holds. The walk follows no link, and leaves out what
/// is not `wanted` together with its contents.
fn names(folder: &Path, wanted: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    let walk = walk.filter_entry(|entry| wanted(entry.path()));
    walk.map(|entry| Ok(entry?.path().strip_prefix(folder)?.into())).collect()
}

fn is_folder(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|found| found.is_dir())
}

/// The hash of a file's contents or of a link's target. That of anything else is 0.
fn hash(path: &Path) -> Result<u64> {
    Ok(match fs::read_link(path) {
        Ok(target) => xxh3_64(target.as_os_str().as_encoded_bytes()),
        Err(_) if path.is_file() => xxh3_64(&fs::read(path)?),
        Err(_) => 0,
    })
}
