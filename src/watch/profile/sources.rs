//! Source files: who owns each file, and the text of its lines.

use alloc::rc::Rc;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use std::path::{Path, PathBuf};

/// Says whether a source file belongs to the user, to a dependency or to std.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    /// The project's own code, and that of packages which `--dependency` names.
    User,
    /// A package that Cargo downloaded, or generated code.
    Dependency,
    /// The standard library.
    Std,
}

/// A source file that the program's debug information names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    /// The file's name as the report prints it.
    pub shown: String,
    /// The path from which the file's text is read.
    pub path: PathBuf,
    /// Who owns the file.
    pub owner: Owner,
    /// The file's package, if that was downloaded.
    pub package: Option<Package>,
}

/// A package that Cargo has downloaded.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub struct Package {
    pub name: String,
    pub version: String,
    pub folder: PathBuf,
}

impl Package {
    /// Returns the package of a file from a registry. Cargo unpacks such a package into a folder
    /// called `name-1.2.3`.
    fn in_registry(file: &Path) -> Option<Self> {
        let is_package = |folder: &&Path| {
            folder.ancestors().nth(2).is_some_and(|above| above.ends_with("registry/src"))
        };
        let folder = file.ancestors().find(is_package)?;
        let both = folder.file_name()?.to_str()?;
        let name = both.split_once('.')?.0.rsplit_once('-')?.0;
        Some(Self {
            name: name.into(),
            version: both[name.len() + 1..].into(),
            folder: folder.into(),
        })
    }
}

impl Source {
    /// Guesses who owns a file from its path alone. Returns `None` for C and assembly files,
    /// which reports leave out.
    pub fn guess(file: &Path) -> Option<Self> {
        let names: Vec<_> = file.iter().map(|name| name.to_str().unwrap_or_default()).collect();
        // Cargo ends the folder name of each registry and each Git repository with a hash.
        let is_hashed = |name: &str| {
            name.rsplit_once('-').is_some_and(|(_, hash)| {
                hash.len() == 16 && hash.bytes().all(|digit| digit.is_ascii_hexdigit())
            })
        };
        let is_downloaded = names.windows(3).any(|run| matches!(run, ["registry", "src", name] | ["git", "checkouts", name] if is_hashed(name)));
        // A distribution's own build of Rust has std in a folder such as `rustc-1.98.1/library`.
        let is_release = |name: &str| name.starts_with("rustc-1.");
        let is_std = file.starts_with("/rustc")
            || names
                .windows(2)
                .any(|run| matches!(run, [name, "library" | "vendor"] if is_release(name)))
            || file.starts_with("/rust/deps")
            || names.windows(2).any(|run| run == ["rustlib", "src"]);
        let is_c =
            file.extension().is_some_and(|ending| ending == "c" || ending == "h" || ending == "S");
        if is_c {
            return None;
        }
        let library = names.iter().position(|name| *name == "library").filter(|_| is_std);
        Some(Self {
            shown: library.map_or(file.display().to_string(), |start| names[start..].join("/")),
            path: file.into(),
            package: Package::in_registry(file),
            owner: match (is_std, is_downloaded) {
                (true, _) => Owner::Std,
                (_, true) => Owner::Dependency,
                _ => Owner::User,
            },
        })
    }
}

/// One line of a source file. It is displayed as `file:line`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Line {
    pub(super) source: Rc<Source>,
    pub(super) number: u32,
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.source.shown, self.number)
    }
}
