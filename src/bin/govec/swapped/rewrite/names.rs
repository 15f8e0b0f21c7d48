//! Decides which paths name std's `Vec`. This is just enough of Rust's name resolution to follow
//! imports and renames, and to tell std's type from any other that is called `Vec`.

use std::collections::{HashMap, HashSet};

pub type ScopeId = usize;

/// The types of `std::vec` that the swap replaces.
pub const TYPES: [&str; 5] = ["Vec", "IntoIter", "Drain", "Splice", "ExtractIf"];

#[derive(Clone)]
pub enum Binding {
    Import(Vec<String>),
    Module(ScopeId),
    /// A type or trait that the user's code declares.
    Item,
}

/// A module, or a block inside a function.
pub struct Scope {
    pub parent: Option<ScopeId>,
    /// The root module of the scope's crate.
    pub root: ScopeId,
    pub is_module: bool,
    pub is_2015: bool,
    /// A name has several bindings if `cfg` chooses between them.
    pub bindings: HashMap<String, Vec<Binding>>,
    /// The path before the `*` of each glob import.
    pub globs: Vec<Vec<String>>,
}

/// What a path resolves to.
#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    /// A path in `std` or `alloc`, without the crate's name.
    Std(Vec<String>),
    Module(ScopeId),
    Other,
}

#[derive(Default)]
pub struct Names {
    pub scopes: Vec<Scope>,
    /// The root module of each library that is being swapped, by the crate's name.
    pub crates: HashMap<String, ScopeId>,
}

/// The lookups in progress. Imports can form cycles, and `use a::a` must not find itself.
type Pending = HashSet<(ScopeId, String)>;

impl Names {
    pub fn add_scope(
        &mut self,
        parent: Option<ScopeId>,
        is_module: bool,
        is_2015: bool,
    ) -> ScopeId {
        let id = self.scopes.len();
        let root = parent.map_or(id, |parent| self.scopes[parent].root);
        let (bindings, globs) = Default::default();
        self.scopes.push(Scope { parent, root, is_module, is_2015, bindings, globs });
        id
    }

    pub fn bind(&mut self, scope: ScopeId, name: &str, binding: Binding) {
        self.scopes[scope].bindings.entry(name.into()).or_default().push(binding);
    }

