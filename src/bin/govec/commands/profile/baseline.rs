//! Reads an earlier JSON report as a baseline, and checks that the current run can be compared with
//! it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use govec::display::printable;
use govec::policy::Era;
use govec::profile::{LineCost, Site};
use serde::Deserialize;

use super::setup::Setup;
use super::work::{Done, Work};
use crate::experiment::BuilderKind;
use crate::project::policies::PolicyFile;
use crate::project::{BuildDir, Policy};
use crate::terminal::arguments::is_rust_file;
use crate::terminal::note::Note;

/// The version of the JSON report's format. Users keep reports as baselines, so older versions must
/// stay readable. A report without the key `version` has version 1.
pub const FORMAT_VERSION: u64 = 3;

/// The keys of an earlier JSON report that a comparison needs. A key that an older format lacks is
/// an `Option`.
#[derive(Deserialize)]
pub struct Baseline {
    #[serde(skip)]
    path: PathBuf,
    pub growths: u64,
    pub go_copied_bytes: u64,
    pub sites: Vec<Site>,
    // The following keys exist from format version 2 on.
    version: Option<u64>,
    pub calls: Option<u64>,
    pub peak_bytes: Option<u64>,
    policy: Option<String>,
    builder: Option<BuilderKind>,
    program: Option<String>,
    policy_digest: Option<String>,
    // The following keys exist from format version 3 on. The heap's totals are null if the baseline
    // was made with the swap.
    pub heap_calls: Option<u64>,
    pub heap_peak_bytes: Option<u64>,
    pub lines: Option<Vec<LineCost>>,
    target: Option<String>,
    target_triple: Option<String>,
    is_complete: Option<bool>,
    // The first files of format version 3 lack the following keys.
    setup: Option<Setup>,
    work: Option<Work>,
}

impl Baseline {
    /// Reads the baseline at `path`, and returns it with the policy that the current run must use.
    ///
    /// `policy` and `builder` are what the user's flags ask for. A baseline that was made under
    /// another policy or builder is refused, and so is one that is damaged, is of an incomplete
    /// run, or has a newer format.
    pub fn read(
        path: &Path,
        policy: Option<Policy>,
        builder: Option<BuilderKind>,
    ) -> Result<(Self, Policy)> {
        let name = path.display();
        let bytes = fs::read(path).with_context(|| format!("cannot read the baseline {name}"))?;
        let damaged =
            || format!("the baseline {name} is not a whole JSON report of `govec profile`");
        let json: serde_json::Value =
            serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).with_context(damaged)?;
        if let Some(version) = json["version"].as_u64().filter(|&version| version > FORMAT_VERSION)
        {
            bail!(
                "the baseline {name} has the format version {version}, and this govec reads up to {FORMAT_VERSION}"
            );
        }
        let baseline = Self { path: path.into(), ..Self::deserialize(json).with_context(damaged)? };
        ensure!(baseline.has_all_keys(), "{}: one of its keys is missing", damaged());
        ensure!(
            baseline.is_complete != Some(false),
            "the baseline {name} is of a run that failed or was cut short, so record it again"
        );
        ensure!(
            !baseline.work.as_ref().is_some_and(Work::has_run_no_test),
            "the baseline {name} is of a run in which no test ran, so check the filter and record it again"
        );
        ensure!(
            builder.is_none_or(|builder| builder == baseline.builder()),
            "the baseline {name} is from another builder: it was made with {}",
            baseline.builder().flag()
        );
        let stored = match (&baseline.policy, &policy) {
            // Format version 1 does not name its policy. The default was Go 1.22's when it was
            // written.
            (None, _) => policy.clone().unwrap_or(Policy::Named(Era::Go1_22.into())),
            // The stored path may be relative to another folder, so the path from `--policy` is
            // used.
            (Some(stored), Some(Policy::File(file))) if file.may_be(stored) => {
                Policy::File(file.clone())
            }
            (Some(stored), _) if is_rust_file(stored) => {
                let file = PolicyFile::read(stored).with_context(|| {
                    format!("the baseline {name} was made under the policy {stored}, so give that file's path to --policy")
                })?;
                Policy::File(file.into())
            }
            (Some(stored), _) => {
                Policy::Named(stored.parse().map_err(|error| anyhow!("{}: {error}", damaged()))?)
            }
        };
        let (then, now) = (stored.name(), policy.as_ref().unwrap_or(&stored).name());
        ensure!(
            then == now,
            "the baseline {name} was made under the policy {then}, and this run would be under {now}"
        );
        Ok((baseline, stored))
    }

    /// Whether the file has every figure that its format version should have. Without this check, a
    /// missing figure would silently not be compared.
    fn has_all_keys(&self) -> bool {
        let has_version_2_keys =
            self.calls.and(self.peak_bytes).and(self.builder).is_some() && self.policy.is_some();
        let has_heap = self.heap_calls.and(self.heap_peak_bytes).is_some();
        let has_version_3_keys =
            self.lines.is_some() && (has_heap || self.builder() == BuilderKind::Swap);
        match self.version {
            None => true,
            Some(..=2) => has_version_2_keys,
            Some(_) => has_version_2_keys && has_version_3_keys,
        }
    }

    /// Fails if the current run is of another program or platform than the baseline, or if its command
    /// line asks for other work. Whatever an older baseline does not name is not checked.
    pub fn check_setup(&self, build_dir: &BuildDir<'_>, setup: &Setup) -> Result<()> {
        let name = self.path.display();
        for (stored, now) in [
            (&self.target, &build_dir.program.identity()),
            (&self.program, &build_dir.program.name),
            (&self.target_triple, &build_dir.project.settings.target),
        ] {
            if let Some(stored) = stored.as_deref().filter(|stored| stored != now).map(printable) {
                bail!(
                    "the baseline {name} is of another target: it was made for {stored}, and this run would be for {now}"
                );
            }
        }
        if let Some(difference) = self.setup.as_ref().and_then(|stored| stored.difference(setup)) {
            bail!("the baseline {name} was made {difference}. Use the same, or record it again");
        }
        Ok(())
    }

    /// Fails if the run `now`, of the project in `workspace`, has not done the baseline's work.
    pub fn check_work(&self, now: Done<'_>, workspace: &Path) -> Result<()> {
        ensure!(
            !now.work.has_run_no_test(),
            "no test ran, so the run cannot be set against the baseline. Check the filter after `--`"
        );
        if let Some((work, lines)) = self.work.as_ref().zip(self.lines.as_deref())
            && let Some(shortfall) = now.falls_short_of(Done { work, lines }, workspace)
        {
            bail!("the run did not do the baseline's work: {shortfall}");
        }
        Ok(())
    }

    /// Returns a warning if the policy is a file that has been edited since the baseline was made.
    pub fn note_on(&self, policy: &Policy) -> Option<Note> {
        let file = policy.file().filter(|file| Some(file.digest()) != self.policy_digest)?;
        Some(Note::PolicyFileChanged { file: file.name.clone() })
    }

    /// Returns the builder that the baseline was made with. Format version 1 names none, because
    /// the swap was then the only builder.
    pub fn builder(&self) -> BuilderKind {
        self.builder.unwrap_or(BuilderKind::Swap)
    }
}
