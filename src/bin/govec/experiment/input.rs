//! The command's standard input, replayed to every run.

use std::io::{self, IsTerminal, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

/// It reads only as far as a run does, so an input that never ends holds nothing up.
pub struct Input {
    seen: Vec<Vec<u8>>,
    more: Receiver<Vec<u8>>,
}

impl Input {
    /// A terminal counts as empty: nobody could type the same for every run.
    pub fn new() -> Self {
        let (sender, more) = mpsc::sync_channel(0);
        if !io::stdin().is_terminal() {
            thread::spawn(move || {
                let mut buffer = vec![0; 1 << 16];
                while let Ok(len @ 1..) = io::stdin().read(&mut buffer) {
                    if sender.send(buffer[..len].to_vec()).is_err() {
                        break;
                    }
                }
            });
        }
        Self { seen: Vec::new(), more }
    }

    /// Writes the input from its start, until it ends or the program does.
    pub fn feed(&mut self, mut program: impl Write, has_ended: impl Fn() -> bool) {
        let mut next = 0;
        while !has_ended() {
            match self.seen.get(next) {
                Some(chunk) if program.write_all(chunk).is_ok() => next += 1,
                Some(_) => return,
                None => match self.more.recv_timeout(Duration::from_millis(20)) {
                    Ok(chunk) => self.seen.push(chunk),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return,
                },
            }
        }
    }
}
