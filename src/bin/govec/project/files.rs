//! Writing files so that Cargo sees a change only where there is one.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::{BuildHasher, Hash};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use fs4::TryLockError::WouldBlock;
use walkdir::WalkDir;
use xxhash_rust::xxh3::Xxh3Builder;

use crate::terminal::interrupt;
use crate::terminal::progress::Progress;

/// The contents of files, by their paths within a folder.
pub type FileMap = BTreeMap<PathBuf, Vec<u8>>;

/// Every file under `folder`. Links are followed.
pub fn read_folder(folder: &Path) -> Result<FileMap> {
    let mut files = FileMap::new();
    for entry in WalkDir::new(folder).follow_links(true) {
        let path = entry?.into_path();
        if path.is_file() {
            files.insert(path.strip_prefix(folder)?.into(), fs::read(&path)?);
        }
    }
    Ok(files)
}

pub fn write_folder(folder: &Path, files: &FileMap) -> Result<()> {
    files.iter().try_for_each(|(path, text)| write_if_changed(&folder.join(path), text))
}

/// A part of a file's name that stands for `value`.
pub fn key_of(value: impl Hash) -> String {
    format!("{:016x}", Xxh3Builder::new().hash_one(value))
}

/// Whether Cargo or this command has marked the folder as its output. Other programs mark their
/// caches with the same file, and a build may need those.
pub fn is_build_output(path: &Path) -> bool {
    let tag = fs::read_to_string(path.join("CACHEDIR.TAG"));
    tag.is_ok_and(|tag| tag.contains("created by cargo") || path.ends_with("target"))
        || path.join("govec/CACHEDIR.TAG").exists()
}

/// Maps a path in a copy back to the original. `folders` pairs each copied folder with its
/// original, and the last pair that contains the path is used. Any other path is returned
/// unchanged.
pub fn to_original(folders: &[(PathBuf, PathBuf)], path: &Path) -> PathBuf {
    let mut pairs = folders.iter().rev();
    let found =
        pairs.find_map(|(copy, original)| Some(original.join(path.strip_prefix(copy).ok()?)));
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

/// The folders of our own `PATH`.
pub fn search_path() -> impl Iterator<Item = PathBuf> {
    Vec::from_iter(std::env::var_os("PATH").iter().flat_map(std::env::split_paths)).into_iter()
}

/// Makes a folder if need be, and lets only its owner enter it.
pub fn private_folder(folder: &Path) -> Result<()> {
    let made = fs::create_dir_all(folder);
    #[cfg(unix)]
    let made = made.and_then(|()| {
        fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))
    });
    made.with_context(|| format!("cannot make the folder {} private", folder.display()))
}

/// Tells backup programs to skip the folder.
pub fn mark_as_cache(folder: &Path) -> Result<()> {
    write_if_changed(&folder.join("CACHEDIR.TAG"), b"Signature: 8a477f597d28d172789f06886806bc55\n")
}

/// Makes a [`real_folder`], marks it as a cache, and locks it against other govec processes,
/// waiting if need be. The lock lasts until the returned file is dropped.
pub fn lock_folder(folder: &Path, progress: &Progress) -> Result<(PathBuf, File)> {
    let folder = real_folder(folder)?;
    mark_as_cache(&folder)?;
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

/// Writes the file unless it already has these contents, so that Cargo does not rebuild for
/// nothing. A link at `path` is replaced, and never written through.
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

/// Copies a file with its mode, but leaves the copy writable for its owner. Where the file system
/// can share blocks between files, `fs::copy` asks it to.
pub fn copy_file(original: &Path, copy: &Path) -> Result<()> {
    let copied = || {
        remove(copy)?;
        fs::create_dir_all(copy.parent().unwrap_or(copy))?;
        fs::copy(original, copy)?;
        copy_writable_mode(original, copy)?;
        // Some systems copy the modification time too, and an old time would hide the change from
        // Cargo.
        touch(copy)
    };
    copied().with_context(|| format!("cannot copy {}", original.display()))
}

pub fn touch(path: &Path) -> Result<()> {
    set_modified(path, SystemTime::now())
}

pub fn set_modified(path: &Path, time: SystemTime) -> Result<()> {
    Ok(File::options().write(true).open(path)?.set_modified(time)?)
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

/// Makes `path` a symbolic link to `target`, in place of whatever is there.
pub fn link(target: &Path, path: &Path) -> Result<()> {
    if fs::read_link(path).is_ok_and(|old| old == target) {
        return Ok(());
    }
    remove(path)?;
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    #[cfg(unix)]
    let linked = std::os::unix::fs::symlink(target, path);
    // Windows lets only some users make symbolic links. So a file gets a hard link or a copy, and a
    // folder's link is skipped if it cannot be made.
    #[cfg(not(unix))]
    let linked = match path.with_file_name(target) {
        folder if folder.is_dir() => std::os::windows::fs::symlink_dir(target, path).or(Ok(())),
        file => fs::hard_link(&file, path).or_else(|_| fs::copy(&file, path).map(drop)),
    };
    linked.with_context(|| format!("cannot make the link {}", path.display()))
}

/// Makes a link called `name` to this executable in the folder `links`, and returns its path.
pub fn link_to_self(links: &Path, name: &str) -> Result<PathBuf> {
    let path = links.join(name).with_extension(std::env::consts::EXE_EXTENSION);
    link(&std::env::current_exe()?, &path).map(|()| path)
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
