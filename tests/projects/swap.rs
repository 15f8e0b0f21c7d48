//! `govec swap`. Under Go 1.22, 513 pushes of a `u64` give a capacity of 848, and under 1.17, 1024.

use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use crate::{Project, line_of, package, stdout_of};

const FILL: &str =
    "pub fn fill() -> Vec<u64> { let mut v = Vec::new(); for n in 0..513 { v.push(n) } v }\n";

#[test]
#[ignore = "it is slow"]
fn a_workspace_of_every_edition_is_swapped_and_its_build_time_code_is_not() {
    let project = Project::from_folder("editions");
    let (before, copy) = (project.locked_files(), project.copy());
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

    for path in ["app/build.rs", "macros/src/lib.rs", "app/src/elsewhere/own.rs"] {
        assert_eq!(copy.read(path), project.read(path));
    }
    assert!(copy.read("app/src/main.rs").contains("// Vec<u8> and vec![] in a comment"));
    assert_eq!(copy.read("old/src/lib.rs").matches("\r\n").count(), 3);
    assert!(!copy.read("Cargo.toml").contains(env!("CARGO_MANIFEST_DIR")));
}

#[test]
fn borders_are_converted_and_what_cannot_be_is_reported() {
    let project = Project::from_folder("borders");
    let source = &project.read("src/main.rs");
    let expected = stdout_of(&mut project.cargo("run -q"));
    for allocator in ["global", "append-heap"] {
        let report = project.json("swap", &format!("--out ../copy --allocator {allocator}"));
        let kept = report["kept"].as_array().unwrap();
        let lines: Vec<_> =
            kept.iter().map(|kept| kept["line"].as_u64().unwrap() as usize).collect();
        assert_eq!(lines, ["writes", "outlived"].map(|mark| line_of(source, mark)), "{report}");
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
#[ignore = "it is slow"]
fn raw_parts_are_listed_and_never_reach_the_wrong_allocator() {
    let main = "fn main() {\n let mut v = std::mem::ManuallyDrop::new(vec![1u8]);\n drop(unsafe { Vec::from_raw_parts(v.as_mut_ptr(), 1, 1) }); // raw\n}\nfn _other() { let _ = vec![1]; }";
    let project = Project::program("raw", main);
    let report = project.json("swap", "--out ../copy");
    assert!(
        report["swapped"] == 1 && report["unsafe_code"][0]["line"] == line_of(main, "raw"),
        "{report}"
    );
    let report = project.json("swap", "--out ../copy --allocator append-heap");
    assert!(
        report["swapped"] == 0
            && report["kept"][2]["reason"].as_str().unwrap().contains("src/main.rs:3"),
        "{report}"
    );
    assert_eq!(project.copy().read("src/main.rs"), main);
}

#[test]
#[ignore = "it is slow"]
fn a_named_dependency_is_swapped_too() {
    let main = "fn main() { let mut small = tinyvec::ArrayVec::<[u64; 1]>::new(); small.push(1); let mut v = small.drain_to_vec(); v.resize(512, 0); v.shrink_to_fit(); v.push(1); print!(\"{}\", v.capacity()) }";
    let manifest = package(
        "user",
        2021,
        "[dependencies]\ntinyvec = { version = '1.8', features = ['alloc'] }\n[workspace]",
    );
    let project = Project::new("dependency", &[("Cargo.toml", &manifest), ("src/main.rs", main)]);
    project.refusal(
        "swap --out ../copy --dependency nope",
        "unknown dependency \"nope\": the project depends directly on tinyvec",
    );
    assert!(!project.copy().0.exists());
    project.json("swap", "--out ../copy --dependency TinyVec");
    assert_eq!(stdout_of(&mut project.copy().cargo("run -q")), "848");
}

#[test]
#[ignore = "it is slow"]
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
#[ignore = "it is slow"]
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

    // An output folder inside the project is not copied into the next swap's output.
    project.json("swap", "--out inside");
    project.json("swap", "--out ../copy");
    assert!(!copy.0.join("inside").exists());

    let finished = copy.files();
    project.write("src/main.rs", "fn main() { let _: u8 = vec![1]; }");
    project.refusal("swap --out ../copy", "the project does not build: src/main.rs:1");
    assert_eq!(copy.files(), finished);
    for name in ["good-Cargo.lock", "saved/Cargo.lock"] {
        copy.write(name, "mine");
        project.refusal("swap --out ../copy", &format!("{name} was not written by govec swap"));
        fs::remove_file(copy.0.join(name)).unwrap();
    }
    copy.write("src/main.rs", "// my own work");
    project.refusal("swap --out ../copy", "src/main.rs has been changed");
}

#[test]
#[ignore = "it is slow"]
fn a_second_swap_deletes_only_what_the_first_wrote() {
    let project = Project::program("second", "fn main() { let _ = vec![1]; }");
    project.write("old/file", "");
    project.link("link", "old/file");
    project.json("swap", "--out ../copy");
    let copy = project.copy();
    let tag = "Signature: 8a477f597d28d172789f06886806bc55\n# created by cargo";
    for folder in ["target", "src/deep/target", "old/results", ".govec/govec/target"] {
        copy.write(&format!("{folder}/CACHEDIR.TAG"), tag);
        copy.write(&format!("{folder}/criterion/baseline"), "mine");
    }
    fs::create_dir_all(copy.0.join("src/empty")).unwrap();
    let all = || {
        let walk = walkdir::WalkDir::new(&copy.0).sort_by_file_name().into_iter();
        Vec::from_iter(walk.map(|entry| entry.unwrap().into_path()))
    };
    let mut expected = all();
    fs::remove_dir_all(project.0.join("old")).unwrap();
    project.json("swap", "--out ../copy");
    expected.retain(|path| !path.ends_with("old/file"));
    assert_eq!(all(), expected);

    project.write("old/results/criterion/baseline", "the project's");
    project.refusal("swap --out ../copy", "old/results/criterion/baseline was not written");
    assert_eq!(copy.read("old/results/criterion/baseline"), "mine");
    fs::remove_file(copy.0.join("link")).unwrap();
    copy.link("link", "elsewhere");
    project.refusal("swap --out ../copy", "link has been changed");
    copy.write("Cargo.lock", "# pinned");
    project.refusal("swap --out ../copy", "Cargo.lock has been changed");
}

#[test]
#[ignore = "it is slow"]
fn cargos_own_lints_do_not_fail_the_copy() {
    let denials = "unused_dependencies = 'deny'\nstyle = { level = 'forbid', priority = -1 }";
    let more = format!(
        "[lints.cargo]\n{denials}\n[workspace]\nmembers = ['other']\n[workspace.lints.cargo]\n{denials}"
    );
    let project = Project::new(
        "cargo lints",
        &[
            ("Cargo.toml", &package("linted", 2024, &more)),
            ("src/main.rs", "fn main() {}"),
            ("other/Cargo.toml", &package("other", 2024, "[lints]\nworkspace = true")),
            ("other/src/lib.rs", ""),
        ],
    );
    // Neither package uses the support crate. An older Cargo has no lint for that, so the manifest
    // is checked too.
    for mut command in
        [project.govec("swap --out ../copy"), project.copy().cargo("build --workspace")]
    {
        stdout_of(command.env("CARGO_UNSTABLE_CARGO_LINTS", "true"));
    }
    assert_eq!(project.copy().read("Cargo.toml").matches("\"allow\"").count(), 4);
}

#[test]
#[ignore = "it is slow"]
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
    // The Cargo that the killed command started may still be running, so wait for its build lock.
    let build_lock = fs::File::open(
        walkdir::WalkDir::new(project.0.join("target/govec/trial"))
            .into_iter()
            .flatten()
            .find(|file| file.file_name() == ".cargo-lock")
            .unwrap()
            .path(),
    );
    build_lock.into_iter().for_each(|lock| fs4::FileExt::lock(&lock).unwrap());
    assert!(stdout_of(swap().env("GATE", &gate)).starts_with("Swapped 1 of 1 site into"));
}

