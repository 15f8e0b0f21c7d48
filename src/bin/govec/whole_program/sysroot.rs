//! Builds the patched std and its *runtime*, and keeps both in the user's cache folder. The runtime
//! is the shared library that the patched std loads, which has the policy and sends the events.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize};

use super::patch::{self, Tier};
use super::{cache, probe};
use crate::project::files::{self, FileMap, key_of, link, read_folder, remove, write_if_changed};
use crate::project::stand_in::LineFlags;
use crate::project::{Build, BuildDir, CompileError, Project, Settings, library, run_in};
use crate::terminal::interrupt;

/// The only target that this builder is tested on. It refuses all others.
pub const TARGET: &str = "x86_64-unknown-linux-gnu";

/// The minor version of the oldest Rust release that the patch supports.
const OLDEST_MINOR: u32 = 88;

/// The flags that the released std is built with. Without the three about MIR, a program inlines
/// different parts of std, and takes up to 4% more instructions. Two flags are ours, and keep a
/// vector's element type in the name of its functions: v0 symbol names, and no merging of equal
/// functions.
const STD_FLAGS: [&str; 9] = [
    "-Zforce-unstable-if-unmarked",
    "-Zinline-mir",
    "-Zinline-mir-preserve-debug",
    "-Zmir-strip-debuginfo=locals-in-tiny-functions",
    "-Cembed-bitcode=yes",
    "-Cforce-frame-pointers=yes",
    "-Csymbol-mangling-version=v0",
    "-Zmerge-functions=disabled",
    "--cap-lints=allow",
];

/// The folder of std's source as the debug information names it, wherever the cache is. Reports know
/// std by the first name, which the released std has too.
const LIBRARY: &str = "/rustc/govec/library";

/// The name prefixes of the toolchain's libraries for coverage and for the sanitizers. They do not
/// depend on std, so the patched sysroot links to them.
const REUSED_LIBRARIES: [&str; 2] = ["libprofiler_builtins-", "librustc-"];

/// The source code that works out the patch and the [`Fit`]. It is part of the cache's key, so that a
/// change to this code rebuilds std.
const PATCHER: [&str; 4] = [
    include_str!("../project/stand_in/line_flags.rs"),
    include_str!("patch.rs"),
    include_str!("../project/source_file.rs"),
    include_str!("../project/tokens.rs"),
];

/// The file in a sysroot that holds its [`Fit`].
const FIT: &str = "fit.json";
/// The runtime's file in the cache.
const RUNTIME: &str = "libgovec.so";

/// One of the two builds of the patched std.
pub struct StdKind {
    pub name: &'static str,
    /// The tiers that can serve it, the best first.
    tiers: &'static [Tier],
}

/// The std that asks the policy, and reports nothing.
pub const TIMED: StdKind = StdKind { name: "timed", tiers: &[Tier::Policy] };
/// The std that also reports blocks and vectors, as far as the patch fits its source.
pub const WATCHED: StdKind =
    StdKind { name: "watched", tiers: &[Tier::Lengths, Tier::Growths, Tier::Blocks] };

/// How much of the patch works in a std that has been built.
#[derive(Serialize, Deserialize)]
pub struct Fit {
    pub tier: Tier,
    /// Why the next higher tier does not work. `None` if `tier` is the best for this [`StdKind`] of
    /// std.
    pub obstacle: Option<String>,
    /// They are kept here because they are slow to find out.
    pub line_flags: LineFlags,
}

/// The Rust toolchain that the project uses.
pub struct Toolchain {
    /// The toolchain's version, as `rustc --version` prints it.
    pub name: String,
    /// The toolchain's own sysroot.
    root: PathBuf,
    /// The folder `library` of rust-src.
    source: PathBuf,
    /// A hash of everything that the patched std is made from. It names std's folder in the cache.
    key: String,
}

/// A patched std that is ready to build against.
pub struct Prepared {
    pub sysroot: PathBuf,
    pub fit: Fit,
    /// The shared library that has the policy and sends the events.
    pub runtime: PathBuf,
    /// A hash of the sysroot's files. A program that was built on other files does not link with these.
    pub digest: String,
    /// The folders of the code that we add, as the debug information names them.
    pub added: Vec<PathBuf>,
}

