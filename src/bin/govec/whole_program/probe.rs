//! A small program whose allocations are known. A patch that compiles may still hook the wrong
//! places, so a patched std is used only if it reports this program's figures correctly.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use govec::policy::Runtime;
use govec::profile::{Listener, STD_VARIABLE};

use super::patch::Tier;
use crate::terminal::interrupt;

/// The program's source. It has a C `main`, so that std's start-up code allocates nothing.
pub const PROGRAM: &str = r#"#![no_main]
use std::collections::VecDeque;
use std::hint::black_box;

#[unsafe(no_mangle)]
extern "C" fn main() -> i32 {
    let mut grown = black_box(Vec::<u64>::with_capacity(512));
    grown.resize(512, 0);
    grown.push(0);
    let has_asked_the_policy = grown.capacity() == 848;

    drop(black_box(Box::new([1u8; 1000])));
    drop(black_box(vec![0u8; 2000]));
    drop(black_box(vec![1u32, 2, 3]));
    let mut queue = black_box(VecDeque::<u64>::with_capacity(10));
    queue.extend([1, 2, 3, 4]);
    while queue.pop_front().is_some() {}
    drop(black_box(queue));

    grown.insert(10, 0);
    grown.remove(0);
    grown.drain(..13);
    let mut text = black_box(String::with_capacity(5));
    text.push_str("text");
    text.insert(1, 'x');
    text.remove(0);
    drop(black_box(text));

    grown.truncate(100);
    grown.shrink_to_fit();
    drop(black_box(grown));
    i32::from(!has_asked_the_policy)
}
"#;

/// Runs the built [`PROGRAM`], and checks the figures that `tier` promises. Returns a description
/// of the first wrong figure, if there is one.
pub fn check(program: &Path, runtime: &Path, tier: Tier) -> Result<Option<String>> {
    let events = program.with_extension("events");
    let listener = Listener::create(&events, false)?;
    let mut command = Command::new(program);
    command.env(govec::stats::RUNTIME_VARIABLE, runtime).env(STD_VARIABLE, events);
    let status = interrupt::output(command.env(Runtime::VARIABLE, "1.22"))?.status;
    if !status.success() {
        return Ok(Some(format!("a vector did not grow by the policy in a trial run ({status})")));
    }
    // The events can be read after the program has ended, because all of them fit into the ring.
    let Some(seen) = listener.record(&|| true) else {
        return Ok((tier > Tier::Policy).then(|| "a trial run reported no allocation".into()));
    };
    // Only the highest tier recognises the block of `vec![1, 2, 3]` as a vector's.
    let growths = if tier == Tier::Lengths { 6 } else { 5 };
    let figures = [
        (Tier::Blocks, "allocator calls", seen.heap_calls, 8),
        (Tier::Blocks, "bytes at the peak", seen.heap_peak_bytes, 848 * 8 + 2000),
        (Tier::Growths, "growths", seen.counters.growths, growths),
        (Tier::Growths, "bytes copied", seen.counters.go_copied_bytes, 512 * 8),
        (Tier::Lengths, "bytes never used", seen.counters.never_used_bytes, (848 - 514 + 6) * 8),
        (Tier::Lengths, "bytes shifted", seen.shifted_bytes(), (503 + 513 + 500) * 8 + 3 + 4),
    ];
    // Each row has the lowest tier that reports the figure, its name, its value, and the correct
    // value.
    let wrong = figures.into_iter().find(|&(from, _, got, known)| tier >= from && got != known);
    Ok(wrong
        .map(|(_, what, got, known)| format!("a trial run counted {what} as {got}, not {known}")))
}
