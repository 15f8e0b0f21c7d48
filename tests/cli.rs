//! The `govec` command, as a user runs it.

#![cfg(all(feature = "cli", not(miri)))]

use std::process::{Command, Output};

use serde_json::Value;

fn command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_govec"));
    command.args(arguments.split(' '));
    command
}

/// The output of a command that must succeed without a warning.
#[track_caller]
fn quiet_stdout(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(
        status.success() && stderr.is_empty(),
        "{command:?}: {}",
        String::from_utf8_lossy(&stderr)
    );
    String::from_utf8(stdout).unwrap()
}

#[track_caller]
fn stdout(arguments: &str) -> String {
    quiet_stdout(&mut command(arguments))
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
#[cfg(target_pointer_width = "64")]
fn explain_gives_real_gos_capacities_for_each_place_of_the_slice() {
    for (recording, policy, key) in [
        (include_str!("go/recordings/stack-64.txt"), "1.25-stack", "new_capacity_on_stack"),
        (include_str!("go/recordings/late-64.txt"), "1.26-late", "new_capacity_if_returned"),
    ] {
        for size in [1, 3, 8, 33] {
            let head = format!("local b{size} 0 1: ");
            let capacities = recording.lines().find_map(|line| line.strip_prefix(&head)).unwrap();
            let mut len = "0";
            for expected in capacities.split(' ') {
                let append = format!("explain --size {size} --len {len}");
                assert_eq!(json(&append)[key].to_string(), expected, "{append}");
                let by_name = json(&format!("{append} --go {policy}"));
                assert_eq!(by_name["new_capacity"].to_string(), expected, "{append}");
                len = expected;
            }
        }
    }
    let keys = ["new_capacity", "new_capacity_on_stack", "new_capacity_if_returned"];
    let answers = |release| keys.map(|key| json(&format!("explain --go {release}"))[key].as_u64());
    assert_eq!(answers("1.24"), [Some(1), None, None]);
    assert_eq!(answers("1.25"), [Some(1), Some(4), None]);
    assert_eq!(answers("1.26"), [Some(1), Some(4), Some(1)]);
}

#[test]
fn explain_shows_the_steps_of_every_kind_of_name() {
    for (arguments, step) in [
        ("1.26-stack", "stack buffer: take it all\ncapacity   4\n"),
        ("1.26-stack --len 4", "capacity 4 is below 256: double"),
        ("1.26-late --len 2", "take what is required\ntarget     3 elements"),
        ("1.22-pointers --len 64", "with pointers\n"),
        ("1.22-pointers --len 64", "1024 + 8 = 1032"),
        ("1.22-threshold-1024 --len 512", "capacity 512 is below 1024: double"),
        ("1.22-threshold-10 --len 10", "(capacity + 3 x 10) / 4 until 11 fits\ntarget     20 "),
        ("1.17-threshold-1 --len 2", "at least 1, until 3 fits\ntarget     3 "),
        ("1.22-from-16", "8 / 8 = 1, raised to 16\n"),
        ("1.26-stack-from-16", "capacity   4, raised to 16\n"),
        ("bytes.Buffer --len 4096", "double, or take what is required"),
    ] {
        let printed = stdout(&format!("explain --go {arguments}"));
        assert!(printed.contains(step), "{arguments}: {printed}");
    }
}

#[test]
fn input_is_read_as_people_type_it() {
    let clean = json("explain --go 1.22 --len 1000000");
    for release in ["1.22.3", "go1.22.3", "Go1.22", "v1.22"] {
        assert_eq!(json(&format!("explain --go {release} --len 1000000")), clean);
    }
    for len in ["1_000_000", "1,000,000", "1e6", "1E+6", "0.1e7", "+1000000"] {
        assert_eq!(json(&format!("explain --go 1.22 --len {len}")), clean, "{len}");
    }
    assert_eq!(json("trace --go 1.17, rust --to 9"), json("trace --go 1.17,rust --to 9"));
    assert_eq!(
        json("trace --go rust,1.22,rust,go1.22 --to 9"),
        json("trace --go rust,1.22 --to 9")
    );
}

#[test]
fn bad_input_gets_an_error_that_names_the_cause() {
    for (arguments, cause) in [
        ("explain --go 1.28", "unknown Go release \"1.28\""),
        ("explain --go 1.5x", "explain takes only Go's policies"),
        ("explain --go 1.24-stack", "-stack came with Go 1.25"),
        ("explain --policy rust-from-16", "govec trace --policy rust-from-16"),
        ("plot --policy rust-threshold-1024", "only Go's releases have a threshold"),
        ("explain --go 1.\n\n22", "unknown Go release"),
        ("trace --go 1.22,lisp --to 5", "unknown policy \"lisp\""),
        ("trace --policy 1.5 --to 5", "write 1.5x"),
        ("trace --to -1_000", "it is negative"),
        ("trace --to 1e-400", "it has a fraction"),
        ("trace --to ,000", "only separate thousands"),
        ("trace --to 0,500", "only separate thousands"),
        ("trace --to 1e99999999999", "overflows"),
        ("trace --to 5 --batch 0", "at least one element"),
        ("trace --to 5 --diff", "two policies or more"),
        ("trace --to 5 --arch z80", "the known targets are"),
        ("explain --type struct{Pet}", "unknown Go type \"Pet\""),
        ("explain --type [2]sync.Mutex", "unknown Go type \"sync.Mutex\""),
        ("explain --type [N]int", "unknown array length \"N\""),
        ("explain --type [-1]int", "negative"),
        ("explain --type [1<<40][1<<40]int", "too large"),
        ("explain --type [1<<1000]int", "too large"),
        ("explain --type struct{int", "cannot read the Go type"),
        ("explain --type type\tA\t[1]A", "\"A\" contains itself"),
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
        ("compare --runs 0", "a whole number from 1 to 10000\n"),
        ("compare --runs=-1", "a whole number from 1 to 10000\n"),
        ("plot --size 0", "size 0"),
        ("plot --policy lisp", "unknown policy \"lisp\""),
        ("plot --policy mine.rs", "only compare, profile and swap compile a policy file"),
        ("trace --policy rust,mine.rs --to 5", "govec::simulate"),
        ("profile --policy mine", "or a file whose name ends in .rs"),
        ("plot --dir Cargo.toml", "cannot write Cargo.toml"),
    ] {
        let Output { status, stdout, stderr } = command(arguments).output().unwrap();
        let stderr = String::from_utf8(stderr).unwrap();
        assert!(matches!(status.code(), Some(1 | 2)) && stdout.is_empty(), "{arguments}: {stderr}");
        // clap lists a flag's possible values on the next line.
        let message = stderr.split_inclusive("\n\n").next().unwrap();
        assert!(message.starts_with("error: ") && message.contains(cause), "{arguments}: {stderr}");
    }
}

#[test]
fn a_bad_argument_ends_with_status_2_and_a_failure_with_1() {
    for (arguments, status) in [
        ("trace --to -5", 2),
        ("trace --to 5 --format xml", 2),
        ("trace --to 5 --policy lisp", 2),
        ("compare --search --policy rust", 2),
        ("plot --dir Cargo.toml", 1),
    ] {
        assert_eq!(command(arguments).output().unwrap().status.code(), Some(status), "{arguments}");
    }
}

#[test]
fn a_bad_argument_is_quoted_without_its_control_characters() {
    for start in
        ["", "trace --to ", "explain --go ", "explain --format ", "plot --go ", "compare --"]
    {
        let mut command = command(&format!("{start}a\u{7}\u{1b}[2J\nb"));
        // Without colours, clap would strip the escape sequence by itself.
        let output = command.env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR").output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(2), "{stderr:?}");
        assert!(
            !["\u{7}", "\u{1b}[2J", "\nb"].iter().any(|raw| stderr.contains(raw)),
            "{stderr:?}"
        );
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
    assert!(csv.contains("\n1.22,512,832,848,1.625,1.65625,512\n"));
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
#[cfg(target_pointer_width = "64")]
fn a_number_keeps_every_digit() {
    assert_eq!(json("explain --size 1 --len 9007199254740993e0")["len"], 9_007_199_254_740_993u64);
    assert_eq!(
        json("explain --go 1.19 --add 1e15")["go_panic"],
        "runtime error: growslice: cap out of range"
    );
    assert_eq!(
        json("explain --go 1.20 --add 1e15")["go_panic"],
        "runtime error: growslice: len out of range"
    );
}

#[test]
fn released_keys_and_columns_come_first() {
    let growths = "policy,capacity,target,new_capacity,formula_factor,rounded_factor";
    assert_eq!(stdout("trace --to 0 --format csv"), format!("{growths},len\n"));
    let summary = "policy,growths,final_capacity,copied_bytes,worst_spare_bytes,mean_spare_bytes,mean_spare_share,peak_bytes,";
    assert!(stdout("trace --to 0 --format csv --summary").starts_with(summary));
    let explained = stdout("explain --format json");
    let keys =
        Vec::from_iter(explained.lines().filter_map(|line| line.split('"').nth(1))).join(" ");
    assert!(keys.starts_with("era element_size has_pointers len capacity required branch target bytes header_bytes size_class pages usable_bytes new_capacity "));
}

#[test]
fn a_trace_takes_any_policy_a_start_a_batch_and_a_target() {
    let capacities = |arguments| {
        Vec::from_iter(
            json(arguments)["growths"]
                .as_array()
                .unwrap()
                .iter()
                .map(|row| row["new_capacity"].as_u64().unwrap()),
        )
    };
    assert_eq!(
        json("trace --policy all --to 9")["summary"].as_array().unwrap().len(),
        govec::policy::Named::all().count()
    );
    assert_eq!(capacities("trace --policy java --to 16"), [10, 15, 22]);
    assert_eq!(capacities("trace --cap 2 --batch 3 --to 7"), [4, 8]);
    assert_eq!(capacities("trace --go 1.17,1.22 --to 600 --diff"), [1024, 848]);
    assert_eq!(capacities("trace --pointers --cap 16 --to 17 --arch 386"), [35]);
    let quoted = command("trace --to 9 --format json --go").arg("1.17 Go 1.22").output().unwrap();
    assert_eq!(
        serde_json::from_slice::<Value>(&quoted.stdout).unwrap()["summary"][1]["policy"],
        "Go 1.22"
    );
    let warned = command("explain --size 3 --pointers").output().unwrap();
    assert!(
        warned.status.success() && warned.stderr.starts_with(b"warning: no Go type of 3 bytes")
    );
}

fn layout(go_type: &str, arch: &str) -> Result<String, String> {
    let output = command("explain --format json --add 0 --arch")
        .args([arch, "--type", go_type])
        .output()
        .unwrap();
    let steps: Value = serde_json::from_slice(&output.stdout)
        .map_err(|_| String::from_utf8(output.stderr).unwrap())?;
    Ok(format!("{} {}", steps["element_size"], steps["has_pointers"]))
}

#[test]
fn go_types_have_the_layouts_of_real_go() {
    let recordings = [
        ("amd64", include_str!("go/recordings/layouts-64.txt")),
        ("386", include_str!("go/recordings/layouts-32.txt")),
    ];
    for (arch, recording) in recordings {
        let derived =
            include_str!("go/types.txt").lines().map(|go_type| (go_type, layout(go_type, arch)));
        assert_eq!(derived.clone().count(), recording.lines().count() - 1);
        for ((go_type, derived), expected) in derived.zip(recording.lines().skip(1)) {
            assert_eq!(derived.as_deref(), Ok(expected), "{go_type} on {arch}");
        }
    }
}

#[test]
fn a_go_type_is_read_as_it_is_pasted() {
    let body =
        "struct {\r\n\tID int64 `json:\"id\"` // the key\r\n\t/* a } here */ Name string\r\n}";
    let named = "struct { ID; Name string }\ntype ID = int64";
    for text in [
        body,
        &format!("\u{feff}// User is one.\ntype User {body}\n"),
        &format!("User {body}"),
        named,
    ] {
        assert_eq!(layout(text, "amd64").as_deref(), Ok("24 true"), "{text}");
    }
    for (text, cause) in [
        ("[1]".repeat(20_000) + "int", "nested too deeply"),
        ("*".repeat(70_000), "too long"),
        (" ".into(), "empty"),
    ] {
        assert!(layout(&text, "amd64").is_err_and(|message| message.contains(cause)), "{cause}");
    }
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
fn plot_draws_each_policy_at_its_factor() {
    let directory = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("charts/named");
    quiet_stdout(command("plot --policy rust,3x 4x --dir").arg(&directory));
    let svg = std::fs::read_to_string(directory.join("growth-rounded.svg")).unwrap();
    assert!(["\nrust\n", "\n3x\n", "\n4x\n"].iter().all(|label| svg.contains(label)));
    // Only the curves have this many points. Each of these is level.
    let curves = regex_lite::Regex::new(r#"points="((?:\d+,\d+ ){100,})""#).unwrap();
    let heights = Vec::from_iter(curves.captures_iter(&svg).map(|curve| {
        let mut heights = Vec::from_iter(curve[1].split([',', ' ']).skip(1).step_by(2));
        heights.dedup();
        assert_eq!(heights.len(), 1);
        heights[0].parse::<i32>().unwrap()
    }));
    let [twice, thrice, four_times] = heights[..] else { panic!("{heights:?}") };
    assert!(twice > thrice && ((twice - thrice) - (thrice - four_times)).abs() <= 1, "{heights:?}");
}

#[test]
fn plot_draws_thresholds_side_by_side() {
    let directory = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("charts/thresholds");
    let policies = "1.22-threshold-256,1.22-threshold-1024,1.22-threshold-4096";
    quiet_stdout(command(&format!("plot --policy {policies} --dir")).arg(&directory));
    let svg = std::fs::read_to_string(directory.join("growth-formula.svg")).unwrap();
    let curves = regex_lite::Regex::new(r#"points="((?:\d+,\d+ ){100,})""#).unwrap();
    let level_points = Vec::from_iter(curves.captures_iter(&svg).map(|curve| {
        let heights = Vec::from_iter(curve[1].split([',', ' ']).skip(1).step_by(2));
        heights.iter().take_while(|&&height| height == heights[0]).count()
    }));
    // The chart starts at 64, and has 96 points for each doubling of the capacity.
    assert_eq!(Vec::from_iter(level_points.iter().map(|points| points / 96)), [2, 4, 6]);
}

#[test]
fn a_go_types_policy_has_the_knobs_of_the_name() {
    let printed = stdout("trace --policy 1.22-threshold-64-from-4 --type string --to 9");
    assert!(printed.contains("WithPointers<ElementSize<16, AtLeast<4, Threshold<64, Go1_22>>>>"));
}

#[test]
fn the_manual_shows_what_the_command_prints() {
    let sessions = Vec::from_iter(
        include_str!("../docs/growth-on-paper.md").split("```console\n$ govec ").skip(1),
    );
    assert!(sessions.len() >= 3);
    for session in sessions {
        let (line, shown) = session.split("```").next().unwrap().split_once('\n').unwrap();
        let words = line.split('\'').enumerate().flat_map(|(index, part)| {
            if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() }
        });
        let printed = quiet_stdout(Command::new(env!("CARGO_BIN_EXE_govec")).args(words));
        assert_eq!(printed, shown, "{line}");
    }
}
