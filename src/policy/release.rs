//! One Go release, and what changed between releases of one era.

use alloc::string::String;
use core::fmt;
use core::str::FromStr;

use super::{Era, Word};

/// A Go release that an [`Era`] covers. It prints as `1.22`.
///
/// ```
/// use govec::policy::{Era, Release};
///
/// let release: Release = "go1.19.4".parse()?;
/// assert_eq!((release.minor(), release.era()), (19, Era::Go1_18));
/// assert_eq!(release.overflow_message(), "growslice: cap out of range");
/// # Ok::<(), govec::policy::ParseEraError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release {
    minor: u8,
    era: Era,
}

impl Release {
    /// The first release that is known.
    pub const OLDEST: Self = Self::first_of(Era::ALL[0]);
    /// The last release that is known.
    pub const NEWEST: Self = Self::last_of(Era::ALL[Era::ALL.len() - 1]);
    /// The first release with the stack buffer that [`OnStack`](super::OnStack) models.
    pub(super) const STACK_BUFFER: Self = Self::new(25).unwrap();
    /// The first release with the late move to the heap that [`EscapesLate`](super::EscapesLate)
    /// models.
    pub(super) const LATE_ESCAPE: Self = Self::new(26).unwrap();

    /// Go 1.`minor`, if an era covers it.
    pub const fn new(minor: u32) -> Option<Self> {
        let mut eras = Era::ALL;
        while let [era, later @ ..] = eras {
            if *era.releases().start() <= minor && minor <= *era.releases().end() {
                return Some(Self { minor: minor as u8, era: *era });
            }
            eras = later;
        }
        None
    }

    const fn first_of(era: Era) -> Self {
        Self { minor: *era.releases().start() as u8, era }
    }

    pub(crate) const fn last_of(era: Era) -> Self {
        Self { minor: *era.releases().end() as u8, era }
    }

    /// The `N` of Go 1.`N`.
    pub const fn minor(self) -> u32 {
        self.minor as u32
    }

    /// The era that gives its capacities.
    pub const fn era(self) -> Era {
        self.era
    }

    /// What `append` panics with, after `runtime error: `, when the slice would be too large.
    pub const fn overflow_message(self) -> &'static str {
        if self.minor <= 19 { "growslice: cap out of range" } else { "growslice: len out of range" }
    }

    /// The largest block in bytes that `append` asks for, on Linux, without that panic.
    pub const fn largest_block(self, word: Word) -> u64 {
        match word {
            Word::Bits32 => (1 << 32) - 1,
            Word::Bits64 if self.minor <= 10 => (1 << 39) - 1,
            Word::Bits64 => 1 << 48,
        }
    }
}

/// The era's first release.
impl From<Era> for Release {
    fn from(era: Era) -> Self {
        Self::first_of(era)
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&alloc::format!("1.{}", self.minor))
    }
}

/// Reads a release such as `1.22`, `1.22.3`, `go1.22.3`, `Go 1.22`, `v1.22`, `Go1_22` or `1.22rc1`.
impl FromStr for Release {
    type Err = ParseEraError;

    fn from_str(release: &str) -> Result<Self, ParseEraError> {
        Self::parse_without_allocating(release)
            .ok_or_else(|| ParseEraError { release: release.into() })
    }
}

impl Release {
    /// Like `parse`, but without the error value, which would allocate.
    pub(super) fn parse_without_allocating(release: &str) -> Option<Self> {
        in_lowercase(release.trim(), minor_version).and_then(Self::new)
    }
}

/// Calls `read` with `name` in lower case. This allocates nothing, because the policy's name may be
/// parsed inside the global allocator. A name that is too long for the buffer is passed on
/// unchanged.
pub(super) fn in_lowercase<R>(name: &str, read: impl FnOnce(&str) -> R) -> R {
    let mut buffer = [0; 64];
    let Some(lower) = buffer.get_mut(..name.len()) else { return read(name) };
    lower.copy_from_slice(name.as_bytes());
    lower.make_ascii_lowercase();
    read(core::str::from_utf8(lower).expect("only ASCII has changed"))
}

fn minor_version(release: &str) -> Option<u32> {
    let number = release.strip_prefix("go").unwrap_or(release).trim_start();
    let number = number.strip_prefix('v').unwrap_or(number);
    let after_major = number.strip_prefix('1')?.strip_prefix(['.', '_'])?;
    let (minor, patch) = [".", "_", "rc", "beta"]
        .iter()
        .find_map(|separator| after_major.split_once(separator))
        .unwrap_or((after_major, "0"));
    if patch != "x" {
        patch.parse::<u32>().ok()?;
    }
    minor.parse().ok()
}

/// The text names no Go release that an [`Era`] covers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseEraError {
    release: String,
}

impl fmt::Display for ParseEraError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (oldest, newest) = (Release::OLDEST, Release::NEWEST);
        write!(f, "unknown Go release {:?}: the known ones are {oldest} to {newest}", self.release)
    }
}

impl core::error::Error for ParseEraError {}
