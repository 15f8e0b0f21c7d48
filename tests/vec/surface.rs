//! Traits, macros and `const`-ness, as `Vec` has them.

use std::borrow::{Borrow, BorrowMut, Cow};
use std::cell::Cell;
use std::collections::VecDeque;
use std::fmt::Debug;
use std::hash::{BuildHasher, RandomState};
use std::io::{IoSlice, Write};
use std::iter::FusedIterator;
use std::marker::PhantomPinned;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::rc::Rc;
use std::sync::MutexGuard;

use govec::policy::{Go1_17, Growth};
use govec::{GoVec, GrowthPolicy, govec};
use govec_testkit::faults;
use govec_testkit::ledger::Ledger;
use static_assertions::assert_impl_all;

use crate::Audited;

/// Whether a type implements a trait. If it does, the inherent `Probe::HAS` applies and hides
/// `Fallback::HAS`.
macro_rules! has {
    ($type:ty: $trait:ident) => {{
        struct Probe<T>(T);
        #[allow(dead_code)]
        trait Fallback {
            const HAS: bool = false;
        }
        impl<T> Fallback for Probe<T> {}
        #[allow(dead_code)]
        impl<T: $trait> Probe<T> {
            const HAS: bool = true;
        }
        <Probe<$type>>::HAS
    }};
}

#[test]
fn auto_traits_are_those_of_std() {
    macro_rules! auto_traits {
        ($($type:ty),+) => {
            [$([has!($type: Send), has!($type: Sync), has!($type: Unpin), has!($type: UnwindSafe), has!($type: RefUnwindSafe)]),+]
        };
    }
    macro_rules! family {
        ($library:ident, $element:ty) => {
            auto_traits!(
                $library::vec::Vec<$element>,
                $library::vec::IntoIter<$element>,
                $library::vec::Drain<'static, $element>,
                $library::vec::Splice<'static, std::iter::Empty<$element>>,
                $library::vec::ExtractIf<'static, $element, fn()>
            )
        };
    }
    macro_rules! compare {
        ($($element:ty),+) => {$(
            assert_eq!(family!(govec, $element), family!(std, $element), stringify!($element));
        )+};
    }
    compare!(
        u8,
        Rc<u8>,
        Cell<u8>,
        MutexGuard<'static, u8>,
        PhantomPinned,
        &'static mut u8,
        &'static Cell<u8>
    );
}

