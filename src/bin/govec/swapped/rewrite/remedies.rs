//! What to try for an error, from the most sparing to giving up.

use std::collections::BTreeSet;

use super::conversions::Conversion;
use super::diagnosis::{Diagnosis, Key, Place};
use super::edits::Edit;
use super::tokens::{Run, Tokens};
use super::{Rewrite, sites};

#[derive(Clone, Debug, PartialEq)]
pub enum Remedy {
    /// Each edit with its file.
    Edit(Vec<(usize, Edit)>),
    /// These sites stay on std's `Vec`.
    Keep(BTreeSet<usize>),
    /// The same for all sites around the error, when no smaller set has cured it.
    Circle(BTreeSet<usize>),
    /// Nothing for this error; the guesses that may have caused it are withdrawn.
    Blame,
    /// No file changes at all.
    GiveUp,
}

/// std's methods that return its own `Vec`, whatever they are called on.
const PRODUCERS: &[&str] = &[
    "to_owned",
    "into_owned",
    "into_bytes",
    "into_vec",
    "into_sorted_vec",
    "concat",
    "join",
    "repeat",
    "clone",
];

/// Bounds the rounds that one error can take.
const MOST_GUESSES: usize = 8;

impl Rewrite {
    pub(super) fn remedies(&self, error: &Diagnosis) -> Vec<Remedy> {
        let mut remedies = Vec::new();
        if let Key::Lint(root, lint) = &error.key {
            let allowed =
                Edit::insert(self.tokens(*root).code_start, format!("#![allow({lint})] "));
            remedies.push(Remedy::Edit(vec![(*root, allowed)]));
        }
        // A call that was converted unasked may be better left as it was.
        for place in error.places.iter().chain(error.mismatches.iter().map(|(place, _)| place)) {
            let bytes = self.tokens(place.file).bytes(&place.run);
            let is_it = |&site: &usize| {
                !self.sites[site].is_counted
                    && self.sites[site].edit.bytes.end >= bytes.end
                    && self.sites[site].edit.bytes.start == bytes.start
            };
            let statement =
                Place { run: self.tokens(place.file).statement(place.run.start), ..*place };
            remedies.push(Remedy::Keep(self.sites_in(&statement).filter(is_it).collect()));
            let is_near =
                |&site: &usize| !self.sites[site].is_counted && error.mismatches.is_empty();
            remedies.push(Remedy::Keep(self.sites_in(&statement).filter(is_near).collect()));
        }
        // Only a conversion in a wrong place can make a syntax error.
        remedies.extend(error.code.is_empty().then_some(Remedy::Blame));
        let edits = if error.is_about_borrows() {
            error.suggestions.clone()
        } else {
            self.conversions(error)
        };
        remedies.extend(edits.into_iter().take(MOST_GUESSES).map(Remedy::Edit));
        let culprits = self.culprits(error);
        remedies.extend(culprits.iter().cloned().map(Remedy::Keep));
        remedies.push(Remedy::Blame);
        remedies.extend(
            self.circles(error, culprits.into_iter().flatten().collect())
                .into_iter()
                .filter(|circle| !circle.is_empty())
                .map(Remedy::Circle),
        );
        remedies.push(Remedy::GiveUp);

        let mut distinct = vec![Remedy::Edit(Vec::new()), Remedy::Keep(BTreeSet::new())];
        for remedy in remedies {
            if !distinct.contains(&remedy) {
                distinct.push(remedy);
            }
        }
        distinct.split_off(2)
    }

