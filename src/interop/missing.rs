//! Methods that make a call fail to compile while the feature that it needs is off.
//!
//! Where another crate implements a trait for both `Vec<T>` and `[T]`, a call on a `GoVec` would
//! find the slice's method, which does something else. The compiler looks at inherent methods
//! first, so one of the same name, with a bound that no type meets, turns the call into an error.
//!
//! In a swapped copy the command replaces this file with one that fits the project's dependencies.
//! So nothing else may refer to what is defined here.

/// Defines a trait `$needs` that no type implements, and methods on vectors of `$element` that require
/// it.
#[allow(unused_macros, reason = "every feature may be on")]
macro_rules! refused {
    ($needs:ident, $message:literal, [$($generic:ident)?] $element:ty: $(fn $method:ident $arguments:tt;)+) => {
        #[diagnostic::on_unimplemented(message = $message)]
        pub trait $needs {}

        impl<$($generic,)? P: crate::GrowthPolicy, A: crate::allocator::Allocator> crate::GoVec<$element, P, A> {
            // The bound is on the method. If it were on the impl, method lookup would skip the impl and
            // find the slice's method.
            $(#[doc(hidden)] pub fn $method $arguments where P: $needs {})+
        }
    };
}

// The slice's `zeroize` neither clears the length nor wipes the spare capacity. `zeroize_or_on_drop` is
// what `#[derive(ZeroizeOnDrop)]` calls.
#[cfg(not(feature = "zeroize"))]
refused! {
    NeedsZeroize, "turn on govec's feature `zeroize`", [T] T:
    fn zeroize(&mut self);
    fn zeroize_or_on_drop(&mut self);
}

// These methods of `BufMut` would run on a `&mut [u8]`, and overwrite the bytes instead of appending.
// Ours take `&mut self`, so that lookup still finds first another trait's method that takes `self`.
#[cfg(not(feature = "bytes"))]
refused! {
    NeedsBytes, "turn on govec's feature `bytes`", [] u8:
    fn writer(&mut self);
    fn limit(&mut self, _: usize);
    fn chain_mut(&mut self, _: impl Sized);
}

// The slice's `into_par_iter` yields references, where `Vec`'s yields values.
#[cfg(not(feature = "rayon"))]
refused! {
    NeedsRayon, "turn on govec's feature `rayon`", [T] T:
    fn into_par_iter(&self);
}

// The slice's deserializer presents one string of bytes, where `Vec`'s presents a sequence of numbers.
#[cfg(not(feature = "serde"))]
refused! {
    NeedsSerde, "turn on govec's feature `serde`", [] u8:
    fn into_deserializer(&self);
}
