//! A process that runs one cell's job whenever the benchmark asks.

use std::io::{self, Read, Write};
use std::process::{self, Child, Stdio};
use std::time::{Duration, Instant};

pub struct Worker(Child);

impl Worker {
    pub fn start(cell: &str) -> Self {
        let child = govec_testkit::process::child(cell)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn();
        Self(child.expect("the benchmark can start itself"))
    }

    /// A new process has yet to fault its heap in, and glibc to settle its thresholds.
    pub fn warm_up(&mut self) {
        let mut runs = 1;
        while self.time(runs) < Duration::from_millis(if runs == 1 { 20 } else { 2 }) {
            runs *= 2;
        }
    }

    pub fn time(&mut self, runs: u64) -> Duration {
        let Child { stdin: Some(requests), stdout: Some(answers), .. } = &mut self.0 else {
            unreachable!()
        };
        let mut nanos = [0; 8];
        requests
            .write_all(&runs.to_ne_bytes())
            .and_then(|()| answers.read_exact(&mut nanos))
            .expect("the job succeeds");
        Duration::from_nanos(u64::from_ne_bytes(nanos).max(1))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.0.wait();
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
