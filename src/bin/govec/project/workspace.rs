//! An open project: its workspace as Cargo describes it, and the command's own folder in it.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Result;
use cargo_metadata::{Metadata, Package};

use super::packages::find_dependency;
use super::tree::Tree;
use super::{Build, Cargo, Options, Settings, files};
use crate::terminal::progress::Progress;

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
        let workspace = cargo.members(&manifest)?;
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

    /// The folder of the links through which Cargo starts this command as a stand-in.
    pub(super) fn links(&self) -> PathBuf {
        self.folder.join("links")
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

    /// The metadata of every package in the lock file, which covers all features and platforms.
    pub(super) fn whole_graph(&self) -> Result<Metadata> {
        self.cargo.metadata(&self.manifest, &["--all-features".into()])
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
