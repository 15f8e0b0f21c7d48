//! Replaces `env!("CARGO_MANIFEST_DIR")` and similar calls, in a copy that `compare` or `profile`
//! runs.
//!
//! The program must find the user's files in the original folder, as it does without the swap.
//! Changing the variable itself would also send build scripts and procedural macros to the
//! original, where they may write.

use std::path::PathBuf;

use super::edits::Edit;
use crate::project::tokens::Tokens;

/// Puts the original's path in the place of each call that reads one of the `variables`.
pub fn edits(tokens: &Tokens, variables: &[(String, PathBuf)]) -> Vec<Edit> {
    let edit = |open: usize| {
        let (_, path) =
            variables.iter().find(|(name, _)| name == tokens.text(open + 1).trim_matches('"'))?;
        let text = match tokens.macro_name(open)? {
            "env" => format!("{:?}", path.to_str()?),
            "option_env" => format!("Some({:?})", path.to_str()?),
            _ => return None,
        };
        // A path for `include!` or `include_str!` must still lead into the copy, whose build script
        // may have generated the file.
        let is_included = tokens.macros_around(open).any(|name| name.starts_with("include"));
        let call = tokens.path_start(open - 2)..tokens.partner(open) + 1;
        (!is_included).then(|| Edit::replace(tokens.bytes(&call), text))
    };
    tokens.all().filter_map(edit).collect()
}
