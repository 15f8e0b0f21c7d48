//! The recorder's sums as text, which only the same version of this crate reads.
//!
//! Each line is a word, numbers, and perhaps after a tab some text.

use std::io::{Result, Write};

use super::callers::Callers;
use super::life::Totals;
use super::sums::AtPeak;
use crate::policy::{Cause, Named};

pub(super) fn line(
    out: &mut impl Write,
    word: &str,
    numbers: impl IntoIterator<Item = u64>,
    text: &[u8],
) -> Result<()> {
    out.write_all(word.as_bytes())?;
    numbers.into_iter().try_for_each(|number| write!(out, " {number}"))?;
    out.write_all(b"\t")?;
    out.write_all(text)?;
    out.write_all(b"\n")
}

pub(super) fn write(
    out: &mut impl Write,
    callers: &Callers,
    totals: &Totals,
    end: u64,
    has_missed_events: bool,
) -> Result<()> {
    let is_coarse = totals.is_coarse || callers.is_coarse();
    line(out, "totals", [totals.peak_bytes, has_missed_events.into(), is_coarse.into()], b"")?;
    for caller in &callers.list {
        let cause = match caller.kind.cause {
            Cause::Exact => [0, 0],
            Cause::Policy(policy) => [1, policy.map_or(0, Named::to_bits).into()],
        };
        let stack = callers.addresses[caller.stack.clone()].iter().map(|&address| address as u64);
        let numbers =
            cause.into_iter().chain([caller.kind.size as u64]).chain(caller.growths.numbers());
        line(out, "caller", numbers.chain(stack), (caller.kind.name)().as_bytes())?;
    }
    for path in &callers.paths {
        line(out, "path", [path.caller].into_iter().chain(path.parent).map(u64::from), b"")?;
    }
    for group in &totals.groups {
        let (path, fate, _) = group.key;
        let at_peak =
            if group.at_peak.0 == totals.peak_tick { group.at_peak.1 } else { AtPeak::default() };
        let numbers = [path.into(), fate as u64].into_iter().chain(group.lives.numbers());
        line(out, "group", numbers.chain(at_peak.numbers()), b"")?;
    }
    let levels = totals.timeline.levels(end);
    line(out, "levels", levels.flatten().map(|bytes| bytes.max(0) as u64), b"")
}
