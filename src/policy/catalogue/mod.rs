//! Every built-in policy as a value with a name.

mod parse;

use alloc::format;
use core::fmt;

pub use self::parse::ParsePolicyError;
use super::{
    BytesBuffer, CPython, Era, Growth, GrowthPolicy, Java, LibStdCpp, Release, RustStd, baselines,
    stack,
};

/// A built-in policy, picked by name. It prints in a form that parses back.
///
/// | Name | Policy |
/// |---|---|
/// | `1.8` to `1.27`, in any form that [`Release`] reads | [`Go1_8`](super::Go1_8) to [`Go1_27`](super::Go1_27) |
/// | `1.25-stack` to `1.27-stack` | [`OnStack`](super::OnStack) |
/// | `1.26-late`, `1.27-late` | [`EscapesLate`](super::EscapesLate) |
/// | any of those, then `-pointers` | [`WithPointers`](super::WithPointers) |
/// | `bytes.Buffer` | [`BytesBuffer`] |
/// | `rust`, `libstdc++`, `java`, `cpython` | [`RustStd`], [`LibStdCpp`], [`Java`], [`CPython`] |
/// | `1.001x` to `64x` | [`Factor`](super::Factor) |
/// | a factor, then `-classed` | [`SizeClassed`](super::SizeClassed) |
///
/// ```
/// use govec::policy::{Growth, Named};
///
/// let policy: Named = "1.5x".parse()?;
/// assert_eq!(policy.next_capacity(Growth::new(100, 100, 101, 8)), 150);
/// assert_eq!(policy.to_string(), "1.5x");
/// # Ok::<(), govec::policy::ParsePolicyError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Named(Kind);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Kind {
    Go {
        release: Release,
        start: Start,
        has_pointers: bool,
    },
    Factor {
        thousandths: u16,
        is_classed: bool,
    },
    /// An index into [`FIXED`].
    Fixed(u8),
}

/// Where Go's compiler starts a slice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Start {
    Heap,
    Stack,
    Late,
}

impl Start {
    const ALL: [Self; 3] = [Self::Heap, Self::Stack, Self::Late];

    /// The suffix that follows the release in a policy's name, and the first release that has this
    /// behaviour.
    const fn suffix_and_release(self) -> (&'static str, Release) {
        match self {
            Self::Heap => ("", Release::OLDEST),
            Self::Stack => ("-stack", Release::STACK_BUFFER),
            Self::Late => ("-late", Release::LATE_ESCAPE),
        }
    }
}

const POINTERS: &str = "-pointers";
const CLASSED: &str = "-classed";

/// A policy without parameters.
struct Fixed {
    /// The names that parse as this policy. `Display` prints the first.
    names: &'static [&'static str],
    rule: fn(Growth) -> usize,
}

const FIXED: &[Fixed] = &[
    Fixed { names: &["rust", "std", "vec", "ruststd"], rule: RustStd::next_capacity },
    Fixed { names: &["libstdc++", "libstdcpp", "c++", "cpp"], rule: LibStdCpp::next_capacity },
    Fixed { names: &["java"], rule: Java::next_capacity },
    Fixed { names: &["cpython", "python"], rule: CPython::next_capacity },
    Fixed {
        names: &["bytes.Buffer", "bytesbuffer", "bytes-buffer"],
        rule: BytesBuffer::next_capacity,
    },
];

impl Named {
    /// std's rule, [`RustStd`].
    pub const RUST: Self = Self(Kind::Fixed(0));
    pub(super) const LIBSTDCPP: Self = Self(Kind::Fixed(1));
    pub(super) const JAVA: Self = Self(Kind::Fixed(2));
    pub(super) const CPYTHON: Self = Self(Kind::Fixed(3));
    pub(super) const BYTES_BUFFER: Self = Self(Kind::Fixed(4));

