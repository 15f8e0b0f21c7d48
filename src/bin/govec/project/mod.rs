//! The user's project, as Cargo describes it, and every call of Cargo.

mod cargo;
pub mod line_tables;
pub mod target;

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use cargo_metadata::{Metadata, Package};
use path_clean::PathClean;

pub use self::cargo::{Build, Cargo, CompileError, expansions};

#[derive(clap::ValueEnum, Clone, Copy, Debug, Default, PartialEq)]
pub enum Allocator {
    /// The program's own
    #[default]
    Global,
    /// govec's allocator for vectors that grow
    #[value(alias = "append_heap", alias = "appendheap")]
    AppendHeap,
    /// The program's own, with a copy at every growth, as in Go
    #[value(alias = "always_move", alias = "alwaysmove")]
    AlwaysMove,
}

/// Which project, and how it is swapped.
#[derive(clap::Args, Debug)]
pub struct Options {
    /// The project's Cargo.toml or its folder [default: the nearest one]
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Also swap this dependency. Repeat it, or separate names by commas
    #[arg(long = "dependency", value_name = "NAME", value_delimiter = ',')]
    pub dependencies: Vec<String>,
    /// Where the swapped vectors get their memory
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub allocator: Allocator,
    /// Cargo features to turn on, separated by commas or spaces
    #[arg(long, short = 'F')]
    features: Vec<String>,
    /// Turn on all features
    #[arg(long)]
    all_features: bool,
    /// Leave the default features off
    #[arg(long)]
    no_default_features: bool,
}

impl Options {
    /// The flags that pass the choice of features on to Cargo.
    pub fn feature_flags(&self) -> Vec<String> {
        let named = self.features.iter().map(|list| format!("--features={list}"));
        let switches = [
            (self.all_features, "--all-features"),
            (self.no_default_features, "--no-default-features"),
        ];
        named
            .chain(switches.into_iter().filter(|(is_on, _)| *is_on).map(|(_, flag)| flag.into()))
            .collect()
    }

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
    /// The manifest that the user named.
    pub manifest: PathBuf,
    /// Its workspace, without dependencies.
    pub workspace: Metadata,
    /// Workspaces of their own that cargo-fuzz has made in the members.
    pub fuzzers: Vec<Metadata>,
    /// Packages that these reach by path and that are members of none, each with its workspace's root.
    pub outsiders: Vec<(Package, PathBuf)>,
}

impl Project {
    pub fn find(options: &Options) -> Result<Self> {
        let manifest = options.manifest()?;
        let cargo = Cargo { folder: manifest.parent().expect("a manifest is a file").into() };
        let read = |manifest: &std::path::Path| cargo.metadata(manifest, &["--no-deps".into()]);
        let workspace = read(&manifest)?;
        let beside = workspace
            .packages
            .iter()
            .map(|package| package.manifest_path.with_file_name("fuzz").join("Cargo.toml"));
        let fuzzers =
            beside.filter(|path| path.is_file()).filter_map(|path| read(path.as_ref()).ok());
        let fuzzers: Vec<_> =
            fuzzers.filter(|found| found.workspace_root != workspace.workspace_root).collect();

        let mut known: Vec<_> = [&workspace]
            .into_iter()
            .chain(&fuzzers)
            .flat_map(|found| found.packages.clone())
            .collect();
        let mut pending = patched_folders(workspace.workspace_root.as_ref())?;
        pending.extend(known.iter().flat_map(|package| path_dependencies(package, true)));
        let mut outsiders = Vec::new();
        while let Some(folder) = pending.pop() {
            let manifest = folder.clean().join("Cargo.toml");
            if known.iter().any(|package| package.manifest_path == manifest) {
                continue;
            }
            let found = read(&manifest)?;
            for package in
                found.packages.into_iter().filter(|package| package.manifest_path == manifest)
            {
                pending.extend(path_dependencies(&package, false));
                outsiders.push((package.clone(), found.workspace_root.clone().into()));
                known.push(package);
            }
        }
        Ok(Self { cargo, manifest, workspace, fuzzers, outsiders })
    }
}

fn path_dependencies(package: &Package, with_tests: bool) -> impl Iterator<Item = PathBuf> {
    let used = package.dependencies.iter().filter(move |dependency| {
        with_tests || dependency.kind != cargo_metadata::DependencyKind::Development
    });
    used.filter_map(|dependency| Some(dependency.path.clone()?.into()))
}

/// The folders that the root's `[patch]` and `[replace]` tables name. Cargo's metadata leaves them out.
fn patched_folders(root: &std::path::Path) -> Result<Vec<PathBuf>> {
    fn values(item: &toml_edit::Item) -> impl Iterator<Item = &toml_edit::Item> {
        item.as_table_like().into_iter().flat_map(|table| table.iter()).map(|(_, item)| item)
    }
    let manifest: toml_edit::DocumentMut =
        std::fs::read_to_string(root.join("Cargo.toml"))?.parse()?;
    let lists = manifest.get("patch").into_iter().flat_map(values).chain(manifest.get("replace"));
    Ok(lists
        .flat_map(values)
        .filter_map(|entry| Some(root.join(entry.get("path")?.as_str()?)))
        .collect())
}
