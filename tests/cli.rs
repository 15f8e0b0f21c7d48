//! The `govec` command, as a user runs it.

#![cfg(all(feature = "cli", not(miri)))]

use std::process::{Command, Output};

use serde_json::Value;

fn command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_govec"));
    command.args(arguments.split(' '));
    command
}

#[track_caller]
fn stdout(arguments: &str) -> String {
    let Output { status, stdout, stderr } = command(arguments).output().unwrap();
    assert!(
        status.success() && stderr.is_empty(),
        "{arguments}: {}",
        String::from_utf8_lossy(&stderr)
    );
    String::from_utf8(stdout).unwrap()
}

#[track_caller]
fn json(arguments: &str) -> Value {
    serde_json::from_str(&stdout(&format!("{arguments} --format json"))).unwrap()
}

#[test]
fn explain_gives_the_capacities_of_real_go() {
    for (arguments, branch, capacity) in [
        ("--go 1.22 --size 8 --len 512 --cap 512 --add 1", "steps", 848),
        ("--go 1.22 --size 8 --len 64 --cap 64 --add 1 --pointers", "double", 143),
        ("--go 1.15 --len 1023 --cap 1024 --add 2", "double", 2048),
        ("--len 100 --add 500", "beyond_double", 608),
        ("--len 3 --cap 10 --add 7", "fits", 10),
        ("--size 0 --cap 5", "zero_sized", 6),
        ("--size 1 --add 32769", "beyond_double", 40960),
    ] {
        let steps = json(&format!("explain {arguments}"));
        assert_eq!(
            (&steps["branch"], &steps["new_capacity"]),
            (&branch.into(), &capacity.into()),
            "{arguments}"
        );
        assert!(
            stdout(&format!("explain {arguments}")).ends_with(&format!(" {capacity}\n")),
            "{arguments}"
        );
    }
}

#[test]
fn input_is_read_as_people_type_it() {
    let clean = json("explain --go 1.22 --len 1000000");
    for release in ["1.22.3", "go1.22.3", "Go1.22", "v1.22"] {
        assert_eq!(json(&format!("explain --go {release} --len 1000000")), clean);
    }
    for len in ["1_000_000", "1,000,000", "1e6", "1E+6", "0.1e7", "+1000000"] {
        assert_eq!(json(&format!("explain --len {len}")), clean, "{len}");
    }
    assert_eq!(json("trace --go 1.17, rust --to 9"), json("trace --go 1.17,rust --to 9"));
}

#[test]
fn bad_input_gets_one_line_that_names_the_cause() {
    for (arguments, cause) in [
        ("explain --go 1.27", "unknown Go release \"1.27\""),
        ("explain --go 1.\n\n22", "unknown Go release"),
        ("trace --go 1.22,java --to 5", "unknown Go release \"java\""),
        ("explain --len 5 --cap 2", "length 5 is above the capacity 2"),
        ("explain --size 4e9 --add 4e9", "overflow"),
        ("trace --size 4e9 --to 4e9", "overflow"),
        ("trace --to 1e30", "overflows"),
        ("trace --to 1e999", "overflows"),
        ("trace --to -5", "whole number"),
        ("trace --to 1.5", "whole number"),
        ("trace --to 1,5", "whole number"),
        ("trace --to 1e-3", "whole number"),
        ("trace --to 5 --size 0", "size 0"),
        ("trace --to 5 --format xml", "possible values"),
        ("plot --size 0", "size 0"),
        ("plot --dir Cargo.toml", "cannot write Cargo.toml"),
    ] {
        let Output { status, stdout, stderr } = command(arguments).output().unwrap();
        let stderr = String::from_utf8(stderr).unwrap();
        assert!(matches!(status.code(), Some(1 | 2)) && stdout.is_empty(), "{arguments}: {stderr}");
        assert!(stderr.contains(cause) && stderr.lines().count() == 1, "{arguments}: {stderr}");
    }
}

#[test]
fn every_format_of_a_trace_has_the_same_growths() {
    let trace = "trace --go 1.17,1.22,rust --size 8 --to 1000";
    let (report, csv, table) =
        (json(trace), stdout(&format!("{trace} --format csv")), stdout(trace));
    let growths = report["growths"].as_array().unwrap();
    assert_eq!(growths.len(), 11 + 12 + 9);
    assert_eq!(csv.lines().count(), 1 + growths.len());
    assert!(csv.contains("\n1.22,512,832,848,1.625,1.65625\n"));
    assert!(table.replace(' ', "").contains("|1.22|512|832|1.625|848|1.656|"));
    assert!(table.replace(' ', "").contains("|growths|11|12|9|"));
    assert_eq!(report["summary"][2]["copied_bytes"], (1024 - 4) * 8);
    assert_eq!(stdout(&format!("{trace} --format csv --summary")).lines().count(), 4);
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_trace_can_be_longer_than_any_memory() {
    assert_eq!(json("trace --go rust --to 1e12")["summary"][0]["final_capacity"], 1u64 << 40);
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    for arguments in ["trace --to 1e6", "explain", "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = command(arguments).stdout(writer).output().unwrap();
        assert!(
            output.stderr.is_empty() && matches!(output.status.code(), Some(0) | None),
            "{output:?}"
        );
    }
}

#[test]
fn the_charts_in_the_manual_are_those_that_plot_draws() {
    let directory = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("charts/new");
    assert!(command("plot --dir").arg(&directory).output().unwrap().status.success());
    for name in ["growth-formula.svg", "growth-rounded.svg"] {
        let read =
            |directory: &std::path::Path| std::fs::read_to_string(directory.join(name)).unwrap();
        assert!(
            read(&directory).lines().eq(read("docs".as_ref()).lines()),
            "run `govec plot --dir docs`"
        );
    }
}

#[test]
fn the_manual_shows_what_the_command_prints() {
    let pages = [include_str!("../README.md"), include_str!("../docs/command.md")];
    let sessions: Vec<_> =
        pages.iter().flat_map(|page| page.split("```console\n$ govec ").skip(1)).collect();
    assert!(sessions.len() >= 3);
    for session in sessions {
        let (arguments, shown) = session.split("```").next().unwrap().split_once('\n').unwrap();
        assert_eq!(stdout(arguments), shown, "{arguments}");
    }
}