    /// The policies that the name `all` stands for in a list: each era, `1.25-stack`, `1.26-late`,
    /// `1.5x`, `bytes.Buffer` and the other languages' policies.
    pub fn all() -> impl Iterator<Item = Self> {
        let eras = Era::ALL.iter().map(|&era| Self::from(era).0);
        let buffered = [Start::Stack, Start::Late].map(|start| Kind::Go {
            release: start.suffix_and_release().1,
            start,
            has_pointers: false,
        });
        let factor = Kind::Factor { thousandths: 1500, is_classed: false };
        eras.chain(buffered)
            .chain([factor])
            .chain((0..FIXED.len() as u8).map(Kind::Fixed))
            .map(Self)
    }

    /// The capacity to grow to, as [`GrowthPolicy::next_capacity`] gives it.
    #[inline]
    pub fn next_capacity(self, growth: Growth) -> usize {
        match self.0 {
            Kind::Go { release, start, has_pointers } => {
                let growth = growth.with_pointers(growth.has_pointers || has_pointers);
                let buffered = match start {
                    Start::Heap => None,
                    Start::Stack => stack::on_stack(growth),
                    Start::Late => stack::escapes_late(growth),
                };
                buffered.unwrap_or_else(|| release.era().next_capacity(growth))
            }
            Kind::Factor { thousandths, is_classed } => {
                let target = baselines::scaled(growth, thousandths.into(), 1000);
                if is_classed { baselines::classed(target, growth) } else { target }
            }
            Kind::Fixed(index) => (FIXED[usize::from(index)].rule)(growth),
        }
    }

    /// The Go release whose `append` this is, if it is one.
    pub fn release(self) -> Option<Release> {
        match self.0 {
            Kind::Go { release, .. } => Some(release),
            _ => None,
        }
    }

    /// The whole value as a number of 28 bits that is never 0, so that threads can share it in an
    /// atomic.
    #[inline]
    pub(crate) fn to_bits(self) -> u32 {
        u32::from_le_bytes(match self.0 {
            Kind::Go { release, start, has_pointers } => {
                [1, has_pointers.into(), release.minor() as u8, start as u8]
            }
            Kind::Factor { thousandths, is_classed } => {
                let [low, high] = thousandths.to_le_bytes();
                [2 + 2 * u8::from(is_classed), low, high, 0]
            }
            Kind::Fixed(index) => [3, index, 0, 0],
        })
    }

    #[inline]
    pub(crate) fn from_bits(bits: u32) -> Option<Self> {
        Some(Self(match bits.to_le_bytes() {
            [1, has_pointers, minor, start] => Kind::Go {
                release: Release::new(minor.into())?,
                start: Start::ALL[usize::from(start)],
                has_pointers: has_pointers != 0,
            },
            [tag @ (2 | 4), low, high, _] => {
                Kind::Factor { thousandths: u16::from_le_bytes([low, high]), is_classed: tag == 4 }
            }
            [3, index, ..] => Kind::Fixed(index),
            _ => return None,
        }))
    }
}

/// Go 1.22, as for [`GoVec`](crate::GoVec).
impl Default for Named {
    fn default() -> Self {
        Era::Go1_22.into()
    }
}

impl From<Release> for Named {
    fn from(release: Release) -> Self {
        Self(Kind::Go { release, start: Start::Heap, has_pointers: false })
    }
}

/// The era's first release.
impl From<Era> for Named {
    fn from(era: Era) -> Self {
        Release::from(era).into()
    }
}

impl fmt::Display for Named {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suffix = |is_present, suffix| if is_present { suffix } else { "" };
        match self.0 {
            Kind::Go { release, start, has_pointers } => f.pad(&format!(
                "{release}{}{}",
                start.suffix_and_release().0,
                suffix(has_pointers, POINTERS)
            )),
            Kind::Factor { thousandths, is_classed } => {
                let factor = f64::from(thousandths) / 1000.0;
                f.pad(&format!("{factor}x{}", suffix(is_classed, CLASSED)))
            }
            Kind::Fixed(index) => f.pad(FIXED[usize::from(index)].names[0]),
        }
    }
}
