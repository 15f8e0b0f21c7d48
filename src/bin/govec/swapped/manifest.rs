//! Changes to the manifests of a copy.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cargo_metadata::DependencyKind::{Development, Normal};
use cargo_metadata::semver::Version;
use cargo_metadata::{Dependency, Package};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, TableLike, value};

use super::mirror::Mirror;
use super::rewrite::SUPPORT;
use crate::project::is_library;
use crate::project::library::interop_feature;

pub struct Manifest {
    /// The manifest's path in the copy.
    path: PathBuf,
    pub document: DocumentMut,
}

impl Manifest {
    /// Reads the original of the manifest that belongs at `path` in the copy, and adjusts its paths
    /// and lints for the copy.
    pub fn read(path: &Path, mirror: &Mirror) -> Result<Self> {
        let original = mirror.to_original(path);
        let read = || anyhow::Ok(fs::read_to_string(&original)?.parse()?);
        let document = read().with_context(|| format!("cannot read {}", original.display()))?;
        let mut manifest = Self { path: path.into(), document };
        manifest.relocate(mirror);
        manifest.soften_lints();
        Ok(manifest)
    }

    fn folder(&self) -> &Path {
        self.path.parent().expect("a manifest is a file")
    }

    /// The path from this manifest's folder to `to`.
    fn relative(&self, to: &Path) -> String {
        let path = pathdiff::diff_paths(to, self.folder()).unwrap_or(to.into());
        if path.as_os_str().is_empty() { ".".into() } else { path.to_string_lossy().into() }
    }

    fn table(&mut self, keys: &[&str]) -> &mut Item {
        table_at(&mut self.document, keys)
    }

    /// Points each path dependency at its place in the copy, or at the original if it has none.
    fn relocate(&mut self, mirror: &Mirror) {
        let original = mirror.to_original(self.folder());
        let mut document = std::mem::take(&mut self.document);
        each_path(document.as_table_mut(), false, &mut |path| {
            let Some(old) = path.as_str() else { return };
            let target = original.join(old);
            let new = mirror
                .to_copy(&target)
                .map_or(target.to_string_lossy().into(), |copy| self.relative(&copy));
            if Path::new(&new) != Path::new(old) {
                *path = value(new);
            }
        });
        self.document = document;
    }

    /// Makes this manifest the root of a workspace, so that Cargo does not look for one above the
    /// copy. `govec_dir` and the dependencies `by_path` are excluded, so they do not become members.
    pub fn make_root(&mut self, govec_dir: PathBuf, by_path: impl Iterator<Item = PathBuf>) {
        // An existing workspace has already decided which path dependencies are its members.
        let is_new = !self.document.contains_key("workspace");
        let others = by_path.filter(|_| is_new).chain([govec_dir]);
        let inside = others.filter(|path| path.starts_with(self.folder()) && path != self.folder());
        let inside: Vec<_> = inside.map(|path| self.relative(&path)).collect();
        let excluded = self.table(&["workspace"])["exclude"].or_insert(value(Array::new()));
        excluded.as_array_mut().into_iter().for_each(|excluded| excluded.extend(&inside));
    }

    /// Adds a `[patch]` that replaces the package from `source` with the one in `folder`.
    pub fn patch(&mut self, source: &str, Package { name, version, .. }: &Package, folder: &Path) {
        let entry = InlineTable::from_iter([("package", name), ("path", &self.relative(folder))]);
        let version = version.to_string().replace(|c: char| !c.is_alphanumeric(), "_");
        self.table(&["patch", source])[format!("{name}-{version}")] = value(entry);
    }

