//! A summary as a dot chart. The speeds are on a logarithmic axis, so that a loss looks as large as the
//! same gain.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use std::path::Path;
use std::{fs, io};

use plotters::coord::Shift;
use plotters::prelude::*;

use super::Summary;
use crate::display::printable;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<io::Error>>;

/// The colours of the first subjects, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(86, 180, 233),
    RGBColor(90, 90, 90),
    RGBColor(190, 190, 190),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
];
const FONT: (&str, u32) = ("sans-serif", 14);

// These are in pixels.
const PLOT_WIDTH: u32 = 1100;
const MIN_HEIGHT: u32 = 440;
const LETTER_WIDTH: u32 = 8;
const DOT_RADIUS: u32 = 5;
const LEGEND_TOP: u32 = 54;
const LEGEND_LINE: u32 = 22;
const LEGEND_INDENT: u32 = 24;

impl Summary {
    /// Draws the speeds as a chart, in SVG.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn draw(&self, path: impl AsRef<Path>) -> io::Result<()> {
        fs::write(path, to_svg(self).map_err(io::Error::other)?)
    }
}

fn to_svg(summary: &Summary) -> Drawn<String> {
    let subjects = Vec::from_iter(summary.subjects().into_iter().skip(1));
    let names = Vec::from_iter(subjects.iter().map(|subject| printable(subject)));
    let widest_name = names.iter().map(|name| width(name)).max().unwrap_or(0);
    let width = PLOT_WIDTH + 2 * LEGEND_INDENT + widest_name;
    let height = MIN_HEIGHT.max(LEGEND_TOP + LEGEND_LINE * names.len() as u32);

    let mut svg = String::new();
    {
        let canvas = SVGBackend::with_string(&mut svg, (width, height)).into_drawing_area();
        canvas.fill(&WHITE)?;
        let (plot, legend) = canvas.split_horizontally(PLOT_WIDTH);
        draw_speeds(&plot, summary, &subjects)?;
        draw_legend(&legend, &names)?;
        canvas.present()?;
    }
    Ok(svg)
}

fn draw_speeds(area: &Area<'_>, summary: &Summary, subjects: &[&str]) -> Drawn {
    let outcomes = &summary.outcomes;
    let points_of = |subject: &&str| {
        let points = outcomes
            .iter()
            .zip(0..)
            .filter_map(|(outcome, place)| Some((place, outcome.speed_of(subject)?.ratio.log2())));
        Vec::<(i32, f64)>::from_iter(points)
    };
    let series = Vec::from_iter(subjects.iter().map(points_of));
    let heights = || series.iter().flatten().map(|&(_, height)| height);
    let low = heights().fold(-1.0, f64::min).floor();
    let high = heights().fold(1.0, f64::max).ceil();
    let (labels, end) = (labels(summary), outcomes.len() as i32);

    let mut chart = ChartBuilder::on(area)
        .caption(summary.title(), (FONT.0, 22))
        .margin(12)
        .x_label_area_size(44)
        .y_label_area_size(64)
        .build_cartesian_2d(-1..end, low..high)?;
    chart
        .configure_mesh()
        // With no light lines at all, plotters overflows an integer.
        .max_light_lines(1)
        .light_line_style(TRANSPARENT)
        .x_labels(labels.len() + 2)
        .y_labels((high - low) as usize + 1)
        .x_label_formatter(&|&place| labels.get(place as usize).cloned().unwrap_or_default())
        .y_label_formatter(&|&height| match height.abs().exp2() {
            factor if height < 0.0 => format!("1/{factor}"),
            factor => format!("{factor}"),
        })
        .x_desc(if summary.has_sizes() { "size" } else { "" })
        .y_desc("speed")
        .label_style(FONT)
        .draw()?;
    chart.draw_series(LineSeries::new([(-1, 0.0), (end, 0.0)], BLACK.stroke_width(2)))?;
    let name_at = |place: i32| &outcomes[place as usize].name;
    // The first subject is drawn last, so that no other hides it.
    for (index, points) in series.iter().enumerate().rev() {
        for sweep in points.chunk_by(|left, right| name_at(left.0) == name_at(right.0)) {
            chart.draw_series(LineSeries::new(sweep.iter().copied(), colour(index).mix(0.4)))?;
        }
        let dot = |&point| Circle::new(point, DOT_RADIUS, colour(index).filled());
        chart.draw_series(points.iter().map(dot))?;
    }
    Ok(())
}

fn draw_legend(area: &Area<'_>, names: &[String]) -> Drawn {
    for (index, name) in names.iter().enumerate() {
        let middle = (LEGEND_TOP + LEGEND_LINE * index as u32) as i32;
        let (indent, top) = (LEGEND_INDENT as i32, middle - DOT_RADIUS as i32);
        area.draw(&Circle::new((indent / 2, middle), DOT_RADIUS, colour(index).filled()))?;
        area.draw(&Text::new(name.as_str(), (indent, top), FONT))?;
    }
    Ok(())
}

/// A label for each outcome. To save room only the first size of each sweep has its name, and if the
/// labels would still run into each other, some are empty.
fn labels(summary: &Summary) -> Vec<String> {
    let mut labels = Vec::new();
    for sweep in summary.outcomes.chunk_by(|left, right| left.name == right.name) {
        labels.push(printable(&summary.label_of(&sweep[0])));
        labels.extend(sweep[1..].iter().map(|outcome| outcome.size_label().unwrap_or_default()));
    }
    let room = PLOT_WIDTH / (labels.len() as u32 + 1);
    let needed = labels.windows(2).map(|pair| (width(&pair[0]) + width(&pair[1])) / 2).max();
    let step = needed.unwrap_or(0).div_ceil(room.max(1)).max(1) as usize;
    labels.chunks_mut(step).flat_map(|chunk| &mut chunk[1..]).for_each(String::clear);
    labels
}

fn colour(index: usize) -> RGBAColor {
    COLOURS.get(index).map_or(Palette99::pick(index).to_rgba(), Color::to_rgba)
}

/// About how many pixels wide a text is. The viewer chooses the font.
fn width(text: &str) -> u32 {
    LETTER_WIDTH * text.chars().count() as u32
}
