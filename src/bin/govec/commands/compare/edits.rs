//! The edit that makes the vectors of one line grow as they did under the recommended rule.

use govec::policy::{Growth, Named};
use govec::profile::{Birth, Brood, Filling};

use crate::project::{Allocator, Policy};

/// The recommended rule, as a `GoVec` would have it.
#[derive(Clone, Copy)]
pub struct Winner<'a> {
    pub policy: &'a Policy,
    pub allocator: Allocator,
}

impl Winner<'_> {
    /// The simplest edit that makes the vectors of `birth` grow as they did in `brood`.
    /// `is_generic` says that the line has vectors of other elements too.
    pub fn edit(self, birth: &Birth, brood: &Brood, is_generic: bool) -> Option<String> {
        let container = birth.container?;
        if let Some(first) = self.first_capacity_if_it_is_all(birth, brood) {
            return Some(first_capacity_edit(birth, container, first));
        }
        let element = if is_generic { "_".into() } else { as_written(&birth.element_type) };
        (container == "Vec" && !brood.is_collected_in_place)
            .then(|| format!("Make it a {}.", self.vector_type(&element)))
    }

    fn first_capacity_if_it_is_all(self, birth: &Birth, brood: &Brood) -> Option<usize> {
        let policy = self.policy.named()?;
        let first = policy.next_capacity(Growth::new(0, 0, 1, birth.element_size as usize));
        let stays_at_first = brood.growths == brood.vectors
            && brood.capacity_bytes == brood.vectors * birth.element_size * first as u64;
        (stays_at_first || policy.without_first_capacity() == Named::RUST).then_some(first)
    }

    fn vector_type(self, element: &str) -> String {
        let allocator = match self.allocator {
            Allocator::Global => String::new(),
            other => format!(", govec::allocator::{other:?}"),
        };
        let (policy, module) = match self.policy {
            Policy::Named(policy) => (policy.rust_type(), String::new()),
            Policy::File(file) => {
                (file.type_name().to_string(), format!(", with {} as a module", file.name))
            }
        };
        format!("`GoVec<{element}, {policy}{allocator}>`{module}")
    }
}

/// The edit reserves only when the vector would grow anyway. `with_capacity` would also give a
/// block to each vector that never gets to the line, and those are not seen.
fn first_capacity_edit(birth: &Birth, container: &str, first: usize) -> String {
    let before = |condition: &str, call: &str| {
        format!("Right before this call, put `if {condition} {{ v.{call} }}`")
    };
    let at_least_n = if first == 1 { "n".into() } else { format!("n.max({first})") };
    let what_n_is = "where `n` is how many elements the line adds";
    match (birth.filling, birth.starts_empty) {
        (Filling::One, true) => format!(
            "{}. `{container}::with_capacity({first})` is as good if none stays empty, is cloned or is taken.",
            before("v.capacity() == 0", &format!("reserve_exact({first})"))
        ),
        (Filling::Many, true) => {
            let call = format!("reserve_exact({at_least_n})");
            format!("{}, {what_n_is}.", before("v.capacity() == 0 && n > 0", &call))
        }
        (Filling::One, false) => {
            let condition = format!("v.len() == v.capacity() && v.len() < {first}");
            before(&condition, &format!("reserve({first} - v.len())")) + "."
        }
        (Filling::Many, false) => {
            let condition = format!("v.len() + n > v.capacity() && v.len() + n < {first}");
            format!("{}, {what_n_is}.", before(&condition, &format!("reserve({first} - v.len())")))
        }
        (Filling::New, _) => format!(
            "Fill a `{container}::with_capacity({at_least_n})` instead, {what_n_is}. The line's empty and short results then get that room too."
        ),
    }
}

/// Turns `core::option::Option<mine::Row>` into `Option<Row>`. A type that the debug information
/// spells as stable Rust cannot, such as a closure or a `dyn Fn`, is left to the compiler.
fn as_written(path: &str) -> String {
    if path == "unknown" || path.contains('{') || path.contains("ops::function::") {
        return "_".into();
    }
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (modules, last) = path.rsplit_once("::").unwrap_or(("", path));
    modules.split("::").map(|part| part.trim_end_matches(is_in_name)).chain([last]).collect()
}

#[cfg(test)]
mod tests {
    use super::as_written;

    #[test]
    fn a_type_is_named_as_in_a_module_that_uses_it() {
        let path = "(u8, core::option::Option<my_crate::rows::Row>, &str)";
        assert_eq!(as_written(path), "(u8, Option<Row>, &str)");
        assert_eq!(as_written("u64"), "u64");
        assert_eq!(
            as_written("alloc::boxed::Box<dyn core::ops::function::Fn<(), Output=u8>>"),
            "_"
        );
    }
}
