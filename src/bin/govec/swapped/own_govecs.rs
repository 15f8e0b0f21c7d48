//! Refuses to measure a program that already uses `GoVec`. The swap would either count those
//! vectors as if they had been `Vec`s, or miss them.

use std::fs;

use anyhow::{Result, ensure};
use bstr::ByteSlice;

use crate::project::{BuildDir, GOVEC, folder_of};

/// Fails if the untouched program contains code that allocates for a `GoVec`.
///
/// Such code can panic in govec's `error.rs`, so even a stripped executable then contains the path
/// of that file. The linker drops the path from a program that only names a policy.
pub fn refuse(build_dir: &BuildDir<'_>) -> Result<()> {
    let executable = fs::read(build_dir.original()?.launch.program)?;
    for package in build_dir.project.graph()?.packages.iter().filter(|found| found.name == GOVEC) {
        let file = folder_of(package).join("src").join("error.rs");
        // Cargo gives the compiler a relative path for what is in the workspace.
        let file = file.strip_prefix(build_dir.project.root()).unwrap_or(&file);
        ensure!(
            !executable.contains_str(file.as_os_str().as_encoded_bytes()),
            "{} already uses GoVec, which the swap cannot count: use --whole-program, or run it with GOVEC_PROFILE=1 and the feature govec/profile",
            build_dir.program.name
        );
    }
    Ok(())
}
