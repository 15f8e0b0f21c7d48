//! The library in builds that the other tests do not cover, such as without `std`, with few
//! features, or inside a shared library.

use crate::{Project, stdout_of};

#[test]
#[ignore = "it is slow"]
fn the_counters_work_without_std() {
    let main = r#"
fn show() {
    let now = govec::stats::snapshot();
    println!("{:?}", [now.growths, now.go_copied_bytes, now.live_bytes, now.peak_bytes, now.go_peak_bytes]);
}
fn fill() { let mut v = govec::Vec::new(); (0..600u64).for_each(|n| v.push(n)) }
fn main() {
    let _kept = govec::vec![1u8; 100];
    fill();
    std::thread::spawn(fill).join().unwrap();
    show();
    govec::stats::reset();
    show();
}
"#;
    // Go's capacities are 1, 2, 4, ... 512, 848.
    let filled = [1 + 2 * 11, 2 * 8 * 1023, 100, 100 + 8 * 848, 100 + 8 * (512 + 848)];
    let printed = stdout_of(&mut Project::using("without-std", "stats", main).cargo("run -q"));
    assert_eq!(printed, format!("{filled:?}\n[0, 0, 100, 100, 100]\n"));
}

#[test]
#[ignore = "it is slow"]
fn a_call_that_would_reach_the_slice_names_the_missing_feature() {
    let calls = [
        ("zeroize", "vec.zeroize()"),
        ("zeroize", "(&mut vec).zeroize()"),
        ("zeroize", "vec.zeroize_or_on_drop()"),
        ("bytes", "vec.writer()"),
        ("bytes", "(&mut vec).writer()"),
        ("bytes", "vec.limit(1)"),
        ("bytes", "vec.chain_mut(Vec::new())"),
        ("rayon", "vec.into_par_iter().count()"),
        (
            "serde",
            "let _: de::value::SeqDeserializer<_, de::value::Error> = vec.into_deserializer()",
        ),
    ];
    let mut main = String::from(
        "#![allow(unused)] use {bytes::BufMut, rayon::prelude::*, serde::de::{self, IntoDeserializer}, zeroize::{Zeroize, __internal::*}}; fn main() {\n",
    );
    for (_, call) in calls {
        main += &format!("{{ let mut vec = govec::vec![1u8]; {call}; }}\n");
    }
    let project = Project::using("missing-features", "std", &(main + "}"));
    let dependencies = "[dependencies]\nbytes = '1'\nrayon = '1'\nserde = '1'\nzeroize = '1'";
    project
        .write("Cargo.toml", &project.read("Cargo.toml").replace("[dependencies]", dependencies));

    let refused = project.cargo("check -q --message-format short").output().unwrap();
    let errors = String::from_utf8_lossy(&refused.stderr);
    for (line, (feature, call)) in (2..).zip(calls) {
        let (place, cure) = (format!("src/main.rs:{line}:"), format!("feature `{feature}`"));
        let is_it = |error: &str| error.starts_with(&place) && error.contains(&cure);
        assert!(errors.lines().any(is_it), "{call}: {errors}");
    }
    stdout_of(
        &mut project.cargo("check -q --features govec/bytes,govec/rayon,govec/serde,govec/zeroize"),
    );
}

#[test]
#[ignore = "it is slow"]
fn append_heap_works_without_linux_and_a_thread_takes_its_lists_with_it() {
    let main = r#"
mod heap_bytes;
use std::thread::spawn;
type Words = govec::GoVec<u64, govec::policy::Go1_22, govec::allocator::AppendHeap>;
fn work() -> bool {
    let before = heap_bytes::heap_bytes();
    let mut words = Words::new();
    (0..100_000).for_each(|n| words.push(n));
    words.truncate(1000);
    words.shrink_to_fit();
    assert!(words.into_iter().eq(0..1000));
    heap_bytes::heap_bytes() > before
}
fn main() {
    spawn(|| {
        spawn(work).join().unwrap();
        let before = heap_bytes::heap_bytes();
        let has_kept = spawn(work).join().unwrap();
        let left = heap_bytes::heap_bytes() - before;
        print!("{} {has_kept} {left}", cfg!(miri));
    }).join().unwrap();
}
"#;
    let project = Project::using("without-linux", "append-heap", main);
    project.write("src/heap_bytes.rs", include_str!("../append_heap/heap_bytes.rs"));
    // With `--cfg=miri`, `AppendHeap` uses its code for systems other than Linux. The flag goes in
    // this variable because Cargo prefers it to `RUSTFLAGS`.
    let printed = stdout_of(project.cargo("run -q").env("CARGO_ENCODED_RUSTFLAGS", "--cfg=miri"));
    assert_eq!(printed, "true true 0");
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
#[ignore = "it is slow"]
fn a_library_on_append_heap_can_be_unloaded_and_leaves_nothing() {
    let project = Project::from_folder("unloaded").using_this_checkout();
    stdout_of(&mut project.cargo("build -q"));
    assert_eq!(stdout_of(&mut project.cargo("run -q --bin host")), "done\n");
}
