//! Builds an index of where each word of a text occurs, under several policies, and prints what
//! growth cost each time.
//!
//! `cargo run --release --features stats --example word_index -- FILE`; without a file it reads the
//! Apache licence.

use std::collections::HashMap;
use std::process::ExitCode;

use govec::allocator::{AlwaysMove, ConstAllocator, Global};
use govec::policy::{Factor, Go1_17, Go1_22, RustStd};
use govec::stats::{self, Snapshot};
use govec::{GoVec, GrowthPolicy};

const LICENCE: &str = include_str!("../LICENSE-APACHE");

/// Returns the number of distinct words, and the counters of this run alone.
fn index_words<P: GrowthPolicy, A: ConstAllocator>(text: &str) -> (usize, Snapshot) {
    stats::reset();
    let words =
        text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let words: GoVec<&str, P, A> = words.collect();
    let mut positions: HashMap<String, GoVec<u64, P, A>> = HashMap::new();
    for (position, word) in (0..).zip(words) {
        positions.entry(word.to_lowercase()).or_default().push(position);
    }
    let distinct = positions.len();
    drop(positions);
    (distinct, stats::snapshot())
}

fn main() -> ExitCode {
    let text = match std::env::args_os().nth(1) {
        None => LICENCE.into(),
        Some(path) => match std::fs::read(&path) {
            Ok(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
            Err(error) => {
                eprintln!("cannot read {}: {error}", path.display());
                return ExitCode::FAILURE;
            }
        },
    };
    for (name, (distinct, counters)) in [
        ("Go 1.17", index_words::<Go1_17, Global>(&text)),
        ("Go 1.22", index_words::<Go1_22, Global>(&text)),
        ("Go 1.22, always moving", index_words::<Go1_22, AlwaysMove>(&text)),
        ("Rust's Vec", index_words::<RustStd, Global>(&text)),
        ("Factor 1.5", index_words::<Factor<3, 2>, Global>(&text)),
    ] {
        println!("{name} ({distinct} distinct words)\n{counters}\n");
    }
    ExitCode::SUCCESS
}

#[test]
fn always_moving_moves_what_go_would_copy() {
    let (distinct, counters) = index_words::<Go1_22, AlwaysMove>("To be, or not to be");
    // The list of six words grows four times. The position lists of "to" and "be" grow twice each, and
    // those of "or" and "not" once each.
    assert_eq!((distinct, counters.growths, counters.live_bytes), (4, 4 + 6, 0));
    assert_eq!(counters.moved_bytes, counters.go_copied_bytes);
}
