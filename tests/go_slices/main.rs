//! `GoSlice` against programs recorded from real Go.
//! tests/go/slices.go gives the format.

mod cases;
mod floats;
mod ported;

use govec::check::model::Forwarded;
use govec::policy::{Go1_15, Go1_16, Go1_18, Go1_22, WithPointers};
use govec::{GoSlice, GrowthPolicy};
use govec_testkit::elements::Element;
use govec_testkit::faults::catch;
use govec_testkit::slices::{State, Statement, Variables};

/// Parses a recorded statement. For a copy or a search, it also gives the result that Go returned.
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
        "grow" => Statement::Grow { to, from: n(1), count: n(2) },
        "clip" => Statement::Clip { to, from: n(1) },
        "clone" => Statement::ShallowCopy { to, from: n(1) },
        "push" => Statement::Push { to, value: n(1) },
        "insert" => Statement::Insert { to, from: n(1), index: n(2), other: n(3) },
        "delete" => Statement::Delete { to, from: n(1), low: n(2), high: n(3) },
        "deletebelow" => Statement::DeleteBelow { to, from: n(1), value: n(2) },
        "replace" => Statement::Replace { to, from: n(1), low: n(2), high: n(3), other: n(4) },
        "compact" => Statement::Compact { to, from: n(1) },
        "compactnear" => Statement::CompactNear { to, from: n(1) },
        "concat" => Statement::Concat { to, from: n(1), other: n(2) },
        "repeat" => Statement::Repeat { to, from: n(1), count: n(2) },
        "reverse" => Statement::Reverse { to },
        "sort" => Statement::Sort { to },
        "sorthigh" => Statement::SortByHighBits { to },
        "search" => return (Statement::Search { to, value: n(1) }, Some(n(2))),
        "clear" => Statement::Clear { to },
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
    Forwarded::to::<P>();
    let programs: Vec<_> = recording.split("program ").skip(1).collect();
    assert_eq!(programs.len(), 15);
    for program in &programs[..if cfg!(miri) { 1 } else { programs.len() }] {
        match program.split_once('\n').unwrap() {
            ("b1", program) => replay::<u8, Forwarded>(program),
            ("b8", program) => replay::<[u8; 8], Forwarded>(program),
            // These elements hold pointers. The recording is from a 64-bit target, and on a 32-bit
            // one Go gives such blocks a header from a smaller size on.
            ("p3", program) if usize::BITS == 64 => {
                replay::<[u8; 24], WithPointers<Forwarded>>(program)
            }
            (element, _) => assert_eq!(element, "p3"),
        }
    }
}

#[test]
fn programs_of_go_1_15() {
    replay_all::<Go1_15>(include_str!("../go/recordings/slices-go1_15.txt"));
}

#[test]
fn programs_of_go_1_16() {
    replay_all::<Go1_16>(include_str!("../go/recordings/slices-go1_16.txt"));
}

#[test]
fn programs_of_go_1_18() {
    replay_all::<Go1_18>(include_str!("../go/recordings/slices-go1_18.txt"));
}

#[test]
fn programs_of_go_1_22() {
    replay_all::<Go1_22>(include_str!("../go/recordings/slices-go1_22.txt"));
}

#[test]
fn programs_with_package_slices() {
    replay_all::<Go1_22>(include_str!("../go/recordings/library.txt"));
}

#[test]
fn zero_sized_elements_get_the_capacities_of_go() {
    let recording = include_str!("../go/recordings/heap-go1_22-64.txt");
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

fn recorded(kind: &str) -> Vec<(&'static str, &'static str)> {
    let lines = include_str!("../go/recordings/buffers.txt").lines();
    let found = Vec::from_iter(lines.filter_map(|line| line.strip_prefix(kind)?.split_once(": ")));
    assert!(!found.is_empty());
    found
}

fn from_hex(hex: &str) -> Vec<u8> {
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
}

fn numbers(list: &str) -> Vec<i32> {
    list.split(' ').map(|number| number.parse().unwrap()).collect()
}

#[test]
fn strings_convert_as_in_go() {
    for (hex, results) in recorded("text ") {
        let (text, results) = (from_hex(hex), numbers(results));
        let (bytes, runes) = (GoSlice::<u8>::bytes_of(&text), GoSlice::<i32>::runes_of(&text));
        assert!(
            bytes == text && runes == results[2..] && !bytes.is_nil() && !runes.is_nil(),
            "{hex}"
        );
        assert_eq!([bytes.capacity() as i32, runes.capacity() as i32], results[..2], "{hex}");
        assert!(bytes.to_string_lossy().chars().map(|letter| letter as i32).eq(runes), "{hex}");
    }
    for (runes, hex) in recorded("runes ") {
        assert_eq!(
            GoSlice::<i32>::from(numbers(runes)).to_string_lossy().as_bytes(),
            from_hex(hex)
        );
    }
}

#[test]
fn library_functions_panic_with_the_words_of_go() {
    let (three, most) = (GoSlice::<u8>::from([1, 2, 3]), isize::MAX as usize);
    let nothing = GoSlice::<()>::nil().grow(most).slice(..most);
    for (name, message) in recorded("panic ") {
        let panic = catch(|| match name {
            "array" => drop(three.to_array::<4>()),
            "repeat" => drop(three.repeat(most)),
            "repeat-bytes" => drop(GoSlice::<i32>::from([1]).repeat(most)),
            _ => drop(GoSlice::concat(&[nothing.clone(), nothing.clone()])),
        });
        assert_eq!(
            panic.map_err(|panic| (panic.message, panic.file)),
            Err((message.into(), file!().into()))
        );
    }
}
