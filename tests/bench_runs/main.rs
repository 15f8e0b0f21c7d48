//! Whole runs of `govec::bench` under criterion: they end, leave nothing behind, and report what they
//! should. No test rests on a speed.

mod programs;

use std::fs::{self, File};
use std::process::{Child, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use govec_testkit::process;
use libtest_mimic::{Arguments, Trial};
use regex_lite::Regex;
use serde_json::{Value, json};
use tempfile::TempDir;

const MEASURE: &str = "--bench --noplot --sample-size 10 --warm-up-time 0.01 \
    --measurement-time 0.05 --nresamples 1001";
const TEST: &str = "--bench --test";
const SPEED: &str = r"\| +[0-9.]+ \| +[0-9.]+ to [0-9.]+ \|";

macro_rules! trials {
    ($($test:ident $(if $runs:expr)?,)*) => {
        vec![$(Trial::test(stringify!($test), || {
            $test();
            Ok(())
        })$(.with_ignored_flag(!$runs))?),*]
    };
}

fn main() {
    if cfg!(miri) {
        return;
    }
    if let Some(role) = process::role() {
        return programs::run(&role);
    }
    let trials = trials![
        a_worker_that_will_not_end_is_killed,
        a_thread_may_log_without_end,
        workers_read_the_same_file_as_standard_input if cfg!(target_os = "linux"),
        workers_drop_their_guards_and_skip_the_rest_of_main,
        a_failed_worker_shows_the_end_of_its_output if cfg!(unix),
        a_job_must_use_its_timer,
        a_busy_worker_ends_with_its_parent if cfg!(target_os = "linux"),
        profiling_ends_when_criterion_asks_for_no_runs,
        quick_gives_speeds_after_a_slow_start,
        counters_are_never_timed if cfg!(feature = "stats"),
        a_slow_set_up_keeps_few_inputs_alive,
        a_prepared_workload_counts_its_timed_part,
        a_sweep_lists_its_ids_and_nothing_else,
        a_sweep_ends_in_one_table_and_one_chart,
        runs_without_speeds_keep_the_saved_figures,
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

/// The folder that a benchmark runs in. criterion's is `criterion` inside it.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn start(&self, role: &str, arguments: &str) -> Child {
        let path = self.0.path();
        let output = File::create(path.join("output")).unwrap();
        process::child(role)
            .args(arguments.split(' '))
            .current_dir(path)
            .env("CRITERION_HOME", path.join("criterion"))
            .stdin(File::open(path.join("input")).map_or(Stdio::null(), Stdio::from))
            .stdout(output.try_clone().unwrap())
            .stderr(output)
            .spawn()
            .unwrap()
    }

    fn try_run(&self, role: &str, arguments: &str) -> (ExitStatus, String) {
        let mut child = self.start(role, arguments);
        let status = eventually(|| child.try_wait().unwrap());
        let _ = child.kill();
        child.wait().unwrap();
        let output = self.read("output").unwrap();
        (status.unwrap_or_else(|| panic!("it hangs after:\n{output}")), output)
    }

    fn run(&self, role: &str, arguments: &str) -> String {
        let (status, output) = self.try_run(role, arguments);
        assert!(status.success(), "{output}");
        output
    }

    fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.0.path().join(name)).ok()
    }

    fn figures(&self, folder: &str) -> Value {
        serde_json::from_str(&self.read(&format!("criterion/{folder}/govec.json")).unwrap())
            .unwrap()
    }
}

/// Waits for a value for up to a minute.
fn eventually<T>(mut poll: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        let value = poll();
        if value.is_some() || start.elapsed() > Duration::from_secs(60) {
            return value;
        }
        thread::sleep(Duration::from_millis(5));
    }
}

#[track_caller]
fn assert_shows(output: &str, pattern: &str) {
    assert!(Regex::new(pattern).unwrap().is_match(output), "no {pattern} in:\n{output}");
}

fn a_worker_that_will_not_end_is_killed() {
    assert_shows(&Folder::new().run("never ends", TEST), "did not end, and is killed");
}

fn a_thread_may_log_without_end() {
    let output = Folder::new().run("logs", MEASURE);
    assert_shows(&output, &format!("GoVec +{SPEED}"));
    assert!(!output.contains("progress"), "{output}");
}

fn workers_read_the_same_file_as_standard_input() {
    let folder = Folder::new();
    fs::write(folder.0.path().join("input"), "five!").unwrap();
    // Five elements take a block of 4 and one of 8.
    assert_shows(&folder.run("reads", TEST), r"\| Vec +\| +- \| +- \| +2 \|");
}

fn workers_drop_their_guards_and_skip_the_rest_of_main() {
    let folder = Folder::new();
    folder.run("guards", TEST);
    let entries = fs::read_dir(folder.0.path()).unwrap();
    let mut left = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name()));
    left.sort();
    assert_eq!(left, ["after the parent", "output"]);
}

