//! Other crates' traits, each behind the feature of its name, and what a swapped copy needs.

#[cfg(feature = "arbitrary")]
mod arbitrary;
#[cfg(feature = "bytes")]
#[allow(unsafe_code)]
mod bytes;
#[cfg(any(feature = "arbitrary", feature = "proptest"))]
pub(crate) mod generate;
mod missing;
#[cfg(feature = "proptest")]
pub mod proptest;
#[cfg(feature = "rayon")]
pub mod rayon;
#[cfg(feature = "serde")]
mod serde;
mod swapped;
#[cfg(feature = "zeroize")]
mod zeroize;
