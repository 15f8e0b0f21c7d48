//! The lock file for a copy of the project, so that the copy builds with the same versions.

use std::fs;

use anyhow::{Context, Result};
use cargo_metadata::Package;
use toml_edit::Array;

use super::Project;

impl Project {
    /// The text of the project's lock file. If the configuration has moved that file, Cargo does not
    /// say where to, so an equivalent is made from the package graph. Cargo adds the checksums.
    pub fn lock_file(&self, is_moved: bool) -> Result<String> {
        if !is_moved {
            let path = self.root().join("Cargo.lock");
            return fs::read_to_string(&path)
                .with_context(|| format!("cannot read {}", path.display()));
        }
        let reference = |Package { name, version, source, .. }: &Package| match source {
            Some(source) => format!("{name} {version} ({source})"),
            None => format!("{name} {version}"),
        };
        let (graph, mut text) = (self.whole_graph()?, String::from("version = 4\n"));
        for node in graph.resolve.iter().flat_map(|resolve| &resolve.nodes) {
            let Package { name, version, source, .. } = &graph[&node.id];
            let used = Array::from_iter(node.dependencies.iter().map(|id| reference(&graph[id])));
            text += &format!("[[package]]\nname = '{name}'\nversion = '{version}'\n");
            text.extend(source.iter().map(|source| format!("source = {:?}\n", source.repr)));
            text += &format!("dependencies = {used}\n");
        }
        Ok(text)
    }
}
