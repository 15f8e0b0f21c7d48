//! The report that `GOVEC_STATS` asks for when the process ends.

#![cfg(not(miri))]

use std::fs;
use std::path::Path;
use std::process::Stdio;

use govec::stats::{self, Snapshot};
use govec_testkit::process;

#[test]
fn the_variable_says_where_the_one_report_goes() {
    if let Some(role) = process::role() {
        drop(crate::roomy());
        assert!(std::panic::catch_unwind(|| panic!("caught")).is_err());
        if role == "exit" {
            std::process::exit(0);
        }
        return;
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("counters");
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    let run = |ending: &str, value: &str| {
        let mut child =
            process::this_test("exit::the_variable_says_where_the_one_report_goes", ending);
        child.current_dir(&folder).env(stats::VARIABLE, value);
        let child = child.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let (id, output) = (child.id(), child.wait_with_output().unwrap());
        assert!(output.status.success());
        (id, String::from_utf8(output.stderr).unwrap())
    };
    let peak = |report: &str| Snapshot::from_table(report).map(|seen| seen.peak_bytes);

    for (ending, value) in [("return", "1"), ("exit", "-")] {
        let (_, stderr) = run(ending, value);
        assert_eq!((peak(&stderr), stderr.matches("live bytes").count()), (Some(80), 1));
    }
    for value in ["", "0"] {
        let (_, stderr) = run("return", value);
        assert!(peak(&stderr).is_none() && !stderr.contains("cannot write"), "{stderr}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);

    let (id, _) = run("return", "run %p.txt");
    assert_eq!(peak(&fs::read_to_string(folder.join(format!("run {id}.txt"))).unwrap()), Some(80));
    assert!(run("return", "missing/file").1.contains("GOVEC_STATS: cannot write missing/file: "));
}
