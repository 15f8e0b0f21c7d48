//! Sets a run against its baseline, and repeats the run for as long as it seems worse.

use std::time::Instant;

use anyhow::Result;
use govec::profile::{LineCost, Report, Site};

use super::baseline::Baseline;
use super::changes::{Change, Changes, RESOLUTION_BYTES};
use super::figure::Figure;
use super::series::{self, Amounts, Limit, Series};
use super::work::{Done, Work};
use crate::experiment::BuilderKind;

/// Compares the `first` run, which did the `work`, with the baseline. `percent` is the allowed rise.
///
/// `run_again` returns `None` for a run that failed or was cut short. Such a run is not judged, and
/// neither is one that skips some of the first run's work.
pub fn against(
    baseline: &Baseline,
    (first, work): (&Report, &Work),
    percent: f64,
    mut run_again: impl FnMut() -> Result<Option<(Report, Work)>>,
) -> Result<Changes> {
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
            let series = Series {
                before: amounts(figure, total, old_lines, &baseline.sites),
                runs: vec![of_run(figure, first)],
                limit: Limit {
                    percent: if is_judged { percent } else { f64::INFINITY },
                    resolution,
                },
            };
            (figure, series)
        }));

    let (start, first_done) = (Instant::now(), Done { work, lines: &first.lines });
    let mut unjudged_runs = 0;
    for runs in 1.. {
        let all = |is: fn(&Series) -> bool| each.iter().all(|(_, series)| is(series));
        if all(Series::is_cleared)
            || series::are_enough(runs, start.elapsed(), all(Series::are_all_alike))
        {
            break;
        }
        let is_repeat = |(run, work): &(Report, Work)| {
            Done { work, lines: &run.lines }.repeats(first_done, baseline.lines.as_deref())
        };
        let Some((run, _)) = run_again()?.filter(is_repeat) else {
            unjudged_runs += 1;
            continue;
        };
        each.iter_mut().for_each(|(figure, series)| series.runs.push(of_run(*figure, &run)));
    }

    let each = each.iter().map(|(figure, series)| {
        let before = figure.parts(old_lines, &baseline.sites);
        Change::new(*figure, series, before, figure.parts(&first.lines, &first.sites))
    });
    Ok(Changes { each: each.collect(), unjudged_runs, is_under_go: first.is_under_go })
}

fn amounts(figure: Figure, total: u64, lines: &[LineCost], sites: &[Site]) -> Amounts {
    let parts = if figure.adds_up_by_line() { figure.parts(lines, sites) } else { Vec::new() };
    Amounts::new(total, &parts)
}
