//! Receives a child's output through a pipe, so that none of it has to be stored.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::process::Stdio;
use std::sync::{Arc, OnceLock, mpsc};
use std::thread;
use std::time::Duration;

use bstr::ByteSlice;

/// The most that Linux grants a user by default.
#[cfg(target_os = "linux")]
const PIPE_BYTES: usize = 1 << 20;
/// A write to a pipe on which a reader waits has to wake that reader, at the writer's cost. So after
/// a read of fewer bytes than this, the reader stays away for [`PAUSE`].
const FEW_BYTES: usize = 16 << 10;
const PAUSE: Duration = Duration::from_micros(500);

/// Random bytes that follow the child's last output. The end of the pipe cannot tell that, since
/// the child may have started a server that keeps the pipe open.
type EndMark = [u8; 8];

/// Folds an output into what is kept of it.
pub trait Sink: Send + 'static {
    /// Takes the next bytes. Where the output is cut into calls is a matter of chance.
    fn add(&mut self, bytes: &[u8]);
}

/// A pipe, and a thread that folds what arrives there into an `S`.
pub struct Capture<S> {
    writer: PipeWriter,
    end_mark: Arc<OnceLock<EndMark>>,
    summary: mpsc::Receiver<io::Result<(S, u64)>>,
}

impl<S: Sink> Capture<S> {
    /// With `is_shown`, the output is also passed on to standard error.
    pub fn start(mut summary: S, is_shown: bool) -> io::Result<Self> {
        let (mut reader, writer) = io::pipe()?;
        // If this is refused, the child only has to wait for us more often.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(&writer, PIPE_BYTES);
        let (end_mark, (sender, receiver)) = (Arc::new(OnceLock::new()), mpsc::channel());
        let mark = Arc::clone(&end_mark);
        thread::spawn(move || {
            let mut len = 0;
            let read = read_to_mark(&mut reader, &mark, |bytes| {
                len += bytes.len() as u64;
                summary.add(bytes);
                if is_shown {
                    let _ = io::stderr().write_all(bytes);
                }
            });
            let _ = sender.send(read.map(|()| (summary, len)));
            // A server that the child has left behind would die of writing to a closed pipe.
            let _ = io::copy(&mut reader, &mut io::sink());
        });
        Ok(Self { writer, end_mark, summary: receiver })
    }

    /// The end of the pipe that the child writes to.
    pub fn stdio(&self) -> io::Result<Stdio> {
        Ok(self.writer.try_clone()?.into())
    }

    /// The summary of all that has been written so far, and its length. Call it when the child has
    /// ended.
    pub fn finish(mut self) -> io::Result<(S, u64)> {
        let mark = self.end_mark.get_or_init(|| RandomState::new().hash_one(()).to_ne_bytes());
        // A write this short is never split. The child may have made the pipe non-blocking.
        while let Err(error) = self.writer.write_all(mark) {
            if error.kind() != io::ErrorKind::WouldBlock {
                return Err(error);
            }
            thread::sleep(PAUSE);
        }
        self.summary.recv().expect("the thread does not panic")
    }
}

fn read_to_mark(
    pipe: &mut PipeReader,
    end_mark: &OnceLock<EndMark>,
    mut take: impl FnMut(&[u8]),
) -> io::Result<()> {
    let (mut buffer, mut last) = (vec![0; 64 << 10], Vec::new());
    loop {
        let bytes = match pipe.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            len => &buffer[..len?],
        };
        if let Some(mark) = end_mark.get() {
            last.extend(bytes);
            if let Some(end) = last.find(mark) {
                take(&last[..end]);
                return Ok(());
            }
        } else {
            take(bytes);
            if bytes.len() < FEW_BYTES {
                thread::sleep(PAUSE);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Sink for Vec<u8> {
        fn add(&mut self, bytes: &[u8]) {
            self.extend(bytes);
        }
    }

    #[test]
    fn a_writer_that_stays_neither_delays_the_end_nor_finds_the_pipe_closed() {
        let bytes = Vec::from_iter((0..3_000_000u32).map(|n| (n % 251) as u8));
        let capture = Capture::start(Vec::new(), false).unwrap();
        let mut server = capture.writer.try_clone().unwrap();
        server.write_all(&bytes).unwrap();
        assert!(capture.finish().unwrap() == (bytes.clone(), 3_000_000));
        server.write_all(&bytes).unwrap();
    }
}
