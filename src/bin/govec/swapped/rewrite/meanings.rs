//! Lines that compile with either vector, and may do something else with `GoVec`.

use std::collections::BTreeSet;

use super::aliases::aliases;
use super::foreign::{SelfType, impls};
use super::{Remark, Rewrite};
use crate::project::tokens::{Run, Tokens};
use crate::swapped::reachable::reachable;

/// Functions that often get a vector as a type argument, and never check that type at run time. Any
/// other function may, as `get::<Vec<u8>>()` does on a map whose keys are types.
const NO_TYPE_CHECK: &[&str] = &[
    "collect",
    "unzip",
    "partition",
    "sum",
    "fold",
    "into",
    "try_into",
    "from",
    "from_iter",
    "new",
    "default",
    "size_of",
    "align_of",
    "transmute",
    "parse",
    "deserialize",
    "next_value",
    "next_element",
    "from_str",
    "from_slice",
    "from_reader",
    "from_value",
    "any",
    "arbitrary",
];

/// Whether the call at `name` inspects a type that may be a vector without being written as one.
/// That holds for `type_name_of_val`, and for `of`, `is` or `type_name` if `types` uses a type
/// parameter of the enclosing function or `impl`.
fn is_about_any_type(tokens: &Tokens, name: usize, types: Run) -> bool {
    let declarations = tokens.statements(name).flat_map(|item| {
        let keyword = tokens
            .siblings(item.start)
            .take_while(|at| item.contains(at))
            .find(|&at| matches!(tokens.text(at), "fn" | "impl"));
        let open = keyword
            .map(|at| at + if tokens.text(at) == "fn" { 2 } else { 1 })
            .filter(|&at| tokens.text(at) == "<");
        open.map(|open| tokens.until(open + 1, &[">"])).unwrap_or_default()
    });
    let mut parameters =
        declarations.filter(|&at| tokens.is_word(at) && matches!(tokens.before(at, 1), "<" | ","));
    match tokens.text(name) {
        "type_name_of_val" => true,
        "of" | "type_name" | "is" => {
            parameters.any(|parameter| tokens.contains(types.clone(), tokens.text(parameter)))
        }
        _ => false,
    }
}

impl Rewrite {
    /// The lines whose behaviour the swap may have changed, with one remark for each line.
    pub fn changed_meanings(&self) -> Vec<Remark> {
        let kept = self.kept_sites();
        if self.sites.len() == kept.len() {
            return Vec::new();
        }
        let all_impls = self.files().flat_map(|(_, tokens)| impls(tokens));
        let for_slices = all_impls.filter(|found| found.self_type == SelfType::Slice);
        let for_slices = BTreeSet::from_iter(for_slices.map(|found| found.trait_name));
        let (quoting, mut remarks) = (self.quoting_macros(), self.type_lookups());
        for (_, site) in self.sites.iter().enumerate().filter(|(id, _)| !kept.contains_key(id)) {
            let tokens = self.tokens(site.file);
            let start = tokens.path_start(site.token);
            let reason = if tokens.contains(tokens.lead_up(start), "impl")
                && impls(tokens)
                    .any(|found| found.type_start == start && for_slices.contains(found.trait_name))
            {
                "now implements for GoVec a trait that slices have too, so std's Vec gets the impl for slices"
            } else if tokens
                .ancestors(site.token)
                .any(|open| tokens.macro_name(open).is_some_and(|name| quoting.contains(name)))
            {
                "passes a vector's source text to a macro that prints it"
            } else {
                continue;
            };
            remarks.push(self.remark(site.file, site.token, reason));
        }
        remarks.sort_by(|left, right| (&left.file, left.line).cmp(&(&right.file, right.line)));
        remarks.dedup_by(|next, last| (&next.file, next.line) == (&last.file, last.line));
        remarks
    }

    /// The calls that may look up a vector's type while the program runs.
    fn type_lookups(&self) -> Vec<Remark> {
        let (aliases, mut remarks) = (self.vector_aliases(), Vec::new());
        for (file, tokens) in self.files() {
            for at in tokens.all().filter(|&at| tokens.is_word(at)) {
                let name = tokens.text(at);
                let is_function =
                    name.starts_with(char::is_lowercase) && !NO_TYPE_CHECK.contains(&name);
                let types = match (tokens.text(at + 1), tokens.text(at + 2)) {
                    ("::", "<") if is_function => tokens.until(at + 3, &[">"]),
                    // The type is inferred from elsewhere in the statement.
                    ("(", _) if name.starts_with("downcast") || name == "type_name_of_val" => {
                        tokens.statement(at)
                    }
                    _ => continue,
                };
                if self.names_a_vector(file, types.clone(), &aliases)
                    || is_about_any_type(tokens, at, types)
                {
                    let reason = "may check a type at run time, where GoVec and std's Vec differ";
                    remarks.push(self.remark(file, at, reason));
                }
            }
        }
        remarks
    }

    /// Whether the tokens mention a vector, directly or through one of the `aliases`.
    fn names_a_vector(&self, file: usize, run: Run, aliases: &BTreeSet<&str>) -> bool {
        run.clone().any(|token| aliases.contains(self.tokens(file).text(token)))
            || self.sites_in(file, run).any(|site| self.sites[site].is_counted)
    }

    /// The names of the type aliases that hold a vector, directly or through each other.
    fn vector_aliases(&self) -> BTreeSet<&str> {
        let definitions = self.files().flat_map(|(file, tokens)| {
            // Skip an alias whose name is not a word, such as a macro's `$name`.
            let named = aliases(tokens).filter(|alias| tokens.is_word(alias.definition.start - 1));
            named.map(move |alias| (alias.name, (file, alias.definition)))
        });
        reachable([], &Vec::from_iter(definitions), |(file, definition), found| {
            self.names_a_vector(*file, definition.clone(), found)
        })
    }

    /// The macros that turn their input into text, as `stringify!` does, directly or through
    /// others.
    fn quoting_macros(&self) -> BTreeSet<&str> {
        let definitions = self.files().flat_map(|(_, tokens)| {
            let bodies = tokens.all().filter(|&at| tokens.before(at, 3) == "macro_rules");
            bodies.map(move |open| (tokens.before(open, 1), (tokens, open)))
        });
        reachable(["stringify", "dbg"], &Vec::from_iter(definitions), |&(tokens, open), found| {
            (open..tokens.partner(open)).any(|at| found.contains(tokens.text(at)))
        })
    }
}
