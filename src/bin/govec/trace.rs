//! `govec trace`.

use std::str::FromStr;

use comfy_table::{CellAlignment, Table, presets};
use govec::policy::ParseEraError;
use govec::simulate::{Element, Rule, Step, Summary};
use serde::Serialize;

use crate::Outcome;
use crate::input::{Count, ElementArguments, describe};

#[derive(clap::Args)]
pub struct Arguments {
    /// Go releases, and `rust` for std's Vec, separated by commas or spaces
    #[arg(long, value_name = "POLICIES", default_value = "1.22", num_args = 1..)]
    go: Vec<Policies>,
    #[command(flatten)]
    element: ElementArguments,
    /// The length to reach, one push at a time
    #[arg(long, value_name = "LEN", allow_negative_numbers = true)]
    to: Count,
    /// Print only the comparison. CSV holds one table: the growths, or with this the comparison
    #[arg(long)]
    summary: bool,
    /// The form of the output
    #[arg(long, value_enum, ignore_case = true, default_value_t = Format::Table)]
    format: Format,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Format {
    #[value(alias = "text")]
    Table,
    Csv,
    Json,
}

/// Rules, each with its name as it was typed.
#[derive(Clone)]
struct Policies(Vec<(String, Rule)>);

impl FromStr for Policies {
    type Err = ParseEraError;

    fn from_str(list: &str) -> Result<Self, ParseEraError> {
        let names = list.trim_matches([',', ' ']).split(',').map(str::trim);
        names.map(|name| Ok((name.into(), name.parse()?))).collect::<Result<_, _>>().map(Self)
    }
}

#[derive(Serialize)]
struct GrowthRow<'a> {
    policy: &'a str,
    capacity: usize,
    target: usize,
    new_capacity: usize,
    formula_factor: Option<f64>,
    rounded_factor: Option<f64>,
}

#[derive(Serialize)]
struct SummaryRow<'a> {
    policy: &'a str,
    growths: usize,
    final_capacity: usize,
    copied_bytes: u128,
    worst_spare_bytes: u128,
    mean_spare_bytes: f64,
    mean_spare_share: f64,
    peak_bytes: u128,
}

#[derive(Serialize, Default)]
struct Report<'a> {
    growths: Vec<GrowthRow<'a>>,
    summary: Vec<SummaryRow<'a>>,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let element = Element::from(self.element);
        let mut report = Report::default();
        for (policy, rule) in self.go.iter().flat_map(|policies| &policies.0) {
            let trace = rule.trace(element, self.to.0)?;
            if !self.summary {
                report.growths.extend(trace.clone().map(|step| GrowthRow::new(policy, step)));
            }
            report.summary.push(SummaryRow::new(policy, trace.summary()));
        }
        match self.format {
            Format::Table => Ok(format!(
                "{} pushes of {}\n\n{}",
                self.to.0,
                describe(element),
                report.to_tables()
            )),
            Format::Csv if self.summary => to_csv(&report.summary),
            Format::Csv => to_csv(&report.growths),
            Format::Json => Ok(serde_json::to_string_pretty(&report)? + "\n"),
        }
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
        }
    }

    const HEADINGS: [&'static str; 6] =
        ["policy", "capacity", "target", "formula factor", "new capacity", "rounded factor"];

    fn cells(&self) -> [String; 6] {
        let factor =
            |factor: Option<f64>| factor.map_or("-".into(), |factor| format!("{factor:.3}"));
        [
            self.policy.into(),
            self.capacity.to_string(),
            self.target.to_string(),
            factor(self.formula_factor),
            self.new_capacity.to_string(),
            factor(self.rounded_factor),
        ]
    }
}

impl<'a> SummaryRow<'a> {
    fn new(policy: &'a str, summary: Summary) -> Self {
        Self {
            policy,
            growths: summary.growths,
            final_capacity: summary.final_capacity,
            copied_bytes: summary.copied_bytes,
            worst_spare_bytes: summary.worst_spare_bytes,
            mean_spare_bytes: summary.mean_spare_bytes,
            mean_spare_share: summary.mean_spare_share,
            peak_bytes: summary.peak_bytes,
        }
    }

    const HEADINGS: [&'static str; 8] = [
        "policy",
        "growths",
        "final capacity",
        "bytes copied",
        "worst spare bytes",
        "mean spare bytes",
        "mean spare share",
        "peak bytes while copying",
    ];

    fn cells(&self) -> [String; 8] {
        [
            self.policy.into(),
            self.growths.to_string(),
            self.final_capacity.to_string(),
            self.copied_bytes.to_string(),
            self.worst_spare_bytes.to_string(),
            format!("{:.0}", self.mean_spare_bytes),
            format!("{:.1}%", 100.0 * self.mean_spare_share),
            self.peak_bytes.to_string(),
        ]
    }
}

impl Report<'_> {
    fn to_tables(&self) -> String {
        // The comparison is turned on its side, so that each policy is a column.
        let columns: Vec<_> = self.summary.iter().map(SummaryRow::cells).collect();
        let comparison = table(SummaryRow::HEADINGS.iter().enumerate().map(|(index, heading)| {
            [heading.to_string()]
                .into_iter()
                .chain(columns.iter().map(|cells| cells[index].clone()))
                .collect()
        }));
        if self.growths.is_empty() {
            return comparison;
        }
        let lines = [GrowthRow::HEADINGS.map(String::from)]
            .into_iter()
            .chain(self.growths.iter().map(GrowthRow::cells));
        format!("{}\n{comparison}", table(lines.map(Vec::from)))
    }
}

/// The first line is the heading.
fn table(mut lines: impl Iterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table
        .load_preset(presets::ASCII_MARKDOWN)
        .set_header(lines.next().unwrap_or_default())
        .add_rows(lines);
    table
        .column_iter_mut()
        .skip(1)
        .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    format!("{table}\n")
}

fn to_csv(rows: &[impl Serialize]) -> Outcome {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.iter().try_for_each(|row| writer.serialize(row))?;
    Ok(String::from_utf8(writer.into_inner()?)?)
}
