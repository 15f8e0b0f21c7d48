//! Writing a finished copy to the folder that the user has named.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use toml_edit::{DocumentMut, value};

use super::manifest::table_at;
use super::rewrite::Rewrite;
use super::sync::{self, Entries, Entry};
use super::{LeftOut, ProjectCopy};

impl ProjectCopy<'_> {
    /// The files of Cargo's configuration that apply in the current folder, and will not apply to a
    /// copy in `folder`.
    pub fn lost_configuration(&self, folder: &Path) -> Result<Vec<LeftOut>> {
        let here = std::env::current_dir()?;
        let outside = here.ancestors().filter(|above| !above.starts_with(self.project.root()));
        let lost =
            outside.filter(|above| !folder.starts_with(above)).map(|above| above.join(".cargo"));
        let files = lost.flat_map(|cargo| ["config", "config.toml"].map(|name| cargo.join(name)));
        // The configuration in Cargo's home applies everywhere, so it is never lost.
        let home = std::env::var_os("CARGO_HOME")
            .map(PathBuf::from)
            .or(std::env::home_dir().map(|home| home.join(".cargo")));
        let reason = "Cargo's configuration from outside the workspace does not apply in the copy";
        Ok(files
            .filter(|file| file.is_file() && file.parent() != home.as_deref())
            .map(|file| LeftOut { file: file.display().to_string(), reason: reason.into() })
            .collect())
    }

    /// Writes the swapped copy to `folder`. Unchanged files are copied from the original again, so
    /// that nothing which the checks generated is exported.
    pub fn export(mut self, rewrite: &Rewrite, folder: &Path) -> Result<()> {
        rewrite.texts().for_each(|(path, text)| self.set_text(path.into(), text.into()));
        let roots = self.workspaces().map(|workspace| &workspace.workspace_root);
        let locks = roots.map(|root| self.place(root.join("Cargo.lock")));
        for lock in Vec::from_iter(locks.filter(|lock| lock.exists())) {
            self.set_text(lock.clone(), fs::read(lock)?);
        }
        self.keep_configuration_inside()?;

        let moved = |(path, entry): (&PathBuf, &Entry)| {
            Some((folder.join(path.strip_prefix(self.mirror.root()).ok()?), entry.clone()))
        };
        let entries = Entries::from_iter(self.contents.entries.iter().filter_map(moved));
        sync::write(&entries, &Default::default())?;
        // Files were written as writable. Now give each the exact mode of its original.
        for (path, entry) in &entries {
            if let Entry::File(original) | Entry::Edited(original, _) = entry {
                fs::set_permissions(path, fs::metadata(original)?.permissions())?;
            }
        }
        Ok(())
    }

    /// Writes settings into the copy's Cargo configuration that keep patches, the lock file and the
    /// target folder inside the copy. The command overrides these for its own calls of Cargo, but
    /// the user's calls need them in a file.
    fn keep_configuration_inside(&mut self) -> Result<()> {
        let mut redirected = self.patches.clone();
        if self.has_moved_lock_file {
            let keys = vec!["resolver".into(), "lockfile-path".into()];
            redirected.push((keys, self.mirror.root().join("Cargo.lock")));
        }
        // If the copy shared the original's target folder, its programs would replace the
        // original's.
        if self.project.workspace.target_directory != self.project.root().join("target") {
            redirected.push((vec!["build".into(), "target-dir".into()], self.target()));
        }
        if redirected.is_empty() {
            return Ok(());
        }
        // If both `config` and `config.toml` exist, Cargo reads `config`.
        let plain = self.mirror.root().join(".cargo/config");
        let path = if plain.exists() { plain } else { plain.with_extension("toml") };
        let mut document: DocumentMut = fs::read_to_string(&path).unwrap_or_default().parse()?;
        for (keys, place) in redirected {
            let (key, tables) = keys.split_last().expect("a setting has a name");
            let relative = Path::new(".").join(place.strip_prefix(self.mirror.root())?);
            table_at(&mut document, tables)[key] = value(&*relative.to_string_lossy());
        }
        self.set_text(path, document.to_string().into());
        Ok(())
    }
}
