//! `--policy FILE.rs`, which grows the vectors by a policy that the user has written.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::{Project, SWAP, column, line_of, stdout_of};

const WHOLE_PROGRAM: &str = "--whole-program ";

/// A policy file that forwards to Go 1.22. It has a byte order mark and CRLF line endings, as an
/// editor on Windows may save it.
const WRAPPER: &str = "\u{feff}mod inner {\r\n    use govec::policy::*;\r\n    struct Go;\r\n    \
    impl GrowthPolicy for Go { fn next_capacity(g: Growth) -> usize { Go1_22::next_capacity(g) } }\r\n} // é";

/// A project whose module `src/hundreds.rs` is a policy. Under that policy, the program's 550
/// pushes go through the capacities 100, 200, ... 600.
fn own_policy() -> Project {
    Project::from_folder("own_policy").using_this_checkout()
}

/// As `own_policy`, but the policy file is not a module of the program. The project then needs no
/// dependency on govec, which saves building govec once more.
fn without_govec() -> Project {
    let project = Project::from_folder("own_policy");
    project.write("Cargo.toml", &crate::package("own-policy", 2021, "[workspace]"));
    project.write("src/main.rs", &project.read("src/main.rs").replace("mod hundreds;", ""));
    project
}

/// A policy file that asks for more memory than any allocator can grant.
fn greedy() -> String {
    WRAPPER.replace("Go1_22::next_capacity(g)", "usize::MAX")
}

fn site(report: &Value, line: usize) -> &Value {
    report["sites"].as_array().unwrap().iter().find(|site| site["line"] == line).unwrap()
}

#[test]
#[ignore = "it is slow"]
fn a_swap_counts_files_beside_names() {
    let project = without_govec();
    project.write("../a|<b>.rs", WRAPPER);
    let flags = "--swap --runs 1 --policy rust,src/hundreds.rs 1.22 ../a|<b>.rs";
    let report = project.json("compare", flags);
    let names = json!(["original", "rust", "src/hundreds.rs", "1.22", "../a|<b>.rs"]);
    assert_eq!(column(&report, "policy"), names);
    assert_eq!(column(&report, "growths"), json!([null, 9, 6, 11, 11]));
    assert_eq!(column(&report, "peak_bytes"), json!([null, 8 * 1024, 8 * 600, 8 * 848, 8 * 848]));
    assert!(!report["notes"].to_string().contains("incomplete"), "{report}");

    let built = project.built();
    let text = stdout_of(&mut project.govec(&format!("compare {flags} --chart ../chart.svg")));
    assert!(text.contains("| ../a\\|<b>.rs "), "{text}");
    assert!(project.read("../chart.svg").contains("../a|&lt;b&gt;.rs"));
    assert_eq!(project.built(), built, "something was rebuilt");

    for mode in ["caught", "exit", "thread"] {
        let arguments = format!("compare {flags} -- {mode}");
        project.refusal(&arguments, "the policy src/hundreds.rs panicked");
    }

    project.write("../huge.rs", &greedy());
    project.refusal("compare --swap --policy ../huge.rs", "asked for too much");
}

#[test]
fn a_file_without_exactly_one_policy_is_refused_before_anything_is_built() {
    let project = without_govec();
    let policy =
        |header: &str| format!("impl{header} {{ fn next_capacity(_: Growth) -> usize {{ 0 }} }}");
    let two = policy(" GrowthPolicy for One")
        + "use govec::{policy::GrowthPolicy as Rule};"
        + &policy(" Rule for Two")
        + &policy(" govec::GrowthPolicy for Three");
    for (text, cause) in [
        ("// impl GrowthPolicy for Mine {}", "mine.rs has no policy"),
        (&two, "mine.rs has several policies, and each needs a file of its own: One, Two, Three"),
        (&policy("<P> GrowthPolicy for Wrap<P>"), "the policy Wrap<P> in mine.rs is generic"),
    ] {
        project.write("mine.rs", text);
        project.refusal("compare --policy rust,mine.rs", cause);
    }
    project.refusal("swap --out ../copy --policy gone.rs", "cannot read the policy file gone.rs");
    project.refusal("profile --policy rust,src/hundreds.rs", "is several policies");
    assert!(!project.0.join("target").exists() && !project.copy().0.exists());
}

#[test]
#[ignore = "it is slow"]
fn the_compiler_explains_a_mistake_at_the_users_line() {
    let project = without_govec();
    let good = project.read("src/hundreds.rs");
    let line = line_of(&good, "panics");
    for (mistake, message) in [("growth.size", "no field `size`"), ("growth.", "unexpected token")]
    {
        project.write("src/hundreds.rs", &good.replace("growth.element_size", mistake));
        let output = project.govec("profile --policy src/hundreds.rs").output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(said.contains(&format!("--> src/hundreds.rs:{line}:")), "{said}");
        assert!(said.contains(&format!("compile: src/hundreds.rs:{line}: {message}")), "{said}");
        assert!(output.status.code() == Some(1) && !said.contains("using the swap"), "{said}");
        assert!(!said.contains("compiled alone"), "{said}");
    }
}

