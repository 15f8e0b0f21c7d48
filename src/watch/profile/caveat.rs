//! What a report says that it did not see.

use core::fmt;

use crate::display::{counted, size};

/// One of the library's notes in a report.
pub(super) enum Caveat {
    LostEvents,
    RecorderLimit,
    MergedLengths,
    LastCallUnfinished,
    ChildLeftOut,
    OnlyAChild,
    NoLineTables,
    UnknownLengths { vectors: u64, peak_bytes: u64 },
    OnlyGoVec,
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::LostEvents => f.write_str("This report is incomplete: some events were lost."),
            Self::RecorderLimit => f.write_str("This report is incomplete: the recorder reached a limit, and left out some callers. What it could not trace has no line."),
            Self::MergedLengths => f.write_str("The vectors had too many different lengths to keep apart, so close ones count as the greatest among them."),
            Self::LastCallUnfinished => f.write_str("A thread was allocating or freeing just as the program ended, so its last call may be missing."),
            Self::ChildLeftOut => f.write_str("A child process, or another copy of the program, was not counted."),
            Self::OnlyAChild => f.write_str("These are the figures of a child process, which was the first to allocate, until the program itself ended. No other process was counted."),
            Self::NoLineTables => f.write_str("No source line was found. The build needs line tables: debug = 1."),
            Self::UnknownLengths { vectors, peak_bytes } => write!(
                f,
                "The greatest length is unknown for {} of yours, with {} of the peak, so capacity that they never used is not seen. That happens to one that is alive at exit, has been raw parts or a GoVec, is filled through a pointer, or stays empty.",
                counted(vectors, "vector"),
                size(peak_bytes)
            ),
            Self::OnlyGoVec => f.write_str("Only GoVec is seen. `govec profile` sees the whole heap of the program that you ship."),
        }
    }
}
