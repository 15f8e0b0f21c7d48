//! What a policy's name says, and the forms that it takes: an answer, a type, bits and text.

use alloc::format;
use alloc::string::String;
use core::fmt;

use crate::policy::{
    BytesBuffer, CPython, Era, Growth, GrowthPolicy, Java, LibStdCpp, Release, RustStd, at_least,
    baselines, stack,
};

/// A built-in policy, picked by name. It prints in a form that parses back.
///
/// | Name | Policy |
/// |---|---|
/// | `1.8` to `1.27`, in any form that [`Release`] reads | [`Go1_8`](crate::policy::Go1_8) to [`Go1_27`](crate::policy::Go1_27) |
/// | `1.25-stack` to `1.27-stack` | [`OnStack`](crate::policy::OnStack) |
/// | `1.26-late`, `1.27-late` | [`EscapesLate`](crate::policy::EscapesLate) |
/// | any of those, then `-pointers` | [`WithPointers`](crate::policy::WithPointers) |
/// | `bytes.Buffer` | [`BytesBuffer`] |
/// | `rust`, `libstdc++`, `java`, `cpython` | [`RustStd`], [`LibStdCpp`], [`Java`], [`CPython`] |
/// | `1.001x` to `64x` | [`Factor`](crate::policy::Factor) |
/// | a factor, then `-classed` | [`SizeClassed`](crate::policy::SizeClassed) |
/// | any Go release above, then `-threshold-1024` | [`Threshold`](crate::policy::Threshold) |
/// | any name above, then `-from-16` | [`AtLeast`](crate::policy::AtLeast) |
///
/// The number after `-threshold` or `-from` is from 1 to 1,000,000. It is read at each growth, which
/// takes a few more instructions than the type does.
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
pub struct Named {
    pub(super) kind: Kind,
    pub(super) knobs: Knobs,
}

/// The numbers that may end a name. Each is 0 if the name does not have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Knobs {
    pub(super) threshold: u32,
    pub(super) floor: u32,
}

impl Knobs {
    pub(in crate::policy) const NONE: Self = Self { threshold: 0, floor: 0 };

    /// Reads only the knobs from a value of [`Named::to_bits`].
    #[inline(always)]
    pub(in crate::policy) fn from_bits(bits: u64) -> Self {
        let number = |shift: u32| (bits >> shift) as u32 % (1 << KNOB_BITS);
        Self { threshold: number(THRESHOLD_SHIFT), floor: number(FLOOR_SHIFT) }
    }

    #[inline(always)]
    fn threshold(self) -> Option<usize> {
        (self.threshold != 0).then_some(self.threshold as usize)
    }

    /// The question to put to the rule that the knobs wrap.
    #[inline(always)]
    pub(in crate::policy) fn restate(self, growth: Growth) -> Growth {
        growth.with_threshold(self.threshold())
    }

    /// That rule's answer, raised to the floor.
    #[inline(always)]
    pub(crate) fn raise(self, answer: usize, growth: Growth) -> usize {
        at_least::raised(answer, self.floor as usize, growth)
    }
}

// In `Named::to_bits` the kind takes the lowest bits, and the knobs follow.
pub(super) const KNOB_BITS: u32 = 20;
const THRESHOLD_SHIFT: u32 = 19;
const FLOOR_SHIFT: u32 = THRESHOLD_SHIFT + KNOB_BITS;

/// The number that tells the variants of [`Kind`] apart in a value of [`Named::to_bits`].
#[inline(always)]
fn tag_of(bits: u64) -> u64 {
    (bits % (1 << THRESHOLD_SHIFT)) >> u16::BITS
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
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

impl Kind {
    #[inline(always)]
    fn next_capacity(self, growth: Growth) -> usize {
        match self {
            Self::Go { release, start, has_pointers } => {
                let growth = growth.with_pointers(growth.has_pointers || has_pointers);
                let buffered = match start {
                    Start::Heap => None,
                    Start::Stack => stack::on_stack(growth),
                    Start::Late => stack::escapes_late(growth),
                };
                buffered.unwrap_or_else(|| release.era().next_capacity(growth))
            }
            Self::Factor { thousandths, is_classed } => {
                let target = baselines::scaled(growth, thousandths.into(), 1000);
                if is_classed { baselines::classed(target, growth) } else { target }
            }
            Self::Fixed(index) => (FIXED[usize::from(index)].rule)(growth),
        }
    }
}

/// Where Go's compiler starts a slice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Start {
    /// On the heap, as every slice did before Go 1.25.
    Heap,
    /// In the stack buffer, as under [`OnStack`](crate::policy::OnStack).
    Stack,
    /// In the stack buffer until it is returned, as under [`EscapesLate`](crate::policy::EscapesLate).
    Late,
}

