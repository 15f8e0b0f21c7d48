//! Plans and writes a copy of a project that builds as the original does, with govec added to it.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;
use cargo_metadata::{Metadata, Package};

use super::contents::Contents;
use super::manifest::Manifest;
use super::mirror::{GOVEC_DIR, Mirror};
use super::rewrite::SUPPORT;
use super::sync::{self, Entry, Stamps};
use crate::project::files::{FileMap, ending_like, private_folder, touch};
use crate::project::library::{self, POLICIES};
use crate::project::{
    Allocator, Cargo, GOVEC, Options, Patch, PathVariable, PolicyPackage, Project, folder_of,
    is_proc_macro,
};

/// Why a package is in the copy.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Membership {
    /// It is a member of the project's workspace, or of a fuzz workspace.
    Member,
    /// A dependency or a `[patch]` names it by path.
    PathDependency,
    /// `--dependency` names it.
    Named,
}

pub struct ProjectCopy<'a> {
    pub project: &'a Project,
    /// The separate workspaces that hold the project's cargo-fuzz targets.
    pub fuzzers: Vec<Metadata>,
    pub(super) allocator: Allocator,
    pub(super) mirror: Mirror,
    /// The packages that are in the copy, with their original paths.
    pub(super) packages: Vec<(Package, Membership)>,
    /// Every file, folder and link to write.
    pub(super) contents: Contents,
    /// Each `[patch]` by path in Cargo's configuration: the TOML keys that lead to its `path`, and
    /// the package's folder in the copy.
    pub(super) patches: Vec<(Vec<String>, PathBuf)>,
    /// Whether Cargo's configuration moves the lock file out of the workspace's root.
    pub(super) has_moved_lock_file: bool,
    /// Whether the vectors grow by a [`PolicyPackage`].
    pub(super) has_policies: bool,
}

impl<'a> ProjectCopy<'a> {
    /// Plans a copy below `base`. It creates only that folder, and writes no file yet. The
    /// project's lock file must be up to date. `named` are the packages that `--dependency` names.
    pub fn plan(
        project: &'a Project,
        options: &Options,
        named: Vec<Package>,
        base: &Path,
        fuzzers: Vec<Metadata>,
        policies: Option<&PolicyPackage>,
    ) -> Result<Self> {
        // The project may be private only through the modes of its parent folders, which are not
        // copied. So the copy's own parent must be private.
        private_folder(base)?;
        let (mut mirror, patches) =
            (Mirror::new(project.root(), base), project.configured_patches()?);
        let workspaces = [&project.workspace].into_iter().chain(&fuzzers);
        let members = Vec::from_iter(workspaces.flat_map(|workspace| &workspace.packages));
        let mut packages =
            Vec::from_iter(members.iter().map(|&package| (package.clone(), Membership::Member)));
        let mut roots = Vec::new();
        for (package, root) in project.path_dependencies(&members, &patches)? {
            packages.push((package, Membership::PathDependency));
            roots.push(root);
        }
        for package in named {
            let is_new = packages.iter().all(|(known, _)| known.id != package.id);
            let Some(source) = package.source.as_ref().filter(|_| is_new) else { continue };
            // A package from git may inherit settings from its workspace, so copy that workspace
            // too.
            if source.repr.starts_with("git+") {
                let workspace = project.cargo.members(package.manifest_path.as_ref())?;
                roots.push(workspace.workspace_root.into());
            }
            packages.push((package, Membership::Named));
        }
        let folders = packages.iter().map(|(package, _)| folder_of(package));
        roots.iter().map(PathBuf::as_path).chain(folders).for_each(|folder| mirror.include(folder));
        let contents =
            Contents::of(&mirror, project.folder.parent().expect("it lies in the target folder"))?;
        let patches = patches.into_iter().filter_map(|Patch { source, name, folder }| {
            let keys = ["patch", patch_key(&source), &name, "path"].map(String::from);
            Some((keys.into(), mirror.to_copy(&folder)?))
        });
        let mut copy = Self {
            patches: patches.collect(),
            project,
            fuzzers,
            allocator: options.allocator.unwrap_or_default(),
            mirror,
            packages,
            contents,
            has_moved_lock_file: project.settings.moves_lock_file(&project.cargo)?,
            has_policies: policies.is_some(),
        };
        let lock = project.lock_file(copy.has_moved_lock_file)?;
        copy.add_to_govec_dir(policies.map(|policies| policies.files.clone()).unwrap_or_default());
        copy.edit_manifests(&roots, &lock)?;
        copy.set_text(copy.mirror.root().join("Cargo.lock"), lock.into());
        copy.add_to_govec_dir(library::files(project)?);
        Ok(copy)
    }

    /// How to call Cargo on the copy of the workspace whose original root is `root`.
    pub(super) fn cargo(&self, root: &Path) -> Result<Cargo> {
        let mut cargo = self.project.cargo.for_own_workspace(&self.place(root))?;
        let key = |parts: &[String]| {
            Vec::from_iter(parts.iter().map(|part| toml_edit::Key::new(part).to_string())).join(".")
        };
        for (keys, place) in &self.patches {
            cargo = cargo.with_path(&key(keys), place);
        }
        // Point variables that hold a path in the project at the copy. Build scripts use them to
        // find the workspace, and may write there.
        let shell = env::var_os("PWD").map(PathBuf::from);
        let shell = shell.map(|path| PathVariable { name: "PWD".into(), path, is_forced: false });
        let variables = self.project.settings.path_variables.iter().chain(&shell);
        for PathVariable { name, path, is_forced } in variables {
            let Some(place) = self.mirror.to_copy(path) else { continue };
            let place = ending_like(path, place);
            cargo = match is_forced {
                true => cargo.with_path(&key(&["env", name, "value"].map(String::from)), &place),
                false => cargo.with_variable(name, &place),
            };
        }
        Ok(cargo)
    }

