//! Go's element types and `%v`, against real Go. tests/go/ported.go gives the format.

use std::any::Any;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::error::Error;
use std::fmt::{self, Debug, Display};
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::time::{Duration, SystemTime};

use govec::check::model::Forwarded;
use govec::policy::{Arch32, ElementSize, Go1_22, WithPointers, Word};
use govec::slice::{GoDisplay, GoLayout, GoType};
use govec::{GoSlice, GoVec, GrowthPolicy, go_type};

const NARROW: &str = include_str!("../go/recordings/ported-32.txt");
const NATIVE: &str =
    if usize::BITS == 64 { include_str!("../go/recordings/ported-64.txt") } else { NARROW };

#[derive(Clone, Default)]
struct User {
    id: i64,
    name: String,
}
go_type!(User { id: i64, name: String });

/// Rust reorders these fields, and so needs less room than Go.
#[derive(Clone, Default)]
struct Padded(u8, i64, u8);
go_type!(Padded { 0: u8, 1: i64, 2: u8 });

#[derive(Clone, Default)]
struct Tree {
    weight: f32,
    children: GoSlice<Tree>,
}
go_type!(Tree { weight: f32, children: GoSlice<Tree> });

#[derive(Clone, Default)]
struct Pair<K, V>(K, V);
go_type!(impl[K: GoType + GoDisplay, V: GoType + GoDisplay] Pair<K, V> { 0: K, 1: V });

#[derive(Clone, Debug, Default)]
enum Weekday {
    #[default]
    Sunday,
    Monday,
}
go_type!(Weekday { isize });

impl Display for Weekday {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Debug::fmt(self, f)
    }
}

