//! What the builders hand to an experiment: a built program, and what can be measured in it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cargo_metadata::PackageId;
use govec::profile::{Owner, Package, Source};
use path_clean::PathClean;
use serde::{Deserialize, Serialize};

use crate::project::files::to_original;
use crate::project::{Compiled, GOVEC};
use crate::terminal::note::Note;

/// What a build is for. In every variant, the vectors grow by the chosen policy.
#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    /// The program records nothing, so its time is fair to compare.
    Timed,
    /// The program sends events, which `compare` adds up.
    Counting,
    /// The program sends events, and keeps the frames and debug information that lead to source
    /// lines.
    Profiling,
}

impl Variant {
    pub fn name(self) -> &'static str {
        match self {
            Self::Timed => "timed",
            Self::Counting => "counting",
            Self::Profiling => "profiling",
        }
    }
}

/// Which of the two builders made a program.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BuilderKind {
    Swap,
    WholeProgram,
}

impl BuilderKind {
    /// The command-line flag that selects this builder.
    pub fn flag(self) -> &'static str {
        match self {
            Self::Swap => "--swap",
            Self::WholeProgram => "--whole-program",
        }
    }
}

/// A way to build the user's program so that its vectors grow by a policy.
pub trait Builder {
    /// Builds the program. Variants may share a target folder, so only the build that was returned
    /// last may be run.
    fn build(&mut self, variant: Variant) -> Result<Built>;

    /// What can be measured in the builds so far. A build can reveal limits, so ask after building.
    fn coverage(&self) -> Coverage;
}

/// What can be measured in a builder's programs, and the texts that tell the user what cannot.
pub struct Coverage {
    /// An object whose keys are added to `compare`'s JSON.
    pub details: Option<serde_json::Value>,
    pub builder: BuilderKind,
    pub sight: Sight,
    /// Why the swap was used in place of the whole program, and what it misses. A report opens with
    /// this text.
    pub fallback: Option<Note>,
    /// A few words for a report's first line that say what was measured, such as "the whole
    /// program".
    pub headline: String,
    /// A few words that say which build is counted, such as "a watched release build".
    pub build: String,
    /// What the builder does not see.
    pub notes: Vec<Note>,
    /// The error message for a program that succeeded but sent no event.
    pub silence: String,
}

/// Which figures of a recording are valid for a build.
#[derive(Clone, Copy)]
pub struct Sight {
    /// Whether the figures for the whole heap are valid, which include blocks that are not vectors.
    pub heap: bool,
    /// Whether the growths, the bytes copied and the peak of the vectors are valid.
    pub growths: bool,
    /// Whether the lengths of vectors are seen, and so the capacity that they never used.
    pub lengths: bool,
    /// Whether the program may have `GoVec`s of its own, which count only in the heap's figures.
    pub misses_govecs: bool,
}

impl Coverage {
    /// The paragraph that opens a text report if the swap was a fallback. Otherwise it is empty.
    pub fn preface(&self) -> String {
        self.fallback.as_ref().map_or(String::new(), |fallback| format!("{fallback}\n\n"))
    }
}

/// A program that is ready to run.
pub struct Built {
    pub compiled: Compiled,
    pub sources: Sources,
    /// The environment variable that tells the program which file to send its events to.
    pub events_variable: &'static str,
}

/// What is needed to map the paths in a build's debug information back to the user's files.
#[derive(Default)]
pub struct Sources {
    pub workspace: PathBuf,
    /// For a copy of the project, each copied folder and its original. The workspace is first.
    pub originals: Vec<(PathBuf, PathBuf)>,
    /// The folders of the code that the builder has added. No report shows their lines.
    pub added: Vec<PathBuf>,
    /// The folders of the packages that `--dependency` names. Their lines count as the user's own.
    pub named: Vec<PathBuf>,
}

/// Reads a package's name and version from its id, which is `SOURCE#name@version`. The name is left
/// out if the source's URL ends with it.
fn package_of(id: &PackageId, folder: PathBuf) -> Option<Package> {
    let (source, both) = id.repr.rsplit_once('#')?;
    let in_url = source.split('?').next()?.rsplit('/').next()?;
    let (name, version) = both.split_once('@').unwrap_or((in_url, both));
    Some(Package { name: name.into(), version: version.into(), folder })
}

impl Built {
    /// Wraps a build of the untouched project, which sends no events.
    pub fn original(compiled: Compiled) -> Self {
        Self { compiled, sources: Sources::default(), events_variable: "" }
    }

    /// Maps a path in the debug information to the user's path, and tells whether the file is the
    /// user's, a dependency's or std's. `None` for code that reports leave out.
    pub fn locate(&self, file: &Path) -> Option<Source> {
        let Sources { workspace, originals, added, named } = &self.sources;
        let file = file.clean();
        if added.iter().any(|folder| file.starts_with(folder)) {
            return None;
        }
        let is_generated = file.starts_with(&self.compiled.target);
        let path = if is_generated { file.clone() } else { to_original(originals, &file) };
        let guess = Source::guess(&path)?;
        let packages = &self.compiled.packages;
        let found = file.ancestors().find_map(|folder| packages.get_key_value(folder));
        let Some((folder, id)) = found else {
            return match guess.owner {
                _ if is_generated => {
                    Some(Source { owner: Owner::Dependency, ..self.with_relative_path(guess) })
                }
                // A registry package that is not in this build is one of std's own dependencies.
                Owner::Dependency => None,
                _ => Some(self.with_relative_path(guess)),
            };
        };
        let package = package_of(id, to_original(originals, folder))?;
        let is_named = named.iter().any(|folder| path.starts_with(folder));
        let is_downloaded = !id.repr.starts_with("path+");
        // govec is never the user's code, wherever it comes from.
        let is_users = !is_generated && package.name != GOVEC && (is_named || !is_downloaded);
        let owner = if is_users { Owner::User } else { Owner::Dependency };
        let package = (is_downloaded || is_named).then_some(package);
        let source = Source { owner, package, ..guess };
        Some(if path.starts_with(workspace) || owner == Owner::User && !is_named {
            self.with_relative_path(source)
        } else {
            source
        })
    }

    /// Makes the path that reports show relative to the workspace, unless the file is std's.
    fn with_relative_path(&self, source: Source) -> Source {
        match pathdiff::diff_paths(&source.path, &self.sources.workspace) {
            Some(relative) if source.owner != Owner::Std => {
                Source { shown: relative.display().to_string(), ..source }
            }
            _ => source,
        }
    }

    /// The paths that differ between two builds of one program, each with a replacement. They are
    /// replaced in the program's output, so that printing a path does not count as a changed
    /// result.
    pub fn aliases(&self) -> Vec<(&Path, &Path)> {
        let own = [
            (&*self.compiled.launch.program, Path::new("PROGRAM")),
            (&self.compiled.target, Path::new("TARGET")),
        ];
        let copies =
            self.sources.originals.iter().rev().map(|(copy, original)| (&**copy, &**original));
        own.into_iter().chain(copies).collect()
    }
}
