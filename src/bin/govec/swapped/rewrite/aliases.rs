//! Finds the type aliases in a file, since a vector may be named through one.

use crate::project::tokens::{Span, Tokens};

/// A `type Name = ..;`, which may also be an associated type.
pub struct Alias<'a> {
    /// This is `$` if a macro supplies the name.
    pub name: &'a str,
    /// The tokens after the name, up to the semicolon.
    pub definition: Span,
    /// Whether the aliased type is itself written as a `Vec`, unlike `Option<Vec<u8>>`.
    pub is_vec: bool,
}

pub fn aliases(tokens: &Tokens) -> impl Iterator<Item = Alias<'_>> {
    tokens.all().filter(|&at| tokens.before(at, 1) == "type").map(|name| {
        let equals = tokens.until(name, &["="]).end;
        let is_vec =
            tokens.text(equals) == "=" && tokens.contains(tokens.until(equals + 1, &["<"]), "Vec");
        Alias { name: tokens.text(name), definition: tokens.until(name + 1, &[]), is_vec }
    })
}
