//! Cargo's flags and configuration apply as they do to `cargo run`.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::{Project, SWAP, column, line_of, package, stdout_of};

fn cargo_minor(project: &Project) -> u32 {
    stdout_of(&mut project.cargo("--version")).split('.').nth(1).unwrap().parse().unwrap()
}

/// Sets up the folder from which the tests run Cargo and govec. Cargo's configuration is in this
/// folder, and the project has none.
fn caller(project: &Project) -> Project {
    let caller = Project(project.0.with_file_name("caller"));
    caller
        .write_script("my tools/runner", r#"FROM_RUNNER=$1; export FROM_RUNNER; shift; exec "$@""#);
    caller.write_script("my tools/wrapper", r#"FROM_WRAPPER=1 exec "$@""#);
    let tools = "target.'cfg(unix)'.runner = ['my tools/runner', \"it's a b\"]\n";
    let wrapper = "rustc-wrapper = 'my tools/wrapper'";
    let own = caller.read(".cargo/config.toml");
    // Cargo has `include` from 1.94. It ignores `lockfile-path` before 1.97.
    let own = if cargo_minor(project) >= 94 {
        caller.write(".cargo/tools.toml", &format!("{tools}build.{wrapper}"));
        format!("include = ['tools.toml']\n{own}")
    } else {
        tools.to_owned() + &own.replace("[build]", &format!("[build]\n{wrapper}"))
    };
    caller.write(
        ".cargo/config.toml",
        &format!("{own}\n[resolver]\nlockfile-path = 'locks/Cargo.lock'"),
    );
    caller
}

pub fn everything_applies(builder: &str) {
    let project = Project::from_folder("configured");
    let caller = caller(&project);
    for (flag, has_assertions) in [("--release", true), ("--profile fast", false)] {
        let flags = format!("--manifest-path ../source/Cargo.toml {flag}");
        stdout_of(&mut caller.cargo(&format!("run -q {flags}")));
        let seen = caller.read("seen");
        assert_eq!(seen, format!(r#"["hello", "it's a b"] true {has_assertions}"#));
        fs::remove_file(caller.0.join("seen")).unwrap();
        let files = (project.files(), caller.files());

        let report = caller.json("profile", &format!("{builder}{flags} --locked --offline"));
        let (top, line) =
            (&report["sites"][0], line_of(&project.read("member/src/lib.rs"), "grows"));
        assert_eq!([&top["file"], &top["line"]], [&json!("member/src/lib.rs"), &json!(line)]);
        assert_eq!(caller.read("seen"), seen);
        fs::remove_file(caller.0.join("seen")).unwrap();
        assert!((project.files(), caller.files()) == files);
    }
    let report = caller.json(
        "compare",
        &format!("{builder}--manifest-path ../source --lib --policy 1.22 --runs 1"),
    );
    assert_eq!(column(&report, "exit_code"), json!([0, 0]));
}

/// Asserts that growth is charged to the user's line even if the target folder or the cache is
/// behind a symbolic link, or outside the project.
pub fn linked_build_folders(builder: &str) {
    let project = Project::from_folder("runs");
    let charged_line = |command: &mut Command| {
        let report: Value = serde_json::from_str(&stdout_of(command)).unwrap();
        format!("{}:{}", report["sites"][0]["file"].as_str().unwrap(), report["sites"][0]["line"])
    };
    let expected = format!("src/main.rs:{}", line_of(&project.read("src/main.rs"), "grows"));
    let profile = || project.govec(&format!("profile {builder}--format json -- 500"));
    project.write("../elsewhere/.keep", "");
    project.link("target", "../elsewhere");
    let cache = etcetera::BaseStrategy::cache_dir(&etcetera::choose_base_strategy().unwrap());
    fs::create_dir_all(&cache).unwrap();
    project.link("../cache", cache);
    assert_eq!(charged_line(profile().env("XDG_CACHE_HOME", project.0.join("../cache"))), expected);
    assert_eq!(charged_line(profile().env("CARGO_TARGET_DIR", "../x")), expected);
}

/// Runs a workspace in which every choice is unusual, and all are fine for `cargo run`.
fn unusual_shapes_run(name: &str, builder: &str) {
    let caller = Project::new(name, &[("{tmp} %p/.keep", "")]);
    let project = Project(caller.0.join("{a} b}"));
    let main = r#"fn main() {
        let mut paths = Vec::new();
        paths.push(std::env::var("PATH").unwrap()); // grows
        std::fs::write("seen", format!("{paths:?} {} {}", other::HAS_X, env!("FROM_WRAPPER"))).unwrap();
    }"#;
    let app = "default-run = 'app'\n[dependencies]\nmiddle.path = '../middle'";
    for (path, text) in [
        ("Cargo.toml", "[workspace]\nmembers = ['app', 'middle', 'other']\nresolver = '3'"),
        ("app/Cargo.toml", &package("app", 2024, app)),
        ("app/src/main.rs", &main.replace("other::", "middle::")),
        ("app/src/bin/second.rs", "fn main() {}"),
        ("middle/Cargo.toml", &package("middle", 2024, "[dependencies]\nother.path = '../other'")),
        ("middle/src/lib.rs", "pub use other::HAS_X;"),
        ("other/Cargo.toml", &package("other", 2024, "[features]\nx = []")),
        ("other/src/lib.rs", "pub const HAS_X: bool = cfg!(feature = \"x\");"),
        ("other/src/main.rs", "fn main() {}"),
    ] {
        project.write(path, text);
    }
    caller.write_script("wrapper", r#"FROM_WRAPPER=wrapped exec "$@""#);
    for folder in ["tools", "forced"] {
        caller.write_script(&format!("{folder}/by-name"), r#"exec "$@""#);
    }
    let path = format!("forced:{}", std::env::var("PATH").unwrap());
    let settings = format!("env.PATH = {{ value = {path:?}, force = true, relative = true }}");
    caller.write(".cargo/config.toml", &settings);
    let seen_by = |mut command: Command| {
        command.args(["--features", "other/x", "--manifest-path", "{a} b}/Cargo.toml"]);
        command.env("PATH", format!("{}:tools", std::env::var("PATH").unwrap()));
        command.env("RUSTC_WORKSPACE_WRAPPER", "by-name");
        command.env("RUSTC_WRAPPER", "./wrapper").env("TMPDIR", caller.0.join("{tmp} %p"));
        let printed = stdout_of(command.env("CARGO_BUILD_BUILD_DIR", "objects"));
        let seen = caller.read("seen");
        fs::remove_file(caller.0.join("seen")).unwrap();
        (seen, printed)
    };
    let (by_profile, report) = seen_by(caller.govec(&format!("profile {builder}--format json")));
    let line = format!("app/src/main.rs:{}", line_of(main, "grows"));
    let sites = serde_json::from_str::<Value>(&report).unwrap()["sites"].take();
    let place = |site: &Value| format!("{}:{}", site["file"].as_str().unwrap(), site["line"]);
    assert!(sites.as_array().unwrap().iter().any(|site| place(site) == line), "{report}");
    let (by_compare, _) =
        seen_by(caller.govec(&format!("compare {builder}--policy rust --runs 1")));
    assert!(project.read("target/CACHEDIR.TAG").starts_with("Signature: 8a477f59"));
    assert!(!caller.0.join("objects/release").exists());

    let (by_cargo, _) = seen_by(caller.cargo("run -q --release"));
    assert!(by_cargo.contains("/forced:") && by_cargo.ends_with("true wrapped"), "{by_cargo}");
    assert_eq!([&by_profile, &by_compare], [&by_cargo; 2]);
}

#[test]
#[ignore = "it is slow"]
fn the_swap_runs_unusual_shapes_on_any_toolchain() {
    unusual_shapes_run("unusual swap", SWAP);
}

#[test]
#[ignore = "it builds std"]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn a_whole_program_runs_unusual_shapes() {
    unusual_shapes_run("unusual whole", "--whole-program ");
}

#[test]
#[ignore = "it is slow"]
fn the_swap_gets_all_of_it_on_any_toolchain() {
    everything_applies(SWAP);
}

#[test]
#[ignore = "it is slow"]
fn the_swap_works_in_a_build_folder_behind_a_link() {
    linked_build_folders(SWAP);
}

#[test]
#[ignore = "it is slow"]
fn a_copy_keeps_its_patches_and_its_lock_file_to_itself_on_any_toolchain() {
    let project = Project::from_folder("configured");
    let caller = caller(&project);
    let files = {
        stdout_of(&mut caller.cargo("tree --manifest-path ../source/Cargo.toml"));
        (project.files(), caller.files())
    };
    let report = caller.json("swap", "--manifest-path ../source --out ../caller/copy");
    assert_eq!([&report["sites"], &report["swapped"]], [3, 3], "{report}");

    // The caller's configuration applies in the copy too, and its `[patch]` table names the
    // original's folders. The copy must use its own folders all the same.
    let copy = Project(caller.0.join("copy"));
    assert_eq!(stdout_of(&mut copy.cargo("run -q --locked")), "600");
    let tree = stdout_of(&mut copy.cargo("tree --prefix=none --depth=1"));
    assert!(tree.lines().all(|line| line.contains("/caller/copy")), "{tree}");
    fs::remove_dir_all(&copy.0).unwrap();
    assert!((project.files(), caller.files()) == files);
}

#[test]
#[ignore = "it is slow"]
fn a_copy_has_the_versions_of_a_moved_lock_file_on_any_toolchain() {
    let project = Project::program("moved-lock", "fn main() { let _ = vec![1]; }");
    project.write(".cargo/config.toml", "resolver.lockfile-path = 'locks/Cargo.lock'");
    stdout_of(&mut project.cargo("add -q itoa@1"));
    stdout_of(&mut project.cargo("update -q itoa --precise 1.0.1"));
    project.json("swap", "--out ../copy");
    let tree = stdout_of(&mut project.copy().cargo("tree --locked --depth=1"));
    assert!(tree.lines().any(|line| line.ends_with("itoa v1.0.1")), "{tree}");
}

#[test]
#[ignore = "it is slow"]
fn a_copy_builds_apart_from_the_original_and_names_the_configuration_that_it_loses() {
    let main = "#![deny(unused_crate_dependencies)]\nfn main() { print!(\"{}\", std::env::current_exe().unwrap().display()) }";
    let outer = Project::new("apart", &[(".cargo/config.toml", "build.target-dir = 'shared'")]);
    let project = Project(outer.0.join("inner"));
    project.write("Cargo.toml", &package("apart", 2024, "[workspace]"));
    project.write("src/main.rs", main);
    assert_eq!(project.json("swap", "--out ../copy")["left_out"], json!([]));
    assert!(stdout_of(&mut project.copy().cargo("run -q")).ends_with("/copy/target/debug/apart"));
    let lost = &project.json("swap", "--out ../../elsewhere")["left_out"][0]["file"];
    assert!(lost.as_str().unwrap().ends_with("source/.cargo/config.toml"), "{lost}");
}
