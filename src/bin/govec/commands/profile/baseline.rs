//! An earlier JSON report, and what has changed since.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fmt, fs};

use anyhow::{Context, Result, anyhow, bail, ensure};
use govec::policy::Era;
use govec::profile::{Report, Site};
use indicatif::HumanBytes;
use serde::{Deserialize, Serialize};

use super::FORMAT_VERSION;
use crate::experiment::BuilderKind;
use crate::project::Policy;
use crate::project::policies::PolicyFile;
use crate::terminal::arguments::is_rust_file;
use crate::terminal::output::printable;

/// In a whole program, a longer path or environment changes the bytes by about this much.
const SURROUNDINGS_BYTES: u64 = 1024;

#[derive(Deserialize)]
pub struct Baseline {
    growths: u64,
    go_copied_bytes: u64,
    sites: Vec<Site>,
    // The first version has none of these.
    version: Option<u64>,
    calls: Option<u64>,
    peak_bytes: Option<u64>,
    policy: Option<String>,
    builder: Option<BuilderKind>,
    policy_digest: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Figure {
    Calls,
    /// In place of the calls, which the first version does not have.
    Growths,
    GoCopiedBytes,
    PeakBytes,
}

impl Figure {
    fn of(self, site: &Site) -> u64 {
        match self {
            Self::Calls => site.calls,
            Self::Growths => site.growths,
            Self::GoCopiedBytes => site.go_copied_bytes,
            Self::PeakBytes => site.peak_bytes,
        }
    }

    fn is_bytes(self) -> bool {
        matches!(self, Self::GoCopiedBytes | Self::PeakBytes)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Calls => "calls",
            Self::Growths => "growths",
            Self::GoCopiedBytes => "copying",
            Self::PeakBytes => "peak",
        }
    }
}

#[derive(Serialize)]
struct Change {
    figure: Figure,
    before: u64,
    after: u64,
    /// By more than the limit.
    is_worse: bool,
    /// Those that changed, the greatest rise first.
    lines: Vec<LineChange>,
}

#[derive(Serialize)]
struct LineChange {
    /// Where it is now, or was if it is gone.
    file: String,
    line: u32,
    source: String,
    before: u64,
    after: u64,
}

#[derive(Serialize)]
#[serde(transparent)]
pub struct Changes(Vec<Change>);

/// A figure is worse than the baseline's by more than the limit.
#[derive(Debug)]
pub struct Worse(String);

impl fmt::Display for Worse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Worse {}

impl Baseline {
    /// Also returns the policy of a run that can be set against it. Refuses one that was made under
    /// another policy or builder than the flags ask for.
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
        let baseline = Self::deserialize(json).with_context(damaged)?;
        let has_all = baseline.calls.is_some()
            && baseline.peak_bytes.is_some()
            && baseline.policy.is_some()
            && baseline.builder.is_some();
        ensure!(
            has_all || baseline.version.is_none(),
            "{}: a total, its policy or its builder is missing",
            damaged()
        );
        ensure!(
            builder.is_none_or(|builder| builder == baseline.builder()),
            "the baseline {name} is from another builder: it was made with {}",
            baseline.builder().flag()
        );
        let its = match (&baseline.policy, &policy) {
            // The first version does not name its policy, whose default was Go's then.
            (None, _) => policy.clone().unwrap_or(Policy::Named(Era::Go1_22.into())),
            // The flag says where the file is from this working directory.
            (Some(its), Some(Policy::File(file))) if file.may_be(its) => Policy::File(file.clone()),
            (Some(its), _) if is_rust_file(its) => {
                let file = PolicyFile::read(its).with_context(|| {
                    format!("the baseline {name} was made under the policy {its}, so give that file's path to --policy")
                })?;
                Policy::File(file.into())
            }
            (Some(its), _) => {
                Policy::Named(its.parse().map_err(|error| anyhow!("{}: {error}", damaged()))?)
            }
        };
        if let Some(policy) = policy.filter(|policy| policy.name() != its.name()) {
            bail!(
                "the baseline {name} was made under the policy {}, and this run would be under {}",
                its.name(),
                policy.name()
            );
        }
        Ok((baseline, its))
    }

    /// A warning if the policy is a file that has been edited since.
    pub fn note_on(&self, policy: &Policy) -> Option<String> {
        let file = policy.file().filter(|file| Some(file.digest()) != self.policy_digest)?;
        Some(format!(
            "{} has changed since the baseline, so a difference may be the policy's and not the program's.",
            file.name
        ))
    }

    /// When the first version was written, there was only the swap.
    pub fn builder(&self) -> BuilderKind {
        self.builder.unwrap_or(BuilderKind::Swap)
    }

    pub fn changes(&self, now: &Report, limit: f64) -> Changes {
        let calls = self.calls.map_or((Figure::Growths, self.growths, now.growths), |calls| {
            (Figure::Calls, calls, now.calls)
        });
        let peak = self.peak_bytes.map(|bytes| (Figure::PeakBytes, bytes, now.peak_bytes));
        let totals = [calls, (Figure::GoCopiedBytes, self.go_copied_bytes, now.go_copied_bytes)];
        let change = |(figure, before, after): (Figure, u64, u64)| {
            let noise = if figure.is_bytes() && self.builder() == BuilderKind::WholeProgram {
                SURROUNDINGS_BYTES
            } else {
                0
            };
            let is_worse =
                after > before + noise && (after - before) as f64 * 100.0 > limit * before as f64;
            let mut lines = self.lines(&now.sites, figure);
            lines.retain(|line| line.before.abs_diff(line.after) > noise);
            lines.sort_by_key(|line| i128::from(line.before) - i128::from(line.after));
            Change { figure, before, after, is_worse, lines }
        };
        Changes(totals.into_iter().chain(peak).map(change).collect())
    }

    /// A line is known by its text and its file's name, so that moving it or the checkout changes nothing.
    fn lines(&self, now: &[Site], figure: Figure) -> Vec<LineChange> {
        let mut sides = BTreeMap::<_, [Vec<&Site>; 2]>::new();
        for (side, sites) in [&self.sites[..], now].into_iter().enumerate() {
            for site in sites {
                let file = site.file.rsplit(['/', '\\']).next();
                sides.entry((file, &site.source)).or_default()[side].push(site);
            }
        }
        let mut lines = Vec::new();
        for sites in sides.into_values() {
            let [before, after] = sites.map(|sites| {
                let mut by_place = BTreeMap::<_, (&Site, u64)>::new();
                sites.into_iter().for_each(|site| {
                    by_place.entry((&site.file, site.line)).or_insert((site, 0)).1 +=
                        figure.of(site)
                });
                Vec::from_iter(by_place.into_values())
            });
            lines.extend(paired(before, after));
        }
        lines
    }
}

