//! Conversions give what `Vec`'s give, and copy only when they must.

use std::borrow::Cow;
use std::collections::{BinaryHeap, VecDeque};
use std::ffi::CString;
use std::num::NonZero;
use std::rc::Rc;
use std::sync::Arc;

use govec::GoVec;
use govec::allocator::{AppendHeap, ConstAllocator, Global};
use govec::policy::Go1_17;
use govec_testkit::elements::{Tracked, keys, live};
use govec_testkit::faults::catch;
use govec_testkit::ledger::Ledger;

use crate::{Audited, counting};

macro_rules! assert_from_like_vec {
    ($($source:expr),+ $(,)?) => {$({
        let theirs = Vec::from($source);
        let (global, other) = (govec::Vec::from($source), Audited::<_>::from($source));
        assert!(global == theirs && other == theirs, stringify!($source));
        assert_eq!(global.capacity(), other.capacity(), stringify!($source));
    })+};
}

#[test]
fn from_std_types() {
    let mut wrapped = VecDeque::from([2, 3, 4]);
    wrapped.pop_back();
    wrapped.push_front(1);
    assert_from_like_vec!(
        [1, 2, 3],
        &[1, 2, 3],
        &mut [1, 2, 3],
        &[1, 2, 3][..],
        &mut [1, 2, 3][..],
        "abc",
        String::with_capacity(9) + "abc",
        CString::new("abc").unwrap(),
        Box::<[i32]>::from([1, 2, 3]),
        Cow::Borrowed(&[1, 2, 3][..]),
        Cow::<[i32]>::Owned(Vec::with_capacity(9)),
        wrapped.clone(),
        BinaryHeap::from([1, 3, 2]),
    );
}

#[test]
fn a_copy_has_an_exact_capacity() {
    let copies =
        [govec::Vec::from([1, 2, 3]), (&[1, 2, 3]).into(), b"abc"[..].into(), "abc".into()];
    assert_eq!(copies.map(|copy| copy.capacity()), [3; 4]);
}

#[test]
fn into_std_types() {
    fn check<A: ConstAllocator>() {
        fn of<T, A: ConstAllocator, const N: usize>(items: [T; N]) -> GoVec<T, Go1_17, A> {
            items.into_iter().collect()
        }
        let ours = || of::<_, A, 3>([1, 3, 2]);
        assert_eq!(*Box::<[i32]>::from(ours()), [1, 3, 2]);
        assert_eq!(*Box::<[i32; 3]>::try_from(ours()).unwrap(), [1, 3, 2]);
        assert_eq!(VecDeque::from(ours()), [1, 3, 2]);
        assert_eq!(BinaryHeap::from(ours()).into_sorted_vec(), [1, 2, 3]);
        assert!(matches!(Cow::from(&ours()), Cow::Borrowed([1, 3, 2])));
        assert!(matches!(Cow::from(ours()), Cow::Owned(owned) if owned == [1, 3, 2]));
        assert_eq!(CString::from(of::<_, A, 1>([NonZero::new(b'a').unwrap()])).as_bytes(), b"a");
        assert_eq!(CString::new(of::<_, A, 1>([b'a'])).unwrap().as_bytes(), b"a");
        assert_eq!(String::try_from(of::<_, A, 1>([b'a'])).as_deref(), Ok("a"));
        assert_eq!(String::try_from(of::<_, A, 1>([0xff])).unwrap_err().as_bytes(), [0xff]);
        assert_eq!(Vec::from(of::<_, A, 2>([(), ()])).len(), 2);
    }
    check::<Global>();
    check::<Ledger>();
    check::<AppendHeap>();
    assert_eq!(Ledger::live_blocks(), 0);
}

