//! Methods that make a call fail to compile while the feature that it needs is off.
//!
//! Where another crate implements a trait for both `Vec<T>` and `[T]`, a call on a `GoVec` would
//! find the slice's method, which does something else. The compiler looks at inherent methods
//! first, so one of the same name, with a bound that no type meets, turns the call into an error.
//!
//! In a swapped copy the command replaces this file with one that fits the project's dependencies.
//! So nothing else may refer to what is defined here.

#[cfg(not(feature = "zeroize"))]
mod zeroize {
    use allocator_api2::alloc::Allocator;

    use crate::{GoVec, GrowthPolicy};

    #[diagnostic::on_unimplemented(message = "turn on govec's feature `zeroize`")]
    pub trait NeedsZeroize {}

    impl<T, P: GrowthPolicy, A: Allocator> GoVec<T, P, A> {
        #[doc(hidden)]
        pub fn zeroize(&mut self)
        where
            T: NeedsZeroize,
        {
        }
    }
}
