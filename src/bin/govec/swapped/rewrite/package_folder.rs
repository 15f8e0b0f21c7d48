//! `env!("CARGO_MANIFEST_DIR")` in a copy that `compare` or `profile` runs.
//!
//! The program must find the user's files there, as the original does. Changing the variable itself
//! would also send build scripts and procedural macros to the original, where they may write.

use std::path::Path;

use super::edits::Edit;
use super::tokens::Tokens;

/// Puts the path of the original package in the place of each such call.
pub fn edits(tokens: &Tokens, original: &Path) -> Vec<Edit> {
    let edit = |open: usize| {
        let path = match tokens.text(open + 1) {
            "\"CARGO_MANIFEST_DIR\"" => original.into(),
            "\"CARGO_MANIFEST_PATH\"" => original.join("Cargo.toml"),
            _ => return None,
        };
        let text = match tokens.macro_name(open)? {
            "env" => format!("{:?}", path.to_str()?),
            "option_env" => format!("Some({:?})", path.to_str()?),
            _ => return None,
        };
        // What the compiler reads comes from the copy, whose build script may have generated it.
        let is_included = tokens
            .ancestors(open)
            .filter_map(|open| tokens.macro_name(open))
            .any(|name| name.starts_with("include"));
        let call = tokens.path_start(open - 2)..tokens.partner(open) + 1;
        (!is_included).then(|| Edit::replace(tokens.bytes(&call), text))
    };
    tokens.all().filter_map(edit).collect()
}
