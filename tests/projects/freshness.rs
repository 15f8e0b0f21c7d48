//! When the command runs again, it sees every change to the project, and rebuilds no more than
//! Cargo would.

use std::fs::{self, File};
use std::time::SystemTime;

use crate::Project;

#[test]
#[ignore = "it is slow"]
fn the_copy_follows_the_project_and_cargo_decides_what_is_fresh() {
    let project = Project::from_folder("fresh");
    let peak = |program: &str| {
        project.json("profile", &format!("--swap --policy 1.22 --bin {program}"))["peak_bytes"]
            .as_u64()
            .unwrap()
    };
    let rebuilt = |change: &dyn Fn()| {
        let before = project.built();
        change();
        let new = project.built().into_iter().filter(|(path, time)| before.get(path) != Some(time));
        Vec::from_iter(new.map(|(path, _)| path.file_name().unwrap().to_str().unwrap().to_owned()))
    };
    assert_eq!((peak("first"), peak("second")), (1000 + 64, 8));
    assert_eq!(rebuilt(&|| assert_eq!(peak("first"), 1064)), [""; 0]);

    project.write("src/main.in", &format!("// A comment.\n{}", project.read("src/main.in")));
    let names = rebuilt(&|| assert_eq!(peak("first"), 1064));
    assert!(!names.is_empty() && names.iter().all(|name| name.starts_with("first-")), "{names:?}");
    project.write("src/main.in", &project.read("src/main.in").replace("1000", "2000"));
    assert!(
        !rebuilt(&|| assert_eq!(peak("first"), 2064)).iter().any(|name| name.ends_with(".rlib"))
    );

    fs::remove_file(project.0.join("inputs/two")).unwrap();
    assert_eq!(peak("first"), 2016);
    project.write("../older", "32\n");
    let older = project.0.join("../older");
    File::open(&older).and_then(|file| file.set_modified(SystemTime::UNIX_EPOCH)).unwrap();
    fs::rename(older, project.0.join("inputs/one")).unwrap();
    assert_eq!(peak("first"), 2032);
    project.write(".cargo/config.toml", "build.rustflags = ['--cfg=more']");
    assert_eq!(peak("first"), 12_000);
}