/// Lines with one text. Those whose figure stands on both sides have only moved, and the rest pair up in order.
fn paired(mut before: Vec<(&Site, u64)>, mut after: Vec<(&Site, u64)>) -> Vec<LineChange> {
    after.retain(|(_, figure)| {
        before.iter().position(|(_, old)| old == figure).map(|at| before.remove(at)).is_none()
    });
    let pair = |index: usize| {
        let (site, _) = after.get(index).or(before.get(index))?;
        let [before, after] =
            [&before, &after].map(|side| side.get(index).map_or(0, |(_, figure)| *figure));
        Some(LineChange {
            file: site.file.clone(),
            line: site.line,
            source: site.source.clone(),
            before,
            after,
        })
    };
    (0..).map_while(pair).collect()
}

impl Change {
    fn amounts(&self, before: u64, after: u64) -> String {
        let shown = |amount: u64| {
            if self.figure.is_bytes() { HumanBytes(amount).to_string() } else { amount.to_string() }
        };
        match before {
            _ if before == after => format!("{}, as before", shown(after)),
            0 => format!("0 to {}", shown(after)),
            _ => format!(
                "{} to {} ({:+.1}%)",
                shown(before),
                shown(after),
                100.0 * (after as f64 / before as f64 - 1.0)
            ),
        }
    }
}

impl Changes {
    /// With the `top` greatest rises and falls of each figure.
    pub fn to_text(&self, top: usize) -> String {
        let mut text = String::from("\nAgainst the baseline:\n");
        for change in &self.0 {
            let verdict = if change.is_worse { ": worse than the limit" } else { "" };
            text += &format!(
                "{:<8} {}{verdict}\n",
                change.figure.name(),
                change.amounts(change.before, change.after)
            );
            let rises = change.lines.iter().filter(|line| line.after > line.before).take(top);
            let falls = change.lines.iter().rev().filter(|line| line.after < line.before).take(top);
            for LineChange { file, line, source, before, after } in rises.chain(falls) {
                text += &format!(
                    "   {}\n",
                    printable(&format!(
                        "{file}:{line}: {}: {source}",
                        change.amounts(*before, *after)
                    ))
                );
            }
        }
        if self.0[0].figure == Figure::Growths {
            text += "The baseline is of the first format, which has no calls and no peak, and does not name its policy.\n";
        }
        text
    }

    pub fn worse(&self) -> Option<Worse> {
        let each = self.0.iter().filter(|change| change.is_worse).map(|change| {
            let line =
                change.lines.first().map(|line| format!(", most at {}:{}", line.file, line.line));
            format!("{}{}", change.figure.name(), line.unwrap_or_default())
        });
        let each = Vec::from_iter(each);
        (!each.is_empty()).then(|| Worse(format!("worse than the baseline: {}", each.join("; "))))
    }
}
