//! The user's project, as Cargo describes it, and every call of Cargo.

mod build_dir;
mod cargo;
pub mod criterion;
pub mod files;
pub mod library;
mod path_dependencies;
pub mod policies;
mod settings;
pub mod source_file;
pub mod stand_in;
mod target;
pub mod tokens;
mod tree;

use std::collections::BTreeSet;
use std::env;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{Metadata, Package, TargetKind};

pub use self::build_dir::{BuildDir, Compiled, Copied, ProjectFails, Recipe};
pub use self::cargo::{Build, Cargo, CompileError, expansions, run_in};
pub use self::path_dependencies::Patch;
pub use self::policies::Policy;
pub use self::policies::package::PolicyPackage;
pub use self::settings::{PathVariable, Settings};
pub use self::target::{Program, Selection, is_library};
use self::tree::Tree;
use crate::terminal::output::with_list;
use crate::terminal::progress::Progress;

/// The name of this package, which a project may already depend on.
pub const GOVEC: &str = env!("CARGO_PKG_NAME");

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
    locked: bool,
    /// Do not use the network
    #[arg(long)]
    offline: bool,
    /// Both --locked and --offline
    #[arg(long)]
    frozen: bool,
    /// Do not show progress
    #[arg(long, short)]
    quiet: bool,
}

impl Options {
    /// The Cargo profile that the flags name, if they name one.
    pub fn profile(&self) -> Option<&str> {
        self.profile.as_deref().or(self.release.then_some("release"))
    }

    /// The flags that pass the choice of features on to Cargo.
    fn feature_flags(&self) -> Vec<String> {
        let lists = self.features.iter().flat_map(|list| list.split(','));
        let names = BTreeSet::from_iter(lists.flat_map(str::split_whitespace));
        let mut flags = Vec::from_iter(names.iter().map(|name| format!("--features={name}")));
        flags.extend(self.all_features.then(|| "--all-features".into()));
        flags.extend(self.no_default_features.then(|| "--no-default-features".into()));
        flags
    }

    /// The Cargo.toml that `--manifest-path` names, or else the nearest one.
    fn manifest(&self) -> Result<PathBuf> {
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

pub struct Project {
    pub cargo: Cargo,
    pub settings: Settings,
    /// The manifest that the user named.
    pub manifest: PathBuf,
    /// The metadata of the manifest's workspace, without dependencies.
    pub workspace: Metadata,
    /// The flags that choose the features: one for each feature, sorted, so that they are equal
    /// however the list was typed.
    pub feature_flags: Vec<String>,
    /// The folder `govec` in the project's target folder. It has all that the command keeps for the
    /// project.
    pub folder: PathBuf,
    pub progress: Progress,
    /// Keeps other govec processes waiting. They would write to the same files, and disturb the
    /// timed runs.
    _lock: File,
}

impl Project {
    pub fn open(options: &Options) -> Result<Self> {
        let manifest = options.manifest()?;
        let cargo = Cargo::new(options.locked || options.frozen, options.offline || options.frozen);
        let workspace = cargo.metadata(&manifest, &["--no-deps".into()])?;
        let progress = Progress::new(options.quiet);
        let target = workspace.target_directory.as_std_path();
        // Cargo marks its target folder only if it makes that folder itself.
        if !target.exists() {
            files::mark_as_cache(&files::real_folder(target)?)?;
        }
        let (folder, lock) = files::lock_folder(&target.join("govec"), &progress)?;
        let settings = Settings::observe(&cargo, folder.join("probes"))?;
        let feature_flags = options.feature_flags();
        Ok(Self {
            cargo,
            settings,
            manifest,
            workspace,
            feature_flags,
            folder,
            progress,
            _lock: lock,
        })
    }

    pub fn root(&self) -> &Path {
        self.workspace.workspace_root.as_ref()
    }

    /// Runs `cargo check` on the user's own files, and not on a copy.
    pub fn check(&self, flags: &[String]) -> Result<Build> {
        let mut command = self.cargo.command("check", &self.manifest);
        Build::run(command.args(flags), self.root(), &self.folder.join("original"), &self.progress)
    }

    /// The packages that the flags in `selection` need, with the chosen features. As a
    /// side effect, Cargo brings the lock file up to date.
    pub fn resolve(&self, selection: &[String]) -> Result<Tree> {
        self.cargo.tree(&self.manifest, &[selection, &self.feature_flags].concat())
    }

    /// The metadata of every package that the chosen features need on the build's target.
    pub fn graph(&self) -> Result<Metadata> {
        let platform = format!("--filter-platform={}", self.settings.target);
        self.cargo.metadata(&self.manifest, &[&[platform][..], &self.feature_flags].concat())
    }

    /// Every version of each dependency that `--dependency` names.
    pub fn named_dependencies(&self, options: &Options) -> Result<Vec<Package>> {
        let names = Vec::from_iter(
            options.dependencies.iter().map(|name| name.trim()).filter(|name| !name.is_empty()),
        );
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let graph = self.graph()?;
        let found =
            names.iter().map(|name| find_dependency(&graph, name)).collect::<Result<Vec<_>>>()?;
        Ok(found.into_iter().flatten().cloned().collect())
    }
}

/// Every version of the dependency that is known by this name.
fn find_dependency<'a>(graph: &'a Metadata, name: &str) -> Result<Vec<&'a Package>> {
    let plain = |name: &str| name.to_lowercase().replace('_', "-");
    let declared = graph.workspace_packages().into_iter().flat_map(|package| &package.dependencies);
    let renamed = declared
        .clone()
        .find(|dependency| dependency.rename.as_deref().map(plain) == Some(plain(name)));
    let wanted = plain(renamed.map_or(name, |dependency| &dependency.name));
    ensure!(wanted != GOVEC, "--dependency cannot name {GOVEC}: its vectors are already GoVecs");
    let found: Vec<_> =
        graph.packages.iter().filter(|package| plain(&package.name) == wanted).collect();
    if found.is_empty() {
        let known: BTreeSet<_> = declared.map(|dependency| &*dependency.name).collect();
        if known.iter().any(|known| plain(known) == wanted) {
            bail!("the dependency {name:?} is optional, and no feature that is on uses it");
        }
        ensure!(!known.is_empty(), "unknown dependency {name:?}: the project has no dependencies");
        bail!(with_list(
            &format!("unknown dependency {name:?}: the project depends directly on"),
            &Vec::from_iter(known)
        ));
    }
    if found.iter().any(|package| is_proc_macro(package)) {
        bail!("the dependency {name:?} is a procedural macro, which runs only in the compiler");
    }
    Ok(found)
}

pub fn folder_of(package: &Package) -> &Path {
    package.manifest_path.parent().expect("a manifest is a file").as_ref()
}

pub fn is_proc_macro(package: &Package) -> bool {
    package.targets.iter().any(|target| target.is_kind(TargetKind::ProcMacro))
}
