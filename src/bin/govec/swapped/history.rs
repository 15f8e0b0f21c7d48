//! A git repository of the copy's own, so that build scripts can ask for the commit.
//!
//! It shares no file with the user's, and knows nothing of their remotes, hooks or other work trees.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::sync::Entry;

/// The git settings that are copied: those that say how to read the repository, and who commits.
/// Any other setting might name a path outside the copy.
const KEPT_SETTINGS: [&str; 9] = [
    "repositoryformatversion",
    "objectformat",
    "refstorage",
    "filemode",
    "ignorecase",
    "symlinks",
    "autocrlf",
    "name",
    "email",
];

pub struct Repository {
    /// The git folder of this work tree, which holds its `HEAD` and index.
    own: PathBuf,
    /// The git folder that all work trees share, which holds the objects and refs.
    common: PathBuf,
}

impl Repository {
    /// Opens the repository whose `.git` is at `git`. In a submodule or a linked work tree, that is
    /// a file which names the real folder.
    pub fn open(git: &Path) -> Option<Self> {
        let own = match fs::read_to_string(git) {
            Ok(text) => git.with_file_name(text.strip_prefix("gitdir:")?.trim()),
            Err(_) => git.into(),
        };
        let common = fs::read_to_string(own.join("commondir"))
            .map_or(own.clone(), |path| own.join(path.trim()));
        own.join("HEAD").is_file().then_some(Self { own, common })
    }

    /// The fewest entries that git accepts as a repository at `place`.
    pub fn empty(&self, place: &Path) -> [(PathBuf, Entry); 5] {
        let settings = fs::read_to_string(self.common.join("config")).unwrap_or_default();
        let is_kept = |line: &&str| match line.split_once('=') {
            Some((key, _)) => KEPT_SETTINGS.contains(&&*key.trim().to_lowercase()),
            None => line.starts_with('['),
        };
        let settings = String::from_iter(settings.split_inclusive('\n').filter(is_kept));
        let folder = |path: PathBuf| (path, Entry::Folder(self.common.clone()));
        [
            folder(place.into()),
            folder(place.join("objects")),
            folder(place.join("refs")),
            (place.join("config"), Entry::Text(settings.into())),
            (place.join("HEAD"), Entry::Text(b"ref: refs/heads/main\n".into())),
        ]
    }

    /// The entries that turn the [`empty`](Self::empty) repository into a copy of this one.
    pub fn history(&self, place: &Path) -> impl Iterator<Item = (PathBuf, Entry)> {
        let own = ["HEAD", "index", "logs/HEAD"].map(|part| (&self.own, part));
        let common = ["objects", "refs", "packed-refs", "reftable", "shallow", "info/exclude"]
            .map(|part| (&self.common, part));
        own.into_iter().chain(common).flat_map(move |(folder, part)| {
            let walk = WalkDir::new(folder.join(part)).follow_links(true).into_iter();
            walk.flatten().map(move |found| {
                let inner = found.path().strip_prefix(folder).expect("the walk starts there");
                let entry = if found.file_type().is_dir() { Entry::Folder } else { Entry::File };
                (place.join(inner), entry(found.into_path()))
            })
        })
    }
}
