//! Each table of the report as bar charts, and a search also as a plot of peak against calls.

use std::path::Path;

use anyhow::Result;
use govec::display::{printable, size};
use plotters::prelude::*;

use super::report::{Report, Section};
use super::row::{Row, unit_of};
use crate::terminal::chart::{self, Area, DARK_BLUE, FONT, TITLE_FONT, axes};

/// The width of a letter in pixels. It is generous, because the SVG viewer picks the font.
const LETTER_WIDTH: u32 = 8;
const PANEL_WIDTH: u32 = 300;

const PANELS_PER_STRIP: usize = 3;
const TITLE_HEIGHT: u32 = 40;
const PLOT_HEIGHT: u32 = 560;
const BLUE: RGBColor = RGBColor(86, 180, 233);
const GREY: RGBColor = RGBColor(130, 130, 130);

/// A bar's length, and the range of its error bar. `None` if the row lacks the figure.
type Bar = Option<(f64, Option<(f64, f64)>)>;

/// The title of an axis, and a bar for each row.
struct Panel(String, Vec<Bar>);

impl Panel {
    fn of_times(rows: &[&Row]) -> Self {
        let (unit, scale) = unit_of(rows.iter().filter_map(|row| row.seconds).fold(0.0, f64::max));
        let bar = |row: &Row| {
            Some((scale * row.seconds?, Some((scale * row.seconds_min?, scale * row.seconds_max?))))
        };
        Self(format!("time in {unit}: median and range"), rows.iter().copied().map(bar).collect())
    }

    /// A panel for each figure that any of the rows has.
    fn all_of(rows: &[&Row]) -> Vec<Self> {
        // The larger of the two `units` is used if a figure reaches it.
        let counts = |what: &str, units: [(&str, u64); 2], count: fn(&Row) -> Option<u64>| {
            let is_large = rows.iter().any(|row| count(row) >= Some(units[1].1));
            let (unit, size) = units[usize::from(is_large)];
            let bars = rows.iter().map(|row| Some((count(row)? as f64 / size as f64, None)));
            Self(format!("{what}{unit}"), bars.collect())
        };
        let bytes = [(", in KiB", 1 << 10), (", in MiB", 1 << 20)];
        let numbers = [("", 1), (", in millions", 1_000_000)];
        let [peak, calls] = names_of_load(rows);
        let mut panels = vec![
            Self::of_times(rows),
            counts("instructions", numbers, |row| row.instructions),
            counts(peak, bytes, |row| Some(row.load?.peak_bytes)),
            counts(calls, numbers, |row| Some(row.load?.calls)),
            counts("peak resident memory", bytes, |row| row.peak_rss_bytes),
            counts("what Go would copy", bytes, |row| row.go_copied_bytes),
        ];
        panels.retain(|Self(_, bars)| bars.iter().any(Option::is_some));
        panels
    }

    /// `names` are those of the bars, which are drawn from the top down.
    fn draw(&self, area: &Area<'_>, names: &[&str], names_width: u32) -> Result<()> {
        let Self(title, bars) = self;
        // The axis runs upwards.
        let places = || bars.iter().rev().copied().enumerate();
        let ends =
            bars.iter().flatten().map(|(length, range)| range.map_or(*length, |range| range.1));
        let most = ends.fold(1e-3, f64::max);
        let mut chart = axes(area, names_width)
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
            .x_label_formatter(&|length| (*length as f32).to_string())
            .y_labels(bars.len())
            .y_label_formatter(&name)
            .x_desc(title)
            .label_style(FONT)
            .draw()?;
        let lengths = places().filter_map(|(place, bar)| Some((place, bar?.0)));
        let histogram = Histogram::horizontal(&chart).style(BLUE.filled()).margin(6);
        chart.draw_series(histogram.data(lengths))?;
        // A missing figure gets a label, because an absent bar would look like zero.
        chart.draw_series(places().filter(|(_, bar)| bar.is_none()).map(|(place, _)| {
            EmptyElement::at((0.0, SegmentValue::CenterOf(place)))
                + Text::new("not measured", (8, -5), FONT)
        }))?;
        chart.draw_series(places().filter_map(|(place, bar)| {
            let (middle, (low, high)) = (bar?.0, bar?.1?);
            let place = SegmentValue::CenterOf(place);
            Some(ErrorBar::new_horizontal(place, low, middle, high, BLACK, 8))
        }))?;
        Ok(())
    }
}

fn names_of_load(rows: &[&Row]) -> [&'static str; 2] {
    match rows.iter().any(|row| row.heap_calls.is_some()) {
        true => ["the heap's peak", "allocator calls"],
        false => ["the vectors' peak", "the vectors' growths"],
    }
}

