//! The library that a swapped copy depends on. The command carries its source, so that a copy needs
//! neither a checkout nor a registry package.

use std::path::Path;

use anyhow::Result;
use cargo_metadata::Dependency;
use cargo_metadata::semver::Version;
use include_dir::{Dir, include_dir};
use toml_edit::{DocumentMut, value};

use super::mirror::write_if_changed;
use super::rewrite::SUPPORT;
use crate::project::Allocator;

static SOURCE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src");
const MANIFEST: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml"));
const SUPPORT_SOURCE: &str = include_str!("support.rs");

/// The features that implement another crate's traits, each named for it.
const INTEROP: [&str; 6] = ["serde", "arbitrary", "proptest", "rayon", "bytes", "zeroize"];

/// The feature that gives `GoVec` this dependency's traits, if there is one.
pub fn feature_for(dependency: &Dependency) -> Option<&'static str> {
    let is_first_major = dependency.req.matches(&Version::new(1, u64::MAX, 0));
    INTEROP
        .into_iter()
        .find(|&name| is_first_major && dependency.name.trim_end_matches("_core") == name)
}

/// Each source file of the library, by its path under `src`.
pub fn sources() -> impl Iterator<Item = (&'static Path, &'static [u8])> {
    let mut folders = vec![&SOURCE];
    let each =
        std::iter::from_fn(move || folders.pop().inspect(|folder| folders.extend(folder.dirs())));
    each.flat_map(Dir::files).map(|file| (file.path(), file.contents()))
}

/// Writes the packages `govec` and [`SUPPORT`] into `folder`.
pub fn write(folder: &Path, allocator: Allocator, may_use_std: bool) -> Result<()> {
    for (path, contents) in sources().filter(|(path, _)| !path.starts_with("bin")) {
        write_if_changed(&folder.join("govec/src").join(path), contents)?;
    }
    write_if_changed(&folder.join("govec/Cargo.toml"), manifest()?.as_bytes())?;

    let source = SUPPORT_SOURCE.replace(
        "allocator::Global;\n\npub type",
        &format!("allocator::{allocator:?};\n\npub type"),
    );
    write_if_changed(&folder.join(SUPPORT).join("src/lib.rs"), source.as_bytes())?;
    let needs = if allocator == Allocator::AppendHeap { r#""append-heap""# } else { "" };
    let hosted = if may_use_std { r#""std""# } else { "" };
    let features = INTEROP
        .iter()
        .chain(&["stats", "profile"])
        .map(|name| format!("{name} = [\"govec/{name}\"]\n"));
    let manifest = format!(
        r#"[package]
name = "{SUPPORT}"
version = "0.0.0"
edition = "2024"

[dependencies]
govec = {{ path = "../govec", default-features = false, features = [{needs}] }}

# GOVEC_POLICY needs std, which a `no_std` crate's real target may lack.
[target.'cfg(any(unix, windows, target_os = "wasi"))'.dependencies]
govec = {{ path = "../govec", default-features = false, features = [{hosted}] }}

[features]
{}"#,
        features.collect::<String>()
    );
    write_if_changed(&folder.join(SUPPORT).join("Cargo.toml"), manifest.as_bytes())
}

/// This package's own manifest, cut down to the library.
fn manifest() -> Result<String> {
    let mut manifest: DocumentMut = MANIFEST.parse()?;
    manifest.retain(|key, _| ["package", "features", "dependencies", "target"].contains(&key));
    if let Some(package) = manifest["package"].as_table_mut() {
        package.retain(|key, _| ["name", "edition", "rust-version", "license"].contains(&key));
        // A version of its own keeps it apart from a `govec` that the project already has.
        package["version"] = value(concat!(env!("CARGO_PKG_VERSION"), "+swap"));
    }
    for (_, target) in
        manifest["target"].as_table_mut().into_iter().flat_map(|targets| targets.iter_mut())
    {
        target.as_table_mut().map(|target| target.remove("dev-dependencies"));
    }
    Ok(manifest.to_string())
}
