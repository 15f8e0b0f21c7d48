//! Peak resident memory of many live vectors, each case in a process of its own. Linux only.

mod harness;

use std::hint::black_box;
use std::process::Command;
use std::{env, fs};

use govec::allocator::AppendHeap;
use govec::policy::Go1_22;
use harness::report::{decimal, print_table};
use harness::subjects::{Go, Std, Subject, Vector};

/// How many vectors of `u64`, and the bytes in each.
const CASES: &[(usize, usize)] = &[
    (1_000_000, 24),
    (1_000_000, 136),
    (400_000, 1024),
    (50_000, 8192),
    (10_000, 40_000),
    (3000, 131_072),
    (2000, 300_000),
    (200, 3_000_000),
    (70, 8_500_000),
    (20, 35_000_000),
    (1, 1 << 30),
];
type Fill = fn(usize, usize, bool);
const SUBJECTS: [(&str, Fill); 3] = [
    ("Vec", fill::<Std>),
    ("GoVec", fill::<Go<Go1_22>>),
    ("AppendHeap", fill::<Go<Go1_22, AppendHeap>>),
];
const ALLOWANCE_MIB: f64 = 64.0;
const CASE_VARIABLE: &str = "GOVEC_MEMORY_CASE";

/// Fills the vectors one after another, or all together with one push to each in turn.
fn fill<S: Subject>(count: usize, bytes: usize, interleaved: bool) {
    let mut vectors: Vec<S::Of<u64>> = (0..count).map(|_| Default::default()).collect();
    let len = bytes / size_of::<u64>();
    let (rounds, each) = if interleaved { (len, 1) } else { (1, len) };
    for _ in 0..rounds {
        for vector in &mut vectors {
            (0..each).for_each(|value| vector.push(value as u64));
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
        let (count, bytes) = CASES[numbers[1]];
        SUBJECTS[numbers[0]].1(count, bytes, numbers[2] == 1);
        return println!("{}", own_peak_kib());
    }

    let cases = if harness::is_full_run() { CASES } else { &CASES[..1] };
    let mut lines = Vec::new();
    for (case, (count, bytes)) in cases.iter().enumerate() {
        for (interleaved, order) in [(false, "in turn"), (true, "interleaved")] {
            let peaks = [0, 1, 2].map(|subject| peak_mib(subject, case, interleaved));
            let limit = 1.25 * peaks[0] + ALLOWANCE_MIB;
            let mut line = vec![format!("{count} x {bytes} B, {order}")];
            line.extend(peaks.iter().chain([&limit]).map(|mib| format!("{mib:.0}")));
            line.push(decimal(Some(peaks[2] / peaks[0])));
            lines.push(line);
        }
    }
    let headings =
        [&SUBJECTS.map(|(name, _)| name)[..], &["1.25 x Vec + 64", "AppendHeap / Vec"]].concat();
    print_table("Peak resident memory in MiB", &headings, lines);
}