/// Plots every rule's peak against its calls. Rules lie too close for a label each, so they have
/// numbers, which a list beside the plot explains. Neighbours share a number.
fn draw_front(area: &Area<'_>, rows: &[Row], recommended: Option<&str>) -> Result<()> {
    // One rule may have many times the peak of the others, so both scales are logarithmic.
    let log = |count: u64| (count.max(1) as f64).ln();
    let point = |row: &Row| Some((log(row.load?.calls), log(row.load?.peak_bytes)));
    let mut points = Vec::from_iter(rows.iter().filter_map(|row| Some((point(row)?, row))));
    points.sort_by(|left, right| left.0.partial_cmp(&right.0).expect("a logarithm is a number"));
    let range = |along: fn((f64, f64)) -> f64| {
        let all = || points.iter().map(|&(point, _)| along(point));
        let (low, high) = (all().reduce(f64::min)?, all().reduce(f64::max)?);
        let margin = 0.01 + (high - low) / 20.0;
        Some(low - margin..high + margin)
    };
    let Some((across, up)) = range(|point| point.0).zip(range(|point| point.1)) else {
        return Ok(());
    };
    let (plot, list) = area.split_horizontally(area.dim_in_pixel().0 - 360);
    let mut chart = axes(&plot, 110).build_cartesian_2d(across, up)?;
    let [peak, calls] = names_of_load(&Vec::from_iter(rows));
    chart
        .configure_mesh()
        .disable_mesh()
        .x_labels(6)
        .x_label_formatter(&|calls| format!("{:.0}", calls.exp()))
        .y_label_formatter(&|bytes| size(bytes.exp() as u64))
        .x_desc(format!(
            "{calls}, on logarithmic axes; the line joins the rules that no other beats in both"
        ))
        .y_desc(peak)
        .label_style(FONT)
        .draw()?;
    let is_on_front = |row: &Row| row.is_on_front == Some(true);
    let front = points.iter().filter(|(_, row)| is_on_front(row)).map(|&(point, _)| point);
    chart.draw_series(points.iter().map(|&(point, _)| Circle::new(point, 3, GREY.filled())))?;
    chart.draw_series(LineSeries::new(front, DARK_BLUE.filled().stroke_width(2)).point_size(5))?;
    let mut numbered = Vec::new();
    for (&(point, row), line) in points.iter().zip(1..) {
        let colour = if is_on_front(row) { DARK_BLUE } else { GREY };
        let font = FONT.into_font().color(&colour);
        let (x, y) = chart.backend_coord(&point);
        let is_near = |&(left, top): &(i32, i32)| x.abs_diff(left) < 14 && y.abs_diff(top) < 12;
        let shared = numbered.iter().position(is_near);
        let number = (shared.unwrap_or(numbered.len()) + 1).to_string();
        if shared.is_none() {
            numbered.push((x, y));
            chart.draw_series([
                EmptyElement::at(point) + Text::new(number.clone(), (5, -15), font.clone())
            ])?;
        }
        list.draw_text(&number, &font, (0, 17 * line))?;
        let is_recommended = recommended == Some(&row.policy);
        chart.draw_series(is_recommended.then(|| Circle::new(point, 9, BLACK)))?;
        let mark = if is_recommended { " (recommended)" } else { "" };
        list.draw_text(&format!("{}{mark}", row.policy), &font, (26, 17 * line))?;
    }
    Ok(())
}

pub fn save(path: &Path, report: &Report, is_search: bool) -> Result<()> {
    let names = report.sections.iter().flat_map(Section::shown).map(|row| row.policy.len() as u32);
    let names_width = LETTER_WIDTH * (names.fold(0, u32::max) + 1);
    let plot_height = if is_search { PLOT_HEIGHT } else { 0 };
    let strips =
        |section: &Section| Panel::all_of(&section.shown()).len().div_ceil(PANELS_PER_STRIP).max(1);
    let height = |section: &Section| {
        let strip_height = 70 + 36 * section.shown().len() as u32;
        TITLE_HEIGHT + plot_height + strips(section) as u32 * strip_height
    };
    let width = PANELS_PER_STRIP as u32 * (names_width + PANEL_WIDTH);
    chart::save(path, (width, report.sections.iter().map(height).sum()), |canvas| {
        let mut rest = canvas.clone();
        for section in &report.sections {
            let own;
            (own, rest) = rest.split_vertically(height(section));
            let title = printable(section.benchmark.as_ref().unwrap_or(&report.program));
            let (plot, bars) = own.titled(&title, TITLE_FONT)?.split_vertically(plot_height);
            if is_search {
                draw_front(&plot, &section.rows, report.recommended())?;
            }
            let names = Vec::from_iter(section.shown().iter().map(|row| &*row.policy));
            let areas = bars.split_evenly((strips(section), PANELS_PER_STRIP));
            for (area, panel) in areas.iter().zip(Panel::all_of(&section.shown())) {
                panel.draw(area, &names, names_width)?;
            }
        }
        Ok(())
    })
}
