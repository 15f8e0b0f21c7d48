//! Unsafe code whose soundness can depend on a vector's capacity, layout or allocator.

use super::tokens::Tokens;

/// Why the token deserves a look, if it does.
pub fn at(tokens: &Tokens, token: usize) -> Option<&'static str> {
    let is_near =
        |word| tokens.function(token).is_some_and(|function| tokens.contains(function, word));
    match tokens.text(token) {
        _ if rebuilds_a_vector(tokens, token) => Some("rebuilds a vector from raw parts"),
        "into_raw_parts" => Some("takes a vector's raw parts"),
        "set_len" | "spare_capacity_mut" if is_near("unsafe") => Some("relies on spare capacity"),
        "capacity"
            if tokens.before(token, 1) == "."
                && tokens.call(token).is_some()
                && is_near("unsafe") =>
        {
            Some("reads a capacity beside unsafe code")
        }
        "transmute" | "transmute_copy" if is_near("Vec") => Some("may rely on a vector's layout"),
        _ => None,
    }
}

fn rebuilds_a_vector(tokens: &Tokens, token: usize) -> bool {
    // Slices and pointers have a function of that name too.
    tokens.text(token) == "from_raw_parts"
        && tokens.before(token, 1) == "::"
        && tokens.before(token, 2).starts_with(|first: char| first.is_uppercase() || first == '>')
}

/// The first token of a package that could give a vector's block to the global allocator behind the
/// vector's back: raw parts, or a raw owner in a package that also lets go of vectors' pointers.
pub fn frees_raw_blocks<'a>(
    files: impl Iterator<Item = (usize, &'a Tokens)> + Clone,
) -> Option<(usize, usize)> {
    let find = |test: &dyn Fn(&Tokens, usize) -> bool| {
        files.clone().find_map(|(file, tokens)| {
            Some((file, tokens.all().find(|&token| test(tokens, token))?))
        })
    };
    let any = |words: &[&str]| find(&|tokens, token| words.contains(&tokens.text(token)));
    let lets_go =
        any(&["leak"]).or(any(&["forget", "ManuallyDrop"]).and(any(&["as_mut_ptr", "as_ptr"])));
    find(&rebuilds_a_vector)
        .or_else(|| {
            find(&|tokens, token| {
                tokens.text(token).starts_with("transmute") && at(tokens, token).is_some()
            })
        })
        .or(lets_go.and(any(&["from_raw", "dealloc", "realloc", "free"])))
}
