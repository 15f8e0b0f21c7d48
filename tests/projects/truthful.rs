//! A report is of the program that ships, and says nothing that the run did not show.

use std::fs;

use serde_json::{Value, json};

use crate::{Project, SWAP, line_of, stdout_of};

const MAIN: &str = include_str!("folders/misleading/src/main.rs");
const WHOLE: &str = "--whole-program ";

/// The row of the list that is for the line with this mark.
#[track_caller]
fn row<'a>(report: &'a Value, list: &str, mark: &str) -> &'a Value {
    let mut rows = report[list].as_array().unwrap().iter();
    let found = rows.find(|row| row["file"] == "src/main.rs" && row["line"] == line_of(MAIN, mark));
    found.unwrap_or_else(|| panic!("no row for {mark}: {report:#}"))
}

#[track_caller]
fn assert_twins_have_their_lines(project: &Project, builder: &str) {
    let report = project.json("profile", &format!("{builder}-- twins"));
    let calls = ["first twin", "second twin"].map(|mark| &row(&report, "lines", mark)["calls"]);
    assert_eq!(calls, [30, 70]);
}

#[test]
#[ignore = "it builds std"]
fn the_optimiser_removes_blocks_and_no_lines_on_any_toolchain() {
    let project = Project::from_folder("misleading");
    let llvm_options = stdout_of(&mut project.command("rustc", "-Cllvm-args=--help-list-hidden"));
    let keeps_level = llvm_options.contains(" --opt-disable=");
    let build = if keeps_level { "a watched release build." } else { "build at opt-level 1." };
    // With LTO, the release build too keeps some of these blocks.
    for (profile, most_calls) in [("", 5020), ("[profile.release]\nlto = true", 15_020)] {
        project.write(".cargo/config.toml", profile);
        let report = project.json("profile", "--whole-program -- removed");
        let text = stdout_of(&mut project.govec("profile --whole-program -- removed"));
        assert!(text.lines().next().unwrap().ends_with(build), "{text}");
        assert_eq!(row(&report, "lines", "removed")["calls"], 5000);
        if keeps_level {
            assert!(report["heap_calls"].as_u64() < Some(most_calls), "{text}");
            // The box is no vector.
            assert!(report["calls"].as_u64() < Some(most_calls - 5000), "{text}");
            assert_twins_have_their_lines(&project, WHOLE);
        }
    }
    // 20 elements, for which std doubles from 4 to 32.
    assert_eq!(
        row(&project.json("profile", "--whole-program -- tail"), "lines", "tail")["calls"],
        4
    );
}

#[test]
#[ignore = "it builds std"]
fn lines_outlast_a_move_and_a_stripping_linker_option() {
    let project = Project::from_folder("misleading");
    project.write(".cargo/config.toml", "build.rustflags = ['-C', 'link-arg=-s']");
    let swapped_line = |project: &Project| {
        let report = project.json("profile", &format!("{SWAP}-- tail"));
        row(&report, "lines", "tail")["source"].clone()
    };
    assert_twins_have_their_lines(&project, WHOLE);
    let before = swapped_line(&project);
    let moved = Project(project.0.with_file_name("moved"));
    fs::rename(&project.0, &moved.0).unwrap();
    assert_twins_have_their_lines(&moved, WHOLE);
    assert_eq!([before, swapped_line(&moved)], ["marks.push(left); // tail"; 2]);

    // No option of ours can stop this linker.
    moved.write_script("../linker", r#"exec cc "$@" -s"#);
    moved.write(".cargo/config.toml", "target.'cfg(all())'.linker = '../linker'");
    moved.refusal("profile --whole-program -- twins", "has no debug information");
}

#[test]
#[ignore = "it builds std"]
fn a_cache_may_be_moved_and_is_mended_if_damaged() {
    let project = Project::from_folder("misleading");
    assert_twins_have_their_lines(&project, WHOLE);
    let home = std::env::home_dir().unwrap().join(".cache");
    let cache = std::env::var_os("XDG_CACHE_HOME").map_or(home, Into::into).join("govec");
    // Links are quicker to make than copies. Only the runtime, which gets damaged, is copied.
    let moved = project.0.with_file_name("cache").join("govec");
    fs::create_dir_all(&moved).unwrap();
    let mut runtimes = Vec::new();
    for folder in fs::read_dir(cache).unwrap().map(|entry| entry.unwrap().path()) {
        let copy = moved.join(folder.file_name().unwrap());
        if folder.join("built").exists() {
            stdout_of(project.command("cp", "-r").args([&folder, &copy]));
            runtimes.push(copy.join("built/libgovec.so"));
        } else {
            std::os::unix::fs::symlink(folder, copy).unwrap();
        }
    }
    runtimes.iter().for_each(|runtime| fs::write(runtime, "\x7fELF").unwrap());
    let mut command = project.govec("profile --whole-program --format json -- twins");
    let output = command.env("XDG_CACHE_HOME", moved.parent().unwrap()).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).expect(&said);
    assert!(
        said.contains("is damaged, and is built again") && !said.contains("Building a"),
        "{said}"
    );
    let twin = row(&report, "lines", "first twin");
    assert!(twin["inside"].as_str().unwrap().starts_with("library/alloc/src/"), "{twin}");
}

