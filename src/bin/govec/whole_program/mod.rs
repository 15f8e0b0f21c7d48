//! The builder for `--whole-program`. It builds the untouched project against a patched std, whose
//! vectors ask the policy how far to grow.

mod cache;
mod patch;
mod probe;
mod sysroot;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use cargo_metadata::Package;

use self::patch::Tier;
pub use self::sysroot::Toolchain;
use self::sysroot::{Fit, TARGET, TIMED, WATCHED};
use crate::experiment::{Builder, BuilderKind, Built, Coverage, Sight, Sources, Variant};
use crate::project::stand_in::Wrapper;
use crate::project::{Allocator, Build, BuildDir, Options, Recipe, folder_of};
use crate::terminal::note::Note;

/// Builds the user's project on a patched std.
pub struct WholeProgram<'a> {
    build_dir: &'a BuildDir<'a>,
    toolchain: Toolchain,
    /// The folders of the packages that `--dependency` names.
    named: Vec<PathBuf>,
    /// How much of the patch works in the watched std. `None` until that std is built.
    fit: Option<Fit>,
    /// The result of [`Self::prebuild`], until the next build is asked for.
    prebuilt: Option<(Variant, Built)>,
}

impl<'a> WholeProgram<'a> {
    /// Creates the builder, without building anything yet. Fails if the project's settings or
    /// toolchain rule this builder out. `named` are the packages that `--dependency` names.
    /// `toolchain` is the result of [`Toolchain::find`], whose error counts after those of the settings.
    pub fn new(
        build_dir: &'a BuildDir<'a>,
        options: &Options,
        named: &[Package],
        toolchain: Result<Toolchain>,
    ) -> Result<Self> {
        let settings = &build_dir.project.settings;
        ensure!(
            options.allocator.unwrap_or_default() == Allocator::Global,
            "--allocator does not go with --whole-program: std's vectors and boxes share the global allocator"
        );
        for target in [&settings.host, &settings.target] {
            ensure!(
                target == TARGET,
                "--whole-program works only on and for {TARGET}, not {target}"
            );
        }
        for flag in &settings.rustflags {
            ensure!(
                !flag.contains("+crt-static"),
                "--whole-program does not go with +crt-static: its policy is in a shared library"
            );
            ensure!(
                !flag.starts_with("--sysroot"),
                "--whole-program does not go with a --sysroot of the project's own"
            );
        }
        let toolchain = toolchain?;
        let named = named.iter().map(|package| folder_of(package).into()).collect();
        Ok(Self { build_dir, toolchain, named, fit: None, prebuilt: None })
    }

    /// Builds `variant` now, to learn whether this builder works for the project. If the next call
    /// of [`Builder::build`] asks for the same variant, it gets this build without running Cargo.
    pub fn prebuild(mut self, variant: Variant) -> Result<Self> {
        self.prebuilt = Some((variant, self.build(variant)?));
        Ok(self)
    }
}

impl Builder for WholeProgram<'_> {
    fn build(&mut self, variant: Variant) -> Result<Built> {
        if let Some((_, built)) = self.prebuilt.take().filter(|(ready, _)| *ready == variant) {
            return Ok(built);
        }
        let project = self.build_dir.project;
        let is_watched = variant != Variant::Timed;
        let kind = if is_watched { WATCHED } else { TIMED };
        let std = self.toolchain.prepare(&kind, self.build_dir)?;
        let line_flags = is_watched.then(|| self.fit.insert(std.fit).line_flags.clone());
        let wrapper = Wrapper { sysroot: Some(std.sysroot), line_flags, ..Wrapper::default() };
        let key = wrapper.key(project, &std.digest);
        let target = project.folder.join(format!("whole-{}-{key}", kind.name));
        let recipe = Recipe { name: variant.name(), target, copy: None, wrapper: Some(wrapper) };
        let failed = |build: Build| {
            self.build_dir.blame(build.failure("the project does not build on the patched std"))
        };
        let mut compiled = self.build_dir.build(recipe)?.map_err(failed)?;
        let runtime = (govec::stats::RUNTIME_VARIABLE.into(), std.runtime.into());
        compiled.launch.environment.push(runtime);
        let sources = Sources {
            workspace: project.root().into(),
            originals: Vec::new(),
            added: std.added,
            named: self.named.clone(),
        };
        Ok(Built { compiled, sources, events_variable: govec::profile::STD_VARIABLE })
    }

    fn coverage(&self) -> Coverage {
        let tier = self.fit.as_ref().map_or(Tier::Lengths, |fit| fit.tier);
        let lowers_level = self.fit.as_ref().is_some_and(|fit| fit.line_flags.lowers_level);
        let misfit =
            self.fit.iter().flat_map(|fit| &fit.obstacle).map(|obstacle| Note::PatchMisfit {
                sees_growths: tier >= Tier::Growths,
                toolchain: self.toolchain.name.clone(),
                obstacle: obstacle.clone(),
            });
        Coverage {
            builder: BuilderKind::WholeProgram,
            sight: Sight {
                heap: true,
                growths: tier >= Tier::Growths,
                lengths: tier >= Tier::Lengths,
                misses_govecs: self.build_dir.has_govec,
            },
            fallback: None,
            headline: "the whole program".into(),
            build: match lowers_level {
                true => "a watched build at opt-level 1".into(),
                false => format!("a watched {} build", self.build_dir.profile),
            },
            notes: misfit
                .chain(lowers_level.then_some(Note::LowerOptLevel))
                .chain(self.build_dir.has_govec.then_some(Note::OwnGovecsAreBlocks))
                .chain([Note::WholeProgramScope])
                .collect(),
            silence: format!(
                "{} reported no allocation. Either it makes none, or its runner does not let it open govec's files",
                self.build_dir.program.name
            ),
            details: None,
        }
    }
}
