//! Everything that `GoVec` is compared with.

use govec::allocator::{AlwaysMove, AppendHeap};
use govec::bench::{Comparison, Workload, family};
use govec::policy::{Named, RustStd};

family!(pub SmallVec<T> = smallvec::SmallVec<[T; 4]>);
family!(ThinVec<T> = thin_vec::ThinVec<T>);
family!(pub Api2Vec<T> = allocator_api2::vec::Vec<T>);

/// Adds the other crates' vectors, our other allocators, and each named policy as chosen at run time.
pub fn with_peers<'a, W: Workload + 'a, Kind>(
    comparison: Comparison<'a, W, Kind>,
) -> Comparison<'a, W, Kind> {
    let comparison = comparison
        .family::<SmallVec>("smallvec")
        .family::<ThinVec>("thin-vec")
        .family::<Api2Vec>("api2")
        .allocator::<AppendHeap>()
        .allocator::<AlwaysMove>()
        .policy::<RustStd>();
    Named::all().fold(comparison, Comparison::named_policy)
}
