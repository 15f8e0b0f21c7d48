//! Keeps names apart by putting a number after them.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// `name`, with a number after it if it is taken.
pub(super) fn unique(name: &str, mut is_taken: impl FnMut(&str) -> bool) -> String {
    let mut candidates = [name.into()].into_iter().chain((2..).map(|n| format!("{name} #{n}")));
    candidates.find(|name: &String| !is_taken(name)).expect("there is no end of numbers")
}

/// A [`unique`] name among all that this process has claimed for files in `folder`, or for comparisons
/// if there is no folder.
pub(super) fn claim(name: &str, folder: Option<&Path>) -> String {
    static CLAIMED: Mutex<BTreeSet<(Option<PathBuf>, String)>> = Mutex::new(BTreeSet::new());
    let mut claimed = CLAIMED.lock().unwrap_or_else(PoisonError::into_inner);
    unique(name, |name| !claimed.insert((folder.map(PathBuf::from), name.into())))
}
