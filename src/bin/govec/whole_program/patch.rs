//! The changes to `alloc`. In the code that they insert, `G::` is the module of `in_alloc.rs`, and `$1`
//! is a function's first parameter after `self`.

use std::path::Path;

use anyhow::{Context, Result};

use super::source_file::{Function, SourceFile};
use crate::project::library::{self, Files};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// std only asks the policy.
    Timed,
    /// It also tells the observer.
    Watched,
}

impl Kind {
    pub fn name(self) -> &'static str {
        if self == Self::Timed { "timed" } else { "watched" }
    }
}

/// The files of `alloc/src` that are changed or new, by their paths there.
pub fn apply(source: &Path, kind: Kind) -> Result<Files> {
    let read = |name| SourceFile::read(source, name);
    let (mut root, mut raw_vec) = (read("lib.rs")?, read("raw_vec/mod.rs")?);
    root.append(" mod govec;");
    ask_the_policy(&mut raw_vec)?;
    let mut changed = vec![root];
    if kind == Kind::Watched {
        let (mut vec, mut deque) = (read("vec/mod.rs")?, read("collections/vec_deque/mod.rs")?);
        watch_blocks(&mut raw_vec)?;
        watch_vec(&mut vec)?;
        watch_lengths(&mut deque, &DEQUE)?;
        changed.extend([
            watch_literals(read("macros.rs")?, &mut vec)?,
            watch_collect_in_place(read("vec/in_place_collect.rs")?)?,
            watch_drain(read("vec/drain.rs")?, "vec", &VEC)?,
            watch_drain(read("collections/vec_deque/drain.rs")?, "deque", &DEQUE)?,
            vec,
            deque,
        ]);
    }
    changed.push(raw_vec);

    let hooks = library::sources()
        .find(|(path, _)| path.ends_with("for_std/hooks.rs"))
        .expect("it is the library's")
        .1;
    let module = format!(
        "{}\nconst IS_WATCHED: bool = {};\n",
        include_str!("in_alloc.rs"),
        kind == Kind::Watched
    );
    let added = [("govec/mod.rs".into(), module.into()), ("govec/hooks.rs".into(), hooks.into())];
    Ok(changed
        .into_iter()
        .map(|file| (file.name.into(), file.patched().into()))
        .chain(added)
        .collect())
}

/// std's capacity is the last variable of `grow_amortized` that is set to some `max`.
fn ask_the_policy(file: &mut SourceFile) -> Result<()> {
    let (grow, tokens) = (file.function("grow_amortized")?, &file.tokens);
    let lets = tokens.siblings(grow.body.start + 1).filter(|&index| tokens.text(index) == "let");
    let statement = lets
        .map(|index| tokens.statement(index))
        .filter(|statement| tokens.contains(statement.clone(), "max"))
        .last()
        .context("alloc's `grow_amortized` sets no variable to a `max`")?;
    let name = tokens.text(tokens.until(statement.start, &[":", "="]).end - 1);
    let code =
        format!(" let {name} = G::ask($1, self.cap.as_inner(), $1 + $2, $3.size(), {name});");
    file.insert_after(statement.end - 1, &file.with_parameters(&grow, &code));
    Ok(())
}

