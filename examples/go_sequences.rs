//! Go's three sequence types as a Go programmer meets them, and a bug that came with an upgrade.

use govec::policy::{Go1_21, Go1_22};
use govec::{GoSlice, GrowthPolicy};

/// An array is a value: the function gets a copy. Returns the caller's array and the callee's.
fn arrays() -> ([i64; 3], [i64; 3]) {
    fn overwrite_first(mut copy: [i64; 3]) -> [i64; 3] {
        copy[0] = 99;
        copy
    }
    let array = [1, 2, 3];
    let changed = overwrite_first(array);
    (array, changed)
}

/// A string is immutable. Returns whether a substring, and a concatenation, share its bytes.
fn strings() -> (bool, bool) {
    let greeting: &str = "hello, gopher";
    let shares_bytes = |other: &str| greeting.as_bytes().as_ptr_range().contains(&other.as_ptr());
    (shares_bytes(&greeting[7..]), shares_bytes(&[greeting, "!"].concat()))
}

/// A slice is a window on an array. Returns the length and capacity of `arr[0:3]` and `arr[1:3:5]`,
/// and `arr` after a write through the first and an append to the second.
fn slices() -> ([(usize, usize); 2], GoSlice<i64>) {
    let arr = GoSlice::from([1, 2, 3, 4, 5, 6]);
    let (front, middle) = (arr.slice(0..3), arr.slice3(1..3, 5));
    front.set(0, 10);
    let _ = middle.append(&[40]);
    ([front, middle].map(|slice| (slice.len(), slice.capacity())), arr)
}

/// 24 bytes with a pointer in them, on a 64-bit target.
#[derive(Clone, Default)]
struct Entry {
    name: &'static str,
    _id: i64,
}

govec::go_type!(Entry { &str, i64 });

/// golang/go#66093. Returns the capacity after 32 appends, and what two further appends to that
/// same slice each end with.
fn two_appends<P: GrowthPolicy>() -> (usize, [&'static str; 2]) {
    let entry = |name| Entry { name, _id: 0 };
    let mut base = GoSlice::<Entry, P>::nil();
    for _ in 0..32 {
        base = base.append(&[entry("common")]);
    }
    let first = base.append(&[entry("first")]);
    let second = base.append(&[entry("second")]);
    (base.capacity(), [first.at(32).name, second.at(32).name])
}

fn main() {
    let (caller, callee) = arrays();
    println!(
        "An array is copied when passed: the callee has {callee:?}, the caller still {caller:?}."
    );

    let (substring, concatenation) = strings();
    println!("A substring shares its bytes: {substring}. A concatenation does: {concatenation}.");

    let ([front, middle], arr) = slices();
    println!(
        "With arr = [1 2 3 4 5 6], (len, cap) is {front:?} for arr[0:3] and {middle:?} for arr[1:3:5]."
    );
    println!("A write through one and an append to the other leave arr = {arr:?}.");

    println!("Two appends to one slice of 32 entries:");
    for (release, (capacity, ends)) in
        [("1.21", two_appends::<Go1_21>()), ("1.22", two_appends::<Go1_22>())]
    {
        println!("  Go {release}: the capacity is {capacity}, and the results end with {ends:?}.");
    }
}

#[test]
fn the_sequences_behave_as_in_go() {
    assert_eq!(arrays(), ([1, 2, 3], [99, 2, 3]));
    assert_eq!(strings(), (true, false));
    assert_eq!(slices(), ([(3, 6), (2, 4)], [10, 2, 3, 40, 5, 6].into()));
}

#[test]
#[cfg(target_pointer_width = "64")]
fn the_upgrade_makes_the_second_append_overwrite_the_first() {
    assert_eq!(two_appends::<Go1_21>(), (32, ["first", "second"]));
    assert_eq!(two_appends::<Go1_22>(), (37, ["second", "second"]));
}
