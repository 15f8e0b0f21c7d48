//! Swaps a copy: runs Cargo on it for each of the rewriter's rounds, and sums up the result.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Error, Result, anyhow, bail, ensure};
use serde::Serialize;

use super::copy::Membership;
use super::rewrite::{Remark, Rewrite};
use super::sync::Stamps;
use super::{ProjectCopy, calls};
use crate::project::stand_in::Wrapper;
use crate::project::{Build, is_library};

const NOT_BUILT: &str =
    "govec's copy does not build, though the project does. --whole-program needs no copy";

/// One call of Cargo that the swapped copy must pass as well as the original does.
pub struct Check<'a> {
    pub subcommand: &'static str,
    /// The manifest to build, as a path in the original project.
    pub manifest: PathBuf,
    /// The root of that manifest's workspace, in the original.
    pub workspace: PathBuf,
    pub flags: Vec<String>,
    /// The name of the Cargo profile that the flags choose.
    pub profile: &'a str,
    /// Whether the compiler runs through the same wrapper as in the builds of `compare` and
    /// `profile`. For `govec swap` it does not, because the user will build that copy with plain Cargo.
    pub is_wrapped: bool,
}

/// What a swap did.
#[derive(Serialize)]
pub struct Summary {
    pub sites: usize,
    pub swapped: usize,
    /// The sites that stay on std's `Vec`.
    pub kept: Vec<Remark>,
    /// Lines of unsafe code that may depend on a vector's capacity, layout or raw parts. Their
    /// vectors are among the `kept`.
    pub unsafe_code: Vec<Remark>,
    /// The JSON promises this list. It is empty, since such sites are `kept`.
    changed_meaning: [Remark; 0],
    pub left_out: Vec<LeftOut>,
}

/// A file or folder of the project that the copy lacks.
#[derive(Serialize)]
pub struct LeftOut {
    pub file: String,
    pub reason: String,
}

