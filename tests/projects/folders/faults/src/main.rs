//! Each case has one fault or none. The line to edit ends in the case's name, and the argument `cured`
//! applies the cure.

#[cfg(feature = "meter")]
mod meter;

use std::collections::VecDeque;
use std::fmt::Write;
use std::hint::black_box;

fn keep<T>(count: usize, make: impl FnMut(usize) -> T) {
    black_box(Box::<[T]>::from_iter((0..count).map(make)));
}

fn main() {
    let case = std::env::args().nth(1).unwrap();
    let cured = std::env::args().any(|argument| argument == "cured");
    match &*case {
        "rows" => keep(5000, |_| {
            let mut row = Vec::new();
            row.reserve_exact(if cured { 70 } else { 0 });
            (0..70u32).for_each(|cell| row.push(cell)); // rows
            row
        }),
        "bordered" => keep(5000, |index| {
            let (mut row, len) = (Vec::new(), if index % 50 == 0 { 5 } else { 70 });
            row.reserve_exact(if cured { len } else { 0 });
            (0..len as u32).for_each(|cell| row.push(cell)); // bordered
            row
        }),
        "threads" => std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    keep(2000, |index| {
                        let len = 8 + index % 50;
                        let mut text = Vec::with_capacity(len + usize::from(cured)); // threads
                        text.resize(len, b'x');
                        text.push(0);
                        text
                    })
                });
            }
        }),
        "guessed" => keep(1, |_| {
            let mut all = Vec::with_capacity(if cured { 100_001 } else { 100_000 }); // guessed
            (0..=100_000u64).for_each(|number| all.push(number));
            all
        }),
        "chunks" => keep(100, |_| {
            let mut bytes = Vec::new();
            for _ in 0..200 {
                if cured { bytes.reserve(10) } else { bytes.reserve_exact(10) } // chunks
                bytes.extend_from_slice(&[0u8; 10]);
            }
            bytes
        }),
        "roomy" => keep(3000, |index| {
            let mut few = Vec::with_capacity(if cured { 5 + index % 3 } else { 500 }); // roomy
            few.resize(5 + index % 3, 0u64);
            few
        }),
        "retained" => keep(500, |_| {
            let mut numbers = Vec::from_iter(0..2000u64); // retained
            numbers.retain(|number| number % 40 == 0);
            if cured {
                numbers.shrink_to_fit();
            }
            numbers
        }),
        "drained" => keep(500, |_| {
            let mut numbers = vec![1u64; 2000]; // drained
            numbers.drain(30..);
            if cured {
                numbers.shrink_to_fit();
            }
            numbers
        }),
        "scratch" => {
            let mut shared = Vec::new();
            for record in 0..20_000usize {
                let mut own = Vec::new();
                (0..record % 90).for_each(|_| if cured { shared.push(1u16) } else { own.push(1u16) }); // scratch
                black_box((&own, &shared));
                shared.clear();
            }
        }
        "pairs" => keep(50_000, |index| match cured {
            true => Ok([index as u32; 2]),
            false => Err(vec![index as u32; 2]), // pairs
        }),
        "batched" => (0..100).for_each(|_| {
            keep(500, |index| match cured {
                true => Ok(index),
                false => Err(vec![index]), // batched
            })
        }),
        "served" => {
            let mut jobs = Vec::from_iter(0..10_000u64);
            while !cured && !jobs.is_empty() {
                black_box(jobs.remove(0)); // served
            }
        }
        "consumed" => {
            let mut input = vec![0u8; 200_000];
            while !cured && !input.is_empty() {
                input.drain(..100); // consumed
            }
        }
        "keys" => {
            let (word, mut seen) = (vec![7u8; 30], std::collections::BTreeSet::new());
            for number in 0..20_000 {
                let key = &word[..1 + number % 30];
                if !(cured && seen.contains(key)) {
                    seen.insert(Vec::from(key)); // keys
                }
            }
        }
        "scattered" => {
            macro_rules! ten_times {
                ($call:expr) => {{ $call; $call; $call; $call; $call; $call; $call; $call; $call; $call }};
            }
            #[inline(never)]
            fn scratch(cured: bool) {
                black_box((!cured).then(|| vec![0u64; black_box(50)])); // scattered
            }
            (0..100).for_each(|_| ten_times!(ten_times!(scratch(cured))));
        }
        "labels" => {
            let mut labels = Vec::new();
            for number in 0..20_000 {
                labels.push(if cured { Ok(number) } else { Err(format!("{number}")) }); // labels
            }
        }
        "shared" => keep(1, |_| {
            let mut bytes = Vec::with_capacity(if cured { 120_000 } else { 4_000_000 }); // shared
            bytes.resize(120_000, 1u8);
            std::sync::Arc::<[u8]>::from(bytes)
        }),
        "trimmed" => {
            let mut text = "é".repeat(15_000);
            while !cured && !text.is_empty() {
                text.remove(0); // trimmed
            }
        }
        "text" => keep(5000, |index| {
            let mut text = String::new();
            text.reserve_exact(if cured { 160 } else { 0 });
            (0..20).for_each(|_| write!(text, "{index:8}").unwrap()); // text
            text
        }),
        "queues" => keep(2000, |_| {
            let mut queue = VecDeque::with_capacity(if cured { 6 } else { 600 }); // queues
            queue.extend([0u64; 6]);
            while queue.pop_front().is_some() {}
            queue
        }),
        "in-place" => keep(500, |_| {
            let all = Vec::from_iter(0..2000u64); // in-place
            let mut few: Vec<u64> = all.into_iter().filter(|number| number % 40 == 0).collect();
            if cured {
                few.shrink_to_fit();
            }
            few
        }),

        "ragged" => keep(5000, |index| {
            let mut row = Vec::new();
            (0..20 + index % 300).for_each(|cell| row.push(cell));
            row
        }),
        "spiked" => {
            let mut buffers = Vec::from_iter((0..40).map(|_| Vec::with_capacity(256)));
            for round in 0..200 {
                for (index, buffer) in buffers.iter_mut().enumerate() {
                    buffer.resize(if round % 100 == index { 200_000 } else { 100 + round }, 0u8);
                    buffer.clear();
                }
            }
        }
        "one-large" => keep(1, |_| (0..600_000u64).filter(|_| black_box(true)).collect::<Vec<_>>()),
        "head-start" => keep(1, |_| {
            let mut numbers = Vec::with_capacity(128);
            (0..600_000u64).for_each(|number| numbers.push(number));
            numbers
        }),
        "exact" => keep(20_000, |index| vec![0u64; 10 + index % 30]),
        "reused" => {
            let mut buffer = Vec::new();
            for len in [1 << 22, 100, 1 << 22, 100, 100] {
                buffer.resize(len, 0u8);
                buffer.clear();
            }
            keep(1, |_| vec![0u8; 1 << 20]);
        }
        "shrunk" => keep(500, |_| {
            let mut numbers = vec![1u64; 2000];
            numbers.truncate(50);
            numbers.shrink_to_fit();
            numbers
        }),
        "emptied" => {
            let mut stacks = Vec::from_iter((0..100).map(|_| vec![1u64; 5000]));
            stacks.iter_mut().for_each(|stack| stack.truncate(1));
        }
        "doubled" => keep(1000, |index| {
            let mut numbers = Vec::with_capacity(4);
            for number in 0..16u64 << (index % 8) {
                numbers.reserve_exact(if numbers.len() == numbers.capacity() { numbers.len() } else { 0 });
                numbers.push(number);
            }
            numbers
        }),
        "grouped" => {
            let mut groups = vec![Vec::new(); 2000];
            (0..200_000usize).for_each(|number| groups[(number * 20).isqrt()].push(number));
        }
        "regrown" => {
            let mut buffer = Vec::with_capacity(1000);
            for _ in 0..1000 {
                (0..1000u64).for_each(|number| buffer.push(number));
                buffer.clear();
                buffer.shrink_to(16);
            }
        }
        "filled-later" => {
            for mut row in Vec::from_iter((0..1000).map(|_| vec![0u64; 10])) {
                (0..4000).for_each(|number| row.push(number));
            }
        }
        "reserved-one" => keep(30_000, |index| {
            let mut one = Vec::new();
            one.reserve(1);
            one.push([index; 5]);
            one
        }),
        "compacted" => {
            let mut input = Vec::with_capacity(1 << 20);
            for _ in 0..1000 {
                input.resize(1 << 20, 0u8);
                input.drain(..900_000);
            }
        }
        "forgotten" => (0..5000).for_each(|_| {
            let mut row = Vec::new();
            (0..70u32).for_each(|cell| row.push(cell));
            std::mem::forget(row);
        }),
        "other-phase" => {
            keep(1, |_| {
                let mut roomy = Vec::with_capacity(4 << 20);
                roomy.push(0u8);
                roomy
            });
            keep(1, |_| vec![0u8; (4 << 20) - 1000]);
        }
        "mapped" => {
            let mut numbers = vec![1u64; 20];
            (0..20_000).for_each(|_| numbers = black_box(std::mem::take(&mut numbers)).into_iter().map(|number| number + 1).collect());
        }
        other => panic!("no case {other}"),
    }
    #[cfg(feature = "meter")]
    {
        let [calls, _, peak] = *meter::SEEN.lock().unwrap();
        print!("{calls} {peak}");
    }
}
