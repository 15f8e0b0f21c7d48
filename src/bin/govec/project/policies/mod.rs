//! The values of `--policy` for a project: built-in policies, and the user's own policy files.

mod file;
pub mod package;

use std::path::Path;
use std::rc::Rc;

use anyhow::{Error, Result};
use govec::policy::Named;

pub use self::file::PolicyFile;
use crate::terminal::arguments::is_rust_file;

#[derive(Clone)]
pub enum Policy {
    Named(Named),
    File(Rc<PolicyFile>),
}

impl Policy {
    pub const RUST: Self = Self::Named(Named::RUST);

    /// Returns each policy with its name as it was typed. The shell may have split the list into
    /// `arguments` anywhere.
    pub fn parse_list(arguments: &[String]) -> Result<Vec<(String, Self)>> {
        let words = Vec::from_iter(arguments.iter().flat_map(|argument| words(argument)));
        if words.is_empty() {
            return names("");
        }
        let mut policies = Vec::new();
        // Neighbouring words that are not files are parsed together, because "Go 1.22" is one name.
        for run in words.chunk_by(|left, right| !is_rust_file(left) && !is_rust_file(right)) {
            if is_rust_file(run[0]) {
                let file = PolicyFile::read(run[0])?;
                policies.push((file.name.clone(), Self::File(file.into())));
            } else {
                policies.extend(names(&run.join(" "))?);
            }
        }
        Ok(policies)
    }

    /// The policy's name in `GOVEC_POLICY` and in a stored report.
    pub fn name(&self) -> String {
        match self {
            Self::Named(policy) => policy.to_string(),
            Self::File(file) => file.name.clone(),
        }
    }

    pub fn named(&self) -> Option<Named> {
        if let Self::Named(policy) = self { Some(*policy) } else { None }
    }

    pub fn file(&self) -> Option<&PolicyFile> {
        if let Self::File(file) = self { Some(file) } else { None }
    }
}

/// Splits one argument at commas and spaces, except where they are part of a policy file's path.
fn words(argument: &str) -> Vec<&str> {
    let is_file = |text: &str| is_rust_file(text) && Path::new(text).is_file();
    if is_file(argument) {
        return vec![argument];
    }
    let starts_a_list = |word: &str| {
        is_rust_file(word) || word.eq_ignore_ascii_case("go") || Named::parse_list(word).is_ok()
    };
    let mut words = Vec::new();
    for part in argument.split(',').map(str::trim) {
        let is_list = part.split_whitespace().next().is_some_and(starts_a_list);
        if is_file(part) || is_rust_file(part) && !is_list {
            words.push(part);
        } else {
            words.extend(part.split_whitespace());
        }
    }
    words
}

fn names(list: &str) -> Result<Vec<(String, Policy)>> {
    let policies = Named::parse_list(list).map_err(|error| {
        let forms = format!("{error}, or a file whose name ends in .rs");
        Error::from(error).context(forms)
    })?;
    Ok(policies.into_iter().map(|(name, policy)| (name, Policy::Named(policy))).collect())
}

#[cfg(test)]
mod tests {
    use super::words;

    #[test]
    fn a_list_is_split_at_commas_and_spaces_but_not_within_a_path() {
        assert_eq!(words("rust, go 1.22,,a.rs b.RS "), ["rust", "go", "1.22", "a.rs", "b.RS"]);
        assert_eq!(words("all mine.rs"), ["all", "mine.rs"]);
        assert_eq!(words("2x,my policies/missing.rs"), ["2x", "my policies/missing.rs"]);
    }
}
