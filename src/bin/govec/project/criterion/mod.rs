//! The copy of criterion that a benchmark is built with, in which the [`driver`] is in charge.
//!
//! criterion's command line cannot tell an iteration from its set-up, nor give two runs the same
//! number of iterations. The loops that run the iterations stay criterion's own.

pub mod driver;

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::files::{FileMap, key_of, read_folder, set_modified, write_folder, write_if_changed};
use super::source_file::SourceFile;

/// The versions that the patch fits, as the report names them.
pub const VERSIONS: &str = "0.3 to 0.8";
const MINOR_VERSIONS: std::ops::RangeInclusive<u32> = 3..=8;

/// The functions that return at once: each one's file, its name, and what it returns. Every mode of
/// criterion then leads to the driver, and nothing writes a baseline or a report.
const DIVERSIONS: [(&str, &str, &str); 5] = [
    (
        "routine.rs",
        "test",
        "G::drive(std::any::type_name::<M>(), &mut |count| self.bench($1, &[count], $2)[0])",
    ),
    ("routine.rs", "profile", "self.test($1, $6)"),
    ("analysis/mod.rs", "common", "$1.test(&$3.measurement, $5)"),
    ("html/mod.rs", "summarize", ""),
    ("lib.rs", "final_summary", ""),
];

/// Writes the driver into `folder`, for [`redirect`]. Cargo knows nothing of the patch, but it
/// builds criterion again when this file changes. So the file also has a hash of the patch.
pub fn write_driver(folder: &Path) -> Result<()> {
    let text = format!("{}// {}\n", include_str!("driver.rs"), key_of(include_str!("mod.rs")));
    write_if_changed(&folder.join("driver.rs"), text.as_bytes())
}

/// Edits `words`, which are rustc's path and arguments from Cargo. If they compile a criterion that
/// the patch fits, they then compile a patched copy, which is written under `folder`.
pub fn redirect(words: &mut Vec<OsString>, folder: &Path) -> Result<()> {
    // valgrind finds the driver's marks by their symbols.
    for word in words.iter_mut().filter(|word| *word == "strip=symbols") {
        *word = "strip=debuginfo".into();
    }
    let number = |name| env::var(name).ok()?.parse::<u32>().ok();
    let fits = env::var_os("CARGO_PKG_NAME").is_some_and(|name| name == "criterion")
        && number("CARGO_PKG_VERSION_MAJOR") == Some(0)
        && number("CARGO_PKG_VERSION_MINOR").is_some_and(|minor| MINOR_VERSIONS.contains(&minor));
    let is_root = |word: &&mut OsString| fits && Path::new(word).ends_with("src/lib.rs");
    let Some(root) = words.iter_mut().find(is_root) else { return Ok(()) };
    let original = PathBuf::from(&root).with_file_name("");
    let copy = folder.join(key_of(&root)).join("");
    write_copy(&original, &copy).context("govec cannot patch criterion")?;
    *root = copy.join("lib.rs").into();
    // Backtraces and profiles then name criterion's own files, whose lines keep their numbers.
    let mapping =
        ["--remap-path-prefix=".as_ref(), copy.as_os_str(), "=".as_ref(), original.as_os_str()];
    words.push(OsString::from_iter(mapping));
    Ok(())
}

fn write_copy(original: &Path, copy: &Path) -> Result<()> {
    let mut files = read_folder(original)?;
    files.extend(patched_files(original)?);
    write_folder(copy, &files)?;
    // Cargo builds again if a source is newer than the start of the last build.
    let modified = fs::metadata(original.join("lib.rs"))?.modified()?;
    files.keys().try_for_each(|name| set_modified(&copy.join(name), modified))
}

/// The name and the new text of each file that changes.
fn patched_files(source: &Path) -> Result<FileMap> {
    // Before 0.3.4, `Bencher` is in lib.rs.
    let names = ["lib.rs", "bencher.rs", "routine.rs", "analysis/mod.rs", "html/mod.rs"];
    let patch = |name| {
        let mut file = SourceFile::read("criterion", source, name)?;
        for (_, function, result) in DIVERSIONS.iter().filter(|(place, ..)| *place == name) {
            let function = file.function(function)?;
            file.start_with(&function, &format!("if true {{ return {result}; }}"));
        }
        if name == "lib.rs" {
            let filter = file.function("filter_matches")?;
            file.wrap_body(&filter, "G::selects($1, {", "})");
            file.append(r#"#[allow(warnings)] #[path = "../driver.rs"] mod govec;"#);
        }
        mark_iterations(&mut file);
        Ok(file.patched())
    };
    names.into_iter().filter(|name| source.join(name).exists()).map(patch).collect()
}

/// Makes each method of `Bencher` that has a loop of its own take the driver's passes, and tell the
/// driver where criterion's measurement starts and ends.
fn mark_iterations(file: &mut SourceFile) {
    let calls_of = |method: &str| {
        let mut calls = file.calls_on("measurement");
        calls.retain(|call| file.tokens.before(file.tokens.partner(call.end - 1), 1) == method);
        calls
    };
    let (starts, ends) = (calls_of("start"), calls_of("end"));
    for method in file.functions() {
        let is_custom = method.name == "iter_custom";
        if is_custom || starts.iter().any(|call| method.body.contains(&call.start)) {
            let is_async = file.tokens.contains(method.body.clone(), "async");
            let count = if is_async { "self.b.iters" } else { "self.iters" };
            let head = format!("for pass in G::passes({count}, {is_custom}) {{ {count} = pass;");
            file.wrap_body(&method, &head, "}");
        }
    }
    starts.into_iter().for_each(|call| file.wrap(call, "G::started"));
    for call in ends {
        file.wrap(file.tokens.partner(call.end - 1) + 1..call.end - 1, "G::ended");
    }
}
