//! Giving back the sites that went to std's `Vec` only because they lay near an error that has no cure.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use anyhow::Result;

use super::Rewrite;
use super::remedies::Remedy;
use super::repair::{Checker, Problem};

/// Each is a `cargo check`. The largest sets are tried first, so most of the gain comes early.
const MOST_ROUNDS: usize = 150;

impl Rewrite {
    /// Swaps the suspects again in halves, quarters and so on, and keeps each try that can be mended.
    pub(super) fn narrow(&mut self, check: Checker<'_>) -> Result<()> {
        let uncured =
            Vec::from_iter(self.problems.iter().filter(|problem| problem.is_uncured()).cloned());
        let mut suspects = BTreeMap::new();
        for problem in uncured.iter().rev() {
            let sites = match problem.remedy() {
                Remedy::Keep(sites) | Remedy::Circle(sites) => sites.clone(),
                _ => (0..self.sites.len()).collect(),
            };
            suspects.extend(sites.into_iter().map(|site| (site, &problem.reason)));
        }
        // Conversions fit either kind of vector. Sites that stayed for a suspect's sake need not stay.
        let conversions = |all: &[Problem]| {
            let edits = all.iter().filter(|problem| matches!(problem.remedy(), Remedy::Edit(_)));
            Vec::from_iter(edits.cloned().map(Problem::without_suspects))
        };
        let mut mended = if self.has_given_up() { Vec::new() } else { conversions(&self.problems) };
        let rounds = Cell::new(0);
        let check = &mut || {
            rounds.set(rounds.get() + 1);
            check()
        };
        let is_hopeless = |problem: &Problem| {
            rounds.get() >= MOST_ROUNDS
                || problem.is_uncured()
                || uncured.iter().any(|known| known.key == problem.key)
        };

        let mut best = (self.kept_sites().len(), self.problems.clone());
        let mut pending = VecDeque::from([Vec::from_iter(suspects.keys().copied())]);
        while let Some(failed) = pending.pop_front() {
            let halves = failed.chunks(failed.len().div_ceil(2).max(1));
            for freed in
                halves.filter(|half| half.len() < failed.len() && rounds.get() < MOST_ROUNDS)
            {
                // One problem for each reason holds the rest of the suspects.
                let reasons = BTreeSet::from_iter(uncured.iter().map(|problem| &problem.reason));
                let holders = reasons.into_iter().map(|reason| {
                    let held = suspects
                        .iter()
                        .filter(|(site, own)| **own == reason && !freed.contains(site));
                    Problem::settled(
                        reason.clone(),
                        Remedy::Keep(held.map(|(&site, _)| site).collect()),
                    )
                });
                self.problems = holders.chain(mended.iter().cloned()).collect();
                if self.mend(check, &is_hopeless)? {
                    freed.iter().for_each(|site| _ = suspects.remove(site));
                    mended = conversions(&self.problems);
                    if self.kept_sites().len() < best.0 {
                        best = (self.kept_sites().len(), self.problems.clone());
                    }
                } else {
                    pending.push_back(freed.to_vec());
                }
            }
        }
        self.problems = best.1;
        self.write()
    }
}
