//! Two of these tests each hold 1 MiB for a while, so the peak is 2 MiB only if they overlap.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::hint::black_box;
use std::sync::Barrier;
use std::time::Duration;
use std::{env, thread};

pub fn hold_a_mebibyte() {
    static BOTH: Barrier = Barrier::new(2);
    let held = black_box(vec![1u8; 1 << 20]);
    // The barrier makes an overlap certain, but would hang tests that run one at a time.
    if env::var_os("MUST_OVERLAP").is_some() {
        BOTH.wait();
    } else {
        thread::sleep(Duration::from_millis(100));
    }
    drop(held);
}

#[test]
fn one() {
    hold_a_mebibyte();
}

#[test]
fn other() {
    hold_a_mebibyte();
}

#[test]
#[should_panic]
fn panics() {
    panic!("as it should");
}

#[test]
#[ignore = "it needs RUST_BACKTRACE"]
fn captures() {
    assert_eq!(Backtrace::capture().status(), BacktraceStatus::Captured);
}
