//! Writing a finished copy to the folder that the user has named.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use toml_edit::{DocumentMut, value};

use super::contents::{Entries, Entry};
use super::manifest::table_at;
use super::rewrite::Rewrite;
use super::{LeftOut, ProjectCopy, sync};

impl ProjectCopy<'_> {
    /// Names each file of Cargo's configuration that applies here, and will not apply in `folder`.
    pub fn lost_configuration(&self, folder: &Path) -> Result<Vec<LeftOut>> {
        let here = std::env::current_dir()?;
        let lost = here
            .ancestors()
            .filter(|above| !above.starts_with(self.project.root()) && !folder.starts_with(above));
        let files = lost.flat_map(|above| {
            ["config", "config.toml"].map(|name| above.join(".cargo").join(name))
        });
        // Cargo reads the one in its home folder from everywhere.
        let home = std::env::var_os("CARGO_HOME")
            .map(PathBuf::from)
            .or(std::env::home_dir().map(|home| home.join(".cargo")));
        let reason = "Cargo's configuration from outside the workspace does not apply in the copy";
        Ok(files
            .filter(|file| file.is_file() && file.parent() != home.as_deref())
            .map(|file| LeftOut { file: file.display().to_string(), reason: reason.into() })
            .collect())
    }

    /// The files come from the original once more, so nothing that the checks have built is among them.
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
        // Until now every file had to be writable.
        for (path, entry) in &entries {
            if let Entry::File(original) | Entry::Edited(original, _) = entry {
                fs::set_permissions(path, fs::metadata(original)?.permissions())?;
            }
        }
        Ok(())
    }

    /// The user's own calls of Cargo in the copy need what the command's calls got as flags.
    fn keep_configuration_inside(&mut self) -> Result<()> {
        let mut redirected = self.patches.clone();
        if self.has_moved_lock_file {
            redirected.push((
                vec!["resolver".into(), "lockfile-path".into()],
                self.mirror.root().join("Cargo.lock"),
            ));
        }
        // In a target folder that the two share, the copy's programs would replace the original's.
        if self.project.workspace.target_directory != self.project.root().join("target") {
            redirected.push((vec!["build".into(), "target-dir".into()], self.target()));
        }
        if redirected.is_empty() {
            return Ok(());
        }
        // Cargo prefers the name without an ending.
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
