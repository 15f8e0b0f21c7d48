//! Everything that was recorded of one run, in the form from which the report is built.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use std::path::PathBuf;

use super::names;
use super::symbols::Symbol;
use crate::policy::Cause;
use crate::watch::events::Event;
use crate::watch::recorder::Sums;
use crate::watch::recorder::company::CallerSet;
use crate::watch::recorder::sums::{AtPeak, Counters, Fate, Growths, Lives, Work};
use crate::watch::recorder::timeline::Timeline;
use crate::watch::recorder::totals::owner_of;

/// One call stack, with its costs for blocks of every kind, and not only for vectors.
pub(super) struct Stack {
    /// Return addresses, innermost first.
    pub(super) frames: Vec<u64>,
    pub(super) work: Work,
    /// The bytes that the stack's blocks held at the heap's peak.
    pub(super) at_peak: u64,
}

/// One call stack that grows vectors of one element type.
pub(super) struct Caller {
    /// An index into the recording's `stacks`, and into the list of places, which has the same
    /// order.
    pub(super) stack: usize,
    /// The name of the element type. It is empty with the whole-program builder, where the name is
    /// read from the functions on the stack instead.
    pub(super) element_type: String,
    pub(super) element_size: u64,
    pub(super) cause: Cause,
    pub(super) growths: Growths,
    /// The bytes that the vectors which this caller made held at the peak of all vectors.
    pub(super) at_peak: u64,
    /// The most bytes that the vectors which this caller made ever held together.
    pub(super) most_held: u64,
    /// The callers that had a vector alive when this caller made one on the same thread.
    pub(super) company: CallerSet,
}

/// The sums of the vectors that were grown by the same callers, ended in the same way, and reached
/// the same length.
pub(super) struct Group {
    /// The callers that grew the vectors, as indices into the recording's `callers`. The first is
    /// the caller that made them.
    pub(super) callers: Vec<usize>,
    pub(super) fate: Fate,
    /// False if the vectors may have become longer than was seen.
    pub(super) is_len_known: bool,
    pub(super) lives: Lives,
    pub(super) at_peak: AtPeak,
}

/// What the program has said about its own code, which is needed to find the source lines of a
/// return address.
#[derive(Default)]
pub(crate) struct Code {
    /// The path of each executable and shared library, keyed by its load bias: the amount by which
    /// its addresses are shifted in memory.
    pub(super) modules: BTreeMap<u64, PathBuf>,
    /// The source lines of each address, on systems where the program looks them up itself.
    pub(super) lines: BTreeMap<u64, Vec<Symbol>>,
}

impl Code {
    /// Stores what a `Module` or `Line` event says, and ignores every other event.
    #[inline]
    pub(crate) fn learn(&mut self, event: Event<'_>) {
        let to_path = |bytes| PathBuf::from(&*String::from_utf8_lossy(bytes));
        match event {
            Event::Module { bias, path } => drop(self.modules.insert(bias, to_path(path))),
            Event::Line { address, line, names } => {
                let names = String::from_utf8_lossy(names);
                let (function, file) = names.split_once('\n').unwrap_or_default();
                let new = Symbol {
                    file: file.into(),
                    line: line as u32,
                    column: 0,
                    function: function.into(),
                };
                let lines = self.lines.entry(address).or_default();
                // Each thread looks an address up for itself, so the same line can arrive several
                // times.
                if !lines.contains(&new) {
                    lines.push(new);
                }
            }
            _ => {}
        }
    }
}

/// The totals that were recorded of one run of a program.
#[expect(missing_debug_implementations, reason = "only the command uses it")]
pub struct Recording {
    /// The totals of all vectors.
    pub counters: Counters,
    /// How many allocations and reallocations the program reported, for blocks of every kind.
    pub heap_calls: u64,
    /// The most bytes that the reported blocks held at one time.
    pub heap_peak_bytes: u64,
    /// How many threads allocated or freed.
    pub threads: u64,
    /// Whether some events never reached the recorder.
    pub has_lost_events: bool,
    /// Whether the run ended while a vector was asking its policy or its allocator.
    pub has_ended_in_a_growth: bool,
    /// Sentences for the report that say what could not be recorded.
    pub notes: Vec<String>,
    pub(super) stacks: Vec<Stack>,
    pub(super) callers: Vec<Caller>,
    pub(super) groups: Vec<Group>,
    /// The total capacity and the total length of the live vectors in bytes, at even steps of the
    /// run's events.
    pub(super) levels: Vec<[u64; 2]>,
    pub(super) timeline: Timeline,
    pub(super) code: Code,
}

impl Recording {
    pub(crate) fn new(sums: &Sums, code: Code, has_lost_events: bool) -> Self {
        let Sums { account, callers, totals } = sums;
        let each_stack = account.stacks.iter().zip(0..).map(|(frames, id)| Stack {
            frames: frames.into(),
            work: account.work_of(id),
            at_peak: account.heap.at_peak_of(id),
        });
        let stacks = Vec::from_iter(each_stack);
        let each_caller = callers.list.iter().zip(0..).map(|(caller, position)| Caller {
            stack: caller.stack as usize,
            element_type: String::from_utf8_lossy(&caller.element_type).into(),
            element_size: caller.element_size.max(1),
            cause: caller.cause.unpack(),
            growths: caller.growths,
            at_peak: totals.capacity.at_peak_of(owner_of(position)),
            most_held: totals.capacity.most_of(owner_of(position)),
            company: caller.company,
        });
        let each_group = totals.groups.iter().map(|group| {
            let mut callers = Vec::from_iter(callers.along(group.key.path));
            callers.reverse();
            Group {
                callers,
                fate: group.key.fate,
                is_len_known: group.key.is_len_known,
                lives: group.lives,
                at_peak: group.at_peak(totals.peak_tick),
            }
        });
        let levels = totals.timeline.levels(totals.tick);
        let notes = [
            (has_lost_events, "This report is incomplete: some events were lost."),
            (
                totals.is_coarse || callers.is_coarse() || account.stacks.is_coarse(),
                "This report is incomplete: the recorder reached a limit, and left out some callers. What it could not trace has no line.",
            ),
            (
                totals.has_merged_lengths(),
                "The vectors had too many different lengths to keep apart, so close ones count as the greatest among them.",
            ),
        ];
        Self {
            counters: totals.counters,
            heap_calls: stacks.iter().map(|stack| stack.work.calls).sum(),
            heap_peak_bytes: account.heap.peak,
            threads: account.threads(),
            has_lost_events,
            has_ended_in_a_growth: false,
            notes: notes.iter().filter(|note| note.0).map(|note| note.1.into()).collect(),
            stacks,
            callers: each_caller.collect(),
            groups: each_group.collect(),
            levels: levels.map(|level| level.map(|bytes| bytes.max(0) as u64)).collect(),
            timeline: totals.timeline.clone(),
            code,
        }
    }

    /// Returns how many bytes insertions and removals have moved inside vectors.
    pub fn shifted_bytes(&self) -> u64 {
        self.stacks.iter().map(|stack| stack.work.shifted).sum()
    }
}

impl Caller {
    /// Returns the name of the element type as the user would write it. `on_stack` is the name that
    /// was read from the call stack, and is used if the program sent none.
    pub(super) fn element_name(&self, on_stack: Option<&str>) -> String {
        match &*self.element_type {
            "" => on_stack.unwrap_or("unknown").into(),
            name => names::as_written(name),
        }
    }
}
