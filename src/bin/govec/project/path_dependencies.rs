//! The packages on disk that belong to a project without being its members.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use cargo_metadata::{DependencyKind, Metadata, Package};
use path_clean::PathClean;
use toml_edit::{DocumentMut, Item};

use super::{Project, folder_of};

/// A package on disk that stands in for one from a registry or from git.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Patch {
    /// The registry or repository that is patched, as Cargo's metadata names it.
    pub source: String,
    pub name: String,
    pub folder: PathBuf,
}

impl Project {
    /// The patches that are in force through Cargo's configuration files. Patches in the project's
    /// manifest are left out, because the copy of the manifest has them too.
    pub fn configured_patches(&self) -> Result<BTreeSet<Patch>> {
        if !self.settings.has_patches {
            return Ok(BTreeSet::new());
        }
        // The lock file may list a package only once, so the patches of all its packages are needed.
        let (graph, in_manifest) = (self.whole_graph()?, patched_folders(self.root())?);
        let is_configured = |used: &&Package| {
            used.source.is_none() && !in_manifest.iter().any(|folder| folder == folder_of(used))
        };
        let mut patches = BTreeSet::new();
        for node in graph.resolve.iter().flat_map(|resolve| &resolve.nodes) {
            for package in node.dependencies.iter().map(|id| &graph[id]).filter(is_configured) {
                let Package { name, version, .. } = package;
                let declared = graph[&node.id].dependencies.iter();
                let wanted = declared.filter(|one| one.name == *name && one.req.matches(version));
                for source in wanted.filter_map(|wanted| wanted.source.clone()) {
                    let folder = folder_of(package).into();
                    patches.insert(Patch { source, name: name.clone(), folder });
                }
            }
        }
        Ok(patches)
    }

    /// The separate workspaces that cargo-fuzz has made in the members' `fuzz` folders.
    pub fn fuzzers(&self) -> Vec<Metadata> {
        let packages = self.workspace.packages.iter();
        let beside =
            packages.map(|package| package.manifest_path.with_file_name("fuzz").join("Cargo.toml"));
        let found = beside
            .filter(|path| path.is_file())
            .filter_map(|path| self.cargo.members(path.as_ref()).ok());
        found.filter(|found| found.workspace_root != self.root()).collect()
    }

    /// The packages that `members` or a `[patch]` reach by path, each with its workspace's root.
    pub fn path_dependencies(
        &self,
        members: &[&Package],
        patches: &BTreeSet<Patch>,
    ) -> Result<Vec<(Package, PathBuf)>> {
        let mut known =
            Vec::from_iter(members.iter().map(|package| PathBuf::from(&package.manifest_path)));
        let mut pending = patched_folders(self.root())?;
        pending.extend(patches.iter().map(|patch| patch.folder.clone()));
        pending.extend(members.iter().flat_map(|package| by_path(package, true)));
        let mut found = Vec::new();
        while let Some(folder) = pending.pop() {
            let manifest = folder.clean().join("Cargo.toml");
            if known.contains(&manifest) {
                continue;
            }
            // Cargo refuses a manifest that lies inside a workspace without being a member. The
            // project's full graph still describes such a package.
            let (packages, root) = match self.cargo.members(&manifest) {
                Ok(found) => (found.packages, found.workspace_root.into()),
                Err(_) => (self.graph()?.packages, folder.clean()),
            };
            if let Some(package) =
                packages.into_iter().find(|package| package.manifest_path == manifest)
            {
                pending.extend(by_path(&package, false));
                found.push((package, root));
            }
            known.push(manifest);
        }
        Ok(found)
    }
}

fn by_path(package: &Package, with_tests: bool) -> impl Iterator<Item = PathBuf> {
    let used = package
        .dependencies
        .iter()
        .filter(move |dependency| with_tests || dependency.kind != DependencyKind::Development);
    used.filter_map(|dependency| Some(dependency.path.clone()?.into()))
}

/// The folders that the root's `[patch]` and `[replace]` tables name. Cargo's metadata leaves them out.
fn patched_folders(root: &Path) -> Result<Vec<PathBuf>> {
    fn values(item: &Item) -> impl Iterator<Item = &Item> {
        item.as_table_like().into_iter().flat_map(|table| table.iter()).map(|(_, item)| item)
    }
    let manifest: DocumentMut = fs::read_to_string(root.join("Cargo.toml"))?.parse()?;
    let lists = manifest.get("patch").into_iter().flat_map(values).chain(manifest.get("replace"));
    Ok(lists
        .flat_map(values)
        .filter_map(|entry| Some(root.join(entry.get("path")?.as_str()?).clean()))
        .collect())
}
