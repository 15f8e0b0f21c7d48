//! `GoSlice` against programs recorded from real Go, and the cases that those do not reach.
//! tests/go/slices.go gives the format.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::rc::Rc;

use govec::policy::{Go1_15, Go1_16, Go1_18, Go1_22, Growth, WithPointers};
use govec::{GoSlice, GrowthPolicy};
use govec_testkit::elements::Element;
use govec_testkit::faults::catch;
use govec_testkit::slices::{State, Statement, Variables};

/// The statement, and the count that it returns if it is a copy.
fn parse(text: &str) -> (Statement<usize>, Option<usize>) {
    let (name, operands) = text.split_once(' ').unwrap();
    let operands: Vec<Option<usize>> =
        operands.split(' ').map(|operand| operand.parse().ok()).collect();
    let (to, n) = (operands[0].unwrap(), |index: usize| operands[index].unwrap());
    let statement = match name {
        "make" => Statement::Make { to, len: n(1), capacity: n(2) },
        "nil" => Statement::Nil { to },
        "assign" => Statement::Assign { to, from: n(1) },
        "slice" => Statement::Slice { to, from: n(1), low: operands[2], high: operands[3] },
        "slice3" => Statement::Slice3 { to, from: n(1), low: n(2), high: n(3), max: n(4) },
        "append" => Statement::Append { to, from: n(1), count: n(2), first: n(3) },
        "extend" => Statement::Extend { to, from: n(1), other: n(2) },
        "set" => Statement::Set { to, index: n(1), value: n(2) },
        "copy" => return (Statement::Copy { to, from: n(1) }, Some(n(2))),
        _ => panic!("unknown statement: {text}"),
    };
    (statement, None)
}

fn describe(state: State) -> String {
    let Some((len, keys)) = state else { return "nil".into() };
    let contents = if keys.len() <= 12 {
        keys.iter().map(|key| format!("{key:02x}")).collect()
    } else {
        let fnv1a = keys
            .iter()
            .fold(0x811c_9dc5, |hash: u32, &key| (hash ^ u32::from(key)).wrapping_mul(0x0100_0193));
        format!("#{fnv1a:08x}")
    };
    format!("{len}/{}/{contents}", keys.len())
}

fn replay<T: Element, P: GrowthPolicy>(program: &str) {
    let mut variables = Variables::<T, P>::default();
    let mut expected = ["nil"; 4];
    for line in program.lines() {
        let mut parts = line.split(" | ");
        let (statement, copied) = parse(parts.next().unwrap());
        let mut outcome = Ok(copied);
        for part in parts {
            match part.split_once('=') {
                Some((variable, state)) => expected[variable.parse::<usize>().unwrap()] = state,
                None => outcome = Err(part.to_string()),
            }
        }
        assert_eq!(variables.execute(statement), outcome, "{line}");
        assert_eq!(variables.states().map(describe), expected, "{line}");
    }
}

fn replay_all<P: GrowthPolicy>(recording: &str) {
    let programs: Vec<_> = recording.split("program ").skip(1).collect();
    assert_eq!(programs.len(), 15);
    for program in &programs[..if cfg!(miri) { 1 } else { programs.len() }] {
        match program.split_once('\n').unwrap() {
            ("b1", program) => replay::<u8, P>(program),
            ("b8", program) => replay::<[u8; 8], P>(program),
            // Recorded on a 64-bit target, whose header threshold is its own.
            ("p3", program) if usize::BITS == 64 => replay::<[u8; 24], WithPointers<P>>(program),
            (element, _) => assert_eq!(element, "p3"),
        }
    }
}

#[test]
fn programs_of_go_1_15() {
    replay_all::<Go1_15>(include_str!("go/recordings/slices-go1_15.txt"));
}

#[test]
fn programs_of_go_1_16() {
    replay_all::<Go1_16>(include_str!("go/recordings/slices-go1_16.txt"));
}

#[test]
fn programs_of_go_1_18() {
    replay_all::<Go1_18>(include_str!("go/recordings/slices-go1_18.txt"));
}

#[test]
fn programs_of_go_1_22() {
    replay_all::<Go1_22>(include_str!("go/recordings/slices-go1_22.txt"));
}

#[test]
fn zero_sized_elements_get_the_capacities_of_go() {
    let recording = include_str!("go/recordings/heap-go1_22-64.txt");
    let numbers =
        |prefix| recording.lines().find_map(|line| line.strip_prefix(prefix)).unwrap().split(' ');

    let mut pushed = GoSlice::<()>::nil();
    for expected in numbers("push b0: ") {
        pushed = pushed.append(&[()]);
        assert_eq!(pushed.capacity().to_string(), expected);
    }
    for (added, expected) in numbers("grow b0 3 5: ").map(|run| run.split_once('=').unwrap()) {
        let longer = GoSlice::<()>::make(4, 6).slice(1..).append(&vec![(); added.parse().unwrap()]);
        assert_eq!(longer.slice(..longer.capacity()).iter().count().to_string(), expected);
    }
}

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
fn slices_of_slices_share_at_both_levels() {
    let row = GoSlice::<String>::from(["a".to_string()]);
    let grid =
        GoSlice::<GoSlice<String>>::nil().append(&[row.clone(), row.deep_copy(), GoSlice::nil()]);
    let wider = grid.append_slice(&grid.slice(..1));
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
    assert!(middle < [1, 3].into() && middle.cmp(&middle.clip()).is_eq());
    assert_eq!((0..5).collect::<GoSlice<u64>>().capacity(), 8);
}

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every block is `System`'s.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static COUNTING: Counting = Counting;

#[test]
fn reslicing_and_appending_in_place_allocate_nothing() {
    let slice = GoSlice::<u64>::make(4, 100);
    let before = ALLOCATIONS.get();
    let result =
        slice.slice(1..50).slice3(2..10, 40).append(&[1]).append_slice(&slice).grow(5).clip();
    assert_eq!((result.len(), ALLOCATIONS.get() - before), (13, 0));
}