impl Start {
    pub(super) const ALL: [Self; 3] = [Self::Heap, Self::Stack, Self::Late];

    /// The suffix that follows the release in a policy's name, and the first release that has this
    /// behaviour.
    pub(super) const fn suffix_and_release(self) -> (&'static str, Release) {
        match self {
            Self::Heap => ("", Release::OLDEST),
            Self::Stack => ("-stack", Release::STACK_BUFFER),
            Self::Late => ("-late", Release::LATE_ESCAPE),
        }
    }
}

pub(super) const POINTERS: &str = "-pointers";
pub(super) const CLASSED: &str = "-classed";
pub(super) const THRESHOLD: &str = "-threshold";
pub(super) const FROM: &str = "-from";

/// A policy without parameters.
pub(super) struct Fixed {
    /// The names that parse as this policy. `Display` prints the first.
    pub(super) names: &'static [&'static str],
    rule: fn(Growth) -> usize,
    rust_type: &'static str,
}

macro_rules! fixed {
    ($($policy:ident: $names:expr,)+) => {
        &[$(Fixed { names: &$names, rule: $policy::next_capacity, rust_type: stringify!($policy) }),+]
    };
}

pub(super) const FIXED: &[Fixed] = fixed! {
    RustStd: ["rust", "std", "vec", "ruststd"],
    LibStdCpp: ["libstdc++", "libstdcpp", "c++", "cpp"],
    Java: ["java"],
    CPython: ["cpython", "python"],
    BytesBuffer: ["bytes.Buffer", "bytesbuffer", "bytes-buffer"],
};

impl Named {
    /// std's rule, [`RustStd`].
    pub const RUST: Self = Self::plain(Kind::Fixed(0));
    pub(in crate::policy) const LIBSTDCPP: Self = Self::plain(Kind::Fixed(1));
    pub(in crate::policy) const JAVA: Self = Self::plain(Kind::Fixed(2));
    pub(in crate::policy) const CPYTHON: Self = Self::plain(Kind::Fixed(3));
    pub(in crate::policy) const BYTES_BUFFER: Self = Self::plain(Kind::Fixed(4));

    const fn plain(kind: Kind) -> Self {
        Self { kind, knobs: Knobs::NONE }
    }

    /// The same policy without `-threshold` and `-from`.
    #[inline]
    pub(in crate::policy) fn without_knobs(self) -> Self {
        Self::plain(self.kind)
    }

    /// The same policy without `-from`.
    #[must_use]
    pub fn without_first_capacity(self) -> Self {
        Self { knobs: Knobs { floor: 0, ..self.knobs }, ..self }
    }

    /// The number after `-threshold`, if the name has one.
    #[inline]
    pub fn threshold(self) -> Option<usize> {
        self.knobs.threshold()
    }

    /// The policies that the name `all` stands for in a list: each era, `1.25-stack`, `1.26-late`,
    /// `1.5x`, `bytes.Buffer` and the other languages' policies.
    pub fn all() -> impl Iterator<Item = Self> {
        let eras = Era::ALL.iter().map(|&era| Self::from(era).kind);
        let buffered = [Start::Stack, Start::Late].map(|start| Kind::Go {
            release: start.suffix_and_release().1,
            start,
            has_pointers: false,
        });
        let factor = Kind::Factor { thousandths: 1500, is_classed: false };
        eras.chain(buffered)
            .chain([factor])
            .chain((0..FIXED.len() as u8).map(Kind::Fixed))
            .map(Self::plain)
    }

