//! Each table of the report as three bar charts, side by side.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::report::{Report, Section, unit_of};
use super::row::Row;
use crate::terminal::output::printable;

/// The width of a letter in pixels. It is generous, because the SVG viewer picks the font.
const LETTER_WIDTH: u32 = 8;
const PANEL_WIDTH: u32 = 300;

const PANELS: usize = 3;

/// A bar's length, and the range of its error bar. `None` if the row lacks the figure.
type Bar = Option<(f64, Option<(f64, f64)>)>;

/// The title of an axis, and a bar for each row.
struct Panel(String, Vec<Bar>);

impl Panel {
    fn of_times(rows: &[Row]) -> Self {
        let (unit, scale) = unit_of(rows.iter().filter_map(|row| row.seconds).fold(0.0, f64::max));
        let bar = |row: &Row| {
            Some((scale * row.seconds?, Some((scale * row.seconds_min?, scale * row.seconds_max?))))
        };
        Self(format!("time in {unit}: median and range"), rows.iter().map(bar).collect())
    }

    fn of_sizes(what: &str, rows: &[Row], bytes: fn(&Row) -> Option<u64>) -> Self {
        let is_large = rows.iter().filter_map(bytes).any(|bytes| bytes >= 1 << 20);
        let (unit, size) = if is_large { ("MiB", 1 << 20) } else { ("KiB", 1 << 10) };
        let bars = rows.iter().map(|row| Some((bytes(row)? as f64 / f64::from(size), None)));
        Self(format!("{what}, in {unit}"), bars.collect())
    }

    fn all_of(Section { rows, benchmark, .. }: &Section) -> [Self; PANELS] {
        let memory = match benchmark {
            Some(_) => Self::of_sizes("peak capacity", rows, |row| row.peak_bytes),
            None => Self::of_sizes("peak resident memory", rows, |row| row.peak_rss_bytes),
        };
        let copied = Self::of_sizes("what Go would copy", rows, |row| row.go_copied_bytes);
        [Self::of_times(rows), memory, copied]
    }

    /// `names` are those of the bars, which are drawn from the top down.
    fn draw(
        &self,
        area: &DrawingArea<SVGBackend<'_>, Shift>,
        names: &[&str],
        names_width: u32,
    ) -> Result<()> {
        let Self(title, bars) = self;
        // The axis runs upwards.
        let places = || bars.iter().rev().copied().enumerate();
        let ends =
            bars.iter().flatten().map(|(length, range)| range.map_or(*length, |range| range.1));
        let most = ends.fold(1e-3, f64::max);
        let mut chart = ChartBuilder::on(area)
            .margin(12)
            .x_label_area_size(44)
            .y_label_area_size(names_width)
            .build_cartesian_2d(0.0..1.05 * most, (0..bars.len() - 1).into_segmented())?;
        let name = |place: &SegmentValue<usize>| match place {
            SegmentValue::CenterOf(place) => {
                names.iter().rev().nth(*place).map_or(String::new(), ToString::to_string)
            }
            _ => String::new(),
        };
        chart
            .configure_mesh()
            .disable_mesh()
            .x_labels(4)
            .y_labels(bars.len())
            .y_label_formatter(&name)
            .x_desc(title)
            .label_style(("sans-serif", 15))
            .draw()?;
        chart.draw_series(
            Histogram::horizontal(&chart)
                .style(RGBColor(86, 180, 233).filled())
                .margin(6)
                .data(places().filter_map(|(place, bar)| Some((place, bar?.0)))),
        )?;
        // A missing figure gets a label, because an absent bar would look like zero.
        chart.draw_series(places().filter(|(_, bar)| bar.is_none()).map(|(place, _)| {
            EmptyElement::at((0.0, SegmentValue::CenterOf(place)))
                + Text::new("not counted", (8, -5), ("sans-serif", 15))
        }))?;
        chart.draw_series(places().filter_map(|(place, bar)| {
            let (middle, (low, high)) = (bar?.0, bar?.1?);
            let place = SegmentValue::CenterOf(place);
            Some(ErrorBar::new_horizontal(place, low, middle, high, BLACK, 8))
        }))?;
        Ok(())
    }
}

pub fn draw(report: &Report) -> Result<String> {
    let names = Vec::from_iter(report.sections[0].rows.iter().map(|row| &*row.policy));
    let letters = names.iter().map(|name| name.len() as u32).fold(0, u32::max);
    let names_width = LETTER_WIDTH * (letters + 1);
    let (tables, table_height) = (report.sections.len(), 110 + 36 * names.len() as u32);
    let size = (PANELS as u32 * (names_width + PANEL_WIDTH), tables as u32 * table_height);
    let mut svg = String::new();
    {
        let canvas = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        canvas.fill(&WHITE)?;
        for (strip, section) in canvas.split_evenly((tables, 1)).iter().zip(&report.sections) {
            let title = printable(section.benchmark.as_ref().unwrap_or(&report.program));
            let areas = strip.titled(&title, ("sans-serif", 22))?.split_evenly((1, PANELS));
            for (area, panel) in areas.iter().zip(Panel::all_of(section)) {
                panel.draw(area, &names, names_width)?;
            }
        }
        canvas.present()?;
    }
    Ok(svg)
}
