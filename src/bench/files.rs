//! The files that a comparison leaves in criterion's folder.
//!
//! criterion does not tell where that is, nor which folder a name gets, so this follows its rules.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, eprintln, fs, io};

use serde_json::{Value, json};

use super::{Outcome, Row, Summary, names};

/// The length in bytes at which criterion cuts a folder's name.
const MAX_FOLDER_NAME: usize = 64;

static CRITERION_FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let target = || env::var_os("CARGO_TARGET_DIR").map(PathBuf::from).or_else(ask_cargo);
    let default = || target().unwrap_or("target".into()).join("criterion");
    env::var_os("CRITERION_HOME").map_or_else(default, PathBuf::from)
});

/// Saves the figures, and for a sweep also the chart, whose path is returned. A failure is only a
/// warning, as with criterion's own files.
pub(super) fn save(summary: &Summary) -> Option<PathBuf> {
    let folder = CRITERION_FOLDER.join(folder_name(&summary.name));
    // The names of two comparisons can give the same folder.
    let stem = names::claim("govec", Some(&folder));
    let write = || -> io::Result<_> {
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("{stem}.json")), format!("{:#}\n", to_json(summary)))?;
        let chart = summary.has_sizes().then(|| folder.join(format!("{stem}.svg")));
        chart.map(|path| summary.draw(&path).map(|()| path)).transpose()
    };
    write().unwrap_or_else(|error| {
        eprintln!("warning: cannot save the figures in {}: {error}", folder.display());
        None
    })
}

/// The target folder of the workspace, if Cargo started this program.
fn ask_cargo() -> Option<PathBuf> {
    let mut cargo = Command::new(env::var_os("CARGO")?);
    let output = cargo.args(["metadata", "--format-version", "1", "--no-deps"]).output().ok()?;
    let metadata: Value = serde_json::from_slice(&output.stdout).ok()?;
    metadata["target_directory"].as_str().map(PathBuf::from)
}

fn folder_name(name: &str) -> String {
    let mut name = name.replace(['?', '"', '/', '\\', '*', '<', '>', ':', '|', '^'], "_");
    while name.len() > MAX_FOLDER_NAME {
        name.pop();
    }
    if cfg!(windows) { name.trim_end().to_lowercase() } else { name }
}

fn to_json(summary: &Summary) -> Value {
    let rows = summary
        .outcomes
        .iter()
        .flat_map(|outcome| outcome.rows.iter().map(move |row| row_to_json(outcome, row)));
    json!({
        "name": summary.name,
        "baseline": summary.subjects().first(),
        "rows": Vec::from_iter(rows),
    })
}

fn row_to_json(outcome: &Outcome, row: &Row) -> Value {
    let Row { subject, speed, counts, longest_growth } = row;
    json!({
        "subject": subject,
        "size": outcome.size,
        "speed": speed.map(|speed| speed.ratio),
        "interval": speed.map(|speed| speed.interval),
        "baseline_nanos": speed.map(|speed| speed.baseline_nanos),
        "growths": counts.map(|counts| counts.growths),
        "calls": counts.map(|counts| counts.calls),
        "copied_bytes": counts.map(|counts| counts.copied_bytes),
        "peak_bytes": counts.map(|counts| counts.peak_bytes),
        "unused_bytes": counts.map(|counts| counts.unused_bytes),
        "counts_are_exact": counts.map(|counts| !counts.collects_from_vector),
        "longest_growth_nanos": longest_growth.map(|time| time.as_nanos() as u64),
    })
}