    /// The capacity to grow to, as [`GrowthPolicy::next_capacity`] gives it.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn next_capacity(self, growth: Growth) -> usize {
        self.knobs.raise(self.kind.next_capacity(self.knobs.restate(growth)), growth)
    }

    /// The Go release whose formula this follows, if there is one.
    pub fn release(self) -> Option<Release> {
        match self.kind {
            Kind::Go { release, .. } => Some(release),
            _ => None,
        }
    }

    /// The type that grows as this policy does, as it is written with `govec::policy::*` in scope.
    ///
    /// ```
    /// let policy: govec::policy::Named = "1.5x-from-16".parse()?;
    /// assert_eq!(policy.rust_type(), "AtLeast<16, Factor<3, 2>>");
    /// # Ok::<(), govec::policy::ParsePolicyError>(())
    /// ```
    pub fn rust_type(self) -> String {
        let wrap = |is_needed, opening: &str, inner: String| {
            if is_needed { format!("{opening}{inner}>") } else { inner }
        };
        let Knobs { threshold, floor } = self.knobs;
        let rule = match self.kind {
            Kind::Go { release, start, has_pointers } => {
                let go = format!("Go1_{}", release.minor());
                let go = wrap(threshold != 0, &format!("Threshold<{threshold}, "), go);
                let go = wrap(start == Start::Stack, "OnStack<", go);
                let go = wrap(start == Start::Late, "EscapesLate<", go);
                wrap(has_pointers, "WithPointers<", go)
            }
            Kind::Factor { thousandths, is_classed } => {
                let divides_both =
                    |divisor: &u16| thousandths % divisor == 0 && 1000 % divisor == 0;
                let common = (1..=1000).rfind(divides_both).expect("1 divides both");
                let factor = format!("Factor<{}, {}>", thousandths / common, 1000 / common);
                wrap(is_classed, "SizeClassed<", factor)
            }
            Kind::Fixed(index) => FIXED[usize::from(index)].rust_type.into(),
        };
        wrap(floor != 0, &format!("AtLeast<{floor}, "), rule)
    }

    /// How many bits [`to_bits`](Self::to_bits) needs.
    pub(in crate::policy) const BITS: u32 = FLOOR_SHIFT + KNOB_BITS;

    /// The whole value as a number that is never 0, so that threads can share it in an atomic.
    #[inline]
    pub(crate) fn to_bits(self) -> u64 {
        let (payload, tag): (u16, u64) = match self.kind {
            Kind::Go { release, start, has_pointers } => {
                let payload = u16::from_le_bytes([release.minor() as u8, start as u8]);
                (payload, 2 + u64::from(has_pointers))
            }
            Kind::Factor { thousandths, is_classed } => (thousandths, 4 + u64::from(is_classed)),
            Kind::Fixed(index) => (index.into(), 1),
        };
        let knobs = u64::from(self.knobs.threshold) << THRESHOLD_SHIFT
            | u64::from(self.knobs.floor) << FLOOR_SHIFT;
        u64::from(payload) | tag << u16::BITS | knobs
    }

    pub(in crate::policy) fn is_factor(self) -> bool {
        matches!(self.kind, Kind::Factor { .. })
    }

    /// The answer of the factor whose `to_bits` these are, without its knobs. `None` for another policy.
    #[inline(always)]
    pub(in crate::policy) fn by_factor(bits: u64, growth: Growth) -> Option<usize> {
        let tag = tag_of(bits);
        let factor = Kind::Factor { thousandths: bits as u16, is_classed: tag == 5 };
        matches!(tag, 4 | 5).then(|| factor.next_capacity(growth))
    }

    /// Undoes `to_bits`, and ignores any higher bits.
    #[inline]
    pub(crate) fn from_bits(bits: u64) -> Option<Self> {
        let (payload, tag) = (bits as u16, tag_of(bits));
        let [low, high] = payload.to_le_bytes();
        let kind = match tag {
            1 => Kind::Fixed(low),
            2 | 3 => Kind::Go {
                release: Release::new(low.into())?,
                start: Start::ALL[usize::from(high)],
                has_pointers: tag == 3,
            },
            4 | 5 => Kind::Factor { thousandths: payload, is_classed: tag == 5 },
            _ => return None,
        };
        Some(Self { kind, knobs: Knobs::from_bits(bits) })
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
        Self::plain(Kind::Go { release, start: Start::Heap, has_pointers: false })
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
        let mut name = match self.kind {
            Kind::Go { release, start, has_pointers } => {
                let (start, pointers) =
                    (start.suffix_and_release().0, suffix(has_pointers, POINTERS));
                format!("{release}{start}{pointers}")
            }
            Kind::Factor { thousandths, is_classed } => {
                let factor = f64::from(thousandths) / 1000.0;
                format!("{factor}x{}", suffix(is_classed, CLASSED))
            }
            Kind::Fixed(index) => FIXED[usize::from(index)].names[0].into(),
        };
        for (knob, number) in [(THRESHOLD, self.knobs.threshold), (FROM, self.knobs.floor)] {
            if number != 0 {
                name += &format!("{knob}-{number}");
            }
        }
        f.pad(&name)
    }
}
