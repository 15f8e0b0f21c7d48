//! What govec's tests and fuzz targets add to `govec::check`: a reference implementation of Go's
//! rules, injected faults, and an allocator that keeps a ledger of its blocks.
//!
//! All state is per thread, so tests can run in parallel.

pub mod arithmetic;
pub mod elements;
pub mod faults;
pub mod ledger;
pub mod model;
pub mod process;
pub mod reference;
#[cfg(target_os = "linux")]
pub mod shapes;
pub mod slices;

use arbitrary::{Arbitrary, Unstructured};

/// A list that decodes as many values as the rest of the input holds, up to 64. `Vec`'s own
/// `Arbitrary` would stop after a few.
#[derive(Debug)]
pub struct Many<T>(pub Vec<T>);

impl<'a, T: Arbitrary<'a>> Arbitrary<'a> for Many<T> {
    fn arbitrary(input: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        govec::check::model::decode_steps(input).map(Self)
    }
}
