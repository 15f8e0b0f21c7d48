//! The other builder: the untouched project, on a std whose own growth asks the policy.

mod patch;
mod source_file;
mod sysroot;

use std::path::PathBuf;

use anyhow::{Result, ensure};

use self::sysroot::Toolchain;
use crate::experiment::{Builder, BuilderKind, Built, Coverage, Sources, Variant};
use crate::project::stand_in::Wrapper;
use crate::project::{Allocator, Options, Recipe, Workshop, folder_of};

/// The one that this is tested on.
const TARGET: &str = "x86_64-unknown-linux-gnu";

pub struct WholeProgram<'a> {
    workshop: &'a Workshop<'a>,
    toolchain: Toolchain,
    named: Vec<PathBuf>,
}

impl<'a> WholeProgram<'a> {
    /// Refuses what cannot work, and builds nothing yet.
    pub fn new(workshop: &'a Workshop<'a>, options: &Options) -> Result<Self> {
        let settings = &workshop.project.settings;
        ensure!(
            options.allocator.unwrap_or_default() == Allocator::Global,
            "--allocator does not go with --whole-program: std's vectors and boxes share the global allocator"
        );
        let target =
            [&*settings.host, &settings.target].into_iter().find(|target| *target != TARGET);
        ensure!(
            target.is_none(),
            "--whole-program works only on and for {TARGET}, not {}",
            target.unwrap_or_default()
        );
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
        let toolchain = Toolchain::find(settings)?;
        let named = workshop
            .project
            .named_dependencies(options)?
            .iter()
            .map(|package| folder_of(package).into())
            .collect();
        Ok(Self { workshop, toolchain, named })
    }
}

impl Builder for WholeProgram<'_> {
    fn build(&mut self, variant: Variant) -> Result<Built> {
        let project = self.workshop.project;
        // The counters need each block's greatest length, which only the recorder keeps.
        let kind =
            if variant == Variant::Timed { patch::Kind::Timed } else { patch::Kind::Watched };
        let std = self.toolchain.prepare(kind, self.workshop)?;
        let mut wrapper = Wrapper::default();
        wrapper.sysroot = Some(std.sysroot);
        let wrapper = if kind == patch::Kind::Watched {
            wrapper.keeping_lines(&project.settings)?
        } else {
            wrapper
        };
        // Cargo does not notice that a sysroot has changed.
        let target = format!("whole-{}-{}", kind.name(), self.toolchain.key);
        let recipe = Recipe {
            name: variant.name(),
            target: project.folder.join(target),
            copy: None,
            wrapper: Some(wrapper),
        };
        let failed = |build: crate::project::Build| {
            self.workshop.blame(build.failure("the project does not build on the patched std"))
        };
        let mut compiled = self.workshop.build(recipe)?.map_err(failed)?;
        compiled
            .launch
            .environment
            .push((govec::stats::RUNTIME_VARIABLE.into(), std.runtime.into()));
        let sources = Sources {
            workspace: project.root().into(),
            originals: Vec::new(),
            added: std.added,
            std: Some(std.library),
            named: self.named.clone(),
        };
        Ok(Built { compiled, sources })
    }

    fn coverage(&self) -> Coverage {
        Coverage {
            builder: BuilderKind::WholeProgram,
            fallback: None,
            headline: "the whole program".into(),
            notes: vec!["Every Vec, String, VecDeque and BinaryHeap is seen. What is not a vector of std's is unseen: HashMap, BTreeMap, Box, Rc, SmallVec.".into()],
            silence: format!("no vector grew in {}", self.workshop.program.name),
            details: None,
        }
    }
}