struct ThreadBoundPolicy(#[expect(dead_code)] Rc<Cell<()>>, PhantomPinned);

impl GrowthPolicy for ThreadBoundPolicy {
    fn next_capacity(growth: Growth) -> usize {
        growth.required
    }
}

assert_impl_all!(GoVec<u8, ThreadBoundPolicy>: Send, Sync, Unpin, UnwindSafe, Clone, Debug, Default, Ord);
assert_impl_all!(govec::IntoIter<u8>: ExactSizeIterator, DoubleEndedIterator, FusedIterator);
assert_impl_all!(govec::Drain<u8>: ExactSizeIterator, DoubleEndedIterator, FusedIterator);
assert_impl_all!(govec::Splice<std::iter::Empty<u8>>: ExactSizeIterator, DoubleEndedIterator);

#[test]
fn it_is_three_words_even_in_an_option() {
    assert_eq!(size_of::<Option<govec::Vec<u8>>>(), size_of::<[usize; 3]>());
}

#[test]
fn the_const_methods_of_vec_are_const() {
    const SEEN: (usize, bool, usize, usize, usize) = {
        let mut vec = govec::Vec::<u8>::new();
        assert!(!vec.as_ptr().is_null() && !vec.as_mut_ptr().is_null());
        let seen = (
            vec.len(),
            vec.is_empty(),
            vec.capacity(),
            vec.as_slice().len(),
            vec.as_mut_slice().len(),
        );
        std::mem::forget(vec);
        seen
    };
    assert_eq!(SEEN, (0, true, 0, 0, 0));
    assert!(!govec::vec![1].is_empty());
}

#[test]
fn macros_take_the_forms_of_std() {
    let mixed: govec::Vec<Box<dyn Debug>> = govec::vec![Box::new(1), Box::new("two"),];
    assert_eq!(format!("{mixed:?}"), r#"[1, "two"]"#);
    let mixed: GoVec<&[u8], Go1_17> = govec![&[1], &[2, 3]];
    assert_eq!(mixed.concat(), [1, 2, 3]);

    let counted = Rc::new(());
    let (none, two) = (govec::vec![counted.clone(); 0], govec::vec![counted.clone(); 2]);
    assert_eq!((none.capacity(), two.capacity(), Rc::strong_count(&counted)), (0, 2, 3));
}

#[test]
fn repeating_keeps_every_bit() {
    let (zeroes, high, negative): (Audited<u64>, Audited<u64>, Audited<f64>) =
        (govec![0; 3], govec![1 << 63; 3], govec![-0.0; 3]);
    assert_eq!((&zeroes[..], zeroes.capacity()), (&[0; 3][..], 3));
    assert_eq!(high, [1 << 63; 3]);
    assert!(negative.iter().all(|zero| zero.is_sign_negative()));

    #[derive(Debug, PartialEq)]
    struct Generation(u8);
    impl Clone for Generation {
        fn clone(&self) -> Self {
            Self(self.0 + 1)
        }
    }
    assert_eq!(govec::vec![Generation(0); 3], [1, 1, 0].map(Generation));

    let (mut alike, mut unlike) = (govec::vec![7u32], govec::vec![7u32]);
    alike.resize(3, u32::MAX);
    unlike.resize(3, 0x0101_0100);
    assert_eq!([alike, unlike], [[7, u32::MAX, u32::MAX], [7, 0x0101_0100, 0x0101_0100]]);
}

#[test]
fn a_repeated_zero_asks_for_zeroed_memory() {
    use govec::allocator::{Allocator, ConstAllocator, Global};
    use govec::allocator_api2::alloc::AllocError;
    use std::{alloc::Layout, ptr::NonNull};

    struct ZeroedOnly;
    impl ConstAllocator for ZeroedOnly {
        const NEW: Self = Self;
    }
    // SAFETY: every block is allocated and freed by `Global`, with the caller's layout.
    unsafe impl Allocator for ZeroedOnly {
        fn allocate(&self, _: Layout) -> Result<NonNull<[u8]>, AllocError> {
            panic!("the pages would have to be written")
        }
        fn allocate_zeroed(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
            Global.allocate_zeroed(layout)
        }
        unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
            // SAFETY: the caller passes a live block of `Global` with its layout.
            unsafe { Global.deallocate(block, layout) }
        }
    }
    let zeroes: GoVec<f32, Go1_17, ZeroedOnly> = govec![0.0; 4];
    assert_eq!(zeroes, [0.0; 4]);
}

#[test]
#[expect(clippy::op_ref, clippy::cmp_owned, reason = "each line picks another impl")]
fn equality_works_with_every_partner() {
    let ours = govec::vec![1, 2];
    for (mut array, equal) in [([1, 2], true), ([1, 3], false)] {
        let other: Audited<i32, Go1_17> = array.into();
        let (slice, theirs) = (&{ array }[..], array.to_vec());
        let answers = [
            ours == other,
            ours == theirs,
            ours == array,
            ours.eq(&&array),
            ours == *slice,
            ours == slice,
            ours == &mut array[..],
            theirs == ours,
            *slice == ours,
            slice == ours,
            &mut array[..] == ours,
            Cow::from(slice) == ours,
            ours == Cow::from(slice),
            VecDeque::from(array) == ours,
        ];
        assert_eq!(answers, [equal; 14]);
    }
    assert_eq!(govec::vec![String::from("a")], ["a"]);
}

#[test]
fn order_and_hash_are_those_of_vec() {
    let samples: [&[u8]; 4] = [&[], &[1], &[1, 2], &[2]];
    let hasher = RandomState::new();
    for (left, right) in samples.into_iter().flat_map(|left| samples.map(|right| (left, right))) {
        let ours = govec::Vec::from(left);
        assert_eq!(ours.cmp(&right.into()), left.cmp(right));
        assert_eq!(ours.partial_cmp(&govec::Vec::from(right)), left.partial_cmp(right));
        assert_eq!(hasher.hash_one(ours), hasher.hash_one(left.to_vec()));
    }
}

#[test]
fn the_right_side_of_an_ordering_needs_no_annotation() {
    macro_rules! answers {
        ($library:ident) => {{
            let vec = $library::vec![1u32, 2];
            [vec < (1..4).collect(), vec >= [1, 2].into(), vec <= Default::default()]
        }};
    }
    assert_eq!(answers!(govec), answers!(std));
}

#[test]
fn from_fn_calls_in_order_and_drops_what_it_made_after_a_panic() {
    let mut calls = Vec::new();
    let made = Audited::<_>::from_fn(5, |index| calls.push(index));
    assert_eq!((made.len(), &calls[..]), (5, &[0, 1, 2, 3, 4][..]));
    assert_eq!(Audited::<u64>::from_fn(0, |_| unreachable!()).capacity(), 0);

    let counted = Rc::new(());
    let third_fails = |index| if index == 2 { faults::fail() } else { counted.clone() };
    assert!(faults::catch(|| Audited::<_>::from_fn(5, third_fails)).is_err());
    assert_eq!((Rc::strong_count(&counted), Ledger::live_blocks()), (1, 0));
}

#[test]
fn parts_go_round_through_either_vector() {
    let mut vec = govec::Vec::with_capacity(5);
    vec.push(String::from("go"));
    let (start, len, capacity) = vec.into_parts();
    // SAFETY: each vector is built from the parts of the previous one, on the same allocator.
    unsafe {
        let theirs = Vec::from_raw_parts(start.as_ptr(), len, capacity);
        let (start, len, capacity) = govec::Vec::from(theirs).into_parts();
        let again = govec::Vec::from_parts(start, len, capacity);
        assert_eq!((&again[0][..], again.len(), again.capacity()), ("go", 1, 5));

        let (start, len, capacity, ledger) =
            Audited::<_>::from(again.to_vec()).into_parts_with_allocator();
        let audited = Audited::<_>::from_parts_in(start, len, capacity, ledger);
        let (start, len, capacity, ledger) = audited.into_raw_parts_with_allocator();
        assert_eq!(Audited::<_>::from_raw_parts_in(start, len, capacity, ledger), again);
    }
    assert_eq!(Ledger::live_blocks(), 0);
}

#[test]
fn every_view_shows_the_elements() {
    let mut vec = govec::vec![0, 0, 0];
    AsMut::<[i32]>::as_mut(&mut vec)[0] = 1;
    BorrowMut::<[i32]>::borrow_mut(&mut vec)[1] = 2;
    AsMut::<govec::Vec<i32>>::as_mut(&mut vec)[2] = 3;
    (&mut vec).into_iter().for_each(|element| *element *= 2);
    let views: [&[i32]; 3] = [vec.as_ref(), vec.borrow(), AsRef::<govec::Vec<i32>>::as_ref(&vec)];
    assert_eq!(views, [[2, 4, 6]; 3]);
    assert!((&vec).into_iter().eq(&[2, 4, 6]));

    vec.reserve_exact(4);
    assert_eq!(vec.spare_capacity_mut().len(), 4);
    let drain = vec.drain(1..2);
    assert_eq!([drain.as_slice(), drain.as_ref()], [[4]; 2]);
    drop(drain);
    let mut items = vec.into_iter();
    items.as_mut_slice()[0] = 9;
    assert_eq!(items.as_ref(), [9, 6]);
    assert_eq!(govec::IntoIter::<u8>::default().len(), 0);
}

#[test]
fn debug_output_shows_the_elements_that_are_left() {
    let mut vec = govec::vec![10, 20, 30];
    assert_eq!(format!("{vec:#x?}"), format!("{:#x?}", vec.as_slice()));
    assert_eq!(
        format!("{:?}", vec.splice(..1, 7..9)),
        "Splice { drain: Drain([10]), replace_with: 7..9 }"
    );
    assert_eq!(format!("{:?}", vec.drain(..1)), "Drain([7])");
    let mut extracting = vec.extract_if(1..2, |_| true);
    assert_eq!(format!("{extracting:?}"), "ExtractIf { peek: Some(20), .. }");
    assert_eq!((extracting.size_hint(), extracting.next()), ((0, Some(1)), Some(20)));
    assert_eq!(format!("{extracting:?}"), "ExtractIf { peek: None, .. }");
    drop(extracting);
    assert_eq!(format!("{:?}", vec.into_iter()), "IntoIter([8, 30])");
}

#[test]
fn every_way_to_extend_appends_once() {
    let source = [1u64, 2, 3, 4, 5];
    type Way<'a> = &'a dyn Fn(&mut Audited<u64>);
    let ways: [Way; 5] = [
        &|vec| vec.extend(&source),
        &|vec| vec.extend(source.iter().rev().rev()),
        &|vec| vec.extend(source.to_vec()),
        &|vec| vec.extend(source[..2].iter().chain(&source[2..])),
        &|vec| {
            let mut used = govec::vec![0, 1, 2, 3, 4, 5, 6].into_iter();
            assert_eq!((used.next(), used.next_back()), (Some(0), Some(6)));
            vec.extend(used);
        },
    ];
    for extend in ways {
        let mut vec = Audited::new();
        let calls = Ledger::calls();
        extend(&mut vec);
        assert_eq!((&vec[..], vec.capacity(), Ledger::calls() - calls), (&source[..], 6, 1));
    }
}

#[test]
fn dedup_compares_with_the_last_one_kept() {
    let (mut ours, mut theirs) = (govec::vec![1, 1, 2, 2, 2, 1], vec![1, 1, 2, 2, 2, 1]);
    ours.dedup();
    theirs.dedup();
    assert_eq!(ours, theirs);
}

#[test]
fn each_write_is_one_append() {
    let mut bytes = Audited::<u8>::new();
    assert_eq!(bytes.write(&[1; 17]).unwrap(), 17);
    assert_eq!(bytes.capacity(), 24);
    assert_eq!(
        bytes.write_vectored(&[IoSlice::new(&[2; 10]), IoSlice::new(&[3; 30])]).unwrap(),
        40
    );
    assert_eq!((bytes.capacity(), Ledger::calls()), (64, 2));
    bytes.write_all(&[4]).and_then(|()| bytes.flush()).unwrap();
    assert_eq!(bytes, [&[1; 17][..], &[2; 10], &[3; 30], &[4]].concat());
}
