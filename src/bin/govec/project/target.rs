//! Which of a project's programs to run.

use std::path::PathBuf;

use anyhow::{Result, bail};
use cargo_metadata::{Package, Target, TargetKind};

use crate::project::Project;

#[derive(clap::Args, Debug)]
pub struct Selection {
    /// The workspace member that has the program
    #[arg(long, short, value_name = "NAME")]
    package: Option<String>,
    /// Run this binary [default: the only one]
    #[arg(long, value_name = "NAME", group = "program")]
    bin: Option<String>,
    /// Run this example
    #[arg(long, value_name = "NAME", group = "program")]
    example: Option<String>,
    /// Run this integration test, or by the library's name its unit tests
    #[arg(long, value_name = "NAME", group = "program")]
    test: Option<String>,
}

/// One program of one package.
#[derive(Debug)]
pub struct Program {
    pub name: String,
    pub is_test: bool,
    /// The package's, in the original.
    pub manifest: PathBuf,
    /// What selects it on Cargo's command line.
    pub flag: String,
    pub kind: Vec<TargetKind>,
}

impl Selection {
    pub fn find(&self, project: &Project) -> Result<Program> {
        let (word, name, is_kind): (_, _, fn(&Target) -> bool) = match self {
            Self { example: Some(name), .. } => ("example", Some(name), Target::is_example),
            Self { test: Some(name), .. } => {
                ("test", Some(name), |target| target.is_test() || target.is_lib())
            }
            _ => ("bin", self.bin.as_ref(), Target::is_bin),
        };
        let packages = self.packages(project)?;
        let all = || {
            packages
                .iter()
                .flat_map(|&package| package.targets.iter().map(move |target| (package, target)))
        };
        let plain = |name: &str| name.replace('-', "_");
        let mut found: Vec<_> = all()
            .filter(|(package, target)| {
                is_kind(target)
                    && name
                        .or(package.default_run.as_ref())
                        .is_none_or(|name| plain(name) == plain(&target.name))
            })
            .collect();
        if found.iter().any(|(_, target)| target.is_test()) {
            found.retain(|(_, target)| target.is_test());
        }
        let choices = |among: Vec<(&Package, &Target)>| {
            let each = among.into_iter().filter_map(|(package, target)| {
                let kinds = [
                    ("bin", target.is_bin()),
                    ("example", target.is_example()),
                    ("test", target.is_test() || target.is_lib()),
                ];
                let member = if packages.len() > 1 {
                    format!("--package {} ", package.name)
                } else {
                    String::new()
                };
                Some(format!(
                    "{member}--{} {}",
                    kinds.into_iter().find(|kind| kind.1)?.0,
                    target.name
                ))
            });
            Vec::from_iter(each).join(", ")
        };
        match (&found[..], name) {
            (&[(package, target)], _) => Ok(Program {
                name: target.name.clone(),
                is_test: word == "test",
                manifest: package.manifest_path.clone().into(),
                flag: if target.is_lib() {
                    "--lib".into()
                } else {
                    format!("--{word}={}", target.name)
                },
                kind: target.kind.clone(),
            }),
            ([], Some(name)) => bail!(
                "there is no {word} target named {name:?}; there are: {}",
                choices(all().collect())
            ),
            ([], None) => bail!(
                "the project has no binary target to run; choose one of: {}",
                choices(all().collect())
            ),
            _ => bail!("the project has several targets to run; choose one of: {}", choices(found)),
        }
    }

    fn packages<'a>(&self, project: &'a Project) -> Result<Vec<&'a Package>> {
        let members = project.workspace.workspace_packages();
        let Some(name) = &self.package else {
            return Ok(project.workspace.workspace_default_packages());
        };
        match members.iter().find(|package| package.name == *name) {
            Some(&package) => Ok(vec![package]),
            None => bail!(
                "unknown package {name:?}: the workspace has {}",
                Vec::from_iter(members.iter().map(|package| package.name.as_str())).join(", ")
            ),
        }
    }
}
