//! `govec swap`. Under Go 1.22, 513 pushes of a `u64` give a capacity of 848, and under 1.17, 1024.

use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use crate::{Project, line_of, package, stdout_of};

const FILL: &str =
    "pub fn fill() -> Vec<u64> { let mut v = Vec::new(); for n in 0..513 { v.push(n) } v }\n";

#[test]
fn a_workspace_of_every_edition_is_swapped_and_its_build_time_code_is_not() {
    let old = format!(
        "\u{feff}#![deny(warnings)]\r\nuse std::vec::Vec;\r\npub mod deep {{ pub fn async() -> ::std::vec::Vec<u64> {{ ::fill() }} }}\r\n{FILL}"
    );
    let bare = format!(
        "#![no_std]\n#![forbid(unused_imports)]\nextern crate alloc;\nmod prelude {{ pub use alloc::{{vec, vec::Vec}}; }}\nuse crate::prelude::*;\n/// ```\n/// let _: Vec<u64> = bare::fill();\n/// ```\n{FILL}#[macro_export] macro_rules! twice {{ ($x:expr) => {{ $crate::pair($x) }} }}\npub fn pair(x: u8) -> Vec<u8> {{ vec![x; 2] }}\n"
    );
    let at_build_time = "fn main() { let _: std::vec::Vec<u8> = vec![]; }\n";
    let macros = "#[proc_macro] pub fn same(input: proc_macro::TokenStream) -> proc_macro::TokenStream { input.into_iter().collect::<Vec<_>>().into_iter().collect() }\n";
    let main = r##"#![deny(warnings)]
#[path = "elsewhere/own.rs"]
mod own;
use std::vec::{IntoIter, Vec as List};
enum Kind { Vec(u8) }
macro_rules! make { ($t:ty) => { std::vec::
    Vec::<$t>::new() } }
fn items(list: List<u64>) -> IntoIter<u64> { list.into_iter() }
fn main() {
    // Vec<u8> and vec![] in a comment
    let mut made = make!(u64);
    made.extend(items(macros::same!(vec![0; 512])));
    made.push(1);
    let Kind::Vec(vec) = Kind::Vec(own::mine());
    let all = [old::deep::r#async(), bare::fill(), outside::fill(), made];
    println!("{:?} {vec} {:?} {} {} {}", all.map(|v| v.capacity()), bare::twice!(1), r#"Vec::new()"#, stringify!(Vec<u8>), line!());
}
#[test] fn it_is_swapped() { assert_eq!(old::fill().capacity(), 848) }
"##;
    let own = "pub struct Vec<T>(T);\nimpl<T> Vec<T> { fn new(one: T) -> Vec<T> { Vec(one) } }\nmod inner { use super::*; pub fn seven() -> Vec<u8> { Vec::new(7) } }\npub fn mine() -> u8 { macro_rules! vec { () => { inner::seven().0 } } vec![] }\n";
    let dependencies = "[dependencies]\nold.workspace = true\nbare = { path = '../bare' }\nmacros = { path = '../macros' }\noutside = { path = '../../outside' }";
    let project = Project::new(
        "workspace",
        &[
            (
                "Cargo.toml",
                "[workspace]\r\nresolver = '2'\r\nmembers = ['app', 'bare', 'macros', 'old']\r\n[workspace.dependencies]\r\nold = { path = 'old' }\r\n",
            ),
            ("app/Cargo.toml", &package("app", 2024, dependencies)),
            ("app/build.rs", at_build_time),
            ("app/src/main.rs", main),
            ("app/src/elsewhere/own.rs", own),
            ("old/Cargo.toml", &format!("\u{feff}{}", package("old", 2015, ""))),
            ("old/src/lib.rs", &old),
            ("bare/Cargo.toml", &package("bare", 2018, "")),
            ("bare/src/lib.rs", &bare),
            ("macros/Cargo.toml", &package("macros", 2021, "[lib]\nproc-macro = true")),
            ("macros/src/lib.rs", macros),
            ("../outside/Cargo.toml", &package("outside", 2021, "[workspace]")),
            ("../outside/src/lib.rs", FILL),
            (
                "app/fuzz/Cargo.toml",
                &package(
                    "app-fuzz",
                    2021,
                    "[dependencies]\nold = { path = '../../old' }\n[workspace]",
                ),
            ),
            (
                "app/fuzz/src/main.rs",
                "fn main() { let v: Vec<u64> = old::fill(); print!(\"{}\", v.capacity()) }",
            ),
        ],
    );
    let (before, copy) = (project.files(), project.copy());
    let report = project.json("swap", "--out ../copy");
    assert_eq!((&report["sites"], &report["swapped"]), (&14.into(), &14.into()), "{report}");
    assert_eq!(project.files(), before);

    let rest = "7 [1, 1] Vec::new() Vec<u8> 16\n";
    assert_eq!(stdout_of(&mut copy.cargo("run -q -p app")), format!("[848, 848, 848, 848] {rest}"));
    let older = stdout_of(copy.cargo("run -q -p app").env("GOVEC_POLICY", "go1.17"));
    assert_eq!(older, format!("[1024, 1024, 1024, 1024] {rest}"));
    assert!(stdout_of(&mut copy.cargo("test -q --workspace")).contains("1 passed"));
    assert_eq!(stdout_of(&mut copy.cargo("run -q --manifest-path app/fuzz/Cargo.toml")), "848");

    let refused = copy.cargo("run -q -p app").env("GOVEC_POLICY", "1.5").output().unwrap();
    let message = String::from_utf8(refused.stderr).unwrap();
    assert!(
        refused.status.code() == Some(2)
            && message.contains("write 1.5x")
            && message.contains("cpython"),
        "{message}"
    );

    for (path, text) in [
        ("app/build.rs", at_build_time),
        ("macros/src/lib.rs", macros),
        ("app/src/elsewhere/own.rs", own),
    ] {
        assert_eq!(copy.read(path), text);
    }
    assert!(copy.read("app/src/main.rs").contains("// Vec<u8> and vec![] in a comment"));
    assert_eq!(copy.read("old/src/lib.rs").matches("\r\n").count(), 3);
    assert!(!copy.read("Cargo.toml").contains(env!("CARGO_MANIFEST_DIR")));
}

const BORDERS: &str = r#"use std::borrow::Cow;
use std::collections::{HashMap, TryReserveError};
use std::io::{Cursor, Read, Write};
struct Text { bytes: Vec<u8> }
fn room(v: &mut Vec<u8>) -> Result<(), TryReserveError> { v.try_reserve(usize::MAX) }
fn nested(text: &str) -> Option<(usize, Vec<u8>)> { let found = text.split(' ').next().map(|word| (1, word.to_owned().into_bytes())); found }
fn main() {
    let bytes = String::with_capacity(99).into_bytes();
    let mut text = Text { bytes };
    let kept = text.bytes.capacity() >= 99;
    (&b"go"[..]).read_to_end(&mut text.bytes).unwrap();
    let owned: Cow<[u8]> = Cow::Owned(text.bytes.clone());
    let string = String::from_utf8(std::mem::take(&mut text.bytes)).unwrap();
    let words: Vec<Vec<u8>> = ["a", "b"].iter().map(|word| word.to_string().into_bytes()).collect();
    let strings: Vec<_> = words.into_iter().map(String::from_utf8).collect();
    let mut index: HashMap<Vec<u8>, u8> = HashMap::new();
    index.insert([1].repeat(2), 3);
    let mut copy = [0u64; 512].to_vec();
    copy.push(1);
    let mut cursor = Cursor::new(Vec::new()); // writes
    cursor.write_all(b"x").unwrap();
    let mut early = Vec::new(); // outlived
    let late = String::from("late");
    early.push(late.as_str());
    let refused = room(&mut text.bytes).is_err();
    println!("{kept} {owned:?} {string} {strings:?} {index:?} {:?} {early:?} {refused} {:?}", cursor.into_inner(), nested("z"));
    eprint!("{}", copy.capacity());
}
"#;

#[test]
fn borders_are_converted_and_what_cannot_be_is_reported() {
    let project = Project::program("borders", BORDERS);
    let expected = stdout_of(&mut project.cargo("run -q"));
    for allocator in ["global", "append-heap"] {
        let report = project.json("swap", &format!("--out ../copy --allocator {allocator}"));
        let kept = report["kept"].as_array().unwrap();
        let lines: Vec<_> =
            kept.iter().map(|kept| kept["line"].as_u64().unwrap() as usize).collect();
        assert_eq!(lines, ["writes", "outlived"].map(|mark| line_of(BORDERS, mark)), "{report}");
        assert!(
            kept[0]["file"] == "src/main.rs"
                && kept[0]["reason"].as_str().unwrap().contains("Cursor")
        );
        assert!(kept[1]["reason"].as_str().unwrap().contains("must outlive"));
        let run = project.copy().cargo("run -q").output().unwrap();
        assert_eq!(
            [&run.stdout, &run.stderr].map(|bytes| String::from_utf8_lossy(bytes)),
            [&*expected, "848"]
        );
    }
}

#[test]
fn raw_parts_are_listed_and_never_reach_the_wrong_allocator() {
    let main = "fn main() {\n let mut v = std::mem::ManuallyDrop::new(vec![1u8]);\n drop(unsafe { Vec::from_raw_parts(v.as_mut_ptr(), 1, 1) }); // raw\n}";
    let project = Project::program("raw", main);
    let report = project.json("swap", "--out ../copy");
    assert!(
        report["swapped"] == 2 && report["unsafe_code"][0]["line"] == line_of(main, "raw"),
        "{report}"
    );
    let report = project.json("swap", "--out ../copy --allocator append-heap");
    assert!(
        report["swapped"] == 0
            && report["kept"][0]["reason"].as_str().unwrap().contains("src/main.rs:3"),
        "{report}"
    );
    assert_eq!(project.copy().read("src/main.rs"), main);
}

#[test]
fn a_named_dependency_is_swapped_too() {
    let main = "fn main() { let mut small = smallvec::SmallVec::<[u64; 1]>::new(); small.push(1); let mut v = small.into_vec(); v.resize(512, 0); v.shrink_to_fit(); v.push(1); print!(\"{}\", v.capacity()) }";
    let manifest = package("user", 2021, "[dependencies]\nsmallvec = '1.15'\n[workspace]");
    let project = Project::new("dependency", &[("Cargo.toml", &manifest), ("src/main.rs", main)]);
    project.refusal(
        "swap --out ../copy --dependency nope",
        "unknown dependency \"nope\": the project depends directly on smallvec",
    );
    assert!(!project.copy().0.exists());
    project.json("swap", "--out ../copy --dependency SmallVec");
    assert_eq!(stdout_of(&mut project.copy().cargo("run -q")), "848");
}

#[test]
fn a_crate_with_a_panic_handler_of_its_own_is_swapped_without_std() {
    let source = format!(
        "#![no_std]\nextern crate alloc;\nuse alloc::vec::Vec;\n#[panic_handler] fn stop(_: &core::panic::PanicInfo) -> ! {{ loop {{}} }}\n{FILL}"
    );
    let manifest = package("firmware", 2021, "[profile.dev]\npanic = 'abort'\n[workspace]");
    let project = Project::new("firmware", &[("Cargo.toml", &manifest), ("src/lib.rs", &source)]);
    let report = project.json("swap", "--out ../copy");
    assert!(report["sites"] == 2 && report["swapped"] == 2, "{report}");
    stdout_of(&mut project.copy().cargo("build -q"));
}

#[test]
fn only_its_own_unchanged_output_is_replaced() {
    let project = Project::program("again", "fn main() { let _ = vec![1]; }");
    let copy = project.copy();
    copy.write("notes.txt", "mine");
    project.refusal("swap --out ../copy", "notes.txt was not written by govec swap");
    assert_eq!(copy.files().len(), 1);
    project.refusal("swap --out .", "holds the project itself");
    fs::remove_file(copy.0.join("notes.txt")).unwrap();

    project.write("old.txt", "");
    project.json("swap", "--out ../copy");
    stdout_of(&mut copy.cargo("check -q"));
    fs::remove_file(project.0.join("old.txt")).unwrap();
    project.json("swap", "--out ../copy");
    assert!(!copy.0.join("old.txt").exists());

    // One inside the project is not copied into the next.
    project.json("swap", "--out inside");
    project.json("swap", "--out ../copy");
    assert!(!copy.0.join("inside").exists());

    let finished = copy.files();
    project.write("src/main.rs", "fn main() { let _: u8 = vec![1]; }");
    project.refusal("swap --out ../copy", "the project does not build: src/main.rs:1");
    assert_eq!(copy.files(), finished);
    copy.write("src/main.rs", "// my own work");
    project.refusal("swap --out ../copy", "src/main.rs has been changed");
}

#[test]
fn an_interrupted_swap_leaves_no_project_and_can_be_repeated() {
    let project = Project::program("interrupted", "fn main() { let _ = vec![1]; }");
    let waits = "fn main() { let gate = std::path::Path::new(env!(\"GATE\")); std::fs::write(gate.with_extension(\"seen\"), \"\").unwrap(); while !gate.exists() { std::thread::sleep(std::time::Duration::from_millis(20)) } }";
    project.write("build.rs", waits);
    let (gate, swap) = (project.0.with_file_name("gate"), || project.govec("swap --out ../copy"));
    let mut running = swap().env("GATE", &gate).stderr(Stdio::null()).spawn().unwrap();
    while !gate.with_extension("seen").exists() && running.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(20));
    }
    running.kill().and_then(|()| running.wait()).unwrap();
    fs::write(&gate, "").unwrap();
    assert!(
        !project.copy().0.join("Cargo.toml").exists() && !project.copy().0.join("src").exists()
    );
    // The Cargo that it started is still finishing.
    let build_lock =
        fs::File::open(project.copy().0.join(".govec/unfinished/target/debug/.cargo-lock"));
    build_lock.into_iter().for_each(|lock| fs4::FileExt::lock(&lock).unwrap());
    assert!(stdout_of(swap().env("GATE", &gate)).starts_with("Swapped 1 of 1 sites"));
}
