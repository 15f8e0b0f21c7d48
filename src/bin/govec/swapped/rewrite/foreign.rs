//! Surveys all crates in a build for traits and macros that treat std's `Vec` specially.
//!
//! The survey matches names and resolves no types. It errs on the side of finding too much, since a
//! false match only keeps some sites on std's `Vec`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::Result;
use cargo_metadata::{Artifact, TargetKind};
use walkdir::WalkDir;

use super::aliases::aliases;
use super::quoting;
use super::spelling::SpellingReaders;
use crate::project::GOVEC;
use crate::project::files::is_build_output;
use crate::project::library::interop_feature;
use crate::project::tokens::{Span, Tokens};
use crate::swapped::GOVEC_DIR;
use crate::swapped::contents::is_rust;
use crate::swapped::reachable::reachable;
use crate::terminal::interrupt;

/// The type in an `impl Trait for Type`, behind any `&` or `&mut`.
#[derive(Clone, Copy, PartialEq)]
pub enum SelfType {
    Vec,
    Slice,
    /// A type parameter of the `impl`, which makes it a blanket impl.
    Generic,
    /// A parameter of the macro that writes the `impl`.
    FromMacro,
    Other,
}

/// An `impl Trait for Type`.
pub struct Impl<'a> {
    pub trait_name: &'a str,
    /// The first token of the type, after any `&` or `&mut`.
    pub type_start: usize,
    pub self_type: SelfType,
    /// From `impl` up to the opening brace.
    header: Span,
}

/// The trait impls in a file.
pub fn impls(tokens: &Tokens) -> impl Iterator<Item = Impl<'_>> {
    tokens.all().filter(|&at| tokens.text(at) == "impl").filter_map(|at| {
        let has_parameters = tokens.text(at + 1) == "<";
        let start = if has_parameters { tokens.until(at + 2, &[">"]).end + 1 } else { at + 1 };
        let path = tokens.until(start, &["for", "{", "where"]);
        if tokens.text(path.end) != "for" {
            return None;
        }
        let name = path.clone().take_while(|&token| tokens.text(token) != "<").last()?;
        let is_borrow = |&token: &usize| {
            matches!(tokens.text(token), "&" | "mut") || tokens.text(token).starts_with('\'')
        };
        let type_start = (path.end + 1..).find(|token| !is_borrow(token))?;
        let first = tokens.text(type_start);
        let self_type = match first {
            "$" if tokens.text(type_start + 1) != "crate" => SelfType::FromMacro,
            "[" if !tokens.has_keyword(&(type_start + 1..tokens.partner(type_start)), ";") => {
                SelfType::Slice
            }
            _ if tokens.contains(tokens.until(type_start, &["<", "{"]), "Vec") => SelfType::Vec,
            _ if matches!(tokens.text(type_start + 1), "{" | "where")
                && tokens.contains(at..start, first) =>
            {
                SelfType::Generic
            }
            _ => SelfType::Other,
        };
        let header = at..tokens.until(type_start, &["{"]).end;
        Some(Impl { trait_name: tokens.text(name), type_start, self_type, header })
    })
}

/// The names of the functions that take `self`, in the braces that open here.
fn methods(tokens: &Tokens, open: usize) -> impl Iterator<Item = String> {
    let body = if tokens.text(open) == "{" { open..tokens.partner(open) } else { 0..0 };
    let names = body.filter(|&at| tokens.before(at, 1) == "fn" && tokens.is_word(at));
    let takes_self = |&name: &usize| {
        let open = tokens.until(name, &["("]).end;
        tokens.text(open) == "(" && tokens.contains(tokens.until(open + 1, &[",", ":"]), "self")
    };
    names.filter(takes_self).map(|name| tokens.text(name).into())
}

/// What is known about all the traits that share one name.
#[derive(Default)]
pub struct Trait {
    pub methods: BTreeSet<String>,
    /// The crates that declare a trait of this name. It is empty for std's traits, as std is not
    /// read.
    pub crates: BTreeSet<String>,
    /// For each impl for `Vec`, the govec feature that implements the trait for `GoVec`, or `None`.
    for_vec: BTreeSet<Option<&'static str>>,
    is_for_slices: bool,
    /// For each blanket impl, the words of its header, which include the traits in its bounds.
    blanket_bounds: Vec<BTreeSet<String>>,
}

