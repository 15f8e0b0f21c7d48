//! Reads the text of the user's source for two facts that a call stack lacks: whether a call comes
//! from a dependency's macro, and where a vector was declared.

use alloc::format;
use alloc::string::String;

use super::sources::{Line, TextCache};

/// Whether the call of `method` on the line `text` may come from a dependency's macro, such as
/// `json!`. The compiler attributes all the code of such a macro to the line that uses it.
pub(super) fn is_in_foreign_macro(text: &str, method: &str) -> bool {
    const STD_MACROS: [&str; 6] = ["vec", "format", "write", "print", "eprint", "assert"];
    let mut macros = text.match_indices('!').filter_map(|(at, _)| {
        let name = trailing_identifier(&text[..at]);
        (!name.is_empty() && text[at + 1..].trim_start().starts_with(['(', '[', '{']))
            .then_some(name)
    });
    let is_written_out = !method.is_empty() && text.contains(method);
    !is_written_out && macros.any(|name| !STD_MACROS.iter().any(|start| name.starts_with(start)))
}

/// Finds the declaration of the vector on which `line` calls `method` at `column`. That is the
/// nearest `let mut` of the variable in the same function, provided that it makes an empty vector.
///
/// The source has to be searched because an empty vector allocates nothing, so no event is recorded
/// where it is made.
pub(super) fn declaration(
    line: &Line,
    column: u32,
    method: &str,
    texts: &mut TextCache,
) -> Option<Line> {
    let index = declaration_in(texts.up_to(line), column, method)?;
    Some(Line { source: line.source.clone(), number: index as u32 + 1 })
}

/// Does the search for `declaration`, and returns an index into `lines`. The call is on the last of
/// the `lines`.
fn declaration_in(lines: &[String], column: u32, method: &str) -> Option<usize> {
    const KINDS: [&str; 4] = ["Vec", "vec!", "String", "BinaryHeap"];
    const EMPTY: [&str; 4] = ["::new()", "::default()", "vec![]", "::with_capacity("];
    let (own, above) = lines.split_last()?;
    let starts_a_function = |text: &String| text.split_whitespace().any(|word| word == "fn");
    let name = receiver(own, column, method).filter(|_| !starts_a_function(own))?;
    let mut in_function =
        above.iter().enumerate().rev().take_while(|(_, text)| !starts_a_function(text));
    let (index, text) = in_function.find(|(_, text)| {
        let rest =
            text.trim_start().strip_prefix("let mut ").and_then(|rest| rest.strip_prefix(name));
        rest.is_some_and(|rest| !rest.starts_with(is_identifier_char))
    })?;
    let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
    (has(&KINDS) && has(&EMPTY) && !has(&["Map"])).then_some(index)
}

/// Returns the name of the variable on which `text` calls `method`, or `None` if the receiver is
/// not a plain variable or cannot be told.
///
/// `column` counts characters from 1, and is 0 if it is unknown. It points to the method's name or
/// to the receiver, depending on the compiler's release.
fn receiver<'a>(text: &'a str, column: u32, method: &str) -> Option<&'a str> {
    let call = match method {
        "write_fmt" => "write".into(),
        "add_assign" => "+=".into(),
        _ => format!("{method}("),
    };
    let start = match column {
        0 if text.matches(&call).count() != 1 => return None,
        _ => text.char_indices().nth(column.saturating_sub(1) as usize)?.0,
    };
    let (before, after) = text.split_at(start + text[start..].find(&call)?);
    let before = match method {
        "write_fmt" => after.split_once("!(")?.1.split([',', ')']).next()?,
        "add_assign" => before.trim_end(),
        _ => before.strip_suffix('.')?,
    };
    let name = trailing_identifier(before);
    (!name.is_empty() && !before[..before.len() - name.len()].ends_with('.')).then_some(name)
}

/// Returns the identifier at the end of `text`, or an empty string if there is none.
fn trailing_identifier(text: &str) -> &str {
    &text[text.trim_end_matches(is_identifier_char).len()..]
}

fn is_identifier_char(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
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

    #[test]
    fn only_the_receiver_of_the_call_that_grew_is_found() {
        let above = ["fn f() {", "let mut a=Vec::new();", "let mut ab: String = String::new();"];
        for (own, column, method, expected) in [
            ("a.push(1);", 0, "push", Some(1)),
            ("ab += \"x\";", 1, "add_assign", Some(2)),
            ("writeln!(&mut ab, \"{a:?}\");", 1, "write_fmt", Some(2)),
            ("a.push(format!(\"{ab}\"));", 8, "format", None),
            ("self.a.push(1);", 8, "push", None),
            ("if é { a.push(1) } else { ab.push('x') }", 10, "push", Some(1)),
            ("if é { a.push(1) } else { ab.push('x') }", 27, "push", Some(2)),
            ("if é { a.push(1) } else { ab.push('x') }", 0, "push", None),
            ("fn g(mut a: Vec<u8>) { a.push(1) }", 0, "push", None),
        ] {
            let lines = [&above[..], &[own]].concat().into_iter().map(String::from);
            let found = declaration_in(&alloc::vec::Vec::from_iter(lines), column, method);
            assert_eq!(found, expected, "{own}");
        }
    }
}
