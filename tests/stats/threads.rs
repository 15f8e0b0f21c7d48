//! The process's counters, when several threads have vectors.

use std::sync::{Barrier, mpsc};
use std::thread::{self, JoinHandle};

use govec::{Vec, stats};

use crate::measure;

#[test]
fn threads_add_up() {
    let seen = measure(|| {
        let build = || {
            (0..200).map(|_| (0..9).filter(|_| true).collect()).collect::<std::vec::Vec<Vec<u64>>>()
        };
        thread::scope(|scope| {
            drop([(); 4].map(|()| scope.spawn(build)).map(|thread| thread.join()))
        });
    });
    assert_eq!(
        [seen.growths, seen.go_copied_bytes, seen.spare_bytes_at_drop],
        [5, 15 * 8, 7 * 8].map(|each| each * 800)
    );
    assert_eq!((seen.live_bytes, seen.peak_bytes), (0, 800 * 16 * 8));
}

#[test]
fn a_snapshot_loses_nothing_while_threads_start_grow_and_end() {
    let rounds = if cfg!(miri) { 2 } else { 50 };
    let seen = measure(|| {
        // Each vector grows on a new thread, and is dropped on another.
        let grow = || (0..9).filter(|_| true).collect::<Vec<u64>>();
        let work = move || (0..rounds).for_each(|_| drop(thread::spawn(grow).join().unwrap()));
        let (workers, mut last) = ([(); 3].map(|()| thread::spawn(work)), 0);
        while !workers.iter().all(JoinHandle::is_finished) {
            let growths = stats::snapshot().growths;
            assert!(growths >= std::mem::replace(&mut last, growths));
            thread::yield_now();
        }
        workers.into_iter().for_each(|worker| worker.join().unwrap());
    });
    assert_eq!((seen.growths, seen.live_bytes), (5 * 3 * rounds, 0));
}

#[test]
fn the_peak_is_what_threads_hold_together_and_not_in_turn() {
    // Every thread stays alive to the end, so the peak depends only on whether the threads keep
    // their vectors.
    let peak = |is_held: bool| {
        let (turn, end) = (Barrier::new(2), Barrier::new(5));
        let seen = measure(|| {
            thread::scope(|scope| {
                let threads = [300, 100, 200, 100].map(|bytes| {
                    let (turn, end) = (&turn, &end);
                    let thread = scope.spawn(move || {
                        let mut vec = Vec::<u8>::with_capacity(bytes / 2);
                        vec.reserve_exact(bytes);
                        let _vec = Some(vec).filter(|_| is_held);
                        turn.wait();
                        end.wait();
                    });
                    turn.wait();
                    thread
                });
                end.wait();
                drop(threads.map(|thread| thread.join()));
            });
        });
        (seen.peak_bytes, seen.go_peak_bytes)
    };
    assert_eq!([peak(false), peak(true)], [(300, 450), (700, 750)]);
}

/// In each turn, a random thread grows its own vector to at most `most` bytes, or drops the vector,
/// or ends and is replaced by a new thread. Returns `[peak_bytes, go_peak_bytes]` as counted, and
/// then the true values.
fn peaks_of_turns(seed: u64, threads: usize, most: usize) -> [[u64; 2]; 2] {
    let (mut random, mut held, mut expected) =
        (fastrand::Rng::with_seed(seed), vec![0; threads], [0; 2]);
    let seen = measure(|| {
        let (done, is_done) = mpsc::channel();
        let start = || {
            let ((orders, ordered), done) = (mpsc::channel(), done.clone());
            let serve = move || {
                let mut vec = Vec::<u8>::new();
                for capacity in ordered {
                    if capacity == 0 {
                        vec = Vec::new()
                    } else {
                        vec.reserve_exact(capacity)
                    }
                    done.send(()).unwrap();
                }
            };
            (orders, thread::spawn(serve))
        };
        let end = |(orders, worker): (mpsc::Sender<usize>, JoinHandle<()>)| {
            drop(orders);
            worker.join().unwrap();
        };
        let mut workers: std::vec::Vec<_> = (0..threads).map(|_| start()).collect();
        for _ in 0..if cfg!(miri) { 5 } else { 60 } {
            let (thread, capacity) = (random.usize(..threads), random.usize(..=most));
            let capacity = if capacity > held[thread] { capacity } else { 0 };
            let old = std::mem::replace(&mut held[thread], capacity);
            let live = held.iter().sum::<usize>() as u64;
            expected = [expected[0].max(live), expected[1].max(live + old as u64)];
            if capacity == 0 && random.bool() {
                end(std::mem::replace(&mut workers[thread], start()));
            } else {
                workers[thread].0.send(capacity).unwrap();
                is_done.recv().unwrap();
            }
        }
        workers.into_iter().for_each(end);
    });
    [[seen.peak_bytes, seen.go_peak_bytes], expected]
}

