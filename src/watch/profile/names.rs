//! Parses the names of functions and types, as the compiler writes them.

use alloc::string::{String, ToString};

/// Yields each character of `name` as its byte offset, the character, and the number of brackets
/// that are open after it. The `>` of `->` is not a bracket.
fn with_depth(name: &str) -> impl Iterator<Item = (usize, char, i32)> {
    name.char_indices().scan(0, |depth, (at, letter)| {
        let is_arrow = name[..at].ends_with('-');
        *depth +=
            i32::from("<([".contains(letter)) - i32::from(">)]".contains(letter) && !is_arrow);
        Some((at, letter, *depth))
    })
}

/// Returns the last segment of a function's path, without generics: `push` for
/// `<alloc::vec::Vec<u8>>::push`.
pub(super) fn method_in(function: &str) -> String {
    let outermost = with_depth(function).filter(|&(_, letter, depth)| depth == 0 && letter != '>');
    let path = String::from_iter(outermost.map(|(_, letter, _)| letter));
    path.rsplit("::").find(|part| !part.is_empty()).unwrap_or_default().into()
}

/// Returns the element type in the name of a method of `Vec` or `RawVec`: `u8` for
/// `<alloc::vec::Vec<u8>>::push`. Returns `None` if the name has only a placeholder such as `T`.
pub(super) fn element_in(function: &str) -> Option<&str> {
    let rest = ["<alloc::raw_vec::RawVec<", "<alloc::vec::Vec<"]
        .iter()
        .find_map(|start| function.strip_prefix(start))?;
    let (end, ..) =
        with_depth(rest).find(|&(_, letter, depth)| depth < 0 || depth == 0 && letter == ',')?;
    Some(&rest[..end]).filter(|name| !["T", "_"].contains(name))
}

/// Returns a type's name as the user wrote it: each `GoVec` that the swap put in is called `Vec`
/// again, and loses its policy and allocator parameters.
pub(super) fn as_written(name: &str) -> String {
    const POLICY: &str = ", govec::policy::runtime::Runtime";
    const FROM_FILES: &str = ", govec::policy::runtime::own::Chosen<govec_policies::Files>";
    let name = name.replace(FROM_FILES, POLICY);
    let mut parts = name.split(POLICY);
    let first = parts.next().unwrap_or_default().to_string();
    let whole =
        parts.fold(first, |name, rest| name + rest.find('>').map_or(rest, |end| &rest[end..]));
    if whole == name { whole } else { whole.replace("govec::vec::GoVec<", "Vec<") }
}

#[cfg(test)]
mod tests {
    use core::any::type_name;

    use super::*;
    use crate::GoVec;
    use crate::policy::{Runtime, own};

    /// The paths come from the compiler, so that moving one of these types fails the test.
    #[test]
    fn a_swapped_vector_is_called_vec_under_either_policy() {
        let from_files = type_name::<own::Chosen<()>>().replace("()", "govec_policies::Files");
        let named = type_name::<GoVec<u8, Runtime>>();
        assert_eq!(as_written(named), "Vec<u8>");
        assert_eq!(as_written(&named.replace(type_name::<Runtime>(), &from_files)), "Vec<u8>");
    }

    #[test]
    fn the_method_is_found_under_both_manglings_and_without_any() {
        for (function, method) in [
            ("<alloc::vec::Vec<fn() -> u8>>::push", "push"),
            ("<[u8] as alloc::borrow::ToOwned>::to_owned", "to_owned"),
            ("<Map<I, F> as Iterator>::collect::<alloc::vec::Vec<(u8, u8)>>", "collect"),
            ("alloc::vec::Vec<T,A>::insert", "insert"),
            ("extend<u64, alloc::alloc::Global>", "extend"),
            ("alloc::fmt::format::{closure#0}", "{closure#0}"),
            ("", ""),
        ] {
            assert_eq!(method_in(function), method);
        }
    }
}
