//! A copy of a project that builds as the original does, with the library added.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use cargo_metadata::{DependencyKind, Metadata, Package};
use path_clean::PathClean;

use super::manifest::Manifest;
use super::mirror::{Entries, Entry, Mirror, OWN, is_rust};
use super::rewrite::{Reader, SUPPORT};
use super::support_package::{self, feature_for};
use super::sync::{self, Stamps};
use crate::project::library::{self, Files};
use crate::project::{Allocator, Options, Project, folder_of, is_library, is_proc_macro};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Member,
    /// It is reached by path.
    Outsider,
    /// `--dependency` names it.
    Named,
}

pub struct ProjectCopy<'a> {
    pub project: &'a Project,
    /// cargo-fuzz's workspaces.
    pub fuzzers: Vec<Metadata>,
    pub(super) allocator: Allocator,
    pub(super) mirror: Mirror,
    /// The packages that are in the copy, with their original paths.
    pub(super) packages: Vec<(Package, Role)>,
    /// All that is to be written.
    pub(super) entries: Entries,
}

impl<'a> ProjectCopy<'a> {
    /// Lays out a copy at `folder`, and writes nothing yet.
    pub fn plan(
        project: &'a Project,
        options: &Options,
        folder: &Path,
        fuzzers: Vec<Metadata>,
    ) -> Result<Self> {
        let lock = project.lock.text(&project.cargo)?;
        let mut mirror =
            Mirror::new(project.root(), folder, project.workspace.target_directory.as_ref());
        let members = Vec::from_iter(
            [&project.workspace]
                .into_iter()
                .chain(&fuzzers)
                .flat_map(|workspace| &workspace.packages),
        );
        let mut packages =
            Vec::from_iter(members.iter().map(|&package| (package.clone(), Role::Member)));
        let mut roots = Vec::new();
        for (package, root) in project.outsiders(&members)? {
            packages.push((package, Role::Outsider));
            roots.push(root);
        }
        for package in project.named_dependencies(options)? {
            let Some(source) = package
                .source
                .as_ref()
                .filter(|_| packages.iter().all(|(known, _)| known.id != package.id))
            else {
                continue;
            };
            // One from git may inherit from its workspace.
            if source.repr.starts_with("git+") {
                roots.push(
                    project
                        .cargo
                        .metadata(package.manifest_path.as_ref(), &["--no-deps".into()])?
                        .workspace_root
                        .into(),
                );
            }
            packages.push((package, Role::Named));
        }
        let folders = Vec::from_iter(
            roots
                .iter()
                .map(PathBuf::as_path)
                .chain(packages.iter().map(|(package, _)| folder_of(package))),
        );
        folders.iter().for_each(|folder| mirror.include(folder));
        let sources = packages
            .iter()
            .flat_map(|(package, _)| &package.targets)
            .map(|target| target.src_path.as_std_path().clean());
        let sources = Vec::from_iter(sources);
        let entries = mirror.entries(&Vec::from_iter(
            folders.iter().copied().chain(sources.iter().map(PathBuf::as_path)),
        ))?;

        let mut copy =
            Self { project, fuzzers, allocator: options.allocator, mirror, packages, entries };
        copy.entries.insert(folder.join("Cargo.lock"), Entry::Text(lock.into()));
        copy.fit_manifests(&roots, lock)?;
        copy.add_own(library::files(&project.cargo, options.allocator == Allocator::AppendHeap)?);
        Ok(copy)
    }

    /// The place in the copy of something that is in it.
    pub fn place(&self, original: impl AsRef<Path>) -> PathBuf {
        self.mirror.to_copy(original.as_ref()).unwrap_or(original.as_ref().into())
    }

    pub(super) fn own_folder(&self) -> PathBuf {
        self.mirror.root().join(OWN)
    }

    fn add_own(&mut self, files: Files) {
        let own = self.own_folder();
        self.entries
            .extend(files.into_iter().map(|(path, text)| (own.join(path), Entry::Text(text))));
    }

    /// Writes the files, over those of an earlier copy.
    pub(super) fn write(
        &mut self,
        may_use_std: bool,
        watcher: Option<&str>,
        earlier: &Stamps,
    ) -> Result<Stamps> {
        self.add_own(support_package::files(self.allocator, may_use_std, watcher));
        sync::write(&self.entries, earlier)
    }