#[test]
fn peaks_across_threads_are_exact_or_low_by_a_thousandth_for_each() {
    for seed in 0..if cfg!(miri) { 1 } else { 60 } {
        // A thousandth of a few hundred bytes rounds down to 0, so these peaks must be exact.
        let [seen, expected] = peaks_of_turns(seed, 4, 250);
        assert_eq!(seen, expected, "{seed}");
        for threads in [2, 10] {
            let [seen, expected] = peaks_of_turns(seed, threads, 100_000);
            let allowed = expected.map(|peak| peak - peak * threads as u64 / 1000..=peak);
            let is_close = allowed.iter().zip(seen).all(|(allowed, seen)| allowed.contains(&seen));
            assert!(is_close, "{seed}, {threads}: {seen:?} against {expected:?}");
        }
    }
}

#[test]
fn the_room_that_an_ended_thread_leaves_reaches_no_further_than_the_peak() {
    let seen = measure(|| {
        let mut own = Vec::<u8>::with_capacity(100);
        thread::spawn(|| drop(Vec::<u8>::with_capacity(1000))).join().unwrap();
        [200, 1101].into_iter().for_each(|capacity| own.reserve_exact(capacity));
    });
    assert_eq!((seen.peak_bytes, seen.go_peak_bytes), (1101, 1301));
}

#[test]
fn a_reset_keeps_what_ended_threads_have_left_alive() {
    measure(|| {
        let left = thread::spawn(|| govec::vec![0u8; 77]).join().unwrap();
        let before = stats::snapshot().live_bytes;
        stats::reset();
        assert_eq!(stats::snapshot().live_bytes, before);
        drop(left);
    });
}

#[test]
fn a_vector_counts_while_its_thread_is_ending() {
    struct Late;
    impl Drop for Late {
        fn drop(&mut self) {
            govec::vec![0u8; 16].push(0);
        }
    }
    thread_local!(static BEFORE: Late = const { Late });
    thread_local!(static AFTER: Late = const { Late });
    let work = || (BEFORE.with(|_| ()), drop(govec::vec![0u8]), AFTER.with(|_| ()));
    let seen = measure(|| drop(thread::spawn(work).join()));
    assert_eq!(
        [seen.growths, seen.live_bytes, seen.peak_bytes, seen.go_peak_bytes],
        [5, 0, 32, 48]
    );
}

#[test]
#[cfg(not(miri))]
fn one_thread_raises_the_peak_exactly_while_at_most_eight_have_vectors() {
    // Other tests' threads would count among the eight.
    let name = "threads::one_thread_raises_the_peak_exactly_while_at_most_eight_have_vectors";
    if !govec_testkit::process::is_alone(name) {
        return;
    }
    let make_one = || drop(govec::vec![0u8]);
    (0..20).for_each(|_| thread::spawn(make_one).join().unwrap());
    for others in [0, 3, 7] {
        let barrier = Barrier::new(others + 1);
        let seen = thread::scope(|scope| {
            let hold = || scope.spawn(|| (make_one(), barrier.wait(), barrier.wait()));
            let threads: std::vec::Vec<_> = (0..others).map(|_| hold()).collect();
            barrier.wait();
            let rise = |more: usize| drop(Vec::<u8>::with_capacity(1_000_000 + more));
            let seen = measure(|| (0..3).for_each(rise));
            barrier.wait();
            // The end of a scope does not wait for a thread's thread-local destructors, which
            // retire its counters. `join` does.
            threads.into_iter().for_each(|thread| _ = thread.join().unwrap());
            seen
        });
        assert_eq!(seen.peak_bytes, 1_000_002, "{others}");
    }
}
