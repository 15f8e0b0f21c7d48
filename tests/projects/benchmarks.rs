//! `compare` and `profile` on a project's own benchmarks. No test here depends on how long a run takes.

use serde_json::{Value, json};

use crate::{Project, column, line_of, stdout_of};

/// The quickest builds and the fewest runs.
const BRIEFLY: &str = "--profile dev --policy rust --runs 1";

/// Checks the three benchmarks that every version of criterion runs, under std's rule.
#[track_caller]
fn assert_figures_of_one_iteration(report: &Value) {
    let ids = ["pushes", "pushes", "prepared", "prepared", "reused", "reused"];
    assert_eq!(column(report, "benchmark"), json!(ids));
    // std doubles from 4 to 1024 for the 1000 pushes, and from 4096 to 8192 for the one push.
    assert_eq!(column(report, "growths"), json!([null, 9, null, 1, null, 0]));
    let bytes = |slots: [u64; 2]| json!([null, 8 * slots[0], null, 8 * slots[1], null, 0]);
    assert_eq!(column(report, "go_copied_bytes"), bytes([1020, 4096]));
    assert_eq!(column(report, "peak_bytes"), bytes([1024, 8192]));
    assert_eq!(column(report, "never_used_bytes"), bytes([24, 4095]));
    for row in report["rows"].as_array().unwrap() {
        assert!(row["seconds"].as_f64() > Some(0.0), "{row}");
        assert_eq!([&row["cpu_seconds"], &row["peak_rss_bytes"]], [&Value::Null; 2]);
    }
}

fn has_note(report: &Value, start: &str) -> bool {
    report["notes"].as_array().unwrap().iter().any(|note| note.as_str().unwrap().starts_with(start))
}

#[test]
#[ignore = "it is slow"]
fn every_criterion_gives_the_figures_of_one_iteration_and_keeps_its_baselines() {
    let project = Project::from_folder("benchmarked");
    project.write("target/criterion/pushes/base/estimates.json", "the user's");
    for version in 3..=8 {
        // These arguments would make criterion itself take samples and overwrite the baseline.
        let arguments = "--bench --save-baseline base ^[pr]";
        let flags = format!("--swap --all-features {BRIEFLY} --bench v{version} -- {arguments}");
        let report = project.json("compare", &flags);
        assert_figures_of_one_iteration(&report);
        assert!(has_note(&report, "Of criterion's arguments, only"), "{report}");
    }
    let kept = Project(project.0.join("target/criterion")).files();
    assert_eq!(Vec::from_iter(kept.into_values()), [b"the user's"]);
}

#[test]
#[ignore = "it is slow"]
fn a_benchmark_is_measured_without_its_harness_in_the_whole_program() {
    let project = Project::from_folder("benchmarked");
    let flags = format!("--whole-program --features criterion8 {BRIEFLY} --bench v8");
    let report = project.json("compare", &format!("{flags} --instructions -- ^[pr]"));
    assert_figures_of_one_iteration(&report);
    // The set-up of `prepared` has four times the pushes of `pushes`, and `reused` a tenth of them.
    let instructions = |row: usize| report["rows"][row]["instructions"].as_f64().unwrap();
    assert!(instructions(2) < instructions(0) / 2.0, "{report}");
    assert!((9.0..11.0).contains(&(instructions(0) / instructions(4))), "{report}");

    let built = project.built();
    let report = project.json("compare", &format!("{flags} -- odd/(async|custom)"));
    assert_eq!(project.built(), built, "something was rebuilt");
    let ids = ["odd/async", "odd/custom", "odd/async #2"].map(|id| [id; 2]).concat();
    assert_eq!(column(&report, "benchmark"), json!(ids));
    assert_eq!(column(&report, "growths"), json!([null, 2, null, 2, null, 3]));
    assert!((report["rows"][2]["seconds"].as_f64().unwrap() - 3.0).abs() < 1e-9, "{report}");
    assert!(has_note(&report, "odd/custom: This benchmark times itself"), "{report}");

    let call = format!("compare {flags} --chart ../chart.svg -- fails|pushes");
    let failed = project.govec(&call).env("FAIL", "1").output().unwrap();
    let [text, errors] = [failed.stdout, failed.stderr].map(|all| String::from_utf8(all).unwrap());
    assert_eq!(failed.status.code(), Some(1));
    assert!(
        errors.contains("in the benchmark odd/fails") && errors.contains("as asked"),
        "{errors}"
    );
    assert!(text.contains("\npushes\n\n| policy") && text.contains("The original fails"), "{text}");
    assert!(project.read("../chart.svg").contains("\npushes\n"));
    project.refusal(&format!("compare {flags} -- pulls"), "matches no benchmark");
    project.refusal(&format!("compare {flags} -- --list"), "--list runs no benchmark");

    let flags = "--whole-program --features criterion8 --profile dev --bench v8 --";
    project.refusal(&format!("profile {flags} pulls"), "matches no benchmark");
    let lines = project.json("profile", &format!("{flags} pushes"))["lines"].take();
    let places = lines.as_array().unwrap().iter().map(|line| (&line["file"], &line["line"]));
    let grows = line_of(&project.read("src/lib.rs"), "grows");
    assert_eq!(json!(Vec::from_iter(places)), json!([["", 0], ["src/lib.rs", grows]]));
}

#[test]
#[ignore = "it is slow"]
fn another_harness_gets_the_figures_of_its_whole_run_and_no_winner() {
    let project = Project::from_folder("benchmarked");
    let flags = "--swap --profile dev --policy rust,1.22 --bench by_hand";
    let report = project.json("compare", flags);
    assert_eq!(column(&report, "growths"), json!([null, 9, 12]));
    assert_eq!(
        [column(&report, "verdict"), column(&report, "benchmark")],
        [(); 2].map(|()| json!([null, null, null]))
    );
    assert_eq!(report.get("recommended"), Some(&Value::Null));
    let text = stdout_of(&mut project.govec(&format!("compare {flags}")));
    assert!(text.contains("those of its whole run") && !text.contains("std's rule"), "{text}");
}
