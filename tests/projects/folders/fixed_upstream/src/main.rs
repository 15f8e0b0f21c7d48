//! Each case is a kind of fault that a public project has fixed, written anew from the description in
//! the linked pull request. The line to blame ends in the case's name, and `cured` applies the cure.

#[cfg(feature = "meter")]
mod meter;

use std::collections::{HashMap, HashSet};
use std::hint::black_box;
use std::io::{BufWriter, Write};
use std::sync::{Arc, LazyLock};

/// A list is built newest first, so each new entry moves all the earlier ones.
///
/// <https://github.com/josh-project/josh/pull/1747>
fn prepended(cured: bool) {
    let mut pending = Vec::new();
    for id in 0..7000u32 {
        if cured {
            pending.push([id; 6]);
        } else {
            pending.insert(0, [id; 6]); // prepended
        }
    }
    if cured {
        pending.reverse();
    }
    black_box(pending);
}

/// Overlapping spans are merged by removing one at a time, and each removal moves the rest.
///
/// <https://github.com/uutils/coreutils/pull/14359>
fn merged(cured: bool) {
    let mut spans = Vec::from_iter((0..10_000u64).map(|n| (n + n / 4 * 10, n + n / 4 * 10 + 2)));
    if cured {
        spans.dedup_by(|next, kept| {
            let overlaps = next.0 <= kept.1;
            if overlaps {
                kept.1 = kept.1.max(next.1);
            }
            overlaps
        });
    } else {
        let mut at = 1;
        while at < spans.len() {
            if spans[at].0 <= spans[at - 1].1 {
                let (_, end) = spans.remove(at); // merged
                spans[at - 1].1 = spans[at - 1].1.max(end);
            } else {
                at += 1;
            }
        }
    }
    assert_eq!(black_box(spans).len(), 2500);
}

/// A literal becomes a `String` only to be compared.
///
/// <https://github.com/wahn/rs_pbrt/pull/77>
fn compared(cured: bool) {
    let kinds = ["cone", "sphere", "cylinder", "disk"].map(String::from);
    let mut spheres = 0;
    for kind in kinds.iter().cycle().take(100_000) {
        // Without `black_box` the optimizer may remove the block.
        if cured {
            spheres += usize::from(kind == black_box("sphere"));
        } else {
            spheres += usize::from(*kind == black_box("sphere".to_string())); // compared
        }
    }
    assert_eq!(spheres, 25_000);
}

/// A sort's key is a clone, which is made twice for each comparison.
///
/// <https://github.com/rust-lang/rust/pull/55821>
fn sort_key(cured: bool) {
    let mut units = Vec::from_iter((0..5000).map(|n| (format!("unit{}", n * 7919 % 5000), n)));
    if cured {
        units.sort_by_cached_key(|unit| unit.0.clone());
    } else {
        units.sort_by_key(|unit| black_box(unit.0.clone())); // sort-key
    }
    black_box(units);
}

/// A hash map that never changes is built again for each lookup.
///
/// <https://github.com/gura-conf/gura-rs-parser/pull/4>
fn rebuilt_map(cured: bool) {
    const ENTITIES: [(char, &str); 4] = [('<', "lt"), ('>', "gt"), ('&', "amp"), ('"', "quot")];
    static SHARED: LazyLock<HashMap<char, &str>> = LazyLock::new(|| HashMap::from(ENTITIES));
    for letter in "<p>salt & pepper</p>".chars().cycle().take(50_000) {
        if cured {
            black_box(SHARED.get(&letter));
        } else {
            let entities = HashMap::from(ENTITIES); // rebuilt-map
            black_box(entities.get(&letter));
        }
    }
}

/// One rare and large variant sets the size of every node in a full vector.
///
/// <https://github.com/pola-rs/polars/pull/21657>
fn wide_variant(cured: bool) {
    #[expect(dead_code)]
    enum Node<Options> {
        Column(u64),
        Scan(Options),
    }
    fn plan<Options: From<[u64; 64]>>() {
        let mut nodes = Vec::<Node<Options>>::with_capacity(20_000); // wide-variant
        for n in 0..20_000 {
            nodes.push(if n % 200 == 0 { Node::Scan([n; 64].into()) } else { Node::Column(n) });
        }
        black_box(nodes);
    }
    if cured { plan::<Box<[u64; 64]>>() } else { plan::<[u64; 64]>() }
}

/// A value behind an `Arc` is cloned for each edit, though it is seldom shared.
///
/// <https://github.com/bitwarden/sdk-sm/pull/929>
fn always_copied(cured: bool) {
    let mut settings = Arc::new(vec![0u64; 4000]);
    for edit in 0..10_000 {
        let reader = (edit % 1000 == 0).then(|| Arc::clone(&settings));
        if cured {
            Arc::make_mut(&mut settings)[edit % 4000] += 1;
        } else {
            let mut copy = Vec::clone(&settings); // always-copied
            copy[edit % 4000] += 1;
            settings = Arc::new(copy);
        }
        black_box((&settings, reader));
    }
}

/// A short key is written to memory through a `BufWriter`, whose own buffer serves no purpose.
///
/// <https://github.com/surrealdb/storekey/pull/4>
fn buffered_twice(cured: bool) {
    fn encode(id: u64, mut out: impl Write) {
        out.write_all(b"account/").unwrap();
        out.write_all(&id.to_be_bytes()).unwrap();
        black_box(&mut out).flush().unwrap();
    }
    for id in 0..30_000 {
        let mut key = Vec::with_capacity(16);
        if cured {
            encode(id, &mut key);
        } else {
            encode(id, BufWriter::new(&mut key)); // buffered-twice
        }
        black_box(key);
    }
}

/// Each hash set gets a table when it is made, though nearly all stay empty.
///
/// <https://github.com/rust-lang/rust/pull/36734>
fn eager_sets(cured: bool) {
    let scope = |index: u64| {
        let mut captured = HashSet::with_capacity(if cured { 0 } else { 28 }); // eager-sets
        if index % 50 == 0 {
            captured.insert(index);
        }
        captured
    };
    black_box(Vec::from_iter((0..20_000).map(scope)));
}

/// A shared slice is collected into a vector first, so its contents are on the heap twice.
///
/// <https://github.com/rust-lang/rust-analyzer/pull/2006>
fn by_way_of_vec(cured: bool) {
    let types = (0..600_000u64).map(|n| n * 3);
    let shared: Arc<[u64]> = if cured {
        types.collect()
    } else {
        black_box(types.collect::<Vec<_>>()).into() // by-way-of-vec
    };
    black_box(shared);
}

fn main() {
    let case = std::env::args().nth(1).unwrap();
    let cured = std::env::args().any(|argument| argument == "cured");
    match &*case {
        "prepended" => prepended(cured),
        "merged" => merged(cured),
        "compared" => compared(cured),
        "sort-key" => sort_key(cured),
        "rebuilt-map" => rebuilt_map(cured),
        "wide-variant" => wide_variant(cured),
        "always-copied" => always_copied(cured),
        "buffered-twice" => buffered_twice(cured),
        "eager-sets" => eager_sets(cured),
        "by-way-of-vec" => by_way_of_vec(cured),
        other => panic!("no case {other}"),
    }
    #[cfg(feature = "meter")]
    {
        let [calls, _, peak] = *meter::SEEN.lock().unwrap();
        print!("{calls} {peak}");
    }
}
