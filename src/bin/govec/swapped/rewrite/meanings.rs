//! Lines that compile with either vector, and may do something else with `GoVec`.

use std::collections::HashSet;

use super::tokens::Tokens;
use super::{Remark, Rewrite};

/// What tells types apart when the program runs.
const BY_IDENTITY: [&str; 7] =
    ["downcast", "downcast_ref", "downcast_mut", "is", "of", "type_name", "type_name_of_val"];

/// The trait and the first token of the type in each `impl Trait for Type`.
fn impls(tokens: &Tokens) -> impl Iterator<Item = (&str, usize)> {
    let fors = tokens.all().filter(|&at| tokens.text(at) == "for" && tokens.text(at + 1) != "<");
    fors.filter_map(|at| {
        let start = tokens.lead_up(at).find(|&token| tokens.text(token) == "impl")? + 1;
        let start =
            if tokens.text(start) == "<" { tokens.until(start + 1, &[">"]).end + 1 } else { start };
        let name = (start..at).take_while(|&token| tokens.text(token) != "<").last()?;
        let is_borrow = |&token: &usize| {
            matches!(tokens.text(token), "&" | "mut") || tokens.text(token).starts_with('\'')
        };
        Some((tokens.text(name), (at + 1..).find(|token| !is_borrow(token))?))
    })
}

impl Rewrite {
    /// Once for each line.
    pub fn changed_meanings(&self) -> Vec<Remark> {
        let all_tokens = || self.modules.files.iter().map(|file| &file.tokens);
        let for_slices = all_tokens()
            .flat_map(|tokens| impls(tokens).filter(|&(_, start)| tokens.text(start) == "["));
        let for_slices = HashSet::<&str>::from_iter(for_slices.map(|(name, _)| name));
        let (quoting, kept) = (self.quoting_macros(), self.kept_sites());
        if self.sites.len() == kept.len() {
            return Vec::new();
        }
        let mut remarks = Vec::new();
        for (id, site) in self.sites.iter().enumerate() {
            let (tokens, is_swapped) = (self.tokens(site.file), !kept.contains_key(&id));
            let start = tokens.path_start(site.token);
            let is_asked = |&at: &usize| {
                BY_IDENTITY.contains(&tokens.text(at))
                    && tokens.text(at + 1) == "::"
                    && tokens.until(at + 3, &[">"]).contains(&site.token)
            };
            let reason = if tokens.contains(tokens.lead_up(start), "impl")
                && impls(tokens).any(|(name, at)| at == start && for_slices.contains(name))
            {
                "implements a trait that slices have too, so the other kind of vector gets the slice's"
            } else if tokens.lead_up(start).any(|at| is_asked(&at)) {
                "asks which type a value has, and std's Vec and GoVec are two"
            } else if is_swapped
                && tokens
                    .ancestors(site.token)
                    .any(|open| tokens.macro_name(open).is_some_and(|name| quoting.contains(name)))
            {
                "passes a vector's source text to a macro that prints it"
            } else {
                continue;
            };
            remarks.push(self.remark(site.file, site.token, reason));
        }
        remarks.dedup_by(|next, last| (&next.path, next.line) == (&last.path, last.line));
        remarks
    }

    /// The macros that use `stringify!`, themselves or through others.
    fn quoting_macros(&self) -> HashSet<&str> {
        let mut quoting = HashSet::from(["stringify", "dbg"]);
        let definitions = self.modules.files.iter().flat_map(|file| {
            let tokens = &file.tokens;
            let names = tokens
                .all()
                .filter(|&at| tokens.before(at, 2) == "macro_rules" && at + 1 < tokens.all().end);
            names.map(move |name| (tokens, name))
        });
        let definitions = Vec::from_iter(definitions);
        while let Some((tokens, name)) = definitions.iter().find(|&&(tokens, name)| {
            !quoting.contains(tokens.text(name))
                && (name + 1..tokens.partner(name + 1)).any(|at| quoting.contains(tokens.text(at)))
        }) {
            quoting.insert(tokens.text(*name));
        }
        quoting
    }
}
