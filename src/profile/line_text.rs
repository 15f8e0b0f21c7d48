//! What a stack does not tell, and the text of the source does.

use alloc::format;
use alloc::string::String;

use super::sources::{Line, Texts};

/// Whether the call of `method` may come from a dependency's macro, such as `json!`. The compiler
/// charges all the code of such a macro to the line that uses it.
pub(super) fn is_in_foreign_macro(text: &str, method: &str) -> bool {
    const OF_STD: [&str; 6] = ["vec", "format", "write", "print", "eprint", "assert"];
    let mut macros = text.match_indices('!').filter_map(|(at, _)| {
        let name = last_name(&text[..at]);
        (!name.is_empty() && text[at + 1..].trim_start().starts_with(['(', '[', '{']))
            .then_some(name)
    });
    let is_written_out = !method.is_empty() && text.contains(method);
    !is_written_out && macros.any(|name| !OF_STD.iter().any(|start| name.starts_with(start)))
}

/// An empty vector has no block, so its making is not seen. This is the nearest `let mut` of the same
/// function that makes the empty vector on which the line calls `method`.
pub(super) fn declaration(line: &Line, method: &str, texts: &mut Texts) -> Option<Line> {
    let index = find_in(texts.up_to(line), method)?;
    Some(Line { source: line.source.clone(), number: index as u32 + 1 })
}

/// The last of the `lines` has the call.
fn find_in(lines: &[String], method: &str) -> Option<usize> {
    const KINDS: [&str; 4] = ["Vec", "vec!", "String", "BinaryHeap"];
    const EMPTY: [&str; 4] = ["::new()", "::default()", "vec![]", "::with_capacity("];
    let (own, above) = lines.split_last()?;
    let starts_a_function = |text: &String| text.split(' ').any(|word| word == "fn");
    let name = receiver(own, method).filter(|_| !starts_a_function(own))?;
    let in_function = above.iter().enumerate().rev();
    let (index, text) =
        in_function.take_while(|(_, text)| !starts_a_function(text)).find(|(_, text)| {
            let rest = text.strip_prefix("let mut ").and_then(|rest| rest.strip_prefix(name));
            rest.is_some_and(|rest| !rest.starts_with(is_of_a_name))
        })?;
    let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
    (has(&KINDS) && has(&EMPTY) && !has(&["Map"])).then_some(index)
}

/// The variable on which the text calls the method, if there is only one such call.
fn receiver<'a>(text: &'a str, method: &str) -> Option<&'a str> {
    let split_at_only =
        |call: &str| text.split_once(call).filter(|(_, after)| !after.contains(call));
    if method == "write_fmt" {
        let (_, arguments) = split_at_only("write!(").or(split_at_only("writeln!("))?;
        return arguments.trim_start_matches("&mut ").split([',', ')']).next();
    }
    let call = if method == "add_assign" { "+=".into() } else { format!(".{method}(") };
    let before = split_at_only(&call)?.0.trim_end();
    let name = last_name(before);
    (!before[..before.len() - name.len()].ends_with('.') && !name.is_empty()).then_some(name)
}

/// The name that the text ends in, or nothing.
fn last_name(text: &str) -> &str {
    &text[text.trim_end_matches(is_of_a_name).len()..]
}

fn is_of_a_name(letter: char) -> bool {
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
        for (own, method, expected) in [
            ("a.push(1);", "push", Some(1)),
            ("ab += \"x\";", "add_assign", Some(2)),
            ("writeln!(&mut ab, \"{a:?}\");", "write_fmt", Some(2)),
            ("a.push(format!(\"{ab}\"));", "format", None),
            ("self.a.push(1);", "push", None),
            ("if x { a.push(1) } else { ab.push('x') }", "push", None),
            ("fn g(mut a: Vec<u8>) { a.push(1) }", "push", None),
        ] {
            let lines = [&above[..], &[own]].concat().into_iter().map(String::from);
            assert_eq!(find_in(&alloc::vec::Vec::from_iter(lines), method), expected, "{own}");
        }
    }
}
