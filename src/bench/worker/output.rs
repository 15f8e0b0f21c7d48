//! Keeps the end of what a worker prints, to show if it fails.

use alloc::collections::VecDeque;
use alloc::string::String;
use alloc::sync::Arc;
use std::io::{ErrorKind, PipeReader, Read};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

/// Enough for a panic with its backtrace.
const MAX_BYTES: usize = 32 << 10;
/// How long to wait for the end of the pipe. It never comes if the worker's own child lives on.
const END_LIMIT: Duration = Duration::from_millis(500);

pub(super) struct LastOutput {
    tail: Arc<Mutex<VecDeque<u8>>>,
    /// Disconnects at the end of the pipe.
    ended: mpsc::Receiver<()>,
}

impl LastOutput {
    /// Reads on a thread of its own, so that a worker never waits for room in the pipe.
    pub(super) fn of(mut pipe: PipeReader) -> Self {
        let (tail, (reading, ended)) = (Arc::<Mutex<VecDeque<u8>>>::default(), mpsc::channel());
        let output = Self { tail: Arc::clone(&tail), ended };
        thread::spawn(move || {
            let (_until_the_end, mut chunk) = (reading, [0; 8192]);
            loop {
                let len = match pipe.read(&mut chunk) {
                    Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                    Err(_) | Ok(0) => return,
                    Ok(len) => len,
                };
                let mut tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
                tail.extend(&chunk[..len]);
                let excess = tail.len().saturating_sub(MAX_BYTES);
                tail.drain(..excess);
            }
        });
        output
    }

    /// The last output of a worker that has ended.
    pub(super) fn text(&self) -> String {
        let _ = self.ended.recv_timeout(END_LIMIT);
        let mut tail = self.tail.lock().unwrap_or_else(PoisonError::into_inner);
        String::from_utf8_lossy(tail.make_contiguous()).into()
    }
}
