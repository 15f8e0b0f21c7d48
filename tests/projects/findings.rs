//! Each finding of `govec profile` names the line with the fault, and the fix that it advises saves
//! what it promises. The true savings are measured by a counting allocator, with the program on
//! std's own `Vec`.

use serde_json::{Value, json};

use crate::{Project, SWAP, line_of, stdout_of};

pub const IN_VEC: [(&str, &str); 15] = [
    ("rows", "reserve"),
    ("bordered", "reserve"),
    ("threads", "reserve"),
    ("guessed", "reserve"),
    ("chunks", "amortize"),
    ("roomy", "over-reserved"),
    ("retained", "shrink"),
    ("drained", "shrink"),
    ("scratch", "reuse"),
    ("scattered", "reuse"),
    ("keys", "reuse"),
    ("pairs", "inline"),
    ("batched", "inline"),
    ("served", "queue"),
    ("consumed", "queue"),
];

/// The cases that must get no finding. Each has no fault, or too little evidence of one, or a fix
/// that would only move the peak elsewhere.
const WITHOUT_FINDING: [&str; 16] = [
    "ragged",
    "spiked",
    "one-large",
    "head-start",
    "exact",
    "reused",
    "shrunk",
    "emptied",
    "mapped",
    "doubled",
    "grouped",
    "regrown",
    "filled-later",
    "compacted",
    "forgotten",
    "other-phase",
];

/// The bytes that each case of the kind `queue` shifts. Each of its edits moves all the elements
/// that are left.
const SHIFTED_BYTES: [(&str, u64); 3] = [
    ("served", 8 * 9999 * 10_000 / 2),
    ("consumed", 100 * 1999 * 2000 / 2),
    ("trimmed", 2 * 14_999 * 15_000 / 2),
];

/// Asserts that the fixed form of the case saves what the finding says, and adds no more allocator
/// calls than the finding says.
fn assert_promise_is_kept(project: &Project, case: &str, finding: &Value) {
    // The program allocates its arguments too, so the names of the two forms have the same length.
    let [before, after] = ["as-is", "cured"].map(|form| {
        let printed = stdout_of(
            &mut project.cargo(&format!("run -q --release --features meter -- {case} {form}")),
        );
        Vec::from_iter(printed.split(' ').map(|number| number.parse::<f64>().unwrap()))
    });
    // In the case `threads`, the vectors are not always alive together. So its peak varies, and
    // only its calls are checked.
    let keys =
        ["saved_calls", "saved_peak_bytes"].into_iter().take(if case == "threads" { 1 } else { 2 });
    for (index, key) in keys.enumerate() {
        let (promised, saved) = (finding[key].as_f64().unwrap(), before[index] - after[index]);
        assert!(
            promised == 0.0 || (saved - promised).abs() <= 0.1 * promised,
            "{case}: {key} is {saved}: {finding:#}"
        );
    }
    assert!(
        after[0] - before[0] <= finding["added_calls"].as_f64().unwrap(),
        "{case}: {finding:#}"
    );
    let shifted =
        SHIFTED_BYTES.iter().find(|(name, _)| *name == case).map_or(0, |(_, bytes)| *bytes);
    assert_eq!(finding["saved_shifted_bytes"], shifted, "{case}");
}

pub fn assert_found(project: &Project, builder: &str, faults: &[(&str, &str)]) {
    let findings = |case: &str| {
        project.json("profile", &format!("{builder}--policy rust -- {case}"))["findings"].clone()
    };
    for &(case, kind) in faults {
        let all = findings(case);
        let (first, line) = (&all[0], line_of(&project.read("src/main.rs"), case));
        assert_eq!(
            [&first["kind"], &first["file"], &first["line"]],
            [&json!(kind), &json!("src/main.rs"), &json!(line)],
            "{case}: {all:#}"
        );
        assert_promise_is_kept(project, case, first);
    }
    for case in WITHOUT_FINDING {
        assert_eq!(findings(case), Value::Array(Vec::new()), "{case}");
    }
}

