//! The recommendation of `compare`, and its edits. With one timed run, none rests on a time.

use serde_json::{Value, json};

use crate::{Project, column, line_of, stdout_of};

fn row<'a>(report: &'a Value, policy: &str) -> &'a Value {
    report["rows"].as_array().unwrap().iter().find(|row| row["policy"] == policy).unwrap()
}

fn number(value: &Value) -> i64 {
    value.as_i64().unwrap()
}

fn edit(project: &Project, old: &str, new: &str) {
    let text = project.read("src/main.rs");
    assert!(text.contains(old));
    project.write("src/main.rs", &text.replace(old, new));
}

#[test]
#[ignore = "it is slow"]
fn a_search_ends_in_edits_that_give_what_they_promised() {
    let project = Project::from_folder("decided");
    let line = |mark: &str| json!(line_of(&project.read("src/main.rs"), mark));
    let compare = |rest: &str| project.json("compare", &format!("--whole-program --runs 1 {rest}"));

    let report = compare("--search --instructions --chart ../chart.svg -- short");
    assert_eq!(report["recommended"], "rust-from-16", "{report}");
    let rows = report["rows"].as_array().unwrap();
    let count = |key: &str| rows.iter().filter(|row| !row[key].is_null()).count();
    assert!(count("heap_calls") == 30 && (3..=5).contains(&count("seconds")), "{report}");
    assert_eq!(count("same_output"), count("seconds"));
    let chart = project.read("../chart.svg");
    assert!(rows.iter().all(|row| chart.contains(row["policy"].as_str().unwrap())));
    // For 12 elements std gives a `Vec<u32>` 4, 8 and 16, and a `String` 8 and 16.
    let differences = report["differences"].as_array().unwrap();
    let keys = ["line", "rust_calls", "calls"];
    assert_eq!(
        json!(Vec::from_iter(differences[..2].iter().map(|one| keys.map(|key| &one[key])))),
        json!([[line("row"), 15_000, 5000], [line("word"), 10_000, 5000]])
    );
    let advice = |difference: &Value| difference["edit"].as_str().unwrap().to_owned();
    assert!(advice(&differences[0]).contains("`Vec::with_capacity(16)`"), "{report}");
    assert!(advice(&differences[1]).contains("`String::with_capacity(16)`"), "{report}");
    let calls = |report: &Value, policy| number(&row(report, policy)["heap_calls"]);
    let saved = differences.iter().map(|one| number(&one["rust_calls"]) - number(&one["calls"]));
    assert_eq!(saved.sum::<i64>(), calls(&report, "rust") - calls(&report, "rust-from-16"));

    edit(&project, "row = Vec::new()", "row = Vec::with_capacity(16)");
    edit(&project, "word = String::new()", "word = String::with_capacity(16)");
    let edited = compare("--policy rust,rust-from-16 --instructions -- short");
    assert_eq!(calls(&edited, "rust"), calls(&report, "rust-from-16"));
    let instructions = |report, policy| number(&row(report, policy)["instructions"]);
    assert!(instructions(&edited, "original") <= instructions(&report, "rust-from-16"));
    assert_eq!([&edited["recommended"], &edited["differences"]], [&json!("rust"), &json!([])]);

    // Pasted as they stand, the edits give just the calls and the peak of the rule.
    let report = compare("--policy rust,rust-from-16 --instructions -- sparse");
    for (vector, call) in [("errors", "push("), ("members", "push("), ("name", "push_str(")] {
        let differences = report["differences"].as_array().unwrap();
        let found = differences.iter().find(|one| one["line"] == line(vector));
        let advice = advice(found.unwrap_or_else(|| panic!("{report}")));
        let code = advice.split('`').nth(1).unwrap().replace("v.", &format!("{vector}."));
        let call = format!("{vector}.{call}");
        edit(&project, &call, &format!("{} {call}", code.replace("+ n", "+ 1")));
    }
    let edited = compare("--policy rust -- sparse");
    for key in ["heap_calls", "heap_peak_bytes"] {
        assert_eq!(row(&edited, "rust")[key], row(&report, "rust-from-16")[key]);
    }

    // Nobody asks for `rust` here, and the two releases differ only for pointers.
    let report = compare("--policy 1.22,1.18 -- long");
    assert_eq!(column(&report, "policy"), json!(["original", "1.22", "1.18"]));
    assert_eq!(report["recommended"], "1.22", "{report}");
    let keys = ["line", "container", "edit"];
    assert_eq!(
        json!([0, 1, 2].map(|index| keys.map(|key| &report["differences"][index][key]))),
        json!([
            [line("bucket"), "Vec", "Make it a `GoVec<u64, Go1_22>`."],
            [line("text"), "String", null],
            [line("brief"), "Vec", null],
        ])
    );
    let text = stdout_of(
        &mut project.govec("compare --whole-program --runs 1 --policy 1.22,1.18 -- long"),
    );
    assert!(text.contains("\nUse 1.22. Against rust, it lowers the heap's peak by"), "{text}");
    assert!(text.contains("The gain is the same with 1.18."), "{text}");
    assert!(text.contains("A String has no policy") && !text.contains("brief"), "{text}");

    // As `GoVec`s, these would each need a second block.
    let report = compare("--policy 1.25x -- collected");
    let [large, one] = [0, 1].map(|index| &report["differences"][index]);
    assert_eq!(json!(keys.map(|key| &large[key])), json!([line("large"), "Vec", null]), "{report}");
    assert!(one["line"] == line("one") && advice(one).contains("reserve_exact(1)"), "{report}");

    let before = project.json("profile", "--whole-program -- long");
    project.write("../before.json", &before.to_string());
    let dependency = format!("govec.path = {:?}\n", env!("CARGO_MANIFEST_DIR"));
    project.write("Cargo.toml", &(project.read("Cargo.toml") + &dependency));
    edit(
        &project,
        "use std::hint::black_box;",
        "use {govec::{GoVec, policy::*}, std::hint::black_box};",
    );
    edit(&project, "vec![Vec::new(); 100]", "vec![GoVec::<u64, Go1_22>::new(); 100]");
    // Go gives 10,000 words a capacity of 12,288, and std 16,384. More calls make the status 3.
    let checked = "profile --format json --baseline ../before.json -- long";
    let after: Value =
        serde_json::from_slice(&project.govec(checked).output().unwrap().stdout).unwrap();
    let saved = number(&before["heap_peak_bytes"]) - number(&after["heap_peak_bytes"]);
    assert!(saved == 100 * 8 * (16_384 - 12_288) && after["changes"].is_array(), "{after}");
    assert_eq!(
        row(&compare("--policy rust -- long"), "rust")["heap_peak_bytes"],
        after["heap_peak_bytes"]
    );

    let text =
        stdout_of(&mut project.govec("compare --whole-program --runs 1 --policy rust -- long"));
    assert!(text.contains("heap peak") && !text.contains("vectors' peak"), "{text}");

    // The first count under Java's rule is half of rust's, by the program's own doing.
    let report = compare("--policy rust,java -- unsteady");
    let peak = |policy| number(&row(&report, policy)["heap_peak_bytes"]);
    assert!(peak("java") < peak("rust") * 2 / 3 && report["recommended"] == "rust", "{report}");
}
