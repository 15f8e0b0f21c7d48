//! What `compare` and `profile` share: which program, how it is built, and how it is run.

use anyhow::Result;

use crate::experiment::{Builder, BuilderKind, Conditions, Variant};
use crate::project::{
    BuildDir, GOVEC, Options, Policy, PolicyPackage, Project, ProjectFails, Selection,
};
use crate::swapped::Swapped;
use crate::terminal::interrupt;
use crate::terminal::output::cause_of;
use crate::whole_program::{Toolchain, WholeProgram};

#[derive(clap::Args)]
pub struct Subject {
    /// Build the project on a patched std, in which every Vec, String and VecDeque grows by the
    /// policy, in dependencies too. Needs the component rust-src [default: wherever it works]
    #[arg(long, conflicts_with = "swap")]
    whole_program: bool,
    /// Build a copy of the project in which Vec is GoVec. Only the Vecs that the project's source
    /// names grow by the policy
    #[arg(long)]
    swap: bool,
    #[command(flatten)]
    pub options: Options,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    pub conditions: Conditions,
}

impl Subject {
    /// The builder that the flags ask for. `None` leaves the choice to [`Self::with_builder`].
    pub fn builder(&self) -> Option<BuilderKind> {
        if self.whole_program {
            Some(BuilderKind::WholeProgram)
        } else {
            (self.swap || self.options.allocator.is_some()).then_some(BuilderKind::Swap)
        }
    }

    /// Opens the project, and calls `experiment` with the builder of this `kind`.
    ///
    /// Without a `kind`, it tries to build the whole program as the variant `first`, which is the
    /// variant that the experiment will ask for first. If that fails, it warns and uses the swap.
    pub fn with_builder<R>(
        &self,
        kind: Option<BuilderKind>,
        first: Variant,
        policies: &[Policy],
        experiment: impl FnOnce(&BuildDir<'_>, &mut dyn Builder) -> Result<R>,
    ) -> Result<R> {
        interrupt::listen()?;
        let project = Project::open(&self.options)?;
        let program = self.selection.find(&project)?;
        let may_patch = kind != Some(BuilderKind::Swap);
        let (tree, toolchain) = interrupt::both(
            || project.resolve(&program.tree_flags()),
            || may_patch.then(|| Toolchain::find(&project.settings)),
        );
        let has_govec = tree?.leads_from(&program.package.name, GOVEC);
        // A mistake in these names must be reported as such, and not as a reason to use the swap.
        let named = project.named_dependencies(&self.options)?;
        let has_files = policies.iter().any(|policy| policy.file().is_some());
        let package = has_files.then(|| PolicyPackage::new(&project, policies)).transpose()?;
        let is_timed_benchmark = program.target.is_bench() && first != Variant::Profiling;
        let profile =
            self.options.profile().unwrap_or(if is_timed_benchmark { "bench" } else { "release" });
        let build_dir = BuildDir::new(&project, program, profile, package, has_govec);
        let whole_program =
            toolchain.map(|found| WholeProgram::new(&build_dir, &self.options, &named, found));
        let fallback = match whole_program {
            None => None,
            Some(whole) if kind.is_some() => return experiment(&build_dir, &mut whole?),
            Some(whole) => match whole.and_then(|whole| whole.prebuild(first)) {
                Ok(mut whole) => return experiment(&build_dir, &mut whole),
                Err(error) if error.is::<ProjectFails>() => return Err(error),
                Err(error) => {
                    interrupt::check()?;
                    let cause = cause_of(&error);
                    project.progress.show(&format!("warning: using the swap, because {cause}"));
                    Some(cause)
                }
            },
        };
        experiment(&build_dir, &mut Swapped::new(&build_dir, &self.options, named, fallback)?)
    }
}
