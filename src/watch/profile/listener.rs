//! The command's end of the ring buffer through which a profiled program sends its events. The
//! events are added up while the program runs.

use alloc::boxed::Box;
use alloc::string::ToString;
use core::sync::atomic::Ordering::Relaxed;
use core::time::Duration;
use std::path::Path;
use std::{io, thread};

use super::caveat::Caveat;
use super::recording::Recording;
use super::symbols::Code;
use crate::watch::events::Event;
use crate::watch::events::ring::{Message, Reader, Ring};
use crate::watch::events::shared_ring::SharedRing;
use crate::watch::recorder::Recorder;

/// The shortest and the longest time that the reader sleeps when the ring is empty. The pause
/// doubles for as long as the ring stays empty.
const PAUSES: [Duration; 2] = [Duration::from_micros(100), Duration::from_millis(4)];

/// Receives the events of one run of a program, through a ring buffer in a shared file.
#[expect(missing_debug_implementations, reason = "only the command uses it")]
pub struct Listener {
    ring: SharedRing,
    starts_paused: bool,
}

impl Listener {
    /// The offset in the ring's file of a byte that is 1 while new blocks are not to be reported.
    pub const PAUSE_OFFSET: usize = core::mem::offset_of!(Ring, status.is_paused);

    /// Creates the ring's file at `path`. The program must be started with that path in
    /// [`GOVEC_VARIABLE`](super::GOVEC_VARIABLE) or [`STD_VARIABLE`](super::STD_VARIABLE). With
    /// `wants_stacks` the program also sends call stacks, which needs a build with frame pointers.
    ///
    /// # Errors
    /// If the file cannot be written or mapped.
    pub fn create(path: &Path, wants_stacks: bool) -> io::Result<Self> {
        let ring = SharedRing::create(path)?;
        ring.status.wants_stacks.store(wants_stacks.into(), Relaxed);
        Ok(Self { ring, starts_paused: false })
    }

    /// Leaves out all blocks but those that the program makes or resizes while it has cleared the byte
    /// at [`Self::PAUSE_OFFSET`].
    #[must_use]
    pub fn paused(self) -> Self {
        self.ring.status.is_paused.store(1_u64.to_le(), Relaxed);
        Self { starts_paused: true, ..self }
    }

    /// Adds up the program's events until `has_ended` returns true. Returns `None` if the program
    /// sent no event.
    pub fn record(self, has_ended: &dyn Fn() -> bool) -> Option<Recording> {
        let (mut recorder, mut code) = (Box::new(Recorder::new()), Code::default());
        let mut is_damaged = false;
        // `identity` is there because only an argument may have an attribute.
        let mut receive = core::convert::identity(
            #[inline(always)]
            |message: Message<'_>| match Event::decode(message) {
                Some(event @ (Event::Module { .. } | Event::Line { .. })) => code.learn(event),
                Some(event) => recorder.fold(event),
                None => is_damaged = true,
            },
        );
        let (mut reader, mut pause) = (Reader::new(&self.ring), PAUSES[0]);
        while !has_ended() {
            if reader.read_some(&mut receive) {
                pause = PAUSES[0];
            } else {
                thread::sleep(pause);
                pause = PAUSES[1].min(2 * pause);
            }
        }
        let status = &self.ring.status;
        let has_writer_given_up = status.is_closed.swap(1, Relaxed) != 0;
        let is_cut_short = reader.finish(&mut receive);

        let mut recording =
            Recording::new(&recorder.sums(), code, is_damaged || has_writer_given_up);
        recording.has_ended_in_a_growth = recorder.is_resizing();
        if is_cut_short && !has_writer_given_up {
            recording.notes.push(Caveat::LastCallUnfinished.to_string());
        }
        // Each process that has the ring takes a ticket, and the program itself gets ticket 1.
        // `writer` is the ticket of the one process that sent events, or 0 if none did.
        let note = match [&status.writer, &status.tickets].map(|word| word.load(Relaxed)) {
            [0, tickets] if tickets != 0 && self.starts_paused => None,
            [0, _] => return None,
            [1, 1] => None,
            [1, _] => Some(Caveat::ChildLeftOut),
            _ => Some(Caveat::OnlyAChild),
        };
        recording.notes.extend(note.map(|note| note.to_string()));
        Some(recording)
    }
}
