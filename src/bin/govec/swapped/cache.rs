//! The untouched and the swapped copy, kept in the project's target folder between calls.

use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::ProjectCopy;
use super::library::sources as library_sources;
use super::mirror::{Mirror, write_if_changed};

pub struct Cache {
    pub folder: PathBuf,
    _lock: File,
}

/// What a finished copy was made from, and what making it gave.
#[derive(Serialize, Deserialize)]
struct Stamp<T> {
    inputs: u64,
    mirror: Mirror,
    result: T,
}

/// Whether a swap reads or changes files like this one. Any other is data, and is only copied.
fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "rs")
        || path.ends_with("Cargo.toml")
        || path.ends_with("Cargo.lock")
}

impl Cache {
    /// Waits while another call uses it, which would also disturb the times.
    pub fn open(target: &Path) -> Result<Self> {
        let folder = target.join("govec");
        write_if_changed(
            &folder.join("CACHEDIR.TAG"),
            b"Signature: 8a477f597d28d172789f06886806bc55\n",
        )?;
        let lock = File::create(folder.join("lock"))?;
        fs4::FileExt::lock(&lock).context("cannot lock the cache")?;
        Ok(Self { folder, _lock: lock })
    }

    /// Brings `copy` up to date. `make` runs on a newly written copy, and only if the sources or
    /// `settings` have changed; otherwise its earlier result is returned.
    pub fn refresh<T: Serialize + for<'de> Deserialize<'de>>(
        &self,
        copy: &mut ProjectCopy<'_>,
        settings: &str,
        make: impl FnOnce(&mut ProjectCopy<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut hasher = Xxh3::new();
        (settings, Vec::from_iter(library_sources())).hash(&mut hasher);
        for (path, _) in copy.mirror.files()?.into_iter().filter(|(path, _)| is_source(path)) {
            (fs::read(&path)?, path).hash(&mut hasher);
        }
        let (inputs, path) = (hasher.finish(), copy.mirror.root().with_extension("json"));
        let stamp =
            fs::read(&path).ok().and_then(|json| serde_json::from_slice::<Stamp<T>>(&json).ok());
        if let Some(stamp) =
            stamp.filter(|stamp| stamp.inputs == inputs && copy.mirror.root().exists())
        {
            copy.mirror.copy(|path| !is_source(path))?;
            copy.mirror = stamp.mirror;
            return Ok(stamp.result);
        }
        write_if_changed(&path, b"")?;
        if copy.mirror.root().exists() {
            fs::remove_dir_all(copy.mirror.root())?;
        }
        copy.write()?;
        let result = make(copy)?;
        let stamp = Stamp { inputs, mirror: copy.mirror.clone(), result };
        fs::write(path, serde_json::to_vec(&stamp)?)?;
        Ok(stamp.result)
    }
}