/// It has a lifetime, and no way to be printed.
#[derive(Clone, Default)]
struct Borrowing<'a>(std::marker::PhantomData<&'a str>);
go_type!(Borrowing<'_> { i64, &str });

fn recorded(recording: &'static str, kind: &str, name: &str) -> &'static str {
    let head = format!("{kind} {name}: ");
    recording.lines().find_map(|line| line.strip_prefix(&head)).expect(name)
}

/// The capacities on the way to 600 elements, both by `push` and by `append`.
fn capacities<T: GoType + Clone + Default, P: GrowthPolicy>() -> String {
    let (mut pushed, mut appended) = (GoSlice::<T, P>::nil(), GoSlice::<T, P>::nil());
    let mut capacities = Vec::new();
    while pushed.len() < 600 {
        appended = appended.slice(..appended.capacity()).append(&[T::default()]);
        pushed.push(T::default());
        assert_eq!(pushed.capacity(), appended.capacity());
        capacities.push(pushed.capacity());
        pushed = pushed.slice(..pushed.capacity());
    }
    in_words(&capacities)
}

fn in_words(numbers: &[usize]) -> String {
    Vec::from_iter(numbers.iter().map(usize::to_string)).join(" ")
}

/// Checks a stand-in's layout and capacities for both word sizes. It takes the type's functions as
/// pointers, because there are many types.
fn check(name: &str, stand_in: &str, layout: fn(Word) -> GoLayout, capacities: fn() -> String) {
    for (recording, word, choose_policy) in [
        (NATIVE, Word::NATIVE, Forwarded::to::<Go1_22> as fn()),
        (NARROW, Word::Bits32, Forwarded::to::<Arch32<Go1_22>>),
    ] {
        choose_policy();
        let found = format!("{} {} {}", layout(word).size(), layout(word).align(), capacities());
        assert_eq!(found, recorded(recording, "type", name), "{stand_in} on {word:?}");
    }
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn each_stand_in_grows_as_its_go_type() {
    macro_rules! check {
        ($($name:literal: $($type:ty),+;)+) => {$($(
            check($name, stringify!($type), <$type>::layout, capacities::<$type, Forwarded>);
        )+)+};
    }
    check! {
        "byte": u8, bool;
        "int16": i16;
        "rune": char, i32, f32;
        "int": isize, usize;
        "int64": i64, f64, std::num::Wrapping<u64>;
        "complex64": (f32, f32);
        "time.Duration": Duration;
        "time.Time": Option<SystemTime>;
        "*int": Box<isize>, Option<Rc<RefCell<isize>>>, Option<&isize>, Option<Arc<User>>;
        "func": Option<fn()>, Option<fn(String) -> isize>, Option<Rc<dyn Fn(&str) -> isize>>,
            Option<Arc<dyn Send + Sync + Fn()>>;
        "map": HashMap<String, isize>, BTreeSet<u8>, Option<Rc<RefCell<HashMap<u8, u8>>>>;
        "chan": Option<mpsc::Sender<isize>>;
        "string": String, &str, Rc<str>, Box<str>;
        "any": Option<Rc<dyn Any>>, Option<Rc<dyn Error>>, Option<Rc<dyn AsRef<dyn Fn()>>>;
        "[]int64": GoSlice<i64>, GoVec<i64>, Vec<i64>, &[i64], Rc<[i64]>;
        "[3]string": [String; 3];
        "[5]byte": [u8; 5];
        "user": User, (i64, &str), Borrowing<'_>;
        "padded": Padded, (u8, i64, u8);
        "tree": Tree;
        "weekday": Weekday;
        "pair[byte, user]": Pair<u8, User>;
        "pair[int64, struct{}]": Pair<i64, ()>;
        "pair[[0]*int, int64]": ([Box<isize>; 0], i64);
    }
}

#[test]
fn an_adapter_that_is_written_out_wins() {
    let of = |name| recorded(NARROW, "type", name).splitn(3, ' ').last().unwrap();
    assert_eq!(capacities::<i64, Arch32<WithPointers<Go1_22>>>(), of("string"));
    assert_eq!(capacities::<String, ElementSize<12, Arch32<Go1_22>>>(), of("[]int64"));
    assert_eq!(capacities::<(), Arch32<ElementSize<5, Go1_22>>>(), of("[5]byte"));
}

#[test]
fn a_go_type_too_large_for_memory_panics_as_in_go() {
    #[derive(Clone, Default)]
    struct Vast;
    go_type!(Vast { u8, [[i64; usize::MAX]; usize::MAX], u8 });
    let panic = govec_testkit::faults::catch(|| GoSlice::<Vast>::nil().push(Vast)).unwrap_err();
    assert_eq!(panic.message, "runtime error: growslice: len out of range");
}

#[test]
fn a_constant_has_no_spare_capacity() {
    let bytes = GoSlice::<u8>::bytes_of("hello").clip();
    assert_eq!(bytes.capacity().to_string(), recorded(NATIVE, "constant", "bytes"));
    let runes = GoSlice::<i32>::runes_of("héllo").clip();
    assert_eq!(runes.capacity().to_string(), recorded(NATIVE, "constant", "runes"));
}

#[test]
fn slices_print_as_in_go() {
    #[track_caller]
    fn check<T: GoDisplay>(name: &str, elements: impl Into<GoSlice<T>>) {
        assert_eq!(elements.into().to_string(), recorded(NATIVE, "print", name));
    }
    let user = |id, name: &str| User { id, name: name.into() };
    let tree = |weight, children| Tree { weight, children };
    check("nil", GoSlice::<isize>::nil());
    check("ints", [-1, 0, 1]);
    check("bytes", *b"hi");
    check("runes", ['h', 'é']);
    check("bools", [true, false]);
    check("strings", ["a b", "", "c"]);
    check("slices", [GoSlice::<f64>::from([1.0, 2.5]), GoSlice::nil(), [1e21].into()]);
    check("arrays", [[1, 2], [3, 4]]);
    check("empty structs", [(), ()]);
    check("users", [user(7, "Ada"), User::default()]);
    check("trees", [tree(0.1, [tree(1e-5, GoSlice::nil())].into())]);
    check("pairs", [Pair(1u8, user(2, "x"))]);
    check("pairs", [(1, (2, "x"))]);
    check("weekdays", [Weekday::Monday, Weekday::Sunday]);
    check("errors", [Some(Box::<dyn Error>::from("failed")), None]);
    let entries = [(10, "a"), (9, "b"), (-1, "c")];
    check("maps", [Some(HashMap::from(entries)), None]);
    check("maps", [BTreeMap::from(entries), BTreeMap::new()]);
    let shared = |map| Some(Rc::new(RefCell::new(map)));
    check("maps", [shared(BTreeMap::from(entries)), shared(BTreeMap::new())]);
    let any = |floats: &[f64]| Some(Rc::new(floats.to_vec()) as Rc<dyn GoDisplay>);
    check("slices", [any(&[1.0, 2.5]), any(&[]), any(&[1e21])]);
    check("sets", [HashSet::from(["b", "a"])]);
}

#[test]
fn floats_print_as_in_go() {
    let cases = Vec::from_iter(
        NATIVE.lines().filter_map(|line| line.strip_prefix("float")?.split_once(": ")),
    );
    assert!(cases.len() > 50);
    for (head, expected) in cases {
        let bits = u64::from_str_radix(&head[3..], 16).unwrap();
        let printed = match &head[..2] {
            "32" => f32::from_bits(bits as u32).go_display().to_string(),
            _ => f64::from_bits(bits).go_display().to_string(),
        };
        assert_eq!(printed, expected, "float{head}");
    }
}