#[test]
#[ignore = "it builds std"]
fn what_was_not_seen_gets_no_figure_and_no_cure() {
    let project = Project::from_folder("misleading");
    let profile = |case: &str| project.json("profile", &format!("{WHOLE}-- {case}"));
    let text = |case: &str| stdout_of(&mut project.govec(&format!("profile {WHOLE}-- {case}")));
    for case in ["tree", "keys", "emptied", "as-large-before", "one-huge", "too-wide"] {
        assert_eq!(profile(case)["findings"], json!([]), "{case}");
    }
    let (report, emptying) =
        (profile("emptied"), format!("src/main.rs:{}", line_of(MAIN, "emptying")));
    assert_eq!(row(&report, "lines", "emptied")["emptied_at"], emptying);
    assert_eq!(row(&report, "sites", "emptied")["vectors_emptied"], 20_000);
    assert!(
        text("emptied").contains(&format!("20000 blocks given up by shrinking, as at {emptying}"))
    );

    let sites = profile("variables")["sites"].to_string();
    assert!(
        sites.contains("OsString") && !sites.contains("addr2line") && !sites.contains("gimli"),
        "{sites}"
    );

    let text = text("appended");
    let first_row = text.split_once("Most allocated bytes:\n").expect(&text).1.lines().next();
    assert!(first_row.unwrap().ends_with("// appended"), "{text}");

    // The vector has doubled to 2^21 elements of 8 bytes, and was last seen with 2^20.
    let exits =
        &project.json("compare", "--whole-program --policy rust --runs 1 -- exits")["rows"][1];
    let [least, most] =
        ["min", "max"].map(|end| exits[format!("never_used_bytes_{end}")].as_u64().unwrap());
    let truth = (8 << 20) - 8;
    assert!(
        exits["never_used_bytes"].is_null() && (least..=most).contains(&truth) && most < 9 << 20,
        "{exits}"
    );
}

#[test]
#[ignore = "it builds std"]
fn a_govecs_blocks_are_charged_to_the_users_line() {
    let main = "fn main() {\nlet mut numbers = govec::Vec::new();\n(0..1000u64).for_each(|number| numbers.push(number));\nstd::hint::black_box(numbers);\n}";
    let project = Project::using("own_govec", "std", main);
    let lines = &project.json("profile", "--whole-program")["lines"];
    // Go's capacities are 1, 2, 4, ... 512, 848, 1280.
    assert_eq!(
        json!([lines[0]["file"], lines[0]["line"], lines[0]["calls"]]),
        json!(["src/main.rs", 3, 12])
    );
}

#[test]
#[ignore = "it builds std"]
fn a_vector_on_another_allocator_makes_no_box_a_vector() {
    let main = "#![feature(allocator_api)]
    fn main() {
        for _ in 0..1000 {
            std::hint::black_box(Vec::<u64, _>::with_capacity_in(4, std::alloc::System));
            std::hint::black_box(Box::new([0u64; 4]));
        }
    }";
    let project = Project::program("other_allocator", main);
    let mut command = project.govec("profile --whole-program --format json");
    let report: Value =
        serde_json::from_str(&stdout_of(command.env("RUSTC_BOOTSTRAP", "other_allocator")))
            .unwrap();
    assert!(
        report["heap_calls"].as_u64() >= Some(1000) && report["calls"].as_u64() < Some(10),
        "{report}"
    );
}
