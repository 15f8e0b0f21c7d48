//! The govec library as a package for the user's build. The command has the library's source
//! embedded.
//!
//! The library's dependencies are copied beside it as path packages. So it adds no registry package
//! to the user's lock file, changes no version there, and works in a project with vendored sources.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use cargo_metadata::semver::Version;
use include_dir::{Dir, include_dir};
use toml_edit::{DocumentMut, Item, TableLike, value};

use super::cargo::metadata_of;
use super::files::{FileMap, private_folder, read_folder, write_folder};
use super::{Cargo, Project, folder_of};

/// The name of the generated package that has the user's policy files.
pub const POLICIES: &str = "govec_policies";

/// The variable that names the file to which this copy of the library sends its events. A govec that
/// the project itself depends on reads another, so its vectors are never counted as swapped ones.
pub const EVENTS_VARIABLE: &str = "GOVEC_SWAP_EVENTS";

static SOURCE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src");
const MANIFEST: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml"));
const BUILD_SCRIPT: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/build.rs"));

/// The dependencies that are copied beside the library. None of them needs a further package.
const VENDORED: [&str; 3] = ["allocator-api2", "libc", "typeid"];

/// The features that implement another crate's traits. Each has that crate's name, and is listed
/// with the lowest minor version of the crate's `1.x` that it compiles against.
pub const INTEROP: [(&str, u64); 6] =
    [("serde", 0), ("arbitrary", 1), ("proptest", 0), ("rayon", 5), ("bytes", 5), ("zeroize", 5)];

/// The feature that gives `GoVec` the traits of this package, if there is one for its version.
pub fn interop_feature(package: &str, version: &Version) -> Option<&'static str> {
    let (name, least) =
        INTEROP.into_iter().find(|(name, _)| package.trim_end_matches("_core") == *name)?;
    (version.major == 1 && version.minor >= least).then_some(name)
}

/// Whether the library walks the call stack by itself here, and so does not need the crate
/// `backtrace`.
const HAS_OWN_STACK_WALK: bool = cfg!(all(target_os = "linux", not(target_arch = "arm")));

/// Each source file of the library, by its path under `src`.
pub fn sources() -> impl Iterator<Item = (&'static Path, &'static [u8])> {
    let mut folders = vec![&SOURCE];
    let each =
        std::iter::from_fn(move || folders.pop().inspect(|folder| folders.extend(folder.dirs())));
    let files = each.flat_map(Dir::files).filter(|file| !file.path().starts_with("bin"));
    files.map(|file| (file.path(), file.contents()))
}

/// The files of the package `govec`, and of its dependencies in the folder `vendor` beside it.
pub fn files(project: &Project) -> Result<FileMap> {
    let mut manifest: DocumentMut = MANIFEST.parse()?;
    let mut files = vendored(&project.cargo, &mut manifest)?;
    let [usual, own] =
        [govec::profile::GOVEC_VARIABLE, EVENTS_VARIABLE].map(|name| format!("{name:?}"));
    for (path, text) in sources() {
        files.insert(Path::new("govec/src").join(path), text.replace(&usual, &own));
    }
    files.insert("govec/Cargo.toml".into(), library_manifest(manifest).into());
    files.insert("govec/build.rs".into(), BUILD_SCRIPT.into());
    let is_root = |path: &Path| path.ends_with("src/lib.rs") || path.ends_with("build.rs");
    for (_, root) in files.iter_mut().filter(|(path, _)| is_root(path)) {
        *root = without_lints(project, root);
    }
    Ok(files)
}

/// Writes a workspace into `folder`. Its only member is the shared library `runtime`, whose code is
/// `source`. That member depends on govec with `features`, a list of TOML strings, and on the
/// package [`POLICIES`] if its files are given.
pub fn write_workspace(
    project: &Project,
    folder: &Path,
    features: &str,
    source: &str,
    policies: Option<&FileMap>,
) -> Result<()> {
    let mut files = files(project)?;
    // The other packages are excluded, because Cargo looks up a member's optional dependencies in
    // the registry.
    let mut manifest = format!(
        "package = {{ name = 'runtime', edition = '2024' }}\n\
        lib = {{ path = 'lib.rs', crate-type = ['cdylib'] }}\n\
        workspace.exclude = ['govec', 'vendor', '{POLICIES}']\n\
        dependencies.govec = {{ path = 'govec', features = [{features}] }}\n"
    );
    if let Some(policies) = policies {
        manifest += &format!("dependencies.{POLICIES}.path = '{POLICIES}'\n");
        files.extend(policies.clone());
        // The originals may lie in a private folder.
        private_folder(folder)?;
    }
    files.extend([("Cargo.toml".into(), manifest.into()), ("lib.rs".into(), source.into())]);
    write_folder(folder, &files)
}

