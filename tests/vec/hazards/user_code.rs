//! A vector stays valid when the user's safe code gives wrong answers, panics or leaks.

use std::cell::Cell;
use std::mem::forget;
use std::ops::{Bound, RangeBounds};

use govec::check::model::Feed;
use govec::check::op::Hint;
use govec::policy::Growth;
use govec::{GrowthPolicy, TryReserveError, govec};
use govec_testkit::elements::{Element, Owning, Tracked, keys, live};
use govec_testkit::faults::{Site, assert_no_violation, inject};
use govec_testkit::model::Chosen;

use super::{assert_finally, assert_nothing_left};
use crate::{Audited, counting};

/// Yields the keys `0..count` whatever its size hint says.
struct Liar(Feed<Tracked>, (usize, Option<usize>));

fn liar(count: usize, hint: (usize, Option<usize>)) -> Liar {
    Liar(Feed::new(0..count, Hint::Silent), hint)
}

impl Iterator for Liar {
    type Item = Tracked;

    fn next(&mut self) -> Option<Tracked> {
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.1
    }
}

impl ExactSizeIterator for Liar {}

#[test]
fn all_items_arrive_when_the_hint_is_too_low() {
    let hundred: Vec<u8> = (0..100).collect();
    for hint in [(0, Some(0)), (5, Some(2))] {
        let mut vec = counting(0);
        vec.extend(liar(100, hint));
        assert_finally(vec, &hundred);
        assert_finally(Audited::<_>::from_iter(liar(100, hint)), &hundred);

        let mut vec = counting(2);
        vec.splice(1..1, liar(100, hint));
        assert_finally(vec, &[&[0], &hundred[..], &[1]].concat());
    }
}

#[test]
fn only_real_items_count_when_the_hint_is_too_high() {
    let mut vec = counting(2);
    vec.extend(liar(3, (100, Some(100))));
    vec.splice(1..1, liar(3, (100, Some(100))));
    assert_finally(vec, &[0, 0, 1, 2, 1, 0, 1, 2]);
}

#[test]
fn a_hint_beyond_all_memory_fails_only_when_an_item_finds_no_room() {
    // The second is within the limit of a block, so it is the allocator that refuses.
    let hints = [usize::MAX, isize::MAX as usize / size_of::<Tracked>() / 2];
    for hint in hints.into_iter().take(if cfg!(miri) || usize::BITS < 64 { 1 } else { 2 }) {
        let mut vec: govec::Vec<_> = liar(0, (hint, None)).collect();
        assert_eq!((vec.len(), vec.capacity()), (0, 0));
        vec.reserve_exact(3);
        vec.extend(liar(3, (hint, Some(hint))));
        vec.splice(3.., liar(0, (hint, None)));
        assert_eq!((keys(&vec), vec.capacity()), (vec![0, 1, 2], 3));
    }
    let mut vec = govec::Vec::with_capacity(3);
    let panic = govec_testkit::faults::catch(|| vec.extend(liar(4, (usize::MAX, None))));
    assert_eq!((panic.is_err(), keys(&vec)), (true, vec![0, 1, 2]));
    assert!(
        govec_testkit::faults::catch(|| drop(vec.splice(3.., liar(1, (usize::MAX, None)))))
            .is_err()
    );
}

#[test]
fn items_before_an_iterators_panic_are_kept() {
    let mut vec = counting(5);
    inject(Site::Next, 2, || drop(vec.splice(1..2, Feed::new(10..20, Hint::Exact))));
    assert_finally(vec, &[0, 10, 11, 2, 3, 4]);
}

#[test]
fn only_finished_clones_count_after_a_panic() {
    let mut vec = counting(3);
    inject(Site::Clone, 2, || vec.extend_from_slice(&counting(4)));
    inject(Site::Clone, 2, || vec.extend_from_within(1..));
    inject(Site::Clone, 2, || vec.resize(20, Tracked::new(9)));
    assert_finally(vec, &[0, 1, 2, 0, 1, 1, 2, 9, 9]);
}

#[test]
fn shortening_drops_each_element_once_if_one_panics() {
    let mut vec = counting(5);
    inject(Site::Drop, 1, || vec.truncate(1));
    assert_finally(vec, &[0]);

    let mut vec = counting(5);
    inject(Site::Drop, 2, || vec.clear());
    assert_finally(vec, &[]);

    inject(Site::Drop, 2, || drop(counting(5)));
    assert_nothing_left();
}

#[test]
fn an_iterator_drops_the_rest_if_one_drop_panics() {
    inject(Site::Drop, 2, || drop(counting(5).into_iter()));
    assert_nothing_left();

    let mut vec = counting(5);
    inject(Site::Drop, 1, || drop(vec.drain(1..4)));
    assert_finally(vec, &[0, 4]);
}

#[test]
fn compacting_closes_the_gap_if_a_drop_panics() {
    let mut vec = counting(5);
    inject(Site::Drop, 0, || vec.dedup_by(|element, _| element.key() == 1));
    assert_finally(vec, &[0, 2, 3, 4]);

    let mut vec = counting(5);
    inject(Site::Drop, 0, || vec.retain(|element| element.key() != 1));
    assert_finally(vec, &[0, 2, 3, 4]);
}

#[test]
fn the_gap_closes_if_a_predicate_panics() {
    let is_one = |element: &Tracked| {
        Site::Closure.pass();
        element.key() == 1
    };
    let mut vec = counting(5);
    inject(Site::Closure, 3, || vec.retain(|element| !is_one(element)));
    assert_finally(vec, &[0, 2, 3, 4]);

    let mut vec = counting(5);
    inject(Site::Closure, 3, || vec.extract_if(.., |element| is_one(element)).count());
    assert_finally(vec, &[0, 2, 3, 4]);
}

