//! Resident memory and page faults, each case in a process of its own. Linux only.

mod common;

#[cfg(not(target_os = "linux"))]
fn main() {
    println!("This benchmark needs Linux.");
}

#[cfg(target_os = "linux")]
use self::linux::main;

#[cfg(target_os = "linux")]
mod linux {
    use clap::{Command, arg};
    use govec::GoVec;
    use govec::allocator::AppendHeap;
    use govec::bench::{Family, Go, Std, Vector};
    use govec::policy::Go1_22;
    use govec_testkit::process;
    use govec_testkit::shapes::{self, Footprint};
    use regex_lite::Regex;

    use crate::common::grid::Element;
    use crate::common::print_table;

    /// The number of vectors, the bytes in each, and the size of an element, which is 8 or 1.
    type Crowd = (usize, usize, usize);
    const CROWDS: &[Crowd] = &[
        (1_000_000, 24, 8),
        (1_000_000, 136, 8),
        (400_000, 1024, 8),
        // Go's capacity is at its furthest above `Vec`'s here: 1408 against 1024.
        (1_000_000, 1024, 1),
        (50_000, 8192, 8),
        (10_000, 40_000, 8),
        (3000, 131_072, 8),
        (2000, 300_000, 8),
        (200, 3_000_000, 8),
        (70, 8_500_000, 8),
        (20, 35_000_000, 8),
        (1, 1 << 30, 8),
    ];
    const HEADINGS: [&str; 4] = ["Vec", "GoVec", "AppendHeap", "limit"];

    /// Fills the vectors one after another, or all together with one push to each in turn.
    fn fill<F: Family, T: Element>(count: usize, len: usize, interleaved: bool) -> Footprint {
        let mut vectors: Vec<F::Vec<T>> = (0..count).map(|_| Default::default()).collect();
        let (rounds, each) = if interleaved { (len, 1) } else { (1, len) };
        for _ in 0..rounds {
            for vector in &mut vectors {
                (0..each).for_each(|index| vector.push(T::nth(index)));
            }
        }
        Footprint::beside(vectors)
    }

    /// Measures one case in this process. `kind` is "shape", "in-turn" or "interleaved".
    fn run<F: Family, V: shapes::Bytes>(kind: &str, case: usize) -> Footprint {
        if kind == "shape" {
            return every_shape::<V>()[case].1();
        }
        let (count, bytes, element_size) = CROWDS[case];
        let fill = if element_size == 1 { fill::<F, u8> } else { fill::<F, u64> };
        fill(count, bytes / element_size, kind == "interleaved")
    }

    fn every_shape<V: shapes::Bytes>() -> Vec<shapes::Shape> {
        [shapes::all::<V>(), shapes::crowded::<V>()].concat()
    }

    /// Measures one case in a child process for each subject. There is a footprint for each of
    /// [`HEADINGS`].
    fn footprints(kind: &str, case: usize) -> [Footprint; 4] {
        let child = |subject| process::child(&format!("{subject} {kind} {case}"));
        let measure = |subject| Footprint::read(&process::stdout_of(&mut child(subject)));
        let [vec, govec, heap] = [0, 1, 2].map(measure);
        [vec, govec, heap, vec.allowance()]
    }

    pub fn main() {
        if let Some(role) = process::role() {
            let [subject, kind, case] = Vec::from_iter(role.split(' '))[..] else {
                panic!("{role}")
            };
            let runs = [
                run::<Std, Vec<u8>>,
                run::<Go<Go1_22>, govec::Vec<u8>>,
                run::<Go<Go1_22, AppendHeap>, GoVec<u8, Go1_22, AppendHeap>>,
            ];
            return runs[subject.parse::<usize>().unwrap()](kind, case.parse().unwrap()).report();
        }
        let arguments = Command::new("memory")
            .arg(arg!([FILTER] "Only the cases that match").value_parser(Regex::new))
            .arg(arg!(--list "Name the cases, and run none"))
            .arg(arg!(--test "Only the first case of each table"))
            .arg(arg!(--bench "Cargo passes this"))
            .get_matches();
        let filter = arguments.get_one::<Regex>("FILTER");
        let most = if arguments.get_flag("test") { 1 } else { usize::MAX };
        let table = |title, names: Vec<String>, cells: &dyn Fn(usize) -> [String; 4]| {
            let is_chosen = |name: &str| filter.is_none_or(|filter| filter.is_match(name));
            let cases =
                names.into_iter().enumerate().filter(|(_, name)| is_chosen(name)).take(most);
            if arguments.get_flag("list") {
                return cases.for_each(|(_, name)| println!("{name}: benchmark"));
            }
            let lines = cases.map(|(case, name)| [&[name][..], &cells(case)].concat());
            print_table(title, &HEADINGS, lines.collect());
        };
        let names = CROWDS
            .iter()
            .map(|(count, bytes, size)| format!("{count} x {bytes} B of u{}", 8 * size));
        table("Peak resident MiB, filled in turn / interleaved", names.collect(), &|case| {
            // The two orders favour different allocators, so each order has its own limit, from `Vec`
            // in that order.
            let [in_turn, interleaved] =
                ["in-turn", "interleaved"].map(|kind| footprints(kind, case));
            std::array::from_fn(|column| {
                format!("{} / {}", in_turn[column].peak_mib, interleaved[column].peak_mib)
            })
        });
        let names = every_shape::<Vec<u8>>().into_iter().map(|(name, _)| name.into());
        let title = "Resident MiB at the end / at the peak / thousands of page faults";
        table(title, names.collect(), &|case| {
            footprints("shape", case).map(|Footprint { resident_mib, peak_mib, faults, .. }| {
                format!("{resident_mib} / {peak_mib} / {}", faults.div_ceil(1000))
            })
        });
    }
}
