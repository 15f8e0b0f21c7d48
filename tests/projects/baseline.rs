//! `govec profile --baseline`.

use std::process::Output;

use crate::{Project, line_of, stdout_of};

#[test]
fn a_baseline_fails_only_what_is_worse_and_names_its_line() {
    let project = Project::from_folder("runs");
    let stored = stdout_of(&mut project.govec("profile --swap --policy 1.22 --format json -- 500"));
    project.write("../now.json", &stored);
    project.write("../windows.json", &format!("\u{feff}{}", stored.replace('\n', "\r\n")));
    // The release cb43105 wrote this one, in another folder.
    project.write("../first.json", include_str!("baselines/first_format.json"));
    let main = format!("\n\n{}", project.read("src/main.rs"));
    project.write("src/main.rs", &main);
    // The builder and the policy are each file's own.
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
    for file in ["../now.json", "../windows.json", "../first.json"] {
        let (status, said) = run(&format!("{file} --limit 0 -- 500"));
        assert!(
            status == 0 && said.contains("as before") && !said.contains(&line),
            "{file}: {said}"
        );
        // One more growth, from 512 to 848, in each of 100 vectors.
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
    project.write("../later.json", &stored.replace("\"version\": 2", "\"version\": 3"));
    project.refusal("profile --baseline ../later.json", "has the format version 3");
}
