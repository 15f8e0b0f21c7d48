//! Turning a copy into a swapped one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use cargo_metadata::{DependencyKind, Edition, Package, Target, TargetKind};
use serde::{Deserialize, Serialize};

use super::ProjectCopy;
use super::copy::is_proc_macro;
use super::library;
use super::manifest::Manifest;
use super::rewrite::{Remark, Rewrite, Root, SUPPORT};
use crate::project::{Allocator, Build, Options};
use crate::terminal::progress::Progress;

/// One `cargo check` that the swapped copy must pass as well as the original does.
pub struct Check {
    /// In the original.
    pub manifest: PathBuf,
    /// The root of that manifest's workspace, in the original.
    pub workspace: PathBuf,
    pub flags: Vec<String>,
}

/// What a swap did.
#[derive(Serialize, Deserialize)]
pub struct Summary {
    pub sites: usize,
    pub swapped: usize,
    pub kept: Vec<Finding>,
    pub unsafe_code: Vec<Finding>,
}

#[derive(Serialize, Deserialize, PartialEq)]
pub struct Finding {
    pub file: String,
    pub line: usize,
    pub reason: String,
}

fn is_library(target: &Target) -> bool {
    use TargetKind::{CDyLib, DyLib, Lib, RLib, StaticLib};
    [Lib, RLib, DyLib, CDyLib, StaticLib].into_iter().any(|kind| target.is_kind(kind))
}

impl ProjectCopy<'_> {
    pub fn check(&self, check: &Check, target: &Path, progress: &Progress) -> Result<Build> {
        let mut command = self.project.cargo.command("check", &self.place(&check.manifest));
        command.arg("--keep-going").arg("--target-dir").arg(target).args(&check.flags);
        Build::run(&mut command, &self.place(&check.workspace), progress)
    }

    /// Swaps the written copy, building in `target`. Each check comes with its result on the
    /// untouched copy.
    pub fn swap(
        &mut self,
        options: &Options,
        checks: &[(Check, Build)],
        target: &Path,
        progress: &Progress,
    ) -> Result<Summary> {
        self.adopt_dependencies(options)?;
        let mut rewrite = self.read_sources();
        // A program with a panic handler of its own cannot link std.
        library::write(&self.own_folder(), options.allocator, !rewrite.mentions("panic_handler"))?;
        self.depend_on_support()?;
        if options.allocator == Allocator::AppendHeap {
            self.guard_raw_blocks(&mut rewrite);
        }

        // A test or example that never built says nothing about the swap.
        let old_errors = || checks.iter().flat_map(|(_, before)| &before.errors);
        let targets = self.packages.iter().flat_map(|(package, _)| &package.targets);
        let extras = targets
            .filter(|target| !is_library(target) && !target.is_bin())
            .map(|target| self.place(&target.src_path));
        let broken: BTreeSet<_> =
            extras.filter(|root| old_errors().any(|error| error.crate_root == *root)).collect();
        checks.iter().for_each(|(_, before)| rewrite.excuse(&before.errors));

        let mut round = 0;
        for last in 0..checks.len() {
            // Errors are mostly shared, so each check joins only once those before it pass.
            rewrite.run(|| {
                round += 1;
                progress.step(&format!("Swapping, round {round}"));
                let mut errors = Vec::new();
                for (check, before) in checks[..=last].iter().rev() {
                    let after = self.check(check, target, progress)?;
                    if !after.succeeded && after.errors.is_empty() && before.succeeded {
                        bail!(after.failure("the swapped copy", progress));
                    }
                    errors.extend(
                        after
                            .errors
                            .into_iter()
                            .filter(|error| !broken.contains(&error.crate_root)),
                    );
                }
                Ok(errors)
            })?;
        }
        let findings = |remarks: Vec<Remark>| {
            Vec::from_iter(remarks.into_iter().map(|remark| self.finding(remark)))
        };
        let (sites, kept) = (rewrite.site_count(), findings(rewrite.kept()));
        Ok(Summary {
            sites,
            swapped: sites - kept.len(),
            kept,
            unsafe_code: findings(rewrite.hazards()),
        })
    }

    fn finding(&self, Remark { path, line, reason }: Remark) -> Finding {
        Finding { file: self.mirror.to_original(&path).1, line, reason }
    }

    fn read_sources(&self) -> Rewrite {
        let (mut roots, mut left_alone) = (Vec::new(), Vec::new());
        for (id, (package, is_member)) in self.packages.iter().enumerate() {
            for target in &package.targets {
                let root = Root {
                    path: self.place(&target.src_path),
                    package: id,
                    is_2015: target.edition == Edition::E2015,
                    library_name: is_library(target).then(|| target.name.replace('-', "_")),
                };
                if target.is_custom_build() || is_proc_macro(package) {
                    left_alone.push(root);
                } else if *is_member || is_library(target) {
                    roots.push(root);
                }
            }
        }
        Rewrite::new(self.mirror.root(), &roots, &left_alone)
    }

    fn depend_on_support(&self) -> Result<()> {
        let support = self.own_folder().join(SUPPORT);
        for (package, _) in self.packages.iter().filter(|(package, _)| !is_proc_macro(package)) {
            let features = |kind| {
                let declared =
                    package.dependencies.iter().filter(|dependency| dependency.kind == kind);
                let mut features = BTreeSet::from_iter(declared.filter_map(library::feature_for));
                // It brings in `arbitrary` without the fuzz targets naming that.
                let has_libfuzzer = package
                    .dependencies
                    .iter()
                    .any(|dependency| dependency.name == "libfuzzer-sys");
                features.extend(
                    (has_libfuzzer && kind == DependencyKind::Normal).then_some("arbitrary"),
                );
                Vec::from_iter(features)
            };
            Manifest::edit(&self.place(&package.manifest_path), |manifest| {
                manifest.add_dependency(
                    "dependencies",
                    SUPPORT,
                    &support,
                    &features(DependencyKind::Normal),
                );
                let for_tests = features(DependencyKind::Development);
                if !for_tests.is_empty() {
                    manifest.add_dependency("dev-dependencies", SUPPORT, &support, &for_tests);
                }
                if package.targets.iter().any(is_library) {
                    manifest.skip_doctests();
                }
            })?;
        }
        self.manifests().iter().try_for_each(|path| Manifest::edit(path, Manifest::unforbid_lints))
    }

    /// No type can follow a raw pointer. So a package that may free a vector's block as the global
    /// allocator's gets no vector from another: neither its own, nor those of what it depends on.
    fn guard_raw_blocks(&self, rewrite: &mut Rewrite) {
        for id in 0..self.packages.len() {
            let Some(Finding { file, line, reason }) =
                rewrite.raw_block_hazard(id).map(|found| self.finding(found))
            else {
                continue;
            };
            let reason = format!(
                "`{reason}` at {file}:{line} could give a block of AppendHeap to the global allocator"
            );
            let mut reached = vec![id];
            let uses = |user: usize, package: &Package| {
                self.packages[user]
                    .0
                    .dependencies
                    .iter()
                    .any(|dependency| dependency.name == package.name)
            };
            while let Some(next) = (0..self.packages.len()).find(|next| {
                !reached.contains(next)
                    && reached.iter().any(|&user| uses(user, &self.packages[*next].0))
            }) {
                reached.push(next);
            }
            reached.into_iter().for_each(|package| rewrite.withhold(package, &reason));
        }
    }
}
