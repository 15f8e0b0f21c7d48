//! What a kind of vector is, and the two kinds that are built in.

use core::marker::PhantomData;
use std::io::Write;
use std::vec::Vec;

use self::bound::Names;
use super::Vector;
use super::forward::StdTraits;
use crate::allocator::{ConstAllocator, Global};
use crate::policy::Go1_22;
use crate::{GoVec, GrowthPolicy};

/// One kind of vector, for every type of element: [`Std`], [`Go`], or another crate's through
/// [`family!`](crate::bench::family!).
///
/// `F::Vec<u8>` also implements [`io::Write`](Write). For `Clone`, `==`, `{:?}` and the other traits
/// that depend on the element, see [`VecOf`](super::VecOf).
///
/// The counts of some crates' vectors have limits. thin-vec's header is left out, and the temporary
/// vector of its `splice` with an inexact hint is approximate. smallvec 2's peak can be too high, by up
/// to the block that is being filled, if a `Clone` makes temporary vectors. If a vector's
/// `extend_from_slice` grows otherwise than its `reserve`, then appending a slice or a vector, and
/// `resize`, count as one growth, which is not timed.
pub trait Family: 'static + Names<<Self as Family>::Vec<u8>, Same: Write> {
    /// The vector of `T`s.
    type Vec<T>: Vector<T>;

    /// The same vector, for a workload that sends it to another thread.
    type SendVec<T: Send>: Vector<T> + Send;
}

/// A way for `Family` to promise `Write` for `Vec<u8>` alone.
///
/// Generic code cannot rely on a trait's `where` clause, but it can rely on the bounds of a
/// supertrait's associated types. `Names<T>` is such a supertrait, whose associated type `Same` is
/// always `T`.
pub(super) mod bound {
    pub trait Names<T>: HasSame<T, Same = T> {}

    pub trait HasSame<T> {
        type Same;
    }

    impl<T, Any: ?Sized> Names<T> for Any {}

    impl<T, Any: ?Sized> HasSame<T> for Any {
        type Same = T;
    }
}

/// The family of std's `Vec`.
#[derive(Clone, Copy, Debug)]
pub struct Std;

impl Family for Std {
    type Vec<T> = Vec<T>;
    type SendVec<T: Send> = Vec<T>;
}

impl<T> Vector<T> for Vec<T> {
    crate::__bench_methods!(required, T, Self, StdTraits, [], core::convert::identity);
    crate::__bench_cloning_methods!(required, T, Self, StdTraits, [], core::convert::identity);

    #[inline(always)]
    fn from_elem(value: T, len: usize) -> Self
    where
        T: Clone,
    {
        alloc::vec![value; len]
    }
}

/// The family of [`GoVec`] with this policy and allocator.
#[derive(Clone, Copy, Debug)]
pub struct Go<P = Go1_22, A = Global>(PhantomData<(P, A)>);

impl<P: GrowthPolicy + 'static, A: ConstAllocator + Send + 'static> Family for Go<P, A> {
    type Vec<T> = GoVec<T, P, A>;
    type SendVec<T: Send> = GoVec<T, P, A>;
}

// `GoVec`'s `clone`, `clone_from` and `split_off` need `A: Clone`, which `ConstAllocator` does not
// promise. So these call what they call. For `clone` that is the default, `from_slice`.
impl<T, P: GrowthPolicy, A: ConstAllocator> Vector<T> for GoVec<T, P, A> {
    crate::__bench_methods!(required, T, Self, StdTraits, [], core::convert::identity);

    #[inline(always)]
    fn from_elem(value: T, len: usize) -> Self
    where
        T: Clone,
    {
        crate::govec![value; len]
    }

    #[inline(always)]
    fn clone_vec_from(&mut self, source: &Self)
    where
        T: Clone,
    {
        self.assign_clones(source);
    }

    #[inline(always)]
    fn split_off(&mut self, at: usize) -> Self {
        self.split_off_in(at, A::NEW)
    }
}
