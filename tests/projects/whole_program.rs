//! `--whole-program`. The tests that are ignored need rust-src, or `RUST_SRC_PATH`.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::{
    Project, SWAP, column, configuration, findings, line_of, oracle, runs, shapes, stdout_of,
};

const FLAG: &str = "--whole-program ";

#[test]
fn what_cannot_work_is_refused_before_anything_is_built() {
    let project = Project::from_folder("runs").without_rust_src();
    let refusal = |source: &str| {
        let output =
            project.govec("profile --whole-program").env("RUST_SRC_PATH", source).output().unwrap();
        assert!(output.status.code() == Some(1) && project.built().is_empty());
        String::from_utf8(output.stderr).unwrap()
    };
    if cfg!(not(all(target_arch = "x86_64", target_os = "linux", target_env = "gnu"))) {
        return assert!(refusal("missing").contains("works only on"));
    }
    assert!(refusal("missing").contains("rustup component add rust-src"));
    project.write("../library/alloc/src/lib.rs", "mod raw_vec;");
    let said = refusal("../library");
    assert!(
        said.contains("has no raw_vec/mod.rs") && said.contains("cannot patch the std of rustc 1."),
        "{said}"
    );
    // If the toolchain has std's source, that is used in place of `RUST_SRC_PATH`.
    project.write("../lib/rustlib/src/rust/library/alloc/src/other.rs", "");
    assert!(refusal("../library").contains("has no lib.rs"));
    project
        .refusal("compare --whole-program --allocator append-heap", "share the global allocator");
}

#[test]
fn an_unknown_dependency_is_no_reason_to_use_the_swap() {
    let project = Project::program("no-dependencies", "fn main() {}");
    let said = project.govec("profile --quiet --dependency nope").output().unwrap().stderr;
    let expected = "error: unknown dependency \"nope\": the project has no dependencies\n";
    assert_eq!(String::from_utf8(said).unwrap(), expected);
}

#[test]
#[ignore = "it builds std"]
fn every_container_grows_as_in_go_on_any_toolchain() {
    let project = Project::from_folder("containers");
    let (files, main) = (project.locked_files(), project.read("src/main.rs"));
    let site = |report: &Value, mark| {
        report["sites"]
            .as_array()
            .unwrap()
            .iter()
            .find(|site| site["line"] == line_of(&main, mark))
            .unwrap()
            .clone()
    };
    let report = project.json("profile", "--whole-program --policy 1.22");
    assert_eq!(project.read("../capacities"), "[848, 848, 5376, 1024]");
    for (mark, element, growths, copied) in
        [("queue", "u64", 11, 8184), ("heap", "u64", 11, 8184), ("text", "u8", 13, 12_536)]
    {
        let site = site(&report, mark);
        assert_eq!(
            json!([site["element_type"], site["growths"], site["go_copied_bytes"]]),
            json!([element, growths, copied])
        );
    }
    assert!(site(&report, "dependency")["inside"].as_str().unwrap().contains("regex-lite-0.1"));
    assert!(report["notes"].to_string().contains("HashMap"));
    let text = stdout_of(&mut project.govec("profile --whole-program"));
    assert!(text.contains("whose lines `--dependency regex-lite` shows"), "{text}");
    let text = stdout_of(&mut project.govec("profile --whole-program --dependency regex-lite"));
    assert!(text.contains("  regex-lite-0.1.") && !text.contains("/regex-lite-"), "{text}");
    let named = project.json("profile", "--whole-program --dependency regex-lite");
    assert!(
        named["sites"]
            .as_array()
            .unwrap()
            .iter()
            .any(|site| site["file"].as_str().unwrap().contains("regex-lite-0.1"))
    );
    let aborted =
        project.refusal("profile --whole-program --policy 1.22 --format json -- panic", "SIGABRT");
    assert_eq!(site(&serde_json::from_str(&aborted).unwrap(), "queue")["growths"], 11);

    let compared = project.json("compare", "--whole-program --policy 1.22,rust --runs 1");
    assert_eq!(column(&compared, "same_output"), json!([true, false, true]));
    assert_eq!(compared["rows"][1]["growths"], report["growths"]);
    let built = project.built();
    project.json("compare", "--whole-program --runs 1");
    assert!(project.built() == built && project.files() == files);

    for era in ["1_15", "1_16", "1_18", "1_22"] {
        let recording = fs::read_to_string(format!(
            "{}/tests/go/recordings/heap-go{era}-64.txt",
            env!("CARGO_MANIFEST_DIR")
        ))
        .unwrap();
        let appends = recorded_appends(&recording);
        assert!(appends.lines().count() > 100);
        project.write("../appends", &appends);
        let mut command =
            project.govec(&format!("profile --whole-program --policy {era} -- appends"));
        stdout_of(command.stdin(File::open(project.0.join("../appends")).unwrap()));
    }
}