#[test]
#[ignore = "it is slow"]
fn a_file_that_is_saved_into_the_folder_meanwhile_stays() {
    let project = Project::program("meanwhile", "fn main() { let _ = vec![1]; }");
    let notes = project.copy().0.join("notes.txt");
    project.write(
        "build.rs",
        &format!("fn main() {{ std::fs::write({notes:?}, \"mine\").unwrap() }}"),
    );
    project.refusal("swap --out ../copy", "notes.txt was not written by govec swap");
    assert_eq!(project.copy().read("notes.txt"), "mine");
}

#[test]
#[ignore = "it is slow"]
fn an_error_without_a_cure_costs_only_its_own_site() {
    let project = Project::from_folder("incurable");
    let (report, main) = (project.json("swap", "--out ../copy"), project.read("src/main.rs"));
    let kept = report["kept"].as_array().unwrap().iter().map(|kept| &kept["line"]);
    assert_eq!(Vec::from_iter(kept), [line_of(&main, "stays")], "{report}");
    assert_eq!(stdout_of(&mut project.copy().cargo("run -q")), "848 false\n");
}

#[test]
#[ignore = "it is slow"]
fn an_error_is_sought_in_its_own_file_before_a_dependency() {
    let project = Project::from_folder("namesake");
    let output = project.govec("swap --format json --out ../copy").output().unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!([&report["sites"], &report["swapped"]], [4, 3], "{report}");
    assert_eq!(report["kept"][0]["line"], line_of(&project.read("src/main.rs"), "stays"));
    // The error is at a call of `new` in the program, and the library has a function of that name
    // too. Blaming the library would cost one more round of compiling for each site that has to go
    // back to std's `Vec` with it.
    let progress = String::from_utf8(output.stderr).unwrap();
    assert!((1..=3).contains(&progress.matches("round").count()), "{progress}");
}

