//! A generated package with copies of the user's policy files. It is written beside the library,
//! and both builders use its type `Chosen` as the policy.
//!
//! Because it is a separate package, it is never swapped, and never built on the patched std. So a
//! policy can use vectors of its own without calling itself.

use std::path::Path;

use anyhow::{Result, anyhow};
use cargo_metadata::Edition;

use super::{Policy, PolicyFile};
use crate::project::files::FileMap;
use crate::project::library::{self, POLICIES, without_lints};
use crate::project::{Build, Project, folder_of};

const ROOT: &str = include_str!("root.rs.in");

pub struct PolicyPackage {
    pub files: FileMap,
}

impl PolicyPackage {
    /// Fails if a file does not compile. The first of `policies` is the default.
    pub fn new(project: &Project, policies: &[Policy]) -> Result<Self> {
        let own = Vec::from_iter(policies.iter().filter_map(Policy::file));
        let default = policies.first().map(Policy::name).unwrap_or_default();
        if !own.is_empty() {
            // The check uses a copy without the added `#[inline(always)]`, so that errors quote the
            // lines as the user wrote them.
            Self::generate(project, &own, &default, false).check(project, &own)?;
        }
        Ok(Self::generate(project, &own, &default, true))
    }

    fn generate(project: &Project, own: &[&PolicyFile], default: &str, is_inlined: bool) -> Self {
        let (folder, mut files) = (Path::new(POLICIES), FileMap::new());
        let mut list = format!("{default:?}");
        for (index, file) in own.iter().enumerate() {
            let text =
                file.with_item(|policy| format!(" govec_policy!({index}, {policy});"), is_inlined);
            files.insert(folder.join(format!("src/policy_{index}.rs")), text.into());
            list += &format!(", {index} policy_{index} {:?}", file.name);
        }
        let root = without_lints(project, format!("{ROOT}files!({list});\n").as_bytes());
        let manifest = format!(
            "package = {{ name = '{POLICIES}', edition = '{}' }}\ndependencies.govec.path = '../govec'\n",
            edition(project, own).as_str()
        );
        files.insert(folder.join("src/lib.rs"), root);
        files.insert(folder.join("Cargo.toml"), manifest.into());
        Self { files }
    }

    /// Compiles the package by itself, so that a mistake in a policy file is never blamed on a
    /// builder.
    fn check(&self, project: &Project, own: &[&PolicyFile]) -> Result<()> {
        project.progress.step("Checking the policy files");
        let folder = project.folder.join("policies");
        let cargo = project.cargo.for_own_workspace(&folder)?;
        library::write_workspace(project, &folder, "", "", Some(&self.files))?;
        let mut command = cargo.command("check", &folder.join("Cargo.toml"));
        command.args(["--package", POLICIES]);
        let build = Build::run(&mut command, &folder, &folder.join("target"), &project.progress)?;
        if build.succeeded {
            return Ok(());
        }
        let mut text = build.failure("a policy file does not compile").to_string();
        for (index, file) in own.iter().enumerate() {
            let copy = Path::new(POLICIES).join("src").join(format!("policy_{index}.rs"));
            text = text.replace(&*copy.to_string_lossy(), &file.name);
        }
        // These are rustc's codes for an import, a path and a module that it cannot find.
        let mut codes = build.errors.iter().filter_map(|error| error.diagnostic.code.as_ref());
        if codes.any(|code| ["E0432", "E0433", "E0583"].contains(&&*code.code)) {
            text += "\n\nA policy file is compiled alone: it can use only std and govec.";
        }
        Err(anyhow!(text))
    }
}

/// The edition for the policy files: the oldest among the workspace's packages that contain one,
/// but at least 2018. It is 2024 if all files lie outside those packages.
fn edition(project: &Project, own: &[&PolicyFile]) -> Edition {
    let holders = (project.workspace.packages.iter())
        .filter(|package| own.iter().any(|file| file.path.starts_with(folder_of(package))));
    let oldest = holders.map(|package| package.edition).min();
    oldest.unwrap_or(Edition::E2024).max(Edition::E2018)
}
