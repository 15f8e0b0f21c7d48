//! Reads each crate's files by following its `mod` declarations, and records the names that each
//! module or block declares or imports.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use path_clean::PathClean;
use syn::UseTree;

use super::names::{Binding, Names, ScopeId};
use crate::project::tokens::{Span, Tokens};

/// The root of one crate.
pub struct Root {
    pub path: PathBuf,
    /// The crate's package, as an index into a list of the caller's.
    pub package: usize,
    pub is_2015: bool,
    /// The name by which other crates import this one, if it is a library.
    pub library_name: Option<String>,
    /// Each variable for which `env!` must give a path in the original project, with that path.
    pub original_paths: Vec<(String, PathBuf)>,
}

pub struct File {
    pub path: PathBuf,
    pub package: usize,
    pub tokens: Tokens,
    /// The scope of the file's top level.
    scope: ScopeId,
    /// The scopes nested in the file, by the index of their opening brace.
    scopes: HashMap<usize, ScopeId>,
    pub imports: Vec<Import>,
}

/// A `use` item.
pub struct Import {
    /// The item's tokens, from its visibility to its semicolon.
    pub run: Span,
    pub scope: ScopeId,
    /// Each imported path. A glob is listed as if it imported `Vec`.
    pub paths: Vec<Vec<String>>,
}

impl File {
    pub fn scope_of(&self, token: usize) -> ScopeId {
        self.tokens
            .ancestors(token)
            .find_map(|open| self.scopes.get(&open).copied())
            .unwrap_or(self.scope)
    }
}

/// Gives the original text of the files that may be rewritten, by their paths in the copy.
pub trait Originals {
    fn read(&self, path: &Path) -> Option<String>;

    fn rust_files_under(&self, folder: &Path) -> Vec<PathBuf>;
}

#[derive(Default)]
pub struct Modules {
    pub files: Vec<File>,
    pub names: Names,
    /// The files that `include_str!` or `include_bytes!` embeds, other than in an attribute such as
    /// `doc`.
    pub embedded: BTreeSet<PathBuf>,
    /// The scope of each file that has been read.
    seen: HashMap<PathBuf, ScopeId>,
}

impl Modules {
    pub fn read(reader: &dyn Originals, roots: &[Root]) -> Self {
        let mut modules = Self::default();
        for root in roots {
            let scope = modules.names.add_scope(None, true, root.is_2015);
            let scope = modules
                .load(&root.path, parent(&root.path), scope, (root, reader))
                .unwrap_or(scope);
            modules.names.crates.extend(root.library_name.clone().map(|name| (name, scope)));
        }
        modules
    }

    /// The root of the crate that a file was first reached from.
    pub fn crate_of(&self, file: usize) -> ScopeId {
        self.names.scopes[self.files[file].scope].root
    }

    /// Reads a file into `scope` and returns that scope, or the earlier scope if the file was
    /// already read. `children` is the folder that holds the file's submodules.
    ///
    /// Returns `None` for a file that is missing or is not Rust, since no build can include it.
    fn load(
        &mut self,
        path: &Path,
        children: &Path,
        scope: ScopeId,
        context @ (root, reader): (&Root, &dyn Originals),
    ) -> Option<ScopeId> {
        let path = path.clean();
        if let Some(&scope) = self.seen.get(&path) {
            return Some(scope);
        }
        let tokens = Tokens::new(reader.read(&path)?.into()).ok()?;
        self.seen.insert(path.clone(), scope);
        let (scopes, imports) = Default::default();
        let mut file = File { path, package: root.package, tokens, scope, scopes, imports };
        for index in file.tokens.all() {
            self.visit(&mut file, index, children, context);
        }
        self.files.push(file);
        Some(scope)
    }