impl ProjectCopy<'_> {
    /// Runs one check on the copy as it is now on disk.
    pub fn check(&self, check: &Check<'_>) -> Result<Build> {
        let mut command =
            self.cargo(&check.workspace)?.command(check.subcommand, &self.place(&check.manifest));
        command.args((check.subcommand == "check").then_some("--keep-going")).args(&check.flags);
        let rustflags = calls::with_flags(&self.project.settings.rustflags);
        command.env("CARGO_ENCODED_RUSTFLAGS", rustflags.join("\x1f"));
        // Those flags lower the level too. Unless Cargo knows, that turns debug assertions on.
        command.arg(format!("--config=profile.{}.opt-level=0", check.profile));
        if check.is_wrapped {
            self.wrapper().install(self.project, &mut command)?;
        }
        let (workspace, target) = (self.place(&check.workspace), self.target().join("checks"));
        let build = Build::run(&mut command, &workspace, &target, &self.project.progress)?;
        // A setting such as Cargo's `paths` can make the build use the original package, in which
        // nothing is swapped.
        let originals = self.packages.iter().filter(|(_, role)| *role != Membership::Named);
        let mut manifests = originals.map(|(package, _)| &package.manifest_path);
        if let Some(manifest) =
            manifests.find(|&path| build.artifacts.iter().any(|built| built.manifest_path == *path))
        {
            bail!(
                "Cargo's configuration makes the copy use the original's {manifest}. --whole-program needs no copy"
            );
        }
        Ok(build)
    }

    /// The compiler wrapper for the copy. It caps the lints of the packages in `.govec`, as Cargo
    /// does for downloaded packages.
    pub(super) fn wrapper(&self) -> Wrapper {
        Wrapper { foreign_folder: Some(self.govec_dir()), ..Wrapper::default() }
    }

    /// The error to report when the copy fails to build although the original builds.
    pub fn failure(&self, build: &Build) -> Error {
        let error = build.failure(NOT_BUILT).to_string();
        let lack = |LeftOut { file, reason }| format!("\nThe copy lacks {file}: {reason}.");
        anyhow!(
            "{NOT_BUILT}\n\n{}\n\nThe copy holds only the workspace and its path dependencies, and no file outside them.{}",
            error[NOT_BUILT.len()..].trim_start_matches(": "),
            String::from_iter(self.left_out().into_iter().map(lack))
        )
    }

    fn left_out(&self) -> Vec<LeftOut> {
        // Do not report the history of a repository that encloses the workspace, since that is not
        // part of the project.
        let all = self.contents.left_out.iter();
        let inside = all.filter(|(place, _)| place.starts_with(self.mirror.root()));
        let left_out = |(place, reason): (&PathBuf, &String)| LeftOut {
            file: self.mirror.shown(place),
            reason: reason.clone(),
        };
        inside.map(left_out).collect()
    }

    /// Writes the copy with a support package that suits these sources, and updates its lock file.
    /// `feature` is a govec feature to turn on, and `earlier` is what the previous call returned.
    pub fn write_for(
        &mut self,
        rewrite: &Rewrite,
        feature: Option<&str>,
        earlier: &Stamps,
    ) -> Result<Stamps> {
        // A program with a panic handler of its own cannot link std.
        let may_use_std = !rewrite.mentions("panic_handler");
        ensure!(
            may_use_std || !self.has_policies,
            "the swap needs std for this --policy, and the project has a panic handler of its own"
        );
        self.add_to_govec_dir(self.support_files(may_use_std, feature));
        let stamps = self.write(earlier)?;
        if stamps != *earlier {
            // Add the new path packages to the lock file. `--workspace` keeps every locked version.
            let cargo = self.cargo(self.project.root())?.offline();
            let mut update = cargo.command("update", &self.mirror.root().join("Cargo.toml"));
            crate::terminal::interrupt::output(update.arg("--workspace"))?;
        }
        Ok(stamps)
    }

    /// Swaps the copy, which must be on disk already. Each check is paired with its result from
    /// before the swap.
    pub fn swap(&self, rewrite: &mut Rewrite, checks: &[(Check<'_>, Build)]) -> Result<()> {
        let progress = &self.project.progress;
        let hazards = rewrite.hazards.clone();
        let originals = checks.iter().map(|(_, before)| self.behaviour(before, &hazards));
        let originals = originals.collect::<Result<Vec<_>>>()?;
        progress.step("Reading the dependencies");
        let vendor = self.govec_dir().join("vendor");
        let built = checks.iter().flat_map(|(_, before)| &before.artifacts);
        let foreign = built.filter(|artifact| !artifact.manifest_path.starts_with(&vendor));
        rewrite.guard_against(foreign, &mut || Ok(self.check(&checks[0].0)?.errors))?;

        // Ignore all errors in a test, example or benchmark that failed to build before the swap.
        let old_errors = || checks.iter().flat_map(|(_, before)| &before.errors);
        let targets = self.packages.iter().flat_map(|(package, _)| &package.targets);
        let extras = targets
            .filter(|target| !is_library(target) && !target.is_bin())
            .map(|target| self.place(&target.src_path));
        let broken: BTreeSet<_> =
            extras.filter(|root| old_errors().any(|error| error.crate_root == *root)).collect();
        checks.iter().for_each(|(_, before)| rewrite.ignore_errors(&before.errors));

        let mut round = 0;
        for last in 0..checks.len() {
            // The checks mostly report the same errors. To save calls of Cargo, each check is added
            // only once those before it pass.
            rewrite.run(&mut || {
                round += 1;
                progress.step(&format!("Swapping, round {round}"));
                let mut errors = Vec::new();
                for ((check, before), original) in checks[..=last].iter().zip(&originals).rev() {
                    let after = self.check(check)?;
                    if !after.succeeded && after.errors.is_empty() && before.succeeded {
                        bail!(self.failure(&after));
                    }
                    let changes = self.behaviour(&after, &hazards)?.changes_from(original)?;
                    errors.extend(after.errors.into_iter().chain(changes));
                }
                errors.retain(|error| !broken.contains(&error.crate_root));
                Ok(errors)
            })?;
        }
        Ok(())
    }

    pub fn summary(&self, rewrite: &Rewrite) -> Summary {
        let shown =
            |remark: Remark| Remark { file: self.mirror.shown(&remark.file).into(), ..remark };
        let all = |remarks: Vec<Remark>| Vec::from_iter(remarks.into_iter().map(shown));
        let (sites, kept) = (rewrite.site_count(), all(rewrite.kept()));
        Summary {
            sites,
            swapped: sites - kept.len(),
            kept,
            unsafe_code: all(rewrite.unsafe_code()),
            changed_meaning: [],
            left_out: self.left_out(),
        }
    }
}
