//! The swapped copy that `compare` and `profile` keep in the project's target folder.

use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail};
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::Xxh3;

use super::copy::Role;
use super::mirror::Entry;
use super::rewrite::{Rewrite, SUPPORT};
use super::{Check, ProjectCopy, Summary};
use crate::experiment::{Builder, Built, Coverage, Sources, Variant};
use crate::project::files::write_if_changed;
use crate::project::stand_in::Wrapper;
use crate::project::{Options, Recipe, Workshop, folder_of};

const ELSEWHERE: &str =
    "--whole-program sees them all, and --dependency NAME swaps one more package";
/// Up to this many sites are mostly a binary's arguments.
const FEW_SITES: usize = 3;

pub struct Swapped<'a> {
    workshop: &'a Workshop<'a>,
    copy: ProjectCopy<'a>,
    /// The outermost folder of the copy, with its original.
    surroundings: (PathBuf, PathBuf),
    rewrite: Rewrite,
    is_swapped: bool,
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

impl<'a> Swapped<'a> {
    /// Reads the sources, and builds nothing yet.
    pub fn new(workshop: &'a Workshop<'a>, options: &Options) -> Result<Self> {
        let Workshop { project, program, progress, .. } = workshop;
        let names = project.root().components().filter(|part| matches!(part, Component::Normal(_)));
        let folder = workshop.folder.join("copy").join(PathBuf::from_iter(names));
        let mut copy = ProjectCopy::plan(project, options, &folder, Vec::new())?;
        let surroundings = copy.mirror.surroundings(&mut copy.entries);
        let rewrite = copy.read_sources(Some(program));
        let has_others =
            program.package.dependencies.iter().any(|dependency| dependency.path.is_none());
        match rewrite.site_count() {
            0 if !rewrite.converts_calls() => {
                // A mistake in the project would explain it better, and only a build can find that.
                let error = anyhow::anyhow!("the source of {} has no Vec to swap: {ELSEWHERE}", program.name);
                bail!(if has_others { error } else { workshop.blame(error) });
            }
            count @ ..=FEW_SITES if has_others && options.dependencies.is_empty() => progress.show(&format!(
                "warning: {} names Vec only {count} times, so its vectors may be in dependencies: {ELSEWHERE}", program.name
            )),
            _ => {}
        }
        Ok(Self { workshop, copy, surroundings, rewrite, is_swapped: false })
    }

    fn check(&self) -> Check {
        let Workshop { project, program, .. } = self.workshop;
        let flags = [program.check_flags(), project.feature_flags.clone()].concat();
        Check { manifest: project.manifest.clone(), workspace: project.root().into(), flags }
    }

    /// Where the outcome of the rounds is kept for these tokens and settings. Comments are no part of it.
    fn solution_file(&self) -> Result<PathBuf> {
        let (cargo, mut hasher) = (&self.workshop.project.cargo, Xxh3::new());
        (self.check().flags, cargo.rustflags()?, cargo.ask_rustc("-vV")?, &cargo.target)
            .hash(&mut hasher);
        self.rewrite.hash_tokens(&mut hasher);
        // Which watcher is on changes no error.
        let watcher = self.copy.own_folder().join(SUPPORT).join("Cargo.toml");
        for (path, entry) in self.copy.entries.iter().filter(|(path, _)| **path != watcher) {
            if let Entry::Text(text) = entry {
                (path, text).hash(&mut hasher);
            }
        }
        Ok(self.workshop.folder.join("swaps").join(format!("{:x}.json", hasher.finish())))
    }

    /// Runs the rounds. A file that they leave as it was gets its time back.
    fn solve(&mut self, target: &Path) -> Result<()> {
        let state = |path: &Path| {
            Some((path.to_owned(), fs::read(path).ok()?, fs::metadata(path).ok()?.modified().ok()?))
        };
        let (progress, before) =
            (&self.workshop.progress, Vec::from_iter(self.rewrite.paths().filter_map(state)));
        progress.step("Checking the untouched project");
        self.rewrite.start_over()?;
        let check = self.check();
        let untouched = self.copy.check(&check, target, progress)?;
        if !untouched.succeeded {
            bail!(self.workshop.blame(ProjectCopy::failure(&untouched)));
        }
        self.copy.swap(&mut self.rewrite, &[(check, untouched)], target, progress)?;
        for (path, _, time) in before
            .into_iter()
            .filter(|(path, text, _)| fs::read(path).is_ok_and(|now| now == *text))
        {
            File::options().write(true).open(path)?.set_modified(time)?;
        }
        write_if_changed(&self.solution_file()?, &serde_json::to_vec(&self.rewrite.solution())?)
    }

