//! Keeps the sites where a macro may depend on how the type is spelled.
//!
//! To clap's derive, `Vec<u8>` is a list of numbers and `govec_swap::Vec<u8>` is one value. Both
//! compile, so a type stays as it is wherever a macro that is not known to be harmless can see it.

use std::collections::BTreeSet;

use crate::project::tokens::Tokens;

/// Derives that only call their trait on each field: std's, and those of serde, arbitrary, proptest
/// and thiserror.
const HARMLESS_DERIVES: &[&str] = &[
    "Clone",
    "Copy",
    "Debug",
    "Default",
    "Eq",
    "Hash",
    "Ord",
    "PartialEq",
    "PartialOrd",
    "Serialize",
    "Deserialize",
    "Arbitrary",
    "Error",
];

/// The crates that define [`HARMLESS_DERIVES`]. Another crate's derive of the same name is not
/// known to be harmless.
const HARMLESS_CRATES: [&str; 4] =
    ["serde_derive", "derive_arbitrary", "proptest_derive", "thiserror_impl"];

/// The attributes of the compiler and its tools, and the helper attributes of [`HARMLESS_DERIVES`].
const HARMLESS_ATTRIBUTES: &[&str] = &[
    "allow",
    "automatically_derived",
    "bench",
    "cfg",
    "clippy",
    "cold",
    "default",
    "deny",
    "deprecated",
    "diagnostic",
    "doc",
    "expect",
    "export_name",
    "forbid",
    "ignore",
    "inline",
    "link",
    "link_name",
    "link_section",
    "macro_export",
    "macro_use",
    "must_use",
    "no_mangle",
    "non_exhaustive",
    "path",
    "repr",
    "rustfmt",
    "should_panic",
    "target_feature",
    "test",
    "track_caller",
    "unsafe",
    "used",
    "warn",
    "serde",
    "arbitrary",
    "proptest",
    "error",
    "from",
    "source",
];

/// The names of the macros and derives in a build that may tell `Vec<T>` from `other::Vec<T>`.
#[derive(Default)]
pub struct SpellingReaders {
    macros: BTreeSet<String>,
    derives: BTreeSet<String>,
}

impl SpellingReaders {
    /// Records the file's procedural macros and derives, and each `macro_rules!` that matches on
    /// `Vec` or passes its input to a derive that is not harmless.
    pub fn add_file(&mut self, crate_name: &str, tokens: &Tokens) {
        for at in tokens.all() {
            let name = match tokens.text(at) {
                "proc_macro_derive" if !HARMLESS_CRATES.contains(&crate_name) => {
                    self.derives.insert(tokens.text(at + 2).into());
                    continue;
                }
                "proc_macro" if tokens.before(at, 1) == "[" && tokens.text(at + 1) == "]" => {
                    let function =
                        tokens.siblings(at + 2).find(|&token| tokens.before(token, 1) == "fn");
                    function.map(|name| tokens.text(name))
                }
                "Vec" if is_in_pattern(tokens, at) => tokens.defined_macro(at),
                // A macro that puts a derive on its input passes the spelling on.
                "derive" if tokens.text(at + 1) == "(" => {
                    tokens.defined_macro(at).filter(|_| self.in_attribute(tokens, at).is_some())
                }
                _ => None,
            };
            self.macros.extend(name.map(String::from));
        }
    }

    /// Why the site at this token must keep its spelling, if it must.
    pub fn objection(&self, tokens: &Tokens, token: usize) -> Option<String> {
        let token = Some(token).filter(|token| tokens.text(token + 1) == "<")?;
        let reader =
            self.attribute_around(tokens, token).or_else(|| self.macro_around(tokens, token))?;
        Some(format!("`{reader}` may read how the type is spelled"))
    }

    /// The first macro that is not known to be harmless, in the attribute whose text begins at
    /// `start`.
    fn in_attribute(&self, tokens: &Tokens, start: usize) -> Option<String> {
        let arguments =
            if tokens.text(start + 1) == "(" { tokens.arguments(start + 1) } else { Vec::new() };
        match tokens.text(start) {
            "cfg_attr" => {
                arguments.iter().skip(1).find_map(|inner| self.in_attribute(tokens, inner.start))
            }
            "derive" => {
                let mut names = arguments.iter().map(|path| tokens.text(path.end - 1));
                let reads =
                    |name: &&str| !HARMLESS_DERIVES.contains(name) || self.derives.contains(*name);
                names.find(reads).map(|name| format!("derive({name})"))
            }
            name if HARMLESS_ATTRIBUTES.contains(&name) => None,
            _ => {
                let path = tokens.until(start, &["(", "=", ","]);
                Some(format!("#[{}]", String::from_iter(path.map(|token| tokens.text(token)))))
            }
        }
    }

    /// The first attribute that may read the type at `token`. A function's attributes are assumed
    /// to read its signature, and not the types in its body.
    fn attribute_around(&self, tokens: &Tokens, token: usize) -> Option<String> {
        let items = tokens.statements(token).enumerate();
        let mut items =
            items.take_while(|(depth, item)| *depth == 0 || !tokens.has_keyword(item, "fn"));
        items.find_map(|(_, item)| {
            let leading = tokens
                .siblings(item.start)
                .take_while(|&at| matches!(tokens.text(at), "#" | "!") || tokens.is_attribute(at));
            let mut outer =
                leading.filter(|&at| tokens.text(at) == "[" && tokens.before(at, 1) == "#");
            outer.find_map(|open| self.in_attribute(tokens, open + 1))
        })
    }

    /// The first macro that may read the spelling at `token`, because the token is in the macro's
    /// input or in one of the macro's own patterns.
    fn macro_around(&self, tokens: &Tokens, token: usize) -> Option<String> {
        let defined = tokens.defined_macro(token).filter(|_| is_in_pattern(tokens, token));
        let mut names = tokens.macros_around(token).chain(defined);
        names.find(|&name| self.macros.contains(name)).map(|name| format!("{name}!"))
    }
}

/// Whether the token is in the pattern of one of a `macro_rules!`'s rules.
fn is_in_pattern(tokens: &Tokens, token: usize) -> bool {
    let is_rule =
        |open| tokens.parent(open).is_some_and(|rules| tokens.before(rules, 3) == "macro_rules");
    tokens
        .ancestors(token)
        .any(|open| tokens.text(tokens.partner(open) + 1) == "=>" && is_rule(open))
}
