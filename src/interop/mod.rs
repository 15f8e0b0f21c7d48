//! Other crates' traits, each behind the feature of its name.

#[cfg(feature = "arbitrary")]
pub(crate) mod arbitrary;
#[cfg(feature = "bytes")]
#[allow(unsafe_code)]
mod bytes;
mod missing;
#[cfg(feature = "proptest")]
pub mod proptest;
#[cfg(feature = "rayon")]
pub mod rayon;
#[cfg(feature = "serde")]
mod serde;
#[cfg(feature = "zeroize")]
mod zeroize;

/// `elements` with exactly `spare` unused slots.
#[cfg(any(feature = "arbitrary", feature = "proptest"))]
fn with_spare<T, P: crate::GrowthPolicy, A: crate::allocator::ConstAllocator>(
    elements: alloc::vec::Vec<T>,
    spare: usize,
) -> crate::GoVec<T, P, A> {
    let mut vec = crate::GoVec::with_capacity(elements.len() + spare);
    vec.extend(elements);
    vec
}
