//! The behaviour of `GoSlice` that the recordings of real Go do not cover.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io::Write;
use std::ops::Bound;
use std::rc::Rc;

use govec::policy::{Go1_15, Go1_17, Growth, WithPointers};
use govec::{GoSlice, GrowthPolicy};
use govec_testkit::elements::{Element, Tracked, keys, live};
use govec_testkit::faults::{Site, assert_no_violation, catch, catch_with};

#[test]
fn bad_sizes_panic_with_the_words_of_go_at_the_callers_line() {
    macro_rules! assert_runtime_error {
        ($call:expr, $message:expr) => {
            let panic = catch(|| $call).unwrap_err();
            assert_eq!(panic.message, format!("runtime error: {}", $message));
            assert_eq!(panic.file, file!());
            assert!((line!()..line!() + 2).contains(&panic.line));
        };
    }
    let s = GoSlice::<u64>::make(3, 5);
    assert_runtime_error!(s.at(3), "index out of range [3] with length 3");
    assert_runtime_error!(s.set(4, 0), "index out of range [4] with length 3");
    assert_runtime_error!(s.slice(4..), "slice bounds out of range [4:3]");
    assert_runtime_error!(s.slice3(..4, 3), "slice bounds out of range [:4:3]");
    let past = usize::MAX as u128 + 1;
    assert_runtime_error!(
        s.slice(..=usize::MAX),
        format!("slice bounds out of range [:{past}] with capacity 5")
    );
    assert_runtime_error!(s.grow(usize::MAX), "growslice: len out of range");
    let older = GoSlice::<u8, WithPointers<Go1_17>>::nil();
    assert_runtime_error!(older.grow(usize::MAX), "growslice: cap out of range");
    assert_runtime_error!(s.with(3, |_| ()), "index out of range [3] with length 3");
    assert_runtime_error!(s.with_mut(3, |_| ()), "index out of range [3] with length 3");
    assert_runtime_error!(s.insert(4, &[]), "slice bounds out of range [4:3]");
    assert_runtime_error!(s.delete(1..4), "slice bounds out of range [:4:3]");
    assert_runtime_error!(s.replace(1..4, &[]), "slice bounds out of range [4:3]");
    assert_runtime_error!(s.grow(usize::MAX / 8), "growslice: len out of range");
    assert_runtime_error!(GoSlice::<u64>::make(usize::MAX / 8, 0), "makeslice: len out of range");
    assert_runtime_error!(GoSlice::<u64>::make(0, usize::MAX / 8), "makeslice: cap out of range");
    assert_runtime_error!(
        GoSlice::<()>::make(usize::MAX, usize::MAX),
        "makeslice: len out of range"
    );
    assert_eq!((s.to_vec(), s.capacity(), s.get(2), s.get(3)), (vec![0; 3], 5, Some(0), None));
}

#[test]
fn every_kind_of_bound_cuts_where_it_cuts_stds_slice() {
    let (theirs, ours) = ([0, 1, 2, 3], GoSlice::<u8>::from([0, 1, 2, 3]));
    let bounds = |at| [Bound::Included(at), Bound::Excluded(at), Bound::Unbounded];
    for range in bounds(1).into_iter().flat_map(|low| bounds(2).map(|high| (low, high))) {
        assert_eq!(ours.slice(range), theirs[range], "{range:?}");
    }
}

