//! Turns one run of the profiling build into a report, and adds what only the command knows: the
//! CPU time, the policy's name, and how the run ended.

use anyhow::{Error, Result, anyhow, ensure};
use govec::policy::Named;
use govec::profile::{Recording, Report, has_line_tables};

use super::work::{Done, Work};
use crate::experiment::{Built, Coverage, Run};
use crate::project::Policy;
use crate::terminal::interrupt;
use crate::terminal::note::{Note, applicable};

/// The result of one run of the profiling build.
pub struct Profiled {
    pub report: Report,
    pub work: Work,
    /// The error that the command must end with after it has printed the report. It is set if the
    /// program failed or the user interrupted the command.
    pub failure: Option<Error>,
    /// Whether the program succeeded, and all of its run was recorded.
    pub is_complete: bool,
}

impl Profiled {
    /// Makes the report of `run`, or fails if the run recorded nothing to report. `name` is the
    /// program's name, for use in messages.
    pub fn of(
        run: Run,
        work: Work,
        built: &Built,
        policy: &Policy,
        coverage: &Coverage,
        name: &str,
    ) -> Result<Self> {
        let has_figures =
            |recording: &&Recording| coverage.sight.heap || recording.counters.growths != 0;
        let Some(recording) = run.recording.as_ref().filter(has_figures) else {
            interrupt::check()?;
            return Err(run.failure(name).unwrap_or_else(|| anyhow!("{}", coverage.silence)));
        };
        let mut report = Report::of(recording, &|file| built.locate(file), policy.named());
        // Other systems keep the lines in a separate file.
        let may_be_stripped =
            cfg!(target_os = "linux") && report.lines.iter().all(|row| row.file.is_empty());
        ensure!(
            !may_be_stripped || has_line_tables(&built.compiled.launch.program),
            "the build of {name} has no debug information, so no line can be found: its linker or its compiler's wrapper strips it"
        );
        report.heap_calls = coverage.sight.heap.then_some(recording.heap_calls);
        report.heap_peak_bytes = coverage.sight.heap.then_some(recording.heap_peak_bytes);
        report.build.clone_from(&coverage.build);
        report.cpu_seconds = Some(run.reading.cpu_seconds);
        report.policy = policy.name();

        let failed = run.has_failed().then(|| Note::Failed { status: run.reading.status.clone() });
        let standing = applicable([
            (coverage.sight.heap, Note::FindingsOnlyForOwnLines),
            (true, Note::ChildrenNotCounted),
            (!coverage.sight.heap, Note::SwapCountsDeadVectors),
            (policy.named() != Some(Named::RUST), Note::ShippedRuleDiffers),
        ]);
        let notes = failed.into_iter().chain(run.notes()).chain(coverage.notes.clone());
        report.notes.extend(notes.chain(standing).map(|note| note.to_string()));
        let is_complete = run.has_succeeded() && !recording.has_lost_events;
        let failure = interrupt::check().err().or(run.failure(name));
        Ok(Self { report, work, failure, is_complete })
    }

    pub fn done(&self) -> Done<'_> {
        Done { work: &self.work, lines: &self.report.lines }
    }
}