    fn fit_manifests(&mut self, other_roots: &[PathBuf], lock: &[u8]) -> Result<()> {
        let workspaces = || [&self.project.workspace].into_iter().chain(&self.fuzzers);
        let roots = workspaces().map(|workspace| workspace.workspace_root.as_std_path());
        let folders = roots
            .chain(other_roots.iter().map(PathBuf::as_path))
            .chain(self.packages.iter().map(|(package, _)| folder_of(package)));
        let read = |folder: &Path| {
            let path = self.place(folder.join("Cargo.toml"));
            Ok((path.clone(), Manifest::read(&path, &self.mirror)?))
        };
        let mut manifests = folders.map(read).collect::<Result<BTreeMap<_, _>>>()?;

        for workspace in workspaces() {
            let root = manifests
                .get_mut(&self.place(workspace.workspace_root.join("Cargo.toml")))
                .expect("it was read");
            let outside = self
                .packages
                .iter()
                .filter(|(package, _)| !workspace.workspace_members.contains(&package.id));
            let outside = Vec::from_iter(
                outside
                    .map(|(package, _)| self.place(folder_of(package)))
                    .filter(|path| !path.starts_with(self.own_folder())),
            );
            root.make_root(&self.own_folder(), outside.iter().map(PathBuf::as_path));
            for (package, _) in self.packages.iter().filter(|(_, role)| *role == Role::Named) {
                root.patch(
                    patch_key(package),
                    &package.name,
                    &package.version.to_string(),
                    &self.place(folder_of(package)),
                );
            }
        }
        let lock = str::from_utf8(lock)?.parse()?;
        for (package, _) in self.packages.iter().filter(|(package, _)| !is_proc_macro(package)) {
            let manifest =
                manifests.get_mut(&self.place(&package.manifest_path)).expect("it was read");
            depend_on_support(manifest, package, &self.own_folder().join(SUPPORT), &lock);
        }
        self.entries.extend(
            manifests
                .into_iter()
                .map(|(path, manifest)| (path, Entry::Text(manifest.document.to_string().into()))),
        );
        Ok(())
    }
}

/// A link is no source: a write would get through it to the user's file.
impl Reader for ProjectCopy<'_> {
    fn read(&self, path: &Path) -> Option<String> {
        let Entry::File(original) = self.entries.get(path)? else { return None };
        fs::read_to_string(original).ok()
    }

    fn rust_files_under(&self, folder: &Path) -> Vec<PathBuf> {
        self.entries
            .keys()
            .filter(|path| path.starts_with(folder) && is_rust(path))
            .cloned()
            .collect()
    }
}

/// How `[patch]` names the package's source.
fn patch_key(package: &Package) -> &str {
    match package.source.as_ref().filter(|source| !source.is_crates_io()) {
        Some(source) => {
            let url = source.repr.trim_start_matches("git+").trim_start_matches("registry+");
            url.split(['?', '#']).next().unwrap_or(url)
        }
        None => "crates-io",
    }
}

fn depend_on_support(
    manifest: &mut Manifest,
    package: &Package,
    support: &Path,
    lock: &toml_edit::DocumentMut,
) {
    let features = |kind| {
        let declared = package.dependencies.iter().filter(|dependency| dependency.kind == kind);
        let mut features = BTreeSet::from_iter(
            declared.clone().filter_map(|dependency| feature_for(dependency, lock)),
        );
        // It brings in `arbitrary` without the fuzz targets naming that.
        features.extend(
            declared.filter(|dependency| dependency.name == "libfuzzer-sys").map(|_| "arbitrary"),
        );
        Vec::from_iter(features)
    };
    manifest.add_dependency("dependencies", SUPPORT, support, &features(DependencyKind::Normal));
    let for_tests = features(DependencyKind::Development);
    if !for_tests.is_empty() {
        manifest.add_dependency("dev-dependencies", SUPPORT, support, &for_tests);
    }
    if package.targets.iter().any(is_library) {
        manifest.skip_doctests();
    }
}
