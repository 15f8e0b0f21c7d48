//! Code that would compile after a swap and do something else. It stays on std's `Vec`, and is reported.

use serde_json::{Value, json};

use crate::{Project, column, stdout_of};

/// Swaps the project, and returns the report. Asserts that the copy prints what the original does,
/// and that exactly the lines marked `stays` are kept on std's `Vec`. Each program also prints the
/// capacity of another vector on standard error, which shows that this vector grows as in Go.
fn assert_unchanged(project: &Project) -> Value {
    let (expected, main) = (stdout_of(&mut project.cargo("run -q")), project.read("src/main.rs"));
    let report = project.json("swap", "--out ../copy");
    let mut command = project.copy().cargo("run -q");
    let run = command
        .env("CARGO_TARGET_DIR", project.0.join("target"))
        .env("RUSTFLAGS", "-Awarnings")
        .output()
        .unwrap();
    assert_eq!(
        [&run.stdout, &run.stderr].map(|bytes| String::from_utf8_lossy(bytes)),
        [&*expected, "848"],
        "{report:#}"
    );

    let kept =
        report["kept"].as_array().unwrap().iter().filter(|kept| kept["file"] == "src/main.rs");
    let marked = main.lines().zip(1..).filter(|(text, _)| text.ends_with("// stays"));
    assert_eq!(
        Vec::from_iter(kept.map(|kept| &kept["line"])),
        Vec::from_iter(marked.map(|(_, line)| line)),
        "{report:#}"
    );
    report
}

#[test]
#[ignore = "it is slow"]
fn a_trait_for_slices_and_a_macro_that_reads_a_type_see_what_they_saw() {
    let report = assert_unchanged(&Project::from_folder("fall_through"));
    for reason in [
        "`derive(Plain)` may read",
        "`kind` could be another crate's method for slices",
        "`shape!` may read",
    ] {
        assert!(report["kept"].to_string().contains(reason), "{reason}: {report:#}");
    }
}

#[test]
#[ignore = "it is slow"]
fn a_type_that_is_looked_up_or_printed_stays_what_it_was() {
    let report = assert_unchanged(&Project::from_folder("looked_up"));
    assert_eq!(report["changed_meaning"], json!([]));
    for reason in ["looked up at run time", "`show!` may print"] {
        assert!(report["kept"].to_string().contains(reason), "{reason}: {report:#}");
    }
}

#[test]
#[ignore = "it is slow"]
fn a_call_reaches_its_trait_even_if_that_is_generated_or_a_slice_has_the_name() {
    let report = assert_unchanged(&Project::from_folder("generated_traits"));
    let reason = "would not reach generated_traits::by_script::by_script";
    assert!(report["kept"].to_string().contains(reason), "{report:#}");
}

#[test]
#[ignore = "it is slow"]
fn unsafe_code_gets_only_vectors_that_grew_by_stds_rule() {
    assert_unchanged(&Project::from_folder("spare_capacity"));
}

#[test]
#[ignore = "it is slow"]
fn bytes_zeroize_and_clap_behave_as_before() {
    assert_unchanged(&Project::from_folder("published_traits"));
}

#[test]
#[ignore = "it is slow"]
fn a_zeroize_that_is_too_old_for_the_feature_still_wipes() {
    let main = "use zeroize::Zeroize;\nfn wiped() -> usize {\n let mut key = vec![7u8]; // stays\n key.zeroize();\n key.len()\n}\n\
        fn main() { let mut v = vec![0u64; 512]; v.push(1); print!(\"{}\", wiped()); eprint!(\"{}\", v.capacity()) }";
    let manifest = crate::package("old", 2021, "[dependencies]\nzeroize = '=1.3.0'\n[workspace]");
    assert_unchanged(&Project::new(
        "old zeroize",
        &[("Cargo.toml", &manifest), ("src/main.rs", main)],
    ));
}

#[test]
#[ignore = "it is slow"]
fn compare_tells_a_change_by_the_swap_from_one_by_a_policy() {
    let main = r#"
fn main() {
    let _numbers = vec![1u8];
    // A program can tell that it is the copy by where its executable lies.
    let name = if std::env::current_exe().unwrap().iter().any(|part| part == "mirror") { "copy" } else { "original" };
    match &*std::env::args().nth(1).unwrap() {
        "prints" => print!("{name}"),
        _ => assert!(name == "original"),
    }
}"#;
    let project = Project::program("unfaithful", main);
    for (mode, key) in [("prints", "same_output"), ("panics", "same_exit_status")] {
        let arguments = format!("compare --swap --policy 1.22 --runs 1 --format json -- {mode}");
        let printed =
            project.refusal(&arguments, "the swap changed what the program does, not a policy");
        let report: Value = serde_json::from_str(&printed).unwrap();
        assert_eq!(column(&report, key), json!([true, false]));
        assert!(!report["notes"].to_string().contains("1.22 changes"), "{report}");
    }
}
