//! Reading the names of policies.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use core::str::FromStr;

use super::named::{
    CLASSED, FIXED, FROM, KNOB_BITS, Kind, Knobs, Named, POINTERS, Start, THRESHOLD,
};
use crate::policy::Release;
use crate::policy::release::in_lowercase;

/// The text names no policy. The message gives the cause and the valid forms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParsePolicyError {
    name: String,
    cause: Cause,
}

/// A [`ParsePolicyError`] that borrows the name.
pub(in crate::policy) struct BorrowedError<'a> {
    name: &'a str,
    cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cause {
    Unknown,
    UnknownRelease,
    /// A number such as `1.5`, which would be a factor with an `x`.
    BareFactor,
    BadFactor,
    TooEarly(Start),
    Several,
    /// This suffix lacks a valid number.
    BadKnob(&'static str),
    RepeatedKnob(&'static str),
    NoThreshold,
}

const MAX_THOUSANDTHS: u16 = 64_000;
const MAX_KNOB: u32 = 1_000_000;
const _: () = assert!(MAX_KNOB < 1 << KNOB_BITS);

impl FromStr for Named {
    type Err = ParsePolicyError;

    fn from_str(name: &str) -> Result<Self, ParsePolicyError> {
        Self::parse_without_allocating(name)
            .map_err(|BorrowedError { name, cause }| ParsePolicyError { name: name.into(), cause })
    }
}

impl Named {
    /// Reads a list of names, separated by commas or spaces. Each policy is returned with its name
    /// as it was typed.
    ///
    /// # Errors
    /// If a name is unknown, or there is none.
    ///
    /// ```
    /// let list = govec::policy::Named::parse_list("go1.17, rust 2x")?;
    /// assert!(list.iter().map(|(typed, _)| typed).eq(["go1.17", "rust", "2x"]));
    /// # Ok::<(), govec::policy::ParsePolicyError>(())
    /// ```
    pub fn parse_list(list: &str) -> Result<Vec<(String, Self)>, ParsePolicyError> {
        let mut policies = Vec::new();
        for part in list.split(',') {
            let mut words = part.split_whitespace();
            while let Some(word) = words.next() {
                if word.eq_ignore_ascii_case("all") {
                    policies.extend(Self::all().map(|policy| (policy.to_string(), policy)));
                    continue;
                }
                // "Go 1.22" is one name.
                let name = match word.eq_ignore_ascii_case("go").then(|| words.next()).flatten() {
                    Some(release) => alloc::format!("{word} {release}"),
                    None => word.into(),
                };
                let policy = name.parse()?;
                policies.push((name, policy));
            }
        }
        if policies.is_empty() {
            return Err(ParsePolicyError { name: list.into(), cause: Cause::Unknown });
        }
        Ok(policies)
    }

    /// `parse` without any allocation, for use inside the global allocator.
    pub(in crate::policy) fn parse_without_allocating(
        name: &str,
    ) -> Result<Self, BorrowedError<'_>> {
        let name = name.trim();
        in_lowercase(name, named).map_err(|cause| BorrowedError { name, cause })
    }
}

fn named(mut name: &str) -> Result<Named, Cause> {
    let mut knobs = Knobs::NONE;
    let last_knob = |name: &str| {
        [THRESHOLD, FROM].into_iter().filter_map(|knob| Some((name.rfind(knob)?, knob))).max()
    };
    while let Some((start, knob)) = last_knob(name) {
        let slot = if knob == FROM { &mut knobs.floor } else { &mut knobs.threshold };
        if *slot != 0 {
            return Err(Cause::RepeatedKnob(knob));
        }
        *slot = knob_number(&name[start + knob.len()..]).ok_or(Cause::BadKnob(knob))?;
        name = &name[..start];
    }
    match kind(name)? {
        Kind::Factor { .. } | Kind::Fixed(_) if knobs.threshold != 0 => Err(Cause::NoThreshold),
        kind => Ok(Named { kind, knobs }),
    }
}

/// Reads what follows a knob's suffix, such as `-16`, `=16`, `16` or `-10_000`.
fn knob_number(text: &str) -> Option<u32> {
    let digits = text.strip_prefix(['-', '=']).unwrap_or(text).chars();
    decimal(digits.filter(|&digit| digit != '_')).filter(|number| (1..=MAX_KNOB).contains(number))
}

fn decimal(mut digits: impl Iterator<Item = char>) -> Option<u32> {
    digits.try_fold(0u32, |sum, digit| sum.checked_mul(10)?.checked_add(digit.to_digit(10)?))
}

fn kind(name: &str) -> Result<Kind, Cause> {
    let matches = |known: &&str| known.eq_ignore_ascii_case(name);
    if let Some(index) = FIXED.iter().position(|fixed| fixed.names.iter().any(matches)) {
        return Ok(Kind::Fixed(index as u8));
    }
    if name == "all" {
        return Err(Cause::Several);
    }
    let (factor, is_classed) = strip_flag(name, CLASSED);
    let is_number = |text: &&str| text.ends_with(|last: char| last.is_ascii_digit());
    if let Some(number) = factor.strip_suffix(['x', '×']).map(str::trim_end).filter(is_number) {
        return Ok(Kind::Factor {
            thousandths: thousandths(number).ok_or(Cause::BadFactor)?,
            is_classed,
        });
    }

    let (name, has_pointers) = strip_flag(name, POINTERS);
    let (name, start) = (Start::ALL.into_iter().rev())
        .find_map(|start| Some((name.strip_suffix(start.suffix_and_release().0)?, start)))
        .expect("the heap's suffix is empty");
    match Release::parse_without_allocating(name) {
        Some(release) if release < start.suffix_and_release().1 => Err(Cause::TooEarly(start)),
        Some(release) => Ok(Kind::Go { release, start, has_pointers }),
        None if thousandths(name).is_some() => Err(Cause::BareFactor),
        // A mistyped suffix is no fault of the release.
        None if name.contains('-') => Err(Cause::Unknown),
        None if name.trim_start_matches(['g', 'o', 'v', ' ']).starts_with("1.") => {
            Err(Cause::UnknownRelease)
        }
        None => Err(Cause::Unknown),
    }
}

fn strip_flag<'a>(name: &'a str, suffix: &str) -> (&'a str, bool) {
    name.strip_suffix(suffix).map_or((name, false), |rest| (rest, true))
}

