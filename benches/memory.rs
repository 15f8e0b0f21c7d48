//! Peak resident memory of many live vectors, each case in a process of its own. Linux only.

mod harness;

use std::hint::black_box;
use std::process::Command;
use std::{env, fs};

use govec::allocator::AppendHeap;
use govec::policy::Go1_22;
use harness::grid::Element;
use harness::report::print_table;
use harness::subjects::{Go, Std, Subject, Vector};

/// How many vectors, the bytes in each, and the size of an element: 8, or 1.
type Case = (usize, usize, usize);
const CASES: &[Case] = &[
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
type Fill = fn(Case, bool);
const SUBJECTS: [(&str, Fill); 3] = [
    ("Vec", fill::<Std>),
    ("GoVec", fill::<Go<Go1_22>>),
    ("AppendHeap", fill::<Go<Go1_22, AppendHeap>>),
];
const ALLOWANCE_MIB: f64 = 64.0;
const CASE_VARIABLE: &str = "GOVEC_MEMORY_CASE";

fn fill<S: Subject>((count, bytes, element_size): Case, interleaved: bool) {
    let fill = if element_size == 1 { fill_with::<S, u8> } else { fill_with::<S, u64> };
    fill(count, bytes / element_size, interleaved);
}

/// Fills the vectors one after another, or all together with one push to each in turn.
fn fill_with<S: Subject, T: Element>(count: usize, len: usize, interleaved: bool) {
    let mut vectors: Vec<S::Of<T>> = (0..count).map(|_| Default::default()).collect();
    let (rounds, each) = if interleaved { (len, 1) } else { (1, len) };
    for _ in 0..rounds {
        for vector in &mut vectors {
            (0..each).for_each(|index| vector.push(T::nth(index)));
        }
    }
    black_box(&vectors);
}

fn own_peak_kib() -> String {
    let status = fs::read_to_string("/proc/self/status").expect("Linux has this file");
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).expect("a peak");
    line.trim().trim_end_matches(" kB").into()
}

fn peak_mib(subject: usize, case: usize, interleaved: bool) -> f64 {
    let output = Command::new(env::current_exe().unwrap())
        .env(CASE_VARIABLE, format!("{subject} {case} {}", u8::from(interleaved)))
        .output()
        .expect("the benchmark can start itself");
    assert!(output.status.success(), "{output:?}");
    String::from_utf8_lossy(&output.stdout).trim().parse::<f64>().expect("a peak") / 1024.0
}

fn main() {
    if !cfg!(target_os = "linux") {
        return println!("This benchmark needs Linux.");
    }
    if let Ok(case) = env::var(CASE_VARIABLE) {
        let numbers: Vec<usize> = case.split(' ').map(|number| number.parse().unwrap()).collect();
        SUBJECTS[numbers[0]].1(CASES[numbers[1]], numbers[2] == 1);
        return println!("{}", own_peak_kib());
    }

    let cases = if harness::is_full_run() { CASES } else { &CASES[..1] };
    let mut lines = Vec::new();
    for (case, (count, bytes, element_size)) in cases.iter().enumerate() {
        // The two orders favour different allocators, so each is judged against `Vec` in that order.
        let orders = [false, true]
            .map(|interleaved| [0, 1, 2].map(|subject| peak_mib(subject, case, interleaved)));
        let both = |cell: &dyn Fn([f64; 3]) -> String| orders.map(cell).join(" / ");
        let mut line = vec![format!("{count} x {bytes} B of u{}", 8 * element_size)];
        line.extend([0, 1, 2].map(|subject| both(&|peaks| format!("{:.0}", peaks[subject]))));
        line.push(both(&|peaks| format!("{:.0}", 1.25 * peaks[0] + ALLOWANCE_MIB)));
        lines.push(line);
    }
    let headings = [&SUBJECTS.map(|(name, _)| name)[..], &["1.25 x Vec + 64"]].concat();
    print_table("Peak resident MiB, filled in turn / interleaved", &headings, lines);
}
