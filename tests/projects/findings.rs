//! Each finding names the line with the fault, and its cure saves what it promised. The true savings
//! come from a counting allocator under std's own `Vec`.

use serde_json::{Value, json};

use crate::{Project, SWAP, line_of, stdout_of};

pub const IN_VEC: [(&str, &str); 10] = [
    ("rows", "reserve"),
    ("threads", "reserve"),
    ("guessed", "reserve"),
    ("chunks", "amortize"),
    ("roomy", "over-reserved"),
    ("retained", "shrink"),
    ("drained", "shrink"),
    ("scratch", "reuse"),
    ("pairs", "inline"),
    ("batched", "inline"),
];
const FAULTLESS: [&str; 7] =
    ["one-large", "head-start", "exact", "reused", "shrunk", "emptied", "mapped"];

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
        // Arguments cost calls and bytes too, so the two are equally long.
        let [before, after] = ["as-is", "cured"].map(|form| {
            let printed = stdout_of(
                &mut project.cargo(&format!("run -q --release --features meter -- {case} {form}")),
            );
            Vec::from_iter(printed.split(' ').map(|number| number.parse::<f64>().unwrap()))
        });
        // The threads' vectors are not always alive together.
        for (index, key) in ["saved_calls", "saved_peak_bytes"]
            .into_iter()
            .enumerate()
            .take(if case == "threads" { 1 } else { 2 })
        {
            let (promised, saved) = (first[key].as_f64().unwrap(), before[index] - after[index]);
            assert!(
                promised == 0.0 || (saved - promised).abs() <= 0.1 * promised,
                "{case}: {key} is {saved}: {first:#}"
            );
        }
    }
    for case in FAULTLESS {
        assert_eq!(findings(case), Value::Array(Vec::new()), "{case}");
    }
}

#[test]
fn each_kind_is_found_at_its_line_and_its_promise_is_kept() {
    let project = Project::from_folder("faults");
    assert_found(&project, SWAP, &IN_VEC);

    let text =
        stdout_of(&mut project.govec("profile --swap --policy 1.22 --chart ../chart.svg -- pairs"));
    let [finding, sites] =
        ["inline at src/main.rs:", "Go would copy"].map(|part| text.find(part).unwrap());
    assert!(
        finding < sites
            && text.starts_with("Under the policy 1.22")
            && text.contains("at most 390.6 KiB at the peak"),
        "{text}"
    );
    let chart = project.read("../chart.svg");
    assert!(chart.contains("live length") && chart.contains("false =&gt; Err(vec!"), "{chart}");
    for (case, words) in [
        ("exact", "no rule applies to the vectors that were seen"),
        ("guessed", "Reserve 1 more here. That fits only this input"),
        ("threads", "Reserve 1 more here. The lengths followed the first reservation"),
    ] {
        let text = stdout_of(&mut project.govec(&format!("profile --swap -- {case}")));
        assert!(text.contains(words), "{text}");
    }
}
