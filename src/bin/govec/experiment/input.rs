//! Passes the command's standard input on to the program, so that every run reads the same input.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek, SeekFrom, Write};
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use govec::display::size;

use crate::terminal::note::Note;

/// How many bytes of a pipe are kept for later runs.
const MAX_KEPT: u64 = 1 << 30;
const CHUNK: usize = 1 << 16;

/// Where the program's standard input comes from.
pub enum Input {
    /// The program gets no input. This is used for a terminal, since the program's prompts would
    /// not be shown.
    Empty,
    /// The program reads the command's input directly, which works for only one run.
    Inherited,
    /// The input is a regular file, which each run reads from the offset `start`.
    File { file: File, start: u64 },
    /// The input cannot be rewound, so it is saved and replayed.
    Pipe(Replay),
}

/// Keeps what a pipe delivers in a temporary file, so that every run can read it from the start.
/// The pipe is read only as far as some run reads, so an endless input does not block the command.
pub struct Replay {
    kept: File,
    most_kept: u64,
    /// How many bytes have been read from the pipe, including any that were not kept.
    len: u64,
    /// The next chunks of the pipe, from the thread that reads it.
    more: Receiver<Vec<u8>>,
}

impl Input {
    /// The input for a program that is run only once.
    pub fn for_one_run() -> Self {
        if io::stdin().is_terminal() { Self::Empty } else { Self::Inherited }
    }

    /// The input for a program that is run several times.
    pub fn for_many_runs() -> Result<Self> {
        let mut file = own_input()?;
        Ok(if file.is_terminal() {
            Self::Empty
        } else if file.metadata()?.is_file() {
            Self::File { start: file.stream_position()?, file }
        } else {
            Self::Pipe(Replay::new(file, MAX_KEPT)?)
        })
    }

    /// How far the command's standard input has been read, by the command or by a program. `None`
    /// for a pipe.
    pub fn position() -> Option<u64> {
        let mut file = own_input().ok()?;
        if file.is_terminal() {
            return Some(0);
        }
        // On Unix, a pipe refuses to seek. Windows leaves the result undefined.
        (cfg!(unix) || file.metadata().ok()?.is_file()).then(|| file.stream_position().ok())?
    }

    /// The standard input for the next run. For a pipe, the caller must then call
    /// [`feed`](Self::feed).
    pub fn for_next_run(&mut self) -> Result<Stdio> {
        Ok(match self {
            Self::Empty => Stdio::null(),
            Self::Inherited => Stdio::inherit(),
            Self::File { file, start } => {
                file.seek(SeekFrom::Start(*start))?;
                file.try_clone()?.into()
            }
            Self::Pipe(_) => Stdio::piped(),
        })
    }

    /// Writes a pipe's input to the running program. For other kinds of input it does nothing.
    pub fn feed(&mut self, program: impl Write, has_ended: impl Fn() -> bool) -> Result<()> {
        match self {
            Self::Pipe(replay) => replay.feed(program, has_ended),
            _ => Ok(()),
        }
    }

    /// A warning if the runs so far have not all had the same input.
    pub fn note(&self) -> Option<Note> {
        let Self::Pipe(Replay { len, most_kept, .. }) = self else { return None };
        (len > most_kept).then_some(Note::InputDiffers { kept_bytes: *most_kept })
    }
}

/// The command's standard input. The file shares its position with every other handle of it.
fn own_input() -> io::Result<File> {
    #[cfg(unix)]
    let own = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned();
    #[cfg(windows)]
    let own = std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned();
    own.map(File::from)
}

impl Replay {
    fn new(mut source: impl Read + Send + 'static, most_kept: u64) -> Result<Self> {
        let (sender, more) = mpsc::sync_channel(0);
        thread::spawn(move || {
            let mut buffer = vec![0; CHUNK];
            while let Ok(len @ 1..) = source.read(&mut buffer)
                && sender.send(buffer[..len].to_vec()).is_ok()
            {}
        });
        Ok(Self { kept: tempfile::tempfile()?, most_kept, len: 0, more })
    }

    /// Writes the input to `program` from its start, until the input or the program ends.
    fn feed(&mut self, mut program: impl Write, has_ended: impl Fn() -> bool) -> Result<()> {
        self.kept.rewind()?;
        match io::copy(&mut self.kept, &mut program) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(()),
            copied => copied?,
        };
        while !has_ended() {
            match self.more.recv_timeout(Duration::from_millis(20)) {
                Ok(chunk) => {
                    let room = self.most_kept.saturating_sub(self.len).min(chunk.len() as u64);
                    self.kept
                        .write_all(&chunk[..room as usize])
                        .context("cannot keep standard input in a temporary file")?;
                    self.len += chunk.len() as u64;
                    if program.write_all(&chunk).is_err() {
                        break;
                    }
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    ensure!(
                        self.len <= self.most_kept,
                        "more than {} from a pipe cannot be given to every run: save the input, and use `< FILE`",
                        size(self.most_kept)
                    );
                    break;
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The input that a program receives if it reads at most `wanted` bytes.
    fn read(input: &mut Input, wanted: u64) -> Result<Vec<u8>> {
        let (reader, writer) = io::pipe()?;
        let program = thread::spawn(move || {
            let mut got = Vec::new();
            reader.take(wanted).read_to_end(&mut got).map(|_| got)
        });
        input.feed(writer, || false)?;
        Ok(program.join().unwrap()?)
    }

    #[test]
    fn each_run_gets_a_pipe_from_its_start_however_far_the_last_one_read() {
        let bytes = Vec::from_iter((0..1_000_000u32).map(|n| (n % 251) as u8));
        let source = io::Cursor::new(bytes.clone());
        let mut input = Input::Pipe(Replay::new(source, 1_000_000).unwrap());
        for wanted in [10, 500_000, 10, 1_000_000, 1_000_000] {
            assert!(read(&mut input, wanted).unwrap() == bytes[..wanted as usize], "{wanted}");
        }
        assert_eq!(input.note(), None);
    }

    #[test]
    fn past_the_limit_an_endless_pipe_gets_a_note_and_one_that_ends_a_refusal() {
        let mut endless = Input::Pipe(Replay::new(io::repeat(7), 1024).unwrap());
        assert_eq!([0; 2].map(|_| read(&mut endless, 300_000).unwrap().len()), [300_000; 2]);
        assert_eq!(endless.note(), Some(Note::InputDiffers { kept_bytes: 1024 }));
        let Input::Pipe(Replay { kept, .. }) = endless else { unreachable!() };
        assert_eq!(kept.metadata().unwrap().len(), 1024);

        let mut long = Input::Pipe(Replay::new(io::repeat(7).take(1025), 1024).unwrap());
        assert!(read(&mut long, u64::MAX).unwrap_err().to_string().contains("use `< FILE`"));
    }
}
