//! The swapped copy that `compare` and `profile` keep in the project's target folder.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use cargo_metadata::Package;
use govec::display::counted;
use serde::de::DeserializeOwned;

use super::copy::Membership;
use super::rewrite::{Remark, Rewrite, SUPPORT};
use super::sync::Entry;
use super::{Check, LeftOut, ProjectCopy, Summary};
use crate::experiment::{Builder, BuilderKind, Built, Coverage, Sight, Sources, Variant};
use crate::project::files::{key_of, private_folder, set_modified, write_if_changed};
use crate::project::library::{EVENTS_VARIABLE, POLICIES};
use crate::project::stand_in::LineFlags;
use crate::project::{BuildDir, Copied, Options, Project, Recipe, folder_of};
use crate::terminal::note::Note;

/// The advice for a program whose vectors the swap does not reach.
const HOW_TO_SEE_MORE: &str =
    "--whole-program sees every vector, and --dependency NAME swaps one more package";

/// The builder that measures a program by building a swapped copy of its project.
pub struct Swapped<'a> {
    build_dir: &'a BuildDir<'a>,
    copy: ProjectCopy<'a>,
    rewrite: Rewrite,
    /// Whether an earlier `build` has already rewritten the copy's source.
    is_swapped: bool,
    /// Why the command could not use `--whole-program`. `None` if the user asked for the swap.
    fallback: Option<String>,
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

impl<'a> Swapped<'a> {
    /// Plans the copy and reads its sources, without writing or building the copy yet.
    pub fn new(
        build_dir: &'a BuildDir<'a>,
        options: &Options,
        named: Vec<Package>,
        fallback: Option<String>,
    ) -> Result<Self> {
        let BuildDir { project, program, policies, .. } = build_dir;
        let base = project.folder.join("mirror");
        let copy =
            ProjectCopy::plan(project, options, named, &base, Vec::new(), policies.as_ref())?;
        let rewrite = copy.read_sources(Some(program));
        if rewrite.is_empty() {
            let name = &program.name;
            let own =
                if build_dir.has_govec { ". GOVEC_PROFILE reports on its own GoVecs" } else { "" };
            let error = anyhow!("the source of {name} has no Vec to swap: {HOW_TO_SEE_MORE}{own}");
            // Without dependencies to hold the vectors, the likelier cause is a project that does
            // not compile. `blame` builds the project to find out.
            let has_dependencies =
                program.package.dependencies.iter().any(|one| one.path.is_none());
            bail!(if has_dependencies { error } else { build_dir.blame(error) });
        }
        Ok(Self { build_dir, copy, rewrite, is_swapped: false, fallback })
    }

    /// The Cargo call that must pass after the swap. It covers only the program to be measured.
    fn check(&self) -> Check<'a> {
        let BuildDir { project, program, .. } = self.build_dir;
        let (subcommand, flags) = program.check_call();
        Check {
            subcommand,
            manifest: project.manifest.clone(),
            workspace: project.root().into(),
            flags: [flags, self.build_dir.shared_flags()].concat(),
            profile: self.build_dir.profile,
            is_wrapped: true,
        }
    }

    /// The file that caches which sites to keep and which conversions to insert.
    ///
    /// Its name is a hash of the compiler, the flags, the source's tokens and the files that the
    /// command writes. So a change to comments or layout still finds the cached solution.
    fn solution_file(&self) -> Result<PathBuf> {
        let Project { settings, folder, .. } = self.build_dir.project;
        let compiler = (settings.ask_rustc("-vV")?, &settings.target, &settings.rustflags);
        // The support package's manifest differs between builds only in its default feature.
        // Neither that feature nor the policies can change a compile error, so they stay out of the
        // hash.
        let own = self.copy.govec_dir();
        let (manifest, policies) = (own.join(SUPPORT).join("Cargo.toml"), own.join(POLICIES));
        let matters = |path: &Path| path != manifest && !path.starts_with(&policies);
        let entries = self.copy.contents.entries.iter().filter(|(path, _)| matters(path));
        let texts = Vec::from_iter(entries.filter_map(|(path, entry)| match entry {
            Entry::Text(text) | Entry::Edited(_, text) => Some((path, text)),
            _ => None,
        }));
        let key = key_of((compiler, self.check().flags, self.rewrite.fingerprint(), texts));
        Ok(folder.join("swaps").join(key + ".json"))
    }

    /// Works out the swap with the compiler's help, and caches the solution.
    ///
    /// That rewrites files several times. A file that ends up with its earlier text gets its
    /// earlier modification time back, so that Cargo does not rebuild it.
    fn solve(&mut self) -> Result<()> {
        let state = |path: &Path| {
            Some((path.to_owned(), fs::read(path).ok()?, fs::metadata(path).ok()?.modified().ok()?))
        };
        let before = Vec::from_iter(self.rewrite.texts().filter_map(|(path, _)| state(path)));
        self.build_dir.project.progress.step("Checking the untouched project");
        self.rewrite.start_over()?;
        let check = self.check();
        let untouched = self.copy.check(&check)?;
        if !untouched.succeeded {
            bail!(self.build_dir.blame(self.copy.failure(&untouched)));
        }
        self.copy.swap(&mut self.rewrite, &[(check, untouched)])?;
        for (path, text, time) in before {
            if fs::read(&path).is_ok_and(|now| now == text) {
                set_modified(&path, time)?;
            }
        }
        // A solution's reasons quote the source.
        let file = self.solution_file()?;
        private_folder(file.parent().expect("it is a file"))?;
        write_if_changed(&file, &serde_json::to_vec(&self.rewrite.solution())?)
    }
}

