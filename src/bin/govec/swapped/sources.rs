//! Chooses which crates of a copy are rewritten, and which of their files and sites are left alone.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use cargo_metadata::{DependencyKind, Edition, Package, Target};

use super::ProjectCopy;
use super::contents::is_rust;
use super::copy::{Membership, is_swappable};
use super::reachable::reachable;
use super::rewrite::{Originals, Remark, Rewrite, Root};
use super::sync::Entry;
use crate::project::{Allocator, Program, folder_of, is_library, is_proc_macro};

/// Appended to a crate's root so that the lint `unused_crate_dependencies` sees the support crate
/// used.
const EXTERN_SUPPORT: &str = "\nextern crate govec_swap as _;\n";

impl Originals for ProjectCopy<'_> {
    fn read(&self, path: &Path) -> Option<String> {
        let Entry::File(original) = self.contents.entries.get(path)? else { return None };
        let text = fs::read_to_string(original).ok()?;
        Some(if self.must_name_support(path, &text) { text + EXTERN_SUPPORT } else { text })
    }

    fn rust_files_under(&self, folder: &Path) -> Vec<PathBuf> {
        let paths = self.contents.entries.keys();
        paths.filter(|path| path.starts_with(folder) && is_rust(path)).cloned().collect()
    }
}

impl ProjectCopy<'_> {
    /// Whether the file is the root of a crate that may have the lint `unused_crate_dependencies`
    /// on. Such a crate must name the support crate even if it has no site.
    fn must_name_support(&self, path: &Path, text: &str) -> bool {
        let has_lint = |text: &str| text.replace('-', "_").contains("unused_crate_dependencies");
        let is_root =
            |target: &Target| !target.is_custom_build() && self.place(&target.src_path) == path;
        let mut owners = self.swappable().filter(|package| package.targets.iter().any(is_root));
        owners.any(|package| {
            let manifests =
                [package.manifest_path.clone().into(), self.project.root().join("Cargo.toml")];
            let flags = self.project.settings.rustflags.clone();
            let mut texts = manifests.iter().flat_map(fs::read_to_string).chain(flags);
            has_lint(text) || texts.any(|text| has_lint(&text))
        })
    }

    /// Reads the source of every target, or only of those that `program` is built from.
    pub fn read_sources(&self, program: Option<&Program>) -> Rewrite {
        let user = program.and_then(|program| {
            self.packages.iter().position(|(package, _)| package.id == program.package.id)
        });
        let reached = user.map(|user| self.dependencies_of(user));
        let (mut roots, mut left_alone, in_compiler) =
            (Vec::new(), Vec::new(), self.run_at_build_time());
        for (id, (package, role)) in self.packages.iter().enumerate() {
            let is_used = |target: &Target| match (program, &reached) {
                (Some(program), Some(reached)) => {
                    let is_own =
                        program.target == *target || program.companions().any(|own| own == target);
                    is_own
                        || is_library(target)
                            && (reached.contains(&id) || *role != Membership::Member)
                }
                _ => *role == Membership::Member || is_library(target),
            };
            let runs_in_original = program.is_some() && !in_compiler.contains(&id);
            for target in &package.targets {
                let root = Root {
                    path: self.place(&target.src_path),
                    package: id,
                    is_2015: target.edition == Edition::E2015,
                    library_name: is_library(target).then(|| target.name.replace('-', "_")),
                    original_paths: self
                        .original_paths(package)
                        .filter(|_| runs_in_original)
                        .collect(),
                };
                if target.is_custom_build() || !is_swappable(package) {
                    left_alone.push(root);
                } else if is_used(target) {
                    roots.push(root);
                }
            }
        }
        let mut rewrite = Rewrite::new(self, &roots, &left_alone, &self.govec_dir());
        for (id, (package, _)) in self.packages.iter().enumerate() {
            // An ignored file may be a build script's output. But if git ignores the manifest too,
            // the whole package is ignored, and that says nothing about any one file.
            let ignored = &self.contents.ignored;
            if package.targets.iter().any(Target::is_custom_build)
                && !ignored.contains(&self.place(&package.manifest_path))
            {
                rewrite.leave_generated(id, ignored);
            }
        }
        if self.allocator == Allocator::AppendHeap {
            self.guard_raw_blocks(&mut rewrite);
        }
        rewrite
    }

    /// The package itself, and every package in the copy that it depends on, directly or not.
    fn dependencies_of(&self, package: usize) -> BTreeSet<usize> {
        let names =
            Vec::from_iter(self.packages.iter().map(|(package, _)| &package.name).enumerate());
        reachable([package], &names, |&name, users| {
            let mut declared = users.iter().flat_map(|&user| &self.packages[user].0.dependencies);
            declared.any(|dependency| dependency.name == *name)
        })
    }

    /// The environment variables that point into the copy during its build, each with the path that
    /// it has in a build of the original.
    fn original_paths<'a>(
        &'a self,
        package: &'a Package,
    ) -> impl Iterator<Item = (String, PathBuf)> {
        let configured = self.project.settings.path_variables.iter();
        let configured = configured.map(|variable| (&*variable.name, &*variable.path));
        let own = [
            ("CARGO_MANIFEST_DIR", folder_of(package)),
            ("CARGO_MANIFEST_PATH", package.manifest_path.as_ref()),
        ];
        configured.chain(own).map(|(name, path)| (name.into(), path.into()))
    }

    /// The packages that a build script or a procedural macro may call.
    fn run_at_build_time(&self) -> Vec<usize> {
        let declared = self.packages.iter().flat_map(|(package, _)| &package.dependencies);
        let for_scripts = declared.filter(|dependency| dependency.kind == DependencyKind::Build);
        let for_scripts = BTreeSet::from_iter(for_scripts.map(|dependency| &dependency.name));
        let starts = self.packages.iter().enumerate().filter(|(_, (package, _))| {
            is_proc_macro(package) || for_scripts.contains(&package.name)
        });
        starts.flat_map(|(id, _)| self.dependencies_of(id)).collect()
    }

    /// Keeps `AppendHeap` blocks away from code that may free them through the global allocator.
    ///
    /// The compiler cannot catch that mistake, because a raw pointer's type does not name its
    /// allocator. So such a package stays on std's `Vec`, and so do its dependencies, which could
    /// hand it a vector.
    fn guard_raw_blocks(&self, rewrite: &mut Rewrite) {
        for id in 0..self.packages.len() {
            let Some(Remark { file, line, reason: word }) = rewrite.raw_block_hazard(id) else {
                continue;
            };
            let file = self.mirror.shown(&file);
            let reason = format!(
                "`{word}` at {file}:{line} could give a block of AppendHeap to the global allocator"
            );
            for package in self.dependencies_of(id) {
                rewrite.withhold(package, &reason);
            }
        }
    }
}
