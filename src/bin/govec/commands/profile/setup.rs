//! What the command line says of a run's work, which must be the same as for the baseline.

use std::cell::LazyCell;
use std::ffi::OsString;
use std::ops::Deref;
use std::path::Path;
use std::thread;

use argon2::{Algorithm, Argon2, Params, Version};
use bstr::ByteSlice;
use govec::display::printable;
use serde::{Deserialize, Serialize};

use crate::experiment::Conditions;
use crate::project::BuildDir;

/// The key `setup` of the JSON report.
#[derive(Clone, Serialize, Deserialize)]
pub struct Setup {
    /// It is empty if there are no arguments. A user whose arguments must vary sets it to null.
    arguments_digest: Option<String>,
    /// The Cargo flags that choose the features.
    features: Vec<String>,
    cargo_profile: String,
    expected_status: u8,
}

impl Setup {
    /// The digest is slow on purpose, so a thread works it out, and the result waits for that when it
    /// is first used.
    pub fn start(
        build_dir: &BuildDir<'_>,
        conditions: &Conditions,
    ) -> impl Deref<Target = Self> + use<> {
        let BuildDir { project, program, profile, .. } = build_dir;
        let (arguments, root) = (conditions.arguments.clone(), project.root().to_owned());
        let target = program.identity();
        let digest = thread::spawn(move || digest(&arguments, &root, &target));
        let rest = Self {
            arguments_digest: None,
            features: project.feature_flags.clone(),
            cargo_profile: (*profile).into(),
            expected_status: conditions.expect_status,
        };
        LazyCell::new(move || Self {
            arguments_digest: Some(digest.join().expect("it does not panic")),
            ..rest
        })
    }

    /// Says how this setup, which is the baseline's, differs from `now`. The text follows "it was
    /// made".
    pub fn difference(&self, now: &Self) -> Option<String> {
        let (stored, current) = (self.flags(), now.flags());
        if let Some((stored, now)) = stored.iter().zip(&current).find(|(stored, now)| stored != now)
        {
            return Some(format!("with {}, and this run would be with {now}", printable(stored)));
        }
        match self.arguments_digest.as_deref()? {
            stored if Some(stored) == now.arguments_digest.as_deref() => None,
            "" => Some("without arguments for the program".into()),
            _ => Some("with other arguments for the program".into()),
        }
    }

    fn flags(&self) -> [String; 3] {
        let features = match &self.features[..] {
            [] => "the default features".into(),
            flags => flags.join(" "),
        };
        [
            features,
            format!("--profile={}", self.cargo_profile),
            format!("--expect-status={}", self.expected_status),
        ]
    }
}

/// A digest of the program's arguments, which can hold secrets.
///
/// It is a password hash, so that each guess at a secret is slow, and it has only 32 bits, so that a
/// long search finds false matches. The salt is the `target` and not random, so that recording again
/// does not change a committed file. The `workspace`'s path counts the same in every checkout.
fn digest(arguments: &[OsString], workspace: &Path, target: &str) -> String {
    if arguments.is_empty() {
        return String::new();
    }
    let workspace = workspace.as_os_str().as_encoded_bytes();
    let words = arguments.iter().map(|word| word.as_encoded_bytes().replace(workspace, "\x01"));
    let mut digest = [0; 4];
    // The costs are spelled out, since stored digests must outlast a change of the crate's defaults.
    Params::new(19 << 10, 2, 1, None)
        .map(|costs| Argon2::new(Algorithm::Argon2id, Version::V0x13, costs))
        .and_then(|argon2| {
            argon2.hash_password_into(&bstr::join("\0", words), target.as_bytes(), &mut digest)
        })
        .expect("the costs are valid, and a target's flags are long enough for a salt");
    format!("{:08x}", u32::from_be_bytes(digest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg_attr(miri, ignore = "it is slow")]
    fn the_digest_is_of_the_words_and_not_of_the_checkout() {
        let of = |words: &[&str], workspace: &str| {
            let words = Vec::from_iter(words.iter().map(OsString::from));
            digest(&words, workspace.as_ref(), "--package=app --bin=app")
        };
        let usual = of(&["--in", "/mine/data"], "/mine");
        // Users have stored this digest.
        assert_eq!(usual, "9cff8e16");
        assert_eq!(of(&["--in", "/ci/job/data"], "/ci/job"), usual);
        assert_ne!(of(&["--in/mine/data"], "/mine"), usual);
        assert_ne!(of(&[""], "/mine"), of(&[], "/mine"));
    }
}