#[test]
#[ignore = "it is slow"]
fn property_tests_keep_only_their_parameters() {
    let project = Project::from_folder("properties");
    let (report, tests) =
        (project.json("swap", "--out ../copy"), project.read("tests/properties.rs"));
    let kept = report["kept"].as_array().unwrap().iter();
    assert_eq!(
        Vec::from_iter(kept.map(|kept| format!(
            "{}:{}",
            kept["file"].as_str().unwrap(),
            kept["line"]
        ))),
        ["first", "second"].map(|mark| format!("tests/properties.rs:{}", line_of(&tests, mark)))
    );
    assert!(stdout_of(&mut project.copy().cargo("test -q")).contains("2 passed"));
}

#[test]
#[ignore = "it is slow"]
fn the_oldest_versions_that_get_their_traits_compile() {
    let more = "[dependencies]\nserde = '=1.0.100'\narbitrary = '=1.1.0'\nproptest = '=1.0.0'\n\
        rayon = '=1.5.0'\nbytes = '=1.5.0'\nzeroize = '=1.5.3'\n[workspace]";
    let main = "fn needs<T>(_: T) where T: serde::Serialize + for<'a> arbitrary::Arbitrary<'a> + proptest::arbitrary::Arbitrary\n\
        + rayon::iter::IntoParallelIterator + bytes::BufMut + zeroize::Zeroize {}\nfn main() { needs(Vec::<u8>::new()) }";
    let manifest = package("oldest", 2021, more);
    let project = Project::new("oldest", &[("Cargo.toml", &manifest), ("src/main.rs", main)]);
    let report = project.json("swap", "--out ../copy");
    assert_eq!([&report["sites"], &report["swapped"]], [1, 1], "{report}");
    assert!(project.copy().read("src/main.rs").contains("::new()) }"), "it needs no conversion");
}
