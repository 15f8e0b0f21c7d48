//! Writing files so that Cargo sees a change only where there is one.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use cargo_metadata::Metadata;

use crate::terminal::interrupt;
use crate::terminal::progress::Progress;

/// All that the command keeps of a project.
pub fn own_folder(workspace: &Metadata) -> PathBuf {
    workspace.target_directory.join("govec").into()
}

/// Whether it is a folder of build output, as Cargo marks them.
pub fn is_cache(path: &Path) -> bool {
    path.join("CACHEDIR.TAG").exists()
}

/// Makes a folder of build output, and waits until no other call has it.
pub fn lock_folder(folder: &Path, progress: &Progress) -> Result<File> {
    write_if_changed(
        &folder.join("CACHEDIR.TAG"),
        b"Signature: 8a477f597d28d172789f06886806bc55\n",
    )?;
    let lock = File::create(folder.join("lock"))?;
    for attempt in 0u64.. {
        match fs4::FileExt::try_lock(&lock) {
            Err(fs4::TryLockError::WouldBlock) if attempt == 0 => {
                progress.step(&format!("Waiting for another govec in {}", folder.display()));
            }
            Err(fs4::TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(50)),
            locked => {
                return locked
                    .map(|()| lock)
                    .with_context(|| format!("cannot lock {}", folder.display()));
            }
        }
        interrupt::check()?;
    }
    unreachable!("the attempts do not run out")
}

/// It never writes through a link.
pub fn write_if_changed(path: &Path, contents: &[u8]) -> Result<()> {
    if !path.is_symlink() && fs::read(path).is_ok_and(|old| old == contents) {
        return Ok(());
    }
    if path.is_symlink() || path.is_dir() {
        remove(path)?;
    }
    fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| fs::write(path, contents))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// The copy is writable even if the original is not, as in a package store.
pub fn copy_file(original: &Path, copy: &Path) -> Result<()> {
    let copied = || {
        remove(copy)?;
        fs::create_dir_all(copy.parent().unwrap_or(copy))?;
        fs::copy(original, copy)?;
        let mut permissions = fs::metadata(copy)?.permissions();
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            permissions.set_mode(permissions.mode() | 0o200);
        }
        #[cfg(not(unix))]
        permissions.set_readonly(false);
        fs::set_permissions(copy, permissions)?;
        // Some systems copy the time too, and an older one would hide the change.
        anyhow::Ok(
            File::options().write(true).open(copy)?.set_modified(std::time::SystemTime::now())?,
        )
    };
    copied().with_context(|| format!("cannot copy {}", original.display()))
}

pub fn link(target: &Path, path: &Path) -> Result<()> {
    if fs::read_link(path).is_ok_and(|old| old == target) {
        return Ok(());
    }
    remove(path)?;
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    #[cfg(unix)]
    let linked = std::os::unix::fs::symlink(target, path);
    // Only some users may make links here.
    #[cfg(not(unix))]
    let linked = match path.with_file_name(target) {
        folder if folder.is_dir() => std::os::windows::fs::symlink_dir(target, path).or(Ok(())),
        file => fs::hard_link(&file, path).or_else(|_| fs::copy(&file, path).map(drop)),
    };
    linked.with_context(|| format!("cannot make the link {}", path.display()))
}

/// Removes whatever is there. A link is not followed.
pub fn remove(path: &Path) -> Result<()> {
    let removed = match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    };
    removed.with_context(|| format!("cannot remove {}", path.display()))
}
