//! Checks every figure of `profile`'s report against a program that runs random operations and
//! writes down the true figures for each of its lines.

use serde_json::Value;

use crate::{Project, SWAP};

/// `blocks` tells the program what to allocate: `vectors` for `Vec`s only, or `all` for other kinds
/// of blocks too.
pub fn assert_every_figure_is_true(builder: &str, blocks: &str) {
    let project = Project::from_folder("oracle");
    for (seed, policy) in ["rust", "1.22", "1.17", "rust"].into_iter().enumerate() {
        let report =
            project.json("profile", &format!("{builder}--policy {policy} -- {seed} {blocks}"));
        let mut compared = 0;
        for truth in project.read("../truth").lines() {
            let truth: Value = serde_json::from_str(truth).unwrap();
            for (list, counts) in [("lines", ["calls", "shifted_bytes"]), ("sites", ["growths"; 2])]
            {
                if counts.iter().all(|key| truth[list][key] == 0) {
                    continue;
                }
                let is_here =
                    |row: &&Value| row["file"] == "src/main.rs" && row["line"] == truth["line"];
                let rows = Vec::from_iter(report[list].as_array().unwrap().iter().filter(is_here));
                assert_eq!(rows.len(), 1, "seed {seed}: {truth} in {list}: {rows:#?}");
                for (key, value) in truth[list].as_object().unwrap() {
                    assert_eq!(&rows[0][key], value, "seed {seed}: {key} of {:#}", rows[0]);
                }
                compared += 1;
            }
        }
        assert!(compared >= 25, "only {compared} rows");

        let sum = |list: &str, key: &str| -> u64 {
            report[list].as_array().unwrap().iter().map(|row| row[key].as_u64().unwrap()).sum()
        };
        for key in ["calls", "peak_bytes"] {
            let total = report[format!("heap_{key}")].as_u64().or(report[key].as_u64());
            assert_eq!(
                (Some(sum("lines", key)), report[key].as_u64()),
                (total, Some(sum("sites", key))),
                "{key}"
            );
        }
    }
}

#[test]
#[ignore = "it is slow"]
fn every_figure_of_the_swapped_vectors_is_true() {
    assert_every_figure_is_true(SWAP, "vectors");
}
