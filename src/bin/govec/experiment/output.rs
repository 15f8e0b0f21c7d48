//! What is kept of a program's output, in bounded memory.

use std::path::Path;

use aho_corasick::{AhoCorasick, MatchKind};
use anyhow::Result;
use xxhash_rust::xxh3::Xxh3Default;

use super::capture::Sink;
use super::test_harness::{TestLog, TestsRun};

/// The end of an output.
#[derive(Default)]
pub struct Tail(Vec<u8>);

impl Sink for Tail {
    fn add(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
        if self.0.len() > 16 * Self::MAX_BYTES {
            self.0.drain(..self.0.len() - Self::MAX_BYTES);
        }
    }
}

impl Tail {
    const MAX_BYTES: usize = 64 << 10;
    const MAX_LINES: usize = 8;

    /// The last few lines that are not blank, up to any backtrace.
    pub fn lines(&self) -> Vec<String> {
        let end = String::from_utf8_lossy(&self.0[self.0.len().saturating_sub(Self::MAX_BYTES)..]);
        let lines = end
            .lines()
            .take_while(|line| *line != "stack backtrace:")
            .filter(|line| !line.trim().is_empty());
        let mut lines: Vec<String> = lines.map(|line| line.chars().take(200).collect()).collect();
        lines.split_off(lines.len().saturating_sub(Self::MAX_LINES))
    }
}

/// Digests a program's standard output as it arrives.
pub struct Digester {
    /// The paths to replace, and their replacements.
    paths: AhoCorasick,
    replacements: Vec<Vec<u8>>,
    /// The latest bytes, in which a path may have begun.
    held: Vec<u8>,
    hasher: Xxh3Default,
    /// For a test target, these take the place of `hasher`.
    harness: Option<(TestLog, Tail)>,
}

/// What a [`Digester`] has found.
pub struct Digest {
    pub hash: u64,
    pub tests: Option<TestsRun>,
    /// The last lines of a test target, whose harness explains a failure on standard output.
    pub harness_lines: Vec<String>,
}

impl Digester {
    /// Each path in `aliases` counts as its replacement. Where two begin at the same place, the
    /// first is used.
    pub fn new(aliases: &[(&Path, &Path)], is_test: bool) -> Result<Self> {
        let bytes = |path: &Path| path.as_os_str().as_encoded_bytes().to_vec();
        let (paths, replacements): (Vec<_>, _) =
            aliases.iter().map(|(from, to)| (bytes(from), bytes(to))).unzip();
        let paths = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(paths)?;
        let harness = is_test.then(Default::default);
        Ok(Self { paths, replacements, held: Vec::new(), hasher: Xxh3Default::new(), harness })
    }

    pub fn finish(mut self) -> Digest {
        self.release(self.held.len());
        let Some((log, tail)) = self.harness else {
            return Digest { hash: self.hasher.digest(), tests: None, harness_lines: Vec::new() };
        };
        let (hash, tests) = log.finish();
        Digest { hash, tests, harness_lines: tail.lines() }
    }

    /// Hashes the first `len` held bytes, and the rest of a path that begins among them.
    fn release(&mut self, len: usize) {
        let mut hash = |bytes: &[u8]| match &mut self.harness {
            Some((log, _)) => log.add(bytes),
            None => self.hasher.update(bytes),
        };
        let mut done = 0;
        for path in self.paths.find_iter(&self.held).take_while(|path| path.start() < len) {
            hash(&self.held[done..path.start()]);
            hash(&self.replacements[path.pattern()]);
            done = path.end();
        }
        hash(&self.held[done..len.max(done)]);
        self.held.drain(..len.max(done));
    }
}

impl Sink for Digester {
    fn add(&mut self, bytes: &[u8]) {
        if let Some((_, tail)) = &mut self.harness {
            tail.add(bytes);
        }
        self.held.extend(bytes);
        self.release(self.held.len().saturating_sub(self.paths.max_pattern_len()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_depends_on_the_text_and_not_on_its_pieces_or_its_build() {
        let aliases = [("/t/bin", "PROGRAM"), ("/t", "TARGET")]
            .map(|(from, to)| (Path::new(from), Path::new(to)));
        for is_test in [false, true] {
            let hash = |text: &str, piece| {
                let mut digester = Digester::new(&aliases, is_test).unwrap();
                text.as_bytes().chunks(piece).for_each(|bytes| digester.add(bytes));
                digester.finish().hash
            };
            let expected = hash("a PROGRAM\nTARGET/bi TARGETPROGRAM", 100);
            for piece in 1..30 {
                assert_eq!(hash("a /t/bin\n/t/bi /t/t/bin", piece), expected, "{piece}");
                assert_ne!(hash("a /t/bin\n/t/bi /t/t/bin.", piece), expected, "{piece}");
            }
        }
    }

    #[test]
    fn a_long_output_leaves_its_last_lines_and_little_else() {
        let mut tail = Tail::default();
        (0..100).for_each(|_| tail.add(&[b'x'; 50_000]));
        tail.add(b"\n\nlast\nstack backtrace:\n0: main");
        assert_eq!(tail.lines(), ["x".repeat(200), "last".into()]);
        assert!(tail.0.len() <= 1 << 20);
    }
}