fn a_failed_worker_shows_the_end_of_its_output() {
    let folder = Folder::new();
    let (status, output) = folder.try_run("fails", TEST);
    let kill = format!("kill {}", folder.read("process").unwrap());
    process::stdout_of(std::process::Command::new("sh").args(["-c", &kill]));
    assert!(!status.success());
    assert_shows(&output, "(?s)time w/job failed.*noise.*too large");
    assert!(output.len() < 100_000);
}

fn a_job_must_use_its_timer() {
    let (status, output) = Folder::new().try_run("idle job", TEST);
    assert!(!status.success());
    assert_shows(&output, "must call a method of its `Timer`");
}

fn a_busy_worker_ends_with_its_parent() {
    let folder = Folder::new();
    let mut parent = folder.start("long job", TEST);
    let worker = eventually(|| folder.read("process")).unwrap();
    parent.kill().unwrap();
    parent.wait().unwrap();
    // A process that has ended has no program, even if nobody has waited for it.
    assert!(eventually(|| fs::read_link(format!("/proc/{worker}/exe")).err()).is_some());
}

fn profiling_ends_when_criterion_asks_for_no_runs() {
    // The warm-up runs the job three times in 2.1 s, which leaves no time for a fourth.
    let output = Folder::new().run("slow job", "--bench --profile-time 2.5");
    assert_shows(&output, "gives no speeds");
}

fn quick_gives_speeds_after_a_slow_start() {
    let folder = Folder::new();
    folder.run("slow start", "--bench --noplot --quick --measurement-time 0.1 GoVec");
    assert!(folder.figures("w")["rows"][1]["speed"].is_f64());
}

fn counters_are_never_timed() {
    let folder = Folder::new();
    let output = folder.run("plain", MEASURE);
    assert_shows(&output, "no speeds, because its feature `stats` is on");
    assert!(!output.contains("time:") && !output.contains("GoVec |"), "{output}");
    assert!(!folder.0.path().join("criterion/w").exists());
    assert_shows(&folder.run("plain", TEST), r"\| Vec +\| +- \| +- \| +6 \|.* - \|");
}

fn a_slow_set_up_keeps_few_inputs_alive() {
    for arguments in [MEASURE, "--bench --noplot --quick --measurement-time 0.1"] {
        assert_shows(&Folder::new().run("slow set-up", arguments), "w: job takes");
    }
}

fn a_prepared_workload_counts_its_timed_part() {
    let folder = Folder::new();
    assert_shows(&folder.run("prepared", MEASURE), r"GoVec.* [0-9.]+[nµm]s \|\n");
    let row = &folder.figures("w")["rows"][0];
    let counts = ["growths", "calls", "copied_bytes", "peak_bytes"].map(|key| &row[key]);
    assert_eq!(counts, [1, 1, 1024 * 8, 2048 * 8]);
    assert!(row["longest_growth_nanos"].is_u64());
}

fn a_sweep_lists_its_ids_and_nothing_else() {
    let output = Folder::new().run("sweep", "--list --format terse Java");
    let ids = [0, 100].map(|size| format!("{}/Java/{size}: benchmark", programs::ODD_NAME));
    assert_eq!(Vec::from_iter(output.lines().filter(|line| !line.contains("Gnuplot"))), ids);
}

fn a_sweep_ends_in_one_table_and_one_chart() {
    let folder = Folder::new();
    let output = folder.run("sweep", MEASURE);
    assert_eq!(output.matches("\n|--").count(), 1, "{output}");
    assert_shows(&output, r"\| Vec takes \| +GoVec \| +Java \| <b>\\\|\\n \|\n");
    for label in ["0", "100", "geomean", "worst"] {
        assert_shows(&output, &format!(r"\n\| {label} +\|[^|]+\|( +[0-9.]+ \|){{3}}\n"));
    }

    let name = "a_b _i_&_\u{1}";
    assert!(folder.read(&format!("criterion/{name}/Java/100/new/sample.json")).is_some());
    let chart = folder.read(&format!("criterion/{name}/govec.svg")).unwrap();
    assert_shows(&chart, r"a/b &lt;i&gt;&amp;\|\\u\{1\}: speed");
    assert_shows(&chart, r"&lt;b&gt;\|\\n");
    // Each of three subjects has a dot for each size, and one in the legend.
    assert_eq!(chart.matches("<circle").count(), 9);

    let figures = folder.figures(name);
    assert_eq!(figures["name"], programs::ODD_NAME);
    let rows = figures["rows"].as_array().unwrap().iter();
    let baselines = rows.filter(|row| row["subject"] == figures["baseline"]);
    let sizes_and_calls = Value::from_iter(baselines.map(|row| json!([row["size"], row["calls"]])));
    assert_eq!(sizes_and_calls, json!([[0, 0], [100, 6]]));
}

fn runs_without_speeds_keep_the_saved_figures() {
    let folder = Folder::new();
    folder.run("prepared", MEASURE);
    let figures = folder.figures("w");
    let loading = format!("{MEASURE} --load-baseline base --baseline base");
    for arguments in [TEST, "--list", "--bench nothing", &loading] {
        folder.run("prepared", arguments);
        assert_eq!(folder.figures("w"), figures, "{arguments}");
    }
}
