//! Ordering floats, and swapping, against real Go. tests/go/floats.go gives the format.

use govec::GoSlice;
use govec_testkit::faults::catch;

const RECORDING: &str = include_str!("../go/recordings/floats.txt");
const TARGETS: [f64; 6] = [f64::NAN, f64::NEG_INFINITY, -1.5, 0.0, 2.0, f64::INFINITY];

fn floats(text: &str) -> GoSlice<f64> {
    text.split_whitespace().map(|number| number.parse().unwrap()).collect()
}

#[test]
fn nan_comes_first() {
    let (mut before, mut count) = (GoSlice::nil(), 0);
    let wanted = if cfg!(miri) { 6 } else { 40 };
    for line in RECORDING.lines().skip(1).take(wanted) {
        let [values, sorted, places, order] = Vec::from_iter(line.split('|').map(str::trim))[..]
        else {
            panic!("a line of another form: {line}")
        };
        let slice = floats(values);
        assert_eq!((slice.compare(&before) as i8).to_string(), order, "{line}");
        before = slice.shallow_copy();

        slice.sort();
        assert_eq!(format!("{slice:?}"), format!("{:?}", floats(sorted)));
        let found = TARGETS.map(|target| slice.binary_search(&target));
        assert_eq!(found.map(|(place, is_there)| format!("{place}:{is_there}")).join(" "), places);
        count += 1;
    }
    assert_eq!(count, wanted);
}

#[test]
fn a_swap_out_of_range_has_gos_message() {
    let cases = Vec::from_iter(
        RECORDING.lines().filter_map(|line| line.strip_prefix("swap ")?.split_once(" | ")),
    );
    assert_eq!(cases.len(), 4);
    for (numbers, message) in cases {
        let numbers = Vec::from_iter(numbers.split(' ').map(|number| number.parse().unwrap()));
        let slice = GoSlice::<f64>::make(numbers[0], 10);
        assert_eq!(catch(|| slice.swap(numbers[1], numbers[2])).unwrap_err().message, message);
    }
}