#[test]
#[ignore = "it is slow"]
fn each_kind_is_found_at_its_line_and_its_promise_is_kept() {
    let project = Project::from_folder("faults");
    assert_found(&project, SWAP, &IN_VEC);

    let text =
        stdout_of(&mut project.govec("profile --swap --policy 1.22 --chart ../chart.svg -- pairs"));
    let parts = [
        "Under the policy 1.22",
        "Only the watched vectors are in this report",
        "s of CPU time",
        "Most allocator calls",
        "Most of the peak",
        "Most allocated bytes",
        "1. inline at src/main.rs:",
        "at most 390.6 KiB of the peak",
        "Go would copy",
    ];
    assert!(parts.map(|part| text.find(part).expect(&text)).is_sorted(), "{text}");
    // Java's rule turns `reserve(1)` into ten slots. The line did not ask for them, so it must not
    // be reported as over-reserving.
    let findings = &project.json("profile", "--swap --policy java -- reserved-one")["findings"];
    assert!(!findings.to_string().contains("over-reserved"), "{findings:#}");
    let chart = project.read("../chart.svg");
    assert!(chart.contains("live length") && chart.contains("false =&gt; Err(vec!"), "{chart}");
    for (case, words) in [
        ("exact", "No findings"),
        ("guessed", "Reserve 1 more here. That fits only this input"),
        ("threads", "Reserve 1 more here. That was enough for every vector"),
        ("keys", "borrow the original"),
        ("scattered", "no thread has two of them alive at once"),
        ("forgotten", "The greatest length is unknown for 5000 vectors"),
    ] {
        let text = stdout_of(&mut project.govec(&format!("profile --swap -- {case}")));
        assert!(text.contains(words) && !text.contains("Go would"), "{text}");
    }
}

#[test]
#[ignore = "it is slow"]
fn a_shift_that_is_inlined_into_main_has_its_line() {
    let main = "fn main() {\nlet mut jobs = vec![1u64; 20_000];\nwhile !jobs.is_empty() { std::hint::black_box(jobs.remove(0)); }\n}";
    let project = Project::program("inlined-shift", main);
    let finding = &project.json("profile", "--swap")["findings"][0];
    assert!(finding["kind"] == "queue" && finding["line"] == 3, "{finding}");
    // Only the first block is allocated, so Go would copy nothing, and no list follows.
    let text = stdout_of(&mut project.govec("profile --swap --policy 1.22"));
    assert!(text.contains("Go would copy 0 B in 1 growth.\n"), "{text}");
}

#[test]
#[ignore = "it builds std"]
fn correct_programs_get_no_finding_and_a_text_of_70_lines() {
    let project = Project::from_folder("correct");
    let cases = stdout_of(&mut project.cargo("run -q"));
    assert!(cases.lines().count() > 30);
    for case in cases.lines() {
        let text = stdout_of(&mut project.govec(&format!("profile --whole-program -- {case}")));
        assert!(text.contains("No findings") && text.lines().count() <= 70, "{case}: {text}");
    }
}

#[test]
#[ignore = "it builds std"]
fn a_fault_that_a_real_project_has_fixed_is_on_the_first_line_of_a_list() {
    let project = Project::from_folder("fixed_upstream");
    for (case, figure, kind) in [
        ("prepended", "shifted_bytes", Some("queue")),
        ("merged", "shifted_bytes", None),
        ("compared", "calls", Some("reuse")),
        ("sort-key", "calls", Some("reuse")),
        ("rebuilt-map", "calls", None),
        ("wide-variant", "peak_bytes", None),
        ("always-copied", "calls", Some("reuse")),
        ("buffered-twice", "peak_bytes", None),
        ("eager-sets", "peak_bytes", None),
        ("by-way-of-vec", "peak_bytes", None),
    ] {
        let report = project.json("profile", &format!("--whole-program -- {case} as-is"));
        let line = line_of(&project.read("src/main.rs"), case);
        let is_here = |row: &&Value| row["line"] == line;
        let lines = report["lines"].as_array().unwrap();
        let most = lines.iter().map(|row| row[figure].as_u64()).max().flatten();
        assert_eq!(lines.iter().find(is_here).and_then(|row| row[figure].as_u64()), most, "{case}");
        let finding = report["findings"].as_array().unwrap().iter().find(is_here);
        assert_eq!(finding.and_then(|finding| finding["kind"].as_str()), kind, "{case}");
    }
}
