//! The sites that may have caused an error, from the likeliest few to all.

use std::collections::{BTreeSet, HashSet};

use super::Rewrite;
use super::diagnosis::{Diagnosis, Place};
use crate::project::tokens::{Run, Tokens};

/// Bounds the rounds that one error can take.
const MOST_CULPRITS: usize = 8;

impl Rewrite {
    fn within(&self, file: usize, run: Run) -> BTreeSet<usize> {
        self.sites_in(file, run).collect()
    }

    /// The sites among the parameters of functions that the error spans. A macro that is given whole
    /// functions, as for property tests, makes their arguments by a trait.
    pub(super) fn parameters(&self, error: &Diagnosis) -> BTreeSet<usize> {
        let is_parameter = |&site: &usize| {
            self.tokens(self.sites[site].file).is_in_parameters(self.sites[site].token)
        };
        let sites = error.places.iter().flat_map(|at| self.sites_in(at.file, at.run.clone()));
        sites.filter(is_parameter).collect()
    }

    /// Small sets of sites, each of which may be the cause.
    pub(super) fn culprits(&self, error: &Diagnosis) -> Vec<BTreeSet<usize>> {
        let within = |file, run| self.within(file, run);
        let statement =
            |place: &Place| within(place.file, self.tokens(place.file).statement(place.run.start));
        let all_places = || error.places.iter().chain(&error.related);

        let mut culprits: Vec<_> =
            all_places().map(|place| within(place.file, place.run.clone())).collect();
        // A derive macro reports a field's fault at the field's attribute.
        for Place { file, run } in &error.places {
            let tokens = self.tokens(*file);
            let attribute = tokens.ancestors(run.start).find(|&open| tokens.is_attribute(open));
            culprits.extend(attribute.map(|open| within(*file, tokens.until(open, &[","]))));
        }
        culprits.extend(error.places.first().map(statement));
        // A type that holds a vector, such as `Cursor`, is mostly given it where the type is named.
        for Place { file, run } in error.places.iter().take(1) {
            let tokens = self.tokens(*file);
            let is_named = |&token: &usize| {
                error.quoted.iter().any(|word| word != "Vec" && word == tokens.text(token))
            };
            let named = tokens.function(run.start).into_iter().flatten().filter(is_named);
            let types = named.filter(|&token| tokens.text(token).starts_with(char::is_uppercase));
            culprits.push(types.flat_map(|token| within(*file, tokens.statement(token))).collect());
        }
        let declared = self.namesakes(error, true);
        let mut distinct: Vec<BTreeSet<_>> = Vec::new();
        for culprit in culprits.into_iter().chain(declared).chain(all_places().map(statement)) {
            if !culprit.is_empty() && !distinct.contains(&culprit) {
                distinct.push(culprit);
            }
            if distinct.len() == MOST_CULPRITS {
                break;
            }
        }
        if error.is_about_borrows() {
            distinct.push(self.borrowing_fields(&error.quoted));
        }
        distinct
    }

    /// The sites in what is declared under the error's words, in its own crate or in the others.
    fn namesakes(
        &self,
        error: &Diagnosis,
        in_own_crate: bool,
    ) -> impl Iterator<Item = BTreeSet<usize>> {
        let mut words = error.quoted.clone();
        for place in &error.places {
            let tokens = self.tokens(place.file);
            let start =
                tokens.receiver(place.run.start).map_or(place.run.start, |receiver| receiver.start);
            let names = (start..place.run.end).rev().filter(|&token| tokens.is_name(token));
            words.splice(0..0, names.map(|token| tokens.text(token).into()).collect::<Vec<_>>());
        }
        let mut seen = HashSet::new();
        words.retain(|word| seen.insert(word.clone()));
        let own_crate = error.places.last().map(|place| self.modules.crate_of(place.file));
        let is_searched =
            move |file| (own_crate == Some(self.modules.crate_of(file))) == in_own_crate;
        words
            .into_iter()
            .flat_map(move |word| self.declarations(&word, error.places.first(), is_searched))
    }

    /// The vectors that can hold a borrow, in the types of these names and in the types that those hold.
    fn borrowing_fields(&self, names: &[String]) -> BTreeSet<usize> {
        let (mut names, mut sites): (Vec<&str>, _) =
            (names.iter().map(|name| &**name).collect(), BTreeSet::new());
        let mut next = 0;
        while let Some(&name) = names.get(next) {
            next += 1;
            for (file, tokens) in self.files() {
                let is_definition = |&token: &usize| {
                    tokens.text(token) == name
                        && matches!(tokens.before(token, 1), "struct" | "enum" | "type")
                        && tokens.text(token + 1) == "<"
                };
                for definition in tokens.all().filter(is_definition) {
                    let parameters = tokens.until(definition + 2, &[">"]);
                    let is_parameter = |token| {
                        tokens.contains(parameters.clone(), tokens.text(token))
                            && tokens.text(token) != ","
                    };
                    let body = tokens.statement(definition);
                    let borrows = |&site: &usize| {
                        tokens.until(self.sites[site].token + 2, &[">"]).any(is_parameter)
                    };
                    sites.extend(self.within(file, body.clone()).into_iter().filter(borrows));
                    let held =
                        body.filter(|&token| tokens.is_name(token)).map(|token| tokens.text(token));
                    names
                        .extend(held.filter(|name| !names.contains(name)).collect::<BTreeSet<_>>());
                }
            }
        }
        sites
    }