impl Builder for Swapped<'_> {
    fn build(&mut self, variant: Variant) -> Result<Built> {
        let project = self.build_dir.project;
        let feature = (variant != Variant::Timed).then_some("internal-events");
        let stamps = project.folder.join("mirror.json");
        let written =
            self.copy.write_for(&self.rewrite, feature, &read_json(&stamps).unwrap_or_default())?;
        // The stamps name every file of the project. Only its owner can read a temporary file.
        let mut private = tempfile::NamedTempFile::new_in(&project.folder)?;
        private.write_all(&serde_json::to_vec(&written)?)?;
        private.persist(&stamps)?;

        let mut is_cached = false;
        if !std::mem::replace(&mut self.is_swapped, true) {
            match read_json(&self.solution_file()?) {
                Some(solution) => {
                    self.rewrite.apply(solution)?;
                    is_cached = true;
                }
                None => self.solve()?,
            }
        }
        let compiled = loop {
            if let Summary { swapped: 0, kept, .. } = self.copy.summary(&self.rewrite)
                && let Some(Remark { file, line, reason }) = kept.first()
            {
                let file = file.display();
                bail!(
                    "the program has no swapped vector; --whole-program needs no swap\n\n{file}:{line}: {reason}"
                );
            }
            let (mut wrapper, mut target) = (self.copy.wrapper(), self.copy.target());
            if variant == Variant::Profiling {
                wrapper.line_flags = Some(LineFlags::of(&project.settings)?);
                target.push(format!("profiling-{}", wrapper.key(project, "")));
            }
            let cargo = self.copy.cargo(project.root())?;
            let copy = Some(Copied { cargo, folders: &self.copy.mirror.folders });
            let recipe = Recipe { name: variant.name(), target, copy, wrapper: Some(wrapper) };
            match self.build_dir.build(recipe)? {
                Ok(compiled) => break compiled,
                // The cached solution is stale: something that its hash does not cover has changed,
                // such as generated code. Solve once more before reporting a failure.
                Err(_) if std::mem::take(&mut is_cached) => self.solve()?,
                Err(build) => bail!(self.build_dir.blame(self.copy.failure(&build))),
            }
        };
        let named = self.copy.packages.iter().filter(|(_, role)| *role == Membership::Named);
        let sources = Sources {
            workspace: project.root().into(),
            originals: self.copy.mirror.folders.clone(),
            added: self.copy.added_folders().into(),
            named: named.map(|(package, _)| folder_of(package).into()).collect(),
        };
        Ok(Built { compiled, sources, events_variable: EVENTS_VARIABLE })
    }

    fn coverage(&self) -> Coverage {
        let summary = self.copy.summary(&self.rewrite);
        let Summary { sites, swapped, left_out, .. } = &summary;
        let mut notes =
            Vec::from_iter((swapped < sites).then(|| Note::SitesNotSwapped(sites - swapped)));
        notes.extend(left_out.iter().map(|LeftOut { file, reason }| Note::FileLeftOut {
            file: file.clone(),
            reason: reason.clone(),
        }));
        notes.extend(self.build_dir.has_govec.then_some(Note::OwnGovecsNotCounted));
        notes.extend(self.fallback.is_none().then_some(Note::SwapScope));
        Coverage {
            fallback: self.fallback.clone().map(|cause| Note::SwapAsFallback { cause }),
            builder: BuilderKind::Swap,
            sight: Sight { heap: false, growths: true, lengths: true, misses_govecs: false },
            build: "a swapped copy".into(),
            headline: format!("{swapped} of {} swapped", counted(*sites, "site")),
            silence: format!(
                "no swapped vector grew in {} before it ended. If its vectors are elsewhere, {HOW_TO_SEE_MORE}",
                self.build_dir.program.name
            ),
            notes,
            details: serde_json::to_value(&summary).ok(),
        }
    }
}
