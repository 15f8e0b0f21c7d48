//! Giving back the sites that went to std's `Vec` only because they lay near an error that has no cure.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use anyhow::Result;

use super::Rewrite;
use super::remedies::Remedy;
use super::repair::{Checker, Problem};

/// Each is a `cargo check`. The largest sets are tried first, so most of the gain comes early.
const MOST_ROUNDS: usize = 150;

/// In a row. Where most of the suspects are guilty, the search would try every one alone.
const MOST_FAILURES: usize = 16;

impl Rewrite {
    /// Swaps the suspects again in halves, quarters and so on, and keeps each try that can be mended.
    pub(super) fn narrow(&mut self, check: Checker<'_>) -> Result<()> {
        let uncured =
            Vec::from_iter(self.problems.iter().filter(|problem| problem.is_uncured()).cloned());
        let Some(first_held) = uncured.iter().map(|problem| problem.remedied).min() else {
            return Ok(());
        };
        let mut suspects = BTreeMap::new();
        for problem in uncured.iter().rev() {
            let sites = match problem.remedy() {
                Remedy::Circle(sites) => sites.clone(),
                _ => (0..self.sites.len()).collect(),
            };
            suspects.extend(sites.into_iter().map(|site| (site, &problem.reason)));
        }
        let reasons = BTreeSet::from_iter(uncured.iter().map(|problem| &problem.reason));
        // Conversions fit either kind of vector. Sites that stayed for a suspect's sake need not stay.
        let lasting = |all: &[Problem]| {
            let lasts = |problem: &&Problem| match problem.remedy() {
                Remedy::Edit(_) => true,
                Remedy::Keep(_) => problem.appeared <= first_held,
                _ => false,
            };
            Vec::from_iter(all.iter().filter(lasts).cloned().map(Problem::without_suspects))
        };
        let mut mended = if self.has_given_up() { Vec::new() } else { lasting(&self.problems) };

        let (mut fewest, mut best) = (self.kept_sites().len(), self.problems.clone());
        let (last_round, mut failures) = (self.round + MOST_ROUNDS, 0);
        let mut pending = VecDeque::from_iter(halves(&Vec::from_iter(suspects.keys().copied())));
        while self.round < last_round
            && failures < MOST_FAILURES
            && let Some(freed) = pending.pop_front()
        {
            // One problem for each reason holds the rest of the suspects.
            let holders = reasons.iter().map(|&reason| {
                let held =
                    suspects.iter().filter(|(site, own)| **own == reason && !freed.contains(site));
                let held = held.map(|(&site, _)| site).collect();
                Problem::settled(reason.clone(), Remedy::Keep(held))
            });
            self.problems = holders.chain(mended.iter().cloned()).collect();
            let is_hopeless = |problem: &Problem| {
                problem.remedied >= last_round
                    || problem.is_uncured()
                    || uncured.iter().any(|known| known.key == problem.key)
            };
            if !self.mend(check, &is_hopeless)? {
                pending.extend(halves(&freed));
                failures += 1;
                continue;
            }
            failures = 0;
            freed.iter().for_each(|site| _ = suspects.remove(site));
            mended = lasting(&self.problems[reasons.len()..]);
            let kept = self.kept_sites().len();
            if kept < fewest {
                (fewest, best) = (kept, self.problems.clone());
            }
        }
        // The next check's errors are no reason to search these sites again.
        self.problems = best.into_iter().map(Problem::accepted).collect();
        self.write()
    }
}

/// None for a single site.
fn halves(sites: &[usize]) -> Vec<Vec<usize>> {
    let halves = sites.chunks(sites.len().div_ceil(2).max(1));
    halves.filter(|half| half.len() < sites.len()).map(Vec::from).collect()
}
