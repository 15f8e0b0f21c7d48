//! `govec profile --baseline`.

use std::fs::{self, File};
use std::process::{Command, Output};

use serde_json::{Value, json};

use crate::{Project, SWAP, line_of, stdout_of};

#[test]
#[ignore = "it is slow"]
fn a_baseline_fails_only_what_is_worse_and_names_its_line() {
    let project = Project::from_folder("runs");
    let stored = stdout_of(&mut project.govec("profile --swap --policy 1.22 --format json -- 500"));
    // Without their digest, other arguments can make the program worse.
    let mut report: Value = serde_json::from_str(&stored).unwrap();
    report["setup"]["arguments_digest"] = Value::Null;
    let stored = format!("{report:#}");
    project.write("../now.json", &stored);
    project.write("../windows.json", &format!("\u{feff}{}", stored.replace('\n', "\r\n")));
    // The release cb43105 wrote this report, with the project in another folder.
    project.write("../first.json", include_str!("baselines/first_format.json"));
    // The release 99c0392 wrote this report.
    project.write("../second.json", include_str!("baselines/second_format.json"));
    // The release 92ae65e wrote this report.
    project.write("../third.json", include_str!("baselines/third_format.json"));
    let main = format!("\n\n{}", project.read("src/main.rs"));
    project.write("src/main.rs", &main);
    // This names no builder and no policy, so the command takes both from the baseline file.
    let run = |rest: &str| {
        let Output { status, stdout, stderr } =
            project.govec(&format!("profile --baseline {rest}")).output().unwrap();
        let changes = String::from_utf8(stdout)
            .unwrap()
            .split_once("Against the baseline")
            .map(|(_, changes)| changes.to_owned());
        (status.code().unwrap(), changes.unwrap_or_default() + &String::from_utf8(stderr).unwrap())
    };

    let line = format!("src/main.rs:{}", line_of(&main, "grows"));
    for file in ["now", "windows", "first", "second", "third"].map(|name| format!("../{name}.json"))
    {
        let (status, said) = run(&format!("{file} --limit 0 -- 500"));
        assert!(
            status == 0 && said.contains("as before") && !said.contains(&line),
            "{file}: {said}"
        );
        // With 600 elements, each of the 100 vectors grows once more, from 512 to 848.
        let (status, said) = run(&format!("{file} -- 600"));
        assert!(
            status == 3 && said.contains(&format!("{line}: 1000 to 1100 (+10.0%)")),
            "{file}: {said}"
        );
    }
    assert_eq!(
        [run("../now.json --limit 101% -- 600").0, run("../now.json --limit 99 -- 600").0],
        [0, 3]
    );
    let (status, said) = run("../now.json -- 200");
    assert!(status == 0 && said.contains("(-10.0%)"), "{said}");

    project.refusal(
        "profile --baseline ../now.json --policy rust",
        "under the policy 1.22, and this run would be under rust",
    );
    project.refusal("profile --baseline ../first.json --whole-program", "made with --swap");
    project.write("../cut.json", &stored[..stored.len() / 2]);
    project.refusal("profile --baseline ../cut.json", "is not a whole JSON report");
    project.write("../later.json", &stored.replace("\"version\": 3", "\"version\": 4"));
    project.refusal("profile --baseline ../later.json", "has the format version 4");

    project.write("examples/runs.rs", &main);
    project.refusal("profile --baseline ../now.json --example runs", "made for --package=runs --bin=runs, and this run would be for --package=runs --example=runs");
    project.write("examples/other.rs", &main);
    project.refusal(
        "profile --baseline ../second.json --example other",
        "made for runs, and this run would be for other",
    );
}

/// Records the baseline `../base.json` with a `govec profile --format json`, and returns it.
#[track_caller]
fn record(project: &Project, command: &mut Command) -> String {
    let report = stdout_of(command);
    project.write("../base.json", &report);
    report
}

fn recording(project: &Project, rest: &str) -> Command {
    project.govec(&format!("profile -q --format json {rest}"))
}

fn checking(project: &Project, rest: &str) -> Command {
    project.govec(format!("profile -q --baseline ../base.json {rest}").trim())
}

