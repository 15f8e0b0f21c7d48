//! The chart of `--chart`: the total capacity and the total length of the live vectors over a run.
//! The gap between the two is spare capacity.

use anyhow::Result;
use govec::display::size;
use govec::profile::Report;
use plotters::prelude::*;

use crate::terminal::output::printable;

const SERIES: [(&str, RGBColor); 2] =
    [("live capacity", RGBColor(230, 159, 0)), ("live length", RGBColor(0, 114, 178))];
/// The subtitle is cut off after this many characters.
const MAX_CHARS: usize = 100;

/// Draws the chart, and returns it as SVG text.
pub fn draw(program: &str, report: &Report) -> Result<String> {
    let mut svg = String::new();
    {
        let canvas = SVGBackend::with_string(&mut svg, (900, 460)).into_drawing_area();
        canvas.fill(&WHITE)?;
        let title = format!(
            "{program} under {}: vectors peak at {}",
            report.policy,
            size(report.peak_bytes)
        );
        let first = report.findings.first().map(|first| {
            format!("{} at {}:{}: {}", first.kind, first.file, first.line, first.source)
        });
        let subtitle: String =
            printable(&first.unwrap_or("no findings".into())).chars().take(MAX_CHARS).collect();
        let canvas = canvas
            .titled(&printable(&title), ("sans-serif", 22))?
            .titled(&subtitle, ("sans-serif", 16))?;
        let mut chart = ChartBuilder::on(&canvas)
            .margin(16)
            .x_label_area_size(44)
            .y_label_area_size(90)
            .build_cartesian_2d(0.0..100.0, 0.0..1.2 * report.peak_bytes.max(1) as f64)?;
        chart
            .configure_mesh()
            .disable_mesh()
            .y_labels(6)
            .x_label_formatter(&|share| format!("{share:.0}%"))
            .y_label_formatter(&|&bytes| size(bytes as u64))
            .x_desc("the run, by its allocations, frees and other events")
            .label_style(("sans-serif", 15))
            .draw()?;
        let width = 100.0 / report.levels.len().max(1) as f64;
        for (side, (label, colour)) in SERIES.into_iter().enumerate() {
            let steps = report.levels.iter().enumerate().flat_map(|(step, levels)| {
                [step, step + 1].map(|edge| (edge as f64 * width, levels[side] as f64))
            });
            chart.draw_series(AreaSeries::new(steps, 0.0, colour))?.label(label).legend(
                move |(x, y)| Rectangle::new([(x, y - 5), (x + 14, y + 5)], colour.filled()),
            );
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperLeft)
            .label_font(("sans-serif", 15))
            .draw()?;
        canvas.present()?;
    }
    Ok(svg)
}
