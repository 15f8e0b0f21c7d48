//! Swaps again the sites that were kept only because they lay near an error.
//!
//! When no precise remedy cures an error, the repair loop keeps a whole function, file or package
//! on std's `Vec`. Those sites are the *suspects*, and usually only a few of them cause the error.
//! Bisection finds the suspects that do not cause it, and swaps them again.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use anyhow::Result;

use super::Rewrite;
use super::problem::{Problem, Remedy};
use super::repair::Checker;

/// The most rounds that one search may take, since each round runs Cargo. The largest sets are
/// tried first, so most of the gain comes early.
const MAX_ROUNDS: usize = 150;

/// The search ends after this many failed attempts in a row. If most suspects really cause errors,
/// it would otherwise try each of them alone.
const MAX_FAILURES: usize = 16;

impl Rewrite {
    /// Swaps and repairs until `check` finds no new error, and then narrows down the kept sites.
    pub fn run(&mut self, check: Checker<'_>) -> Result<()> {
        self.repair(check, &|_| false)?;
        self.narrow(check)
    }

    /// Swaps half of the suspects again. If the copy can then be repaired, that half stays swapped.
    /// Otherwise each of its halves is tried later. The attempt that keeps the fewest sites wins.
    fn narrow(&mut self, check: Checker<'_>) -> Result<()> {
        let imprecise =
            Vec::from_iter(self.problems.iter().filter(|problem| problem.is_imprecise()).cloned());
        let Some(first_held) = imprecise.iter().map(|problem| problem.remedied).min() else {
            return Ok(());
        };
        // Each suspect, with the reason of the earliest problem that keeps it.
        let mut suspects = BTreeMap::new();
        for problem in imprecise.iter().rev() {
            let sites = match problem.remedy() {
                Remedy::KeepNearby(sites) => sites.clone(),
                _ => (0..self.sites.len()).collect(),
            };
            suspects.extend(sites.into_iter().map(|site| (site, &problem.reason)));
        }
        let reasons = BTreeSet::from_iter(imprecise.iter().map(|problem| &problem.reason));
        // These remedies carry over from one attempt to the next. A conversion accepts either kind
        // of vector, so it stays valid. A `Keep` carries over only if its error appeared before any
        // suspect was kept, since a later error may have been caused by keeping the suspects.
        let lasting = |all: &[Problem]| {
            let lasts = |problem: &&Problem| match problem.remedy() {
                Remedy::Edit(_) => true,
                Remedy::Keep(_) => problem.appeared <= first_held,
                _ => false,
            };
            Vec::from_iter(all.iter().filter(lasts).cloned().map(Problem::without_guesses))
        };
        let mut repaired = if self.has_given_up() { Vec::new() } else { lasting(&self.problems) };

        let (mut fewest, mut best) = (self.kept_sites().len(), self.problems.clone());
        let (last_round, mut failures) = (self.round + MAX_ROUNDS, 0);
        let mut pending = VecDeque::from_iter(halves(&Vec::from_iter(suspects.keys().copied())));
        while self.round < last_round
            && failures < MAX_FAILURES
            && let Some(freed) = pending.pop_front()
        {
            // Keep the suspects that this attempt does not swap. They are grouped into one problem
            // for each reason, so that the report can still say why each site is kept.
            let holders = reasons.iter().map(|&reason| {
                let held =
                    suspects.iter().filter(|(site, own)| **own == reason && !freed.contains(site));
                let held = held.map(|(&site, _)| site).collect();
                Problem::settled(reason.clone(), Remedy::Keep(held))
            });
            self.problems = holders.chain(repaired.iter().cloned()).collect();
            // An attempt fails if it runs out of rounds, needs an imprecise remedy itself, or
            // brings back one of the errors that the suspects were kept for.
            let is_hopeless = |problem: &Problem| {
                problem.remedied >= last_round
                    || problem.is_imprecise()
                    || imprecise.iter().any(|known| known.key == problem.key)
            };
            if !self.repair(check, &is_hopeless)? {
                pending.extend(halves(&freed));
                failures += 1;
                continue;
            }
            failures = 0;
            freed.iter().for_each(|site| _ = suspects.remove(site));
            repaired = lasting(&self.problems[reasons.len()..]);
            let kept = self.kept_sites().len();
            if kept < fewest {
                (fewest, best) = (kept, self.problems.clone());
            }
        }
        // Mark the result as final, so that a later `run` for another Cargo call does not search
        // these sites again.
        self.problems = best.into_iter().map(Problem::accepted).collect();
        self.write()
    }
}

/// The two halves of the list, or nothing if it has fewer than two sites.
fn halves(sites: &[usize]) -> Vec<Vec<usize>> {
    let halves = sites.chunks(sites.len().div_ceil(2).max(1));
    halves.filter(|half| half.len() < sites.len()).map(Vec::from).collect()
}