#[test]
#[ignore = "it builds govec several times"]
fn a_swapped_copy_carries_its_policy() {
    let project = without_govec();
    project.write("../go.rs", WRAPPER);
    project.json("swap", "--out ../copy --policy src/hundreds.rs,../go.rs");
    std::fs::remove_file(project.0.join("../go.rs")).unwrap();
    std::fs::remove_dir_all(&project.0).unwrap();
    let capacity =
        |policy| stdout_of(project.copy().cargo("run -q -- capacity").env("GOVEC_POLICY", policy));
    assert_eq!(["", "rust", "../go.rs", "go.rs"].map(capacity), ["600", "1024", "848", "848"]);
    let mistyped = project.copy().cargo("run -q -- capacity").env("GOVEC_POLICY", "og.rs").output();
    assert!(String::from_utf8(mistyped.unwrap().stderr).unwrap().contains("\"../go.rs\"]"));
}

/// Takes a crate that also uses the policy file as a module through a first profile, panics of the
/// policy, a baseline, and an edit of the policy.
fn a_module_is_profiled(builder: &str) {
    let project = own_policy();
    let (files, policy) = (project.locked_files(), project.read("src/hundreds.rs"));
    let line = line_of(&project.read("src/main.rs"), "grows");
    let flags = format!("{builder}--policy src/hundreds.rs");
    let report = project.json("profile", &flags);
    assert_eq!(project.files(), files);
    assert_eq!(report["policy"], "src/hundreds.rs");
    assert!(report["notes"].to_string().contains("depends on govec"), "{report}");
    let grown = site(&report, line);
    assert_eq!([&grown["growths"], &grown["go_copied_bytes"]], [6, 8 * 1500]);
    assert_eq!(grown["advised_capacity"], 550);
    assert!(!report["sites"].to_string().contains("parse::<usize>"), "{report}");

    // This case grows its vector 5000 times. Any policy needs at least one block, so a fix saves at
    // most 4999 calls. That is only a bound, since this policy would need 50 blocks.
    let finding = &project.json("profile", &format!("{flags} -- exact"))["findings"][0];
    assert!(finding["kind"] == "amortize" && finding["saved_calls"] == 4999, "{finding}");
    assert_eq!(finding["saved_calls_is_bound"], true);

    let place = format!("src/hundreds.rs:{}", line_of(&policy, "panics"));
    let panicked = format!("the policy src/hundreds.rs panicked at {place}: not twice");
    project.refusal(&format!("profile {flags} -- thread"), &panicked);
    project.refusal(&format!("profile {flags} -- caught"), "the policy src/hundreds.rs panicked");

    project.write("../before.json", &report.to_string());
    let same = project.json("profile", "--baseline ../before.json --policy ./src/hundreds.rs");
    assert!(!same["notes"].to_string().contains("has changed"), "{same}");
    project.refusal(
        "profile --baseline ../before.json --policy rust",
        "under the policy src/hundreds.rs, and this run would be under rust",
    );
    project.write("src/hundreds.rs", &policy.replace("= 100;", "= 300;"));
    let edited = project.json("profile", "--baseline ../before.json --limit 1000");
    assert_eq!(site(&edited, line)["growths"], 2);
    assert!(edited["notes"].to_string().contains("hundreds.rs has changed since"), "{edited}");
}

#[test]
#[ignore = "it builds govec several times"]
fn a_module_is_profiled_in_a_swap() {
    a_module_is_profiled(SWAP);
}

#[test]
#[ignore = "it builds std"]
fn a_module_is_profiled_in_the_whole_program_on_any_toolchain() {
    a_module_is_profiled(WHOLE_PROGRAM);
}

#[test]
#[ignore = "it builds std"]
fn a_panic_is_named_in_a_program_that_aborts() {
    let project = without_govec();
    project.write(
        ".cargo/config.toml",
        "profile.release.panic = 'abort'\nbuild.rustflags = ['-Dwarnings']",
    );
    for builder in [SWAP, WHOLE_PROGRAM] {
        let arguments = |mode| format!("compare {builder}--policy rust,src/hundreds.rs -- {mode}");
        project.refusal(&arguments("thread"), "src/hundreds.rs panicked at src/hundreds.rs:");
        project.refusal(&arguments("caught"), "the policy src/hundreds.rs panicked");
    }
}

#[test]
#[ignore = "it builds std"]
fn an_edit_rebuilds_neither_std_nor_the_whole_program() {
    let project = without_govec();
    let compare = || {
        let flags = "--whole-program --runs 1 --policy 1.22,../go.rs -- capacity";
        column(&project.json("compare", flags), "never_used_bytes")
    };
    // The files of the whole-program builds. The names of their folders start with `whole-` and end
    // in a hash of the patched std.
    let programs = || {
        let is_whole = |path: &PathBuf| path.to_string_lossy().contains("govec/whole-");
        Vec::from_iter(project.built().into_iter().filter(|(path, _)| is_whole(path)))
    };
    project.write("../go.rs", WRAPPER);
    let (spare, built) = (compare(), programs());
    assert_eq!(spare[1], spare[2]);
    project.write("../go.rs", &WRAPPER.replace("Go1_22::next_capacity(g)", "g.required"));
    let edited = compare();
    assert!(edited[1] == spare[1] && edited[2].as_u64().unwrap() < 8 * (848 - 550), "{edited}");
    assert!(!built.is_empty() && programs() == built);

    project.write("../go.rs", &greedy());
    let report = project.json("compare", "--whole-program --runs 1 --policy ../go.rs -- capacity");
    assert!(report["notes"].to_string().contains("It said: memory allocation of"), "{report}");
}
