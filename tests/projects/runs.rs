//! How the command prepares, limits, interrupts and measures the runs of a program.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Output, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::{Value, json};

use crate::{Project, SWAP, column, stdout_of};

fn notes(report: &Value) -> String {
    report["notes"].to_string()
}

/// Starts govec, with the signals in `ignored` ignored, on a program that never ends. Returns once
/// that program runs.
fn serving(project: &Project, arguments: &str, ignored: &'static [i32]) -> Child {
    let (id, scratch) = (project.0.join("../id"), project.0.with_file_name("scratch"));
    let _ = fs::remove_file(&id);
    fs::create_dir_all(&scratch).unwrap();
    let mut command = project.govec(&format!("{arguments} --format json -- serve"));
    // SAFETY: `signal` is async-signal-safe, so it may run between `fork` and `exec`.
    unsafe {
        command.pre_exec(move || {
            for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
                let is_ignored = ignored.contains(&signal);
                libc::signal(signal, if is_ignored { libc::SIG_IGN } else { libc::SIG_DFL });
            }
            Ok(())
        });
    }
    let mut running = command
        .env("TMPDIR", &scratch)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    while fs::read(&id).unwrap_or_default().is_empty() {
        assert_eq!(running.try_wait().unwrap(), None, "govec ended before the program started");
        thread::sleep(Duration::from_millis(20));
    }
    running
}

/// Signals a process that the test has started, and that still runs.
fn send(id: u32, signal: i32) {
    // SAFETY: `kill` takes no pointers.
    assert_eq!(unsafe { libc::kill(id as i32, signal) }, 0);
}

/// Sends `signal` to a govec that is [`serving`], and returns the report. Asserts that the program
/// and all temporary files are gone afterwards.
fn interrupted(project: &Project, running: Child, signal: i32) -> Value {
    send(running.id(), signal);
    let Output { status, stdout, stderr } = running.wait_with_output().unwrap();
    assert_eq!(status.code(), Some(130), "{}", String::from_utf8_lossy(&stderr));
    assert!(!Path::new("/proc").join(project.read("../id")).exists());
    assert_eq!(fs::read_dir(project.0.with_file_name("scratch")).unwrap().count(), 0);
    serde_json::from_slice(&stdout).unwrap()
}

pub fn server(project: &Project, builder: &str) {
    let copied = |report: &Value| report["sites"][0]["go_copied_bytes"].clone();
    let report =
        project.json("profile", &format!("{builder}--policy 1.22 --time-limit 1.5s -- serve"));
    assert!(copied(&report) == 8184 && notes(&report).contains("was stopped"), "{report}");
    let start = |subcommand| serving(project, &format!("{subcommand} {builder}--policy 1.22"), &[]);
    assert_eq!(copied(&interrupted(project, start("profile"), libc::SIGINT)), 8184);
    let report = interrupted(project, start("compare"), libc::SIGTERM);
    assert!(
        report["rows"][1]["go_copied_bytes"].as_u64() >= Some(8184) && report["runs"] == 0,
        "{report}"
    );
}

#[test]
#[ignore = "it is slow"]
fn a_run_can_be_prepared_shown_limited_and_interrupted() {
    let project = Project::from_folder("runs");
    server(&project, SWAP);
    let report = project.json("compare", "--swap --policy 1.22 --runs 1 --time-limit 0.5 -- serve");
    assert!(
        column(&report, "same_output") == json!([null, null])
            && notes(&report).contains("time limit"),
        "{report}"
    );

    let mut command =
        project.govec("compare --swap --policy 1.22 --runs 1 --format json --show-output");
    let output =
        command.args(["--prepare", "touch ../prepared", "--", "prepared"]).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(output.status.success() && report["rows"][1]["cpu_seconds"].is_f64(), "{report}");
    // 1.22 is counted twice and `rust` once. Then two rows each warm up, and are timed.
    assert_eq!(String::from_utf8_lossy(&output.stderr).matches("said 600\n").count(), 3 + 2 * 2);
    assert!(!notes(&report).contains("differ") && notes(&report).contains("--whole-program"));
    project.refusal("profile --swap --prepare false -- 1", "--prepare failed with exit status: 1");

    // The length doubles with each run, and the one under `rust` lies between the two.
    let report = project.json("compare", "--swap --policy 1.22 --runs 5 -- varying");
    assert!(
        notes(&report)
            .contains("The counters differ between two runs under 1.22: growths went from 1 to 3"),
        "{report}"
    );
    let [low, ratio, high] = ["time_ratio_low", "time_ratio", "time_ratio_high"]
        .map(|key| report["rows"][1][key].as_f64().unwrap());
    assert!(low <= ratio && ratio <= high);

    // The swapped vector is lent to std's `read_until` for each line of text. Its unused capacity
    // must be counted once, and not at each loan.
    let report = project.json("compare", "--swap --policy 1.22 --runs 1 -- lines");
    assert_eq!(column(&report, "never_used_bytes"), json!([null, (64 << 10) - 5]));
}

