//! The package that swapped code names. It wraps the library, whose features it passes on.

use std::path::Path;

use cargo_metadata::Dependency;
use cargo_metadata::semver::Version;

use super::rewrite::SUPPORT;
use crate::project::Allocator;
use crate::project::library::{Files, INTEROP, interop_feature, without_lints};
use crate::project::policies::package::NAME as POLICIES;

const SOURCE: &str = include_str!("support.rs");

/// The feature that gives `GoVec` this dependency's traits, if there is one for the version in `lock`.
pub fn feature_for(dependency: &Dependency, lock: &toml_edit::DocumentMut) -> Option<&'static str> {
    let locked =
        lock.get("package").and_then(|list| list.as_array_of_tables()).into_iter().flatten();
    let field = |package: &toml_edit::Table, key| {
        package.get(key).and_then(|item| item.as_str()).map(str::to_owned)
    };
    let mut versions = locked
        .filter(|package| field(package, "name").as_ref() == Some(&dependency.name))
        .filter_map(|package| field(package, "version")?.parse::<Version>().ok());
    // What only a fuzz target depends on is not in the project's lock file.
    let version = versions.find(|version| dependency.req.matches(version)).unwrap_or(Version::new(
        1,
        u64::MAX,
        0,
    ));
    interop_feature(&dependency.name, &version).filter(|_| dependency.req.matches(&version))
}

/// `watcher` is the feature that is on by default, if any. Cargo's own flag for that works only in some workspaces.
pub fn files(
    allocator: Allocator,
    has_policies: bool,
    may_use_std: bool,
    watcher: Option<&str>,
    denied_lints: &[String],
) -> Files {
    let mut source = SOURCE.replace(
        "allocator::Global;\n\npub type",
        &format!("allocator::{allocator:?};\n\npub type"),
    );
    let mut policies = String::new();
    if has_policies {
        source =
            source.replace("govec::policy::Runtime;", &format!("{POLICIES}::Chosen as Runtime;"));
        policies = format!("{POLICIES}.path = \"../{POLICIES}\"\n");
    }
    let needs = if allocator == Allocator::AppendHeap { r#""append-heap""# } else { "" };
    let hosted = if may_use_std { r#""std""# } else { "" };
    let names =
        INTEROP.map(|(name, _)| name).into_iter().chain(["stats", "internal-events", "profile"]);
    let features: String = names.map(|name| format!("{name} = [\"govec/{name}\"]\n")).collect();
    let default = Vec::from_iter(watcher);
    let manifest = format!(
        r#"[package]
name = "{SUPPORT}"
version = "0.0.0"
edition = "2024"

[dependencies]
govec = {{ path = "../govec", default-features = false, features = [{needs}] }}
{policies}
# GOVEC_POLICY needs std, which a `no_std` crate's real target may lack.
[target.'cfg(any(unix, windows, target_os = "wasi"))'.dependencies]
govec = {{ path = "../govec", default-features = false, features = [{hosted}] }}

[features]
default = {default:?}
{features}"#
    );
    let folder = Path::new(SUPPORT);
    Files::from([
        (folder.join("src/lib.rs"), without_lints(source.as_bytes(), denied_lints)),
        (folder.join("Cargo.toml"), manifest.into()),
    ])
}
