//! Which of a project's programs to run.

use anyhow::{Result, bail};
use cargo_metadata::{Package, Target};

use super::{Project, is_library, is_proc_macro};
use crate::terminal::output::with_list;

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
    /// Run this integration test. The library's name runs the library's unit tests
    #[arg(long, value_name = "NAME", group = "program")]
    test: Option<String>,
    /// Run the library's unit tests
    #[arg(long, group = "program")]
    lib: bool,
    /// Run this benchmark target. `compare` measures one iteration of each criterion benchmark in it,
    /// and a filter after `--` chooses among them
    #[arg(long, value_name = "NAME", group = "program")]
    bench: Option<String>,
}

/// One program of one package.
pub struct Program {
    pub name: String,
    /// Whether `cargo test` starts it.
    pub is_test: bool,
    pub package: Package,
    pub target: Target,
    /// The flag that selects the target on Cargo's command line, such as `--bin=app`.
    flag: String,
    /// Whether Cargo gets `--package`. Cargo unifies the features of all selected packages, so the
    /// flag can change the build, and is passed only if the user gave it or it is needed.
    names_package: bool,
    /// Whether no other package is selected, so that `--bins` means this package's binaries.
    is_only_package: bool,
}

impl Program {
    /// Flags that identify the program within its workspace, such as `--package=app --bin=app`.
    pub fn identity(&self) -> String {
        format!("--package={} {}", self.package.name, self.flag)
    }

    /// The flags that select the program for `cargo run` or `cargo test`.
    pub fn flags(&self) -> Vec<String> {
        let package = self.names_package.then(|| format!("--package={}", self.package.name));
        package.into_iter().chain([self.flag.clone()]).collect()
    }

    /// For an integration test or a benchmark, the package's binaries. Cargo builds them too, since
    /// the test may start them.
    pub fn companions(&self) -> impl Iterator<Item = &Target> {
        let has_any = self.target.is_test() || self.target.is_bench();
        self.package.targets.iter().filter(move |target| has_any && target.is_bin())
    }

    /// The flags that make `cargo tree` list the packages that are linked into the program. They
    /// select the same members as a build does, since `--features` may name any of those.
    pub fn tree_flags(&self) -> Vec<String> {
        let dev = if self.is_test || self.target.is_example() { ",dev" } else { "" };
        // The package's id is used, because a dependency could have the same name.
        let package = self.names_package.then(|| format!("--package={}", self.package.id));
        package.into_iter().chain([format!("--edges=normal,no-proc-macro{dev}")]).collect()
    }

    /// The quickest Cargo subcommand that type-checks the same code as a build of the program, and
    /// its flags.
    pub fn check_call(&self) -> (&'static str, Vec<String>) {
        let mut flags = self.flags();
        if is_library(&self.target) {
            // `cargo check` can select a library's unit tests only with `--profile test`, which
            // would replace the user's profile.
            return ("test", [flags, vec!["--no-run".into()]].concat());
        }
        let always_built = self.companions().filter(|target| target.required_features.is_empty());
        match self.companions().next() {
            Some(_) if self.is_only_package => flags.push("--bins".into()),
            _ => flags.extend(always_built.map(|target| format!("--bin={}", target.name))),
        }
        ("check", flags)
    }
}

/// The name of the flag that selects this target, if the target can be run.
fn flag_for(target: &Target) -> Option<&'static str> {
    let flags = [
        ("bin", target.is_bin()),
        ("example", target.is_example()),
        ("test", target.is_test() || is_library(target)),
        ("bench", target.is_bench()),
    ];
    flags.into_iter().find_map(|(flag, applies)| applies.then_some(flag))
}

impl Selection {
    /// The one program that the flags select. If there is none or several, the error lists the
    /// choices.
    pub fn find(&self, project: &Project) -> Result<Program> {
        let (word, name, is_kind): (_, _, fn(&Target) -> bool) = match self {
            Self { example: Some(name), .. } => ("example", Some(name), Target::is_example),
            Self { test: Some(name), .. } => {
                ("test", Some(name), |target| target.is_test() || is_library(target))
            }
            Self { lib: true, .. } => ("lib", None, is_library),
            Self { bench: Some(name), .. } => ("bench", Some(name), Target::is_bench),
            _ => ("bin", self.bin.as_ref(), Target::is_bin),
        };
        let packages = self.packages(project)?;
        let all = || {
            packages
                .iter()
                .flat_map(|&package| package.targets.iter().map(move |target| (package, target)))
        };
        let plain = |name: &str| name.replace('-', "_");
        let mut found = Vec::from_iter(all().filter(|(_, target)| {
            is_kind(target) && name.is_none_or(|name| plain(name) == plain(&target.name))
        }));
        let mut prefer = |is_preferred: &dyn Fn(&Package, &Target) -> bool| {
            if found.iter().any(|(package, target)| is_preferred(package, target)) {
                found.retain(|(package, target)| is_preferred(package, target));
            }
        };
        prefer(&|_, target| target.is_test());
        prefer(&|package, target| match name {
            Some(name) => *name == target.name,
            None => target.is_bin() && package.default_run.as_ref() == Some(&target.name),
        });
        if let [(package, target)] = found[..] {
            let is_library = is_library(target);
            let has_namesake = |other: &&Package| {
                let has_library =
                    other.targets.iter().any(self::is_library) || is_proc_macro(other);
                let is_alike = |one: &Target| one.name == target.name && one.kind == target.kind;
                other.id != package.id
                    && if is_library { has_library } else { other.targets.iter().any(is_alike) }
            };
            return Ok(Program {
                name: target.name.clone(),
                is_test: matches!(word, "test" | "lib" | "bench"),
                package: package.clone(),
                target: target.clone(),
                flag: if is_library { "--lib".into() } else { format!("--{word}={}", target.name) },
                names_package: self.package.is_some() || packages.iter().any(has_namesake),
                is_only_package: packages.len() == 1,
            });
        }
        let kind = if self.lib { "library" } else { "binary" };
        let cause = match name {
            _ if found.len() > 1 => "the project has several targets to run; choose one of:".into(),
            Some(name) => format!("there is no {word} target named {name:?}; there are:"),
            None => format!("the project has no {kind} target to run; choose one of:"),
        };
        let choices = if found.is_empty() { all().collect() } else { found };
        let flags = choices.into_iter().filter_map(|(package, target)| {
            let member = (packages.len() > 1).then(|| format!("--package {} ", package.name));
            Some(format!("{}--{} {}", member.unwrap_or_default(), flag_for(target)?, target.name))
        });
        bail!(with_list(&cause, &Vec::from_iter(flags)))
    }

    /// The member that `--package` names, or else the workspace's default members.
    fn packages<'a>(&self, project: &'a Project) -> Result<Vec<&'a Package>> {
        let members = project.workspace.workspace_packages();
        let Some(name) = &self.package else {
            return Ok(project.workspace.workspace_default_packages());
        };
        let is_named = |package: &Package| match name.split_once('@') {
            _ if package.id.repr == *name => true,
            Some((name, version)) => {
                package.name == name
                    && format!("{}.", package.version).starts_with(&format!("{version}."))
            }
            None => package.name == *name,
        };
        match members.iter().find(|package| is_named(package)) {
            Some(&package) => Ok(vec![package]),
            None => bail!(with_list(
                &format!("unknown package {name:?}: the workspace has"),
                &Vec::from_iter(members.iter().map(|package| package.name.as_str()))
            )),
        }
    }
}
