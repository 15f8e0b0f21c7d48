//! The module that the command adds to criterion. It runs a benchmark as the command asks, in place
//! of criterion's own sampling and reports, and marks the part of a run that criterion would time.
//!
//! It is compiled in criterion, so it can use only std, and must suit the 2018 edition.

#![allow(dead_code, reason = "the command uses only the constants, and criterion the rest")]

use std::env;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::hint::black_box;
use std::io::{Seek, SeekFrom, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

/// The task is one of these. Without one, each benchmark runs once, as it does in a test.
/// - `list` answers with a line for each benchmark: `+ID`, or `-ID` if the filter leaves it out.
/// - `each` answers as `list` does, and runs each chosen benchmark once.
/// - `time N` answers with `N SECONDS IS_CUSTOM`, after samples of `N` iterations. Without `N`, it
///   chooses that number itself.
/// - `count N` marks that many iterations, and answers with `N 0 IS_CUSTOM`.
/// - `count N OFFSET FILE` also clears the byte at that offset of the file during them.
pub const TASK_VARIABLE: &str = "GOVEC_CRITERION_TASK";
/// The ID of the benchmark to time or count.
pub const ID_VARIABLE: &str = "GOVEC_CRITERION_ID";
/// The file to which the answers are appended.
pub const ANSWER_VARIABLE: &str = "GOVEC_CRITERION_ANSWER";

/// The least length of a sample, with its set-up.
const SAMPLE_LENGTH: Duration = Duration::from_millis(10);
/// A run takes samples for this long.
const RUN_LENGTH: Duration = Duration::from_millis(300);
/// This bounds the search for a sample's size, if the time does not rise with the iterations.
const MAX_ITERATIONS: u64 = 1 << 32;

/// Whether there is a task, for which a first iteration warms up each call of `iter`.
static HAS_TASK: AtomicBool = AtomicBool::new(false);
static IS_COUNTING: AtomicBool = AtomicBool::new(false);
/// Whether the iterations that run now are those to be counted.
static IS_MARKING: AtomicBool = AtomicBool::new(false);
/// Whether the benchmark has called `iter_custom`, which hides its set-up from criterion.
static IS_CUSTOM: AtomicBool = AtomicBool::new(false);
/// The nanoseconds of the last pass: of the parts that criterion times, and of all of it.
static TIMED_NANOS: AtomicU64 = AtomicU64::new(0);
static PASS_NANOS: AtomicU64 = AtomicU64::new(0);
/// The byte that pauses the program's reports of new blocks: its file, and its offset.
static PAUSE: OnceLock<(File, u64)> = OnceLock::new();

fn answer(line: &str) {
    let path = env::var_os(ANSWER_VARIABLE).expect("a task comes with a file for its answer");
    let file = File::options().create(true).append(true).open(path);
    file.and_then(|mut file| file.write_all(line.as_bytes())).expect("govec's file is writable");
}

/// Whether the benchmark `id` is to run. `is_chosen` is the answer of criterion's own filter.
pub fn selects(id: &str, is_chosen: bool) -> bool {
    static EARLIER: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let Ok(task) = env::var(TASK_VARIABLE) else { return is_chosen };
    let id = id.replace(char::is_control, " ");
    let mut earlier = EARLIER.lock().expect("nothing panics under the lock");
    // Two groups may have the same ID. criterion's own reports number them in this way.
    let name = match earlier.iter().filter(|other| **other == id).count() {
        0 => id.clone(),
        namesakes => format!("{id} #{}", namesakes + 1),
    };
    earlier.push(id);
    drop(earlier);
    if task == "list" || task == "each" {
        answer(&format!("{}{name}\n", if is_chosen { '+' } else { '-' }));
    }
    task == "each" && is_chosen || env::var(ID_VARIABLE) == Ok(name)
}

/// Does the task. `sample` calls the benchmark's closure for that many iterations, and returns the
/// value of criterion's `measurement`.
pub fn drive(measurement: &str, sample: &mut dyn FnMut(u64) -> f64) {
    let Some(task) = env::var(TASK_VARIABLE).ok().filter(|task| task != "each") else {
        sample(1);
        return;
    };
    HAS_TASK.store(true, Relaxed);
    let mut words = task.splitn(4, ' ');
    let verb = words.next();
    let mut next_number = || words.next().and_then(|word| word.parse().ok());
    let (number, offset) = (next_number(), next_number());
    let (iterations, nanos) = if verb == Some("time") {
        let iterations = number.unwrap_or_else(|| sample_size(sample));
        let nanos = median_of_run(|| match sample(iterations) {
            own if IS_CUSTOM.load(Relaxed) && measurement.ends_with("::WallTime") => own,
            _ => TIMED_NANOS.load(Relaxed) as f64,
        });
        (iterations, nanos)
    } else {
        if let Some((offset, path)) = offset.zip(words.next()) {
            let file = File::options().write(true).open(path).expect("govec's file is writable");
            _ = PAUSE.set((file, offset));
        }
        IS_COUNTING.store(true, Relaxed);
        let iterations = number.unwrap_or(1);
        sample(iterations);
        (iterations, 0.0)
    };
    let seconds = nanos / 1e9 / iterations as f64;
    answer(&format!("{iterations} {seconds} {}\n", IS_CUSTOM.load(Relaxed)));
}

/// Finds a number of iterations that takes at least [`SAMPLE_LENGTH`].
fn sample_size(sample: &mut dyn FnMut(u64) -> f64) -> u64 {
    let mut iterations = 1;
    loop {
        sample(iterations);
        let factor = SAMPLE_LENGTH.as_nanos() as f64 / PASS_NANOS.load(Relaxed) as f64;
        if factor <= 1.0 || iterations >= MAX_ITERATIONS {
            return iterations;
        }
        iterations = (iterations as f64 * (1.2 * factor).min(100.0)).ceil() as u64;
    }
}

/// The median of as many samples as fit in [`RUN_LENGTH`].
fn median_of_run(mut sample: impl FnMut() -> f64) -> f64 {
    let (start, mut samples) = (Instant::now(), Vec::with_capacity(256));
    let mut blocks = vec![Vec::new(); 64];
    while samples.is_empty() || start.elapsed() < RUN_LENGTH {
        stir_heap(&mut blocks);
        samples.push(sample());
    }
    samples.sort_by(f64::total_cmp);
    samples[(samples.len() - 1) / 2]
}

/// Replaces about half of `blocks` by others of random sizes, up to 4 KiB.
///
/// Where a benchmark's own blocks lie changes its time by several percent. Left alone, that would
/// depend on such things as the length of the program's path, and so favour one row in every run.
fn stir_heap(blocks: &mut [Vec<u8>]) {
    let hasher = RandomState::new();
    for (index, block) in blocks.iter_mut().enumerate() {
        let [choice, scale, low, high, ..] = hasher.hash_one(index).to_le_bytes();
        if choice % 2 == 0 {
            let size = u16::from_le_bytes([low, high]) >> (4 + scale % 8);
            *block = black_box(Vec::with_capacity(size.into()));
        }
    }
}

/// Makes the body of one of `Bencher`'s methods run twice, and gives each pass its number of
/// iterations. The first pass is a single iteration that is not measured: it fills what the benchmark
/// keeps between iterations, such as a buffer or a lazy static.
pub struct Passes {
    warm_up: Option<u64>,
    measured: Option<u64>,
    start: Instant,
    /// For `iter_custom`, all of the measured pass is the timed part.
    is_custom: bool,
    custom_part: Option<((), Option<Instant>)>,
}

pub fn passes(iterations: u64, is_custom: bool) -> Passes {
    IS_CUSTOM.store(is_custom, Relaxed);
    let warm_up = HAS_TASK.load(Relaxed).then_some(1);
    let start = Instant::now();
    Passes { warm_up, measured: Some(iterations), start, is_custom, custom_part: None }
}

impl Iterator for Passes {
    type Item = u64;

    #[inline(never)]
    fn next(&mut self) -> Option<u64> {
        if self.warm_up.is_some() {
            return self.warm_up.take();
        }
        if self.measured.is_some() {
            TIMED_NANOS.store(0, Relaxed);
            IS_MARKING.store(IS_COUNTING.load(Relaxed), Relaxed);
            self.start = Instant::now();
            self.custom_part = self.is_custom.then(|| started(()));
        } else {
            self.custom_part.take().map(ended);
            IS_MARKING.store(false, Relaxed);
            PASS_NANOS.store(self.start.elapsed().as_nanos() as u64, Relaxed);
        }
        self.measured.take()
    }
}

/// Follows the start of criterion's measurement, which need not be of time. Its clock is read within
/// that measurement, so that only one reading's cost is in our time, as in criterion's.
#[inline]
pub fn started<T>(criterions: T) -> (T, Option<Instant>) {
    if IS_MARKING.load(Relaxed) {
        set_pause(false);
        govec_iteration_starts();
        return (criterions, None);
    }
    (criterions, Some(Instant::now()))
}

/// Precedes the end of criterion's measurement.
#[inline]
pub fn ended<T>((criterions, start): (T, Option<Instant>)) -> T {
    if let Some(start) = start {
        TIMED_NANOS.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
    } else {
        govec_iteration_ends();
        set_pause(true);
    }
    criterions
}

#[cold]
fn set_pause(is_paused: bool) {
    let Some((file, offset)) = PAUSE.get() else { return };
    let mut file: &File = file;
    let written =
        file.seek(SeekFrom::Start(*offset)).and_then(|_| file.write_all(&[is_paused.into()]));
    written.expect("govec's file is writable");
}

/// valgrind's patterns for the two functions between which it counts instructions.
pub const MARKS: [&str; 2] = ["*govec_iteration_starts*", "*govec_iteration_ends*"];

#[inline(never)]
fn govec_iteration_starts() {
    // The two bodies differ, or the compiler would merge them.
    black_box(1_u8);
}

#[inline(never)]
fn govec_iteration_ends() {
    black_box(2_u8);
}
