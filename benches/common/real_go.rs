//! Real Go's `append` on the push grid, if `go` is on the `PATH`.

use std::io::ErrorKind;
use std::process::Command;

use super::summary::Summary;

/// Runs the Go benchmark in benches/go for the summary's rows, and adds its results as a column.
pub fn add_column(summary: &mut Summary) {
    if summary.rows.is_empty() {
        return;
    }
    let time = if summary.has_speeds() { "500ms" } else { "1x" };
    let rows = format!("Push/^({})$", summary.rows.join("|"));
    let run = Command::new("go")
        .args(["test", "-bench", &rows, "-benchtime", time, "-cpu", "2", "append_test.go"])
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/go"))
        .output();
    let output = match run {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return println!("No `go` on the PATH, so there is no column for real Go.");
        }
        run => run.expect("`go` starts"),
    };
    assert!(output.status.success(), "`go test` failed: {output:?}");
    for line in String::from_utf8_lossy(&output.stdout).lines() {
        // For example: BenchmarkPush/u8x16-2  1000000  25.1 ns/op
        if let [name, _, nanos, "ns/op"] = line.split_whitespace().collect::<Vec<_>>()[..] {
            let row = name.trim_start_matches("BenchmarkPush/").trim_end_matches("-2");
            if let Some(baseline) = summary.baseline_nanos(row) {
                let nanos: f64 = nanos.parse().expect("a time");
                summary.set_ratio(row, "real Go", baseline / nanos);
            }
        }
    }
}
