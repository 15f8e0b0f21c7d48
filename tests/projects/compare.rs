//! `govec compare`. No test here depends on how long a run takes.

use std::fs::{self, File};

use serde_json::{Value, json};

use crate::{Project, column, package, stdout_of};

#[test]
#[ignore = "it is slow"]
fn one_build_serves_every_policy_and_every_way_of_ending() {
    let project = Project::from_folder("compared");
    let before = project.locked_files();
    let report = project.json("compare", "--swap --policy go1.17,1.22,rust --runs 1");
    assert_eq!(project.files(), before);
    assert_eq!(column(&report, "policy"), json!(["original", "go1.17", "1.22", "rust"]));
    // Two threads each fill a vector. Its capacities are 1, 2, 4, ... 512, and then 1024 under Go
    // 1.17 or 848 under Go 1.22. std's rule starts at 4 and doubles.
    assert_eq!(column(&report, "growths"), json!([null, 2 * 11, 2 * 11, 2 * 9]));
    assert_eq!(column(&report, "go_copied_bytes"), json!([null, 16 * 1023, 16 * 1023, 16 * 1020]));
    assert_eq!(column(&report, "peak_bytes"), json!([null, 16 * 1024, 16 * 848, 16 * 1024]));
    assert_eq!(column(&report, "never_used_bytes"), json!([null, 16 * 424, 16 * 248, 16 * 424]));
    assert_eq!(column(&report, "same_output"), json!([true, true, true, true]));
    assert_eq!(column(&report, "verdict")[1], "too_few_runs");
    let tied = stdout_of(&mut project.govec("compare --swap --policy 1.16,1.17 --runs 1"));
    assert!(tied.contains("| never used |") && !tied.contains("spare"), "{tied}");
    assert!(tied.contains("\nKeep std's rule.") && !tied.contains("within noise"), "{tied}");
    assert!((1..16 << 20).contains(&report["rows"][0]["peak_rss_bytes"].as_u64().unwrap()));

    let first = project.built();
    let text = stdout_of(&mut project.govec(
        "compare --swap --policy 1.17,1.22,1.26-stack-pointers --runs 1 --chart ../chart.svg -- capacity",
    ));
    assert!(
        text.contains("1.22 changes the program's output") && !text.contains("1.17 changes"),
        "{text}"
    );
    let chart = project.read("../chart.svg");
    assert!(chart.contains("\noriginal\n") && chart.matches("not measured").count() == 3);
    // A label in the chart ends at its `x` coordinate. This label is 130 pixels wide in DejaVu
    // Sans, so a smaller `x` would cut it off.
    let name = regex_lite::Regex::new(r#"<text x="(\d+)"[^>]*>\s*1.26-stack-pointers"#).unwrap();
    assert!(name.captures(&chart).unwrap()[1].parse::<u32>().unwrap() > 130);
    assert_eq!(project.built(), first, "something was rebuilt");

    let report = project.json("compare", "--swap --policy 1.17,1.22 --runs 1 -- panic");
    assert_eq!(column(&report, "same_exit_status"), json!([true, true, false]));
    assert_eq!(column(&report, "growths"), json!([null, 22, 22]));

    project.write("../input", "piped");
    let input = File::open(project.0.join("../input")).unwrap();
    let csv = stdout_of(
        project.govec("compare --swap --policy all --runs 2 --format csv -- input").stdin(input),
    );
    assert!(csv.starts_with("policy,seconds,peak_rss_bytes,growths,go_copied_bytes,"));
    assert_eq!(csv.matches(",0,true,true,").count(), 1 + govec::policy::Named::all().count());

    let table = project.refusal(
        "compare --swap --runs 1 -- fail",
        "failed with exit status: 3, and said: no such luck",
    );
    assert!(table.replace(' ', "").contains("|22|"), "{table}");
    project.refusal("compare --swap -- idle", "no swapped vector grew");

    project.write("src/main.rs", &project.read("src/main.rs").replace("600", "3"));
    let report = project.json("compare", "--policy 1.22 --runs 1 --allocator always-move");
    assert_eq!(column(&report, "growths"), json!([null, 2 * 3]));
}

#[test]
#[ignore = "it is slow"]
fn a_test_of_one_member_runs_with_its_features() {
    let project = Project::from_folder("members");
    project.refusal(
        "compare",
        "several targets to run; choose one of: --package one --bin one, --package two --bin two",
    );
    project.refusal("compare --package three", "unknown package \"three\"");
    project.refusal("profile --example one", "there is no example target named \"one\"");
    project.refusal("compare --swap --bin two", "the project does not build: two/src/main.rs:1");

    // The command must not wait for the end of its standard input. This pipe is never closed.
    let (reader, _writer) = std::io::pipe().unwrap();
    let mut command = project.govec(
        "compare --swap -p one --test growth --features more --policy java --runs 1 --format json",
    );
    let report: Value = serde_json::from_str(&stdout_of(command.stdin(reader))).unwrap();
    assert_eq!(
        (column(&report, "peak_bytes"), column(&report, "same_output")),
        (json!([null, 10]), json!([true, true]))
    );
}

#[test]
fn a_missing_project_or_program_is_named() {
    let library = Project::new(
        "library",
        &[("Cargo.toml", &package("plain", 2021, "[workspace]")), ("src/lib.rs", "")],
    );
    library.refusal("compare", "no binary target to run; choose one of: --test plain");
    library.refusal("compare --manifest-path src", "there is no Cargo.toml at src/Cargo.toml");
    library.write("Cargo.toml", "[package");
    library.refusal("profile", "cargo cannot read");
    Project(fs::canonicalize("/").unwrap()).refusal("compare", "there is no Cargo.toml in /");
}
