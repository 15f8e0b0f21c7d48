//! The repair loop: compile the copy, try the next remedy for each error, and repeat.

use std::collections::{BTreeSet, HashSet};

use anyhow::{Result, bail};
use cargo_metadata::diagnostic::DiagnosticSpan;

use super::Rewrite;
use super::diagnosis::Diagnosis;
use super::problem::{Key, Problem, Remedy};
use crate::project::{CompileError, expansions};

/// Checks the copy as it is written, and returns its errors.
pub type Checker<'a> = &'a mut dyn FnMut() -> Result<Vec<CompileError>>;

impl Rewrite {
    /// Records the errors of the untouched project, so that the repair loop ignores them.
    pub fn ignore_errors(&mut self, errors: &[CompileError]) {
        let known: Vec<_> = errors.iter().map(|error| self.diagnose(error)).collect();
        self.old_errors.extend(known.into_iter().map(|error| (error.key, error.code)));
    }

    /// Runs rounds until `check` finds no new error, and returns `true`. Stops early and returns
    /// `false` as soon as any problem `is_hopeless`.
    pub(super) fn repair(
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
                    self.owner_of(&error, &diagnosis).or_else(|| self.find_problem(&diagnosis.key));
                // One fault often causes more errors in the same statement. Skip a new error there
                // unless its message gives the expected and the found vector types. If the skipped
                // error is real, a later round reports it again.
                let statement = diagnosis.places.last().map(|at| (at.file, self.statement(at)));
                let follows_another = statement.is_some_and(|statement| !faulty.insert(statement));
                if problem.is_none() && follows_another && diagnosis.mismatches.is_empty() {
                    continue;
                }
                let problem = problem.unwrap_or_else(|| {
                    self.problems.push(self.new_problem(diagnosis, known));
                    self.problems.len() - 1
                });
                failed.insert(problem);
            }
            if failed.is_empty() {
                return Ok(true);
            }
            // A problem that is new in this round has yet to try its first remedy.
            failed.range(..known).for_each(|&problem| self.advance(problem));
            if self.problems.iter().any(is_hopeless) {
                return Ok(false);
            }
        }
    }

    /// The existing problem that an error with this key belongs to.
    ///
    /// An edit in a macro's body affects every call of the macro, so a problem that is trying an
    /// edit takes that place's errors from all calls. Any other remedy belongs to one call.
    fn find_problem(&self, key: &Key) -> Option<usize> {
        self.problems.iter().position(|problem| {
            problem.key == *key || problem.key.shares_place_with(key) && !problem.edits().is_empty()
        })
    }

    /// Makes the problem for a new error. Only the first `known` problems had their remedies
    /// applied in the round that gave the error, so only they can have caused it.
    fn new_problem(&self, error: Diagnosis, known: usize) -> Problem {
        let is_near =
            |file| error.places.iter().chain(&error.related).any(|place| place.file == file);
        let guesses = self.problems[..known].iter().enumerate().filter(|(_, other)| {
            (other.tried > 0 || !other.is_certain)
                && other.edits().iter().any(|&(file, _)| is_near(file))
        });
        Problem {
            earlier_guesses: guesses.map(|(id, other)| (id, other.tried)).collect(),
            remedies: self.remedies(&error),
            tried: 0,
            is_certain: !error.mismatches.is_empty() || matches!(error.key, Key::Lint(..)),
            key: error.key,
            reason: error.reason,
            appeared: self.round,
            remedied: self.round,
        }
    }

    /// Moves a problem on to its next remedy. If that is `WithdrawGuesses`, the problems whose
    /// guesses may have caused this one move on too, unless they already have.
    fn advance(&mut self, id: usize) {
        let problem = &mut self.problems[id];
        problem.remedied = self.round;
        problem.tried = (problem.tried + 1).min(problem.remedies.len() - 1);
        if *problem.remedy() == Remedy::WithdrawGuesses {
            for (other, tried) in problem.earlier_guesses.clone() {
                if self.problems[other].tried == tried {
                    self.advance(other);
                }
            }
        }
    }

    /// The problem whose inserted conversion the error points at, if there is one.
    fn owner_of(&self, error: &CompileError, diagnosis: &Diagnosis) -> Option<usize> {
        let owner = |span: &DiagnosticSpan| {
            let file = self.file_at(&error.workspace.join(&span.file_name))?;
            let owner_at =
                |offset: u32| self.owners[file][self.edited[file].edit_at(offset as usize)?];
            // The span must either start and end in text that one problem inserted, or be exactly
            // the expression that such text wraps.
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
