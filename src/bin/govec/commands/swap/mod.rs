//! `govec swap`: writes a copy of the project in which `Vec` is `GoVec`, and reports what was
//! swapped.

mod destination;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use govec::display::counted;

use self::destination::Destination;
use crate::project::files::remove;
use crate::project::{Build, Options, Policy, PolicyPackage, Project};
use crate::swapped::{Check, LeftOut, ProjectCopy, Remark, Summary};
use crate::terminal::output::{Outcome, TextOrJson, one_line, to_json};

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to write the copy to. It must be new, be empty, or hold an unchanged earlier copy
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Policy names, or files with an `impl GrowthPolicy` to build into the copy. The first is the copy's default policy [default: 1.22]
    #[arg(long, visible_alias = "go", value_name = "POLICIES", num_args = 1..)]
    policy: Option<Vec<String>>,
    #[command(flatten)]
    options: Options,
    /// The format of the report
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: TextOrJson,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        crate::terminal::interrupt::listen()?;
        let listed = self.policy.as_deref().map(Policy::parse_list).transpose()?;
        let policies = Vec::from_iter(listed.into_iter().flatten().map(|(_, policy)| policy));
        let project = Project::open(&self.options)?;
        let package =
            (!policies.is_empty()).then(|| PolicyPackage::new(&project, &policies)).transpose()?;
        let destination = Destination::claim(&self.out, project.root())?;
        project.progress.step("Checking the untouched project");
        project.resolve(&["--workspace".into(), "--depth=0".into()])?;
        // Work out the swap in a trial copy, so that nothing that build scripts write ends up in
        // `--out`.
        let trial = project.folder.join("trial");
        remove(&trial)?;
        let fuzzers = project.fuzzers();
        let named = project.named_dependencies(&self.options)?;
        let mut copy =
            ProjectCopy::plan(&project, &self.options, named, &trial, fuzzers, package.as_ref())?;
        let mut rewrite = copy.read_sources(None);
        copy.write_for(&rewrite, None, &Default::default())?;
        rewrite.start_over()?;
        let checks = self.checks(&copy)?;
        copy.swap(&mut rewrite, &checks)?;
        let mut summary = copy.summary(&rewrite);
        summary.left_out.extend(copy.lost_configuration(&destination.staging())?);
        copy.export(&rewrite, &destination.staging())?;
        remove(&trial)?;
        destination.finish()?;
        match self.format {
            TextOrJson::Text => Ok(to_text(&summary, &self.out, &policies)),
            TextOrJson::Json => to_json(&summary),
        }
    }

    /// The Cargo calls that the swapped copy must pass, each with its result before the swap.
    ///
    /// The first checks every target with the chosen features. If the project has features and the
    /// user chose none, calls with all features and with no default features follow. The fuzz
    /// targets come last.
    fn checks(&self, copy: &ProjectCopy<'_>) -> Result<Vec<(Check<'_>, Build)>> {
        let Project { manifest, workspace, feature_flags: chosen, .. } = copy.project;
        let profile = self.options.profile().map(|name| format!("--profile={name}"));
        let check = |flags: &[&str], features: &[String]| Check {
            subcommand: "check",
            profile: self.options.profile().unwrap_or("dev"),
            is_wrapped: false,
            manifest: manifest.clone(),
            workspace: workspace.workspace_root.clone().into(),
            flags: flags
                .iter()
                .map(|&flag| flag.into())
                .chain(features.iter().chain(&profile).cloned())
                .collect(),
        };
        let everything = ["--workspace", "--all-targets"];
        let main = check(&everything, chosen);
        let before = copy.check(&main)?;
        // A broken test or example is tolerated, but the default targets must build.
        if !before.succeeded {
            let defaults = check(&[], chosen);
            let plain = copy.check(&defaults)?;
            if !plain.succeeded {
                let own = copy.project.check(&defaults.flags)?;
                bail!(if own.succeeded {
                    copy.failure(&plain)
                } else {
                    own.failure("the project does not build")
                });
            }
        }

        let features = || workspace.packages.iter().flat_map(|package| &package.features);
        let mut others = Vec::new();
        if chosen.is_empty() && features().any(|(name, _)| name != "default") {
            others.push(check(&everything, &["--all-features".into()]));
        }
        if chosen.is_empty() && features().any(|(name, list)| name == "default" && !list.is_empty())
        {
            others.push(check(&["--workspace"], &["--no-default-features".into()]));
        }
        for fuzzer in &copy.fuzzers {
            let workspace = PathBuf::from(&fuzzer.workspace_root);
            others.push(Check {
                manifest: workspace.join("Cargo.toml"),
                workspace,
                flags: vec!["--bins".into()],
                ..check(&[], &[])
            });
        }
        let mut checks = vec![(main, before)];
        for check in others {
            let before = copy.check(&check)?;
            checks.push((check, before));
        }
        Ok(checks)
    }
}

fn to_text(summary: &Summary, folder: &Path, policies: &[Policy]) -> String {
    let sites = counted(summary.sites, "site");
    let mut text = format!("Swapped {} of {sites} into {}\n", summary.swapped, folder.display());
    let remark = |Remark { file, line, reason }: &_| format!("{}:{line}: {reason}", file.display());
    let left_out = |LeftOut { file, reason }: &_| format!("{file}: {reason}");
    for (heading, mut lines) in [
        ("Left on std's Vec", Vec::from_iter(summary.kept.iter().map(remark))),
        ("Not copied", summary.left_out.iter().map(left_out).collect()),
    ] {
        lines.dedup();
        if !lines.is_empty() {
            text += &format!("\n{heading}:\n");
        }
        for line in lines {
            text += &format!("  {}\n", one_line(&line));
        }
    }
    if let Some(first) = policies.first() {
        text += &format!("\nThe default policy is {}.", first.name());
    }
    text + "\nIn the copy, GOVEC_POLICY picks the policy. Doctests are turned off, because comments are not rewritten.\n\
        String, VecDeque, std and dependencies grow as before: `govec compare --whole-program` measures those too.\n"
}
