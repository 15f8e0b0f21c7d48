//! The rounds of compiling and mending.

use std::collections::{BTreeSet, HashSet};

use anyhow::{Result, bail};
use cargo_metadata::diagnostic::DiagnosticSpan;

use super::Rewrite;
use super::diagnosis::{Diagnosis, Key};
use super::edits::Edit;
use super::remedies::Remedy;
use crate::project::{CompileError, expansions};

/// One error, and how far its remedies have been tried. Only the latest is in force.
#[derive(Clone)]
pub struct Problem {
    pub key: Key,
    pub reason: String,
    remedies: Vec<Remedy>,
    tried: usize,
    /// The guesses that were in force nearby when it appeared: each a problem, and its `tried`.
    suspects: Vec<(usize, usize)>,
    /// Whether its first remedy is what the error itself spells out.
    is_plain: bool,
    /// The round in which it appeared.
    pub appeared: usize,
    /// The round after which its latest remedy came into force.
    pub remedied: usize,
}

/// Checks the copy as it is written, and returns its errors.
pub type Checker<'a> = &'a mut dyn FnMut() -> Result<Vec<CompileError>>;

impl Problem {
    /// One whose remedy is already known.
    pub fn settled(reason: String, remedy: Remedy) -> Self {
        Self {
            key: Key::Elsewhere(String::new(), 0..0),
            reason,
            remedies: vec![remedy],
            tried: 0,
            suspects: Vec::new(),
            is_plain: true,
            appeared: 0,
            remedied: 0,
        }
    }

    /// For another list, in which the others have other numbers.
    pub fn without_suspects(self) -> Self {
        Self { suspects: Vec::new(), ..self }
    }

    /// With the sites that it holds taken as the fewest.
    pub fn accepted(self) -> Self {
        match self.remedy() {
            Remedy::Circle(sites) => {
                Self::settled(self.reason.clone(), Remedy::Keep(sites.clone()))
            }
            _ => self,
        }
    }

    /// Whether its remedy gives up sites that have nothing to do with it, as far as can be told.
    pub fn is_uncured(&self) -> bool {
        matches!(self.remedy(), Remedy::Circle(_) | Remedy::GiveUp)
    }

    pub fn remedy(&self) -> &Remedy {
        &self.remedies[self.tried]
    }

    pub fn edits(&self) -> &[(usize, Edit)] {
        match self.remedy() {
            Remedy::Edit(edits) => edits,
            _ => &[],
        }
    }
}

impl Rewrite {
    /// Notes the errors of the untouched project, which the swap need not mend.
    pub fn excuse(&mut self, errors: &[CompileError]) {
        let known: Vec<_> = errors.iter().map(|error| self.diagnose(error)).collect();
        self.old_errors.extend(known.into_iter().map(|error| (error.key, error.code)));
    }

    /// Swaps, and mends until `check` finds no new error.
    pub fn run(&mut self, check: Checker<'_>) -> Result<()> {
        self.mend(check, &|_| false)?;
        self.narrow(check)
    }

    /// The rounds. They stop early, and return `false`, once a problem `is_hopeless`.
    pub(super) fn mend(
        &mut self,
        check: Checker<'_>,
        is_hopeless: &dyn Fn(&Problem) -> bool,
    ) -> Result<bool> {
        loop {
            self.write()?;
            self.round += 1;
            let (known, mut failed, mut faulty) =
                (self.problems.len(), BTreeSet::new(), HashSet::new());
            for error in check()? {
                let diagnosis = self.diagnose(&error);
                if self.old_errors.contains(&(diagnosis.key.clone(), diagnosis.code.clone())) {
                    continue;
                }
                if self.has_given_up() {
                    bail!(
                        "govec's copy does not build even with nothing swapped. --whole-program needs no copy\n\n{}",
                        diagnosis.reason
                    );
                }
                let problem =
                    self.culprit(&error, &diagnosis).or_else(|| self.known(&diagnosis.key));
                // One fault often makes the rest of its statement fail too. Those errors can wait.
                let statement = diagnosis
                    .places
                    .last()
                    .map(|place| (place.file, self.tokens(place.file).statement(place.run.start)));
                let follows_another = statement.is_some_and(|statement| !faulty.insert(statement));
                if problem.is_none() && follows_another && diagnosis.mismatches.is_empty() {
                    continue;
                }
                let problem = problem.unwrap_or_else(|| {
                    self.problems.push(self.problem(diagnosis, known));
                    self.problems.len() - 1
                });
                failed.insert(problem);
            }
            if failed.is_empty() {
                return Ok(true);
            }
            failed.range(..known).for_each(|&problem| self.advance(problem));
            if self.problems.iter().any(is_hopeless) {
                return Ok(false);
            }
        }
    }

    /// A conversion in a macro's body serves all of its calls. Other remedies are for one call.
    fn known(&self, key: &Key) -> Option<usize> {
        self.problems.iter().position(|problem| {
            problem.key == *key || problem.key.shares_place_with(key) && !problem.edits().is_empty()
        })
    }

    /// `known` problems had their remedies in force when the error appeared.
    fn problem(&self, error: Diagnosis, known: usize) -> Problem {
        let is_near =
            |file| error.places.iter().chain(&error.related).any(|place| place.file == file);
        let suspects = self.problems[..known].iter().enumerate().filter(|(_, other)| {
            (other.tried > 0 || !other.is_plain)
                && other.edits().iter().any(|&(file, _)| is_near(file))
        });
        Problem {
            suspects: suspects.map(|(id, other)| (id, other.tried)).collect(),
            remedies: self.remedies(&error),
            tried: 0,
            is_plain: !error.mismatches.is_empty() || matches!(error.key, Key::Lint(..)),
            key: error.key,
            reason: error.reason,
            appeared: self.round,
            remedied: self.round,
        }
    }

    fn advance(&mut self, id: usize) {
        let problem = &mut self.problems[id];
        problem.remedied = self.round;
        problem.tried = (problem.tried + 1).min(problem.remedies.len() - 1);
        if *problem.remedy() == Remedy::Blame {
            for (suspect, tried) in problem.suspects.clone() {
                if self.problems[suspect].tried == tried {
                    self.advance(suspect);
                }
            }
        }
    }

    pub(super) fn has_given_up(&self) -> bool {
        self.problems.iter().any(|problem| *problem.remedy() == Remedy::GiveUp)
    }

    /// The problem whose conversion has caused this error.
    fn culprit(&self, error: &CompileError, diagnosis: &Diagnosis) -> Option<usize> {
        let owner = |span: &DiagnosticSpan| {
            let file = self.file_at(&error.workspace.join(&span.file_name))?;
            let owner_at =
                |offset: u32| self.owners[file][self.edited[file].edit_at(offset as usize)?];
            // It starts in the conversion's text, or is the conversion's whole argument.
            let (inside, around) =
                (owner_at(span.byte_start), owner_at(span.byte_start.wrapping_sub(1)));
            let is_whole = |&owner: &usize| owner_at(span.byte_end - 1) == Some(owner);
            inside
                .filter(is_whole)
                .or(around.filter(|&owner| owner_at(span.byte_end) == Some(owner)))
        };
        // A conversion that moves or borrows too much is reported where the value is used next.
        let spans = error.diagnostic.spans.iter();
        let spans = spans.filter(|span| span.is_primary || diagnosis.is_about_borrows());
        spans.flat_map(expansions).find_map(owner)
    }
}
