//! Keeps the end of what a worker prints, to show if it fails.

use alloc::collections::VecDeque;
use alloc::string::String;
use alloc::sync::Arc;
use std::io::{self, PipeReader, Write};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

/// Enough for a panic with its backtrace.
const MAX_BYTES: usize = 32 << 10;
/// How long to wait for the end of the pipe. It never comes if the worker's own child lives on.
const END_LIMIT: Duration = Duration::from_millis(500);

pub(super) struct LastOutput {
    tail: Tail,
    /// Disconnects at the end of the pipe.
    ended: mpsc::Receiver<()>,
}

impl LastOutput {
    /// Reads on a thread of its own, so that a worker never waits for room in the pipe.
    pub(super) fn of(mut pipe: PipeReader) -> Self {
        let (tail, (reading, ended)) = (Tail::default(), mpsc::channel());
        let mut written = tail.clone();
        thread::spawn(move || {
            let _ = io::copy(&mut pipe, &mut written);
            drop(reading);
        });
        Self { tail, ended }
    }

    /// The last output of a worker that has ended.
    pub(super) fn text(&self) -> String {
        let _ = self.ended.recv_timeout(END_LIMIT);
        String::from_utf8_lossy(self.tail.bytes().make_contiguous()).into()
    }
}

/// The last [`MAX_BYTES`] that were written.
#[derive(Clone, Default)]
struct Tail(Arc<Mutex<VecDeque<u8>>>);

impl Tail {
    fn bytes(&self) -> MutexGuard<'_, VecDeque<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Write for Tail {
    fn write(&mut self, new: &[u8]) -> io::Result<usize> {
        let mut bytes = self.bytes();
        bytes.extend(new);
        let excess = bytes.len().saturating_sub(MAX_BYTES);
        bytes.drain(..excess);
        Ok(new.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
