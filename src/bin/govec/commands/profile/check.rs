//! Sets a run against its baseline, and repeats the run for as long as it seems worse.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use govec::profile::{LineCost, Report, Site};

use super::baseline::Baseline;
use super::changes::{Change, Changes};
use super::figure::Figure;
use super::profiled::Profiled;
use super::series::{self, Amounts, Limit, Series};
use crate::experiment::BuilderKind;

/// The rise in bytes that passes with the whole-program builder. A program holds its own path and
/// parts of its environment, whose lengths differ between checkouts. No rerun can show that.
const RESOLUTION_BYTES: u64 = 1024;

/// Compares a run of the project in `workspace` with the baseline. `percent` is the allowed rise.
///
/// `run_again` returns `None` for a run that recorded nothing. Such a run is not judged, and neither
/// is one that fails, is cut short, or skips some of the first run's work.
pub fn against(
    baseline: &Baseline,
    profiled: &Profiled,
    workspace: &Path,
    percent: f64,
    mut run_again: impl FnMut() -> Result<Option<Profiled>>,
) -> Result<Changes> {
    ensure!(
        profiled.is_complete,
        "the run was cut short, so it cannot be set against the baseline"
    );
    baseline.check_work(profiled.done(), workspace)?;
    let first = &profiled.report;
    let old_lines = baseline.lines.as_deref().unwrap_or_default();
    let of_run =
        |figure: Figure, run: &Report| amounts(figure, figure.of(run), &run.lines, &run.sites);
    let mut each =
        Vec::from_iter(Figure::stored_in(baseline).into_iter().map(|(figure, total)| {
            let has_paths = figure.is_bytes() && baseline.builder() == BuilderKind::WholeProgram;
            // What Go would copy costs nothing under another rule. An old file has no better figure.
            let is_judged =
                figure != Figure::GoCopiedBytes || first.is_under_go || baseline.lines.is_none();
            let resolution = if has_paths { RESOLUTION_BYTES } else { 0 };
            let limit =
                Limit { percent: if is_judged { percent } else { f64::INFINITY }, resolution };
            let before = amounts(figure, total, old_lines, &baseline.sites);
            (figure, Series { before, runs: vec![of_run(figure, first)], limit })
        }));

    let (start, mut unjudged_runs) = (Instant::now(), 0);
    for runs in 1.. {
        let all = |is: fn(&Series) -> bool| each.iter().all(|(_, series)| is(series));
        if all(Series::is_cleared)
            || series::are_enough(runs, start.elapsed(), all(Series::are_all_alike))
        {
            break;
        }
        let is_repeat = |run: &Profiled| {
            run.is_complete && run.done().repeats(profiled.done(), baseline.lines.as_deref())
        };
        let Some(Profiled { report: run, .. }) = run_again()?.filter(is_repeat) else {
            unjudged_runs += 1;
            continue;
        };
        each.iter_mut().for_each(|(figure, series)| series.runs.push(of_run(*figure, &run)));
    }

    let each = each.iter().map(|(figure, series)| {
        let before = figure.shares(old_lines, &baseline.sites);
        Change::new(*figure, series, before, figure.shares(&first.lines, &first.sites))
    });
    Ok(Changes { each: each.collect(), unjudged_runs, is_under_go: first.is_under_go })
}

fn amounts(figure: Figure, total: u64, lines: &[LineCost], sites: &[Site]) -> Amounts {
    let shares = if figure.adds_up_by_line() { figure.shares(lines, sites) } else { Vec::new() };
    Amounts::new(total, &shares)
}
