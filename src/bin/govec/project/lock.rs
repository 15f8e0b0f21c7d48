//! The dependency versions that every build shares.
//!
//! Stable Cargo reads a lock file only beside the manifest. So a project whose own is missing or out of
//! date has ours there while Cargo runs, and then gets its own back.

use std::cell::OnceCell;
use std::fs::{self, File};
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Context, Result};
use cargo_metadata::Metadata;
use xxhash_rust::xxh3::xxh3_64;

use super::Cargo;
use super::files::{own_folder, write_if_changed};

pub struct LockFile {
    path: PathBuf,
    /// Where ours is kept between calls, so that they resolve alike and need no network.
    store: PathBuf,
    text: OnceCell<Vec<u8>>,
}

/// Puts the user's file back, or takes ours away.
struct Displaced<'a> {
    path: &'a PathBuf,
    own: Option<(Vec<u8>, SystemTime)>,
}

impl<'a> Displaced<'a> {
    fn new(path: &'a PathBuf) -> Self {
        let own = fs::read(path).ok().zip(fs::metadata(path).and_then(|file| file.modified()).ok());
        Self { path, own }
    }

    /// A build script that names no files reruns when any of its package's has a new time.
    fn put(&self, text: &[u8], time: SystemTime) -> Result<()> {
        if fs::read(self.path).is_ok_and(|old| old == text) {
            return Ok(());
        }
        write_if_changed(self.path, text)?;
        Ok(File::options().write(true).open(self.path)?.set_modified(time)?)
    }
}

impl Drop for Displaced<'_> {
    fn drop(&mut self) {
        match &self.own {
            Some((text, time)) => drop(self.put(text, *time)),
            None => drop(fs::remove_file(self.path)),
        }
    }
}

impl LockFile {
    pub(super) fn of(workspace: &Metadata) -> Self {
        let path = workspace.workspace_root.join("Cargo.lock").into();
        Self { path, store: own_folder(workspace).join("locks"), text: OnceCell::new() }
    }

    /// What the file would hold after `cargo run`.
    pub fn text(&self, cargo: &Cargo) -> Result<&[u8]> {
        if self.text.get().is_none() {
            let _ = self.text.set(self.resolve(cargo)?);
        }
        Ok(self.text.get().expect("it has just been set"))
    }

    fn resolve(&self, cargo: &Cargo) -> Result<Vec<u8>> {
        let manifest = self.path.with_file_name("Cargo.toml");
        let own = fs::read(&self.path).ok();
        if let Some(own) = &own
            && cargo.complete_lock(&manifest, &["--locked", "--offline"]).is_ok()
        {
            return Ok(own.clone());
        }
        let stored = self.store.join(format!("{:x}", xxh3_64(own.as_deref().unwrap_or_default())));
        let displaced = Displaced::new(&self.path);
        if let Ok(earlier) = fs::read(&stored) {
            displaced.put(&earlier, SystemTime::UNIX_EPOCH)?;
        }
        let is_current = || cargo.complete_lock(&manifest, &["--locked", "--offline"]).is_ok();
        if !is_current() {
            let online = cargo.complete_lock(&manifest, &[]);
            online.or_else(|error| {
                cargo.complete_lock(&manifest, &["--offline"]).map_err(|_| error)
            })?;
        }
        let text = fs::read(&self.path).context("Cargo wrote no lock file")?;
        if self.store.parent().is_some_and(|folder| folder.exists()) {
            write_if_changed(&stored, &text)?;
        }
        Ok(text)
    }

    /// Runs a call of Cargo on the project where it stands. The call passes `--locked`.
    pub fn while_in_place<R>(&self, cargo: &Cargo, call: impl FnOnce() -> Result<R>) -> Result<R> {
        let text = self.text(cargo)?;
        if fs::read(&self.path).is_ok_and(|own| own == text) {
            return call();
        }
        let displaced = Displaced::new(&self.path);
        displaced.put(text, SystemTime::UNIX_EPOCH)?;
        let result = call();
        if fs::read(&self.path).is_ok_and(|now| now != text) {
            // The user has written it meanwhile.
            std::mem::forget(displaced);
        }
        result
    }
}
