//! Writing files so that Cargo sees a change only where there is one.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use fs4::TryLockError::WouldBlock;

use crate::terminal::interrupt;
use crate::terminal::progress::Progress;

/// Whether Cargo or this command has marked the folder as its output. Other programs mark their
/// caches with the same file, and a build may need those.
pub fn is_build_output(path: &Path) -> bool {
    let tag = fs::read_to_string(path.join("CACHEDIR.TAG"));
    tag.is_ok_and(|tag| tag.contains("created by cargo") || path.ends_with("target"))
        || path.join("govec/CACHEDIR.TAG").exists()
}

/// The path in the original, by the last pair of `folders` whose copy holds it.
pub fn to_original(folders: &[(PathBuf, PathBuf)], path: &Path) -> PathBuf {
    let found = folders
        .iter()
        .rev()
        .find_map(|(copy, original)| Some(original.join(path.strip_prefix(copy).ok()?)));
    found.map_or(path.into(), |found| ending_like(path, found.components().collect()))
}

/// `path`, with a separator at its end if `model` has one. A program may append a name to it as text.
pub fn ending_like(model: &Path, path: PathBuf) -> PathBuf {
    if model.to_string_lossy().ends_with(std::path::is_separator) { path.join("") } else { path }
}

/// Makes a folder, and returns its path without links or `..`. Compilers write that form into debug
/// information, so only that form can be matched with theirs.
pub fn real_folder(folder: &Path) -> Result<PathBuf> {
    fs::create_dir_all(folder)
        .and_then(|()| dunce::canonicalize(folder))
        .with_context(|| format!("cannot make the folder {}", folder.display()))
}

/// Makes a folder that only its owner can enter.
pub fn private_folder(folder: &Path) -> Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
        .recursive(true)
        .create(folder)
        .with_context(|| format!("cannot make the folder {}", folder.display()))
}

/// Makes a file that only its owner can read.
pub fn private_file(path: &Path) -> std::io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)
}

/// Makes a [`real_folder`] of build output, and waits until no other call has it.
pub fn lock_folder(folder: &Path, progress: &Progress) -> Result<(PathBuf, File)> {
    let folder = real_folder(folder)?;
    write_if_changed(
        &folder.join("CACHEDIR.TAG"),
        b"Signature: 8a477f597d28d172789f06886806bc55\n",
    )?;
    let lock = File::create(folder.join("lock"))?;
    let mut locked = fs4::FileExt::try_lock(&lock);
    if let Err(WouldBlock) = locked {
        progress.step(&format!("Waiting for another govec in {}", folder.display()));
    }
    // A blocking call would not notice Ctrl-C.
    while let Err(WouldBlock) = locked {
        interrupt::check()?;
        thread::sleep(Duration::from_millis(50));
        locked = fs4::FileExt::try_lock(&lock);
    }
    locked.with_context(|| format!("cannot lock {}", folder.display()))?;
    Ok((folder, lock))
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

/// The copy has the original's mode, but is writable even if that is not. Where the file system can
/// share blocks between files, `fs::copy` asks it to.
pub fn copy_file(original: &Path, copy: &Path) -> Result<()> {
    let copied = || {
        remove(copy)?;
        fs::create_dir_all(copy.parent().unwrap_or(copy))?;
        fs::copy(original, copy)?;
        copy_writable_mode(original, copy)?;
        // Some systems copy the time too, and an older one would hide the change.
        touch(copy)
    };
    copied().with_context(|| format!("cannot copy {}", original.display()))
}

pub fn touch(path: &Path) -> Result<()> {
    Ok(File::options().write(true).open(path)?.set_modified(std::time::SystemTime::now())?)
}

/// Gives the copy of a file or folder the original's mode, and lets its owner change it.
pub fn copy_writable_mode(original: &Path, copy: &Path) -> Result<()> {
    let mut permissions = fs::metadata(original)?.permissions();
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        permissions.set_mode(permissions.mode() | if copy.is_dir() { 0o700 } else { 0o600 });
    }
    #[cfg(not(unix))]
    permissions.set_readonly(false);
    fs::set_permissions(copy, permissions)
        .with_context(|| format!("cannot set the mode of {}", copy.display()))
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
