//! Where the chosen program is built: the command's own folder in the project's `target`.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result};

use super::files::{lock_folder, own_folder};
use super::stand_in::{Launch, MANIFEST_VARIABLES, Wrapper, to_original};
use super::{Build, Program, Project};
use crate::terminal::progress::Progress;

pub struct Workshop<'a> {
    pub project: &'a Project,
    pub program: Program,
    pub folder: PathBuf,
    pub progress: Progress,
    /// Another call would also disturb the times.
    _lock: File,
}

/// One way to build the program.
pub struct Recipe<'a> {
    /// What the progress calls it.
    pub name: &'a str,
    /// The name of its target folder.
    pub target: &'a str,
    /// The root of a copy of the workspace, if it is not built where it stands.
    pub copy: Option<&'a Path>,
    pub wrapper: Option<Wrapper>,
}

pub struct Compiled {
    pub launch: Launch,
    pub target: PathBuf,
    /// The folder of each package in the build, and whether Cargo took it by path.
    pub packages: BTreeMap<PathBuf, bool>,
}

impl<'a> Workshop<'a> {
    pub fn open(project: &'a Project, program: Program) -> Result<Self> {
        let (folder, progress) = (own_folder(&project.workspace), Progress::new());
        let lock = lock_folder(&folder, &progress)?;
        Ok(Self { project, program, folder, progress, _lock: lock })
    }

    /// The untouched project.
    pub fn original(&self) -> Result<Compiled> {
        let recipe = Recipe { name: "original", target: "original", copy: None, wrapper: None };
        self.build(recipe)?.map_err(|build| build.failure("the project does not build"))
    }

    /// The project's own failure if it has one, and otherwise `ours`.
    pub fn blame(&self, ours: Error) -> Error {
        self.original().err().unwrap_or(ours)
    }

    /// Builds as `cargo run --release` or `cargo test --release` would. A build that fails is returned.
    pub fn build(&self, recipe: Recipe<'_>) -> Result<Result<Compiled, Build>> {
        let Project { cargo, manifest, lock, feature_flags, .. } = self.project;
        let (root, links) = (recipe.copy.unwrap_or(self.project.root()), self.folder.join("links"));
        let manifest = manifest
            .strip_prefix(self.project.root())
            .map_or(manifest.clone(), |inner| root.join(inner));
        let mut command =
            cargo.command(if self.program.is_test { "test" } else { "run" }, &manifest);
        command.arg("--release").args(self.program.flags()).args(feature_flags);
        Launch::request(cargo, &mut command, &links)?;
        let originals =
            recipe.wrapper.as_ref().map(|wrapper| wrapper.originals.clone()).unwrap_or_default();
        recipe.wrapper.map(|wrapper| wrapper.install(cargo, &mut command, &links)).transpose()?;

        self.progress.step(&format!("Bringing the {} build up to date", recipe.name));
        let target = self.folder.join(recipe.target);
        let run = |command| Build::run(command, root, &target, &self.progress);
        let build = match recipe.copy {
            Some(_) => run(&mut command)?,
            None => lock.while_in_place(cargo, || run(command.arg("--locked")))?,
        };
        if !build.succeeded {
            return Ok(Err(build));
        }
        let launch = Launch::read(cargo, &build.other_lines, &links)?;
        let mut launch =
            launch.with_context(|| format!("the target {} is not a program", self.program.name))?;
        for (_, path) in launch
            .environment
            .iter_mut()
            .filter(|(name, _)| MANIFEST_VARIABLES.iter().any(|known| name == known))
        {
            *path = to_original(&originals, path.as_ref()).into();
        }
        launch.folder = if self.program.is_test {
            to_original(&originals, &launch.folder)
        } else {
            std::env::current_dir()?
        };
        let packages = build.artifacts.iter().filter_map(|artifact| {
            Some((
                artifact.manifest_path.parent()?.into(),
                artifact.package_id.repr.starts_with("path+"),
            ))
        });
        Ok(Ok(Compiled { launch, target, packages: packages.collect() }))
    }
}
