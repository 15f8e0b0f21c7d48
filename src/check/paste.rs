//! Failures as Rust that can be pasted into a test.

use alloc::format;
use alloc::string::String;
use core::fmt::{self, Debug};

/// Writes a Rust expression that calls a constructor. `opening` is the call up to its last argument,
/// which is the array of steps, one to a line.
pub(super) fn write_steps(
    f: &mut fmt::Formatter<'_>,
    opening: fmt::Arguments<'_>,
    steps: &[impl Debug],
) -> fmt::Result {
    writeln!(f, "{{\n    use govec::check::op::*;\n    {opening}[")?;
    steps.iter().try_for_each(|step| writeln!(f, "        {step:?},"))?;
    write!(f, "    ])\n}}")
}

/// Panics with `cause`, followed by the source of a test that calls the method `call` on `input`.
#[track_caller]
pub(super) fn fail(cause: &str, input: &dyn Debug, call: &str) -> ! {
    let body = format!("let input = {input:?};\ninput.{call};").replace('\n', "\n    ");
    panic!("{cause}\n\n#[test]\nfn reproduces_the_failure() {{\n    {body}\n}}\n")
}

/// The name of `T`, as a test can write it. `type_name` gives paths through private modules, so this
/// crate's types get their public paths instead, and the user's types get no path.
pub(super) fn name_of<T>() -> String {
    let is_in_path = |letter: char| letter.is_alphanumeric() || "_:{}".contains(letter);
    let public = |path: &str| {
        let module = match path {
            _ if path.starts_with("govec::policy::") => "govec::policy::",
            _ if path.starts_with("govec::allocator::") => "govec::allocator::",
            _ if path.starts_with("allocator_api2::") => "govec::allocator::",
            _ if path.starts_with("std::alloc::") => "std::alloc::",
            _ => "",
        };
        format!("{module}{}", path.rsplit_once("::").map_or(path, |(_, name)| name))
    };
    core::any::type_name::<T>().split_inclusive(|letter| !is_in_path(letter)).map(public).collect()
}
