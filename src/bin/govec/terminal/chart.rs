//! What all charts share.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use plotters::coord::Shift;
use plotters::prelude::*;

pub const FONT: (&str, u32) = ("sans-serif", 15);
pub const TITLE_FONT: (&str, u32) = ("sans-serif", 22);
pub const DARK_BLUE: RGBColor = RGBColor(0, 114, 178);

pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// Writes what `draw` puts on a white canvas to an SVG file, and makes any folder that is missing
/// above it. If `draw` fails, nothing is written.
pub fn save(path: &Path, size: (u32, u32), draw: impl Fn(&Area<'_>) -> Result<()>) -> Result<()> {
    let mut svg = String::new();
    {
        let canvas = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        canvas.fill(&WHITE)?;
        draw(&canvas)?;
        canvas.present()?;
    }
    let folder = fs::create_dir_all(path.parent().unwrap_or(path));
    (folder.and_then(|()| fs::write(path, svg)))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Starts a chart that has room for labels below it, and `left` pixels for those beside it.
pub fn axes<'a, 'b>(area: &'a Area<'b>, left: u32) -> ChartBuilder<'a, 'a, SVGBackend<'b>> {
    let mut builder = ChartBuilder::on(area);
    builder.margin(12).x_label_area_size(44).y_label_area_size(left);
    builder
}
