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

/// Most of these vectors never grow, so `with_capacity` would do harm.
fn sparse() {
    let mut all = Vec::with_capacity(20_000);
    for number in 0..20_000_u32 {
        let (mut errors, mut members, mut name) = (Vec::new(), vec![number], String::from("a"));
        for item in 0..black_box(if number % 4 == 0 { 12 } else { 0 }) {
            errors.push(item); // errors
            members.push(item); // members
            name.push_str(black_box("b")); // name
        }
        all.push((errors, members, name));
    }
    black_box(all);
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
        "sparse" => sparse(),
        _ => unsteady(),
    }
}