    /// Records the scope, name or import that the token at `index` starts, and loads any file it
    /// names.
    fn visit(
        &mut self,
        file: &mut File,
        index: usize,
        children: &Path,
        context @ (root, _): (&Root, &dyn Originals),
    ) {
        let tokens = &file.tokens;
        let (name, scope) =
            (tokens.text(index + 1).trim_start_matches("r#"), || file.scope_of(index));
        let named_file = || Some(parent(&file.path).join(string(tokens, index + 3)?));
        match tokens.text(index) {
            "{" => {
                let (outer, is_module) = (scope(), tokens.before(index, 2) == "mod");
                // Only modules, function bodies and the blocks inside those open a scope. Names in
                // other braces, such as those of `cfg_if!`, belong to the enclosing module.
                if is_module
                    || !self.names.scopes[outer].is_module
                    || tokens.has_keyword(&tokens.lead_up(index), "fn")
                {
                    let inner = self.names.add_scope(Some(outer), is_module, root.is_2015);
                    if is_module {
                        self.names.bind(outer, tokens.before(index, 1), Binding::Module(inner));
                    }
                    file.scopes.insert(index, inner);
                }
            }
            "mod" if tokens.text(index + 2) == ";" => {
                for (path, children) in module_files(file, index, children) {
                    let inner = self.names.add_scope(Some(scope()), true, root.is_2015);
                    if let Some(inner) = self.load(&path, &children, inner, context) {
                        self.names.bind(scope(), name, Binding::Module(inner));
                    }
                }
            }
            // A macro supplies the module's name, so any file under `children` may be the module.
            "mod" if name == "$" && tokens.text(index + 3) == ";" => {
                for path in context.1.rust_files_under(children) {
                    let inner = self.names.add_scope(Some(scope()), true, root.is_2015);
                    self.load(&path, &path.with_extension(""), inner, context);
                }
            }
            "include" if name == "!" => {
                if let Some(path) = named_file() {
                    self.load(&path, parent(&path), scope(), context);
                }
            }
            "include_str" | "include_bytes"
                if name == "!" && tokens.attribute_around(index).is_none() =>
            {
                self.embedded.extend(named_file().map(|path| path.clean()));
            }
            "struct" | "enum" | "trait" | "union" | "type" if tokens.is_word(index + 1) => {
                let is_associated = tokens.parent(index).is_some_and(|open| {
                    let has = |word| tokens.has_keyword(&tokens.lead_up(open), word);
                    (has("impl") || has("trait")) && !has("fn")
                });
                if !is_associated {
                    self.names.bind(scope(), name, Binding::Item);
                }
            }
            "crate" if tokens.before(index, 1) == "extern" => {
                let alias =
                    if tokens.text(index + 2) == "as" { tokens.text(index + 3) } else { name };
                let path = match name {
                    "self" => vec!["crate".into()],
                    _ => vec!["::".into(), name.into()],
                };
                self.names.bind(scope(), alias, Binding::Import(path));
            }
            "use" if name != "<" => {
                let run = index..tokens.until(index, &[]).end + 1;
                let Some(item) = parse_import(tokens, &run) else { return };
                let start = match tokens.before(index, 1) {
                    ")" => tokens.partner(index - 1).saturating_sub(1),
                    before => index - usize::from(before == "pub"),
                };
                let mut import = Import { run: start..run.end, scope: scope(), paths: Vec::new() };
                let path = Vec::from_iter(item.leading_colon.map(|_| "::".into()));
                self.import(&item.tree, path, &mut import);
                file.imports.push(import);
            }
            _ => {}
        }
    }

    /// Binds each name of a `use` tree. `path` holds the segments that lead to `tree`.
    fn import(&mut self, tree: &UseTree, mut path: Vec<String>, import: &mut Import) {
        let (name, alias) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.import(&step.tree, path, import);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.import(tree, path.clone(), import));
            }
            UseTree::Glob(_) => {
                import.paths.push([&path[..], &["Vec".into()]].concat());
                return self.names.scopes[import.scope].globs.push(path);
            }
            UseTree::Name(leaf) => (&leaf.ident, None),
            UseTree::Rename(leaf) => (&leaf.ident, Some(leaf.rename.to_string())),
        };
        path.extend(Some(name.to_string()).filter(|name| name != "self"));
        if let Some(alias) = alias.or(path.last().cloned()) {
            self.names.bind(import.scope, &alias, Binding::Import(path.clone()));
            import.paths.push(path);
        }
    }
}

fn parse_import(tokens: &Tokens, run: &Span) -> Option<syn::ItemUse> {
    let text = &tokens.source()[tokens.bytes(&(run.start..run.end.min(tokens.all().end)))];
    syn::parse_str(&text.replace("$crate", "crate")).ok()
}

fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// The value of the string literal at `index`, if the token is one.
fn string(tokens: &Tokens, index: usize) -> Option<String> {
    syn::parse_str::<syn::LitStr>(tokens.text(index)).ok().map(|literal| literal.value())
}

/// The values of `path = "..."` in the attributes of the item that holds this token.
fn path_attributes(tokens: &Tokens, index: usize) -> impl Iterator<Item = String> {
    let is_path = |&at: &usize| tokens.text(at) == "path" && tokens.text(at + 1) == "=";
    tokens.lead_up(index).filter(is_path).filter_map(|at| string(tokens, at + 2))
}

/// Each file that the `mod name;` at `index` can stand for, with the folder of that file's modules.
fn module_files(file: &File, index: usize, children: &Path) -> Vec<(PathBuf, PathBuf)> {
    let tokens = &file.tokens;
    let inline: Vec<_> =
        tokens.ancestors(index).filter(|&open| tokens.before(open, 2) == "mod").collect();
    let folder = inline.iter().rev().fold(children.to_owned(), |folder, &open| {
        folder.join(path_attributes(tokens, open).next().unwrap_or(tokens.before(open, 1).into()))
    });
    let base = if inline.is_empty() { parent(&file.path) } else { &folder };
    let named = path_attributes(tokens, index).map(|path| base.join(path));
    let mut files: Vec<_> = named.map(|path| (path.clone(), parent(&path).into())).collect();
    if files.is_empty() || tokens.contains(tokens.lead_up(index), "cfg_attr") {
        let own = folder.join(tokens.text(index + 1).trim_start_matches("r#"));
        files.extend([(own.with_extension("rs"), own.clone()), (own.join("mod.rs"), own)]);
    }
    files
}
