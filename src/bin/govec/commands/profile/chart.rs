//! The chart of `--chart`: the total capacity and the total length of the live vectors over a run.
//! The gap between the two is spare capacity.

use std::path::Path;

use anyhow::Result;
use govec::display::{printable, size};
use govec::profile::Report;
use plotters::prelude::*;

use crate::terminal::chart::{self, DARK_BLUE, FONT, TITLE_FONT, axes};

const SERIES: [(&str, RGBColor); 2] =
    [("live capacity", RGBColor(230, 159, 0)), ("live length", DARK_BLUE)];
/// The subtitle is cut off after this many characters.
const MAX_CHARS: usize = 100;

pub fn save(path: &Path, program: &str, report: &Report) -> Result<()> {
    let peak = report.peak_bytes;
    let title = format!("{program} under {}: vectors peak at {}", report.policy, size(peak));
    let subtitle = report.findings.first().map_or("no findings".into(), |first| {
        format!("{} at {}:{}: {}", first.kind, first.file, first.line, first.source)
    });
    let subtitle = String::from_iter(printable(&subtitle).chars().take(MAX_CHARS));
    chart::save(path, (900, 460), |canvas| {
        let canvas = canvas.titled(&printable(&title), TITLE_FONT)?.titled(&subtitle, FONT)?;
        let top = 1.2 * peak.max(1) as f64;
        let mut chart = axes(&canvas, 90).margin(16).build_cartesian_2d(0.0..100.0, 0.0..top)?;
        chart
            .configure_mesh()
            .disable_mesh()
            .y_labels(6)
            .x_label_formatter(&|share| format!("{share:.0}%"))
            .y_label_formatter(&|&bytes| size(bytes as u64))
            .x_desc("the run, by its allocations, frees and other events")
            .label_style(FONT)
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
        let mut legend = chart.configure_series_labels();
        Ok(legend.position(SeriesLabelPosition::UpperLeft).label_font(FONT).draw()?)
    })
}