#[test]
fn another_allocators_block_never_changes_hands() {
    let mut ours = counting(3);
    ours.reserve_exact(10);
    let theirs = Vec::from(ours);
    assert!(theirs.capacity() >= 13);
    assert_eq!((keys(&theirs), live(), Ledger::live_blocks()), (vec![0, 1, 2], 3, 0));

    let capacity = theirs.capacity();
    let ours: Audited<Tracked> = theirs.into();
    assert_eq!((ours.capacity(), live(), Ledger::live_blocks()), (capacity, 3, 1));
    assert_eq!(keys(&*ours.into_boxed_slice()), [0, 1, 2]);
    assert_eq!((live(), Ledger::live_blocks()), (0, 0));
}

#[test]
fn into_shared_slices_and_arrays_moves_each_element_once() {
    let shared = Rc::<[Tracked]>::from(counting(3));
    let atomic = Arc::<[Tracked]>::from(counting(2));
    let array = <[Tracked; 1]>::try_from(counting(1)).unwrap();
    assert_eq!([keys(&*shared), keys(&*atomic), keys(&array)], [&[0, 1, 2][..], &[0, 1], &[0]]);
    assert_eq!((live(), Ledger::live_blocks()), (6, 0));
    drop((shared, atomic, array));
    assert_eq!(live(), 0);
}

#[test]
fn the_wrong_length_for_an_array_gives_the_vector_back() {
    let roomy: govec::Vec<u8> = (1..4).collect();
    let roomy = <[u8; 2]>::try_from(roomy).unwrap_err();
    let roomy = Box::<[u8; 4]>::try_from(roomy).unwrap_err();
    assert_eq!((&roomy[..], roomy.capacity()), (&[1, 2, 3][..], 8));
    assert_eq!(*Box::<[u8; 3]>::try_from(roomy).unwrap(), [1, 2, 3]);
}

#[test]
fn the_block_changes_hands_without_a_copy() {
    let mut theirs = Vec::with_capacity(13);
    theirs.push(String::from("kept"));
    let parts = (theirs.as_ptr(), 1, theirs.capacity());

    let ours = govec::Vec::from(theirs).with_policy::<Go1_17>();
    assert_eq!((ours.as_ptr(), ours.len(), ours.capacity()), parts);
    let theirs = Vec::from(ours);
    assert_eq!((theirs.as_ptr(), theirs.len(), theirs.capacity()), parts);

    let (start, len, capacity) = govec::Vec::from(theirs).into_raw_parts();
    assert_eq!((start.cast_const(), len, capacity), parts);
    // SAFETY: these are the raw parts of a vector on the global allocator, and they are used only
    // once.
    let theirs = unsafe { Vec::from_raw_parts(start, len, capacity) };
    assert_eq!(theirs, ["kept"]);
}

#[test]
fn zero_sized_raw_parts_take_any_capacity() {
    // SAFETY: zero-sized elements need only an aligned pointer.
    let vec = unsafe { govec::Vec::<()>::from_raw_parts(std::ptr::dangling_mut(), 2, 2) };
    assert_eq!((vec.len(), vec.capacity()), (2, usize::MAX));
}

#[test]
fn flattening_keeps_the_block() {
    let mut pairs = Audited::with_capacity(5);
    pairs.extend([[1, 2], [3, 4]]);
    let flat: Audited<i32> = pairs.into_flattened();
    assert_eq!((&flat[..], flat.capacity(), Ledger::calls()), (&[1, 2, 3, 4][..], 10, 1));

    let hollow = govec::vec![[0u8; 0]; 3].into_flattened();
    assert_eq!((hollow.len(), hollow.capacity()), (0, 0));
    assert_eq!(govec::vec![[(); 2]; 3].into_flattened().len(), 6);
    let too_many = || govec::vec![[(); usize::MAX], [(); usize::MAX]].into_flattened().len();
    assert_eq!(catch(too_many).unwrap_err().message, "vec len overflow");
}

#[test]
fn a_leaked_vector_keeps_its_block_and_elements() {
    assert_eq!(keys(&*counting(2).leak()), [0, 1]);
    assert_eq!((live(), Ledger::live_blocks()), (2, 1));
    Ledger::reset(Default::default());
}
