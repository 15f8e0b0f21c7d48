//! `govec plot`.

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use govec::policy::Era;
use govec::simulate::{self, Rule, Slice, Step};
use plotters::prelude::*;

use super::element::ElementArguments;
use crate::terminal::output::Outcome;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    element: ElementArguments,
    /// The directory for growth-formula.svg and growth-rounded.svg, made if it is missing
    #[arg(long, default_value = ".")]
    dir: PathBuf,
}

const RULES: [(Era, &str, RGBColor); 2] = [
    (Era::Go1_16, "before Go 1.18", RGBColor(213, 94, 0)),
    (Era::Go1_22, "since Go 1.18", RGBColor(0, 114, 178)),
];

/// The starting capacities, as powers of two: from well below both thresholds to well above.
const OCTAVES: std::ops::Range<i32> = 6..15;
const POINTS_PER_OCTAVE: i32 = 96;

/// Growth factors by the logarithm of the starting capacity.
type Curve = Vec<(f64, f64)>;

impl Arguments {
    pub fn run(self) -> Outcome {
        let chosen = self.element.resolve()?;
        let (slice, rounded) = (chosen.slice(), format!("Growth factor after rounding: {chosen}"));
        let charts = [
            (
                "growth-formula.svg",
                draw("Growth factor by the formula alone", slice, Step::formula_factor)?,
            ),
            ("growth-rounded.svg", draw(&rounded, slice, Step::factor)?),
        ];
        let mut written = chosen.derivation(RULES[1].0.into());
        for (name, svg) in charts {
            let path = self.dir.join(name);
            fs::create_dir_all(&self.dir)
                .and_then(|()| fs::write(&path, svg))
                .with_context(|| format!("cannot write {}", path.display()))?;
            written += &format!("{}\n", path.display());
        }
        Ok(written)
    }
}

fn curve(
    era: Era,
    slice: Slice,
    factor: fn(Step) -> Option<f64>,
) -> Result<Curve, simulate::Error> {
    (OCTAVES.start * POINTS_PER_OCTAVE..=OCTAVES.end * POINTS_PER_OCTAVE)
        .map(|point| (f64::from(point) / f64::from(POINTS_PER_OCTAVE)).exp2().round())
        .map(|capacity| {
            let step = Rule::Go(era).step_on(slice, capacity as usize)?;
            Ok((capacity.log2(), factor(step).expect("the capacity is not 0")))
        })
        .collect()
}

fn draw(title: &str, slice: Slice, factor: fn(Step) -> Option<f64>) -> Outcome {
    let mut svg = String::new();
    {
        let canvas = SVGBackend::with_string(&mut svg, (820, 440)).into_drawing_area();
        canvas.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&canvas)
            .caption(title, ("sans-serif", 22))
            .margin(12)
            .margin_right(28)
            .x_label_area_size(46)
            .y_label_area_size(56)
            .build_cartesian_2d(f64::from(OCTAVES.start)..f64::from(OCTAVES.end), 1.0..2.6)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .x_labels(OCTAVES.len() + 1)
            .x_label_formatter(&|octave| format!("{:.0}", octave.exp2()))
            .x_desc("capacity of a full slice before one more append (logarithmic)")
            .y_desc("new capacity / old capacity")
            .label_style(("sans-serif", 16))
            .draw()?;
        // The first line is wider, so that it shows where the two coincide.
        for ((era, label, colour), width) in RULES.into_iter().zip([4, 2]) {
            let stroke = colour.stroke_width(width);
            chart
                .draw_series(LineSeries::new(curve(era, slice, factor)?, stroke))?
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
        canvas.present()?;
    }
    Ok(svg)
}
