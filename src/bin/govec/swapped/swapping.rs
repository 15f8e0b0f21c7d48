//! Turning a copy into a swapped one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Error, Result, bail};
use cargo_metadata::{Edition, Package, Target};
use serde::Serialize;

use super::ProjectCopy;
use super::copy::Role;
use super::rewrite::{Remark, Rewrite, Root};
use super::sync::Stamps;
use crate::project::{Allocator, Build, Program, is_library, is_proc_macro};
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
#[derive(Serialize)]
pub struct Summary {
    pub sites: usize,
    pub swapped: usize,
    pub kept: Vec<Remarked>,
    pub unsafe_code: Vec<Remarked>,
    /// Lines that compile either way, and may not do the same.
    pub changed_meaning: Vec<Remarked>,
}

/// A line of the user's, and what there is to say of it.
#[derive(Serialize, PartialEq)]
pub struct Remarked {
    pub file: String,
    pub line: usize,
    pub reason: String,
}

impl ProjectCopy<'_> {
    pub fn check(&self, check: &Check, target: &Path, progress: &Progress) -> Result<Build> {
        let mut command = self.project.cargo.command("check", &self.place(&check.manifest));
        command.arg("--keep-going").args(&check.flags);
        Build::run(&mut command, &self.place(&check.workspace), target, progress)
    }

    /// The failure of a copy whose original builds.
    pub fn failure(build: &Build) -> Error {
        let error = build.failure(
            "govec's copy does not build, though the project does. --whole-program needs no copy",
        );
        anyhow::anyhow!("{}", error.to_string().replacen("no copy: ", "no copy\n\n", 1))
    }

    /// Reads the source of every target, or only of those that `program` is built from.
    pub fn read_sources(&self, program: Option<&Program>) -> Rewrite {
        let user = program.and_then(|program| {
            self.packages.iter().position(|(package, _)| package.id == program.package.id)
        });
        let reached = user.map(|user| self.dependencies_of(user));
        let (mut roots, mut left_alone) = (Vec::new(), Vec::new());
        for (id, (package, role)) in self.packages.iter().enumerate() {
            let is_used = |target: &Target| match (program, &reached) {
                (Some(program), Some(reached)) => {
                    let is_own = [&program.target]
                        .into_iter()
                        .chain(program.companions())
                        .any(|own| own == target);
                    is_own || is_library(target) && (reached.contains(&id) || *role != Role::Member)
                }
                _ => *role == Role::Member || is_library(target),
            };
            for target in &package.targets {
                let root = Root {
                    path: self.place(&target.src_path),
                    package: id,
                    is_2015: target.edition == Edition::E2015,
                    library_name: is_library(target).then(|| target.name.replace('-', "_")),
                };
                if target.is_custom_build() || is_proc_macro(package) {
                    left_alone.push(root);
                } else if is_used(target) {
                    roots.push(root);
                }
            }
        }
        let mut rewrite = Rewrite::new(self, &roots, &left_alone);
        if self.allocator == Allocator::AppendHeap {
            self.guard_raw_blocks(&mut rewrite);
        }
        rewrite
    }

    /// Writes the copy, and what it needs for these sources. `watcher` is a feature of the library.
    pub fn write_for(
        &mut self,
        rewrite: &Rewrite,
        watcher: Option<&str>,
        earlier: &Stamps,
    ) -> Result<Stamps> {
        // A program with a panic handler of its own cannot link std.
        let stamps = self.write(!rewrite.mentions("panic_handler"), watcher, earlier)?;
        if stamps != *earlier {
            // With the versions that it has, the lock file needs only the path packages.
            let _ = self
                .project
                .cargo
                .complete_lock(&self.mirror.root().join("Cargo.toml"), &["--offline"]);
        }
        Ok(stamps)
    }

    /// Swaps the written copy, building in `target`. Each check comes with its result on the
    /// untouched copy.
    pub fn swap(
        &self,
        rewrite: &mut Rewrite,
        checks: &[(Check, Build)],
        target: &Path,
        progress: &Progress,
    ) -> Result<()> {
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
            rewrite.run(&mut || {
                round += 1;
                progress.step(&format!("Swapping, round {round}"));
                let mut errors = Vec::new();
                for (check, before) in checks[..=last].iter().rev() {
                    let after = self.check(check, target, progress)?;
                    if !after.succeeded && after.errors.is_empty() && before.succeeded {
                        bail!(Self::failure(&after));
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
        Ok(())
    }

    pub fn summary(&self, rewrite: &Rewrite) -> Summary {
        let all = |remarks: Vec<Remark>| {
            Vec::from_iter(remarks.into_iter().map(|remark| self.remarked(remark)))
        };
        let (sites, kept) = (rewrite.site_count(), all(rewrite.kept()));
        Summary {
            sites,
            swapped: sites - kept.len(),
            kept,
            unsafe_code: all(rewrite.hazards()),
            changed_meaning: all(rewrite.changed_meanings()),
        }
    }

    fn remarked(&self, Remark { path, line, reason }: Remark) -> Remarked {
        Remarked { file: self.mirror.shown(&path), line, reason }
    }

    /// The package, and all of the copy's that it depends on.
    fn dependencies_of(&self, package: usize) -> Vec<usize> {
        let mut reached = vec![package];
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
        reached
    }

    /// No type can follow a raw pointer. So a package that may free a vector's block as the global
    /// allocator's gets no vector from another: neither its own, nor those of what it depends on.
    fn guard_raw_blocks(&self, rewrite: &mut Rewrite) {
        for id in 0..self.packages.len() {
            let Some(Remarked { file, line, reason }) =
                rewrite.raw_block_hazard(id).map(|found| self.remarked(found))
            else {
                continue;
            };
            let reason = format!(
                "`{reason}` at {file}:{line} could give a block of AppendHeap to the global allocator"
            );
            self.dependencies_of(id)
                .into_iter()
                .for_each(|package| rewrite.withhold(package, &reason));
        }
    }
}
