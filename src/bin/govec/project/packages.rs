//! Questions about the packages and targets in Cargo's metadata.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use cargo_metadata::{Metadata, Package, Target, TargetKind};

use crate::terminal::output::with_list;

/// The name of this package, which a project may already depend on.
pub const GOVEC: &str = env!("CARGO_PKG_NAME");

/// Every version of the dependency that is known by this name.
pub fn find_dependency<'a>(graph: &'a Metadata, name: &str) -> Result<Vec<&'a Package>> {
    let plain = |name: &str| name.to_lowercase().replace('_', "-");
    let declared = graph.workspace_packages().into_iter().flat_map(|package| &package.dependencies);
    let renamed = declared
        .clone()
        .find(|dependency| dependency.rename.as_deref().map(plain) == Some(plain(name)));
    let wanted = plain(renamed.map_or(name, |dependency| &dependency.name));
    ensure!(wanted != GOVEC, "--dependency cannot name {GOVEC}: its vectors are already GoVecs");
    let found: Vec<_> =
        graph.packages.iter().filter(|package| plain(&package.name) == wanted).collect();
    if found.is_empty() {
        let known: BTreeSet<_> = declared.map(|dependency| &*dependency.name).collect();
        if known.iter().any(|known| plain(known) == wanted) {
            bail!("the dependency {name:?} is optional, and no feature that is on uses it");
        }
        ensure!(!known.is_empty(), "unknown dependency {name:?}: the project has no dependencies");
        bail!(with_list(
            &format!("unknown dependency {name:?}: the project depends directly on"),
            &Vec::from_iter(known)
        ));
    }
    if found.iter().any(|package| is_proc_macro(package)) {
        bail!("the dependency {name:?} is a procedural macro, which runs only in the compiler");
    }
    Ok(found)
}

pub fn folder_of(package: &Package) -> &Path {
    package.manifest_path.parent().expect("a manifest is a file").as_ref()
}

pub fn is_proc_macro(package: &Package) -> bool {
    package.targets.iter().any(|target| target.is_kind(TargetKind::ProcMacro))
}

pub fn is_library(target: &Target) -> bool {
    use TargetKind::{CDyLib, DyLib, Lib, RLib, StaticLib};
    [Lib, RLib, DyLib, CDyLib, StaticLib].into_iter().any(|kind| target.is_kind(kind))
}