    /// The conversions that the error spells out, and then guesses at where else one may belong.
    fn conversions(&self, error: &Diagnosis) -> Vec<Vec<(usize, Edit)>> {
        let mut tries = Vec::new();
        for is_doubted in [false, true] {
            let each =
                error.mismatches.iter().map(|(place, cure)| self.wrap(place, cure, is_doubted));
            tries.extend(each.collect::<Option<Vec<_>>>().filter(|edits| !edits.is_empty()));
        }
        tries.dedup();
        let Some(place) = error.places.first() else { return tries };
        let (tokens, Run { start, end }) = (self.tokens(place.file), place.run.clone());
        let at = |run| Place { file: place.file, run };
        let cures = match &error.conversion {
            Some(cure) => vec![cure.clone()],
            None if error.code == "E0308" || error.code != "E0631" && !error.is_about_a_vector => {
                Vec::new()
            }
            None => vec![Conversion::call("to_std"), Conversion::call("to_go")],
        };
        let is_method = tokens.before(start, 1) == "." && end == start + 1;
        let mut edits = Vec::new();
        for cure in &cures {
            let bytes = tokens.bytes(&place.run);
            let mapping = format!("map({})", cure.as_function());
            if error.code == "E0631" {
                // A function that is passed as a value, and takes the other vector.
                let (open, close) = if tokens.is_word(start) && tokens.is_word(end - 1) {
                    ("", "")
                } else {
                    ("(", ")")
                };
                let call = format!("{close}({}::convert(value))", super::SUPPORT);
                edits
                    .push((place.file, Edit::wrap(bytes.clone(), format!("|value| {open}"), call)));
            } else if is_method && tokens.text(start) == "collect" {
                edits.push((place.file, Edit::insert(bytes.start, format!("{mapping}."))));
            } else if is_method {
                edits.extend(
                    tokens.receiver(start).and_then(|run| self.wrap(&at(run), cure, false)),
                );
            } else {
                edits.extend(self.wrap(place, cure, false));
            }
        }
        let parentheses = match tokens.text(end - 1) {
            ")" => Some(tokens.partner(end - 1)),
            _ => tokens.call(end - 1),
        };
        for argument in
            parentheses.into_iter().flat_map(|open| tokens.arguments(open)).rev().take(2)
        {
            edits.extend(
                cures.iter().filter_map(|cure| self.wrap(&at(argument.clone()), cure, false)),
            );
        }
        let producers =
            tokens.statement(start).filter(|&token| PRODUCERS.contains(&tokens.text(token)));
        let calls = producers.filter_map(|method| sites::call_of(tokens, method));
        let at_source =
            calls.filter_map(|call| self.wrap(&at(call), &Conversion::call("to_go"), false));
        for edit in edits.into_iter().chain(at_source.take(2)) {
            if !tries.contains(&vec![edit.clone()]) {
                tries.push(vec![edit]);
            }
        }
        tries
    }

    /// `None` unless the place is an expression. A lone name in braces is either a block's value or
    /// a field's shorthand; `is_doubted` takes the less likely reading.
    fn wrap(&self, place: &Place, cure: &Conversion, is_doubted: bool) -> Option<(usize, Edit)> {
        let (tokens, Run { start, end }) = (self.tokens(place.file), place.run.clone());
        let bytes = tokens.bytes(&place.run);
        let text = &tokens.source()[bytes.clone()];
        syn::parse_str::<syn::Expr>(&text.replace('$', "")).ok()?;
        let is_part = matches!(tokens.before(start, 1), "." | "::" | "let" | "fn")
            || matches!(tokens.text(end), "::" | "!" | ":" | "(");
        // A whole macro call may be items.
        let is_item =
            tokens.text(end - 1) == "}" && tokens.macro_name(tokens.partner(end - 1)).is_some();
        if is_part || is_item || tokens.ancestors(start).any(|open| tokens.is_attribute(open)) {
            return None;
        }
        let is_in_braces =
            tokens.ancestors(start).next().is_some_and(|open| tokens.text(open) == "{");
        let is_shorthand = end == start + 1
            && is_in_braces
            && match (tokens.before(start, 1), tokens.text(end)) {
                (",", "," | "}") | ("{", ",") => true,
                ("{", "}") => tokens.before(start, 2).starts_with(char::is_uppercase) != is_doubted,
                _ => false,
            };
        let field = if is_shorthand { format!("{text}: ") } else { String::new() };
        Some((place.file, Edit::wrap(bytes, field + &cure.0, &cure.1)))
    }

