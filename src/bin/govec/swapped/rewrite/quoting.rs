//! Keeps edits out of the input of macros that turn it into text, as `stringify!` does.

use std::collections::BTreeSet;

use super::Rewrite;
use super::edits::Edit;
use crate::project::tokens::{Span, Tokens};
use crate::swapped::reachable::reachable;

/// A `macro_rules!`: its name, its file and its rules.
type Definition<'a> = (&'a str, (&'a Tokens, Span));

fn definitions<'a>(files: impl IntoIterator<Item = &'a Tokens>) -> Vec<Definition<'a>> {
    let each = files.into_iter().flat_map(|tokens| {
        let rules = tokens.all().filter(|&at| tokens.before(at, 3) == "macro_rules");
        rules.map(move |open| (tokens.before(open, 1), (tokens, open..tokens.partner(open))))
    });
    each.collect()
}

/// The `macros`, and each of the `definitions` that may call one of them.
fn with_callers<'a>(
    macros: impl IntoIterator<Item = &'a str>,
    definitions: &[Definition<'a>],
) -> BTreeSet<&'a str> {
    reachable(macros, definitions, |(tokens, rules), found| {
        rules.clone().any(|at| found.contains(tokens.text(at)))
    })
}

/// The exported macros of a crate that may print an expression or a type. Many more print only a
/// name that they are given.
pub fn exported_by(files: &[Tokens]) -> Vec<String> {
    let all = definitions(files);
    let prints_code = |(_, (tokens, rules)): &&Definition<'_>| {
        let variables = || rules.clone().filter(|&at| tokens.before(at, 1) == "$");
        let is_code = |&at: &usize| {
            tokens.text(at + 1) == ":" && matches!(tokens.text(at + 2), "expr" | "ty" | "tt")
        };
        let code = BTreeSet::from_iter(variables().filter(is_code).map(|at| tokens.text(at)));
        let mut uses = variables().filter(|&at| code.contains(tokens.text(at)));
        uses.any(|at| tokens.macros_around(at).any(|name| name == "stringify"))
    };
    let found = with_callers(all.iter().filter(prints_code).map(|(name, _)| *name), &all);
    let exported = all.iter().filter(|(name, (tokens, rules))| {
        found.contains(name) && tokens.contains(tokens.lead_up(rules.start), "macro_export")
    });
    exported.map(|(name, _)| name.to_string()).collect()
}

/// The first of `macros` in whose input the token stands.
fn quoter<'a>(macros: &BTreeSet<String>, tokens: &'a Tokens, token: usize) -> Option<&'a str> {
    tokens.macros_around(token).find(|&name| macros.contains(name))
}

impl Rewrite {
    /// Keeps the sites in the input of std's printing macros, of the `foreign` ones, and of the
    /// project's macros that may call any of those.
    pub(super) fn withhold_quoted(&mut self, foreign: &[String]) {
        let known = foreign.iter().map(String::as_str).chain(["stringify", "dbg"]);
        let all = with_callers(known, &definitions(self.files().map(|(_, tokens)| tokens)));
        let all = all.into_iter().map(String::from).collect();
        self.withhold_where(|file, token| {
            Some(format!("`{}!` may print this source text", quoter(&all, &file.tokens, token)?))
        });
        self.quoting_macros = all;
    }

    /// Whether the edit would change text that the program may print.
    pub(super) fn is_quoted(&self, file: usize, edit: &Edit) -> bool {
        let tokens = self.tokens(file);
        let run = tokens.run_at(&edit.bytes);
        run.is_some_and(|run| quoter(&self.quoting_macros, tokens, run.start).is_some())
    }
}
