//! The flags that choose a project, and say how it is built.

use std::collections::BTreeSet;
use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

#[derive(clap::ValueEnum, Clone, Copy, Debug, Default, PartialEq)]
pub enum Allocator {
    /// The program's global allocator
    #[default]
    Global,
    /// govec's allocator for vectors that grow
    #[value(alias = "append_heap", alias = "appendheap")]
    AppendHeap,
    /// The program's global allocator, but every growth copies to a new block, as in Go
    #[value(alias = "always_move", alias = "alwaysmove")]
    AlwaysMove,
}

/// Which project, and how it is built and swapped.
#[derive(clap::Args, Debug)]
pub struct Options {
    /// The project's Cargo.toml or its folder [default: the nearest one]
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Treat this dependency as your own code: swap it, and report its lines. Repeat the flag, or
    /// separate names by commas
    #[arg(long = "dependency", value_name = "NAME", value_delimiter = ',')]
    pub dependencies: Vec<String>,
    /// The allocator of the swapped vectors. For `compare` and `profile` it implies --swap
    /// [default: global]
    #[arg(long, value_enum, ignore_case = true)]
    pub allocator: Option<Allocator>,
    /// Cargo features to turn on, separated by commas or spaces
    #[arg(long, short = 'F')]
    features: Vec<String>,
    /// Turn on all features
    #[arg(long)]
    all_features: bool,
    /// Leave the default features off
    #[arg(long)]
    no_default_features: bool,
    /// Build with the release profile, as `compare` and `profile` do by default
    #[arg(long, short, conflicts_with = "profile")]
    release: bool,
    /// Build with this Cargo profile
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// Fail if the project's Cargo.lock would have to change
    #[arg(long)]
    pub(super) locked: bool,
    /// Do not use the network
    #[arg(long)]
    pub(super) offline: bool,
    /// Both --locked and --offline
    #[arg(long)]
    pub(super) frozen: bool,
    /// Do not show progress
    #[arg(long, short)]
    pub(super) quiet: bool,
}

impl Options {
    /// The Cargo profile that the flags name, if they name one.
    pub fn profile(&self) -> Option<&str> {
        self.profile.as_deref().or(self.release.then_some("release"))
    }

    /// The flags that pass the choice of features on to Cargo.
    pub(super) fn feature_flags(&self) -> Vec<String> {
        let lists = self.features.iter().flat_map(|list| list.split(','));
        let names = BTreeSet::from_iter(lists.flat_map(str::split_whitespace));
        let mut flags = Vec::from_iter(names.iter().map(|name| format!("--features={name}")));
        flags.extend(self.all_features.then(|| "--all-features".into()));
        flags.extend(self.no_default_features.then(|| "--no-default-features".into()));
        flags
    }

    /// The Cargo.toml that `--manifest-path` names, or else the nearest one.
    pub(super) fn manifest(&self) -> Result<PathBuf> {
        let Some(path) = &self.manifest_path else {
            let here = env::current_dir()?;
            let nearest = here
                .ancestors()
                .map(|folder| folder.join("Cargo.toml"))
                .find(|path| path.is_file());
            return nearest.with_context(|| {
                format!("there is no Cargo.toml in {} or any folder above it", here.display())
            });
        };
        let path = if path.is_dir() { path.join("Cargo.toml") } else { path.clone() };
        match (path.is_file(), std::path::absolute(&path)?.parent(), path.file_name()) {
            (true, Some(folder), Some(name)) => Ok(dunce::canonicalize(folder)?.join(name)),
            _ => bail!("there is no Cargo.toml at {}", path.display()),
        }
    }
}
