//! Finds the sites in each file, and the edit that swaps each of them.

use std::collections::HashSet;

use super::conversions::SUPPORT;
use super::edits::Edit;
use super::modules::{File, Modules};
use super::names::{Names, ScopeId};
use crate::project::tokens::Tokens;

/// A mention of std's vector, or a call that makes one.
pub struct SwapSite {
    pub file: usize,
    /// The index of the site's word, such as `Vec`, `vec` or `to_vec`.
    pub token: usize,
    pub edit: Edit,
    /// Whether reports count this site. They do not count a call in [`CONVERTED_CALLS`], since the
    /// tokens cannot tell whether it is std's method or another of the same name.
    pub is_counted: bool,
}

/// Methods whose result is converted before any error asks for it, each with the support crate's
/// function for that. The copy from `to_vec` becomes a `GoVec`, so that it grows by the policy. The
/// error from `try_reserve` becomes std's, which the surrounding code expects.
const CONVERTED_CALLS: [(&str, &str); 3] =
    [("to_vec", "to_go"), ("try_reserve", "reserved"), ("try_reserve_exact", "reserved")];

/// The input of these macros becomes text, or code for another crate, so it has no sites.
const QUOTING_MACROS: &[&str] = &["stringify", "quote", "quote_spanned", "parse_quote"];

/// All sites, in the order of files and tokens.
pub fn find(modules: &Modules) -> Vec<SwapSite> {
    let Modules { files, names, .. } = modules;
    let (candidates, mut sites) = (names.candidates(), Vec::new());
    let with_own_macro = crates_with_own_macro(modules);
    for (id, file) in files.iter().enumerate() {
        let tokens = &file.tokens;
        let own_macros = own_macros(tokens).filter_map(|name| tokens.parent(name));
        let own_macros: Vec<_> = own_macros.collect();
        let has_std_macro = |token| {
            !with_own_macro.contains(&names.scopes[file.scope_of(token)].root)
                && !tokens.ancestors(token).any(|open| own_macros.contains(&open))
        };
        for token in tokens.all() {
            let is_counted = candidates.contains(tokens.text(token));
            let converted =
                CONVERTED_CALLS.iter().find(|(method, _)| *method == tokens.text(token));
            if !(is_counted || converted.is_some()) || !is_code(file, token) {
                continue;
            }
            let edit = match converted {
                None => mention(file, names, token, has_std_macro(token)),
                Some((_, function)) => tokens.method_call(token).map(|call| {
                    Edit::wrap(tokens.bytes(&call), format!("{SUPPORT}::{function}("), ")")
                }),
            };
            sites.extend(edit.map(|edit| SwapSite { file: id, token, edit, is_counted }));
        }
    }
    sites
}

/// Whether the token is outside all imports, attributes and [`QUOTING_MACROS`].
fn is_code(file: &File, token: usize) -> bool {
    let tokens = &file.tokens;
    !file.imports.iter().any(|import| import.run.contains(&token))
        && tokens.attribute_around(token).is_none()
        && !tokens.macros_around(token).any(|name| QUOTING_MACROS.contains(&name))
}

/// The edit that swaps the path ending at `token`, if that path names std's vector or `vec!`.
fn mention(file: &File, names: &Names, token: usize, has_std_macro: bool) -> Option<Edit> {
    let (tokens, scope) = (&file.tokens, file.scope_of(token));
    let start = tokens.path_start(token);
    if matches!(
        tokens.before(start, 1),
        "." | "fn" | "struct" | "enum" | "type" | "trait" | "union"
    ) {
        return None;
    }
    // `$crate` resolves as `crate` does. Any other `$name` keeps its `$`, and so resolves to
    // nothing.
    let first = start + usize::from(tokens.text(start) == "$" && tokens.text(start + 1) == "crate");
    let path = (first..=token).filter(|&at| at == first || tokens.text(at) != "::");
    let path: Vec<String> = path.map(|at| tokens.text(at).into()).collect();
    let name = match tokens.text(token + 1) {
        "!" if tokens.partner((token + 2).min(tokens.all().end - 1)) > token + 2 => {
            let is_std = (has_std_macro || path.len() > 1) && names.is_vec_macro(scope, &path);
            is_std.then_some("vec")
        }
        "<" | "::" => names.vector_type(scope, &path),
        _ => None,
    }?;
    Some(Edit::replace(tokens.bytes(&(start..token + 1)), format!("{SUPPORT}::{name}")))
}

/// The token `vec` in each `macro_rules! vec` of the file.
fn own_macros(tokens: &Tokens) -> impl Iterator<Item = usize> {
    tokens.all().filter(|&at| tokens.text(at) == "vec" && tokens.before(at, 2) == "macro_rules")
}

/// The root scopes of the crates that define their own `vec!` and make it visible beyond the
/// enclosing braces. A bare `vec!` in such a crate may not be std's.
fn crates_with_own_macro(modules: &Modules) -> HashSet<ScopeId> {
    let mut roots = HashSet::new();
    for file in &modules.files {
        let tokens = &file.tokens;
        for name in own_macros(tokens) {
            let is_local = tokens.parent(name).is_some_and(|open| {
                !tokens.contains(tokens.lead_up(open), "macro_use")
                    && !tokens.contains(tokens.lead_up(name), "macro_export")
            });
            roots.extend((!is_local).then(|| modules.names.scopes[file.scope_of(name)].root));
        }
    }
    roots
}

/// Edits that keep lints from failing the copy's build. Imports of std's `Vec` may now be unused,
/// so they get an `allow`, and every `deny` or `forbid` becomes `warn`.
pub fn lint_edits(file: &File, names: &Names) -> Vec<Edit> {
    let tokens = &file.tokens;
    let unused = file.imports.iter().filter(|import| {
        import.paths.iter().any(|path| {
            names.vector_type(import.scope, path).is_some()
                || names.is_vec_macro(import.scope, path)
        })
    });
    let allowed = unused
        .map(|import| Edit::insert(tokens.bytes(&import.run).start, "#[allow(unused_imports)] "));
    let denials = tokens.all().filter(|&at| {
        let mut lists =
            tokens.ancestors(at).skip_while(|&open| tokens.before(open, 1) == "cfg_attr");
        matches!((tokens.text(at), tokens.text(at + 1)), ("deny" | "forbid", "("))
            && lists.next().is_some_and(|open| tokens.is_attribute(open))
    });
    allowed.chain(denials.map(|at| Edit::replace(tokens.bytes(&(at..at + 1)), "warn"))).collect()
}