/// What happens to a block in `RawVec`.
fn watch_blocks(file: &mut SourceFile) -> Result<()> {
    let freed = "G::event(G::Event::Freed, self.ptr.as_ptr(), self.cap.as_inner(), 0, $1.size());";
    file.start_with(&file.function("deallocate")?, freed);
    let boxed = "G::tell(G::Event::Boxed, self.ptr(), self.capacity(), $1);";
    file.start_with(&file.function("into_box")?, boxed);

    let first = "fn try_allocate_in(capacity: usize, init: AllocInit, alloc: A, layout: Layout) -> Result<Self, TryReserveError> {
        let result = Self::unwatched_try_allocate_in(capacity, init, alloc, layout);
        if let Ok(made) = &result { G::made(made.ptr.as_ptr(), made.cap.as_inner(), layout.size()); }
        result } ";
    wrap(file, "try_allocate_in", first)?;
    for (name, counts, is_exact) in [
        ("grow_amortized", &["len", "additional"][..], false),
        ("grow_exact", &["len", "additional"], true),
        ("shrink_unchecked", &["capacity"], true),
    ] {
        let (parameters, arguments) = (counts.join(": usize, "), counts.join(", "));
        let len = if counts[0] == "len" { "len" } else { "0" };
        let wrapper = format!(
            "fn {name}(&mut self, {parameters}: usize, layout: Layout) -> Result<(), TryReserveError> {{
            let mut slot = G::Slot::uninit();
            G::resizing(&mut slot, self.ptr.as_ptr(), self.cap.as_inner(), {len}, layout.size());
            let result = unsafe {{ self.unwatched_{name}({arguments}, layout) }};
            G::resized(&mut slot, self.ptr.as_ptr(), self.cap.as_inner(), layout.size(), {is_exact});
            result }} unsafe "
        );
        wrap(file, name, &wrapper)?;
    }
    Ok(())
}

/// Puts `wrapper` in the place of a private function, whose name gets `unwatched_` before it.
fn wrap(file: &mut SourceFile, name: &str, wrapper: &str) -> Result<()> {
    let keyword = file.function(name)?.keyword;
    file.insert_before(keyword, wrapper);
    file.insert_before(keyword + 1, "unwatched_");
    Ok(())
}

/// `vec![a, b]` gets its block as a `Box`. A new rule of the macro passes the old rule's vector on.
fn watch_literals(mut macros: SourceFile, vec: &mut SourceFile) -> Result<SourceFile> {
    let rule = macros.find("( $ ( $ x : expr ) , + $ ( , ) ? ) =>")?;
    let new_rule =
        "($($x:expr),+ $(,)?) => ($crate::vec::govec_literal($crate::vec![@govec $($x),+])); ";
    macros.insert_before(rule, new_rule);
    macros.insert_after(rule, "@govec ");
    vec.append(
        " #[doc(hidden)] #[stable(feature = \"rust1\", since = \"1.0.0\")] #[inline(always)]
        pub fn govec_literal<T>(vec: Vec<T>) -> Vec<T> {
        G::tell(G::Event::Freed, vec.as_ptr(), vec.capacity(), 0);
        G::made(vec.as_ptr().cast(), vec.capacity(), size_of::<T>()); vec }",
    );
    Ok(macros)
}

/// There the block stays, or is cut down to whole elements.
fn watch_collect_in_place(mut file: SourceFile) -> Result<SourceFile> {
    let before = "let mut slot = G::Slot::uninit();
        G::resizing(&mut slot, dst_buf.as_ptr().cast(), src_cap * size_of::<I::Src>(), 0, 1); ";
    let after = "G::resized(&mut slot, dst_buf.as_ptr().cast(), dst_cap * size_of::<T>(), 1, true);
        G::tell(G::Event::Cut, dst_buf.as_ptr(), dst_cap, 0); ";
    file.insert_before(file.find("if needs_realloc")?, before);
    file.insert_before(file.find("mem :: forget ( dst_guard")?, after);
    Ok(file)
}

struct Container {
    name: &'static str,
    /// What gives the address of its block.
    address: &'static str,
}

const VEC: Container = Container { name: "Vec", address: "as_ptr()" };
const DEQUE: Container = Container { name: "VecDeque", address: "buf.ptr()" };

impl Container {
    fn block_of(&self, value: &str) -> String {
        format!("{value}.{}, {value}.capacity(), {value}.len()", self.address)
    }

    fn tell(&self, event: &str) -> String {
        format!("G::tell(G::Event::{event}, {});", self.block_of("self"))
    }
}

fn watch_vec(file: &mut SourceFile) -> Result<()> {
    let rebuilt = "G::tell(G::Event::Rebuilt, $0, $2, $1);";
    file.start_with(&file.function("from_raw_parts_in")?, rebuilt);
    file.start_with(
        &file.function_after("IntoIterator for Vec <", "into_iter")?,
        &VEC.tell("Ended"),
    );
    watch_lengths(file, &VEC)
}