    fn originals(&self) -> Vec<(PathBuf, PathBuf)> {
        [&self.surroundings].into_iter().chain(&self.copy.mirror.folders).cloned().collect()
    }
}

impl Builder for Swapped<'_> {
    fn build(&mut self, variant: Variant) -> Result<Built> {
        let Workshop { project, folder, .. } = self.workshop;
        let (watcher, target) = match variant {
            Variant::Timed => (None, "swapped"),
            Variant::Counting => (Some("stats"), "swapped"),
            Variant::Profiling => (Some("recorder"), "swapped-profiling"),
        };
        let stamps = folder.join("copy.json");
        let written =
            self.copy.write_for(&self.rewrite, watcher, &read_json(&stamps).unwrap_or_default())?;
        write_if_changed(&stamps, &serde_json::to_vec(&written)?)?;

        let mut is_remembered = false;
        if !std::mem::replace(&mut self.is_swapped, true) {
            match read_json(&self.solution_file()?) {
                Some(solution) => is_remembered = self.rewrite.apply(solution).map(|()| true)?,
                None => self.solve(&folder.join("checks"))?,
            }
        }
        let compiled = loop {
            if let Summary { swapped: 0, kept, .. } = self.copy.summary(&self.rewrite)
                && let Some(kept) = kept.first()
            {
                bail!(
                    "the program has no swapped vector; --whole-program needs no swap\n\n{}:{}: {}",
                    kept.file,
                    kept.line,
                    kept.reason
                );
            }
            let mut wrapper = Wrapper::default();
            wrapper.originals = self.originals();
            let wrapper = if variant == Variant::Profiling {
                wrapper.keeping_lines(&project.cargo)?
            } else {
                wrapper
            };
            let recipe = Recipe {
                name: variant.name(),
                target,
                copy: Some(self.copy.mirror.root()),
                wrapper: Some(wrapper),
            };
            match self.workshop.build(recipe)? {
                Ok(compiled) => break compiled,
                // Something that the solution's name does not cover has changed, such as generated code.
                Err(_) if std::mem::take(&mut is_remembered) => {
                    self.solve(&folder.join("checks"))?
                }
                Err(build) => bail!(self.workshop.blame(ProjectCopy::failure(&build))),
            }
        };
        let named = self.copy.packages.iter().filter(|(_, role)| *role == Role::Named);
        let sources = Sources {
            workspace: project.root().into(),
            originals: self.originals(),
            added: ["govec", "vendor", SUPPORT]
                .map(|name| self.copy.own_folder().join(name))
                .into(),
            std: None,
            named: named.map(|(package, _)| folder_of(package).into()).collect(),
        };
        Ok(Built { compiled, sources })
    }

    fn coverage(&self) -> Coverage {
        let summary = self.copy.summary(&self.rewrite);
        let Summary { sites, swapped, unsafe_code, changed_meaning, .. } = &summary;
        let mut notes = Vec::from_iter(changed_meaning.iter().map(|line| {
            format!(
                "The swap may change what {}:{} does: it {}.",
                line.file, line.line, line.reason
            )
        }));
        if swapped < sites || !unsafe_code.is_empty() {
            notes.push(format!(
                "{} sites stay on std's Vec, and {} lines of unsafe code depend on vectors: `govec compare --format json` lists them.",
                sites - swapped, unsafe_code.len()
            ));
        }
        notes.push("The swap sees only the Vecs that the project names, not String, VecDeque, std or dependencies: --whole-program sees those.".into());
        Coverage {
            builder: "swap",
            headline: format!("{swapped} of {sites} sites swapped"),
            silence: format!(
                "no swapped vector grew in {}. If its vectors are elsewhere, {ELSEWHERE}",
                self.workshop.program.name
            ),
            notes,
            details: serde_json::to_value(&summary).ok(),
        }
    }
}