    fn within(&self, file: usize, run: Run) -> BTreeSet<usize> {
        self.sites_in(&Place { file, run }).collect()
    }

    /// Small sets of sites, each of which may be the cause.
    fn culprits(&self, error: &Diagnosis) -> Vec<BTreeSet<usize>> {
        let within = |file, run| self.within(file, run);
        let statement =
            |place: &Place| within(place.file, self.tokens(place.file).statement(place.run.start));
        let all_places = || error.places.iter().chain(&error.related);

        let mut culprits: Vec<_> =
            all_places().map(|place| within(place.file, place.run.clone())).collect();
        // A derive macro reports a field's fault at the field's attribute.
        for Place { file, run } in &error.places {
            let attribute = self
                .tokens(*file)
                .ancestors(run.start)
                .find(|&open| self.tokens(*file).is_attribute(open));
            culprits.extend(
                attribute.map(|open| within(*file, self.tokens(*file).until(open, &[","]))),
            );
        }
        let mut words = error.quoted.clone();
        for place in &error.places {
            let tokens = self.tokens(place.file);
            let start =
                tokens.receiver(place.run.start).map_or(place.run.start, |receiver| receiver.start);
            let names = (start..place.run.end).rev().filter(|&token| tokens.is_name(token));
            words.splice(0..0, names.map(|token| tokens.text(token).into()).collect::<Vec<_>>());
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
        culprits
            .extend(words.iter().flat_map(|word| self.declarations(word, error.places.first())));
        culprits.extend(all_places().map(statement));
        let mut distinct: Vec<BTreeSet<_>> = Vec::new();
        for culprit in culprits {
            if !culprit.is_empty() && !distinct.contains(&culprit) && distinct.len() < MOST_GUESSES
            {
                distinct.push(culprit);
            }
        }
        if error.is_about_borrows() {
            distinct.push(self.borrowing_fields(&error.quoted));
        }
        distinct
    }

    /// The vectors that can hold a borrow, in the types of these names and in the types that those hold.
    fn borrowing_fields(&self, names: &[String]) -> BTreeSet<usize> {
        let (mut names, mut sites): (Vec<&str>, _) =
            (names.iter().map(|name| &**name).collect(), BTreeSet::new());
        let mut next = 0;
        while let Some(&name) = names.get(next) {
            next += 1;
            for (file, tokens) in self.modules.files.iter().map(|file| &file.tokens).enumerate() {
                let is_it = |&token: &usize| {
                    tokens.text(token) == name
                        && matches!(tokens.before(token, 1), "struct" | "enum" | "type")
                        && tokens.text(token + 1) == "<"
                };
                for definition in tokens.all().filter(is_it) {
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
    fn circles(&self, error: &Diagnosis, culprits: BTreeSet<usize>) -> Vec<BTreeSet<usize>> {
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
        error.places.iter().for_each(|place| widen(self.callees(place)));
        error.related.iter().for_each(|place| widen(whole_file(place)));
        let package = |file: usize| self.modules.files[file].package;
        for place in all_places() {
            widen(
                (0..self.sites.len())
                    .filter(|&site| package(self.sites[site].file) == package(place.file))
                    .collect(),
            );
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
        names.into_iter().flat_map(|name| self.declarations(name, Some(place))).flatten().collect()
    }

    /// The sites in each declaration of `name`: the nearest local one, and then any field, function
    /// or type of that name, those in the error's own file first.
    fn declarations(&self, name: &str, near: Option<&Place>) -> Vec<BTreeSet<usize>> {
        let mut found = Vec::new();
        for (file, contents) in self.modules.files.iter().enumerate() {
            let tokens = &contents.tokens;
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
                    found.push((
                        !is_local,
                        distance,
                        self.sites_in(&Place { file, run }).collect::<BTreeSet<_>>(),
                    ));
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