#[test]
#[ignore = "it builds std"]
fn the_heap_is_what_the_programs_own_allocator_counts_on_any_toolchain() {
    let project = Project::from_folder("heap").using_this_checkout();
    project.write("src/meter.rs", include_str!("folders/faults/src/meter.rs"));
    for case in ["boxed", "bytes", "arrays", "maps", "others", "threads"] {
        let report = project.json("profile", &format!("--whole-program -- {case}"));
        let counted = project.read("../counted");
        for (key, counted) in ["heap_calls", "heap_peak_bytes"].iter().zip(counted.split(' ')) {
            let ratio = report[key].as_f64().unwrap() / counted.parse::<f64>().unwrap();
            assert!(
                (0.999..1.001).contains(&ratio),
                "{case}: {key} is {}, not {counted}",
                report[key]
            );
        }
        assert!(report["peak_bytes"].as_u64() <= report["heap_peak_bytes"].as_u64(), "{case}");
        assert!(case != "arrays" || report["calls"].as_u64() > Some(100_000), "{report}");
        assert!(case != "others" || report["calls"].as_u64() < Some(10), "{report}");
        assert!(report["notes"].to_string().contains("Its own GoVecs"), "{report}");
    }
}

#[test]
#[ignore = "it builds std"]
fn a_std_with_a_renamed_private_function_costs_only_the_lengths() {
    let project = Project::from_folder("runs").without_rust_src();
    let sysroot = PathBuf::from(stdout_of(&mut project.command("rustc", "--print=sysroot")).trim());
    let source = std::env::var_os("RUST_SRC_PATH")
        .map_or(sysroot.join("lib/rustlib/src/rust/library"), PathBuf::from);
    stdout_of(project.command("cp", "-rL").arg(source).arg("../library"));
    let files = walkdir::WalkDir::new(project.0.join("../library/alloc/src")).into_iter().flatten();
    for file in files.filter(|file| file.path().extension().is_some_and(|ending| ending == "rs")) {
        let text = fs::read_to_string(file.path()).unwrap();
        fs::write(file.path(), text.replace("into_box(", "into_owned_box(")).unwrap();
    }
    // The test's sysroot links to the real toolchain's programs and libraries, and lacks only std's
    // source.
    project.link("../bin", sysroot.join("bin"));
    fs::create_dir_all(project.0.join("../lib/rustlib")).unwrap();
    let target = "lib/rustlib/x86_64-unknown-linux-gnu";
    project.link(&format!("../{target}"), sysroot.join(target));

    let mut command = project.govec("profile --whole-program --format json -- 500");
    command
        .env("RUST_SRC_PATH", "../library")
        .env("XDG_CACHE_HOME", project.0.with_file_name("cache"));
    let report: Value = serde_json::from_str(&stdout_of(&mut command)).unwrap();
    let notes = report["notes"].to_string();
    assert!(
        notes.contains("lengths and ends of vectors are not seen") && notes.contains("into_box"),
        "{notes}"
    );
    // 100 vectors, which std doubles from 4 to 512.
    assert!(report["sites"][0]["growths"] == 800 && report["findings"] == json!([]), "{report}");
    assert!(report["heap_calls"].as_u64() >= Some(800), "{report}");
}

