//! All that was recorded of one run, in the form that the report reads.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use std::path::PathBuf;

use crate::events::Event;
use crate::policy::Cause;
use crate::recorder::Sums;
use crate::recorder::sums::{AtPeak, Counters, Fate, Growths, Lives};

/// One call stack that grows vectors of one element type.
pub(super) struct Caller {
    /// Return addresses, innermost first.
    pub(super) stack: Vec<u64>,
    /// Empty if only the stack can tell.
    pub(super) element_type: String,
    pub(super) element_size: u64,
    pub(super) cause: Cause,
    pub(super) growths: Growths,
}

pub(super) struct Group {
    /// Those that grew the vectors, the first first.
    pub(super) callers: Vec<usize>,
    pub(super) fate: Fate,
    pub(super) lives: Lives,
    pub(super) at_peak: AtPeak,
}

/// What leads from a return address to its source lines.
#[derive(Default)]
pub(crate) struct Code {
    /// Each loaded file, by the amount by which its addresses are shifted.
    pub(super) modules: BTreeMap<u64, PathBuf>,
    /// The lines of addresses that the process has looked up itself.
    pub(super) lines: BTreeMap<u64, Vec<(PathBuf, u32)>>,
}

impl Code {
    #[inline]
    pub(crate) fn learn(&mut self, event: Event<'_>) {
        let to_path = |bytes| PathBuf::from(&*String::from_utf8_lossy(bytes));
        match event {
            Event::Module { bias, path } => drop(self.modules.insert(bias, to_path(path))),
            Event::Line { address, line, file } => {
                let (lines, new) =
                    (self.lines.entry(address).or_default(), (to_path(file), line as u32));
                // Each thread looks an address up for itself.
                if !lines.contains(&new) {
                    lines.push(new);
                }
            }
            _ => {}
        }
    }
}

/// The sums of one run.
#[expect(missing_debug_implementations, reason = "only the command uses it")]
pub struct Recording {
    /// The vectors' totals.
    pub counters: Counters,
    /// The allocations and reallocations of every block that was told of.
    pub heap_calls: u64,
    /// The most bytes that those had together.
    pub heap_peak_bytes: u64,
    /// Whether the run ended while a vector was asking its policy or its allocator.
    pub has_ended_in_a_growth: bool,
    /// What was not recorded, in sentences.
    pub notes: Vec<String>,
    pub(super) is_coarse: bool,
    pub(super) callers: Vec<Caller>,
    pub(super) groups: Vec<Group>,
    /// Live capacity and live length.
    pub(super) levels: Vec<[u64; 2]>,
    pub(super) code: Code,
}

impl Recording {
    pub(crate) fn new(Sums { callers, totals }: &Sums, code: Code, has_lost_events: bool) -> Self {
        let each_caller = callers.list.iter().map(|caller| Caller {
            stack: callers.stacks.frames(caller.stack).into(),
            element_type: String::from_utf8_lossy(&caller.element_type).into(),
            element_size: caller.element_size.max(1),
            cause: caller.cause,
            growths: caller.growths,
        });
        let each_group = totals.groups.iter().map(|group| {
            let mut callers = Vec::from_iter(callers.along(group.path));
            callers.reverse();
            let at_peak = group.at_peak(totals.peak_tick);
            Group { callers, fate: group.fate, lives: group.lives, at_peak }
        });
        let levels = totals.timeline.levels(totals.tick);
        let lost = "This report is incomplete: some events were lost.";
        Self {
            counters: totals.counters,
            heap_calls: totals.heap_calls,
            heap_peak_bytes: totals.heap_peak_bytes,
            has_ended_in_a_growth: false,
            notes: Vec::from_iter(has_lost_events.then(|| lost.into())),
            is_coarse: totals.is_coarse || callers.is_coarse(),
            callers: each_caller.collect(),
            groups: each_group.collect(),
            levels: levels.map(|level| level.map(|bytes| bytes.max(0) as u64)).collect(),
            code,
        }
    }
}
