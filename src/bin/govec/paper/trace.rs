//! `govec trace`.

use anyhow::ensure;
use govec::display::to_table;
use govec::simulate::{Appends, Step, Summary};
use serde::Serialize;

use super::element::ElementArguments;
use crate::terminal::arguments::{Count, named_policies};
use crate::terminal::output::{Format, Outcome, to_csv, to_json};

#[derive(clap::Args)]
pub struct Arguments {
    /// Go releases and other policies, separated by commas or spaces, or `all`
    #[arg(long, visible_alias = "policy", value_name = "POLICIES", default_value = "1.22", num_args = 1..)]
    go: Vec<String>,
    #[command(flatten)]
    element: ElementArguments,
    /// The length to reach
    #[arg(long, value_name = "LEN", allow_hyphen_values = true)]
    to: Count,
    /// The capacity to start with
    #[arg(long, value_name = "COUNT", default_value = "0", allow_hyphen_values = true)]
    cap: Count,
    /// How many elements each append adds
    #[arg(
        long,
        visible_alias = "add",
        value_name = "COUNT",
        default_value = "1",
        allow_hyphen_values = true
    )]
    batch: Count,
    /// List only the growths in which the policies differ
    #[arg(long)]
    diff: bool,
    /// Print only the table that compares the policies. CSV has one table: the growths, or with
    /// this flag the comparison
    #[arg(long)]
    summary: bool,
    /// The form of the output
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
}

#[derive(Serialize, Default)]
struct GrowthRow<'a> {
    policy: &'a str,
    capacity: usize,
    target: usize,
    new_capacity: usize,
    formula_factor: Option<f64>,
    rounded_factor: Option<f64>,
    /// The length before the append.
    len: usize,
}

#[derive(Serialize, Default)]
struct SummaryRow<'a> {
    policy: &'a str,
    growths: usize,
    final_capacity: usize,
    /// Every growth is taken to copy, as in Go.
    copied_bytes: u128,
    /// Spare capacity is measured after each append, and the means are over all appends.
    worst_spare_bytes: u128,
    mean_spare_bytes: f64,
    mean_spare_share: f64,
    /// The last block and the one before it, since both exist during the copy.
    peak_bytes: u128,
    allocated_bytes: u128,
    final_spare_bytes: u128,
    /// The Rust policy type that grows as this Go release does for this element. `None` for other
    /// policies.
    policy_type: Option<String>,
}

#[derive(Serialize, Default)]
struct Tables<'a> {
    growths: Vec<GrowthRow<'a>>,
    summary: Vec<SummaryRow<'a>>,
    element_size: usize,
    has_pointers: bool,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let (policies, chosen) = (named_policies(&self.go)?, self.element.resolve(8)?);
        ensure!(
            !self.diff || policies.len() > 1,
            "--diff needs two policies or more, as in --go 1.17,1.22"
        );
        let appends = Appends::new(chosen.slice(), self.to.0)
            .from_capacity(self.cap.0)
            .in_batches_of(self.batch.0);
        let traces = policies
            .iter()
            .map(|&(_, policy)| appends.trace(policy.into()))
            .collect::<Result<Vec<_>, _>>()?;
        let steps: Vec<Vec<_>> = traces.iter().map(|trace| trace.clone().collect()).collect();
        let is_shared = |step: &Step| {
            let ends = |step: &Step| (step.capacity, step.new_capacity);
            steps.iter().all(|others| others.binary_search_by_key(&ends(step), ends).is_ok())
        };

        let (element_size, has_pointers) = (chosen.element.size, chosen.element.has_pointers);
        let mut tables = Tables { element_size, has_pointers, ..Tables::default() };
        for (((name, policy), trace), steps) in policies.iter().zip(traces).zip(&steps) {
            let shown = steps.iter().filter(|step| !(self.summary || self.diff && is_shared(step)));
            tables.growths.extend(shown.map(|&step| GrowthRow::new(name, step)));
            let plain_go = policy.release().filter(|&release| *policy == release.into());
            let policy_type = plain_go.map(|release| chosen.policy_type(release.into()));
            tables.summary.push(SummaryRow::new(name, trace.summary(), policy_type));
        }
        match self.format {
            Format::Table => {
                let go = policies.iter().find(|(_, policy)| policy.release().is_some());
                let derivation = chosen.derivation(go.map(|go| go.1).unwrap_or_default());
                let is_same = self.diff && !self.summary && tables.growths.is_empty();
                let verdict = if is_same { "The policies do not differ here.\n" } else { "" };
                let heading = self.heading(&chosen);
                Ok(format!("{heading}\n{derivation}{verdict}\n{}", tables.to_text()))
            }
            Format::Csv if self.summary => to_csv(tables.summary.iter().collect()),
            Format::Csv => to_csv(tables.growths.iter().collect()),
            Format::Json => to_json(&tables),
        }
    }

    /// Says what was appended, such as "9 pushes of 8-byte elements without pointers".
    fn heading(&self, element: &impl std::fmt::Display) -> String {
        let (to, cap, batch) = (self.to.0, self.cap.0, self.batch.0);
        let job = match (to, batch) {
            (1, 1) => format!("1 push of {element}"),
            (1, _) => format!("{element}, appended {batch} at a time up to a length of 1"),
            (_, 1) => format!("{to} pushes of {element}"),
            _ => format!("{to} {element}, appended {batch} at a time"),
        };
        if cap == 0 { job } else { format!("{job}, from a capacity of {cap}") }
    }
}