/// Turns a recording of real Go into input for the program, with a line for each append. A line has
/// the element's size, the length, the capacity, the number of elements added, and the capacity
/// that Go gave. Sizes for which the program has no element type are left out.
fn recorded_appends(recording: &str) -> String {
    let lines = recording.lines().filter_map(|line| line.strip_prefix("grow b")?.split_once(": "));
    let known = lines
        .filter(|(start, _)| ["1 ", "3 ", "8 ", "24 "].iter().any(|size| start.starts_with(size)));
    let each = known.flat_map(|(start, runs)| {
        runs.split(' ').map(move |run| start.to_owned() + " " + &run.replace('=', " ") + "\n")
    });
    each.collect()
}

#[test]
#[ignore = "it builds std"]
fn both_builders_count_alike_what_both_can_see() {
    let project = Project::from_folder("profiled");
    let rows = |builder: &str| {
        let keys = [
            "line",
            "growths",
            "go_copied_bytes",
            "vectors",
            "median_len",
            "max_len",
            "never_used_bytes",
        ];
        let report = project.json("profile", &format!("{builder}--policy 1.22"));
        let sites = report["sites"].as_array().unwrap().iter();
        // The line marked `collected` is left out, because std chooses the first capacity of a
        // `collect` itself.
        let shared = sites.filter(|site| {
            [
                "// inlined",
                "// early",
                "// late",
                "// last call",
                "// varies",
                "// cloned",
                "// written",
            ]
            .iter()
            .any(|mark| site["source"].as_str().unwrap().ends_with(mark))
        });
        Vec::from_iter(shared.map(|site| keys.map(|key| site[key].clone())))
    };
    let swapped = rows(SWAP);
    assert_eq!((swapped.len(), &swapped), (7, &rows(FLAG)));
}

#[test]
#[ignore = "it builds std"]
fn faults_are_found_in_every_container() {
    let more = [
        ("text", "reserve"),
        ("queues", "over-reserved"),
        ("in-place", "shrink"),
        ("labels", "inline"),
        ("shared", "over-reserved"),
        ("trimmed", "queue"),
    ];
    findings::assert_found(
        &Project::from_folder("faults"),
        FLAG,
        &[&findings::IN_VEC[..], &more].concat(),
    );
}

#[test]
#[ignore = "it builds std"]
fn every_figure_of_the_heap_is_true_on_any_toolchain() {
    oracle::assert_every_figure_is_true(FLAG, "all");
}

#[test]
#[ignore = "it builds std"]
fn calls_are_set_beside_the_programs_work() {
    let main = "fn main() {
        let boxes: u32 = std::env::args().nth(1).unwrap().parse().unwrap();
        (0..boxes).for_each(|number| drop(std::hint::black_box(Box::new(number))));
        (0..20_000_000).for_each(|number| _ = std::hint::black_box(number));
    }";
    let project = Project::program("work", main);
    let report = project.json("profile", "--whole-program --instructions -- 0");
    let original = &project
        .json("compare", "--whole-program --policy rust --runs 1 --instructions -- 0")["rows"][0];
    let ratio =
        report["instructions"].as_f64().unwrap() / original["instructions"].as_f64().unwrap();
    assert!(
        (0.999..1.001).contains(&ratio) && report["cpu_seconds"].as_f64() > Some(0.0),
        "{report}"
    );
    for (boxes, are_few) in [(0, true), (10_000, false)] {
        let text = stdout_of(
            &mut project.govec(&format!("profile --whole-program --instructions -- {boxes}")),
        );
        assert_eq!(
            text.contains("instructions: too few for their number to matter"),
            are_few,
            "{text}"
        );
    }
}

