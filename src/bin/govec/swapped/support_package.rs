//! Generates the package `govec_swap`, through which swapped code reaches `GoVec`. Its source is
//! `support.rs`, and it forwards its features to govec.

use std::path::Path;

use super::ProjectCopy;
use super::rewrite::SUPPORT;
use crate::project::Allocator;
use crate::project::files::FileMap;
use crate::project::library::{INTEROP, POLICIES, without_lints};

const SOURCE: &str = include_str!("support.rs");

impl ProjectCopy<'_> {
    /// The package's manifest and source. `feature` becomes a default feature, since Cargo's
    /// `--features` can reach a dependency's feature only in some workspaces.
    pub(super) fn support_files(&self, may_use_std: bool, feature: Option<&str>) -> FileMap {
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
        let folder = Path::new(SUPPORT);
        FileMap::from([
            (folder.join("src/lib.rs"), without_lints(self.project, source.as_bytes())),
            (folder.join("Cargo.toml"), manifest.into()),
        ])
    }
}