    /// Adds the support crate in `folder`, with the features that implement the traits of the
    /// package's dependencies for `GoVec`.
    pub fn depend_on_support(&mut self, package: &Package, folder: &Path, lock: &DocumentMut) {
        for (kind, table) in [(Normal, "dependencies"), (Development, "dev-dependencies")] {
            let declared = package.dependencies.iter().filter(|one| one.kind == kind);
            let features = BTreeSet::from_iter(declared.filter_map(|one| feature_for(one, lock)));
            if kind == Normal || !features.is_empty() {
                let mut entry = InlineTable::from_iter([("path", self.relative(folder))]);
                entry.insert("features", Array::from_iter(features).into());
                // Before edition 2024, `dev-dependencies` may also be spelled `dev_dependencies`.
                let other = table.replace('-', "_");
                let table = if self.document.contains_key(&other) { &other } else { table };
                self.table(&[table])[SUPPORT] = value(entry);
            }
        }
        // Doctests are not rewritten, and would pass std's `Vec` to the swapped library.
        if package.targets.iter().any(is_library) {
            self.table(&["lib"])["doctest"] = value(false);
        }
    }

    /// Keeps `[lints]` from failing the copy's build. The compiler's `forbid` becomes `deny`, so that
    /// the rewritten source can `allow` the lint. No source can allow Cargo's own lints, such as the
    /// one for a package that does not use the support crate, so those are turned off.
    fn soften_lints(&mut self) {
        fn lower(item: &mut Item, to: &str) {
            if matches!(item.as_str(), Some("forbid" | "deny")) {
                *item = value(to);
            }
            let inner = item.as_table_like_mut().into_iter().flat_map(TableLike::iter_mut);
            inner.for_each(|(_, item)| lower(item, to));
        }
        for (key, item) in self.document.iter_mut() {
            let lints = match key.get() {
                "lints" => Some(item),
                "workspace" => item.as_table_like_mut().and_then(|table| table.get_mut("lints")),
                _ => None,
            };
            let tools = lints.and_then(Item::as_table_like_mut);
            for (tool, item) in tools.into_iter().flat_map(TableLike::iter_mut) {
                lower(item, if tool == "cargo" { "allow" } else { "deny" });
            }
        }
    }
}

/// The feature that gives `GoVec` this dependency's traits, if there is one for the version in `lock`.
fn feature_for(dependency: &Dependency, lock: &DocumentMut) -> Option<&'static str> {
    // libfuzzer-sys re-exports `arbitrary`, so fuzz targets use it without depending on it.
    if dependency.name == "libfuzzer-sys" {
        return Some("arbitrary");
    }
    let locked = lock.get("package").and_then(Item::as_array_of_tables).into_iter().flatten();
    let mut versions = locked
        .filter(|package| package.get("name").and_then(Item::as_str) == Some(&dependency.name))
        .filter_map(|package| package.get("version")?.as_str()?.parse::<Version>().ok());
    // A dependency that only a fuzz target has is missing from the project's lock file. Assume that
    // it resolves to the latest 1.x version.
    let latest = Version::new(1, u64::MAX, 0);
    let version = versions.find(|version| dependency.req.matches(version)).unwrap_or(latest);
    interop_feature(&dependency.name, &version).filter(|_| dependency.req.matches(&version))
}

/// The table at these keys, made if it is missing.
pub fn table_at<'a>(document: &'a mut DocumentMut, keys: &[impl AsRef<str>]) -> &'a mut Item {
    keys.iter().fold(document.as_item_mut(), |table, key| {
        let mut new = Table::new();
        new.set_implicit(true);
        table[key.as_ref()].or_insert(Item::Table(new))
    })
}

/// Visits the `path` of every dependency. `is_inside` tells whether `table` is within a table of
/// dependencies, patches or replacements.
fn each_path(table: &mut dyn TableLike, is_inside: bool, visit: &mut dyn FnMut(&mut Item)) {
    for (key, item) in table.iter_mut() {
        let is_list = key.ends_with("dependencies") || key == "patch" || key == "replace";
        match item.as_table_like_mut() {
            _ if !is_inside && (key == "package" || key == "metadata") => {}
            Some(inner) => each_path(inner, is_inside || is_list, visit),
            None if is_inside && key == "path" => visit(item),
            None => {}
        }
    }
}
