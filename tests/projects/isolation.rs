//! No link or path in govec's copy of a project leads out of the copy, so nothing that is done
//! there changes the original.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::{Project, package, stdout_of};

const MAIN: &str = "fn main() { let mut v = Vec::new(); v.push(1u8); print!(\"{}\", v.len()) }";

fn git(project: &Project, arguments: &str) -> String {
    let settings = "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false -c protocol.file.allow=always";
    stdout_of(&mut project.command("git", &format!("{settings} {arguments}")))
}

fn commit_all(project: &Project) {
    project.write(".gitignore", "/target\n");
    project.locked_files();
    for step in ["init -q", "add .", "commit -qm first"] {
        git(project, step);
    }
}

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[test]
#[ignore = "it is slow"]
fn git_in_a_copy_leaves_a_submodule_and_a_work_tree_alone() {
    let project = Project::program("git", MAIN);
    commit_all(&project);
    let outer = Project(project.0.with_file_name("outer"));
    outer.write("notes", "");
    git(&outer, "init -q");
    git(&outer, "submodule -q add ../source inner");
    git(&project, "worktree add -q ../tree");

    for original in [outer.0.join("inner"), project.0.with_file_name("tree")].map(Project) {
        let (edited, head) = (format!("{MAIN} // not committed"), git(&original, "rev-parse HEAD"));
        original.write("src/main.rs", &edited);
        original.json("swap", "--out ../copy");
        let copy = original.copy();
        assert_eq!(git(&copy, "rev-parse HEAD"), head);
        assert_eq!(git(&copy, "remote"), "");
        git(&copy, "reset -q --hard");
        git(&copy, "commit -q --allow-empty -m second");
        assert_eq!(copy.read("src/main.rs"), MAIN);
        assert_eq!(
            (original.read("src/main.rs"), git(&original, "rev-parse HEAD")),
            (edited, head)
        );
    }
}

#[test]
#[ignore = "it is slow"]
fn a_copy_has_its_own_files_with_their_modes_and_names_what_it_lacks() {
    let project = Project::program("own-files", "mod inner;\nfn main() { let _ = vec![1]; }");
    project.write("src/inner/mod.rs", "pub const _EMPTY: Vec<u8> = Vec::new();");
    // This rule would ignore every file. But it is above the repository, so git does not read it,
    // and neither must govec.
    project.write("../.gitignore", "*");
    git(&project, "init -q");
    project.write(".gitignore", "/data\n/huge\n");
    for path in ["data/db/rows", "private/key", "../outside/file", "../outside.txt", "huge/small"] {
        project.write(path, "mine");
    }
    File::create(project.0.join("huge/sparse")).and_then(|file| file.set_len(257 << 20)).unwrap();
    project.link("folder", "../outside");
    project.link("file", project.0.join("../outside.txt"));
    project.link("absolute", project.0.join("private"));
    project.link("up", "..");
    project.link("dangling", "../not there");
    let modes =
        [("private", 0o700), ("private/key", 0o400), ("Cargo.toml", 0o600), ("src/main.rs", 0o640)];
    modes.iter().for_each(|(path, mode)| project.set_mode(path, *mode));

    fs::create_dir(project.copy().0).unwrap();
    project.copy().set_mode(".", 0o755);
    let (report, copy) = (project.json("swap", "--out ../copy"), project.copy());
    assert_eq!([&report["sites"], &report["swapped"]], [3, 3], "{report}");
    let left_out = report["left_out"].as_array().unwrap();
    assert_eq!(Vec::from_iter(left_out.iter().map(|one| &one["file"])), ["dangling", "huge", "up"]);
    assert!(
        left_out[1]["reason"].as_str().unwrap().contains("256 MiB")
            && !copy.0.join("huge").exists()
    );
    // The modes of the folders above a file, or above a link's target, are not copied.
    assert_eq!(mode(&copy.0), 0o700);
    assert_eq!(modes.map(|(path, _)| (path, mode(&copy.0.join(path)))), modes);

    let root = fs::canonicalize(&copy.0).unwrap();
    for entry in walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap) {
        assert!(fs::canonicalize(entry.path()).unwrap().starts_with(&root), "{entry:?}");
    }
    assert!(copy.0.join("absolute").is_symlink() && !copy.0.join("target").exists());
    for path in ["data/db/rows", "folder/file", "file"] {
        assert_eq!(copy.read(path), "mine");
        copy.write(path, "changed");
        assert_eq!(project.read(path), "mine");
    }
}

