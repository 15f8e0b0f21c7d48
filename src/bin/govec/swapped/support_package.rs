//! Generates the package `govec_swap`, through which swapped code reaches `GoVec`. Its source is
//! `support.rs`, and it forwards its features to govec.

use std::path::Path;

use cargo_metadata::Dependency;
use cargo_metadata::semver::Version;
use toml_edit::{DocumentMut, Item};

use super::ProjectCopy;
use super::rewrite::SUPPORT;
use crate::project::Allocator;
use crate::project::library::{Files, INTEROP, interop_feature, without_lints};
use crate::project::policies::package::NAME as POLICIES;

const SOURCE: &str = include_str!("support.rs");

/// The feature that gives `GoVec` this dependency's traits, if there is one for the version in `lock`.
pub fn feature_for(dependency: &Dependency, lock: &DocumentMut) -> Option<&'static str> {
    let locked = lock.get("package").and_then(Item::as_array_of_tables).into_iter().flatten();
    let mut versions = locked
        .filter(|package| package.get("name").and_then(Item::as_str) == Some(&dependency.name))
        .filter_map(|package| package.get("version")?.as_str()?.parse::<Version>().ok());
    // A dependency that only a fuzz target has is missing from the project's lock file. Assume that
    // it resolves to the latest 1.x version.
    let latest = Version::new(1, u64::MAX, 0);
    let version = versions.find(|version| dependency.req.matches(version)).unwrap_or(latest);
    interop_feature(&dependency.name, &version).filter(|_| dependency.req.matches(&version))
}

impl ProjectCopy<'_> {
    /// The package's manifest and source. `feature` becomes a default feature, since Cargo's
    /// `--features` can reach a dependency's feature only in some workspaces.
    pub(super) fn support_files(&self, may_use_std: bool, feature: Option<&str>) -> Files {
        let heap = format!("Heap = govec::allocator::{:?};", self.allocator);
        let mut source = SOURCE.replace("Heap = govec::allocator::Global;", &heap);
        let mut policies = String::new();
        if self.has_policies {
            source = source
                .replace("govec::policy::Runtime;", &format!("{POLICIES}::Chosen as Runtime;"));
            policies = format!("{POLICIES}.path = \"../{POLICIES}\"\n");
        }
        let needs = if self.allocator == Allocator::AppendHeap { r#""append-heap""# } else { "" };
        let hosted = if may_use_std { r#""std""# } else { "" };
        let interop = INTEROP.map(|(name, _)| name);
        let names = interop.into_iter().chain(["stats", "internal-events", "profile"]);
        let features: String = names.map(|name| format!("{name} = [\"govec/{name}\"]\n")).collect();
        let default = Vec::from_iter(feature);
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
        let denied_lints = self.project.settings.denied_lints();
        let folder = Path::new(SUPPORT);
        Files::from([
            (folder.join("src/lib.rs"), without_lints(source.as_bytes(), &denied_lints)),
            (folder.join("Cargo.toml"), manifest.into()),
        ])
    }
}
