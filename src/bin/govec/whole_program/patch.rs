//! The changes to `alloc`. Each stays on its line, so that std's line numbers are the toolchain's.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::project::library::{self, Files};

const RAW_VEC: &str = "raw_vec/mod.rs";
const VEC: &str = "vec/mod.rs";
const DEQUE: &str = "collections/vec_deque/mod.rs";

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

/// Where code goes, from a text that stands once in its file.
enum Place {
    Instead,
    Before,
    After,
    /// At the start of the first body that follows.
    Body,
    /// At the start of the body of the first function that follows and starts so.
    NextBody(&'static str),
}

struct Change {
    file: &'static str,
    anchor: String,
    place: Place,
    code: String,
}

fn change(file: &'static str, anchor: &str, place: Place, code: &str) -> Change {
    Change {
        file,
        anchor: anchor.into(),
        place,
        code: code.replace('\n', " ").replace("G::", "crate::govec::"),
    }
}

fn changes(kind: Kind) -> Vec<Change> {
    let mut all = vec![
        change("lib.rs", "mod raw_vec;", Place::After, " mod govec;"),
        change(
            RAW_VEC,
            "let cap = cmp::max(min_non_zero_cap(elem_layout.size()), cap);",
            Place::After,
            " let cap = G::ask(len, self.cap.as_inner(), required_cap, elem_layout.size(), cap);",
        ),
    ];
    if kind == Kind::Watched {
        all.extend(blocks().into_iter().chain(lengths()));
    }
    all
}

/// What happens to a block. A private function gets a new name, and one in its place that calls it.
fn blocks() -> Vec<Change> {
    let resize = |name: &str, counts: &[&str], is_exact: bool| {
        let (parameters, len) =
            (counts.join(": usize, "), if counts[0] == "len" { "len" } else { "0" });
        let code = format!(
            "fn {name}(&mut self, {parameters}: usize, layout: Layout) -> Result<(), TryReserveError> {{
            let mut slot = G::Slot::uninit();
            G::resizing(&mut slot, self.ptr.as_ptr(), self.cap.as_inner(), {len}, layout.size());
            let result = unsafe {{ self.unwatched_{name}({}, layout) }};
            G::resized(&mut slot, self.ptr.as_ptr(), self.cap.as_inner(), layout.size(), {is_exact});
            result }} unsafe ",
            counts.join(", ")
        );
        renamed(name, &code)
    };
    let first = "fn try_allocate_in(capacity: usize, init: AllocInit, alloc: A, layout: Layout) -> Result<Self, TryReserveError> {
        let result = Self::unwatched_try_allocate_in(capacity, init, alloc, layout);
        if let Ok(made) = &result { G::made(made.ptr.as_ptr(), made.cap.as_inner(), layout.size()); }
        result } ";
    // A literal gets its block as a `Box`.
    let literal = "($($x:expr),+ $(,)?) => ($crate::vec::govec_literal($crate::vec![@govec $($x),+])); (@govec $($x:expr),+) => ";
    let made = "#[doc(hidden)] #[stable(feature = \"rust1\", since = \"1.0.0\")] #[inline(always)]
        pub fn govec_literal<T>(vec: Vec<T>) -> Vec<T> {
        G::tell(G::Event::Freed, vec.as_ptr(), vec.capacity(), 0);
        G::made(vec.as_ptr().cast(), vec.capacity(), size_of::<T>()); vec }";
    // In place, the block stays or is cut down to whole elements.
    let before_reuse = "let mut slot = G::Slot::uninit(); G::resizing(&mut slot, dst_buf.as_ptr().cast(), src_cap * size_of::<I::Src>(), 0, 1); ";
    let after_reuse = "G::resized(&mut slot, dst_buf.as_ptr().cast(), dst_cap * size_of::<T>(), 1, true); G::tell(G::Event::Cut, dst_buf.as_ptr(), dst_cap, 0); ";
    vec![
        change(
            RAW_VEC,
            "unsafe fn deallocate(",
            Place::Body,
            "G::event(G::Event::Freed, self.ptr.as_ptr(), self.cap.as_inner(), 0, elem_layout.size());",
        ),
        change(
            RAW_VEC,
            "unsafe fn into_box(",
            Place::Body,
            "G::tell(G::Event::Boxed, self.ptr(), self.capacity(), len);",
        ),
        change(
            VEC,
            "unsafe fn from_raw_parts_in(",
            Place::Body,
            "G::tell(G::Event::Rebuilt, ptr, capacity, length);",
        ),
        change(VEC, "mod is_zero;", Place::After, made),
        change("macros.rs", "($($x:expr),+ $(,)?) => ", Place::Instead, literal),
        change(
            "vec/in_place_collect.rs",
            "if needs_realloc::<I::Src, T>(src_cap, dst_cap) {",
            Place::Before,
            before_reuse,
        ),
        change("vec/in_place_collect.rs", "mem::forget(dst_guard);", Place::Before, after_reuse),
        renamed("try_allocate_in", first),
        resize("grow_amortized", &["len", "additional"], false),
        resize("grow_exact", &["len", "additional"], true),
        resize("shrink_unchecked", &["capacity"], true),
    ]
}