impl<'a> GrowthRow<'a> {
    fn new(policy: &'a str, step: Step) -> Self {
        let Step { capacity, target, new_capacity, .. } = step;
        Self {
            policy,
            capacity,
            target,
            new_capacity,
            formula_factor: step.formula_factor(),
            rounded_factor: step.factor(),
            len: step.len,
        }
    }

    /// Each cell of the text table, with its heading.
    fn cells(&self) -> [(&'static str, String); 6] {
        let factor =
            |factor: Option<f64>| factor.map_or("-".into(), |factor| format!("{factor:.3}"));
        [
            ("policy", self.policy.into()),
            ("capacity", self.capacity.to_string()),
            ("target", self.target.to_string()),
            ("formula factor", factor(self.formula_factor)),
            ("new capacity", self.new_capacity.to_string()),
            ("rounded factor", factor(self.rounded_factor)),
        ]
    }
}

impl<'a> SummaryRow<'a> {
    fn new(policy: &'a str, summary: Summary, policy_type: Option<String>) -> Self {
        Self {
            policy,
            growths: summary.growths,
            final_capacity: summary.final_capacity,
            copied_bytes: summary.copied_bytes,
            worst_spare_bytes: summary.worst_spare_bytes,
            mean_spare_bytes: summary.mean_spare_bytes,
            mean_spare_share: summary.mean_spare_share,
            peak_bytes: summary.peak_bytes,
            allocated_bytes: summary.allocated_bytes,
            final_spare_bytes: summary.final_spare_bytes,
            policy_type,
        }
    }

    /// Each cell of the text table, with its heading.
    fn cells(&self) -> [(&'static str, String); 10] {
        [
            ("policy", self.policy.into()),
            ("growths", self.growths.to_string()),
            ("final capacity", self.final_capacity.to_string()),
            ("bytes copied", self.copied_bytes.to_string()),
            ("worst spare bytes", self.worst_spare_bytes.to_string()),
            ("mean spare bytes", format!("{:.0}", self.mean_spare_bytes)),
            ("mean spare share", format!("{:.1}%", 100.0 * self.mean_spare_share)),
            ("peak bytes while copying", self.peak_bytes.to_string()),
            ("bytes allocated", self.allocated_bytes.to_string()),
            ("final spare bytes", self.final_spare_bytes.to_string()),
        ]
    }
}

impl Tables<'_> {
    fn to_text(&self) -> String {
        // The comparison has a column for each policy, and a line for each figure.
        let mut lines = SummaryRow::default().cells().map(|(heading, _)| vec![heading.into()]);
        for row in &self.summary {
            lines.iter_mut().zip(row.cells()).for_each(|(line, (_, cell))| line.push(cell));
        }
        let comparison = to_table(lines);
        let Some(first) = self.growths.first() else { return comparison };
        let headings = first.cells().map(|(heading, _)| heading.to_owned());
        let lines = self.growths.iter().map(|row| row.cells().map(|(_, cell)| cell));
        format!("{}\n{comparison}", to_table([headings].into_iter().chain(lines).map(Vec::from)))
    }
}
