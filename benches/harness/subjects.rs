//! The vectors under test, behind one interface.

use std::io::Write;
use std::marker::PhantomData;
use std::ops::DerefMut;

use govec::allocator::{AlwaysMove, AppendHeap, ConstAllocator, Global};
use govec::policy::{Go1_15, Go1_16, Go1_18, Go1_22, RustStd};
use govec::{GoVec, GrowthPolicy};

use super::{Lineup, Row, Workload};

/// Every peer. A new policy or allocator takes one more line here.
pub struct Peers;

impl Lineup for Peers {
    fn time<'a>(row: &mut Row<'a>, workload: &'a impl Workload) {
        row.time::<Std>("Vec", workload);
        row.time::<SmallVec>("smallvec", workload);
        row.time::<ThinVec>("thin-vec", workload);
        row.time::<Api2Vec>("api2", workload);
        row.time::<Go<Go1_15>>("Go1_15", workload);
        row.time::<Go<Go1_16>>("Go1_16", workload);
        row.time::<Go<Go1_18>>("Go1_18", workload);
        row.time::<Go<Go1_22>>("Go1_22", workload);
        row.time::<Go<RustStd>>("RustStd", workload);
        row.time::<Go<Go1_22, AppendHeap>>("Go1_22+heap", workload);
        row.time::<Go<RustStd, AppendHeap>>("RustStd+heap", workload);
        row.time::<Go<Go1_22, AlwaysMove>>("Go1_22+move", workload);
    }
}

pub trait Vector<T>: Default + DerefMut<Target = [T]> {
    fn push(&mut self, value: T);

    fn extend_from_slice(&mut self, values: &[T])
    where
        T: Copy;
}

/// A kind of vector, for any element.
pub trait Subject {
    type Of<T>: Vector<T>;
    type Bytes: Vector<u8> + Write;

    /// An empty vector that will get `len` elements. Only the no-growth reference looks at `len`.
    #[inline(always)]
    fn expecting<T>(_len: usize) -> Self::Of<T> {
        Default::default()
    }
}

macro_rules! subjects {
    ($([$($parameter:ident: $bound:path),*] $subject:ty => $vector:ty;)+) => {$(
        impl<T, $($parameter: $bound),*> Vector<T> for $vector {
            #[inline(always)]
            fn push(&mut self, value: T) {
                <$vector>::push(self, value);
            }

            #[inline(always)]
            fn extend_from_slice(&mut self, values: &[T])
            where
                T: Copy,
            {
                <$vector>::extend_from_slice(self, values);
            }
        }

        impl<$($parameter: $bound),*> Subject for $subject {
            type Of<T> = $vector;
            type Bytes = Self::Of<u8>;
        }
    )+};
}

pub struct Std;
/// With room for four elements inline.
pub struct SmallVec;
pub struct ThinVec;
pub struct Api2Vec;
pub struct Go<P, A = Global>(PhantomData<(P, A)>);

subjects! {
    [] Std => Vec<T>;
    [] SmallVec => smallvec::SmallVec<[T; 4]>;
    [] ThinVec => thin_vec::ThinVec<T>;
    [] Api2Vec => allocator_api2::vec::Vec<T>;
    [P: GrowthPolicy, A: ConstAllocator] Go<P, A> => GoVec<T, P, A>;
}

/// `Vec::with_capacity`: what the same loop costs with no growth at all.
pub struct Preallocated;

impl Subject for Preallocated {
    type Of<T> = Vec<T>;
    type Bytes = Vec<u8>;

    #[inline(always)]
    fn expecting<T>(len: usize) -> Vec<T> {
        Vec::with_capacity(len)
    }
}