#[test]
fn slices_of_slices_share_at_both_levels() {
    let row = GoSlice::<String>::from(["a".to_string()]);
    let grid = GoSlice::<GoSlice<String>>::nil().append(&[
        row.clone(),
        row.shallow_copy(),
        GoSlice::nil(),
    ]);
    let wider = grid.clip().append_slice(&grid.slice(..1));
    wider.at(3).set(0, "b".into());
    assert_eq!(format!("{grid:?}"), r#"[["b"], ["a"], []]"#);
    assert!(wider.slice(..wider.capacity()).iter().skip(4).all(|spare| spare.is_nil()));
    assert!(wider.at(0).shares_array(&row) && !wider.shares_array(&grid));
}

#[test]
fn an_overwritten_element_may_read_the_array_as_it_drops() {
    struct Peeks(GoSlice<Option<Rc<Peeks>>>, Rc<Cell<bool>>);
    impl Drop for Peeks {
        fn drop(&mut self) {
            self.1.set(self.0.at(0).is_none());
        }
    }
    let (slice, saw_none) = (GoSlice::make(1, 1), Rc::new(Cell::new(false)));
    slice.set(0, Some(Rc::new(Peeks(slice.clone(), saw_none.clone()))));
    slice.set(0, None);
    assert!(saw_none.get());
}

#[test]
fn a_wrong_policy_still_leaves_room() {
    struct Stingy;
    impl GrowthPolicy for Stingy {
        fn next_capacity(_: Growth) -> usize {
            0
        }
    }
    assert_eq!(GoSlice::<u8, Stingy>::nil().append(&[1, 2]).capacity(), 2);
}

#[test]
fn conversions_and_comparisons_see_only_the_elements() {
    let middle = GoSlice::<u8>::from(govec::vec![0, 1, 2, 3]).slice(1..3);
    assert_eq!(Vec::from(middle.clone()), [1, 2]);
    assert_eq!(govec::Vec::<u8>::from(middle.clone()), [1, 2]);
    assert_eq!(<[u8; 2]>::try_from(middle.clone()), Ok([1, 2]));
    assert!(<[u8; 3]>::try_from(middle.clone()).unwrap_err().shares_array(&middle));
    assert!(middle.iter().rev().eq([2, 1]) && middle.iter().len() == 2);
    assert_eq!(format!("{:?}", middle.iter().clone()), "Iter([1, 2])");

    assert!(middle == vec![1, 2] && middle == govec::vec![1, 2] && middle != [1, 2, 3]);
    assert_eq!(GoSlice::<u8>::nil(), GoSlice::<u8, Go1_15>::make(0, 3));
    assert_ne!(middle, GoSlice::<u8, Go1_15>::from([1, 3]));
    let copied = GoSlice::<u8>::from(&[1, 2][..]);
    assert!(copied == middle && copied.capacity() == 2);
    assert!(middle < [1, 3].into() && middle.cmp(&middle.clip()).is_eq());
    assert_eq!((0..5).collect::<GoSlice<u64>>().capacity(), 8);
}

#[test]
fn a_closure_may_read_an_alias_and_one_that_writes_or_panics_changes_nothing() {
    type Operation = fn(&GoSlice<u8>, &dyn Fn());
    let operations: [(Operation, [u8; 4]); 5] = [
        (|s, also| s.sort_by(|left, right| (also(), right.cmp(left)).1), [3, 3, 2, 1]),
        (|s, also| drop(s.delete_if(|&n| (also(), n == 3).1)), [1, 2, 0, 0]),
        (|s, also| drop(s.compact_by(|next, last| (also(), next == last).1)), [1, 3, 2, 0]),
        (|s, also| _ = s.binary_search_by(|n| (also(), n.cmp(&1)).1), [1, 3, 3, 2]),
        (|s, also| s.with(0, |_| also()), [1, 3, 3, 2]),
    ];
    for (operation, expected) in operations {
        let slice = GoSlice::from([1, 3, 3, 2]);
        let alias = slice.slice(1..);
        assert!(catch(|| operation(&slice, &|| alias.set(0, 9))).is_err());
        assert!(catch(|| operation(&slice, &|| panic!())).is_err());
        operation(&slice, &|| assert_eq!(alias, [3, 3, 2]));
        assert_eq!(slice, expected);
    }
}

#[test]
fn a_clone_that_panics_changes_nothing() {
    for (capacity, successes) in [(9, 0), (9, 1), (3, 0), (3, 2), (3, 4)] {
        let element = |key| Some(Box::new(Tracked::new(key)));
        let slice = GoSlice::<_>::make(0, capacity).append(&[1, 2, 3].map(element));
        let values = [7, 8].map(element);
        let (result, fired) =
            catch_with(Some((Site::Clone, successes)), || slice.insert(1, &values));
        assert!(result.is_err() && fired);
        assert_eq!(
            (slice.with_slice(|all| keys(all.iter().flatten().map(Box::as_ref))), live()),
            (vec![1, 2, 3], 5)
        );
    }
    assert_no_violation();
}

#[test]
fn zero_sized_elements_take_no_time() {
    let mut units = GoSlice::<()>::from([()]);
    for _ in 2..usize::BITS {
        units = units.append_slice(&units);
    }
    assert_eq!(units.slice(..1).repeat(isize::MAX as usize).len(), isize::MAX as usize);
    units.clear();
    let shorter = units.delete(1..).insert(0, &[(); 2]).repeat(1 << 20);
    assert_eq!((units.len(), shorter.len()), (1 << (usize::BITS - 2), 3 << 20));
}

#[test]
fn pushing_extending_and_writing_are_appends() {
    let mut alone = GoSlice::<u8>::from([1, 2, 3]).slice(1..);
    alone.extend(&[4]);
    alone.extend([5]);
    assert_eq!(alone.slice(..8), [2, 3, 4, 5, 0, 0, 0, 0]);
    let mut clipped = GoSlice::<u8>::from([1, 2, 3]).slice(..1).clip();
    clipped.push(9);
    assert_eq!(clipped.slice(..3), [1, 9, 0]);
    assert_eq!((clipped.write(&[7; 15]).unwrap(), clipped.flush().unwrap()), (15, ()));
    assert_eq!((clipped.len(), clipped.capacity(), clipped.is_empty()), (17, 24, false));
    clipped.with_slice_mut(|all| all[0] = 5);
    assert_eq!((clipped.position(|&n| n == 7), clipped.index_of(&9)), (Some(2), Some(1)));
    assert!(clipped.contains(&5) && !clipped.contains(&0) && GoSlice::<u8>::nil().is_empty());
}

thread_local!(static ALLOCATED_BYTES: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every block is allocated and freed by `System`, with the caller's layout.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED_BYTES.set(ALLOCATED_BYTES.get() + layout.size());
        // SAFETY: the caller promises that the layout's size is not zero.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller passes a live block of `System` with its layout.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static COUNTING: Counting = Counting;

#[test]
fn reslicing_and_appending_in_place_allocate_nothing() {
    let slice = GoSlice::<u64>::make(4, 100);
    let before = ALLOCATED_BYTES.get();
    let result =
        slice.slice(1..50).slice3(2..10, 40).append(&[1]).append_slice(&slice).grow(5).clip();
    assert_eq!((result.len(), ALLOCATED_BYTES.get() - before), (13, 0));
}

#[test]
fn a_push_to_an_unshared_array_clones_nothing_and_takes_only_gos_capacity() {
    let mut alone = GoSlice::<_>::from([1, 2].map(|key| Some(Box::new(Tracked::new(key)))));
    let (pushed, fired) = catch_with(Some((Site::Clone, 0)), || alone.push(None));
    assert!(pushed.is_ok() && !fired);

    let mut words = GoSlice::<u64>::make(512, 512);
    let before = ALLOCATED_BYTES.get();
    words.push(1);
    // The array is a std `Vec`, which may allocate more than Go's 848 slots, but must not double.
    assert!((848 * 8..1024 * 8).contains(&(ALLOCATED_BYTES.get() - before)));
}
