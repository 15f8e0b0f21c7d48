//! The changes that are made to std's crate `alloc`.
//!
//! In the inserted code, `G::` stands for the module in `in_alloc.rs`. `$0`, `$1` and so on stand
//! for the parameters of the patched function, so in a method `$0` is `self`.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::project::files::FileMap;
use crate::project::library;
use crate::project::source_file::{Function, SourceFile};

/// How much a patched std reports. Each tier includes the tiers before it. Later tiers depend on
/// more of std's private names, so a new Rust release can break them while the earlier ones still
/// work.
#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
pub enum Tier {
    /// std asks the policy and reports nothing, so a program on it can be timed.
    Policy,
    /// std reports every call of the global allocator.
    Blocks,
    /// std reports which allocator calls are for a vector.
    Growths,
    /// std reports each vector's greatest length, its drop, and the elements that it shifts.
    Lengths,
}

/// Works out the patch for the folder `alloc/src` at `source`. Returns the contents of each changed
/// or new file, by its path in that folder.
pub fn apply(source: &Path, tier: Tier) -> Result<FileMap> {
    let read = |name| SourceFile::read("alloc", source, name);
    let (mut root, mut raw_vec) = (read("lib.rs")?, read("raw_vec/mod.rs")?);
    root.append(" mod govec;");
    let mut changed = vec![root];
    ask_the_policy(&mut raw_vec, tier)?;
    if tier >= Tier::Blocks {
        changed.push(watch_allocator(read("alloc.rs")?)?);
    }
    if tier >= Tier::Growths {
        announce_exact_capacities(&mut raw_vec)?;
        withdraw_announcements(&mut raw_vec)?;
    }
    if tier >= Tier::Lengths {
        let boxed = "G::tell(G::Note::Boxed, self.ptr(), self.capacity(), $1);";
        raw_vec.start_with(&raw_vec.function("into_box")?, boxed);
        changed.extend([
            watch_lengths(watch_vec(read("vec/mod.rs")?)?, &VEC)?,
            watch_lengths(read("collections/vec_deque/mod.rs")?, &DEQUE)?,
            watch_drain(read("vec/drain.rs")?, &VEC)?,
            watch_drain(read("collections/vec_deque/drain.rs")?, &DEQUE)?,
            watch_string(read("string.rs")?),
        ]);
        // These two patches are optional. Without them, a vector that becomes an `Rc` or `Arc` only
        // has an unknown length.
        changed
            .extend(["rc.rs", "sync.rs"].into_iter().flat_map(read).flat_map(watch_shared_slices));
    }
    changed.push(raw_vec);

    let hooks = library::sources().find(|(path, _)| path.ends_with("for_std/hooks.rs"));
    let (_, hooks) = hooks.expect("it is the library's");
    let (module, is_watched) = (include_str!("in_alloc.rs"), tier > Tier::Policy);
    let module = format!("{module}\nconst IS_WATCHED: bool = {is_watched};\n");
    let added = [("govec/mod.rs".into(), module.into()), ("govec/hooks.rs".into(), hooks.into())];
    Ok(changed.into_iter().map(SourceFile::patched).chain(added).collect())
}

/// Makes `grow_amortized` ask the policy. std's own choice of capacity is in the last variable
/// whose value involves a `max`, and the patch shadows that variable with the policy's answer.
fn ask_the_policy(file: &mut SourceFile, tier: Tier) -> Result<()> {
    let (grow, tokens) = (file.function("grow_amortized")?, &file.tokens);
    let lets = tokens.siblings(grow.body.start + 1).filter(|&index| tokens.text(index) == "let");
    let statement = lets
        .map(|index| tokens.statement(index))
        .filter(|statement| tokens.contains(statement.clone(), "max"))
        .last()
        .context("alloc's `grow_amortized` sets no variable to a `max`")?;
    let name = tokens.text(tokens.until(statement.start, &[":", "="]).end - 1);
    let mut code =
        format!(" let {name} = G::ask($1, self.cap.as_inner(), $1 + $2, $3.size(), {name});");
    if tier >= Tier::Growths {
        code += &format!(" G::announce({name}, $1, $3.size(), false);");
    }
    file.insert_after(statement.end - 1, &file.with_parameters(&grow, &code));
    Ok(())
}

/// Wraps the calls of the four functions through which every heap block passes.
fn watch_allocator(mut file: SourceFile) -> Result<SourceFile> {
    for function in ["__rust_alloc", "__rust_alloc_zeroed", "__rust_realloc", "__rust_dealloc"] {
        let calls = file.calls(function);
        ensure!(!calls.is_empty(), "{} never calls `{function}`", file.title);
        calls.into_iter().for_each(|call| file.wrap(call, "G::watched!"));
    }
    Ok(file)
}