/// How the names start of methods that never lower a length. They are left alone only for speed.
const NEVER_SHORTEN: [&str; 14] = [
    "push",
    "try_push",
    "insert",
    "extend",
    "reserve",
    "try_reserve",
    "as_",
    "get",
    "iter",
    "range",
    "front",
    "back",
    "spare_",
    "split_at_",
];

/// Every other method tells the length that it starts with, so that the greatest is known. That also
/// covers methods that std has yet to gain.
fn watch_lengths(file: &mut SourceFile, container: &Container) -> Result<()> {
    let drop = file.function_after(&format!("Drop for {} <", container.name), "drop")?;
    file.start_with(&drop, &container.tell("Ended"));
    for method in file.changing_methods(container.name) {
        if !NEVER_SHORTEN.iter().any(|start| method.name.starts_with(start)) {
            file.start_with(&method, &telling_the_length(file, &method, container));
        }
    }
    Ok(())
}

fn telling_the_length(file: &SourceFile, method: &Function, container: &Container) -> String {
    let cut = |when, of| format!("let _cut = G::Cut::if_({when}, {});", container.block_of(of));
    match &*method.name {
        // A cut must be told only once.
        _ if file.tokens.contains(method.body.clone(), "truncate") => container.tell("Falling"),
        "truncate" | "truncate_front" | "retain_back" => cut("$1 < self.len()", "self"),
        "clear" => cut("self.len() != 0", "self"),
        "retain_mut" | "dedup_by" | "split_off" => cut("true", "self"),
        "append" => cut("true", "$1"),
        "set_len" => format!("if $1 < self.len() {{ {} }}", container.tell("Falling")),
        _ => container.tell("Falling"),
    }
}

/// The length has fallen once the `Drain`, which points to its container by `field`, is dropped.
fn watch_drain(mut file: SourceFile, field: &str, container: &Container) -> Result<SourceFile> {
    let cut = format!(
        "unsafe {{ let whole = self.{field}.as_ref(); G::tell(G::Event::Cut, whole.{}, whole.capacity(), 0); }}",
        container.address
    );
    file.start_with(&file.function_after("Drop for Drain <", "drop")?, &cut);
    Ok(file)
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;
    use std::{env, fs};

    use super::*;
    use crate::project::tokens::Tokens;

    fn words(text: &str) -> Vec<String> {
        let tokens = Tokens::new(text.into()).unwrap();
        tokens.all().map(|index| tokens.text(index).into()).collect()
    }

    /// Patching an edited `alloc` gives the same tokens as editing the patched one.
    fn assert_patch_outlasts(edit: impl Fn(String) -> String) {
        let source = PathBuf::from(env::var_os("RUST_SRC_PATH").unwrap()).join("alloc/src");
        let (patched, copy) =
            (apply(&source, Kind::Watched).unwrap(), tempfile::tempdir().unwrap());
        let edited = |text: &[u8]| {
            Vec::from_iter(words(str::from_utf8(text).unwrap()).into_iter().map(&edit)).join("\n")
        };
        let changed = || patched.iter().filter(|(name, _)| !name.starts_with("govec"));
        for (name, _) in changed() {
            let path = copy.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, edited(&fs::read(source.join(name)).unwrap())).unwrap();
        }
        let of_copy = apply(copy.path(), Kind::Watched).unwrap();
        for (name, text) in changed() {
            let got = words(str::from_utf8(&of_copy[name]).unwrap());
            assert!(got == words(&edited(text)), "{}", name.display());
        }
    }

    #[test]
    #[ignore = "it needs RUST_SRC_PATH"]
    fn a_line_for_each_token_changes_nothing() {
        assert_patch_outlasts(|word| word);
    }

    #[test]
    #[ignore = "it needs RUST_SRC_PATH"]
    fn parameters_variables_and_methods_may_have_other_names() {
        let renamed = [
            "elem_layout",
            "required_cap",
            "new_len",
            "length",
            "other",
            "into_raw_parts_with_alloc",
        ];
        assert_patch_outlasts(|word| if renamed.contains(&&*word) { word + "_2" } else { word });
    }
}