impl Toolchain {
    /// Finds the project's toolchain and its std's source. Fails if the patch does not fit that
    /// source.
    pub fn find(settings: &Settings) -> Result<Self> {
        let (version, root) =
            interrupt::both(|| settings.ask_rustc("-vV"), || settings.ask_rustc("--print=sysroot"));
        let (version, root) = (version?, PathBuf::from(root?));
        let name = version.lines().next().unwrap_or("rustc").to_owned();
        let minor = name.split('.').nth(1).and_then(|minor| minor.parse().ok());
        ensure!(
            minor >= Some(OLDEST_MINOR),
            "--whole-program needs Rust 1.{OLDEST_MINOR} or later, and the project uses {name}"
        );
        // The toolchain's own rust-src is preferred. People set `RUST_SRC_PATH` once for their
        // editor, so it may belong to another toolchain.
        let own = root.join("lib/rustlib/src/rust/library");
        let named = env::var_os("RUST_SRC_PATH")
            .filter(|path| !path.is_empty() && !own.join("alloc/src").is_dir())
            .map(std::path::absolute)
            .transpose()?;
        let source = named.clone().unwrap_or(own);
        if !source.join("alloc/src").is_dir() {
            let detail = named.map_or(format!("It is not at {}.", source.display()), |path| {
                format!("RUST_SRC_PATH must name the folder `library`, and is {}.", path.display())
            });
            bail!(
                "--whole-program needs std's source: run `rustup component add rust-src`\n\n{detail}"
            );
        }
        let alloc = source.join("alloc/src");
        // No experiment works with less than the tier `Blocks`, so a std that it does not fit is
        // refused now. The result includes the new files that every tier adds, and so goes into the
        // key.
        let least =
            patch::apply(&alloc, Tier::Blocks).map_err(|cause| cannot_patch(&name, cause))?;
        let constants = (PATCHER, STD_FLAGS, REUSED_LIBRARIES);
        let key = key_of((&version, &root, &source, read_folder(&alloc)?, least, constants));
        Ok(Self { name, root, source, key })
    }

    /// Builds the runtime and the std of this `kind`, unless the cache has them.
    pub fn prepare(&self, kind: &StdKind, build_dir: &BuildDir<'_>) -> Result<Prepared> {
        let project @ Project { progress, folder, .. } = build_dir.project;
        let folders = etcetera::choose_base_strategy().context("there is no cache folder")?;
        let cache = files::real_folder(&folders.cache_dir().join("govec"))?;
        let (runtime_folder, runtime) = match &build_dir.policies {
            // A runtime with policy files is kept in the project's target folder, where Cargo
            // rebuilds only what an edit changes.
            Some(policies) => {
                let source = folder.join("runtime");
                (source.clone(), self.build_runtime(&source, Some(&policies.files), project)?)
            }
            None => {
                let key = key_of((&self.name, Vec::from_iter(library::sources())));
                let shared = cache.join(format!("runtime-{key}"));
                let (source, built) = (shared.join("source"), shared.join("built"));
                cache::intact(&built, progress, |unfinished| {
                    remove(&source)?;
                    let library = self.build_runtime(&source, None, project)?;
                    files::copy_file(&library, &unfinished.join(RUNTIME))?;
                    remove(&source)
                })?;
                (shared, built.join(RUNTIME))
            }
        };
        let std = cache.join(format!("std-{}", self.key));
        let sysroot = std.join(kind.name);
        let digest = cache::intact(&sysroot, progress, |unfinished| {
            // The two kinds share a target folder, so that `core` is built once. Cargo does not
            // notice damage there, and the folder of a build that was cut short has no list to check
            // it by. So a failure is believed only from an empty folder.
            let target = std.join("target");
            let build = || self.build_best_std(kind, unfinished, &runtime, project);
            let fit = match (target.exists(), build()) {
                (true, Err(_)) if interrupt::check().is_ok() => {
                    remove(&target).and_then(|()| build())
                }
                (_, fit) => fit,
            };
            fs::write(unfinished.join(FIT), serde_json::to_vec(&fit?)?)?;
            let has_other = [TIMED, WATCHED].iter().any(|kind| std.join(kind.name).exists());
            if has_other { remove(&target) } else { Ok(()) }
        })?;
        let fit = serde_json::from_slice(&fs::read(sysroot.join(FIT))?)?;
        let added = vec![Path::new(LIBRARY).join("alloc/src/govec"), runtime_folder];
        Ok(Prepared { sysroot, fit, runtime, digest, added })
    }

