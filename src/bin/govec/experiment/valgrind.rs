//! Counts a run's instructions.

use std::ffi::OsString;
use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};

use super::benchmark::Answer;
use super::task::Part;
use crate::project::criterion::driver::MARKS;
use crate::project::files::search_path;

/// Looks on our own `PATH`, since Cargo's configuration may give the program another.
pub fn find() -> Result<PathBuf> {
    let found = search_path().map(|folder| folder.join("valgrind")).find(|path| path.is_file());
    Ok(path::absolute(found.context("--instructions needs valgrind, which is not on the PATH")?)?)
}

/// The start of a command line that runs a program under valgrind. Each process writes its count to
/// its own file in `folder`, so that a child of `fork` does not overwrite its parent's count.
pub(super) fn command_line(folder: &Path, part: &Part) -> Result<Vec<OsString>> {
    fs::create_dir(folder)?;
    let file = format!("{}/%p", folder.to_string_lossy().replace('%', "%%"));
    // callgrind is slower, but can count from one function to another.
    let tool = if part.id().is_some() { "callgrind" } else { "cachegrind" };
    let mut flags = vec![format!("--tool={tool}"), format!("--{tool}-out-file={file}")];
    flags.extend(["--cache-sim=no", "--quiet", "--vgdb=no"].map(String::from));
    if part.id().is_some() {
        let [start, end] = MARKS;
        flags.extend([format!("--zero-before={start}"), format!("--dump-before={end}")]);
    }
    Ok([find()?.into()].into_iter().chain(flags.into_iter().map(OsString::from)).collect())
}

/// Reads the instruction count of the process with the id `started`. If that process is the runner
/// from the project's Cargo configuration, it has no count, and the program is taken to be the
/// process with the next id that has one. For a benchmark, the count is that of one iteration.
pub fn count_in(folder: &Path, started: u32, part: &Part, answer: &Answer) -> Option<u64> {
    let files = fs::read_dir(folder).ok()?.flatten();
    let ids = files.filter_map(|file| file.file_name().to_str()?.parse().ok());
    let id: u32 = ids.min_by_key(|id: &u32| id.wrapping_sub(started))?;
    let total_of = |name: String| -> Option<u64> {
        let bytes = fs::read(folder.join(name)).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        text.lines().find_map(|line| line.strip_prefix("summary:")?.trim().parse().ok())
    };
    if part.id().is_none() {
        return total_of(id.to_string());
    }
    // Each batch of iterations has a numbered dump.
    let batches = (1..).map_while(|dump| total_of(format!("{id}.{dump}")));
    Some(batches.reduce(u64::saturating_add)? / answer.iteration()?.count)
}
