//! Sites whose spelling a macro may read.
//!
//! To clap's derive, `Vec<u8>` is a list of numbers and `govec_swap::Vec<u8>` is one value. Both
//! compile, so a type stays as it is wherever a macro that is not known to be harmless can see it.

use std::collections::BTreeSet;

use super::Rewrite;
use super::foreign::matching_macro;
use super::tokens::{Run, Tokens};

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

/// The compiler's own attributes and its tools', and those that belong to the derives above.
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

/// The first macro that may read the code, in the text of one attribute.
fn reader_in(tokens: &Tokens, attribute: Run) -> Option<String> {
    let arguments = || {
        if tokens.text(attribute.start + 1) == "(" {
            tokens.arguments(attribute.start + 1)
        } else {
            Vec::new()
        }
    };
    match tokens.text(attribute.start) {
        "cfg_attr" => arguments().into_iter().skip(1).find_map(|inner| reader_in(tokens, inner)),
        "derive" => {
            let mut names = arguments().into_iter().map(|path| tokens.text(path.end - 1));
            names
                .find(|name| !HARMLESS_DERIVES.contains(name))
                .map(|name| format!("derive({name})"))
        }
        name if HARMLESS_ATTRIBUTES.contains(&name) => None,
        _ => {
            let path = tokens.until(attribute.start, &["(", "=", ","]);
            Some(format!("#[{}]", String::from_iter(path.map(|token| tokens.text(token)))))
        }
    }
}

/// The first attribute that may read the type at `token`. Those of a function see its signature;
/// they are taken not to look at the types in its body.
fn reading_attribute(tokens: &Tokens, token: usize) -> Option<String> {
    let items = tokens.statements(token).enumerate();
    let mut items =
        items.take_while(|(depth, item)| *depth == 0 || !tokens.has_keyword(item, "fn"));
    items.find_map(|(_, item)| {
        let leading = tokens
            .siblings(item.start)
            .take_while(|&at| matches!(tokens.text(at), "#" | "!") || tokens.is_attribute(at));
        let mut outer = leading.filter(|&at| tokens.text(at) == "[" && tokens.before(at, 1) == "#");
        outer.find_map(|open| reader_in(tokens, open + 1..tokens.partner(open)))
    })
}

impl Rewrite {
    pub(super) fn withhold_attributed(&mut self) {
        self.withhold_types(reading_attribute);
    }

    /// `macros` are the names of those that can tell one spelling from another.
    pub(super) fn withhold_macro_input(&mut self, macros: &BTreeSet<String>) {
        self.withhold_types(|tokens, token| {
            let mut names = tokens
                .ancestors(token)
                .filter_map(|open| tokens.macro_name(open))
                .chain(matching_macro(tokens, token));
            names.find(|&name| macros.contains(name)).map(|name| format!("{name}!"))
        });
    }

    /// Keeps each site that names a type, and for which `reader` names a macro.
    fn withhold_types(&mut self, reader: impl Fn(&Tokens, usize) -> Option<String>) {
        for (id, site) in self.sites.iter().enumerate() {
            let tokens = &self.modules.files[site.file].tokens;
            if tokens.text(site.token + 1) == "<"
                && let Some(reader) = reader(tokens, site.token)
            {
                self.withheld
                    .entry(id)
                    .or_insert(format!("`{reader}` may read how the type is spelled"));
            }
        }
    }
}
