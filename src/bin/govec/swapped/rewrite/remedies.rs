//! Lists what to try for an error, from the smallest change to undoing the whole swap.

use std::collections::BTreeSet;

use super::Rewrite;
use super::conversions::{Conversion, SUPPORT};
use super::diagnosis::Diagnosis;
use super::edits::Edit;
use super::problem::{FileSpan, Key, Remedy};
use super::suspects::distinct;
use crate::project::tokens::Span;

/// Methods of std that can return its `Vec` even when they are called on a `GoVec` or a slice.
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

/// The most edits to try for one error. Trying an edit costs a round.
const MAX_EDITS: usize = 8;

/// A likely cause with more sites than this becomes a `KeepNearby`, so that narrowing reduces it.
const MAX_PRECISE_SITES: usize = 8;

impl Rewrite {
    /// The distinct remedies for an error, in the order to try them. The last is always `GiveUp`.
    pub(super) fn remedies(&self, error: &Diagnosis) -> Vec<Remedy> {
        let mut remedies = Vec::new();
        if let Key::Lint(root, lint) = &error.key {
            let allowed =
                Edit::insert(self.tokens(*root).code_start, format!("#![allow({lint})] "));
            remedies.push(Remedy::Edit(vec![(*root, allowed)]));
        }
        // Calls such as `to_vec()` are converted before any error asks for it, so that conversion
        // may be the cause. Try without the one at the error, and then without all in its
        // statement.
        for place in error.places.iter().chain(error.mismatches.iter().map(|(place, _)| place)) {
            let bytes = self.tokens(place.file).bytes(&place.run);
            let statement = self.statement(place);
            let calls =
                self.sites_in(place.file, statement).filter(|&site| !self.sites[site].is_counted);
            let covers_place = |&site: &usize| {
                let call = &self.sites[site].edit.bytes;
                call.start == bytes.start && call.end >= bytes.end
            };
            remedies.push(Remedy::Keep(calls.clone().filter(covers_place).collect()));
            remedies.extend(error.mismatches.is_empty().then(|| Remedy::Keep(calls.collect())));
        }
        // An error without a code is taken for a syntax error, which only a misplaced edit can
        // cause.
        remedies.extend(error.code.is_empty().then_some(Remedy::WithdrawGuesses));
        let edits = if error.is_about_borrows() {
            error.suggestions.clone()
        } else {
            self.conversions(error)
        };
        let edits = edits.into_iter().filter_map(|edits| {
            edits.into_iter().map(|(file, edit)| Some((file, self.harmless(file, edit)?))).collect()
        });
        // If the error is in a macro's body, the problem for the macro's first call tries these
        // edits.
        if !self.problems.iter().any(|problem| problem.key.shares_place_with(&error.key)) {
            remedies.extend(edits.take(MAX_EDITS).map(Remedy::Edit));
        }
        remedies.push(Remedy::Keep(self.parameters(error)));
        let causes = self.likely_causes(error);
        remedies.extend(causes.iter().cloned().map(|sites| match sites.len() {
            ..=MAX_PRECISE_SITES => Remedy::Keep(sites),
            _ => Remedy::KeepNearby(sites),
        }));
        remedies.push(Remedy::WithdrawGuesses);
        let widening = self.widening_sets(error, causes.into_iter().flatten().collect());
        let widening = widening.into_iter().filter(|sites| !sites.is_empty());
        remedies.extend(widening.map(Remedy::KeepNearby));
        remedies.push(Remedy::GiveUp);

        let idle = [Remedy::Edit(Vec::new()), Remedy::Keep(BTreeSet::new())];
        distinct(remedies).filter(|remedy| !idle.contains(remedy)).collect()
    }

    /// The edit in a form that changes no result, if there is one.
    ///
    /// A conversion keeps the capacity. So if the project has a hazard, vectors may only be
    /// converted to `GoVec`. The types then prove that the hazard's vectors grew by std's rule.
    fn harmless(&self, file: usize, mut edit: Edit) -> Option<Edit> {
        if !self.hazards.is_empty() {
            let [convert, to_go] = ["convert", "to_go"].map(|name| Conversion::call(name).0);
            for text in [&mut edit.before, &mut edit.after] {
                *text = text.replace(&convert, &to_go);
                let others = [&*to_go, "::ok(", "::err(", "::each_value("];
                let known: usize = others.iter().map(|name| text.matches(name).count()).sum();
                if text.matches(SUPPORT).count() > known {
                    return None;
                }
            }
        }
        (!self.is_quoted(file, &edit)).then_some(edit)
    }

