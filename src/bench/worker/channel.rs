//! The socket between a worker and its parent, and what is sent over it.
//!
//! The worker opens it by its address, so it is none of the descriptors that the user's code reads,
//! writes or hands to a child. A message is a fixed number of integers, so that it needs no
//! allocation: what `realloc` costs the job depends on the other blocks on the heap.

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::process;
use std::time::Duration;

use super::system;
use crate::bench::record::{CountedRun, Counts};

/// How long whoever connects may take to say who it is.
const GREETING_LIMIT: Duration = Duration::from_secs(5);

/// What a worker sends when it has made its workload.
pub(super) const READY: [u64; 1] = [0];
/// The parent asks for `[runs, batch]`: so many runs of the job, whose set-up prepares `batch` inputs at
/// a time. A batch is at least 1, so this can tell the worker to end.
pub(super) const END: [u64; 2] = [0, 0];

#[derive(Debug)]
pub(super) struct Channel(system::Stream);

impl Channel {
    /// The channel to the process `id`, if it has connected. Anybody else is turned away.
    pub(super) fn accept(listener: &system::Listener, id: u32) -> Option<Self> {
        let mut channel = Self(listener.accept().ok()?.0);
        // On some systems a socket inherits its listener's mode.
        channel.0.set_nonblocking(false).ok()?;
        channel.0.set_read_timeout(Some(GREETING_LIMIT)).ok()?;
        let greeting = channel.receive().ok()?;
        channel.0.set_read_timeout(None).ok()?;
        (greeting == [u64::from(id)]).then_some(channel)
    }

    pub(super) fn to_parent(address: &str) -> io::Result<Self> {
        let mut channel = Self(system::connect_to_parent(address)?);
        channel.send([process::id().into()])?;
        Ok(channel)
    }

    pub(super) fn send<const N: usize>(&mut self, numbers: [u64; N]) -> io::Result<()> {
        self.0.write_all(numbers.map(u64::to_ne_bytes).as_flattened())
    }

    pub(super) fn receive<const N: usize>(&mut self) -> io::Result<[u64; N]> {
        let mut bytes = [[0; 8]; N];
        self.0.read_exact(bytes.as_flattened_mut())?;
        Ok(bytes.map(u64::from_ne_bytes))
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        // Closing is not enough, since a forked process or another thread may hold a copy.
        let _ = self.0.shutdown(Shutdown::Write);
    }
}

const NO_GROWTH: u64 = u64::MAX;

pub(super) fn encode_counts((counts, longest_growth): CountedRun) -> [u64; 7] {
    [
        counts.growths as u64,
        counts.calls as u64,
        counts.copied_bytes as u64,
        counts.peak_bytes as u64,
        counts.unused_bytes as u64,
        counts.collects_from_vector.into(),
        longest_growth.map_or(NO_GROWTH, |time| time.as_nanos() as u64),
    ]
}

pub(super) fn decode_counts(numbers: [u64; 7]) -> CountedRun {
    let [growths, calls, copied_bytes, peak_bytes, unused_bytes, collects, nanos] = numbers;
    let counts = Counts {
        growths: growths as usize,
        calls: calls as usize,
        copied_bytes: copied_bytes as usize,
        peak_bytes: peak_bytes as usize,
        unused_bytes: unused_bytes as usize,
        collects_from_vector: collects != 0,
    };
    (counts, (nanos != NO_GROWTH).then(|| Duration::from_nanos(nanos)))
}
