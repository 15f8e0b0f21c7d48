//! The report as three bar charts, side by side.

use anyhow::Result;
use plotters::prelude::*;

use super::report::Report;
use super::row::Row;
use crate::terminal::output::printable;

const MIB: f64 = (1 << 20) as f64;
/// The width of a letter in pixels. It is generous, because the SVG viewer picks the font.
const LETTER_WIDTH: u32 = 8;
const PANEL_WIDTH: u32 = 300;

/// A bar's length, and the range of its error bar. `None` if the row lacks the figure.
type Bar = Option<(f64, Option<(f64, f64)>)>;
type Panel = (&'static str, fn(&Row) -> Bar);

const PANELS: [Panel; 3] = [
    ("time in ms: median and range", |row| {
        Some((1e3 * row.seconds?, Some((1e3 * row.seconds_min?, 1e3 * row.seconds_max?))))
    }),
    ("peak resident MiB", |row| Some((row.peak_rss_bytes? as f64 / MIB, None))),
    ("MiB that Go would copy", |row| Some((row.go_copied_bytes? as f64 / MIB, None))),
];

pub fn draw(report: &Report) -> Result<String> {
    let (mut svg, count) = (String::new(), report.rows.len());
    // The axis runs upwards, so the rows are reversed to appear in the table's order.
    let rows = || report.rows.iter().rev().enumerate();
    let letters = report.rows.iter().map(|row| row.policy.len() as u32).fold(0, u32::max);
    let names_width = LETTER_WIDTH * (letters + 1);
    let size = (PANELS.len() as u32 * (names_width + PANEL_WIDTH), 110 + 36 * count as u32);
    {
        let canvas = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        canvas.fill(&WHITE)?;
        let canvas = canvas.titled(&printable(&report.program), ("sans-serif", 22))?;
        for (area, (title, bar)) in canvas.split_evenly((1, PANELS.len())).iter().zip(PANELS) {
            let ends = report
                .rows
                .iter()
                .filter_map(bar)
                .map(|(length, range)| range.map_or(length, |range| range.1));
            let most = ends.fold(1e-3, f64::max);
            let mut chart = ChartBuilder::on(area)
                .margin(12)
                .x_label_area_size(44)
                .y_label_area_size(names_width)
                .build_cartesian_2d(0.0..1.05 * most, (0..count - 1).into_segmented())?;
            let name = |place: &SegmentValue<usize>| match place {
                SegmentValue::CenterOf(place) => {
                    rows().nth(*place).map_or(String::new(), |(_, row)| row.policy.clone())
                }
                _ => String::new(),
            };
            chart
                .configure_mesh()
                .disable_mesh()
                .x_labels(4)
                .y_labels(count)
                .y_label_formatter(&name)
                .x_desc(title)
                .label_style(("sans-serif", 15))
                .draw()?;
            let bars = rows().filter_map(|(place, row)| Some((place, bar(row)?.0)));
            chart.draw_series(
                Histogram::horizontal(&chart)
                    .style(RGBColor(86, 180, 233).filled())
                    .margin(6)
                    .data(bars),
            )?;
            // A missing figure gets a label, because an absent bar would look like zero.
            chart.draw_series(rows().filter(|(_, row)| bar(row).is_none()).map(|(place, _)| {
                EmptyElement::at((0.0, SegmentValue::CenterOf(place)))
                    + Text::new("not counted", (8, -5), ("sans-serif", 15))
            }))?;
            chart.draw_series(rows().filter_map(|(place, row)| {
                let (middle, (low, high)) =
                    bar(row).and_then(|(middle, range)| Some((middle, range?)))?;
                Some(ErrorBar::new_horizontal(
                    SegmentValue::CenterOf(place),
                    low,
                    middle,
                    high,
                    BLACK,
                    8,
                ))
            }))?;
        }
        canvas.present()?;
    }
    Ok(svg)
}
