//! What `compare` and `profile` share: which program, how it is built, and how it is run.

use anyhow::{Error, Result, anyhow};

use crate::experiment::{Builder, Conditions, Coverage, Run};
use crate::project::{Options, Project, Selection, Workshop};
use crate::swapped::Swapped;
use crate::terminal::interrupt;
use crate::whole_program::WholeProgram;

#[derive(clap::Args)]
pub struct Subject {
    /// Rewrite nothing, and have std itself grow by the policy: every Vec, String and VecDeque, in
    /// dependencies too. It needs the component rust-src
    #[arg(long)]
    pub whole_program: bool,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    pub conditions: Conditions,
}

impl Subject {
    /// Calls `experiment` with the builder that the flags ask for.
    pub fn with_builder<R>(
        &self,
        experiment: impl FnOnce(&Workshop<'_>, &mut dyn Builder) -> Result<R>,
    ) -> Result<R> {
        interrupt::listen()?;
        let project = Project::find(&self.options)?;
        let workshop = Workshop::open(&project, self.selection.find(&project)?)?;
        if self.whole_program {
            experiment(&workshop, &mut WholeProgram::new(&workshop, &self.options)?)
        } else {
            experiment(&workshop, &mut Swapped::new(&workshop, &self.options)?)
        }
    }
}

/// Why a run that should have left a report has none.
pub fn no_report(run: &Run, name: &str, coverage: &Coverage) -> Error {
    let interrupted = interrupt::check().err().map(Error::from);
    interrupted.or_else(|| run.failure(name)).unwrap_or_else(|| anyhow!("{}", coverage.silence))
}