/// Puts `code`, which defines a function of that name, in its place.
fn renamed(name: &str, code: &str) -> Change {
    change(RAW_VEC, &format!("fn {name}("), Place::Instead, &format!("{code}fn unwatched_{name}("))
}

/// Every method by which a length falls, so that the greatest is known.
fn lengths() -> Vec<Change> {
    let parts = |file, of: &str| {
        format!(
            "{of}.{}, {of}.capacity(), {of}.len()",
            if file == VEC { "as_ptr()" } else { "buf.ptr()" }
        )
    };
    let tell = |file, event: &str, of| format!("G::tell(G::Event::{event}, {});", parts(file, of));
    let cut =
        |file, when: &str, of| format!("let _cut = G::Cut::if_({when}, {});", parts(file, of));
    let mut all = vec![
        change(
            VEC,
            "unsafe fn set_len(",
            Place::Body,
            &format!("if new_len < self.len {{ {} }}", tell(VEC, "Falling", "self")),
        ),
        // The deque's own `clear` and `retain` end in its `truncate`.
        change(VEC, "pub fn clear(", Place::Body, &cut(VEC, "self.len != 0", "self")),
        change(VEC, "pub fn retain_mut<", Place::Body, &cut(VEC, "true", "self")),
        change(VEC, "pub fn dedup_by<", Place::Body, &cut(VEC, "true", "self")),
        change(
            VEC,
            "IntoIterator for Vec<T, A> {",
            Place::NextBody("fn into_iter("),
            &tell(VEC, "Ended", "self"),
        ),
        change(
            VEC,
            "Drop for Vec<T, A> {",
            Place::NextBody("fn drop("),
            &tell(VEC, "Ended", "self"),
        ),
        change(
            DEQUE,
            "Drop for VecDeque<T, A> {",
            Place::NextBody("fn drop("),
            &tell(DEQUE, "Ended", "self"),
        ),
        change(
            "vec/drain.rs",
            "Drop for Drain<'_, T, A> {",
            Place::NextBody("fn drop("),
            "unsafe { let vec = self.vec.as_ref(); G::tell(G::Event::Cut, vec.as_ptr(), vec.capacity(), 0); }",
        ),
        change(
            "collections/vec_deque/drain.rs",
            "Drop for Drain<'_, T, A> {",
            Place::NextBody("fn drop("),
            "unsafe { let deque = self.deque.as_ref(); G::tell(G::Event::Cut, deque.buf.ptr(), deque.capacity(), 0); }",
        ),
    ];
    let falling: [(_, &[_]); 2] = [
        (
            VEC,
            &[
                "pop(",
                "drain<",
                "extract_if<",
                "leak<",
                "shrink_to_fit(",
                "shrink_to(",
                "into_raw_parts_with_alloc(",
            ],
        ),
        (DEQUE, &["pop_front(", "pop_back(", "remove(", "drain<", "shrink_to("]),
    ];
    for (file, methods) in falling {
        all.extend(methods.iter().map(|name| {
            change(file, &format!(" fn {name}"), Place::Body, &tell(file, "Falling", "self"))
        }));
        for (name, when, of) in [
            ("truncate(", "len < self.len", "self"),
            ("split_off(", "true", "self"),
            ("append(", "true", "other"),
        ] {
            all.push(change(file, &format!("pub fn {name}"), Place::Body, &cut(file, when, of)));
        }
    }
    all
}

/// The files of `alloc/src` that are changed or new, by their paths there.
pub fn apply(source: &Path, kind: Kind) -> Result<Files> {
    let mut texts = std::collections::BTreeMap::new();
    for Change { file, anchor, place, code } in changes(kind) {
        if !texts.contains_key(file) {
            let text = fs::read_to_string(source.join(file))
                .with_context(|| format!("alloc has no {file}"))?;
            texts.insert(file, text);
        }
        let text: &mut String = texts.get_mut(file).expect("it has just been read");
        let is_code = |at: usize| {
            !text[..at].rsplit('\n').next().is_some_and(|line| line.trim_start().starts_with("//"))
        };
        let found =
            Vec::from_iter(text.match_indices(&anchor).map(|(at, _)| at).filter(|&at| is_code(at)));
        let [start] = found[..] else {
            bail!("`{}` stands {} times in alloc's {file}, not once", anchor.trim(), found.len())
        };
        let after = |from: usize, word: &str| {
            text[from..]
                .find(word)
                .map(|at| from + at + word.len())
                .with_context(|| format!("no `{word}` follows `{anchor}` in alloc's {file}"))
        };
        let end = start + anchor.len();
        let range = match place {
            Place::Instead => start..end,
            Place::Before => start..start,
            Place::After => end..end,
            Place::Body => after(end, "{").map(|at| at..at)?,
            Place::NextBody(function) => after(after(end, function)?, "{").map(|at| at..at)?,
        };
        text.replace_range(range, &code);
    }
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
    Ok(texts.into_iter().map(|(file, text)| (file.into(), text.into())).chain(added).collect())
}
