//! A custom policy, first simulated and then in a real vector. The `govec` command can run an
//! experiment with the same policy file:
//!
//! ```sh
//! govec compare --manifest-path tests/demo --policy rust,1.22,examples/policies/jemalloc_classes.rs
//! ```

mod policies {
    pub mod jemalloc_classes;
}

use govec::GoVec;
use govec::simulate::{Element, Error, Rule};

use self::policies::jemalloc_classes::JemallocClasses;

const PUSHES: usize = 1000;

fn main() -> Result<(), Error> {
    let element = Element { size: size_of::<usize>(), has_pointers: false };
    println!("{}", Rule::of::<JemallocClasses>().trace(element, PUSHES)?);

    let mut numbers = GoVec::<usize, JemallocClasses>::new();
    (0..PUSHES).for_each(|number| numbers.push(number));
    println!("\nAfter {PUSHES} pushes, a real vector has the capacity {}.", numbers.capacity());
    Ok(())
}

#[cfg(feature = "check")]
#[test]
fn the_policy_is_sound() -> Result<(), govec::check::Violation> {
    govec::check::policy::<JemallocClasses>()
}