    /// Builds std with the best tier whose patch applies, compiles, and reports the probe program's
    /// figures correctly.
    fn build_best_std(
        &self,
        kind: &StdKind,
        sysroot: &Path,
        runtime: &Path,
        project: &Project,
    ) -> Result<Fit> {
        let std = format!("{} std for {}", kind.name, self.name);
        project.progress.step(&format!("Building a {std}, once: this takes a minute or two"));
        let mut obstacle = None;
        for &tier in kind.tiers {
            remove(sysroot)?;
            let failure = match patch::apply(&self.source.join("alloc/src"), tier) {
                Err(cause) => Some(format!("{cause:#}")),
                Ok(patch) => match self.build_std(patch, sysroot, project)? {
                    Some(error) => Some(error),
                    None => probe::check(&self.build_probe(sysroot, project)?, runtime, tier)?,
                },
            };
            if failure.is_none() {
                remove(&sysroot.join("probe"))?;
                return Ok(Fit { tier, obstacle, line_flags: LineFlags::of(&project.settings)? });
            }
            obstacle = failure;
        }
        Err(cannot_patch(&self.name, obstacle.unwrap_or_default()))
    }

    /// Builds the probe program on `sysroot`, and returns the path of its executable.
    fn build_probe(&self, sysroot: &Path, project: &Project) -> Result<PathBuf> {
        let folder = sysroot.join("probe");
        let manifest = "package = { name = 'probe', edition = '2024' }\nworkspace = {}\n";
        write_if_changed(&folder.join("Cargo.toml"), manifest.as_bytes())?;
        write_if_changed(&folder.join("src/main.rs"), probe::PROGRAM.as_bytes())?;
        let flag = format!("--sysroot={}", sysroot.display());
        let command = self.build_command(project, &folder, &[&flag, "--cap-lints=allow"])?;
        Ok(build(command, &folder, project, "no program builds on the patched std")?.join("probe"))
    }

    /// A `cargo build` in `folder` with the project's toolchain, but without the project's
    /// configuration or the user's flags.
    fn build_command(&self, project: &Project, folder: &Path, flags: &[&str]) -> Result<Command> {
        let (mut cargo, own) =
            (project.cargo.for_own_workspace(folder)?, self.root.join("bin/cargo"));
        if own.is_file() {
            cargo.program = own;
        }
        let mut command = cargo.command("build", &folder.join("Cargo.toml"));
        run_in(&mut command, folder)?;
        let names = env::vars_os().map(|(name, _)| name);
        for name in names.filter(|name| name.as_encoded_bytes().starts_with(b"CARGO_PROFILE_")) {
            command.env_remove(name);
        }
        command.env("RUSTC", self.root.join("bin/rustc")).env("CARGO_INCREMENTAL", "0");
        command.env("RUSTC_WRAPPER", "").env("RUSTC_WORKSPACE_WRAPPER", "");
        command.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
        command.args(["--release", "--target", TARGET]);
        let profile =
            ["opt-level=3", "codegen-units=1", "lto=false", "strip=false", "panic='unwind'"];
        command.args(profile.map(|setting| format!("--config=profile.release.{setting}")));
        Ok(command)
    }

