//! What each line really does to vectors, from their lengths and capacities after every operation.

use std::fs::File;
use std::io::{BufWriter, Write};

use crate::truth::{self, LINES};

pub const SLOTS: usize = 24;
const SIZE: usize = size_of::<u32>();

/// One vector, from its first block to its last. All amounts are in elements.
#[derive(Clone, Copy, Default)]
struct Life {
    len: usize,
    capacity: usize,
    greatest_len: usize,
    never_used: usize,
    first_line: usize,
    /// A bit for each line that has grown it.
    grew_at: u128,
    is_alive_at_exit: bool,
}

#[derive(Clone, Copy, Default)]
struct Line {
    growths: usize,
    reallocations: usize,
    shrinks: usize,
    copied: usize,
    shifted: usize,
    at_peak: usize,
}

pub struct Model {
    slots: [Life; SLOTS],
    ended: [Life; 4096],
    ends: usize,
    lines: [Line; LINES],
}

impl Model {
    pub fn new() -> Self {
        Self { slots: Default::default(), ended: [Life::default(); 4096], ends: 0, lines: [Line::default(); LINES] }
    }

    /// The line has left the slot's vector with this length and capacity.
    pub fn observe(&mut self, line: usize, slot: usize, len: usize, capacity: usize) {
        let life = &mut self.slots[slot];
        if capacity > life.capacity {
            self.lines[line].growths += 1;
            self.lines[line].reallocations += usize::from(life.capacity != 0);
            self.lines[line].copied += life.len;
            life.first_line = if life.capacity == 0 { line } else { life.first_line };
            life.grew_at |= 1 << line;
        } else if capacity < life.capacity {
            self.lines[life.first_line].shrinks += usize::from(capacity != 0);
            life.never_used += life.capacity.saturating_sub(life.greatest_len.max(capacity));
        }
        (life.len, life.capacity, life.greatest_len) = (len, capacity, life.greatest_len.max(len));
        if capacity == 0 {
            self.end(slot, false);
        }
        let held = |line| self.slots.iter().filter(|life| life.first_line == line).map(|life| life.capacity).sum();
        if self.slots.iter().map(|life| life.capacity).sum::<usize>() > self.lines.iter().map(|line| line.at_peak).sum() {
            (0..LINES).for_each(|line| self.lines[line].at_peak = held(line));
        }
    }

    pub fn shift(&mut self, line: usize, elements: usize) {
        self.lines[line].shifted += elements;
    }

    pub fn end(&mut self, slot: usize, is_alive_at_exit: bool) {
        let life = std::mem::take(&mut self.slots[slot]);
        let never_used = life.never_used + life.capacity.saturating_sub(life.greatest_len);
        self.ended[self.ends] = Life { never_used, is_alive_at_exit, ..life };
        self.ends += usize::from(life.grew_at != 0);
    }

    /// A JSON object for each line, with the keys of the report's `lines` and `sites`.
    pub fn write(&mut self, path: &str) {
        let ended = &mut self.ended[..self.ends];
        ended.sort_unstable_by_key(|life| life.greatest_len);
        let mut file = BufWriter::new(File::create(path).unwrap());
        for (number, line) in self.lines.iter().enumerate().skip(1) {
            let [calls, allocated, at_peak] = { let heap = truth::heap(); [heap.calls[number], heap.allocated[number], heap.at_peak[number]] };
            let all = || ended.iter().filter(|life| life.grew_at >> number & 1 == 1);
            let known = || all().filter(|life| !life.is_alive_at_exit && life.greatest_len != 0);
            write!(file, r#"{{"lines": {{"calls": {calls}, "allocated_bytes": {allocated}, "peak_bytes": {at_peak}, "shifted_bytes": {}}}, "sites": {{"#, line.shifted * SIZE).unwrap();
            for (key, percent) in [("median_len", 50), ("p90_len", 90), ("max_len", 100)] {
                match known().nth((known().count() * percent).div_ceil(100).saturating_sub(1)) {
                    Some(life) => write!(file, r#""{key}": {}, "#, life.greatest_len).unwrap(),
                    None => write!(file, r#""{key}": null, "#).unwrap(),
                }
            }
            for (key, value) in [
                ("growths", line.growths),
                ("reallocations", line.reallocations),
                ("calls", line.growths + line.shrinks),
                ("go_copied_bytes", line.copied * SIZE),
                ("peak_bytes", line.at_peak * SIZE),
                ("vectors", all().count()),
                ("vectors_alive_at_exit", all().filter(|life| life.is_alive_at_exit).count()),
                ("vectors_of_unknown_len", all().count() - known().count()),
                ("never_used_bytes", known().map(|life| life.never_used * SIZE).sum()),
            ] {
                write!(file, r#""{key}": {value}, "#).unwrap();
            }
            writeln!(file, r#""element_size": {SIZE}}}, "line": {number}}}"#).unwrap();
        }
    }
}
