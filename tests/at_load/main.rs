//! Only a program that uses the policy `Runtime` runs code of ours before `main`. That depends on
//! the compiler and the linker, so this builds real programs, with the default features.

#![cfg(all(target_os = "linux", target_arch = "x86_64", not(miri), not(sanitized)))]

use std::fs;
use std::path::Path;
use std::process::Command;

use govec_testkit::process::stdout_of;

const PROGRAMS: [(&str, &str); 3] = [
    ("without", include_str!("programs/without.rs")),
    ("plain", include_str!("programs/plain.rs")),
    ("runtime", include_str!("programs/runtime.rs")),
];

/// How many functions an ELF64 file has the loader call, at the start and at the end.
fn hooks(program: &Path) -> usize {
    const INIT_FINI_AND_PREINIT_ARRAYS: [usize; 3] = [14, 15, 16];
    let file = fs::read(program).unwrap();
    let number = |at: usize, len: usize| {
        file[at..][..len].iter().rfold(0, |number, &byte| number << 8 | usize::from(byte))
    };
    let (table, entry_size, count) = (number(0x28, 8), number(0x3a, 2), number(0x3c, 2));
    (0..count)
        .map(|index| table + index * entry_size)
        .filter(|section| INIT_FINI_AND_PREINIT_ARRAYS.contains(&number(section + 4, 4)))
        .map(|section| number(section + 0x20, 8) / 8)
        .sum()
}

fn check(name: &str, profile: &str) {
    let package = Path::new(env!("CARGO_TARGET_TMPDIR")).join("at_load").join(name);
    fs::create_dir_all(package.join("src/bin")).unwrap();
    for (name, source) in PROGRAMS {
        fs::write(package.join(format!("src/bin/{name}.rs")), source).unwrap();
    }
    let govec = env!("CARGO_MANIFEST_DIR");
    let manifest = format!(
        "[workspace]\n[package]\nname = 'consumer'\nedition = '2024'\n\
        [dependencies]\ngovec.path = {govec:?}\n[profile.dev]\ndebug = false\n{profile}"
    );
    fs::write(package.join("Cargo.toml"), manifest).unwrap();
    // These versions are downloaded already.
    fs::copy(Path::new(govec).join("Cargo.lock"), package.join("Cargo.lock")).unwrap();
    let build = ["build", "--offline", "--target-dir", "target"];
    stdout_of(Command::new(env!("CARGO")).args(build).current_dir(&package));

    let [without, plain, runtime] =
        PROGRAMS.map(|(name, _)| package.join("target/debug").join(name));
    let run = |program| stdout_of(Command::new(program).env("GOVEC_POLICY", "java"));
    assert_eq!(run(&plain), run(&without));
    assert_eq!(hooks(&plain), hooks(&without));
    assert!(hooks(&runtime) > hooks(&without));
    // Java's first capacity, and not Go's or that of the policy that the program sets too late.
    assert_eq!(run(&runtime), "10\n");
}

#[test]
fn unoptimised() {
    check("unoptimised", "");
}

/// The library is then a single object file, which the linker takes whole.
#[test]
#[cfg_attr(debug_assertions, ignore = "it is slow, and one run of the tests is enough")]
fn optimised_in_one_unit() {
    check("optimised", "opt-level = 3\ndebug-assertions = false\ncodegen-units = 1");
}

#[test]
#[cfg_attr(debug_assertions, ignore = "it is slow, and one run of the tests is enough")]
fn optimised_at_link_time() {
    check("lto", "opt-level = 3\ndebug-assertions = false\nlto = true");
}