#[test]
#[ignore = "it builds std"]
fn a_missing_count_of_instructions_is_given_its_true_cause() {
    let main =
        "fn main() { vec![0].push(1); std::process::exit(std::env::args().len() as i32 - 1) }";
    let project = Project::program("counted", main);
    let path = format!("{}:{}", project.0.join("tools").display(), std::env::var("PATH").unwrap());
    for (valgrind, arguments, cause) in [
        ("exit 0", "", "valgrind gave no count of instructions for counted"),
        ("exit 1", "", "counted did not run to its usual end under valgrind"),
        ("exit 0", " -- fail", "The watched run is incomplete"),
    ] {
        project.write_script("tools/valgrind", valgrind);
        let call = format!("profile --whole-program --instructions --format json{arguments}");
        let output = project.govec(&call).env("PATH", &path).output().unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(report["instructions"].is_null(), "{report}");
        assert!(report["notes"].to_string().contains(cause), "{report}");
    }
}

#[test]
#[ignore = "it builds std"]
fn a_test_harness_is_no_line_of_the_users() {
    let project = Project::program("harness", "fn main() {}");
    project.write("tests/empty.rs", "#[test]\nfn nothing() {}\n");
    let lines = &project.json("profile", "--whole-program --test empty")["lines"];
    assert!(
        lines.as_array().unwrap().iter().all(|row| row["file"] == "") && lines[0]["calls"] != 0,
        "{lines:#}"
    );
}

#[test]
#[ignore = "it builds std"]
fn an_ordinary_workspace_works() {
    shapes::ordinary(FLAG);
}

#[test]
#[ignore = "it builds std"]
fn a_test_with_a_dylib_works() {
    assert_eq!(shapes::started(FLAG).len(), 7);
}

#[test]
#[ignore = "it builds std"]
fn an_old_lock_file_works() {
    Project::program("warming", "fn main() { vec![0].push(1) }")
        .json("compare", "--whole-program --runs 1");
    shapes::old_and_vendored(FLAG);
}

#[test]
#[ignore = "it builds std"]
fn cargos_configuration_applies() {
    configuration::everything_applies(FLAG);
}

#[test]
#[ignore = "it builds std"]
fn a_build_folder_and_a_cache_behind_links_work() {
    configuration::linked_build_folders(FLAG);
}

#[test]
#[ignore = "it builds std"]
fn it_is_the_default_under_stds_own_rule_and_goes_with_coverage() {
    let main = "fn main() { let mut text = String::new(); (0..1024).for_each(|_| text.push('x'));\nprint!(\"{}\", text.capacity()) }";
    let project = Project::program("default", main);
    let mut command = project.govec("profile --format json --show-output");
    let output = command.env("RUSTFLAGS", "-Cinstrument-coverage").output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    let report: Value = serde_json::from_slice(&output.stdout).expect(&said);
    assert_eq!([&report["builder"], &report["policy"]], ["whole-program", "rust"], "{said}");
    // The string doubles from 8 bytes to 1024, which makes 8 growths.
    assert!(report["sites"][0]["growths"] == 8 && said.ends_with("1024"), "{report}");
    assert_eq!(project.json("compare", "--runs 1")["builder"], "whole-program");
}

#[test]
#[ignore = "it builds std"]
fn a_server_gets_its_report() {
    runs::server(&Project::from_folder("runs"), FLAG);
}

#[test]
#[ignore = "it builds std"]
fn the_cache_outlasts_a_killed_call_and_serves_two_at_once() {
    let projects =
        ["killed", "beside"].map(|name| Project::program(name, "fn main() { vec![0].push(1) }"));
    // If `XDG_CACHE_HOME` names a cache that govec has not used yet, this test fills it, and the
    // later tests reuse it.
    let named = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let cache = named
        .filter(|cache| !cache.join("govec").exists())
        .unwrap_or(projects[0].0.with_file_name("cache"));
    let start = |project: &Project| {
        let mut command = project.govec("profile --whole-program");
        command
            .env("XDG_CACHE_HOME", &cache)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    let mut killed = start(&projects[0]);
    let has_begun = || {
        walkdir::WalkDir::new(&cache)
            .into_iter()
            .flatten()
            .any(|file| file.file_name().to_string_lossy().starts_with("libcore"))
    };
    while !has_begun() && killed.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(200));
    }
    killed.kill().and_then(|()| killed.wait()).unwrap();
    assert!(projects.each_ref().map(start).iter_mut().all(|call| call.wait().unwrap().success()));
}
