//! Reads a line's text for the one fact that its call stack lacks: whether the call comes from a
//! dependency's macro. Without it, each key of serde_json's `json!` would get advice that nobody can
//! follow. A wrong answer here can only keep a finding back.

/// Whether the call of `method` on the line `text` may come from a dependency's macro, such as
/// `json!`. The compiler attributes all the code of such a macro to the line that uses it.
pub(super) fn is_in_foreign_macro(text: &str, method: &str) -> bool {
    const STD_MACROS: [&str; 6] = ["vec", "format", "write", "print", "eprint", "assert"];
    let mut macros = text.match_indices('!').filter_map(|(at, _)| {
        let name =
            text[..at].rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_').next()?;
        let is_call = text[at + 1..].trim_start().starts_with(['(', '[', '{']);
        (!name.is_empty() && is_call).then_some(name)
    });
    let is_written_out = !method.is_empty() && text.contains(method);
    !is_written_out && macros.any(|name| !STD_MACROS.iter().any(|start| name.starts_with(start)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_macro_that_is_not_stds_hides_a_call() {
        assert!(is_in_foreign_macro("let value = json!({ \"id\": id });", "into"));
        assert!(!is_in_foreign_macro("let value = json!({ \"id\": id.to_owned() });", "to_owned"));
        assert!(!is_in_foreign_macro("if !(a != b) { rows.push(vec![0; 9]) }", "from_elem"));
    }
}