/// Patches the functions of `RawVec` that allocate without asking the policy, so that they announce
/// that the next allocator call is for a vector.
fn announce_exact_capacities(file: &mut SourceFile) -> Result<()> {
    for (name, code) in [
        ("try_allocate_in", "if $0 != 0 { G::announce($0, 0, $3.size(), true); }"),
        ("grow_exact", "G::announce($1.saturating_add($2), $1, $3.size(), true);"),
        ("shrink_unchecked", "G::announce($1, 0, $2.size(), true);"),
    ] {
        file.start_with(&file.function(name)?, code);
    }
    Ok(())
}

/// Makes an announcement last only until the vector's allocator has answered. Freeing a whole vector
/// is never announced, so it is left as it is.
fn withdraw_announcements(file: &mut SourceFile) -> Result<()> {
    let freeing = file.function("deallocate")?.body;
    let calls = file.calls_on("alloc").into_iter().filter(|call| !freeing.contains(&call.start));
    calls.for_each(|call| file.wrap(call, "G::announced!"));
    Ok(())
}

/// The pieces of inserted code that differ between `Vec` and `VecDeque`.
struct Container {
    name: &'static str,
    /// The method call that gives the address of the container's block.
    address: &'static str,
    /// The field of the container's `Drain` that points to the container.
    drain_field: &'static str,
    /// The statement that reports how many elements the container's `Drain` shifts. In the
    /// statement, `whole` is the container.
    drain_shift: &'static str,
    /// The `Note` that the container's `into_iter` sends. A `VecDeque` has not ended then: it lives
    /// on inside its iterator, which can lower the length without calling any of the deque's
    /// methods.
    into_iter: &'static str,
}

const VEC: Container = Container {
    name: "Vec",
    address: "as_ptr()",
    drain_field: "vec",
    drain_shift: "G::shifting(whole.len(), self.tail_start - whole.len(), self.tail_len, size_of::<T>());",
    into_iter: "Ended",
};
const DEQUE: Container = Container {
    name: "VecDeque",
    address: "buf.ptr()",
    drain_field: "deque",
    drain_shift: "",
    into_iter: "Falling",
};

impl Container {
    /// The code for three arguments: the address, capacity and length of the container `value`.
    fn block_of(&self, value: &str) -> String {
        format!("{value}.{}, {value}.capacity(), {value}.len()", self.address)
    }

    /// The statement that sends `note` about `self`.
    fn tell(&self, note: &str) -> String {
        format!("G::tell(G::Note::{note}, {});", self.block_of("self"))
    }
}

/// Patches what only `Vec` has: raw parts, spare capacity, and edits that shift the later elements.
fn watch_vec(mut file: SourceFile) -> Result<SourceFile> {
    // `vec![a, b]`, a `collect` in place and all conversions to a `Vec` end in one of these two
    // functions.
    for (name, block) in [("from_raw_parts_in", "$0"), ("from_parts_in", "$0.as_ptr()")] {
        let rebuilt = format!("G::tell(G::Note::Rebuilt, {block}, $2, $1);");
        file.start_with(&file.function(name)?, &rebuilt);
    }
    file.start_with(&file.function("spare_capacity_mut")?, &VEC.tell("SpareLent"));
    for method in file.changing_methods(VEC.name) {
        let tail = match &*method.name {
            // In each pair below, one method only calls the other. The method that copies is
            // patched, so that a shift is reported once.
            _ if !file.tokens.contains(method.body.clone(), "copy") => continue,
            "insert" | "insert_mut" => "self.len().saturating_sub($1)",
            "remove" | "try_remove" => "self.len().saturating_sub($1).saturating_sub(1)",
            _ => continue,
        };
        file.start_with(&method, &format!("G::shifting($1, 1, {tail}, size_of::<T>());"));
    }
    Ok(file)
}

/// Patches the methods of `String` that shift bytes, since they do so without calling `Vec`.
fn watch_string(mut file: SourceFile) -> SourceFile {
    for method in file.changing_methods("String") {
        let amounts = match &*method.name {
            "insert" => "$2.len_utf8(), rest.len()",
            "insert_str" => "$2.len(), rest.len()",
            "remove" => "first, rest.len() - first",
            _ => continue,
        };
        let code = format!(
            "if let Some(rest) = self.get($1..) {{
                #[allow(unused)] let first = rest.chars().next().map_or(0, char::len_utf8);
                G::shifting($1, {amounts}, 1);
            }}"
        );
        file.start_with(&method, &code);
    }
    file
}

/// Reports a `Vec` that becomes an `Rc<[T]>` or an `Arc<[T]>` as ended. std takes such a vector
/// apart into raw parts, and the recorder would otherwise assume that the block may still be
/// filled.
fn watch_shared_slices(mut file: SourceFile) -> Result<SourceFile> {
    let from = file.function_after("From < Vec <", "from")?;
    file.start_with(&from, &format!("G::tell(G::Note::Ended, {});", VEC.block_of("$0")));
    Ok(file)
}

