//! The seam between building a program and measuring it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use govec::profile::{Owner, Source};
use path_clean::PathClean;
use serde::{Deserialize, Serialize};

use crate::project::Compiled;
use crate::project::files::to_original;

/// A build in which vectors grow by a policy.
#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    /// Nothing watches it.
    Timed,
    Counting,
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

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BuilderKind {
    Swap,
    WholeProgram,
}

impl BuilderKind {
    /// The flag that asks for it.
    pub fn flag(self) -> &'static str {
        match self {
            Self::Swap => "--swap",
            Self::WholeProgram => "--whole-program",
        }
    }
}

pub trait Builder {
    /// Variants may share a folder, so only the latest is fit to run.
    fn build(&mut self, variant: Variant) -> Result<Built>;

    /// Of the builds so far.
    fn coverage(&self) -> Coverage;
}

/// What a builder's programs show, and what they cannot.
#[derive(Serialize)]
pub struct Coverage {
    /// Its keys stand in `compare`'s JSON.
    #[serde(flatten)]
    pub details: Option<serde_json::Value>,
    pub builder: BuilderKind,
    #[serde(skip)]
    pub sight: Sight,
    /// Why the builder is not the best one, and what that costs. A report opens with it.
    #[serde(skip)]
    pub fallback: Option<String>,
    /// A few words for a report's first line.
    #[serde(skip)]
    pub headline: String,
    #[serde(skip)]
    pub notes: Vec<String>,
    /// What to say if the program told of nothing.
    #[serde(skip)]
    pub silence: String,
}

/// Which figures of a recording mean something.
#[derive(Clone, Copy)]
pub struct Sight {
    /// Those of all blocks.
    pub heap: bool,
    /// The vectors' calls, copying and peak.
    pub growths: bool,
    /// Their lengths, and so their spare capacity.
    pub lengths: bool,
}

impl Coverage {
    /// What stands above a report's text.
    pub fn preface(&self) -> String {
        self.fallback.as_ref().map_or(String::new(), |fallback| format!("{fallback}\n\n"))
    }
}

pub struct Built {
    pub compiled: Compiled,
    pub sources: Sources,
    /// The variable that tells the program where to send its events.
    pub events_variable: &'static str,
}

/// The way from the paths in a build back to the user's files.
#[derive(Default)]
pub struct Sources {
    pub workspace: PathBuf,
    /// Each folder of a copy with its original, the workspace first.
    pub originals: Vec<(PathBuf, PathBuf)>,
    /// Code that the builder has added, which no report shows.
    pub added: Vec<PathBuf>,
    /// A folder `library` that stands for std's.
    pub std: Option<PathBuf>,
    /// The dependencies that count as the user's own.
    pub named: Vec<PathBuf>,
}

impl Built {
    pub fn original(compiled: Compiled) -> Self {
        Self { compiled, sources: Sources::default(), events_variable: "" }
    }

    /// Whose a file of the debug information is.
    pub fn locate(&self, file: &Path) -> Option<Source> {
        let Sources { workspace, originals, added, std, named } = &self.sources;
        let file = file.clean();
        if added.iter().any(|folder| file.starts_with(folder)) {
            return None;
        }
        if let Some(inner) = std.as_ref().and_then(|library| file.strip_prefix(library).ok()) {
            return Some(Source {
                shown: format!("library/{}", inner.display()),
                path: file,
                owner: Owner::Std,
            });
        }
        let is_generated = file.starts_with(&self.compiled.target);
        let path = if is_generated { file.clone() } else { to_original(originals, &file) };
        let guess = Source::guess(&path)?;
        let package = file.ancestors().find_map(|folder| self.compiled.packages.get(folder));
        let is_named = named.iter().any(|folder| path.starts_with(folder));
        let owner = match package {
            _ if is_generated => Owner::Dependency,
            _ if is_named => Owner::User,
            Some(true) => Owner::User,
            Some(false) => Owner::Dependency,
            // What std itself depends on.
            None if guess.owner == Owner::Dependency => return None,
            None => return Some(self.with_relative_path(guess)),
        };
        let source = Source { owner, ..guess };
        Some(if path.starts_with(workspace) || owner == Owner::User && !is_named {
            self.with_relative_path(source)
        } else {
            source
        })
    }

    fn with_relative_path(&self, source: Source) -> Source {
        match pathdiff::diff_paths(&source.path, &self.sources.workspace) {
            Some(relative) if source.owner != Owner::Std => {
                Source { shown: relative.display().to_string(), ..source }
            }
            _ => source,
        }
    }

    /// Paths that differ between builds of one program, each with what stands for it when their
    /// outputs are compared.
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
