//! A worker's own side: it finds its task, answers its parent, and ends.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use std::time::Duration;
use std::{env, panic};

use super::channel::{self, Channel, END, READY};
use crate::bench::record::CountedRun;

pub(super) const TASK_VARIABLE: &str = "GOVEC_BENCH_TASK";
pub(super) const ADDRESS_VARIABLE: &str = "GOVEC_BENCH_ADDRESS";
/// A script can start a worker itself, to count its instructions. This stands for its one request.
const RUNS_VARIABLE: &str = "GOVEC_BENCH_RUNS";

/// What this process was started for, if it is a worker.
pub(in crate::bench) fn own() -> Option<String> {
    env::var(TASK_VARIABLE).ok()
}

/// The task of timing the benchmark with this ID.
pub(in crate::bench) fn timing(id: &str) -> String {
    format!("time {id}")
}

/// The task of counting what the benchmark with this ID does.
pub(in crate::bench) fn counting(id: &str) -> String {
    format!("count {id}")
}

/// Leaves the user's `main` by unwinding, which drops its guards and skips the code after the
/// comparison. Where a panic aborts this returns instead, and `main` runs to its end.
pub(in crate::bench) fn leave_main() {
    if cfg!(panic = "unwind") {
        panic::resume_unwind(Box::new("the benchmark's worker has done its task"));
    }
}

/// Whoever started this worker.
#[derive(Debug)]
pub(in crate::bench) struct Parent(Option<Channel>);

impl Parent {
    pub(in crate::bench) fn connect() -> Self {
        let connect = |address: String| Channel::to_parent(&address).expect("the parent listens");
        Self(env::var(ADDRESS_VARIABLE).ok().map(connect))
    }

    /// Answers each request with `time(runs, batch)`, until there are no more.
    pub(in crate::bench) fn serve_times(self, time: &mut dyn FnMut(u64, u64) -> Duration) {
        self.serve(|[runs, batch]| [time(runs, batch).as_nanos() as u64]);
    }

    /// Answers each request with the counts and the longest growth of one run, until there are no more.
    pub(in crate::bench) fn serve_counts(self, count: impl Fn() -> CountedRun) {
        self.serve(|_| channel::encode_counts(count()));
    }

    fn serve<const N: usize>(self, mut answer: impl FnMut([u64; 2]) -> [u64; N]) {
        let Some(mut channel) = self.0 else {
            let runs = env::var(RUNS_VARIABLE).ok().and_then(|runs| runs.parse().ok());
            answer([runs.expect("a worker has a parent or a number"), 1]);
            return;
        };
        let mut sent = channel.send(READY);
        while sent.is_ok()
            && let Some(request) = channel.receive().ok().filter(|&request| request != END)
        {
            sent = channel.send(answer(request));
        }
    }
}
