//! `govec plot`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use govec::policy::{Era, Named};
use govec::simulate::{self, Rule, Slice, Step};
use plotters::prelude::*;

use super::element::ElementArguments;
use crate::terminal::arguments::named_policies;
use crate::terminal::chart::{self, DARK_BLUE, TITLE_FONT, axes};
use crate::terminal::output::Outcome;

#[derive(clap::Args)]
pub struct Arguments {
    /// Go releases and other policies, separated by commas or spaces, or `all` [default: Go before and since 1.18]
    #[arg(long, visible_alias = "go", value_name = "POLICIES", num_args = 1..)]
    policy: Option<Vec<String>>,
    #[command(flatten)]
    element: ElementArguments,
    /// The directory for growth-formula.svg and growth-rounded.svg, made if it is missing
    #[arg(long, default_value = ".")]
    dir: PathBuf,
}

const DEFAULT_POLICIES: [(&str, Era); 2] =
    [("before Go 1.18", Era::Go1_16), ("since Go 1.18", Era::Go1_22)];
/// The colours of the first two lines. Further lines take theirs from a palette.
const FIRST_COLOURS: [RGBColor; 2] = [RGBColor(213, 94, 0), DARK_BLUE];
/// The vertical axis reaches at least this factor, so that the legend fits above a line at 2.
const MIN_TOP: f64 = 2.6;

/// The starting capacities, as powers of two: from well below both thresholds to well above.
const OCTAVES: std::ops::Range<i32> = 6..15;
const POINTS_PER_OCTAVE: i32 = 96;

/// The points of a line: the base-2 logarithm of the old capacity, and the growth factor.
type Curve = Vec<(f64, f64)>;
type FactorOfStep = fn(Step) -> Option<f64>;

impl Arguments {
    pub fn run(self) -> Outcome {
        let chosen = self.element.resolve(8)?;
        let policies = match &self.policy {
            Some(words) => named_policies(words)?,
            None => DEFAULT_POLICIES.map(|(label, era)| (label.into(), era.into())).into(),
        };
        // Only Go's rules have a formula that is separate from the rounding to a size class. The floor
        // of a name such as `1.22-from-512` applies after the rounding, so it is no part of the formula.
        let formula = match policies.iter().all(|(_, policy)| policy.release().is_some()) {
            true => "Growth factor by the formula alone",
            false => "Growth factor: Go's by the formula alone, the others' in full",
        };
        let rounded = format!("Growth factor after rounding: {chosen}");
        let charts: [(_, _, FactorOfStep); 2] = [
            ("growth-formula.svg", formula, Step::formula_factor),
            ("growth-rounded.svg", &rounded, Step::factor),
        ];
        let go =
            policies.iter().map(|&(_, policy)| policy).rfind(|policy| policy.release().is_some());
        let mut written = chosen.derivation(go.unwrap_or_default());
        for (name, title, factor) in charts {
            let path = self.dir.join(name);
            save(&path, title, &policies, chosen.slice(), factor)?;
            written += &format!("{}\n", path.display());
        }
        Ok(written)
    }
}

fn curve(policy: Named, slice: Slice, factor: FactorOfStep) -> Result<Curve, simulate::Error> {
    (OCTAVES.start * POINTS_PER_OCTAVE..=OCTAVES.end * POINTS_PER_OCTAVE)
        .map(|point| (f64::from(point) / f64::from(POINTS_PER_OCTAVE)).exp2().round())
        .map(|capacity| {
            let step = Rule::from(policy).step_on(slice, capacity as usize)?;
            Ok((capacity.log2(), factor(step).expect("the capacity is not 0")))
        })
        .collect()
}

fn save(
    path: &Path,
    title: &str,
    policies: &[(String, Named)],
    slice: Slice,
    factor: FactorOfStep,
) -> Result<()> {
    let curves = policies.iter().map(|&(_, policy)| curve(policy, slice, factor));
    let curves = curves.collect::<Result<Vec<_>, _>>()?;
    let top = curves.iter().flatten().map(|(_, factor)| 1.02 * factor).fold(MIN_TOP, f64::max);
    chart::save(path, (820, 440), |canvas| {
        let mut chart = axes(canvas, 56)
            .caption(title, TITLE_FONT)
            .margin_right(28)
            .x_label_area_size(46)
            .build_cartesian_2d(f64::from(OCTAVES.start)..f64::from(OCTAVES.end), 1.0..top)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .x_labels(OCTAVES.len() + 1)
            .x_label_formatter(&|octave| format!("{:.0}", octave.exp2()))
            .x_desc("capacity of a full slice before one more append (logarithmic)")
            .y_desc("new capacity / old capacity")
            .label_style(("sans-serif", 16))
            .draw()?;
        // The first line is wider, so that it stays visible where another line covers it.
        for (index, ((label, _), curve)) in policies.iter().zip(curves.clone()).enumerate() {
            let colour = FIRST_COLOURS
                .get(index)
                .map_or(Palette99::pick(index + 2).to_rgba(), Color::to_rgba);
            let stroke = colour.stroke_width(if index == 0 { 4 } else { 2 });
            chart
                .draw_series(LineSeries::new(curve, stroke))?
                .label(label)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], stroke));
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperRight)
            .background_style(WHITE)
            .border_style(BLACK)
            .label_font(("sans-serif", 16))
            .draw()?;
        Ok(())
    })
}