/// Asserts that the command ends with `status` and that its error has `cause`. Returns its report.
#[track_caller]
fn assert_ends(command: &mut Command, status: i32, cause: &str) -> String {
    let output = command.output().unwrap();
    let [report, error] =
        [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert!(output.status.code() == Some(status) && error.contains(cause), "{report}{error}");
    report
}

fn place_of(project: &Project, mark: &str) -> String {
    format!("src/main.rs:{}", line_of(&project.read("src/main.rs"), mark))
}

/// Asserts that a program with threads passes its own baseline, and fails once it uses more memory.
fn assert_threads_pass_unless_they_are_worse(builder: &str) -> Project {
    let project = Project::from_folder("threads");
    record(&project, recording(&project, builder.trim()).env("CASE", "4096 20 ends"));
    for (case, status) in [("4096 20 ends", 0), ("8192 20 ends", 3), ("4096 200 ends", 3)] {
        assert_ends(checking(&project, "--limit 25%").env("CASE", case), status, "");
    }
    project
}

#[test]
#[ignore = "it is slow"]
fn threads_pass_their_own_baseline_and_an_unfinished_run_never_does() {
    let project = assert_threads_pass_unless_they_are_worse(SWAP);
    let mut stopped = checking(&project, "--time-limit 0.5");
    let text = assert_ends(stopped.env("CASE", "4096 20 hangs"), 1, "cut short");
    assert!(!text.contains("Against the baseline"), "{text}");
    let (fails, cause) = ("4096 20 fails", "failed with exit status: 1");
    assert_ends(checking(&project, "").env("CASE", fails), 1, cause);
    let failed = assert_ends(recording(&project, "--swap").env("CASE", fails), 1, cause);
    project.write("../base.json", &failed);
    assert_ends(&mut checking(&project, ""), 1, "a run that failed");
}

#[test]
#[ignore = "it builds std"]
fn a_baseline_judges_the_whole_heap() {
    let project = assert_threads_pass_unless_they_are_worse("--whole-program ");
    let cause = format!("calls rose most at {}", place_of(&project, "boxes"));
    assert_ends(checking(&project, "").env("CASE", "4096 20 boxes"), 3, &cause);
}

#[test]
#[ignore = "it builds std"]
fn every_figure_is_judged_and_only_measured_noise_is_allowed() {
    let project = Project::from_folder("checked");
    for (case, figure, mark) in [
        ("map", "allocation", "beside the noise"),
        ("idle", "peak", "kept"),
        ("shift", "shifting", "shifts"),
        ("copy", "allocation", "copies"),
    ] {
        record(&project, &mut recording(&project, &format!("--whole-program -- {case}")));
        let check = || checking(&project, &format!("-- {case}"));
        assert_ends(&mut check(), 0, "");
        let cause = format!("{figure} rose most at {}", place_of(&project, mark));
        assert_ends(check().env("WORSE", ""), 3, &cause);
    }

    // A steady program that passes is run once, and one that fails 20 times at most.
    let changes = |command: &mut Command, status| {
        let report: Value = serde_json::from_str(&assert_ends(command, status, "")).unwrap();
        report["changes"].as_array().unwrap().clone()
    };
    let check = || checking(&project, "--format json -- copy");
    assert_eq!(changes(&mut check(), 0)[0]["reruns"], json!([]));
    let worse = changes(check().env("WORSE", ""), 3);
    assert!((4..20).contains(&worse[0]["reruns"].as_array().unwrap().len()));
    assert_eq!(
        Value::from_iter(worse.iter().map(|change| json!([change["figure"], change["is_worse"]]))),
        json!([
            ["heap_calls", false],
            ["go_copied_bytes", false],
            ["heap_peak_bytes", false],
            ["allocated_bytes", true],
            ["shifted_bytes", false]
        ])
    );
}

#[test]
#[ignore = "it builds std"]
fn a_run_that_skips_the_work_is_not_judged_and_a_cure_is() {
    let project = Project::from_folder("checked");
    let main = project.read("src/main.rs");
    let remove_output = || fs::remove_file(project.0.join("../output")).unwrap();
    let skipped = format!("{} costs nothing now", place_of(&project, "labels"));
    for output in ["", "a result that is longer than the message of a run that skips"] {
        let run = |mut command: Command, status, cause: &str| {
            assert_ends(command.env("OUTPUT", output), status, cause)
        };
        let check = || checking(&project, "-- output");
        project.write("src/main.rs", &main);
        project
            .write("../base.json", &run(recording(&project, "--whole-program -- output"), 0, ""));
        run(check(), 1, &skipped);
        let mut prepared = checking(&project, "--prepare");
        prepared.args(["rm ../output", "--", "output"]);
        run(prepared, 0, "");

        remove_output();
        project.write(
            "src/main.rs",
            &main.replace("number.to_string()", "[number.to_string(), 0.to_string()]"),
        );
        run(check(), 3, "further runs failed or skipped work");
        if !output.is_empty() {
            run(check(), 1, &skipped);
        }
        remove_output();
    }

    // The line that pushes is still there, and costs nothing after the cure.
    project.write("src/main.rs", &main);
    record(&project, &mut recording(&project, "--whole-program -- push"));
    project.write("src/main.rs", &main.replace("Vec::new()", "Vec::with_capacity(1000)"));
    assert_ends(&mut checking(&project, "-- push"), 0, "");

    project.write("src/main.rs", &main);
    record(&project, &mut recording(&project, "--whole-program -- summary"));
    assert_ends(&mut checking(&project, "-- summary"), 1, "wrote files of 0 B and not 1 B");

    // One growing string takes the place of many. Only Go would pay for its growths with copies.
    record(&project, &mut recording(&project, "--whole-program -- joined"));
    assert_ends(checking(&project, "-- joined").env("WORSE", ""), 0, "");

    let input = |len: usize| {
        project.write("../input", &"x".repeat(len));
        File::open(project.0.join("../input")).unwrap()
    };
    record(&project, recording(&project, "--whole-program -- input").stdin(input(900)));
    assert_ends(checking(&project, "-- input").stdin(input(900)), 0, "");
    assert_ends(checking(&project, "-- input").stdin(input(1800)), 3, "calls rose");
    assert_ends(checking(&project, "-- input").stdin(input(450)), 1, "450 bytes of standard input");
    assert_ends(&mut checking(&project, "-- input"), 1, "read 0 bytes of standard input");
}

#[test]
#[ignore = "it builds std"]
fn another_command_line_or_other_tests_are_refused() {
    let project = Project::from_folder("checked");
    let stored =
        record(&project, &mut recording(&project, "--whole-program -F one,other -- hunter2"));
    assert!(!stored.contains("hunter2"));
    assert_ends(&mut checking(&project, "-F other -F one --release -- hunter2"), 0, "");
    for (rest, cause) in [
        ("-F one,other -- hunter3", "with other arguments"),
        ("-F one,other", "with other arguments"),
        ("-- hunter2", "--features=other, and this run would be with the default features"),
        ("-F one,other --profile dev -- hunter2", "would be with --profile=dev"),
        ("-F one,other --expect-status 1 -- hunter2", "would be with --expect-status=1"),
    ] {
        assert_ends(&mut checking(&project, rest), 1, cause);
    }

    let (suite, tests) = (project.read("tests/suite.rs"), "--test suite -- parses");
    record(&project, &mut recording(&project, &format!("--whole-program {tests}")));
    for (edited, status, cause) in [
        (suite.clone() + "#[test]\nfn parses_more() {}", 0, ""),
        (
            suite.replace("fn parses_words", "fn parses_less"),
            1,
            "the test parses_words did not run",
        ),
        (suite.replace("fn parses", "fn reads"), 1, "no test ran"),
    ] {
        project.write("tests/suite.rs", &edited);
        assert_ends(&mut checking(&project, &format!("--limit 50% {tests}")), status, cause);
    }
    let empty = record(&project, &mut recording(&project, &format!("--whole-program {tests}")));
    assert!(empty.contains("No test ran"), "{empty}");
    assert_ends(&mut checking(&project, tests), 1, "of a run in which no test ran");
}
