//! A copy of a project that builds as the original does.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use cargo_metadata::{Metadata, Package, TargetKind};

use super::manifest::Manifest;
use super::mirror::{Mirror, OWN};
use crate::project::{Options, Project};

pub struct ProjectCopy<'a> {
    pub project: &'a Project,
    pub mirror: Mirror,
    /// The packages that are in the copy, with their original paths, and whether each is a member.
    pub(super) packages: Vec<(Package, bool)>,
}

impl<'a> ProjectCopy<'a> {
    /// Lays out a copy at `folder`, and writes nothing yet.
    pub fn plan(project: &'a Project, folder: &Path) -> Self {
        let Metadata { workspace_root, target_directory, .. } = &project.workspace;
        let mut mirror = Mirror::new(workspace_root.as_ref(), folder, target_directory.as_ref());
        let members = project.workspaces().flat_map(|workspace| &workspace.packages);
        let mut packages: Vec<_> = members.map(|package| (package.clone(), true)).collect();
        for (package, workspace) in &project.outsiders {
            mirror.include(workspace);
            packages.push((package.clone(), false));
        }
        packages.iter().for_each(|(package, _)| mirror.include(folder_of(package)));
        Self { project, mirror, packages }
    }

    /// The place in the copy of something that is in it.
    pub fn place(&self, original: impl AsRef<Path>) -> PathBuf {
        self.mirror.to_copy(original.as_ref()).unwrap_or(original.as_ref().into())
    }

    pub fn own_folder(&self) -> PathBuf {
        self.mirror.root().join(OWN)
    }

    /// Writes the files, with manifests that fit their new place.
    pub fn write(&self) -> Result<()> {
        self.mirror.copy(|_| true)?;
        self.manifests().iter().try_for_each(|path| {
            Manifest::edit(path, |manifest| manifest.relocate(&self.mirror))
        })?;
        for workspace in self.project.workspaces() {
            let outside = self
                .packages
                .iter()
                .filter(|(package, _)| !workspace.workspace_members.contains(&package.id));
            let outside = outside.map(|(package, _)| self.place(folder_of(package)));
            let outside: Vec<_> = outside
                .filter(|path| !path.starts_with(self.own_folder()))
                .chain([self.own_folder()])
                .collect();
            let root = self.place(workspace.workspace_root.join("Cargo.toml"));
            Manifest::edit(&root, |manifest| {
                manifest.make_root(outside.iter().map(PathBuf::as_path))
            })?;
        }
        Ok(())
    }

    /// Those of all packages and workspaces in the copy.
    pub(super) fn manifests(&self) -> BTreeSet<PathBuf> {
        let own = self.project.workspaces().map(|workspace| workspace.workspace_root.as_std_path());
        let roots = own.chain(self.project.outsiders.iter().map(|(_, root)| root.as_path()));
        let folders = roots.chain(self.packages.iter().map(|(package, _)| folder_of(package)));
        folders.map(|folder| self.place(folder.join("Cargo.toml"))).collect()
    }

    /// Brings the dependencies that `options` names into the written copy.
    pub(super) fn adopt_dependencies(&mut self, options: &Options) -> Result<()> {
        if options.dependencies.is_empty() {
            return Ok(());
        }
        let cargo = &self.project.cargo;
        let graph =
            cargo.metadata(&self.place(&self.project.manifest), &options.feature_flags())?;
        for name in
            options.dependencies.iter().map(|name| name.trim()).filter(|name| !name.is_empty())
        {
            for package in find_dependency(&graph, name)? {
                let Some(source) = &package.source else { continue };
                if self.packages.iter().any(|(known, _)| known.id == package.id) {
                    continue;
                }
                // One from git may inherit from its workspace.
                let root = match source.repr.starts_with("git+") {
                    true => cargo
                        .metadata(package.manifest_path.as_ref(), &["--no-deps".into()])?
                        .workspace_root
                        .into(),
                    false => folder_of(package).to_owned(),
                };
                self.mirror.include(&root);
                let (root, folder) = (self.place(root), self.place(folder_of(package)));
                self.mirror.copy(|path| path.starts_with(&root))?;
                let url = source.repr.trim_start_matches("git+").trim_start_matches("registry+");
                let key = if source.is_crates_io() {
                    "crates-io"
                } else {
                    url.split(['?', '#']).next().unwrap_or(url)
                };
                for workspace in self.project.workspaces() {
                    Manifest::edit(
                        &self.place(workspace.workspace_root.join("Cargo.toml")),
                        |manifest| {
                            manifest.patch(
                                key,
                                &package.name,
                                &package.version.to_string(),
                                &folder,
                            );
                        },
                    )?;
                }
                self.packages.push((package.clone(), false));
            }
        }
        Ok(())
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
    let found: Vec<_> =
        graph.packages.iter().filter(|package| plain(&package.name) == wanted).collect();
    if found.is_empty() {
        let known: BTreeSet<_> = declared.map(|dependency| &*dependency.name).collect();
        if known.iter().any(|known| plain(known) == wanted) {
            bail!("the dependency {name:?} is optional, and no feature that is on uses it");
        }
        let known =
            if known.is_empty() { "nothing".into() } else { Vec::from_iter(known).join(", ") };
        bail!("unknown dependency {name:?}: the project depends directly on {known}");
    }
    if found.iter().any(|package| is_proc_macro(package)) {
        bail!("the dependency {name:?} is a procedural macro, which runs only in the compiler");
    }
    Ok(found)
}

pub(super) fn folder_of(package: &Package) -> &Path {
    package.manifest_path.parent().expect("a manifest is a file").as_ref()
}

pub(super) fn is_proc_macro(package: &Package) -> bool {
    package.targets.iter().any(|target| target.is_kind(TargetKind::ProcMacro))
}

impl Project {
    /// The project's own, and then cargo-fuzz's.
    pub fn workspaces(&self) -> impl Iterator<Item = &Metadata> {
        [&self.workspace].into_iter().chain(&self.fuzzers)
    }
}
