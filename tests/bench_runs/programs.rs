//! Benchmarks as users write them. Each is the `main` of this binary when it has that role.

use std::cell::Cell;
use std::hint::black_box;
use std::io::{self, Write};
use std::process::{self, Child, Command};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, thread};

use criterion::Criterion;
use govec::bench::{Comparison, Family, PreparedWorkload, Std, Timer, Vector, Workload};
use govec::policy::Java;

pub const ODD_NAME: &str = "a/b <i>&|\u{1}";

pub fn run(role: &str) {
    if role == "server" {
        return thread::sleep(Duration::from_secs(100));
    }
    let criterion = &mut Criterion::default().configure_from_args();
    match role {
        "plain" => drop(Comparison::new("w", Pushes(100)).run(criterion)),
        "logs" => logs(criterion),
        "reads" => reads(criterion),
        "guards" => guards(criterion),
        "fails" => fails(criterion),
        "never ends" => never_ends(criterion),
        "long job" => job(criterion, |timer| timer.iter(note_process_and_sleep)),
        "idle job" => job(criterion, drop),
        "slow job" => job(criterion, |timer| timer.iter(|| sleep(700))),
        "slow start" => slow_start(criterion),
        "slow set-up" => slow_set_up(criterion),
        "prepared" => prepared(criterion),
        "sweep" => sweep(criterion),
        _ => panic!("there is no role {role}"),
    }
    criterion.final_summary();
}

struct Pushes(usize);

impl Workload for Pushes {
    fn run<F: Family>(&self) {
        let mut numbers = F::Vec::<usize>::new();
        (0..self.0).for_each(|number| numbers.push(number));
        black_box(&numbers[..]);
    }
}

/// Runs a comparison as if the feature `stats` were off, so that the tests pass with any features.
fn compare(criterion: &mut Criterion, workload: impl Workload) {
    Comparison::new("w", workload).with_cost_of_counters().run(criterion);
}

fn job(criterion: &mut Criterion, job: impl FnOnce(Timer)) {
    let comparison = Comparison::of_jobs("w", || ()).job("job", |(), timer| job(timer));
    comparison.with_cost_of_counters().run(criterion);
}

fn sleep(millis: u64) {
    thread::sleep(Duration::from_millis(millis));
}

fn is_worker() -> bool {
    env::var_os("GOVEC_BENCH_TASK").is_some()
}

/// Leaves a file in the current folder, which is the test's own.
fn note(name: &str, text: impl ToString) {
    fs::write("unfinished", text.to_string()).unwrap();
    fs::rename("unfinished", name).unwrap();
}

fn note_process_and_sleep() {
    note("process", process::id());
    sleep(100_000);
}

fn logs(criterion: &mut Criterion) {
    if is_worker() {
        thread::spawn(|| {
            loop {
                print!("progress");
                eprint!("progress");
                thread::sleep(Duration::from_micros(20));
            }
        });
    }
    compare(criterion, Pushes(100));
}

fn reads(criterion: &mut Criterion) {
    let input = io::read_to_string(io::stdin()).unwrap();
    compare(criterion, Pushes(input.len()));
}

/// A child that inherits our output, and runs until it is killed.
struct Server(Child);

impl Server {
    fn start() -> Self {
        let mut command: Command = govec_testkit::process::child("server");
        Self(command.spawn().unwrap())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

fn guards(criterion: &mut Criterion) {
    let (_folder, _server) = (tempfile::tempdir_in(".").unwrap(), Server::start());
    compare(criterion, Pushes(100));
    note(&format!("after {}", if is_worker() { "a worker" } else { "the parent" }), "");
}

/// Prints 4 MB and panics, and leaves a child that has its output open.
fn fails(criterion: &mut Criterion) {
    job(criterion, |timer| {
        let server = Server::start();
        note("process", server.0.id());
        std::mem::forget(server);
        timer.iter(|| {
            io::stdout().write_all(&b"noise\n".repeat(700_000)).unwrap();
            panic!("too large");
        });
    });
}

/// The scope waits for a thread that is stopped only by the code after the comparison.
fn never_ends(criterion: &mut Criterion) {
    let (stop, stopped) = mpsc::channel();
    thread::scope(|scope| {
        scope.spawn(move || stopped.recv());
        job(criterion, |timer| timer.iter(|| ()));
        stop.send(()).unwrap();
    });
}

fn slow_start(criterion: &mut Criterion) {
    let make = || {
        sleep(150);
        Pushes(100)
    };
    Comparison::lazy("w", make).with_cost_of_counters().time(criterion);
}

/// A set-up that takes a million times as long as the job.
fn slow_set_up(criterion: &mut Criterion) {
    struct Input<'a>(&'a Cell<u32>);

    impl Drop for Input<'_> {
        fn drop(&mut self) {
            self.0.set(self.0.get() - 1);
        }
    }

    let alive = Cell::new(0);
    let set_up = || {
        sleep(1);
        alive.set(alive.get() + 1);
        assert!(alive.get() <= 4, "too many inputs are alive");
        Input(&alive)
    };
    job(criterion, |timer| timer.iter_batched(set_up, |input| input));
}

struct PushOntoFull(usize);

impl PreparedWorkload for PushOntoFull {
    type Input<F: Family> = F::Vec<u64>;

    fn prepare<F: Family>(&self) -> Self::Input<F> {
        (0..self.0 as u64).collect()
    }

    fn run_on<F: Family>(&self, numbers: &mut Self::Input<F>) {
        assert_eq!(numbers.len(), self.0, "an input was used twice");
        numbers.push(1);
    }
}

fn prepared(criterion: &mut Criterion) {
    compare(criterion, PushOntoFull(1024));
}

fn sweep(criterion: &mut Criterion) {
    Comparison::sweep(ODD_NAME, [100, 0, 100], |size: usize| Pushes(size))
        .policy::<Java>()
        .job("<b>|\n", |pushes, timer| timer.iter(|| pushes.run::<Std>()))
        .with_cost_of_counters()
        .run(criterion);
}