#[test]
#[ignore = "it is slow"]
fn output_needs_no_file_and_success_may_be_any_status() {
    let project = Project::from_folder("runs");
    let report = project.json("compare", "--swap --policy 1.22 --runs 1 -- flood");
    assert_eq!(column(&report, "same_output"), json!([true, true]));

    // The server keeps the pipe of `--prepare` open, and writes to it while the program runs.
    let server =
        "(while echo alive && [ ! -e ../id ]; do sleep 0.05; done; echo alive && touch ../lived) &";
    let mut command = project.govec("profile --swap --time-limit 1 --prepare");
    stdout_of(command.args([server, "--", "serve"]));
    assert!(project.0.join("../lived").exists());

    project.refusal("profile --swap -- exit 10", "pass --expect-status 10");
    let solved = project.json("profile", "--swap --expect-status 10 -- exit 10");
    assert!(solved["is_complete"] == true && !notes(&solved).contains("failed"), "{solved}");
    project.write("../base.json", &solved.to_string());
    project.json("profile", "--baseline ../base.json --expect-status 10 -- exit 10");
    let compare = "--swap --policy 1.22 --runs 1 --expect-status 10 -- exit";
    let report = project.json("compare", &format!("{compare} 10"));
    assert_eq!(column(&report, "exit_code"), json!([10, 10]));
    project.refusal(&format!("compare {compare} 0"), "exit status: 0 (--expect-status is 10)");
}

#[test]
#[ignore = "it is slow"]
#[cfg(target_os = "linux")]
fn ignored_signals_stay_ignored_and_the_program_does_not_outlive_a_kill() {
    let project = Project::from_folder("runs");
    let field = |id: u32, name: &str| {
        let status = fs::read_to_string(format!("/proc/{id}/status")).ok()?;
        status.lines().find_map(|line| Some(line.strip_prefix(name)?.trim().to_owned()))
    };
    let family = |running: &Child| {
        let program = project.read("../id").parse().unwrap();
        [running.id(), field(program, "PPid:").unwrap().parse().unwrap(), program]
    };
    let running = serving(&project, "profile --swap", &[libc::SIGHUP, libc::SIGTERM]);
    for id in family(&running) {
        let mask = u64::from_str_radix(&field(id, "SigIgn:").unwrap(), 16).unwrap();
        let ignores = |signal: i32| mask >> (signal - 1) & 1 == 1;
        assert_eq!([libc::SIGHUP, libc::SIGTERM, libc::SIGINT].map(ignores), [true, true, false]);
    }
    interrupted(&project, running, libc::SIGINT);

    // The command alone, and then its stopwatch too.
    for count in [1, 2] {
        let mut running = serving(&project, "profile --swap", &[]);
        let (ids, start) = (family(&running), Instant::now());
        ids[..count].iter().for_each(|&id| send(id, libc::SIGSTOP));
        ids[..count].iter().rev().for_each(|&id| send(id, libc::SIGKILL));
        running.wait().unwrap();
        while field(ids[2], "State:").is_some_and(|state| !state.starts_with('Z')) {
            assert!(start.elapsed().as_secs() < 30, "the program still runs");
            thread::sleep(Duration::from_millis(20));
        }
    }
}

#[test]
fn without_valgrind_that_is_said_first() {
    let project = Project::from_folder("runs");
    let output = project.govec("compare --instructions").env("PATH", "").output().unwrap();
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("needs valgrind")
            && !project.0.join("target").exists()
    );
}

#[test]
#[ignore = "it needs valgrind"]
fn instructions_tell_policies_apart() {
    let report = Project::from_folder("runs")
        .json("compare", "--swap --policy 1.001x,rust --runs 1 --instructions -- 1000");
    let [original, stepwise, rust] =
        [0, 1, 2].map(|row| report["rows"][row]["instructions"].as_u64().unwrap());
    assert!(stepwise > 3 * rust && rust < 2 * original, "{report}");
}

#[test]
#[ignore = "it is slow"]
fn tests_are_counted_one_at_a_time_unless_the_user_asks_for_more() {
    let project = Project::from_folder("overlapping");
    let report = |arguments: &str, variables: &[(&str, &str)]| -> Value {
        let mut command = project.govec(arguments);
        command.env_remove("RUST_TEST_THREADS").envs(variables.iter().copied());
        serde_json::from_str(&stdout_of(&mut command)).unwrap()
    };
    // Tests that wait for each other in vain are stopped by the time limit.
    let profile = "profile --swap --lib --time-limit 60 --format json";
    let serial = report(profile, &[]);
    assert_eq!(serial["peak_bytes"], 1 << 20);
    assert!(notes(&serial).contains("one test at a time"), "{serial}");
    let compared = report("compare --swap --lib --policy rust --runs 1 --format json", &[]);
    assert_eq!(column(&compared, "peak_bytes"), json!([null, 1 << 20]));

    let overlap = ("MUST_OVERLAP", "1");
    let by_flag = report(&format!("{profile} -- --test-threads=2"), &[overlap]);
    let by_variable = report(profile, &[overlap, ("RUST_TEST_THREADS", "2")]);
    assert_eq!([&by_flag["peak_bytes"], &by_variable["peak_bytes"]], [2 << 20, 2 << 20]);
    assert!(!(notes(&by_flag) + &notes(&by_variable)).contains("one test at a time"));
}

#[test]
#[ignore = "it builds std"]
fn a_baseline_of_tests_holds_in_another_shell() {
    let project = Project::from_folder("overlapping");
    let mut in_ci = project.govec("profile --whole-program --lib --format json");
    in_ci.env_remove("TERM").env_remove("RUST_BACKTRACE").env_remove("RUST_TEST_THREADS");
    project.write("../base.json", &stdout_of(&mut in_ci));

    let at_a_terminal = |arguments: &str| {
        let mut command = project.govec(arguments);
        command.env_remove("RUST_LIB_BACKTRACE").env_remove("RUST_TEST_THREADS");
        stdout_of(command.env("TERM", "xterm").env("RUST_BACKTRACE", "1"))
    };
    at_a_terminal("profile --lib --baseline ../base.json");
    let captured = at_a_terminal("profile --whole-program --lib -- --ignored captures");
    assert!(captured.contains("Backtrace::capture()"), "{captured}");
}
