//! The vectors under test, behind one interface.

use std::io::Write;
use std::marker::PhantomData;
use std::ops::DerefMut;

use govec::allocator::{AlwaysMove, AppendHeap, ConstAllocator, Global};
use govec::policy::{Go1_22, Named, Runtime, RustStd};
use govec::{GoVec, GrowthPolicy};

use super::{Lineup, Row, Workload};

/// Every peer, and every policy of the catalogue as the run-time one.
pub struct Peers;

impl Lineup for Peers {
    fn add<'a, W: Workload>(row: &mut Row<'a>, workload: &'a dyn Fn() -> &'a W) {
        row.add::<Std, _>("Vec", workload);
        row.add::<SmallVec, _>("smallvec", workload);
        row.add::<ThinVec, _>("thin-vec", workload);
        row.add::<Api2Vec, _>("api2", workload);
        row.add::<Go<Go1_22>, _>("GoVec", workload);
        row.add::<Go<Go1_22, AppendHeap>, _>("AppendHeap", workload);
        row.add::<Go<Go1_22, AlwaysMove>, _>("AlwaysMove", workload);
        row.add::<Go<RustStd>, _>("RustStd", workload);
        for policy in Named::all() {
            row.add_with(&policy.to_string(), move || {
                Runtime::set(policy);
                let workload = workload();
                move || workload.run::<Go<Runtime>>()
            });
        }
    }
}

pub trait Vector<T>: Default + DerefMut<Target = [T]> + Send {
    fn push(&mut self, value: T);

    fn extend_from_slice(&mut self, values: &[T])
    where
        T: Copy;
}

/// A kind of vector, for any element.
pub trait Subject {
    type Of<T: Send>: Vector<T>;
    type Bytes: Vector<u8> + Write;

    /// An empty vector that will get `len` elements. Only the no-growth reference looks at `len`.
    #[inline(always)]
    fn expecting<T: Send>(_len: usize) -> Self::Of<T> {
        Default::default()
    }
}

macro_rules! subjects {
    ($([$($parameter:ident: $bound:path),*] $subject:ty => $vector:ty;)+) => {$(
        impl<T: Send, $($parameter: $bound),*> Vector<T> for $vector {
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
            type Of<T: Send> = $vector;
            type Bytes = Self::Of<u8>;
        }
    )+};
}

pub trait Shared: ConstAllocator + Send {}
impl<A: ConstAllocator + Send> Shared for A {}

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
    [P: GrowthPolicy, A: Shared] Go<P, A> => GoVec<T, P, A>;
}

/// `Vec::with_capacity`: what the same loop costs with no growth at all.
pub struct Preallocated;

impl Subject for Preallocated {
    type Of<T: Send> = Vec<T>;
    type Bytes = Vec<u8>;

    #[inline(always)]
    fn expecting<T: Send>(len: usize) -> Vec<T> {
        Vec::with_capacity(len)
    }
}
