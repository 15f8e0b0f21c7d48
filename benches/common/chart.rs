//! A summary as a dot chart.

use std::error::Error;
use std::path::Path;

use plotters::prelude::*;

use super::summary::Summary;

/// The chart has the first this many columns after the baseline's.
const COLOURS: [RGBColor; 5] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(86, 180, 233),
    RGBColor(90, 90, 90),
    RGBColor(190, 190, 190),
];

/// A row's name, such as `u64x256`. To save room, only the first of each element's rows names it.
fn label(row: &str) -> &str {
    row.rsplit_once('x').filter(|(_, len)| *len != "1").map_or(row, |(_, len)| len)
}

/// Draws each row's ratios on a logarithmic axis, so that a loss looks as large as the same gain.
pub fn draw(summary: &Summary, path: &Path) -> Result<(), Box<dyn Error>> {
    let (rows, columns) = (&summary.rows, &summary.columns[1..]);
    let columns = &columns[..columns.len().min(COLOURS.len())];
    let point =
        |column, index: usize| Some((index as i32, summary.ratio(&rows[index], column)?.log2()));
    let points = |column| (0..rows.len()).filter_map(move |index| point(column, index));
    let extent = columns.iter().map(String::as_str).flat_map(points).map(|(_, height)| height);
    let (low, high) =
        extent.fold((-1.0, 1.0), |(low, high), y| (y.floor().min(low), y.ceil().max(high)));

    let canvas = SVGBackend::new(path, (1100, 440)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&canvas)
        .caption("Push from empty: speed relative to std's Vec", ("sans-serif", 22))
        .margin(12)
        .x_label_area_size(44)
        .y_label_area_size(60)
        .build_cartesian_2d(-1..rows.len() as i32, low..high)?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .x_labels(rows.len() + 2)
        .y_labels((high - low) as usize + 1)
        .x_label_formatter(&|&index| rows.get(index as usize).map_or("", |row| label(row)).into())
        .y_label_formatter(&|height| format!("{}", height.exp2()))
        .x_desc("element x length")
        .y_desc("times Vec's speed (below 1 is slower)")
        .label_style(("sans-serif", 14))
        .draw()?;
    chart.draw_series(LineSeries::new(
        [(-1, 0.0), (rows.len() as i32, 0.0)],
        BLACK.stroke_width(2),
    ))?;
    for (column, colour) in columns.iter().zip(COLOURS) {
        chart
            .draw_series(points(column).map(|point| Circle::new(point, 5, colour.filled())))?
            .label(column)
            .legend(move |(x, y)| Circle::new((x + 10, y), 5, colour.filled()));
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperLeft)
        .background_style(WHITE)
        .border_style(BLACK)
        .label_font(("sans-serif", 15))
        .draw()?;
    Ok(canvas.present()?)
}
