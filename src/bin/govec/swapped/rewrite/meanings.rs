//! Lines that compile with either vector, and may do something else with `GoVec`.

use std::collections::HashSet;

use super::foreign::{SelfType, impls};
use super::{Place, Remark, Rewrite};
use crate::project::tokens::{Run, Tokens};

/// Functions that are often given a vector's type, and never ask at run time which it is. Any other
/// may, as `get::<Vec<u8>>()` does in a map of types.
const NEVER_ASK: &[&str] = &[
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

/// Whether the call at `name` is one of std's that tell types apart, on a type that it does not spell out:
/// a value's, or a parameter of the function or `impl` around it.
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
    /// Once for each line.
    pub fn changed_meanings(&self) -> Vec<Remark> {
        let kept = self.kept_sites();
        if self.sites.len() == kept.len() {
            return Vec::new();
        }
        let all_impls = self.modules.files.iter().flat_map(|file| impls(&file.tokens));
        let for_slices = all_impls.filter(|found| found.self_type == SelfType::Slice);
        let for_slices = HashSet::<&str>::from_iter(for_slices.map(|found| found.trait_name));
        let (quoting, mut remarks) = (self.quoting_macros(), self.type_lookups());
        for (_, site) in self.sites.iter().enumerate().filter(|(id, _)| !kept.contains_key(id)) {
            let tokens = self.tokens(site.file);
            let start = tokens.path_start(site.token);
            let reason = if tokens.contains(tokens.lead_up(start), "impl")
                && impls(tokens)
                    .any(|found| found.type_start == start && for_slices.contains(found.trait_name))
            {
                "implements a trait that slices have too, so the other kind of vector gets the slice's"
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
        remarks.sort_by(|left, right| (&left.path, left.line).cmp(&(&right.path, right.line)));
        remarks.dedup_by(|next, last| (&next.path, next.line) == (&last.path, last.line));
        remarks
    }

    /// The calls that may look up a vector's type while the program runs.
    fn type_lookups(&self) -> Vec<Remark> {
        let (aliases, mut remarks) = (self.vector_aliases(), Vec::new());
        for (file, tokens) in self.modules.files.iter().map(|file| &file.tokens).enumerate() {
            for at in tokens.all().filter(|&at| tokens.is_word(at)) {
                let name = tokens.text(at);
                let is_function =
                    name.starts_with(char::is_lowercase) && !NEVER_ASK.contains(&name);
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
                    remarks.push(self.remark(
                        file,
                        at,
                        "may ask which type a value has, and std's Vec and GoVec are two",
                    ));
                }
            }
        }
        remarks
    }

    fn names_a_vector(&self, file: usize, run: Run, aliases: &HashSet<&str>) -> bool {
        run.clone().any(|token| aliases.contains(self.tokens(file).text(token)))
            || self.sites_in(&Place { file, run }).any(|site| self.sites[site].is_counted)
    }

    /// The names of the type aliases that hold a vector, directly or through each other.
    fn vector_aliases(&self) -> HashSet<&str> {
        let definitions = self.modules.files.iter().enumerate().flat_map(|(file, source)| {
            let tokens = &source.tokens;
            let names =
                tokens.all().filter(|&at| tokens.before(at, 1) == "type" && tokens.is_word(at));
            names.map(move |name| (file, tokens.text(name), tokens.until(name + 1, &[])))
        });
        let (definitions, mut aliases) = (Vec::from_iter(definitions), HashSet::new());
        while let Some((_, name, _)) = definitions.iter().find(|(file, name, definition)| {
            !aliases.contains(name) && self.names_a_vector(*file, definition.clone(), &aliases)
        }) {
            aliases.insert(*name);
        }
        aliases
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
