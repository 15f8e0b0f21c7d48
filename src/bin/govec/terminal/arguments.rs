//! Arguments that the commands share.

use std::collections::HashSet;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Result, ensure};
use bigdecimal::{BigDecimal, Signed, ToPrimitive, Zero};
use govec::policy::Named;

/// Reads a list of policies for a command that compiles nothing, and so cannot take a policy file.
/// Each policy is returned once, with the name that it was first typed under.
pub fn named_policies(words: &[String]) -> Result<Vec<(String, Named)>> {
    // The shell may have split the list anywhere, even within "Go 1.22".
    let list = words.join(" ");
    ensure!(
        !list.split([',', ' ']).any(is_rust_file),
        "only compare, profile and swap compile a policy file. For its growths, print govec::simulate's trace of `Rule::of::<YourPolicy>()`"
    );
    let (mut policies, mut seen) = (Named::parse_list(&list)?, HashSet::new());
    policies.retain(|&(_, policy)| seen.insert(policy));
    Ok(policies)
}

/// Whether a word in a list of policies stands for a file.
pub fn is_rust_file(word: &str) -> bool {
    word.to_ascii_lowercase().ends_with(".rs")
}

/// A whole number, written as `1000000`, `1_000_000`, `1,000,000` or `1e6`.
#[derive(Clone, Copy, Debug)]
pub struct Count(pub usize);

impl FromStr for Count {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let expected = |cause| {
            format!(
                "{cause}expected a whole number that is not negative, such as 512, 1_000_000 or 1e6"
            )
        };
        let text = text.trim();
        // In many countries "1,5" and "0,500" are fractions, so they must not be read as 15 and
        // 500.
        if let Some((first, rest)) = text.trim_start_matches(['+', '-']).split_once(',') {
            let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
            let starts_well =
                (1..=3).contains(&first.len()) && is_digits(first) && !first.starts_with('0');
            if !starts_well || !rest.split(',').all(|group| group.len() == 3 && is_digits(group)) {
                return Err(expected("a comma may only separate thousands; "));
            }
        }
        let number = text
            .replace([',', '_'], "")
            .parse::<BigDecimal>()
            .map_err(|_| expected(""))?
            .normalized();
        let overflow = || format!("the number overflows: the largest is {}", usize::MAX);
        // The exponent is checked before the conversion, which could otherwise build billions of
        // digits.
        match number.fractional_digit_count() {
            _ if number.is_zero() => Ok(Self(0)),
            _ if number.is_negative() => Err(expected("it is negative; ")),
            1.. => Err(expected("it has a fraction; ")),
            ..-40 => Err(overflow()),
            _ => number.to_usize().map(Self).ok_or_else(overflow),
        }
    }
}

/// The path for a chart. It is refused if writing there would overwrite anything but an earlier
/// picture.
pub fn chart(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    if !path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("svg")) {
        return Err("a chart is an SVG file, so its name must end in .svg");
    }
    // Even a name that ends in .svg can be a link to a source file, or the file of `--baseline`.
    let old = if path.is_file() { std::fs::read(&path).unwrap_or_default() } else { Vec::new() };
    match encoding_rs::UTF_8.decode(&old).0.trim_start().chars().next() {
        None | Some('<') => Ok(path),
        Some(_) => {
            Err("that file holds something other than a picture, which a chart would destroy")
        }
    }
}

/// A positive number of seconds, written as `2`, `0.5` or `2s`.
pub fn seconds(text: &str) -> Result<f64, &'static str> {
    let number = text.trim().trim_end_matches('s').trim_end().parse().ok();
    number
        .filter(|seconds| (1e-3..1e9).contains(seconds))
        .ok_or("expected a positive number of seconds, such as 2 or 0.5")
}

/// A percentage that is not negative, written as `5` or `5%`.
pub fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim().trim_end_matches('%').trim_end().parse().ok();
    number
        .filter(|percent| (0.0..f64::INFINITY).contains(percent))
        .ok_or("expected a percentage that is not negative, such as 5 or 2.5%")
}
