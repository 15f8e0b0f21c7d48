//! Counts the instructions of each use. Each subject runs them all in one process, under callgrind.

use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use clap::arg;
use govec::display::{self, geometric_mean};
use govec_testkit::process;
use regex_lite::Regex;

use super::subjects::{LENGTHS, Row, SUBJECTS, check};
use crate::common::print_table;

/// Each count is the mean of this many runs, after as many that fill the allocator's free lists.
const RUNS: u64 = 4;

/// valgrind counts each byte of a `rep movsb` as an instruction. This keeps glibc from using it.
const TUNABLES: &str =
    "glibc.cpu.x86_rep_movsb_threshold=0x7fffffff:glibc.cpu.x86_rep_stosb_threshold=0x7fffffff";

pub fn is_asked_for() -> bool {
    env::args().any(|argument| argument == "--instructions")
}

/// callgrind counts only inside this function, and writes a file at each return from it.
#[inline(never)]
#[unsafe(no_mangle)]
fn counted_runs(run: &dyn Fn()) {
    (0..RUNS).for_each(|_| black_box(run)());
}

/// The instructions of one run of each row that the arguments choose, on this subject.
fn count(subject: &str, rows: usize) -> Vec<f64> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("uses").join(subject);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).expect("the target folder is writable");
    let child = process::child(subject);
    let status = Command::new("valgrind")
        .args(["--quiet", "--tool=callgrind", "--callgrind-out-file=count"])
        .args(["--toggle-collect=counted_runs", "--dump-after=counted_runs"])
        .arg(child.get_program())
        .args(env::args().skip(1))
        .envs(child.get_envs().filter_map(|(name, value)| Some((name, value?))))
        .env("GLIBC_TUNABLES", TUNABLES)
        .current_dir(&folder)
        .status();
    assert!(status.expect("counting needs valgrind").success(), "{subject} failed");
    let read = |number| {
        let text = fs::read_to_string(folder.join(format!("count.{number}"))).expect("a count");
        let total = text.lines().find_map(|line| line.strip_prefix("totals: ")?.parse().ok());
        total.map(|total: f64| total / RUNS as f64).expect("a total")
    };
    // The first count is of a use that does nothing, and so is the cost of calling one.
    let overhead = read(1);
    (2..rows + 2).map(|number| read(number) - overhead).collect()
}

pub fn main() {
    let arguments = clap::Command::new("uses")
        .arg(arg!([FILTER] "Only the uses that match").value_parser(Regex::new))
        .arg(arg!(--instructions "Count instructions, and time nothing"))
        .arg(arg!(--bench "Cargo passes this"))
        .get_matches();
    let filter = arguments.get_one::<Regex>("FILTER");
    let rows = Row::all().filter(|row| filter.is_none_or(|filter| filter.is_match(&row.name)));
    let rows = Vec::from_iter(rows);

    if let Some(subject) = SUBJECTS.iter().find(|it| process::role().as_deref() == Some(it.name)) {
        let prepared = LENGTHS.map(subject.prepare);
        let nothing = Row { name: String::new(), case: 0, length: 0 };
        for row in [nothing].into_iter().chain(rows) {
            let run = || row.run(&prepared[row.length]);
            (0..RUNS).for_each(|_| run());
            counted_runs(&run);
        }
        return;
    }
    if rows.is_empty() {
        return println!("No use matches.");
    }
    check(&rows);
    let [theirs, ours @ ..] = SUBJECTS.map(|subject| count(subject.name, rows.len()));
    let ratios = ours.map(|ours| Vec::from_iter(ours.iter().zip(&theirs).map(|(a, b)| a / b)));
    let line = |name: &str, count: String, cell: &dyn Fn(&[f64]) -> Option<f64>| {
        let cells = ratios.iter().map(|column| display::ratio(cell(column)));
        Vec::from_iter([name.into(), count].into_iter().chain(cells))
    };
    let mut lines = Vec::from_iter(rows.iter().enumerate().map(|(index, row)| {
        line(&row.name, format!("{:.0}", theirs[index]), &|column| Some(column[index]))
    }));
    for (length, len) in LENGTHS.iter().enumerate() {
        let of_length = |column: &[f64]| {
            let cells = rows.iter().zip(column).filter(|(row, _)| row.length == length);
            Vec::from_iter(cells.map(|(_, &ratio)| ratio))
        };
        let mean = |column: &[f64]| geometric_mean(&of_length(column));
        let worst = |column: &[f64]| of_length(column).into_iter().reduce(f64::max);
        lines.push(line(&format!("geomean x{len}"), String::new(), &mean));
        lines.push(line(&format!("worst x{len}"), String::new(), &worst));
    }
    let title = "Everyday uses: instructions relative to Vec (below 1 is fewer)";
    print_table(title, &SUBJECTS.map(|subject| subject.name), lines);
}
