//! Failures as Rust that can be pasted into a test.

use alloc::format;
use alloc::string::String;
use core::fmt::{self, Debug};

/// An expression that calls a constructor, whose last argument lists the steps one to a line.
pub(super) fn write_steps(
    f: &mut fmt::Formatter<'_>,
    opening: fmt::Arguments<'_>,
    steps: &[impl Debug],
) -> fmt::Result {
    writeln!(f, "{{\n    use govec::check::op::*;\n    {opening}[")?;
    steps.iter().try_for_each(|step| writeln!(f, "        {step:?},"))?;
    write!(f, "    ])\n}}")
}

/// Panics with `cause`, and with a test that makes `call` on `input`.
#[track_caller]
pub(super) fn fail(cause: &str, input: &dyn Debug, call: &str) -> ! {
    let body = format!("let input = {input:?};\ninput.{call};").replace('\n', "\n    ");
    panic!("{cause}\n\n#[test]\nfn reproduces_the_failure() {{\n    {body}\n}}\n")
}

/// `T` as a test can write it. The compiler's own name for it goes through private modules, so this
/// crate's types get their public paths, and the user's get none.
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