#[test]
#[ignore = "it is slow"]
fn a_build_script_of_a_copy_writes_only_there() {
    let script = r#"
fn main() {
    let name = if cfg!(feature = "other") { "other" } else { "usual" };
    let package = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    std::fs::create_dir_all("src/generated").unwrap();
    std::fs::write("src/generated/mod.rs", format!("pub fn name() -> Vec<u8> {{ {name:?}.into() }}")).unwrap();
    std::fs::create_dir_all("../include").unwrap();
    std::fs::copy("src/main.rs", package.join("../include/api.txt")).unwrap();
    let out = std::path::PathBuf::from(std::env::var("OUT_DIR").unwrap());
    let above_target = out.ancestors().find(|folder| folder.ends_with("target")).unwrap().with_file_name("by-target");
    std::fs::copy("src/main.rs", above_target).unwrap();
    for variable in ["CARGO_WORKSPACE_DIR", "FORCED", "PWD"] {
        std::fs::copy("src/main.rs", std::path::Path::new(&std::env::var(variable).unwrap()).join(variable)).unwrap();
    }
    println!("cargo::rerun-if-changed=src/main.rs");
}"#;
    let main = "mod generated;\nfn main() {\n let mut v = Vec::new(); v.push(1u8);\n \
        assert_eq!(String::from_utf8_lossy(&generated::name()), std::env::args().nth(1).unwrap());\n \
        let here = format!(\"{}/\", std::env::current_dir().unwrap().display());\n \
        assert_eq!([env!(\"CARGO_WORKSPACE_DIR\"), &std::env::var(\"FORCED\").unwrap()], [&here; 2]);\n}";
    let manifest = package("generating", 2024, "[features]\nother = []\n[workspace]");
    let project = Project::new(
        "generating",
        &[
            ("Cargo.toml", &manifest),
            ("build.rs", script),
            ("src/main.rs", main),
            (".gitignore", "/src/generated"),
        ],
    );
    project.write(".cargo/config.toml", "[env]\nCARGO_WORKSPACE_DIR = { value = '', relative = true }\nFORCED = { value = '', relative = true, force = true }");
    stdout_of(&mut project.cargo("run -q -- usual"));
    let before = project.files();
    let report = project.json("swap", "--out ../copy");
    assert_eq!(report["kept"][0]["file"], "src/generated/mod.rs");
    project.json("profile", "--swap --features other -- other");
    assert_eq!((project.files(), project.read("../include/api.txt")), (before, main.into()));

    // govec copies the original's generated file again when it changes. The copy must still be
    // built with the file that its own build script generates.
    project.write("src/generated/mod.rs", &project.read("src/generated/mod.rs"));
    project.json("profile", "--swap --features other -- other");
}

#[test]
#[ignore = "it is slow"]
fn a_chart_replaces_only_a_picture() {
    let project = Project::program("chart", MAIN);
    project.write("baseline.svg", "{}");
    project.link("linked.svg", "src/main.rs");
    let before = project.files();
    for rest in ["src/main.rs", "new.png", "linked.svg", "baseline.svg"] {
        for command in ["compare", "profile"] {
            let output = project.govec(&format!("{command} --chart {rest}")).output().unwrap();
            assert_eq!(output.status.code(), Some(2), "{rest}");
        }
    }
    assert!(project.files() == before && !project.0.join("target").exists());
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "it is slow"]
fn only_its_owner_can_read_what_a_program_prints() {
    let main = r#"
use std::os::unix::fs::MetadataExt;
fn main() {
    let in_scratch = std::path::PathBuf::from(std::env::var("VARIABLE").unwrap());
    for path in vec!["/proc/self/fd/1", "/proc/self/fd/2", in_scratch.parent().unwrap().to_str().unwrap()] {
        assert_eq!(std::fs::metadata(path).unwrap().mode() & 0o077, 0, "{path}");
    }
}"#;
    let main = main.replace("VARIABLE", govec::policy::own::PANIC_VARIABLE);
    let project = Project::program("private", &main);
    project.json("profile", "--swap");
    assert_eq!(mode(&project.0.join("target/govec/mirror")), 0o700);
}

#[test]
#[ignore = "it is slow"]
fn the_lock_file_is_left_to_cargo() {
    let project = Project::program("lock", MAIN);
    project.refusal("swap --out ../copy --locked", "cannot resolve the dependencies");
    assert!(!project.0.join("Cargo.lock").exists());

    project.write("../shared.lock", "version = 4\n");
    project.link("Cargo.lock", "../shared.lock");
    for flag in ["--locked", "--frozen"] {
        project.refusal(&format!("profile --swap {flag}"), "cannot resolve the dependencies");
    }
    assert_eq!(project.read("Cargo.lock"), "version = 4\n");
    project.json("swap", "--out ../copy --offline");
    let time = || fs::metadata(project.0.join("Cargo.lock")).unwrap().modified().unwrap();
    let (updated, written) = (project.read("../shared.lock"), time());
    assert!(project.0.join("Cargo.lock").is_symlink() && updated.contains("name = \"lock\""));
    project.json("swap", "--out ../copy --locked");
    assert_eq!((project.read("../shared.lock"), time()), (updated, written));
}
