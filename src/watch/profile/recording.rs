//! Everything that was recorded of one run.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::caveat::Caveat;
use super::symbols::Code;
use crate::watch::recorder::Sums;
use crate::watch::recorder::sums::Counters;

/// The totals that were recorded of one run of a program.
#[expect(missing_debug_implementations, reason = "only the command uses it")]
pub struct Recording {
    /// The totals of all vectors.
    pub counters: Counters,
    /// How many allocations and reallocations the program reported, for blocks of every kind.
    pub heap_calls: u64,
    /// The most bytes that the reported blocks held at one time.
    pub heap_peak_bytes: u64,
    /// Whether some events never reached the recorder.
    pub has_lost_events: bool,
    /// Whether the run ended while a vector was asking its policy or its allocator.
    pub has_ended_in_a_growth: bool,
    /// Sentences for the report that say what could not be recorded.
    pub notes: Vec<String>,
    pub(super) sums: Box<Sums>,
    pub(super) code: Code,
}

impl Recording {
    pub(crate) fn new(sums: &Sums, code: Code, has_lost_events: bool) -> Self {
        let Sums { account, callers, totals } = sums;
        let is_coarse = totals.is_coarse || callers.is_coarse() || account.stacks.is_coarse();
        let caveats = [
            has_lost_events.then_some(Caveat::LostEvents),
            is_coarse.then_some(Caveat::RecorderLimit),
            totals.has_merged_lengths().then_some(Caveat::MergedLengths),
        ];
        Self {
            counters: totals.counters,
            heap_calls: account.work.iter().map(|work| work.calls).sum(),
            heap_peak_bytes: account.heap.peak,
            has_lost_events,
            has_ended_in_a_growth: false,
            notes: caveats.iter().flatten().map(ToString::to_string).collect(),
            sums: Box::new(sums.clone()),
            code,
        }
    }

    /// Returns how many bytes insertions and removals have moved inside vectors.
    pub fn shifted_bytes(&self) -> u64 {
        self.sums.account.work.iter().map(|work| work.shifted).sum()
    }
}