    /// The edits to try, one list for each round: first the conversions that the error's message
    /// calls for, and then guesses at other expressions that may need one.
    fn conversions(&self, error: &Diagnosis) -> Vec<Vec<(usize, Edit)>> {
        let mut tries = Vec::new();
        for is_second_try in [false, true] {
            let each =
                error.mismatches.iter().map(|(place, cure)| self.wrap(place, cure, is_second_try));
            tries.extend(each.collect::<Option<Vec<_>>>().filter(|edits| !edits.is_empty()));
        }
        tries.dedup();
        let Some(place) = error.places.first() else { return tries };
        let (tokens, Span { start, end }) = (self.tokens(place.file), place.run.clone());
        let wrap = |run, cure: &_| self.wrap(&FileSpan { file: place.file, run }, cure, false);
        let cures = match &error.conversion {
            Some(cure) => vec![cure.clone()],
            None if error.code == "E0308" || error.code != "E0631" && !error.is_about_a_vector => {
                Vec::new()
            }
            None => vec![Conversion::call("to_std"), Conversion::call("to_go")],
        };
        let is_method = tokens.before(start, 1) == "." && end == start + 1;
        let bytes = tokens.bytes(&place.run);
        let at_error = cures.iter().filter_map(|cure| {
            if error.code == "E0631" {
                // A function passed as a value takes the other kind of vector. Wrap it in a closure
                // that converts the argument.
                let is_path = tokens.is_word(start) && tokens.is_word(end - 1);
                let (open, close) = if is_path { ("", "") } else { ("(", ")") };
                let call = format!("{close}({SUPPORT}::convert(value))");
                Some((place.file, Edit::wrap(bytes.clone(), format!("|value| {open}"), call)))
            } else if is_method && tokens.text(start) == "collect" {
                let mapping = format!("map({}).", cure.as_function());
                Some((place.file, Edit::insert(bytes.start, mapping)))
            } else {
                wrap(if is_method { tokens.receiver(start)? } else { start..end }, cure)
            }
        });
        let parentheses = match tokens.text(end - 1) {
            ")" => Some(tokens.partner(end - 1)),
            _ => tokens.call(end - 1),
        };
        let arguments = parentheses.into_iter().flat_map(|open| tokens.arguments(open));
        let at_arguments = (arguments.rev().take(2))
            .flat_map(|argument| cures.iter().filter_map(move |cure| wrap(argument.clone(), cure)));
        let producers =
            tokens.statement(start).filter(|&token| PRODUCERS.contains(&tokens.text(token)));
        let calls = producers.filter_map(|method| tokens.method_call(method));
        let at_source = calls.filter_map(|call| wrap(call, &Conversion::call("to_go")));
        let guesses = at_error.chain(at_arguments).chain(at_source.take(2));
        distinct(tries.into_iter().chain(guesses.map(|edit| vec![edit]))).collect()
    }

    /// The edit that applies a conversion to the expression at `place`, or `None` if no whole
    /// expression is there.
    ///
    /// A lone name in braces is either a block's value or a shorthand field, which must be expanded
    /// to `name: convert(name)`. The tokens cannot tell which, so `is_second_try` picks the less
    /// likely reading.
    fn wrap(
        &self,
        place: &FileSpan,
        cure: &Conversion,
        is_second_try: bool,
    ) -> Option<(usize, Edit)> {
        let (tokens, Span { start, end }) = (self.tokens(place.file), place.run.clone());
        let bytes = tokens.bytes(&place.run);
        let text = &tokens.source()[bytes.clone()];
        syn::parse_str::<syn::Expr>(&text.replace('$', "")).ok()?;
        let is_part = matches!(tokens.before(start, 1), "." | "::" | "let" | "fn")
            || matches!(tokens.text(end), "::" | "!" | ":" | "(");
        // A macro call with braces may expand to items, which cannot be wrapped.
        let is_item =
            tokens.text(end - 1) == "}" && tokens.macro_name(tokens.partner(end - 1)).is_some();
        if is_part || is_item || tokens.attribute_around(start).is_some() {
            return None;
        }
        let is_in_braces = tokens.parent(start).is_some_and(|open| tokens.text(open) == "{");
        let is_shorthand = end == start + 1
            && is_in_braces
            && match (tokens.before(start, 1), tokens.text(end)) {
                (",", "," | "}") | ("{", ",") => true,
                ("{", "}") => {
                    tokens.before(start, 2).starts_with(char::is_uppercase) != is_second_try
                }
                _ => false,
            };
        let field = if is_shorthand { format!("{text}: ") } else { String::new() };
        Some((place.file, Edit::wrap(bytes, field + &cure.0, &cure.1)))
    }
}
