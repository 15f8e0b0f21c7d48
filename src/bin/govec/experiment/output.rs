//! Reads the files that a program's output was written to.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::thread;
use std::time::Duration;

use bstr::{ByteSlice, Finder};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// The last few lines of the file that are not blank, up to any backtrace.
pub fn tail(path: &Path) -> io::Result<Vec<String>> {
    const MAX_BYTES: u64 = 64 << 10;
    const MAX_LINES: usize = 8;
    let (mut file, mut end) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(MAX_BYTES)))?;
    file.read_to_end(&mut end)?;
    let end = String::from_utf8_lossy(&end);
    let lines = end
        .lines()
        .take_while(|line| *line != "stack backtrace:")
        .filter(|line| !line.trim().is_empty());
    let mut lines: Vec<String> = lines.map(|line| line.chars().take(200).collect()).collect();
    Ok(lines.split_off(lines.len().saturating_sub(MAX_LINES)))
}

/// A hash of the program's output, after replacing the paths in `aliases`.
///
/// A test harness prints its results in any order, and then the time that they took. So with
/// `is_test`, the hash ignores the order of the lines and the line with the time.
pub fn hash(path: &Path, aliases: &[(&Path, &Path)], is_test: bool) -> io::Result<u64> {
    let (mut reader, mut line, mut hash) = (BufReader::new(File::open(path)?), Vec::new(), 0u64);
    let aliases = Vec::from_iter(aliases.iter().map(|(from, to)| {
        (Finder::new(from.as_os_str().as_encoded_bytes()), to.as_os_str().as_encoded_bytes())
    }));
    while reader.by_ref().take(1 << 24).read_until(b'\n', &mut line)? != 0 {
        for (from, to) in &aliases {
            if from.find(&line).is_some() {
                line = line.replace(from.needle(), to);
            }
        }
        hash = match is_test {
            true if line.starts_with(b"test result:") => hash,
            true => hash.wrapping_add(xxh3_64(&line)),
            false => xxh3_64_with_seed(&line, hash),
        };
        line.clear();
    }
    Ok(hash)
}

/// Copies whatever is written to the files to standard error, until the program has ended.
pub fn show(paths: [&Path; 2], has_ended: impl Fn() -> bool) {
    let mut files = Vec::from_iter(paths.into_iter().flat_map(File::open));
    loop {
        let is_last = has_ended();
        files.iter_mut().for_each(|file| drop(io::copy(file, &mut io::stderr())));
        if is_last {
            return;
        }
        thread::sleep(Duration::from_millis(20));
    }
}
