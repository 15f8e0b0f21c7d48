//! `govec profile --baseline`.

use std::process::Output;

use crate::{Project, SWAP, line_of, stdout_of};

#[test]
#[ignore = "it is slow"]
fn a_baseline_fails_only_what_is_worse_and_names_its_line() {
    let project = Project::from_folder("runs");
    let stored = stdout_of(&mut project.govec("profile --swap --policy 1.22 --format json -- 500"));
    project.write("../now.json", &stored);
    project.write("../windows.json", &format!("\u{feff}{}", stored.replace('\n', "\r\n")));
    // The release cb43105 wrote this report, with the project in another folder.
    project.write("../first.json", include_str!("baselines/first_format.json"));
    // The release 99c0392 wrote this report.
    project.write("../second.json", include_str!("baselines/second_format.json"));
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
    for file in ["../now.json", "../windows.json", "../first.json", "../second.json"] {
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

/// Asserts that a program with threads passes its own baseline, and fails once it uses more memory.
/// Its first argument is the size of the messages that it sends, and its second is the bound of
/// their channel.
fn assert_threads_pass_unless_they_are_worse(builder: &str) -> Project {
    let project = Project::from_folder("threads");
    let status = |arguments: &str| {
        let mut command =
            project.govec(&format!("profile --baseline ../base.json --limit 5% -- {arguments}"));
        command.output().unwrap().status.code().unwrap()
    };
    project.write(
        "../base.json",
        &project.json("profile", &format!("{builder}-- 4096 20 ends")).to_string(),
    );
    assert_eq!([(); 5].map(|()| status("4096 20 ends")), [0; 5]);
    assert_eq!([status("8192 20 ends"), status("4096 200 ends")], [3, 3]);
    project
}

#[test]
#[ignore = "it is slow"]
fn threads_pass_their_own_baseline_and_an_unfinished_run_never_does() {
    let project = assert_threads_pass_unless_they_are_worse(SWAP);
    let text = project
        .refusal("profile --baseline ../base.json --time-limit 0.5 -- 4096 20 hangs", "cut short");
    assert!(!text.contains("Against the baseline"), "{text}");
    project
        .refusal("profile --baseline ../base.json -- 4096 20 fails", "failed with exit status: 1");
    let failed = project.refusal("profile --swap --format json -- 4096 20 fails", "failed with");
    project.write("../failed.json", &failed);
    project.refusal("profile --baseline ../failed.json -- 4096 20 ends", "a run that failed");
}

#[test]
#[ignore = "it builds std"]
fn a_baseline_judges_the_whole_heap() {
    let project = assert_threads_pass_unless_they_are_worse("--whole-program ");
    let output =
        project.govec("profile --baseline ../base.json -- 4096 20 boxes").output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    let cause = format!(
        "calls rose most at src/main.rs:{}",
        line_of(&project.read("src/main.rs"), "boxes")
    );
    assert!(output.status.code() == Some(3) && said.contains(&cause), "{said}");
}
