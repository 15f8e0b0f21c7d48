//! Ordinary programs in which no vector's capacity deserves a complaint. The first argument names a case,
//! and without one the names are printed.

use std::backtrace::Backtrace;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::ffi::{c_int, c_void};
use std::fs::{self, File};
use std::hint::black_box;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::mem::{ManuallyDrop, MaybeUninit};
use std::os::fd::AsRawFd;
use std::path::PathBuf;
use std::sync::{Mutex, mpsc};
use std::{env, panic, process, thread};

use bytes::{Buf, BufMut, BytesMut};
use indexmap::IndexMap;
use smallvec::SmallVec;

const CASES: &[(&str, fn())] = &[
    ("hash-map", hash_map),
    ("btree-map", btree_map),
    ("hash-set", hash_set),
    ("binary-heap", binary_heap),
    ("breadth-first", breadth_first),
    ("summed-queue", summed_queue),
    ("linked-list", linked_list),
    ("sort", || sorted(|numbers| numbers.sort())),
    ("sort-by-key", || sorted(|numbers| numbers.sort_by_key(|number| number >> 20))),
    ("sort-by-cached-key", || sorted(|numbers| numbers.sort_by_cached_key(|n| n.count_ones()))),
    ("sort-unstable", || sorted(|numbers| numbers.sort_unstable())),
    ("format-and-join", format_and_join),
    ("rewritten-text", rewritten_text),
    ("lines", lines),
    ("many-writers", many_writers),
    ("whole-files", whole_files),
    ("copy", copy),
    ("read-with-set-len", || read_with_set_len(b"")),
    ("header-with-set-len", || read_with_set_len(b"DATA")),
    ("read-without-set-len", || read_without_set_len(b"")),
    ("header-without-set-len", || read_without_set_len(b"DATA")),
    ("in-a-static", in_a_static),
    ("alive-at-exit", alive_at_exit),
    ("raw-parts", raw_parts),
    ("doubled-by-hand", doubled_by_hand),
    ("reused-buffer", reused_buffer),
    ("channel", channel),
    ("caught-panic", caught_panic),
    ("bytes", frames),
    ("serde-json", json),
    ("regex-lite", regex),
    ("smallvec", small_lists),
    ("indexmap", index_map),
];

fn main() {
    match env::args().nth(1) {
        Some(case) => CASES.iter().find(|(name, _)| *name == case).expect("no such case").1(),
        None => CASES.iter().for_each(|(name, _)| println!("{name}")),
    }
}

