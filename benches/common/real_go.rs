//! Real Go's `append` on the push grid, if `go` is on the `PATH`.

use std::io::ErrorKind;
use std::process::Command;

use govec::bench::{Outcome, Summary};

/// Runs the Go benchmark in benches/go for the summary's rows, and adds its results as a column.
pub fn add_column(summary: &mut Summary) {
    if summary.outcomes.is_empty() {
        return;
    }
    let time = if summary.has_speeds() { "500ms" } else { "1x" };
    let labels = Vec::from_iter(summary.outcomes.iter().map(Outcome::label));
    let rows = format!("Push/^({})$", labels.join("|"));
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
            let label = name.trim_start_matches("BenchmarkPush/").trim_end_matches("-2");
            let index = labels.iter().position(|known| known == label).expect("we asked for it");
            add_row(&mut summary.outcomes[index], nanos.parse().expect("a time"));
        }
    }
}

fn add_row(outcome: &mut Outcome, nanos: f64) {
    let mut row = outcome.rows[0].clone();
    row.subject = "real Go".into();
    if let Some(speed) = &mut row.speed {
        speed.ratio = speed.baseline_nanos / nanos;
    }
    outcome.rows.push(row);
}