/// The name prefixes of methods that never lower a length. They are left unpatched only for speed.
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

/// Patches a container's `drop` and `into_iter`, and has every changing method outside
/// [`NEVER_SHORTEN`] report the length on entry, so that a vector's greatest length is known. This
/// also covers methods that a later std adds.
fn watch_lengths(mut file: SourceFile, container: &Container) -> Result<SourceFile> {
    let drop = file.function_after(&format!("Drop for {} <", container.name), "drop")?;
    file.start_with(&drop, &container.tell("Ended"));
    let into_iter =
        file.function_after(&format!("IntoIterator for {} <", container.name), "into_iter")?;
    file.start_with(&into_iter, &container.tell(container.into_iter));
    for method in file.changing_methods(container.name) {
        if !NEVER_SHORTEN.iter().any(|start| method.name.starts_with(start)) {
            file.start_with(&method, &length_report(&method, container));
        }
    }
    Ok(file)
}

/// The code to insert at the start of `method`. It reports the length, and also a cut if the method
/// removes elements in bulk.
fn length_report(method: &Function, container: &Container) -> String {
    let cut = |when, of| format!("let _cut = G::Cut::if_({when}, {});", container.block_of(of));
    // One of these methods may call another, which the recorder takes for one cut.
    match &*method.name {
        "truncate" | "truncate_front" | "retain_back" => cut("$1 < self.len()", "self"),
        "clear" => cut("self.len() != 0", "self"),
        "retain" | "retain_mut" | "dedup" | "dedup_by" | "dedup_by_key" | "split_off" => {
            cut("true", "self")
        }
        "append" => cut("true", "$1"),
        "set_len" => format!("if $1 < self.len() {{ {} }}", container.tell("Falling")),
        _ => container.tell("Falling"),
    }
}

/// Has a `Drain` report the removal when it is dropped, since the length is final only then.
fn watch_drain(mut file: SourceFile, container: &Container) -> Result<SourceFile> {
    let cut = format!(
        "unsafe {{ let whole = self.{}.as_ref(); {} G::tell(G::Note::Cut, whole.{}, whole.capacity(), 0); }}",
        container.drain_field, container.drain_shift, container.address
    );
    file.start_with(&file.function_after("Drop for Drain <", "drop")?, &cut);
    Ok(file)
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;
    use std::{env, fs};

    use super::*;
    use crate::project::files::write_if_changed;
    use crate::project::tokens::Tokens;

    fn words(text: &[u8]) -> Vec<String> {
        let tokens = Tokens::new(str::from_utf8(text).unwrap().into()).unwrap();
        tokens.all().map(|index| tokens.text(index).into()).collect()
    }

    /// The files of `alloc` that the patch changes: with the patch, and in a folder with `edit`.
    fn patched_and_edited(edit: impl Fn(&[u8]) -> String) -> (FileMap, tempfile::TempDir) {
        let source = PathBuf::from(env::var_os("RUST_SRC_PATH").unwrap()).join("alloc/src");
        let (mut patched, copy) =
            (apply(&source, Tier::Lengths).unwrap(), tempfile::tempdir().unwrap());
        patched.retain(|name, _| !name.starts_with("govec"));
        for name in patched.keys() {
            let text = edit(&fs::read(source.join(name)).unwrap());
            write_if_changed(&copy.path().join(name), text.as_bytes()).unwrap();
        }
        (patched, copy)
    }

    /// Checks that patching an edited `alloc` gives the same tokens as editing the patched `alloc`.
    fn assert_patch_outlasts(edit: impl Fn(String) -> String) {
        let edited = |text: &[u8]| Vec::from_iter(words(text).into_iter().map(&edit)).join("\n");
        let (patched, copy) = patched_and_edited(edited);
        let of_copy = apply(copy.path(), Tier::Lengths).unwrap();
        for (name, text) in patched {
            assert!(words(&of_copy[&name]) == words(edited(&text).as_bytes()), "{name:?}");
        }
    }

    #[test]
    #[ignore = "it needs RUST_SRC_PATH"]
    fn a_renamed_private_function_costs_only_the_tiers_that_rest_on_it() {
        for (function, first_lost) in [
            ("into_box", Tier::Lengths),
            ("grow_exact", Tier::Growths),
            ("__rust_realloc", Tier::Blocks),
            ("grow_amortized", Tier::Policy),
        ] {
            let (_, copy) = patched_and_edited(|text| {
                String::from_utf8_lossy(text).replace(function, "renamed")
            });
            for tier in [Tier::Policy, Tier::Blocks, Tier::Growths, Tier::Lengths] {
                let error = apply(copy.path(), tier).err().map(|error| error.to_string());
                let names_it = error.map(|error| error.contains(function));
                assert_eq!(names_it, (tier >= first_lost).then_some(true), "{function}");
            }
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