    /// The project's workspace, and those of its fuzz targets.
    pub(super) fn workspaces(&self) -> impl Iterator<Item = &Metadata> {
        [&self.project.workspace].into_iter().chain(&self.fuzzers)
    }

    /// The target folder for the copy's builds. It lies inside the copy, because some build scripts
    /// find the workspace by going up from their output folder.
    pub(super) fn target(&self) -> PathBuf {
        self.mirror.root().join("target")
    }

    /// Maps a path of the original to its path in the copy. A path that is not copied stays as it
    /// is.
    pub fn place(&self, original: impl AsRef<Path>) -> PathBuf {
        self.mirror.to_copy(original.as_ref()).unwrap_or(original.as_ref().into())
    }

    /// The copy's `.govec` folder, which holds everything that the command adds.
    pub(super) fn govec_dir(&self) -> PathBuf {
        self.mirror.root().join(GOVEC_DIR)
    }

    /// The folders of the packages that the command adds.
    pub(super) fn added_folders(&self) -> [PathBuf; 4] {
        ["govec", "vendor", SUPPORT, POLICIES].map(|name| self.govec_dir().join(name))
    }

    /// Sets the text that a file will have in the copy, and adds the file if the original has none.
    pub(super) fn set_text(&mut self, path: PathBuf, text: Vec<u8>) {
        let entry = match self.contents.entries.remove(&path) {
            Some(Entry::File(original) | Entry::Edited(original, _)) => {
                Entry::Edited(original, text)
            }
            _ => Entry::Text(text),
        };
        self.contents.entries.insert(path, entry);
    }

    /// Adds files whose paths are relative to the `.govec` folder.
    pub(super) fn add_to_govec_dir(&mut self, files: FileMap) {
        let own = self.govec_dir();
        files.into_iter().for_each(|(path, text)| self.set_text(own.join(path), text));
    }

    /// Writes the files, over those of an earlier copy.
    pub(super) fn write(&self, earlier: &Stamps) -> Result<Stamps> {
        let stamps = sync::write(&self.contents.entries, earlier)?;
        // An ignored file may be a build script's output, generated in the original with other
        // features. If one was just copied over the copy's version, touch the build scripts so that
        // Cargo runs them again.
        let is_new = |path: &PathBuf| {
            stamps.get(&*path.to_string_lossy()) != earlier.get(&*path.to_string_lossy())
        };
        if self.contents.ignored.iter().any(is_new) {
            let targets = self.packages.iter().flat_map(|(package, _)| &package.targets);
            let scripts = targets.filter(|target| target.is_custom_build());
            (scripts.map(|target| self.place(&target.src_path)))
                .filter(|script| self.contents.entries.contains_key(script))
                .try_for_each(|script| touch(&script))?;
        }
        Ok(stamps)
    }

    /// The packages whose source may be rewritten.
    pub(super) fn swappable(&self) -> impl Iterator<Item = &Package> {
        self.packages.iter().map(|(package, _)| package).filter(|package| is_swappable(package))
    }

    /// Edits the manifests for the copy: their paths lead into it, the packages that `--dependency`
    /// names are patched in, and every swappable package depends on the support crate.
    fn edit_manifests(&mut self, other_roots: &[PathBuf], lock: &str) -> Result<()> {
        let roots = self.workspaces().map(|workspace| workspace.workspace_root.as_std_path());
        let folders = roots
            .chain(other_roots.iter().map(PathBuf::as_path))
            .chain(self.packages.iter().map(|(package, _)| folder_of(package)));
        let read = |folder: &Path| {
            let path = self.place(folder.join("Cargo.toml"));
            Ok((path.clone(), Manifest::read(&path, &self.mirror)?))
        };
        let mut manifests = folders.map(read).collect::<Result<BTreeMap<_, _>>>()?;

        for workspace in self.workspaces() {
            let path = self.place(workspace.workspace_root.join("Cargo.toml"));
            let root = manifests.get_mut(&path).expect("every workspace's manifest was read");
            let packages = self.packages.iter().map(|(package, _)| package);
            let outside = (packages.filter(|one| !workspace.workspace_members.contains(&one.id)))
                .map(|package| self.place(folder_of(package)))
                .filter(|path| !path.starts_with(self.govec_dir()));
            root.make_root(self.govec_dir(), outside);
            for (package, _) in self.packages.iter().filter(|(_, role)| *role == Membership::Named)
            {
                let source = package.source.as_ref().map_or("", |source| patch_key(&source.repr));
                root.patch(source, package, &self.place(folder_of(package)));
            }
        }
        let (lock, support) = (lock.parse()?, self.govec_dir().join(SUPPORT));
        for package in self.swappable() {
            let manifest = manifests.get_mut(&self.place(&package.manifest_path));
            manifest.expect("every manifest was read").depend_on_support(package, &support, &lock);
        }
        for (path, manifest) in manifests {
            self.set_text(path, manifest.document.to_string().into());
        }
        Ok(())
    }
}

/// Whether the package's source may be rewritten. A procedural macro runs in the compiler and not
/// in the program, and govec itself needs std's `Vec` to implement `GoVec`.
pub(super) fn is_swappable(package: &Package) -> bool {
    !is_proc_macro(package) && package.name != GOVEC
}

/// The key under `[patch]` for a source, given as Cargo's metadata writes it.
fn patch_key(source: &str) -> &str {
    if (cargo_metadata::Source { repr: source.into() }).is_crates_io() {
        return "crates-io";
    }
    let url = source.trim_start_matches("git+").trim_start_matches("registry+");
    url.split(['?', '#']).next().unwrap_or(url)
}
