//! Finds an error's *suspects*: the sites that may have caused it, so that keeping them on std's
//! `Vec` may cure it.
//!
//! The compiler reports where two types clash, and not where either was declared. These functions
//! look for the declarations by name, from the likeliest few sites up to all of them.

use std::collections::BTreeSet;

use super::Rewrite;
use super::diagnosis::Diagnosis;
use super::problem::FileSpan;
use crate::project::tokens::{Span, Tokens};

/// A search stops once it has about this many sets of sites. Trying a set costs a round.
const MAX_SETS: usize = 8;

/// The items in their order, without repeats.
pub fn distinct<T: Clone + PartialEq>(all: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
    let mut seen = Vec::new();
    all.into_iter().filter_map(move |item| {
        (!seen.contains(&item)).then_some(item).inspect(|item| seen.push(item.clone()))
    })
}

impl Rewrite {
    /// The sites among these tokens of a file, as a set.
    fn within(&self, file: usize, run: Span) -> BTreeSet<usize> {
        self.sites_in(file, run).collect()
    }

    /// The sites in the parameter lists of the functions that the error spans.
    ///
    /// A macro such as `proptest!` takes whole functions and generates their arguments through a
    /// trait. If `GoVec` lacks that trait, the error points at the whole macro call.
    pub(super) fn parameters(&self, error: &Diagnosis) -> BTreeSet<usize> {
        let is_parameter = |&site: &usize| {
            self.tokens(self.sites[site].file).is_in_parameters(self.sites[site].token)
        };
        let sites = error.places.iter().flat_map(|at| self.sites_in(at.file, at.run.clone()));
        sites.filter(is_parameter).collect()
    }

    /// Small sets of sites, each of which alone may be the cause, with the likeliest first.
    pub(super) fn likely_causes(&self, error: &Diagnosis) -> Vec<BTreeSet<usize>> {
        let within = |file, run| self.within(file, run);
        let statement = |place: &FileSpan| within(place.file, self.statement(place));
        let all_places = || error.places.iter().chain(&error.related);

        let mut causes: Vec<_> =
            all_places().map(|place| within(place.file, place.run.clone())).collect();
        // A derive macro reports an error in a field's type at the field's attribute, so try the
        // field that follows the attribute.
        for FileSpan { file, run } in &error.places {
            let tokens = self.tokens(*file);
            let attribute = tokens.attribute_around(run.start);
            causes.extend(attribute.map(|open| within(*file, tokens.until(open, &[","]))));
        }
        causes.extend(error.places.first().map(statement));
        // If the message names a wrapper type such as `Cursor`, try the statements of this function
        // that name that type. They are usually where the wrapper gets its vector.
        for FileSpan { file, run } in error.places.iter().take(1) {
            let tokens = self.tokens(*file);
            let is_named = |&token: &usize| {
                error.quoted.iter().any(|word| word != "Vec" && word == tokens.text(token))
            };
            let named = tokens.function(run.start).into_iter().flatten().filter(is_named);
            let types = named.filter(|&token| tokens.text(token).starts_with(char::is_uppercase));
            causes.push(types.flat_map(|token| within(*file, tokens.statement(token))).collect());
        }
        let declared = self.declared_names(error, true);
        let all = causes.into_iter().chain(declared).chain(all_places().map(statement));
        let likeliest = distinct(all).filter(|sites| !sites.is_empty()).take(MAX_SETS);
        let fields = error.is_about_borrows().then(|| self.borrowing_fields(&error.quoted));
        likeliest.chain(fields).collect()
    }

    /// The sites in the declarations of the names that the error points at or quotes, as one set
    /// for each declaration. It searches either the error's own crate or all the other crates.
    fn declared_names(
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
        let own_crate = error.places.last().map(|place| self.modules.crate_of(place.file));
        let is_searched =
            move |file| (own_crate == Some(self.modules.crate_of(file))) == in_own_crate;
        distinct(words)
            .flat_map(move |word| self.declarations(&word, error.places.first(), is_searched))
    }

    /// The sites whose element type uses a lifetime or type parameter, and so can hold a borrow. It
    /// searches the generic types with these names, and the generic types that those contain.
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

    /// Ever larger sets of sites around the error, each containing the one before, up to all sites.
    /// Other files come late, so that an error in a test leaves the library swapped if possible.
    pub(super) fn widening_sets(
        &self,
        error: &Diagnosis,
        causes: BTreeSet<usize>,
    ) -> Vec<BTreeSet<usize>> {
        let all_places = || error.places.iter().chain(&error.related);
        let (mut sites, mut sets) = (BTreeSet::new(), Vec::new());
        let mut widen = |more: BTreeSet<usize>| {
            sites.extend(more);
            sets.push(sites.clone());
        };
        let is_here =
            |&site: &usize| error.places.iter().any(|place| place.file == self.sites[site].file);
        widen(causes.iter().copied().filter(is_here).collect());
        for FileSpan { file, run } in &error.places {
            self.tokens(*file).statements(run.start).for_each(|run| widen(self.within(*file, run)));
        }
        let whole_file = |place: &FileSpan| self.within(place.file, self.tokens(place.file).all());
        error.places.iter().for_each(|place| widen(whole_file(place)));
        widen(causes);
        // Declarations in other crates are tried only here, and not as likely causes. A wrong guess
        // in a dependency breaks that crate, which hides this error and gets more sites kept.
        widen(self.declared_names(error, false).take(MAX_SETS).flatten().collect());
        error.places.iter().for_each(|place| widen(self.callees(place)));
        error.related.iter().for_each(|place| widen(whole_file(place)));
        let package = |file: usize| self.modules.files[file].package;
        for place in all_places() {
            let is_inside = |&site: &usize| package(self.sites[site].file) == package(place.file);
            widen((0..self.sites.len()).filter(is_inside).collect());
        }
        widen((0..self.sites.len()).collect());
        sets
    }

    /// The sites in the signatures of the functions that are called by the function around `place`.
    fn callees(&self, place: &FileSpan) -> BTreeSet<usize> {
        let tokens = self.tokens(place.file);
        let function = tokens.function(place.run.start).into_iter().flatten();
        let called =
            function.filter(|&token| tokens.is_name(token) && tokens.call(token).is_some());
        let names: BTreeSet<_> = called.map(|token| tokens.text(token)).collect();
        let declared = names.into_iter().map(|name| self.declarations(name, Some(place), |_| true));
        declared.flatten().flatten().collect()
    }

    /// The sites in the two likeliest declarations of `name`, as one set for each.
    ///
    /// Local variables declared before `near` rank first, and then fields, functions and types.
    /// Within each group the closest to `near` ranks first, and other files rank last.
    fn declarations(
        &self,
        name: &str,
        near: Option<&FileSpan>,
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

/// If the token `name` is being declared here, the tokens that determine its type.
fn declaration(tokens: &Tokens, name: usize) -> Option<Span> {
    match (tokens.before(name, 2), tokens.before(name, 1), tokens.text(name + 1)) {
        (_, "let" | "struct" | "enum" | "type" | "static" | "const", _) | ("let", "mut", _) => {
            Some(tokens.statement(name))
        }
        (_, "fn", _) => Some(tokens.until(name, &["{"])),
        (.., ":") => Some(tokens.until(name, &[",", "="])),
        _ => None,
    }
}
