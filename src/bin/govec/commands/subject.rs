//! What `compare` and `profile` share: swapping a project into a cache, building it and running it.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Error, Result, anyhow, bail};

use crate::experiment::{Run, Runner};
use crate::project::target::{Program, Selection};
use crate::project::{Build, Options, Project, line_tables};
use crate::swapped::{Cache, Check, ProjectCopy, SUPPORT, Summary, copy_if_changed};
use crate::terminal::progress::Progress;

/// Which program of which project, and its arguments.
#[derive(clap::Args)]
pub struct Subject {
    #[command(flatten)]
    pub options: Options,
    #[command(flatten)]
    selection: Selection,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

/// A build of the program.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Variant {
    Untouched,
    Swapped,
    Counting,
    Profiling,
}

pub struct Experiment<'a> {
    subject: &'a Subject,
    project: &'a Project,
    pub program: Program,
    pub progress: Progress,
    cache: Cache,
}

impl<'a> Experiment<'a> {
    pub fn new(subject: &'a Subject, project: &'a Project) -> Result<Self> {
        let program = subject.selection.find(project)?;
        let cache = Cache::open(project.workspace.target_directory.as_ref())?;
        Ok(Self { subject, project, program, progress: Progress::new(), cache })
    }

    pub fn runner(&self) -> Runner<'_> {
        Runner::new(&self.program, &self.subject.arguments)
    }

    /// Building the original itself could write a lock file into it.
    pub fn untouched(&self) -> Result<ProjectCopy<'a>> {
        let mut copy = ProjectCopy::plan(self.project, &self.cache.folder.join("untouched"));
        self.cache.refresh(&mut copy, "", |_| Ok(()))?;
        Ok(copy)
    }

    pub fn swapped(&self) -> Result<(ProjectCopy<'a>, Summary)> {
        let options = &self.subject.options;
        let mut copy = ProjectCopy::plan(self.project, &self.cache.folder.join("swapped"));
        // Cargo builds a package's binaries for its integration tests.
        let scope: &[_] = match (&*self.program.flag, self.program.is_test) {
            ("--lib", _) => &["--lib", "--profile=test"],
            (flag, true) => &[flag, "--bins", "--release"],
            (flag, false) => &[flag, "--release"],
        };
        let check = Check {
            manifest: self.program.manifest.clone(),
            workspace: self.project.workspace.workspace_root.clone().into(),
            flags: scope.iter().map(|&flag| flag.into()).chain(options.feature_flags()).collect(),
        };
        let settings = format!(
            "{:?}",
            (
                &options.dependencies,
                options.allocator,
                &self.program,
                &check.flags,
                env::var_os("RUSTFLAGS")
            )
        );
        let summary: Summary = self.cache.refresh(&mut copy, &settings, |copy| {
            self.progress.step("Checking the untouched project");
            let target = self.target_folder(Variant::Swapped);
            let before = copy.check(&check, &target, &self.progress)?;
            if !before.succeeded {
                bail!(before.failure("the project", &self.progress));
            }
            copy.swap(options, &[(check, before)], &target, &self.progress)
        })?;
        match summary.kept.first() {
            Some(kept) if summary.swapped == 0 => {
                bail!(
                    "the program has no swapped vector: {}:{}: {}",
                    kept.file,
                    kept.line,
                    kept.reason
                )
            }
            _ => Ok((copy, summary)),
        }
    }

    /// Cargo takes the two copies for one project, and would rebuild each after the other.
    fn target_folder(&self, variant: Variant) -> PathBuf {
        let shared = if variant == Variant::Counting { Variant::Swapped } else { variant };
        self.cache.folder.join(format!("{shared:?}-target").to_lowercase())
    }

    /// Builds in release, and returns the executable.
    pub fn build(&self, copy: &ProjectCopy<'_>, variant: Variant) -> Result<PathBuf> {
        let Program { name, is_test, manifest, flag, kind } = &self.program;
        let word = format!("{variant:?}").to_lowercase();
        let mut cargo = self
            .project
            .cargo
            .command(if *is_test { "test" } else { "build" }, &copy.place(manifest));
        cargo
            .args(is_test.then_some("--no-run"))
            .args(["--release", flag])
            .args(self.subject.options.feature_flags());
        cargo.arg("--target-dir").arg(self.target_folder(variant));
        match variant {
            Variant::Counting => _ = cargo.arg(format!("--features={SUPPORT}/stats")),
            Variant::Profiling => {
                line_tables::configure(cargo.arg(format!("--features={SUPPORT}/profile")))?
            }
            Variant::Untouched | Variant::Swapped => {}
        }
        self.progress.step(&format!("Bringing the {word} build up to date"));
        let build = Build::run(&mut cargo, copy.mirror.root(), &self.progress)?;
        if !build.succeeded {
            let what =
                if variant == Variant::Untouched { "the project" } else { "the swapped copy" };
            bail!(build.failure(what, &self.progress));
        }
        let ours = build
            .artifacts
            .iter()
            .filter(|artifact| artifact.target.name == *name && artifact.target.kind == *kind);
        let built = ours.filter_map(|artifact| artifact.executable.as_ref()).next_back();
        let built = built.with_context(|| format!("the target {name} is not a program"))?;
        // The next build may put another file at that path.
        let kept = self
            .cache
            .folder
            .join("programs")
            .join(word)
            .join(format!("{name}{}", env::consts::EXE_SUFFIX));
        copy_if_changed(built.as_ref(), &kept)?;
        Ok(kept)
    }

    /// Why a run that should have left a report has none.
    pub fn no_report(&self, run: &Run, summary: &Summary) -> Error {
        run.failure(&self.program.name).unwrap_or_else(|| {
            anyhow!(
                "no swapped vector grew in {} ({} sites are swapped). If its vectors are in a dependency, name that with --dependency",
                self.program.name,
                summary.swapped
            )
        })
    }
}
