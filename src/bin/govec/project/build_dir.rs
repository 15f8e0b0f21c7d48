//! Building the chosen program, in the command's own folder in the project's `target`.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result};
use cargo_metadata::PackageId;

use super::files::to_original;
use super::stand_in::{Launch, Wrapper, configured_runner};
use super::{Build, Cargo, PolicyPackage, Program, Project, criterion};
use crate::terminal::interrupt;

pub struct BuildDir<'a> {
    pub project: &'a Project,
    pub program: Program,
    /// The name of Cargo's profile.
    pub profile: &'a str,
    /// The package of the user's policy files. `None` if all policies are built in.
    pub policies: Option<PolicyPackage>,
    /// Whether govec is among the program's dependencies.
    pub has_govec: bool,
    /// The runner that the project configures. Finding it takes a small build, so that is done
    /// once, when it is first needed.
    runner: Cell<Option<Vec<OsString>>>,
}

/// One way to build the program.
pub struct Recipe<'a> {
    /// The build's name in progress messages.
    pub name: &'a str,
    pub target: PathBuf,
    /// The copy to build. If it is `None`, the user's own files are built.
    pub copy: Option<Copied<'a>>,
    pub wrapper: Option<Wrapper>,
}

/// A copy of the workspace.
pub struct Copied<'a> {
    pub cargo: Cargo,
    /// Each folder of the copy, paired with the folder that it was copied from. The workspace is
    /// first.
    pub folders: &'a [(PathBuf, PathBuf)],
}

/// A program that has been built.
pub struct Compiled {
    pub launch: Launch,
    pub target: PathBuf,
    /// Each package in the build, by its folder.
    pub packages: BTreeMap<PathBuf, PackageId>,
}

/// The error for a project that does not build even untouched. Trying the other builder would not
/// help.
#[derive(Debug)]
pub struct ProjectFails(Error);

impl fmt::Display for ProjectFails {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for ProjectFails {}

impl<'a> BuildDir<'a> {
    pub fn new(
        project: &'a Project,
        program: Program,
        profile: &'a str,
        policies: Option<PolicyPackage>,
        has_govec: bool,
    ) -> Self {
        Self { project, program, profile, policies, has_govec, runner: Cell::new(None) }
    }

    /// Builds the untouched project.
    pub fn original(&self) -> Result<Compiled> {
        let target = self.project.folder.join("original");
        self.build(Recipe { name: "original", target, copy: None, wrapper: None })?
            .map_err(|build| ProjectFails(build.failure("the project does not build")).into())
    }

    /// Chooses the error to show after one of our builds has failed: the untouched project's error
    /// if it fails too, and otherwise `ours`.
    pub fn blame(&self, ours: Error) -> Error {
        self.original().err().unwrap_or(ours)
    }

    /// The flags that every build of the program gets, besides those that select it.
    pub fn shared_flags(&self) -> Vec<String> {
        [&[format!("--profile={}", self.profile)][..], &self.project.feature_flags].concat()
    }

    /// Builds as `cargo run` or `cargo test` would, without running the program. The inner `Err` is
    /// a build that failed, and the outer one is any other error.
    pub fn build(&self, mut recipe: Recipe<'_>) -> Result<Result<Compiled, Build>> {
        if self.program.target.is_bench() {
            // Cargo would not tell the patched criterion from one that a test's build has left.
            recipe.target.push("benchmarks");
            let folder = recipe.target.join("patched-criterion");
            criterion::write_driver(&folder)?;
            recipe.wrapper.get_or_insert_default().criterion_folder = Some(folder);
        }
        let Project { cargo, settings, manifest, progress, .. } = self.project;
        let (own_cargo, folders) =
            recipe.copy.map_or((cargo.clone(), &[][..]), |copy| (copy.cargo, copy.folders));
        let root = folders.first().map_or(self.project.root(), |(copy, _)| copy);
        let manifest = root.join(manifest.strip_prefix(self.project.root()).unwrap_or(manifest));
        let mut command =
            own_cargo.command(if self.program.is_test { "test" } else { "run" }, &manifest);
        command.args(self.program.flags()).args(self.shared_flags());
        let links = self.project.links();
        Launch::request(settings, &mut command, &links)?;
        recipe.wrapper.map(|wrapper| wrapper.install(self.project, &mut command)).transpose()?;

        progress.step(&format!("Bringing the {} build up to date", recipe.name));
        let target = recipe.target;
        let known_runner = self.runner.take();
        let (build, runner) = interrupt::both(
            || Build::run(&mut command, root, &target, progress),
            || known_runner.map_or_else(|| configured_runner(settings, cargo, &links), Ok),
        );
        self.runner.set(runner.as_ref().ok().cloned());
        let build = build?;
        if !build.succeeded {
            return Ok(Err(build));
        }
        let launch = Launch::read(settings, &build.other_lines, &links)?;
        let mut launch =
            launch.with_context(|| format!("the target {} is not a program", self.program.name))?;
        launch.runner = runner?;
        // A program from a copy must run among the user's own files, as the original does. So its
        // working directory and the paths in its environment are mapped back.
        launch.folder = to_original(folders, &launch.folder);
        for (_, value) in &mut launch.environment {
            if folders.iter().any(|(copy, _)| Path::new(value).starts_with(copy))
                && !Path::new(value).starts_with(&target)
            {
                *value = to_original(folders, value.as_ref()).into();
            }
        }
        let packages = build.artifacts.iter().filter_map(|artifact| {
            Some((artifact.manifest_path.parent()?.into(), artifact.package_id.clone()))
        });
        Ok(Ok(Compiled { launch, target, packages: packages.collect() }))
    }
}