/// The numbers look random but are the same in every run.
fn numbers(count: usize) -> impl Iterator<Item = u64> {
    (1..count + 1).map(|index| {
        let mixed = (index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed ^ (mixed >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 24
    })
}

const LINE: &str = "The quick brown fox jumps over the lazy dog at 10:45.\n";
const LINES: usize = 60_000;

/// A temporary file, which is removed when this is dropped.
struct Temporary(PathBuf);

impl Temporary {
    fn named(index: usize) -> Self {
        Self(env::temp_dir().join(format!("correct-{}-{index}", process::id())))
    }

    fn with_text() -> Self {
        let file = Self::named(0);
        let mut writer = BufWriter::new(File::create(&file.0).unwrap());
        (0..LINES).for_each(|_| writer.write_all(LINE.as_bytes()).unwrap());
        writer.flush().unwrap();
        file
    }

    fn open(&self) -> File {
        File::open(&self.0).unwrap()
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.0);
    }
}

fn hash_map() {
    let mut counts = HashMap::<u64, u32>::new();
    numbers(400_000).for_each(|number| *counts.entry(number % 150_000).or_default() += 1);
    black_box(counts);
}

fn btree_map() {
    let mut positions = BTreeMap::new();
    for (position, number) in numbers(200_000).enumerate() {
        positions.insert(number, position);
    }
    black_box(BTreeMap::from_iter(positions.iter().map(|(number, position)| (position, number))));
}

fn hash_set() {
    let mut seen = HashSet::new();
    black_box(numbers(400_000).filter(|number| seen.insert(number % 200_000)).count());
}

fn binary_heap() {
    let mut deadlines = BinaryHeap::from_iter(numbers(300_000).map(Reverse));
    while let Some(deadline) = deadlines.pop() {
        black_box(deadline);
    }
}

/// The queue's greatest length depends on the graph, so it cannot be reserved.
fn breadth_first() {
    const NODES: usize = 1_000_000;
    let mut seen = vec![false; NODES];
    seen[0] = true;
    let mut queue = VecDeque::from([0]);
    while let Some(node) = queue.pop_front() {
        for next in [node * 2 + 1, node * 3 + 2, node * 7 + 5].map(|next| next % NODES) {
            if !std::mem::replace(&mut seen[next], true) {
                queue.push_back(next);
            }
        }
    }
    black_box(seen);
}

fn summed_queue() {
    let mut queue = VecDeque::with_capacity(500_000);
    for number in numbers(500_000) {
        if number % 2 == 0 { queue.push_back(number) } else { queue.push_front(number) }
    }
    black_box(black_box(queue).into_iter().sum::<u64>());
}

fn linked_list() {
    let mut all = LinkedList::new();
    for _ in 0..100 {
        all.append(&mut numbers(1000).collect());
    }
    black_box(all);
}

fn sorted(sort: fn(&mut [u64])) {
    let mut all = Vec::from_iter(numbers(1_000_000));
    sort(&mut all);
    black_box(all);
}

fn format_and_join() {
    let entry = |(index, number)| format!("entry {index} has the value {number}");
    let entries = Vec::from_iter(numbers(50_000).enumerate().map(entry));
    black_box(entries.join("\n"));
    black_box(entries);
}

fn rewritten_text() {
    let mut bytes = LINE.repeat(LINES).into_bytes();
    bytes.iter_mut().step_by(5000).for_each(|byte| *byte = 0xff);
    let text = String::from_utf8_lossy(&bytes);
    black_box(text.replace("fox", "vixen").to_uppercase());
}

fn lines() {
    let file = Temporary::with_text();
    let lines = BufReader::new(file.open()).lines().map(Result::unwrap);
    assert_eq!(lines.map(black_box).count(), LINES);
}

/// All the writers are open at once, and each fills its buffer several times.
fn many_writers() {
    let files = Vec::from_iter((0..200).map(Temporary::named));
    let open = |file: &Temporary| BufWriter::new(File::create(&file.0).unwrap());
    let mut writers = Vec::from_iter(files.iter().map(open));
    for number in numbers(400_000) {
        writeln!(writers[number as usize % 200], "{number}").unwrap();
    }
    writers.iter_mut().for_each(|writer| writer.flush().unwrap());
}

fn whole_files() {
    let file = Temporary::with_text();
    let bytes = fs::read(&file.0).unwrap();
    let text = fs::read_to_string(&file.0).unwrap();
    let mut again = String::new();
    file.open().read_to_string(&mut again).unwrap();
    assert!(bytes == text.as_bytes() && text == again);
}

fn copy() {
    let (from, to) = (Temporary::with_text(), Temporary::named(1));
    let len = io::copy(&mut from.open(), &mut File::create(&to.0).unwrap()).unwrap();
    let mut bytes = Vec::with_capacity(len as usize);
    io::copy(&mut to.open(), &mut bytes).unwrap();
    assert_eq!(bytes.len(), LINE.len() * LINES);
    let mut reader = BufReader::with_capacity(1 << 20, to.open());
    assert_eq!(io::copy(&mut reader, &mut io::sink()).unwrap(), len);
}

/// The kernel writes these bytes, so no method of the vector sees them arrive.
fn read_into(file: &File, room: &mut [MaybeUninit<u8>]) -> usize {
    unsafe extern "C" {
        fn read(descriptor: c_int, buffer: *mut c_void, count: usize) -> isize;
    }
    // SAFETY: `room` is writable for its whole length.
    let count = unsafe { read(file.as_raw_fd(), room.as_mut_ptr().cast(), room.len()) };
    usize::try_from(count).expect("the read failed")
}

fn read_with_set_len(header: &[u8]) {
    let text = Temporary::with_text();
    let file = text.open();
    let len = header.len() + file.metadata().unwrap().len() as usize;
    let mut bytes = Vec::with_capacity(len);
    bytes.extend_from_slice(header);
    while let count @ 1.. = read_into(&file, bytes.spare_capacity_mut()) {
        // SAFETY: The read initialized `count` more bytes.
        unsafe { bytes.set_len(bytes.len() + count) };
    }
    assert_eq!(black_box(bytes).len(), len);
}

/// The whole block is used, though the vector's length never exceeds the header's.
fn read_without_set_len(header: &[u8]) {
    let text = Temporary::with_text();
    let file = text.open();
    let mut buffer = Vec::with_capacity(header.len() + (1 << 20));
    buffer.extend_from_slice(header);
    let mut newlines = 0;
    while let count @ 1.. = read_into(&file, buffer.spare_capacity_mut()) {
        // SAFETY: The header and the `count` bytes behind it are initialized.
        let packet = unsafe { std::slice::from_raw_parts(buffer.as_ptr(), header.len() + count) };
        newlines += packet.iter().filter(|&&byte| byte == b'\n').count();
    }
    assert_eq!(newlines, LINES);
}

fn in_a_static() {
    static TABLE: Mutex<Vec<u64>> = Mutex::new(Vec::new());
    TABLE.lock().unwrap().extend(numbers(500_000));
    black_box(&TABLE);
}

fn alive_at_exit() {
    let mut all = Vec::with_capacity(500_000);
    numbers(500_000).for_each(|number| all.push(number));
    black_box(&all);
    process::exit(0);
}

/// Each block is filled while it belongs to no vector, as a C library would fill it.
fn raw_parts() {
    let block = |_| {
        let mut empty = ManuallyDrop::new(Vec::<u64>::with_capacity(5000));
        let (start, capacity) = (black_box(empty.as_mut_ptr()), empty.capacity());
        // SAFETY: The block has room for 5000 numbers, and all are written before it has an owner.
        unsafe {
            numbers(5000).enumerate().for_each(|(index, number)| start.add(index).write(number));
            Vec::from_raw_parts(start, 5000, capacity)
        }
    };
    black_box(Vec::from_iter((0..100).map(block)));
}

/// The reservations are exact but still geometric, and the final length is not known ahead.
fn doubled_by_hand() {
    let mut odd = Vec::new();
    for number in numbers(1_000_000).filter(|number| number % 2 == 1) {
        if odd.len() == odd.capacity() {
            odd.reserve_exact(odd.len().max(16));
        }
        odd.push(number);
    }
    black_box(odd);
}

fn reused_buffer() {
    let mut frame = Vec::new();
    for number in numbers(200) {
        frame.resize(200_000 + number as usize % 1_800_000, number as u8);
        black_box(&frame);
        frame.clear();
    }
}

/// Each batch is filled on one thread and freed on another.
fn channel() {
    let (sender, receiver) = mpsc::sync_channel(64);
    thread::scope(|scope| {
        for sender in [sender.clone(), sender.clone(), sender] {
            scope.spawn(move || {
                for number in numbers(7000) {
                    sender.send(Vec::from_iter(numbers(100 + number as usize % 900))).unwrap();
                }
            });
        }
        assert_eq!(receiver.iter().map(black_box).count(), 21_000);
    });
}

/// Printing a backtrace makes std load debug information into vectors of its own.
fn caught_panic() {
    panic::set_hook(Box::new(|_| drop(black_box(Backtrace::force_capture().to_string()))));
    let outcome = panic::catch_unwind(|| {
        let all = Vec::from_iter(numbers(300_000));
        black_box(&all)[black_box(300_000)]
    });
    assert!(outcome.is_err());
}

/// The frames share one block, whose size is exact.
fn frames() {
    let mut buffer = BytesMut::with_capacity(LINES * (4 + LINE.len()));
    let frame = |_| {
        buffer.put_u32(LINE.len() as u32);
        buffer.put_slice(LINE.as_bytes());
        buffer.split().freeze()
    };
    for mut frame in Vec::from_iter((0..LINES).map(frame)) {
        assert_eq!(frame.get_u32() as usize, frame.len());
    }
}

fn json() {
    let record = |id| serde_json::json!({ "id": id, "text": LINE, "box": [1, 2, 3, id] });
    let document = serde_json::Value::from_iter(numbers(10_000).map(record));
    let parsed: serde_json::Value = serde_json::from_str(&document.to_string()).unwrap();
    assert!(parsed == document);
}

fn regex() {
    let time = regex_lite::Regex::new(r"(\d\d):(\d\d)").unwrap();
    let text = LINE.repeat(20_000);
    assert_eq!(time.captures_iter(&text).filter(|found| &found[2] == "45").count(), 20_000);
}

/// Most lists fit inline, and the others get a block of the exact size.
fn small_lists() {
    let list = |number: u64| {
        let len = if number % 10 == 0 { 20 } else { 1 + number as usize % 4 };
        SmallVec::<[u32; 4]>::from_elem(number as u32, len)
    };
    black_box(Vec::from_iter(numbers(200_000).map(list)));
}

fn index_map() {
    let mut counts = IndexMap::<u64, u32>::new();
    numbers(300_000).for_each(|number| *counts.entry(number % 110_000).or_default() += 1);
    counts.sort_by(|_, left, _, right| right.cmp(left));
    black_box(counts);
}
