//! Each builder can run every shape of project that `cargo run --release` and
//! `cargo test --release` can. The programs themselves assert that they see the right environment.

use std::fs;

use serde_json::json;

use crate::{Project, SWAP, column, line_of, stdout_of};

pub fn ordinary(builder: &str) {
    let project = Project::from_folder("ordinary");
    stdout_of(&mut project.command("git", "init -q"));
    fs::create_dir(project.0.join("app/empty")).unwrap();
    std::os::unix::fs::symlink("empty", project.0.join("app/link")).unwrap();
    let own_run = || {
        stdout_of(&mut project.cargo("run -q --release"));
        assert_eq!(project.read("../capacity"), "1024");
    };
    own_run();
    let (files, built) = (project.files(), project.built());

    let report = project.json(
        "compare",
        &format!("{builder}--policy 1.22 --runs 1 --features registry/chosen -- true,true"),
    );
    assert_eq!(column(&report, "same_output"), json!([true, true]));
    assert!(report["rows"][1]["growths"].as_u64() >= Some(11), "{report}");
    for selection in ["-p app -- false,false", "--bench speed"] {
        let top =
            &project.json("profile", &format!("{builder}--policy 1.22 {selection}"))["sites"][0];
        let line = line_of(&project.read("registry/src/lib.rs"), "grows");
        assert_eq!(
            [&top["file"], &top["line"], &top["go_copied_bytes"]],
            [&json!("registry/src/lib.rs"), &json!(line), &json!(8184)]
        );
    }

    own_run();
    let is_own =
        |(path, _): &(std::path::PathBuf, _)| !path.starts_with(project.0.join("target/govec"));
    assert!(project.files() == files && project.built().into_iter().filter(is_own).eq(built));
}

/// Runs `compare` on a test that starts its package's binary. Returns a letter for each run: `c` if
/// that binary was a counting build, and `t` if it was a timed build.
pub fn started(builder: &str) -> String {
    let project = Project::from_folder("started");
    let report = project.json("compare", &format!("{builder}--test starts --policy 1.22 --runs 1"));
    assert_eq!(column(&report, "exit_code"), json!([0, 0]));
    project.read("../log")
}

pub fn old_and_vendored(builder: &str) {
    let project = Project::from_folder("old_lock");
    project.write(".cargo/config.toml", &stdout_of(&mut project.cargo("vendor --versioned-dirs")));
    let lock = project.read("Cargo.lock");
    for command in ["profile", "compare --runs 1"] {
        // Nothing listens on this port, so any use of the network fails.
        let mut command = project.govec(format!("{command} {builder}").trim());
        stdout_of(command.env("CARGO_HTTP_PROXY", "127.0.0.1:1").env("CARGO_NET_RETRY", "0"));
    }
    assert_eq!(project.read("Cargo.lock"), lock);
    let sources = project
        .built()
        .into_keys()
        .filter(|path| path.extension().is_some_and(|ending| ending == "d"));
    let serde =
        sources.filter(|path| path.file_name().unwrap().to_str().unwrap().starts_with("serde"));
    let serde = Vec::from_iter(serde.map(|path| fs::read_to_string(path).unwrap()));
    assert!(serde.len() > 1 && serde.iter().all(|sources| sources.contains("serde-1.0.152")));
}

#[test]
#[ignore = "it is slow"]
fn a_workspace_gets_its_configuration_features_patches_and_files() {
    ordinary(SWAP);
}

#[test]
#[ignore = "it is slow"]
fn a_test_finds_its_dylib_and_a_binary_that_does_not_count_when_it_is_timed() {
    assert_eq!(started(SWAP), "ccctttt");
}

#[test]
#[ignore = "it builds serde four times"]
fn an_old_lock_file_keeps_its_versions_without_the_network() {
    old_and_vendored(SWAP);
}

#[test]
fn a_thin_binary_is_told_before_anything_is_built() {
    let manifest = crate::package("thin", 2024, "[dependencies]\nregex-lite = '0.1'\n[workspace]");
    let project =
        Project::new("thin", &[("Cargo.toml", &manifest), ("src/main.rs", "fn main() {}")]);
    project.refusal("profile --swap", "has no Vec to swap: --whole-program");
    assert!(project.built().is_empty());
}

#[test]
#[ignore = "it is slow"]
fn a_copy_that_cannot_reach_a_file_takes_the_blame() {
    let project = Project::program(
        "far",
        "#[path = \"../../far.rs\"] mod far;\nfn main() { let _ = vec![1]; }",
    );
    project.write("../far.rs", "");
    for command in ["swap --out ../copy", "profile --swap"] {
        project.refusal(
            command,
            "govec's copy does not build, though the project does. --whole-program",
        );
    }
}