    /// Builds the runtime in the folder `source`, and returns the path of the shared library.
    fn build_runtime(
        &self,
        source: &Path,
        policies: Option<&FileMap>,
        project: &Project,
    ) -> Result<PathBuf> {
        project.progress.step("Bringing the policy's runtime up to date");
        let (policy, decide) = match policies {
            Some(_) => ("govec_policies::Chosen", "decide"),
            None => ("govec::policy::Runtime", "get"),
        };
        let code = format!(
            "#[unsafe(no_mangle)]
            extern \"C\" fn govec_hooks(is_watched: bool) -> impl Copy {{
                govec::policy::Runtime::hooks_for_std::<{policy}, _>(is_watched, {policy}::{decide})
            }}"
        );
        library::write_workspace(project, source, "'internal-std-runtime'", &code, policies)?;
        let mut command = self.build_command(project, source, &["-Cforce-frame-pointers=yes"])?;
        command.arg("--config=profile.release.lto=true");
        let failure = format!("govec's runtime does not build with {}", self.name);
        Ok(build(command, source, project, &failure)?.join("libruntime.so"))
    }

    /// Builds the patched std beside `sysroot`, and installs it there. A compile error in `alloc` is
    /// returned as `Some`, because it may be the patch's fault, and a lower tier may still work.
    fn build_std(
        &self,
        patch: FileMap,
        sysroot: &Path,
        project: &Project,
    ) -> Result<Option<String>> {
        let [library, target] = ["library", "target"].map(|name| sysroot.with_file_name(name));
        self.write_source(&library, patch)?;
        let remap = format!("--remap-path-prefix={}={LIBRARY}", library.display());
        let flags = [&STD_FLAGS[..], &[&remap]].concat();
        let mut command = self.build_command(project, &library, &flags)?;
        // The second variable makes Cargo put a hash of our own into the names of std's shared
        // libraries.
        command.envs([("RUSTC_BOOTSTRAP", "1"), ("__CARGO_DEFAULT_LIB_METADATA", "govec")]);
        command.args([
            "--package=sysroot",
            "--features=backtrace,panic-unwind",
            "--config=profile.release.debug=1",
            // `panic_abort` must be built with `-Cpanic=abort`. Later Rust releases say so in std's
            // manifest.
            "-Zprofile-rustflags",
            "--config=profile.release.package.panic_abort.rustflags=['-Cpanic=abort']",
        ]);
        let build = Build::run(&mut command, &library, &target, &project.progress)?;
        if let Some(CompileError { diagnostic, crate_root, .. }) = build.errors.first()
            && crate_root.ends_with("alloc/src/lib.rs")
            && !diagnostic.spans.is_empty()
        {
            return Ok(Some(format!("the patched alloc does not compile: {}", diagnostic.message)));
        }
        let failure = format!("the patched std does not build with {}", self.name);
        ensure!(build.succeeded, build.failure(&failure));
        self.install(&build, &target.join(TARGET), sysroot)?;
        Ok(None)
    }

    /// Fills `sysroot` with the libraries that `build` wrote to `output`, and with links to the
    /// other files that it needs from the toolchain.
    fn install(&self, build: &Build, output: &Path, sysroot: &Path) -> Result<()> {
        let [from, to] = [&*self.root, sysroot].map(|root| root.join("lib/rustlib").join(TARGET));
        let libraries = to.join("lib");
        fs::create_dir_all(&libraries)?;
        let built = build.artifacts.iter().flat_map(|artifact| &artifact.filenames);
        let rlibs =
            built.filter(|file| file.starts_with(output) && file.extension() == Some("rlib"));
        for rlib in rlibs.filter(|file| !file.as_str().contains("libsysroot")) {
            // Cargo reports std's shared library without the hash that programs know it by. A newer
            // Cargo leaves a library's metadata out of its `.rlib`, and only in the `.rmeta`.
            let files = ["rlib", "rmeta", "so"].map(|extension| rlib.with_extension(extension));
            for file in files.iter().filter(|file| file.exists()) {
                fs::copy(file, libraries.join(file.file_name().unwrap_or_default()))?;
            }
        }
        for entry in fs::read_dir(from.join("lib"))? {
            let name = entry?.file_name();
            if REUSED_LIBRARIES.iter().any(|start| name.to_string_lossy().starts_with(start)) {
                link(&from.join("lib").join(&name), &libraries.join(name))?;
            }
        }
        // This folder has the linker that comes with the toolchain.
        link(&from.join("bin"), &to.join("bin"))
    }

    /// Lays out std's source in `library`. `alloc` is copied, to be patched, and so are the
    /// top-level files, which Cargo may write. The other folders are links.
    fn write_source(&self, library: &Path, patched: FileMap) -> Result<()> {
        for entry in fs::read_dir(&self.source)? {
            let (from, to) = entry.map(|entry| (entry.path(), library.join(entry.file_name())))?;
            if from.is_file() {
                write_if_changed(&to, &fs::read(from)?)?;
            } else if !from.ends_with("alloc") {
                link(&from, &to)?;
            }
        }
        let mut alloc = read_folder(&self.source.join("alloc"))?;
        alloc.extend(patched.into_iter().map(|(file, text)| (Path::new("src").join(file), text)));
        files::write_folder(&library.join("alloc"), &alloc)
    }
}

/// Runs a [`Toolchain::build_command`] on the workspace in `folder`, and returns the folder of its output.
fn build(mut command: Command, folder: &Path, project: &Project, failure: &str) -> Result<PathBuf> {
    let target = folder.join("target");
    let build = Build::run(&mut command, folder, &target, &project.progress)?;
    ensure!(build.succeeded, build.failure(failure));
    Ok(target.join(TARGET).join("release"))
}

fn cannot_patch(toolchain: &str, cause: impl std::fmt::Display) -> Error {
    anyhow!("--whole-program cannot patch the std of {toolchain}\n\n{cause:#}")
}