    /// Ever more sites around the error, up to all. Other files come late, so that an error in a test
    /// leaves the library swapped if it can.
    pub(super) fn circles(
        &self,
        error: &Diagnosis,
        culprits: BTreeSet<usize>,
    ) -> Vec<BTreeSet<usize>> {
        let all_places = || error.places.iter().chain(&error.related);
        let (mut circle, mut circles) = (BTreeSet::new(), Vec::new());
        let mut widen = |more: BTreeSet<usize>| {
            circle.extend(more);
            circles.push(circle.clone());
        };
        let is_here =
            |&site: &usize| error.places.iter().any(|place| place.file == self.sites[site].file);
        widen(culprits.iter().copied().filter(is_here).collect());
        for Place { file, run } in &error.places {
            self.tokens(*file).statements(run.start).for_each(|run| widen(self.within(*file, run)));
        }
        let whole_file = |place: &Place| self.within(place.file, self.tokens(place.file).all());
        error.places.iter().for_each(|place| widen(whole_file(place)));
        widen(culprits);
        // No guess of their own: a wrong one in a dependency hides the error, and pulls more sites after it.
        widen(self.namesakes(error, false).take(MOST_CULPRITS).flatten().collect());
        error.places.iter().for_each(|place| widen(self.callees(place)));
        error.related.iter().for_each(|place| widen(whole_file(place)));
        let package = |file: usize| self.modules.files[file].package;
        for place in all_places() {
            let is_inside = |&site: &usize| package(self.sites[site].file) == package(place.file);
            widen((0..self.sites.len()).filter(is_inside).collect());
        }
        widen((0..self.sites.len()).collect());
        circles
    }

    /// The sites in the declarations of all that the function around `place` calls.
    fn callees(&self, place: &Place) -> BTreeSet<usize> {
        let tokens = self.tokens(place.file);
        let function = tokens.function(place.run.start).into_iter().flatten();
        let called =
            function.filter(|&token| tokens.is_name(token) && tokens.call(token).is_some());
        let names: BTreeSet<_> = called.map(|token| tokens.text(token)).collect();
        let declared = names.into_iter().map(|name| self.declarations(name, Some(place), |_| true));
        declared.flatten().flatten().collect()
    }

    /// The sites in each declaration of `name`: the nearest local one, and then any field, function
    /// or type of that name, those in the error's own file first.
    fn declarations(
        &self,
        name: &str,
        near: Option<&Place>,
        is_searched: impl Fn(usize) -> bool,
    ) -> Vec<BTreeSet<usize>> {
        let mut found = Vec::new();
        for (file, tokens) in self.files().filter(|&(file, _)| is_searched(file)) {
            let here = near.filter(|place| place.file == file).map(|place| place.run.start);
            let function = here.and_then(|here| tokens.function(here));
            for token in tokens.all().filter(|&token| tokens.text(token) == name) {
                let Some(run) = declaration(tokens, token) else { continue };
                let is_item = !matches!(tokens.before(token, 1), "let" | "mut")
                    && (tokens.text(token + 1) != ":" || tokens.function(token).is_none());
                let is_local = function.as_ref().is_some_and(|run| run.contains(&token))
                    && Some(token) <= here;
                if is_local || is_item {
                    let distance = here.map_or(usize::MAX, |here| here.abs_diff(token));
                    found.push((!is_local, distance, self.within(file, run)));
                }
            }
        }
        found.retain(|(.., sites)| !sites.is_empty());
        found.sort();
        found.into_iter().map(|(.., sites)| sites).take(2).collect()
    }
}

/// What gives the name at this token its type, if the token declares it.
fn declaration(tokens: &Tokens, name: usize) -> Option<Run> {
    match (tokens.before(name, 2), tokens.before(name, 1), tokens.text(name + 1)) {
        (_, "let" | "struct" | "enum" | "type" | "static" | "const", _) | ("let", "mut", _) => {
            Some(tokens.statement(name))
        }
        (_, "fn", _) => Some(tokens.until(name, &["{"])),
        (.., ":") => Some(tokens.until(name, &[",", "="])),
        _ => None,
    }
}