/// Reads a factor as a number of thousandths. `None` unless it is above 1, at most 64, and has at
/// most three decimals.
fn thousandths(number: &str) -> Option<u16> {
    let (whole, decimals) = number.split_once('.').unwrap_or((number, ""));
    let decimals = Some(decimals.trim_end_matches('0')).filter(|decimals| decimals.len() <= 3)?;
    let digits =
        whole.trim_start_matches('+').chars().chain(decimals.chars().chain(['0'; 3]).take(3));
    let thousandths = u16::try_from(decimal(digits)?).ok()?;
    (1001..=MAX_THOUSANDTHS).contains(&thousandths).then_some(thousandths)
}

impl fmt::Display for ParsePolicyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        BorrowedError { name: &self.name, cause: self.cause }.fmt(f)
    }
}

impl fmt::Display for BorrowedError<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name;
        match self.cause {
            Cause::Unknown => write!(f, "unknown policy {name:?}"),
            Cause::UnknownRelease => write!(f, "unknown Go release {name:?}"),
            Cause::BareFactor => {
                let (number, knobs) = name.split_at(name.find('-').unwrap_or(name.len()));
                write!(
                    f,
                    "unknown Go release {name:?}; if you mean a growth factor, write {number}x{knobs}"
                )
            }
            Cause::BadFactor => write!(
                f,
                "the factor {name:?} must be above 1 and at most {}, with up to three decimals",
                MAX_THOUSANDTHS / 1000
            ),
            Cause::TooEarly(start) => {
                let (suffix, first) = start.suffix_and_release();
                write!(f, "there is no {name:?}: {suffix} came with Go 1.{}", first.minor())
            }
            Cause::Several => write!(f, "{name:?} is several policies, and one is needed here"),
            Cause::BadKnob(knob) => write!(
                f,
                "in {name:?}, {knob} needs a whole number from 1 to {MAX_KNOB}, and goes at the end, as in 1.22{POINTERS}{knob}-64"
            ),
            Cause::RepeatedKnob(knob) => write!(f, "{name:?} has {knob} twice"),
            Cause::NoThreshold => {
                write!(f, "there is no {name:?}: only Go's releases have a threshold")
            }
        }?;
        // This prints the minor versions, because `Release`'s `Display` allocates and the caller
        // may be inside the global allocator.
        let (oldest, newest) = (Release::OLDEST.minor(), Release::NEWEST.minor());
        write!(f, ". The valid forms are 1.{oldest} to 1.{newest}")?;
        for (suffix, first) in [Start::Stack, Start::Late].map(Start::suffix_and_release) {
            write!(f, ", 1.{}{suffix}", first.minor())?;
        }
        write!(f, ", 1.{newest}{POINTERS}, 1.{newest}{THRESHOLD}-1024")?;
        write!(f, ", a factor such as 1.5x or 1.5x{CLASSED}")?;
        write!(f, ", any name with a first capacity such as rust{FROM}-16")?;
        FIXED.iter().try_for_each(|fixed| write!(f, ", {}", fixed.names[0]))
    }
}

impl core::error::Error for ParsePolicyError {}
