//! Which builder and policy the command uses when its flags name none.

use std::process::Output;

use serde_json::Value;

use crate::{Project, stdout_of};

#[test]
#[ignore = "it is slow"]
fn without_stds_source_the_swap_stands_in_and_says_so_first() {
    let project = Project::from_folder("runs").without_rust_src();
    let run = |arguments| stdout_of(project.govec(arguments).env_remove("RUST_SRC_PATH"));
    let text = run("profile -- 500");
    let first = text.lines().next().unwrap();
    assert!(
        first.starts_with("This report uses the swap, because --whole-program")
            && first.contains("not String"),
        "{text}"
    );
    assert!(text.contains("Under the policy rust"), "{text}");
    let report: Value = serde_json::from_str(&run("profile --format json -- 500")).unwrap();
    assert!(report["builder"] == "swap" && report["notes"][0] == first, "{report}");
    // 100 vectors, which std doubles from 4 to 512.
    assert_eq!(report["growths"], 100 * 8);

    let Output { stdout, stderr, .. } =
        project.govec("profile -q --allocator global -- 500").output().unwrap();
    assert!(stdout.starts_with(b"Under the policy rust") && stderr.is_empty());
    let both = project.govec("profile --swap --whole-program").output().unwrap();
    assert_eq!(both.status.code(), Some(2));
}

#[test]
#[ignore = "it is slow"]
fn a_programs_own_govecs_are_neither_swapped_nor_counted() {
    let main = "fn main() { let (mut own, mut plain) = (govec::vec![0u64; 512], vec![0u64; 512]); own.push(1); plain.push(1); \
        print!(\"{} {}\", own.capacity(), plain.capacity()) }";
    // With this feature, which `profile` turns on, the project's own govec can send events too.
    let project = Project::using("already", "internal-events", main);
    let report = project.json("profile", "--swap --policy 1.22");
    // `plain` gets its first block, and then one of 848 elements.
    assert_eq!([&report["growths"], &report["peak_bytes"]], [2, 8 * 848], "{report}");
    assert!(report["notes"].to_string().contains("depends on govec"), "{report}");

    let report = project.json("swap", "--out ../copy");
    assert_eq!([&report["sites"], &report["swapped"]], [1, 1], "{report}");
    // The project's own `GoVec` keeps the policy that its type names.
    assert_eq!(stdout_of(project.copy().cargo("run -q").env("GOVEC_POLICY", "java")), "848 768");
}

#[test]
#[ignore = "it is slow"]
fn a_column_that_would_miss_own_govecs_is_left_out_with_its_note() {
    // The vector is alive at exit, so its length is not seen.
    let main = "fn main() { let mut kept = Vec::new(); kept.push(1u64); \
        std::mem::forget(std::hint::black_box(kept)) }";
    let project = Project::using("column", "std", main);
    let flags = "--whole-program --profile dev --policy rust --runs 1";
    let report = project.json("compare", flags);
    assert!(report["notes"].to_string().contains("never used is a range"), "{report}");
    let text = stdout_of(&mut project.govec(&format!("compare {flags}")));
    assert!(text.contains("heap peak") && !text.contains("never used"), "{text}");
}
