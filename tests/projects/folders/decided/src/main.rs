use std::hint::black_box;

fn long() {
    let mut buckets = vec![Vec::new(); 100];
    for number in 0..1_000_000_u64 {
        buckets[number as usize % 100].push(number); // bucket
    }
    let mut text = String::new();
    for _ in 0..2_200_000 {
        text.push('x'); // text
    }
    black_box((buckets, text));
    // These have the most spare capacity, but are gone at the peak.
    for _ in 0..200 {
        let mut brief = Vec::new();
        (0..10_000_u64).for_each(|number| brief.push(number)); // brief
        black_box(brief);
    }
}

fn short() {
    for _ in 0..5000 {
        let mut row = Vec::new();
        for number in 0..black_box(12_u32) {
            row.push(number); // row
        }
        let mut word = String::new();
        for _ in 0..black_box(12) {
            word.push('x'); // word
        }
        black_box((row, word));
    }
}

fn collected() {
    let mut large = Vec::new();
    (0..600_000_u64).for_each(|number| large.push(number)); // large
    let large: Vec<u64> = large.into_iter().map(|number| number + 1).collect();
    let short = |number: u64| {
        let mut one = Vec::new();
        one.push([number; 7]); // one
        one.into_iter().map(|seven| [seven[0]; 3]).collect::<Vec<_>>()
    };
    black_box((large, Vec::from_iter((0..10_000).map(short))));
}

/// Its own peak is higher in every second run, whatever the policy.
fn unsteady() {
    let is_second = std::fs::remove_file("target/mark").is_ok();
    if !is_second {
        std::fs::write("target/mark", "").unwrap();
    }
    black_box(Vec::<u8>::with_capacity(if is_second { 20 << 20 } else { 40 << 20 }));
}

fn main() {
    match std::env::args().nth(1).unwrap().as_str() {
        "long" => long(),
        "short" => short(),
        "collected" => collected(),
        _ => unsteady(),
    }
}
