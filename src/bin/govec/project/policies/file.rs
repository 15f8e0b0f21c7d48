//! A file of the user's with one `impl GrowthPolicy`.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use syn::spanned::Spanned;
use syn::{Attribute, ImplItem, Item, ItemImpl, Meta, UseTree};
use xxhash_rust::xxh3::xxh3_64;

const TRAIT: &str = "GrowthPolicy";

pub struct PolicyFile {
    /// The path as it was typed, which is what reports call the policy.
    pub name: String,
    /// The canonical path.
    pub path: PathBuf,
    text: String,
    /// `None` if the file has a syntax error, which the compiler explains best.
    found: Option<PolicyImpl>,
}

/// The file's `impl GrowthPolicy`. Positions are byte offsets in the file's text.
struct PolicyImpl {
    type_name: String,
    impl_end: usize,
    /// Where `#[inline(always)]` goes on `next_capacity`: over a plain `#[inline]`, or else before
    /// the function. `None` if the user wrote `#[inline(always)]` or `#[inline(never)]`.
    inline: Option<Range<usize>>,
}

impl PolicyFile {
    pub fn read(typed: &str) -> Result<Self> {
        ensure!(!typed.contains(char::is_control), "the path {typed:?} has a control character");
        // A shell does not expand a tilde after a comma, as in `rust,~/mine.rs`.
        let in_home = typed.strip_prefix("~/").and_then(|rest| Some(env::home_dir()?.join(rest)));
        let unreadable = || format!("cannot read the policy file {typed}");
        let path = dunce::canonicalize(in_home.unwrap_or(typed.into())).with_context(unreadable)?;
        let bytes = fs::read(&path).with_context(unreadable)?;
        let text = encoding_rs::UTF_8.decode(&bytes).0.into_owned();
        let found =
            syn::parse_file(&text).ok().map(|file| only_policy(&file, typed)).transpose()?;
        // The name ends up in CSV, and a spreadsheet would run a cell that starts like a formula.
        let start = if typed.starts_with(['=', '+', '-', '@']) { "./" } else { "" };
        Ok(Self { name: format!("{start}{typed}"), path, text, found })
    }

    /// Whether the path `name` may mean this file. Only file names are compared, because `name` may
    /// be relative to another folder.
    pub fn may_be(&self, name: &str) -> bool {
        Path::new(name).file_name() == Path::new(&self.name).file_name()
    }

    /// The name of the policy's type, which is known for every file that compiles.
    pub fn type_name(&self) -> &str {
        self.found.as_ref().map_or("_", |found| &found.type_name)
    }

    /// A hash of the file's text that ignores the kind of line ending.
    pub fn digest(&self) -> String {
        format!("{:016x}", xxh3_64(self.text.replace("\r\n", "\n").as_bytes()))
    }

    /// The file's text with one more item, which `item_for` makes from the name of the policy's
    /// type. The item goes right after the `impl`, where even a private type is in scope, and every
    /// line keeps its number.
    ///
    /// `is_inlined` gives `next_capacity` the `#[inline(always)]` that Go's rules have.
    pub(super) fn with_item(
        &self,
        item_for: impl FnOnce(&str) -> String,
        is_inlined: bool,
    ) -> String {
        let mut text = self.text.clone();
        if let Some(PolicyImpl { type_name, impl_end, inline }) = &self.found {
            text.insert_str(*impl_end, &item_for(type_name));
            if let Some(range) = inline.clone().filter(|_| is_inlined) {
                text.replace_range(range, "#[inline(always)] ");
            }
        }
        text
    }
}

fn only_policy(file: &syn::File, name: &str) -> Result<PolicyImpl> {
    let type_of = |found: &ItemImpl| {
        found.self_ty.span().source_text().unwrap_or_default().replace(['\r', '\n'], " ")
    };
    let mut all = implementations(&file.items);
    // One type may have several `impl`s under different `#[cfg]`s. They count as one policy.
    all.dedup_by(|next, first| {
        type_of(next) == type_of(first) && conditions(&next.attrs).any(|_| true)
    });
    match all[..] {
        [] => bail!("{name} has no policy: it needs an `impl GrowthPolicy for` a type"),
        [only] if !only.generics.params.is_empty() => bail!(
            "the policy {} in {name} is generic, and nothing says which parameters to run it with",
            type_of(only)
        ),
        [only] => {
            // syn's offsets start after a `#!` line.
            let skipped = file.shebang.as_ref().map_or(0, String::len);
            Ok(PolicyImpl {
                type_name: type_of(only),
                impl_end: skipped + only.span().byte_range().end,
                inline: inline_of(only).map(|range| skipped + range.start..skipped + range.end),
            })
        }
        _ => bail!(
            "{name} has several policies, and each needs a file of its own: {}",
            Vec::from_iter(all.into_iter().map(type_of)).join(", ")
        ),
    }
}

fn inline_of(policy: &ItemImpl) -> Option<Range<usize>> {
    let function = policy.items.iter().find_map(|item| match item {
        ImplItem::Fn(function) if function.sig.ident == "next_capacity" => Some(function),
        _ => None,
    })?;
    let start = function.span().byte_range().start;
    match function.attrs.iter().find(|attribute| attribute.path().is_ident("inline")) {
        Some(hint) => matches!(hint.meta, Meta::Path(_)).then(|| hint.span().byte_range()),
        None => Some(start..start),
    }
}

/// Each `impl GrowthPolicy` that is not only for tests.
fn implementations(items: &[Item]) -> Vec<&ItemImpl> {
    let is_for_tests = |attributes| {
        conditions(attributes).any(|text| text == "test" || text.starts_with("all(test,"))
    };
    let is_policy = |found: &ItemImpl| {
        let name = found.trait_.as_ref().and_then(|(_, path, _)| path.segments.last());
        let is_alias = |name| {
            items
                .iter()
                .any(|item| matches!(item, Item::Use(import) if renames_trait(&import.tree, name)))
        };
        name.is_some_and(|name| name.ident == TRAIT || is_alias(&name.ident))
    };
    let each = items.iter().flat_map(|item| match item {
        Item::Impl(found) if is_policy(found) && !is_for_tests(&found.attrs) => vec![found],
        Item::Mod(module) if !is_for_tests(&module.attrs) => {
            module.content.iter().flat_map(|(_, inner)| implementations(inner)).collect()
        }
        _ => Vec::new(),
    });
    each.collect()
}

/// Whether the import has `GrowthPolicy as name`.
fn renames_trait(import: &UseTree, name: &syn::Ident) -> bool {
    match import {
        UseTree::Rename(found) => found.ident == TRAIT && found.rename == *name,
        UseTree::Path(path) => renames_trait(&path.tree, name),
        UseTree::Group(group) => group.items.iter().any(|tree| renames_trait(tree, name)),
        _ => false,
    }
}

/// The condition of each `#[cfg(...)]`, without spaces.
fn conditions(attributes: &[Attribute]) -> impl Iterator<Item = String> {
    let lists = attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    lists
        .filter(|list| list.path.is_ident("cfg"))
        .map(|list| list.tokens.to_string().replace(' ', ""))
}