#[test]
fn a_forgotten_guard_leaves_a_valid_vector() {
    let mut vecs = [counting(5), counting(5), counting(5)];
    forget(vecs[0].drain(1..3));
    forget(vecs[1].splice(1..3, None));
    let mut extracting = vecs[2].extract_if(1.., |_| true);
    extracting.next();
    forget(extracting);

    vecs.iter_mut().for_each(|vec| vec.push(Tracked::new(9)));
    assert_eq!(vecs.each_ref().map(keys), [&[0, 9][..], &[0, 9], &[9]]);
    drop(vecs);
    assert_no_violation();
    assert_eq!(live(), 12);
}

struct Answers<const ANSWER: usize>;

impl<const ANSWER: usize> GrowthPolicy for Answers<ANSWER> {
    fn next_capacity(_: Growth) -> usize {
        ANSWER
    }
}

#[test]
fn any_answer_of_a_policy_leaves_a_valid_vector() {
    let mut zero = counting(3).with_policy::<Answers<0>>();
    zero.push(Tracked::new(3));
    assert_eq!(zero.capacity(), 4);

    let mut too_little = zero.with_policy::<Answers<5>>();
    too_little.extend_from_within(..2);
    assert_eq!(too_little.capacity(), 6);

    let mut too_much = too_little.with_policy::<Answers<{ usize::MAX }>>();
    let layout = std::alloc::Layout::array::<Tracked>(isize::MAX as usize / 8).unwrap();
    assert_eq!(too_much.try_reserve(1), Err(TryReserveError::AllocError { layout }));

    let mut panics = too_much.with_policy::<Chosen>();
    inject(Site::Policy, 0, || panics.push(Tracked::new(9)));
    inject(Site::Policy, 0, || panics.insert(0, Tracked::new(9)));
    assert_eq!(panics.capacity(), 6);
    assert_finally(panics, &[0, 1, 2, 3, 0, 1]);
}

#[test]
fn a_range_or_policy_is_asked_only_once() {
    thread_local!(static ASKED: Cell<usize> = const { Cell::new(0) });
    struct Fickle;
    impl RangeBounds<usize> for Fickle {
        fn start_bound(&self) -> Bound<&usize> {
            Bound::Included(if ASKED.replace(ASKED.get() + 1) < 2 { &1 } else { &1000 })
        }

        fn end_bound(&self) -> Bound<&usize> {
            Bound::Excluded(if ASKED.replace(ASKED.get() + 1) < 2 { &2 } else { &2000 })
        }
    }
    impl GrowthPolicy for Fickle {
        fn next_capacity(_: Growth) -> usize {
            if ASKED.replace(ASKED.get() + 1) < 1 { 10 } else { 1000 }
        }
    }

    let mut vec = counting(4).with_policy::<Fickle>();
    vec.reserve(1);
    assert_eq!((ASKED.take(), vec.capacity()), (1, 10));
    vec.extend_from_within(Fickle);
    assert_eq!(ASKED.take(), 2);
    vec.drain(Fickle);
    assert_eq!(ASKED.take(), 2);
    vec.splice(Fickle, [Tracked::new(9)]);
    assert_eq!(ASKED.take(), 2);
    assert_eq!(vec.extract_if(Fickle, |_| true).count(), 1);
    assert_eq!(ASKED.take(), 2);
    assert_finally(vec, &[0, 3, 1]);
}

#[test]
fn copies_own_separate_blocks_and_elements() {
    let mut head: Audited<Owning> = govec![Owning::new(1), Owning::new(2)];
    let tail = head.split_off(0);
    assert_ne!(head.as_ptr(), tail.as_ptr());
    head.extend_from_slice(&tail);
    drop(tail);
    assert_finally(head, &[1, 2]);
}

#[test]
fn a_used_iterator_shows_only_what_is_left() {
    let mut items = counting(4).into_iter();
    drop((items.next(), items.next_back()));
    assert_eq!(keys(items.clone().as_slice()), [1, 2]);
    assert_eq!(format!("{items:?}").matches("Tracked").count(), 2);
    drop(items);
    assert_nothing_left();
}

#[test]
fn clone_runs_for_an_element_that_is_laid_out_as_a_primitive() {
    #[derive(Debug, PartialEq)]
    struct Generation(u64);
    impl Clone for Generation {
        fn clone(&self) -> Self {
            Self(self.0 + 1)
        }
    }
    let sevens = u64::from_ne_bytes([7; 8]);
    let mut all = govec::vec![Generation(0); 2];
    all.extend_from_slice(&[Generation(10)]);
    all.extend_from_within(2..);
    all.resize(6, Generation(sevens));
    assert_eq!(all, [1, 0, 11, 12, sevens + 1, sevens].map(Generation));
    assert_eq!(all.clone(), [2, 1, 12, 13, sevens + 2, sevens + 1].map(Generation));
}

/// An iterator that claims exactly two items but yields its whole range. It then panics if its flag
/// is set.
struct Overrunning(std::ops::Range<u64>, bool);

impl Iterator for Overrunning {
    type Item = u64;

    fn next(&mut self) -> Option<u64> {
        self.0.next().or_else(|| if self.1 { govec_testkit::faults::fail() } else { None })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (2, Some(2))
    }
}

#[test]
fn an_iterator_that_overruns_its_hint_leaves_gos_capacity_even_in_a_panic() {
    for panics in [false, true] {
        let mut numbers = govec::Vec::new();
        let result = govec_testkit::faults::catch(|| numbers.extend(Overrunning(0..513, panics)));
        assert_eq!((result.is_err(), numbers.capacity()), (panics, 848));
        assert!(numbers.into_iter().eq(0..513));
    }
}