    /// The one of [`TYPES`] that `path` names. A leading `::` is a segment of its own.
    pub fn vector_type(&self, scope: ScopeId, path: &[String]) -> Option<&'static str> {
        let Meaning::Std(path) = self.resolve(scope, path, false, &mut Pending::new()) else {
            return None;
        };
        let (name, module) = (path.last()?, path.first()?);
        let is_there = module == "vec" || module == "prelude" && name == "Vec";
        TYPES.into_iter().find(|known| is_there && known == name)
    }

    /// Whether `path` names std's `vec!`, if the crate defines no macro of that name.
    pub fn is_vec_macro(&self, scope: ScopeId, path: &[String]) -> bool {
        let is_bare = path == ["vec"];
        match self.resolve(scope, path, false, &mut Pending::new()) {
            Meaning::Std(path) => path == ["vec"],
            // A module called `vec` does not hide the macro.
            Meaning::Module(_) => is_bare,
            Meaning::Other => false,
        }
    }

    /// Every word that could name one of [`TYPES`] or `vec!`.
    pub fn candidates(&self) -> HashSet<&str> {
        let mut words: HashSet<&str> = TYPES.into_iter().chain(["vec"]).collect();
        for (name, bindings) in self.scopes.iter().flat_map(|scope| &scope.bindings) {
            let is_rename = |binding: &Binding| match binding {
                Binding::Import(path) => path.last().is_some_and(|last| words.contains(&**last)),
                _ => false,
            };
            if bindings.iter().any(is_rename) {
                words.insert(name);
            }
        }
        words
    }

    /// The innermost module that is or contains `scope`.
    fn module(&self, mut scope: ScopeId) -> ScopeId {
        while let Scope { is_module: false, parent: Some(parent), .. } = self.scopes[scope] {
            scope = parent;
        }
        scope
    }

    fn resolve(
        &self,
        scope: ScopeId,
        path: &[String],
        is_import: bool,
        pending: &mut Pending,
    ) -> Meaning {
        let Scope { root, is_2015, .. } = self.scopes[scope];
        let (mut meaning, rest) = match path {
            [first, rest @ ..] if first == "crate" => (Meaning::Module(root), rest),
            [first, ..] if first == "self" || first == "super" => {
                (Meaning::Module(self.module(scope)), path)
            }
            [first, name, rest @ ..] if first == "::" => {
                let at_root = is_2015.then(|| self.member(root, name, pending)).flatten();
                (at_root.unwrap_or_else(|| self.external(root, name, pending)), rest)
            }
            [name, rest @ ..] => {
                let from = if is_import && is_2015 { root } else { scope };
                let found = self.visible(from, name, pending).unwrap_or_else(|| match &**name {
                    "Vec" => Meaning::Std(vec!["vec".into(), name.clone()]),
                    "vec" => Meaning::Std(vec![name.clone()]),
                    _ => self.external(root, name, pending),
                });
                (found, rest)
            }
            [] => return Meaning::Other,
        };
        for name in rest.iter().filter(|&name| name != "self") {
            meaning = match meaning {
                Meaning::Std(path) => {
                    Meaning::Std([&path[..], std::slice::from_ref(name)].concat())
                }
                Meaning::Module(module) if name == "super" => self.scopes[module]
                    .parent
                    .map_or(Meaning::Other, |up| Meaning::Module(self.module(up))),
                Meaning::Module(module) => {
                    self.member(module, name, pending).unwrap_or(Meaning::Other)
                }
                Meaning::Other => break,
            };
        }
        meaning
    }

    /// Resolves a crate's name, or the alias that an `extern crate` in the root module gave it.
    fn external(&self, root: ScopeId, name: &str, pending: &mut Pending) -> Meaning {
        if name == "std" || name == "alloc" {
            return Meaning::Std(Vec::new());
        }
        let library = self.crates.get(name).map(|&root| Meaning::Module(root));
        library.or_else(|| self.member(root, name, pending)).unwrap_or(Meaning::Other)
    }

    /// What `name` means in a scope, or in the blocks around it up to its module.
    fn visible(&self, scope: ScopeId, name: &str, pending: &mut Pending) -> Option<Meaning> {
        let Scope { is_module, parent, .. } = self.scopes[scope];
        (self.member(scope, name, pending))
            .or_else(|| self.visible(parent.filter(|_| !is_module)?, name, pending))
    }

    /// What `name` means among the bindings and glob imports of this one scope. If `cfg` gives it
    /// several bindings, one that leads to std wins.
    fn member(&self, scope: ScopeId, name: &str, pending: &mut Pending) -> Option<Meaning> {
        let Scope { bindings, globs, .. } = &self.scopes[scope];
        if !pending.insert((scope, name.into())) {
            return None;
        }
        let Some(bindings) = bindings.get(name) else {
            // A name that no glob provides stays in `pending`, so it is not searched for again.
            // Modules that glob-import each other would otherwise take exponential time.
            let found =
                globs.iter().find_map(|glob| match self.resolve(scope, glob, true, pending) {
                    Meaning::Module(module) => self.member(module, name, pending),
                    Meaning::Std(module) => std_member(module, name),
                    Meaning::Other => None,
                });
            return found.inspect(|_| _ = pending.remove(&(scope, name.into())));
        };
        let meanings = bindings.iter().map(|binding| match binding {
            Binding::Import(path) => self.resolve(scope, path, true, pending),
            Binding::Module(module) => Meaning::Module(*module),
            Binding::Item => Meaning::Other,
        });
        let meaning = meanings.min_by_key(|meaning| !matches!(meaning, Meaning::Std(_)));
        pending.remove(&(scope, name.into()));
        meaning
    }
}

/// Resolves `name` through a glob import of a module of std, for the few names that the swap needs.
fn std_member(mut module: Vec<String>, name: &str) -> Option<Meaning> {
    let has_it = match module.first().map(String::as_str) {
        None => name == "vec",
        Some("vec") => TYPES.contains(&name),
        Some("prelude") => name == "Vec",
        Some(_) => false,
    };
    module.push(name.into());
    has_it.then_some(Meaning::Std(module))
}
