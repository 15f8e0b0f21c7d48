//! A program that works on `Vec` still works while its vectors are counted and profiled. Each
//! test's program runs in a process of its own, and must end with a complete report.

#![cfg(all(feature = "profile", target_os = "linux", not(miri)))]

mod allocator;
mod environment;

use std::hint::black_box;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};
use std::{env, fs, panic, thread};

use govec::allocator::AppendHeap;
use govec::policy::{Go1_22, Growth};
use govec::{GoVec, GrowthPolicy};
use govec_testkit::process;

/// How long a program may run before it is taken to hang. This is not a test of speed.
const PATIENCE: Duration = Duration::from_secs(60);

/// Runs `program` in a child process with the profiler and the counters on. Returns its profile and
/// its standard error.
#[track_caller]
fn watched(program: impl FnOnce()) -> (String, String) {
    if process::role().is_some() {
        program();
        std::process::exit(0);
    }
    let name = thread::current().name().unwrap().to_owned();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("watched").join(&name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    let mut command = process::this_test(&name, "watched");
    command.current_dir(&folder).envs([
        ("GOVEC_PROFILE", "profile"),
        ("GOVEC_STATS", "1"),
        ("GOVEC_POLICY", "Go1.22"),
    ]);
    let file = |name| fs::File::create(folder.join(name)).unwrap();
    let mut child = command.stdout(file("stdout")).stderr(file("stderr")).spawn().unwrap();
    let start = Instant::now();
    while child.try_wait().unwrap().is_none() && start.elapsed() < PATIENCE {
        thread::sleep(Duration::from_millis(10));
    }
    let _ = child.kill();
    let (status, read) = (child.wait().unwrap(), |name| fs::read_to_string(folder.join(name)));
    let stderr = read("stderr").unwrap();
    assert!(status.success() && stderr.contains("peak bytes"), "{status}: {stderr}");
    (read("profile").unwrap(), stderr)
}

#[track_caller]
fn assert_whole((profile, stderr): (String, String), source: &str) {
    assert!(
        profile.contains(source) && !(profile.clone() + &stderr).contains("incomplete"),
        "{profile}{stderr}"
    );
}

fn fill(len: u64) {
    let mut numbers = govec::Vec::new();
    (0..len).for_each(|number| numbers.push(number)); // filled
    black_box(numbers);
}

/// Runs `hold` on another thread, and passes it a function that never returns. Returns once `hold`
/// has called that function, so any lock that `hold` took stays held.
fn hold_elsewhere(hold: fn(&dyn Fn())) {
    let (sender, is_held) = mpsc::channel();
    thread::spawn(move || {
        hold(&|| {
            sender.send(()).unwrap();
            loop {
                thread::park();
            }
        });
    });
    is_held.recv().unwrap();
}

#[test]
fn threads_may_still_push_at_the_end() {
    let program = || {
        for _ in 0..3 {
            thread::spawn(|| (0..u64::MAX).for_each(|round: u64| fill(round % 5000)));
        }
        (0..1000).for_each(fill);
    };
    (0..3).for_each(|_| assert_whole(watched(program), "// filled"));
}

#[test]
fn the_lock_of_backtrace_may_be_poisoned() {
    let program = || {
        let address = fill as *mut std::ffi::c_void;
        let resolve = || backtrace::resolve(address.wrapping_byte_add(1), |_| panic!("expected"));
        assert!(panic::catch_unwind(resolve).is_err());
        (0..50_000).for_each(|_| fill(16));
    };
    assert_whole(watched(program), "250000 growths");
}

#[test]
fn the_lock_of_backtrace_may_be_held() {
    let program = || {
        hold_elsewhere(|stay| {
            backtrace::trace(|_| {
                fill(100);
                stay();
                false
            });
        });
        (0..50_000).for_each(|_| fill(16));
    };
    assert_whole(watched(program), "// filled");
}

#[test]
fn the_lock_of_standard_error_may_be_held() {
    let program = || {
        fill(100);
        hold_elsewhere(|stay| {
            let _lock = std::io::stderr().lock();
            stay();
        });
    };
    assert_whole(watched(program), "// filled");
}

#[test]
fn a_policy_of_the_programs_own_is_not_asked_again() {
    static IS_OVER: AtomicBool = AtomicBool::new(false);
    struct Touchy;
    impl GrowthPolicy for Touchy {
        fn next_capacity(growth: Growth) -> usize {
            if IS_OVER.load(Relaxed) { std::process::abort() } else { 2 * growth.required }
        }
    }
    let program = || {
        for len in 9000..9100 {
            let mut numbers = GoVec::<u64, Touchy>::new();
            (0..len).for_each(|number| numbers.push(number));
        }
        IS_OVER.store(true, Relaxed);
    };
    assert_whole(watched(program), "make 1300 allocator calls");
}

#[test]
fn the_global_allocator_may_push() {
    let program = || {
        allocator::IS_LOGGING.store(true, Relaxed);
        (0..1000).for_each(|number| drop(black_box(Box::new(number))));
        thread::spawn(|| fill(1000)).join().unwrap();
        assert!(allocator::LOG.lock().unwrap().len() > 1000);
    };
    assert_whole(watched(program), "// logged");
}

#[cfg(target_pointer_width = "64")]
#[test]
fn exact_growth_to_4_gib_is_not_replayed_by_the_byte() {
    static KEPT: Mutex<Vec<govec::Vec<u8>>> = Mutex::new(Vec::new());
    let program = || {
        for size in [8, 8, 8, 4 << 30] {
            let mut bytes = govec::vec![1u8; 4];
            bytes.reserve_exact(size); // exactly
            // The reserved memory is never written, and so never becomes resident.
            KEPT.lock().unwrap().push(bytes);
        }
    };
    assert_whole(watched(program), "// exactly");
}

#[test]
fn a_child_of_fork_may_push_whatever_other_threads_were_doing() {
    fn grow() {
        let mut numbers = GoVec::<u64, Go1_22, AppendHeap>::new();
        (0..40).for_each(|_| numbers.extend_from_slice(&[7; 500])); // appended
        govec::stats::reset();
    }
    let program = || {
        (0..2).for_each(|_| drop(thread::spawn(|| (0..u64::MAX).for_each(|_: u64| grow()))));
        for _ in 0..200 {
            let mut status = 0;
            // SAFETY: the child only grows vectors, and runs no exit handlers.
            unsafe {
                let child = libc::fork();
                if child == 0 {
                    libc::alarm(30);
                    grow();
                    libc::_exit(0);
                }
                assert_eq!((libc::waitpid(child, &mut status, 0), status), (child, 0));
            }
        }
    };
    assert_whole(watched(program), "// appended");
}

#[test]
fn a_relative_path_is_fixed_when_it_is_read() {
    let program = || {
        fill(100);
        fs::create_dir("elsewhere").and_then(|()| env::set_current_dir("elsewhere")).unwrap();
    };
    assert_whole(watched(program), "// filled");
}

#[test]
fn a_fault_in_watching_spares_the_vector_and_is_reported() {
    let (profile, stderr) = watched(|| {
        fill(100);
        govec::set_probe(Some(|| govec_testkit::faults::fail()));
        fill(100);
        // This probe pushes while an event is being handled. That push goes unrecorded too, and
        // must not start the handler again.
        govec::set_probe(Some(|| fill(1)));
        fill(100);
    });
    assert!(profile.contains("incomplete") && stderr.contains("incomplete"), "{profile}{stderr}");
}
