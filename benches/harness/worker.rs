//! A process that runs one cell's job whenever the benchmark asks.

use std::io::{self, Read, Write};
use std::process::{self, Child, Stdio};
use std::time::{Duration, Instant};

pub struct Worker {
    child: Child,
    /// From the last sample.
    nanos_per_run: f64,
}

impl Worker {
    pub fn start(cell: &str) -> Self {
        let child = govec_testkit::process::child(cell)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn();
        Self { child: child.expect("the benchmark can start itself"), nanos_per_run: f64::INFINITY }
    }

    /// Also finds out how many runs fill a sample.
    pub fn warm_up(&mut self, time: Duration) {
        for _ in 0..3 {
            self.nanos_per_run(time);
        }
    }

    /// Runs the job for about `time`, and at least once.
    pub fn nanos_per_run(&mut self, time: Duration) -> f64 {
        let (runs, mut nanos) =
            (((time.as_nanos() as f64 / self.nanos_per_run) as u64).max(1), [0; 8]);
        let Child { stdin: Some(requests), stdout: Some(answers), .. } = &mut self.child else {
            unreachable!()
        };
        requests
            .write_all(&runs.to_ne_bytes())
            .and_then(|()| answers.read_exact(&mut nanos))
            .expect("the job succeeds");
        self.nanos_per_run = u64::from_ne_bytes(nanos).max(1) as f64 / runs as f64;
        self.nanos_per_run
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.child.wait();
    }
}

/// The other side.
pub fn serve(mut job: impl FnMut()) -> ! {
    let (mut requests, mut answers, mut runs) = (io::stdin(), io::stdout(), [0; 8]);
    while requests.read_exact(&mut runs).is_ok() {
        let start = Instant::now();
        (0..u64::from_ne_bytes(runs)).for_each(|_| job());
        let nanos = start.elapsed().as_nanos() as u64;
        answers
            .write_all(&nanos.to_ne_bytes())
            .and_then(|()| answers.flush())
            .expect("the benchmark listens");
    }
    process::exit(0)
}
