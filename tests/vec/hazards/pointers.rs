//! Alignment, provenance, threads and variance. Some of these tests can detect their fault only
//! under Miri.

use std::rc::Rc;

use bumpalo::Bump;
use govec::policy::Go1_22;
use govec::{Drain, ExtractIf, GoVec, IntoIter, Splice};
use govec_testkit::elements::{Aligned, Element};
use static_assertions::assert_not_impl_any;

#[test]
fn every_pointer_is_aligned() {
    let mut vec = govec::Vec::<Aligned>::new();
    for key in 0..70 {
        assert!(vec.as_ptr().is_aligned());
        vec.push(Aligned::new(key));
    }
    vec.clear();
    vec.shrink_to_fit();
    assert!(vec.as_ptr().is_aligned());

    #[derive(Clone)]
    #[repr(align(64))]
    struct Hollow;
    let mut items = govec::vec![Hollow; 9].into_iter();
    assert!(items.nth_back(2).is_some() && items.nth(2).is_some());
    assert!(items.as_slice().as_ptr().is_aligned() && items.len() == 3);
}

#[test]
fn spare_slots_and_zeroes_never_stand_in_for_values() {
    let mut references = govec::Vec::<&bool>::with_capacity(8);
    references.push(&true);
    assert_eq!(format!("{:?}", references.clone()), "[true]");

    let target = 7u8;
    let address = (&raw const target).addr();
    for null in govec::vec![(&raw const target).with_addr(0); 3] {
        // SAFETY: the null pointer still has the provenance of `target`.
        assert_eq!(unsafe { *null.with_addr(address) }, 7);
    }
}

#[test]
fn raw_pointers_stay_valid_while_the_block_does() {
    let mut vec = govec::Vec::with_capacity(8);
    vec.push(1);
    let first = vec.as_mut_ptr();
    vec.push(2);
    vec.extend([3]);
    vec.extend_from_slice(&[4]);
    vec.insert(4, 5);
    vec.truncate(2);
    // SAFETY: nothing above moved the block or borrowed its first element.
    unsafe { *first += 10 };
    assert_eq!(vec, [11, 2]);

    let mut target = 1;
    *govec::vec![&mut target].swap_remove(0) += 1;
    assert_eq!(target, 2);
}

#[test]
fn only_what_may_cross_threads_does() {
    type Nothing<T> = std::iter::Empty<T>;
    macro_rules! stay_on_their_thread {
        ($element:ty, $allocator:ty) => {
            assert_not_impl_any!(GoVec<$element, Go1_22, $allocator>: Send, Sync);
            assert_not_impl_any!(IntoIter<$element, $allocator>: Send, Sync);
            assert_not_impl_any!(Drain<'static, $element, $allocator>: Send, Sync);
            assert_not_impl_any!(ExtractIf<'static, $element, fn(), $allocator>: Send, Sync);
            assert_not_impl_any!(Splice<'static, Nothing<$element>, Go1_22, $allocator>: Send, Sync);
        };
    }
    stay_on_their_thread!(Rc<u8>, govec::allocator::Global);
    stay_on_their_thread!(u8, &'static Bump);

    let mut bytes = govec::vec![1u8, 2, 3];
    let drain = bytes.drain(1..);
    assert_eq!(std::thread::scope(|scope| scope.spawn(|| drain.sum::<u8>()).join().unwrap()), 5);
    assert_eq!(std::thread::spawn(|| bytes).join().unwrap(), [1]);
}

#[test]
fn owning_handles_are_covariant() {
    type Three<'v, T> = (govec::Vec<T>, IntoIter<T>, Drain<'v, T>);
    fn shorten<'v, 'a>(long: Three<'v, &'static str>, _: &'a str) -> Three<'v, &'a str> {
        long
    }
    let (local, mut source) = (String::from("b"), govec::vec!["d"]);
    let (mut vec, items, drain) =
        shorten((govec::vec!["a"], govec::vec!["c"].into_iter(), source.drain(..)), &local);
    vec.push(&local);
    vec.extend(items.chain(drain));
    assert_eq!(vec, ["a", "b", "c", "d"]);
}
