//! Go's growth rule as a run-time value.

use alloc::string::String;
use core::fmt;
use core::ops::RangeInclusive;
use core::str::FromStr;

use super::{Block, Branch, Growth, formula};

/// A run of Go releases whose `append` gives the same capacities.
///
/// ```
/// use govec::policy::{Era, Growth};
///
/// let era: Era = "go1.21.13".parse()?;
/// assert_eq!(era, Era::Go1_18);
///
/// let growth = Growth::new(512, 512, 513, 8);
/// assert_eq!(era.target(growth), 832);
/// assert_eq!(era.round_up(832 * 8, false), 6784);
/// assert_eq!(era.next_capacity(growth), 6784 / 8);
/// # Ok::<(), govec::policy::ParseEraError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Era {
    /// Go 1.8 to 1.15: doubles while the *length* is below 1024, then adds a quarter.
    Go1_15,
    /// Go 1.16 and 1.17: tests the capacity instead, and gains the 24-byte size class.
    Go1_16,
    /// Go 1.18 to 1.21: doubles below 256, then adds a quarter and 192.
    Go1_18,
    /// Go 1.22 to 1.26: as 1.18, less an 8-byte header in mid-sized blocks that hold pointers.
    Go1_22,
}

/// Each step of one append. [`Era::explain`] makes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// The case of the formula that applies.
    pub branch: Branch,
    /// The formula's result, in elements.
    pub target: usize,
    /// The block that holds `target` elements. `None` if nothing is allocated, or if their size
    /// overflows `usize`.
    pub block: Option<Block>,
    /// The capacity after the append.
    pub new_capacity: usize,
}

impl Era {
    /// Every era, oldest first.
    pub const ALL: &[Self] = &[Self::Go1_15, Self::Go1_16, Self::Go1_18, Self::Go1_22];

    /// The `N` of each release Go 1.`N` in this era.
    pub const fn releases(self) -> RangeInclusive<u32> {
        match self {
            Self::Go1_15 => 8..=15,
            Self::Go1_16 => 16..=17,
            Self::Go1_18 => 18..=21,
            Self::Go1_22 => 22..=26,
        }
    }

    /// The capacity (up to Go 1.15, the length) at which doubling stops.
    #[inline]
    pub const fn threshold(self) -> usize {
        match self {
            Self::Go1_15 | Self::Go1_16 => 1024,
            Self::Go1_18 | Self::Go1_22 => 256,
        }
    }

    /// What each step past the threshold adds beside a quarter of the capacity.
    #[inline]
    pub const fn step_bonus(self) -> usize {
        match self {
            Self::Go1_15 | Self::Go1_16 => 0,
            Self::Go1_18 | Self::Go1_22 => 192,
        }
    }

    /// The formula before rounding, in elements: Go's `nextslicecap`.
    #[inline]
    pub const fn target(self, growth: Growth) -> usize {
        formula::target(self, growth).1
    }

    /// The block that Go allocates for `bytes`.
    #[inline]
    pub const fn block(self, bytes: usize, has_pointers: bool) -> Block {
        Block::new(self, bytes, has_pointers)
    }

    /// The usable bytes of that block, never fewer than `bytes`: Go's `roundupsize`.
    #[inline]
    pub const fn round_up(self, bytes: usize, has_pointers: bool) -> usize {
        self.block(bytes, has_pointers).usable_bytes()
    }

    /// The capacity after the append, never below `growth.required`: Go's `growslice`.
    #[inline]
    pub const fn next_capacity(self, growth: Growth) -> usize {
        self.explain(growth).new_capacity
    }

    /// [`next_capacity`](Self::next_capacity) with its intermediate results.
    ///
    /// ```
    /// use govec::policy::{Block, Branch, Era, Growth};
    ///
    /// let steps = Era::Go1_22.explain(Growth::new(64, 64, 65, 8).with_pointers(true));
    /// assert_eq!((steps.branch, steps.target), (Branch::Double, 128));
    /// assert!(matches!(steps.block, Some(Block::SizeClass { class: 1152, header: 8, .. })));
    /// assert_eq!(steps.new_capacity, 143);
    /// ```
    #[inline]
    pub const fn explain(self, growth: Growth) -> Explanation {
        let (branch, target) = formula::target(self, growth);
        let (block, new_capacity) = self.fit(target, growth);
        Explanation { branch, target, block, new_capacity }
    }

    /// The block for `target` elements, and how many it really holds.
    #[inline]
    pub(super) const fn fit(self, target: usize, growth: Growth) -> (Option<Block>, usize) {
        match target.checked_mul(growth.element_size) {
            Some(bytes @ 1..) if !growth.fits() => {
                let block = self.block(bytes, growth.has_pointers);
                (Some(block), block.usable_bytes() / growth.element_size)
            }
            _ => (None, target),
        }
    }
}

/// Prints the range of releases, as in `Go 1.18-1.21`.
impl fmt::Display for Era {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (first, last) = self.releases().into_inner();
        f.pad(&alloc::format!("Go 1.{first}-1.{last}"))
    }
}

/// Reads a release such as `1.22`, `1.22.3`, `go1.22.3`, `Go 1.22`, `v1.22`, `Go1_22` or `1.22rc1`.
impl FromStr for Era {
    type Err = ParseEraError;

    fn from_str(release: &str) -> Result<Self, ParseEraError> {
        minor_version(&release.trim().to_ascii_lowercase())
            .and_then(|minor| Self::ALL.iter().copied().find(|era| era.releases().contains(&minor)))
            .ok_or_else(|| ParseEraError { release: release.into() })
    }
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
        let (oldest, newest) = (*Era::Go1_15.releases().start(), *Era::Go1_22.releases().end());
        write!(
            f,
            "unknown Go release {:?}: the known ones are 1.{oldest} to 1.{newest}",
            self.release
        )
    }
}

impl core::error::Error for ParseEraError {}
