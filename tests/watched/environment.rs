//! govec reads its environment variables safely, whatever the program does to its environment
//! meanwhile.

use std::os::unix::process::ExitStatusExt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;
use std::{env, thread};

use govec::GoVec;
use govec::policy::Runtime;
use govec_testkit::process;

use crate::allocator::IS_LOGGING;

fn set_var(name: &str, value: &str) {
    // SAFETY: the other threads read the environment only through std, which locks it. That govec
    // does so too is what these tests check.
    unsafe { env::set_var(name, value) }
}

fn first_capacity() -> usize {
    let mut numbers = GoVec::<u64, Runtime>::new();
    numbers.push(1);
    numbers.capacity()
}

/// Each new variable makes the C library reallocate its table of variables, which would free the
/// table while an unlocked reader is using it.
#[test]
fn another_thread_may_set_variables_during_the_first_push() {
    if process::role().is_some() {
        let (sender, has_begun) = mpsc::channel();
        thread::spawn(move || {
            let mut kept = Vec::new();
            for number in 0u64.. {
                set_var(&format!("GOVEC_{number}"), "1");
                // These allocations keep the table from growing in place.
                kept.push(vec![1u8; 8 * number as usize]);
                if number == 300 {
                    sender.send(()).unwrap();
                }
            }
        });
        has_begun.recv().unwrap();
        return assert_eq!(first_capacity(), 1);
    }
    let name = "environment::another_thread_may_set_variables_during_the_first_push";
    for _ in 0..300 {
        assert!(process::stdout_of(&mut process::this_test(name, "push")).contains("1 passed"));
    }
}

#[test]
fn the_program_may_set_the_variables_before_its_first_push() {
    if process::role().is_some() {
        set_var(Runtime::VARIABLE, "java");
        set_var(govec::stats::VARIABLE, "1");
        return assert_eq!(first_capacity(), 10);
    }
    let name = "environment::the_program_may_set_the_variables_before_its_first_push";
    let child = process::this_test(name, "push").output().unwrap();
    let stderr = String::from_utf8_lossy(&child.stderr);
    assert!(child.status.success() && stderr.contains("peak bytes"), "{stderr}");
}

#[test]
fn an_allocator_that_needs_the_policy_while_it_is_read_gets_a_message() {
    if process::role().is_some() {
        set_var(Runtime::VARIABLE, "java");
        IS_LOGGING.store(true, Relaxed);
        first_capacity();
        return;
    }
    let name = "environment::an_allocator_that_needs_the_policy_while_it_is_read_gets_a_message";
    let child = process::this_test(name, "push").output().unwrap();
    assert_eq!(child.status.signal(), Some(libc::SIGABRT));
    assert!(String::from_utf8_lossy(&child.stderr).contains("GOVEC_POLICY cannot be read"));
}

#[test]
fn a_bad_name_is_reported_from_inside_an_allocator_that_holds_its_lock() {
    if process::role().is_some() {
        // SAFETY: `alarm` has no preconditions. Its signal turns a hang into a failure.
        unsafe { libc::alarm(30) };
        IS_LOGGING.store(true, Relaxed);
        return drop(std::hint::black_box(Box::new(1)));
    }
    let name = "environment::a_bad_name_is_reported_from_inside_an_allocator_that_holds_its_lock";
    let mut child = process::this_test(name, "allocate");
    let child = child.env(Runtime::VARIABLE, "jaba".repeat(20)).output().unwrap();
    assert_eq!(child.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&child.stderr).contains("unknown policy \"jaba"));
}
