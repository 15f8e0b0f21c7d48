//! Makes 10,000 short vectors, and does what its argument names before or after that.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::{self, BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;
use std::{env, mem, ptr, thread};

use libc::c_int;

#[inline(never)]
fn work() {
    for _ in 0..10_000 {
        let mut short = Vec::new();
        (0..5u64).for_each(|number| short.push(number)); // grows
        black_box(&short);
    }
}

/// Keeps growing vectors, so that signals arrive in the middle of an event.
fn churn_while_signalled(handler: extern "C" fn(c_int), is_done: impl Fn() -> bool) {
    handle(libc::SIGALRM, handler, libc::SA_RESTART);
    let often = libc::timeval { tv_sec: 0, tv_usec: 3000 };
    let timer = libc::itimerval { it_interval: often, it_value: often };
    unsafe { libc::syscall(libc::SYS_setitimer, libc::ITIMER_REAL, &timer, 0) };
    while !is_done() {
        let mut other = Vec::new();
        other.push(1u8);
        black_box(&other);
    }
}

fn handle(signal: c_int, handler: extern "C" fn(c_int), flags: c_int) {
    let mut action: libc::sigaction = unsafe { mem::zeroed() };
    (action.sa_sigaction, action.sa_flags) = (handler as usize, flags);
    unsafe { libc::sigaction(signal, &action, ptr::null_mut()) };
}

static FORKS: AtomicU32 = AtomicU32::new(0);

/// The child returns into whatever was interrupted, and then ends.
extern "C" fn fork_in_handler(_: c_int) {
    match unsafe { libc::fork() } {
        0 => FORKS.store(100, Relaxed),
        _ => _ = FORKS.fetch_add(1, Relaxed),
    }
}

extern "C" fn exit_in_handler(_: c_int) {
    unsafe { libc::exit(0) }
}

extern "C" fn abort_again(_: c_int) {
    unsafe { libc::raise(libc::SIGABRT) };
}

#[inline(never)]
fn count_down(left: u64, sum: u64) -> u64 {
    if left == 0 { sum } else { count_down(left - 1, black_box(sum + left)) }
}

fn before(case: &str) {
    match case {
        // Only root may. For others the case is an ordinary run.
        "setuid" => _ = unsafe { libc::setuid(65534) },
        "descriptors" => {
            unsafe { libc::setrlimit(libc::RLIMIT_NOFILE, &libc::rlimit { rlim_cur: 32, rlim_max: 32 }) };
            while File::open("/dev/null").map(mem::forget).is_ok() {}
        }
        "abort" => handle(libc::SIGABRT, abort_again, libc::SA_RESETHAND),
        _ => {}
    }
}

fn after(case: &str) {
    match case {
        "_exit" => unsafe { libc::_exit(0) },
        "exec" => panic!("{}", Command::new("true").exec()),
        "kill" => _ = unsafe { libc::raise(libc::SIGKILL) },
        "segfault" => unsafe { ptr::write_volatile(black_box(8usize) as *mut u8, 1) },
        "abort" => _ = unsafe { libc::raise(libc::SIGABRT) },
        "main-first" => {
            thread::spawn(|| thread::sleep(Duration::from_millis(100)));
            unsafe { libc::syscall(libc::SYS_exit, 0) };
        }
        "exit-in-handler" => churn_while_signalled(exit_in_handler, || false),
        "fork-in-handler" => churn_while_signalled(fork_in_handler, || FORKS.load(Relaxed) >= 20),
        "threads" => assert_eq!(fs::read_dir("/proc/self/task").unwrap().count(), 1),
        "fork" => match unsafe { libc::fork() } {
            0 => work(),
            _ => _ = unsafe { libc::wait(ptr::null_mut()) },
        },
        "daemon" => {
            unsafe { libc::daemon(0, 0) };
            work();
        }
        "again" => assert!(Command::new(env::current_exe().unwrap()).status().unwrap().success()),
        "recursion" => _ = black_box(count_down(black_box(1_000_000), 0)),
        "prompt" => {
            let mut answers = BufReader::new(File::open("/dev/tty").unwrap()).lines();
            assert_eq!(answers.next().unwrap().unwrap(), "yes");
        }
        "drink" => _ = io::copy(&mut io::stdin(), &mut io::sink()),
        _ => {}
    }
}

fn main() {
    let case = env::args().nth(1).unwrap_or_default();
    unsafe { libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 }) };
    before(&case);
    work();
    after(&case);
}