/// A crate's root file, with warnings and the lints that the project's flags deny allowed. Cargo
/// silences lints in packages that it downloads, but not in path packages.
pub fn without_lints(project: &Project, root: &[u8]) -> Vec<u8> {
    let denied = project.settings.denied_lints().join(", ");
    let allowed = format!("#![allow(unknown_lints, unsafe_code, warnings, {denied})] ");
    [allowed.as_bytes(), root].concat()
}

/// The manifest's `[dependencies]` and each `[target.*.dependencies]`. It also removes the targets'
/// dev-dependencies, which no build of ours needs.
fn dependency_tables(manifest: &mut DocumentMut) -> Vec<&mut dyn TableLike> {
    let mut tables = Vec::new();
    for (key, item) in manifest.iter_mut() {
        match (key.get(), item.as_table_like_mut()) {
            ("dependencies", Some(table)) => tables.push(table),
            ("target", Some(targets)) => {
                for target in targets.iter_mut().filter_map(|(_, one)| one.as_table_like_mut()) {
                    target.remove("dev-dependencies");
                    tables.extend(target.get_mut("dependencies").and_then(Item::as_table_like_mut));
                }
            }
            _ => {}
        }
    }
    tables
}

/// The files of the [`VENDORED`] packages, at the versions that `manifest` asks for.
fn vendored(cargo: &Cargo, manifest: &mut DocumentMut) -> Result<FileMap> {
    let mut wanted: DocumentMut = "package = { name = 'wanted', edition = '2021', rust-version = '1.88', resolver = '3' }\nlib.path = 'lib.rs'\nworkspace = {}\n[dependencies]".parse()?;
    for table in dependency_tables(manifest) {
        for (name, entry) in table.iter().filter(|(name, _)| VENDORED.contains(name)) {
            wanted["dependencies"][name] = entry.clone();
            wanted["dependencies"][name].as_table_like_mut().map(|entry| entry.remove("optional"));
        }
    }
    let scratch = tempfile::tempdir()?;
    let path = scratch.path().join("Cargo.toml");
    fs::write(&path, wanted.to_string())?;
    // Cargo runs outside the project, whose configuration may replace the registry by a folder
    // that lacks these packages. It uses the network only if its cache lacks them too.
    let cargo = cargo.for_own_workspace(scratch.path())?;
    let resolve = |cargo: &Cargo| {
        metadata_of(super::run_in(&mut cargo.command("metadata", &path), scratch.path())?, &path)
    };
    let graph = resolve(&cargo.offline()).or_else(|_| resolve(&cargo)).context(
        "the packages that govec's library needs are not in Cargo's cache, and cannot be fetched",
    )?;

    let mut files = FileMap::new();
    for package in graph.packages.iter().filter(|package| VENDORED.contains(&&*package.name)) {
        let mut own = read_folder(folder_of(package))?;
        own.retain(|path, _| !path.ends_with("Cargo.lock"));
        let folder = Path::new("vendor").join(&package.name);
        files.extend(own.into_iter().map(|(path, text)| (folder.join(path), text)));
    }
    Ok(files)
}

/// Cuts this package's manifest down to what the library needs.
fn library_manifest(mut manifest: DocumentMut) -> String {
    manifest.retain(|key, _| ["package", "features", "dependencies", "target"].contains(&key));
    if let Some(package) = manifest["package"].as_table_mut() {
        package.retain(|key, _| ["name", "edition", "rust-version", "license"].contains(&key));
        // A distinct version lets this copy share a lock file with a `govec` that the project
        // already uses.
        package["version"] = value(concat!(env!("CARGO_PKG_VERSION"), "+swap"));
    }
    for table in dependency_tables(&mut manifest) {
        for (name, entry) in table.iter_mut().filter(|(name, _)| VENDORED.contains(&name.get())) {
            if entry.is_str() {
                *entry = value(toml_edit::InlineTable::new());
            }
            entry["path"] = value(format!("../vendor/{name}"));
        }
    }
    // Only a build that counts needs libc. If the lock file gained and lost it from one build to the
    // next, Cargo would run the project's build script each time. No platform matches `any()`, so
    // this keeps libc in the lock file without compiling it.
    manifest["target"]["cfg(any())"]["dependencies"]["libc"]["path"] = value("../vendor/libc");
    for (name, least) in INTEROP {
        manifest["dependencies"][name]["version"] = value(format!("1.{least}"));
    }
    // Cargo would look `backtrace` up in the registry for a build that sends events, even where it
    // is unused.
    if HAS_OWN_STACK_WALK {
        dependency_tables(&mut manifest)
            .into_iter()
            .for_each(|table| drop(table.remove("backtrace")));
        if let Some(events) = manifest["features"]["internal-events"].as_array_mut() {
            events.retain(|part| part.as_str() != Some("dep:backtrace"));
        }
    }
    manifest.to_string()
}