#[derive(Default)]
pub struct Survey {
    pub traits: BTreeMap<String, Trait>,
    pub readers: SpellingReaders,
    /// The exported macros that may print their input.
    pub quoting_macros: Vec<String>,
}

/// A method that std's `Vec` and slices both have. Called on a `GoVec`, it would silently resolve
/// to the slice's version.
#[derive(Default)]
pub struct SharedMethod<'a> {
    /// The govec features that implement `traits` for `GoVec`. `None` stands for a trait that no
    /// feature implements.
    pub features: BTreeSet<Option<&'static str>>,
    /// The traits that give std's `Vec` this method.
    pub traits: BTreeSet<&'a str>,
}

impl Survey {
    /// Reads the source folder of each crate that Cargo built.
    pub fn of<'a>(artifacts: impl Iterator<Item = &'a Artifact>) -> Result<Self> {
        // Read each folder once. A package's targets mostly share a folder, which then goes by the
        // name of the library, since Cargo reports that target first.
        let mut folders = BTreeMap::new();
        let crates = artifacts.filter(|artifact| !artifact.target.is_custom_build());
        for artifact in crates.filter(|artifact| artifact.target.name != GOVEC) {
            // Procedural macro crates sort first, since their derives must be known to read the
            // others.
            let is_linked = !artifact.target.is_kind(TargetKind::ProcMacro);
            folders.entry((is_linked, artifact.target.src_path.parent())).or_insert(artifact);
        }
        let mut survey = Self::default();
        for ((is_linked, folder), artifact) in folders {
            interrupt::check()?;
            let texts = folder.into_iter().flat_map(|folder| sources_in(folder.as_ref()));
            let texts = texts.filter(|text| may_matter(text, !is_linked));
            let files = Vec::from_iter(texts.filter_map(|text| Tokens::new(text.into()).ok()));
            let version = artifact.package_id.repr.rsplit(['#', '@']).next();
            let name = artifact.target.name.replace('-', "_");
            let feature =
                version.and_then(|version| interop_feature(&name, &version.parse().ok()?));
            survey.add_crate(&name, feature, &files);
        }
        Ok(survey)
    }

    /// `feature` is the govec feature that implements this crate's traits for `GoVec`, if any does.
    fn add_crate(&mut self, name: &str, feature: Option<&'static str>, files: &[Tokens]) {
        self.quoting_macros.extend(quoting::exported_by(files));
        // `given_a_vec` has the macros that are called with a `Vec` in their input. `nested` pairs
        // a macro with another whose body calls it, and which may pass a `Vec` on.
        let (mut given_a_vec, mut nested) = (BTreeSet::new(), Vec::new());
        for tokens in files {
            self.readers.add_file(name, tokens);
            for at in tokens.all() {
                match tokens.text(at) {
                    "trait" if tokens.is_word(at + 1) => {
                        let declared = self.traits.entry(tokens.text(at + 1).into()).or_default();
                        declared.crates.insert(name.into());
                        declared.methods.extend(methods(tokens, tokens.until(at, &["{"]).end));
                    }
                    "Vec" => given_a_vec.extend(tokens.macros_around(at)),
                    "!" => {
                        if let Some(inner) = tokens.macro_name(at + 1) {
                            nested.extend(tokens.defined_macro(at).map(|outer| (inner, outer)));
                        }
                    }
                    _ => {}
                }
            }
        }
        let given_a_vec = reachable(given_a_vec, &nested, |outer, found| found.contains(outer));
        let vec_aliases = files.iter().flat_map(aliases).filter(|alias| alias.is_vec);
        let vec_aliases = BTreeSet::from_iter(vec_aliases.map(|alias| alias.name));
        for tokens in files {
            for Impl { trait_name, type_start, self_type, header } in impls(tokens) {
                let known = self.traits.entry(trait_name.into()).or_default();
                // A macro's `impl Trait for $type` may be for `Vec` or for slices. By the orphan
                // rule that is taken to happen only in the crate that declares the trait.
                let may_be_any = self_type == SelfType::FromMacro && known.crates.contains(name);
                let is_vec =
                    self_type == SelfType::Vec || vec_aliases.contains(tokens.text(type_start));
                let gets_a_vec = || {
                    tokens.defined_macro(type_start).is_some_and(|name| given_a_vec.contains(name))
                };
                if is_vec || may_be_any && gets_a_vec() {
                    known.for_vec.insert(feature);
                    // Take method names from the impl too, since a macro may hide them in the
                    // trait.
                    known.methods.extend(methods(tokens, header.end));
                }
                known.is_for_slices |= self_type == SelfType::Slice || may_be_any;
                if self_type == SelfType::Generic {
                    let words = header.map(|token| tokens.text(token).into());
                    known.blanket_bounds.push(words.collect());
                }
            }
        }
    }

    /// The names of the traits for which `is_seed` holds, and of their extension traits: those with
    /// a blanket impl whose bounds name a trait already found.
    fn with_extensions(&self, is_seed: impl Fn(&Trait) -> bool) -> BTreeSet<&str> {
        let declared = self.traits.iter().filter(|(_, known)| !known.crates.is_empty());
        let declared = Vec::from_iter(declared.map(|(name, known)| (&**name, known)));
        let seeds = declared.iter().filter(|(_, known)| is_seed(known)).map(|(name, _)| *name);
        reachable(seeds, &declared, |known, found| {
            known.blanket_bounds.iter().flatten().any(|word| found.contains(&**word))
        })
    }

    /// Every shared method, by its name.
    pub fn shared_methods(&self) -> BTreeMap<&str, SharedMethod<'_>> {
        let for_vec = self.with_extensions(|known| !known.for_vec.is_empty());
        // Assume that a blanket impl covers slices, unless its bounds name a trait that `Vec` is
        // known to implement. `with_extensions` decides those cases by the trait in the bound.
        let is_open =
            |bounds: &BTreeSet<String>| bounds.iter().all(|word| !for_vec.contains(&**word));
        let for_slices = self.with_extensions(|known| {
            known.is_for_slices || known.blanket_bounds.iter().any(is_open)
        });
        let of_slices =
            BTreeSet::from_iter(for_slices.iter().flat_map(|&name| &self.traits[name].methods));

        let mut methods = BTreeMap::<_, SharedMethod<'_>>::new();
        for &feature in BTreeSet::from_iter(self.traits.values().flat_map(|known| &known.for_vec)) {
            for name in self.with_extensions(|known| known.for_vec.contains(&feature)) {
                let own = self.traits[name].methods.iter();
                for method in own.filter(|method| of_slices.contains(method)) {
                    let shared = methods.entry(&**method).or_default();
                    shared.features.insert(feature);
                    shared.traits.insert(name);
                }
            }
        }
        methods
    }
}

/// A quick test of whether a file is worth splitting into tokens, which is slow. The largest files
/// are tables and bindings that have none of these words. In a procedural macro crate, only the
/// names of the macros matter.
fn may_matter(text: &str, is_macro_crate: bool) -> bool {
    let words: &[&str] = if is_macro_crate {
        &["proc_macro]", "proc_macro_derive"]
    } else {
        &["trait ", "Vec", "impl<", "for [", "for &", "for $", "macro_rules"]
    };
    let is_code = |at: usize| {
        !text[..at].rsplit('\n').next().unwrap_or_default().trim_start().starts_with("//")
    };
    words.iter().any(|word| text.match_indices(word).any(|(at, _)| is_code(at)))
}

/// The text of each Rust file under the folder, without build output or what the command has added.
fn sources_in(folder: &Path) -> impl Iterator<Item = String> {
    let walk = WalkDir::new(folder).follow_links(true).into_iter();
    let walk = walk.filter_entry(|entry| {
        entry.file_name() != GOVEC_DIR
            && !(entry.file_type().is_dir() && is_build_output(entry.path()))
    });
    let files = walk.flatten().filter(|entry| is_rust(entry.path()));
    files.filter_map(|entry| fs::read_to_string(entry.path()).ok())
}
