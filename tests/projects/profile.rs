//! `govec profile`, and the same report after a swap by hand.

use govec::profile::{Owner, Source};
use serde_json::Value;

const MAIN: &str = include_str!("folders/profiled/src/main.rs");

use crate::{Project, line_of, package, stdout_of};

#[track_caller]
fn site<'a>(report: &'a Value, mark: &str) -> &'a Value {
    let mut rows = report["sites"].as_array().unwrap().iter();
    rows.find(|row| row["line"] == line_of(MAIN, mark))
        .unwrap_or_else(|| panic!("no row for {mark}: {report:#}"))
}

#[test]
fn each_growth_is_charged_to_its_line_and_the_advice_saves_what_it_says() {
    let project = Project::from_folder("profiled");
    let report = project.json("profile", "--swap --policy 1.22");
    // For elements of 8 bytes, Go's capacities are 1, 2, 4, ... 512, 848, 1280.
    let top = &report["sites"][0];
    assert_eq!(top, site(&report, "inlined"));
    assert!(
        top["file"] == "src/main.rs"
            && top["source"] == "v.push(n); // inlined"
            && top["element_type"] == "u64"
    );
    let keys = [
        "element_size",
        "vectors",
        "growths",
        "go_copied_bytes",
        "median_len",
        "p90_len",
        "max_len",
        "never_used_bytes",
    ];
    let unused: u64 = (900..1000).map(|len| 8 * (1280 - len)).sum();
    assert_eq!(
        keys.map(|key| top[key].as_u64().unwrap()),
        [8, 100, 1200, 800 * (1023 + 848), 949, 989, 999, unused]
    );
    for (mark, growths) in [
        ("early", 7),
        ("late", 4),
        ("collected", 5),
        ("written", 1),
        ("last call", 4),
        ("cloned", 1),
    ] {
        assert_eq!(site(&report, mark)["growths"], growths, "{mark}");
    }
    assert_eq!(report["sites"].as_array().unwrap().len(), 8);
    assert!(site(&report, "varies")["advised_capacity"].is_null());

    let counted = project.json("compare", "--swap --policy 1.22 --runs 1");
    for key in ["growths", "go_copied_bytes"] {
        let sum: u64 =
            report["sites"].as_array().unwrap().iter().map(|row| row[key].as_u64().unwrap()).sum();
        assert!(report[key] == sum && counted["rows"][1][key] == sum, "{key}");
    }
    let text = stdout_of(&mut project.govec("profile --swap --policy 1.22 --top 2"));
    let copying = text.split_once("Go would copy").unwrap().1;
    assert_eq!(copying.matches("src/main.rs:").count(), 2, "{text}");
    assert!(copying.contains("a first capacity of 999"), "{text}");
    assert_eq!(
        stdout_of(&mut project.govec("profile --swap --policy 1.22 --format csv")).lines().count(),
        1 + 8
    );

    let cured = format!("let mut numbers = Vec::with_capacity({});", top["advised_capacity"]);
    project.write("src/main.rs", &MAIN.replace("let mut numbers = Vec::new();", &cured));
    let after = project.json("profile", "--swap --policy 1.22");
    let number = |value: &Value| value.as_i64().unwrap();
    assert_eq!(
        number(&report["go_copied_bytes"]) - number(&after["go_copied_bytes"]),
        number(&top["saved_bytes"])
    );
    assert_eq!(number(&top["added_bytes"]), 800 * (999 - 1280));
}

#[test]
#[ignore = "it is slow"]
fn a_swap_by_hand_needs_only_the_feature_and_the_variable() {
    // In this program, thousands of different call stacks lead to the line marked `leaf`. The
    // vector on the line marked `all` is never dropped, because the program exits first.
    let project = Project::from_folder("by_hand").using_this_checkout();
    let main = &project.read("src/main.rs");
    let run = project
        .cargo("run -q")
        .env("GOVEC_PROFILE", "1")
        .env("GOVEC_STATS", "../counters")
        .output()
        .unwrap();
    let text = String::from_utf8(run.stderr).unwrap();
    let row = |mark| {
        let place = format!("{}/src/main.rs:{}  ", project.0.display(), line_of(main, mark));
        text.split_once("Go would copy")
            .and_then(|(_, copying)| copying.split_once(&place))
            .expect(&text)
            .1
            .lines()
            .nth(1)
            .unwrap()
    };
    assert!(
        row("leaf").contains("8192 vectors") && row("leaf").contains("in 16384 growths"),
        "{text}"
    );
    assert!(row("all").contains("1 of unknown length"), "{text}");
    assert!(text.contains("Only GoVec is seen") && !text.contains("swapped"), "{text}");
    assert!(project.read("../counters").starts_with("growths"));
    assert!(project.cargo("run -q").output().unwrap().stderr.is_empty());
}

#[test]
#[ignore = "it is slow"]
fn the_manuals_macro_is_charged_where_it_is_used() {
    let recipe = include_str!("../../docs/swapping.md").split("```rust,standalone_crate\n").nth(1);
    let recipe = recipe.unwrap().split("\nmod job").next().unwrap();
    let main = format!(
        "{recipe}\nfn main() {{\n let _zeros = vec![0u64; 512]; // repeated\n let _few = vec![1u8, 2]; // listed\n}}"
    );
    let project = Project::using("recipe", "profile', 'append-heap", &main);
    stdout_of(project.cargo("run -q").env("GOVEC_PROFILE", "../sites.csv"));
    let sites = project.read("../sites.csv");
    for mark in ["repeated", "listed"] {
        assert!(sites.contains(&format!("src/main.rs,{},1,", line_of(&main, mark))), "{sites}");
    }
}

#[test]
fn std_is_known_in_a_distributions_folder_too() {
    let owner = |path: &str| Source::guess(path.as_ref()).unwrap().owner;
    assert!(owner("/usr/src/rustc-1.98.1/library/core/src/panic.rs") == Owner::Std);
    assert!(owner("/home/me/rustc-tools/library/core/src/panic.rs") == Owner::User);
}

#[test]
#[ignore = "it is slow"]
fn growth_in_a_named_dependency_is_charged_to_its_line() {
    let main = "fn main() { assert_eq!(regex_lite::Regex::new(&\"a|\".repeat(99)).unwrap().find_iter(\"a\").count(), 1) }";
    let manifest = package("user", 2021, "[dependencies]\nregex-lite = '0.1'\n[workspace]");
    let project =
        Project::new("profiled dependency", &[("Cargo.toml", &manifest), ("src/main.rs", main)]);
    let report = project.json("profile", "--swap --dependency regex-lite");
    let top = &report["sites"][0];
    // The report must name the published crate's file, and not its swapped copy.
    let file = top["file"].as_str().unwrap();
    assert!(file.contains("regex-lite-0.1") && !file.contains(".govec"), "{top}");
    let source = std::fs::read_to_string(file).unwrap();
    let line = source.lines().nth(top["line"].as_u64().unwrap() as usize - 1).unwrap();
    assert!(top["source"] == line.trim() && top["go_copied_bytes"] != 0, "{top}");
}
