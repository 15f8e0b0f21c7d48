//! Follows each vector from growth to growth, and keeps totals for each call stack.
//!
//! A growth records only return addresses, and each address is looked up once. That happens when the
//! report is made, unless the program has very many growths or, as a recursive one can, very many
//! different stacks. Knowing the user's frames then lets each later walk stop at the first of them,
//! which keeps a growth quick and the number of stacks small.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::string::ToString;
use alloc::vec::Vec;
use core::{mem, ptr};
use std::collections::HashMap;
use std::ffi::OsStr;
use std::io;
use std::path::Path;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use super::frames::{Line, Stack, Symbols};
use super::lengths::{Group, Lengths};
use super::{Report, Site, VARIABLE, advice};
use crate::observer::{Element, Policy, Usage, exit};

/// How many stacks and sets of stacks may wait to be looked up.
const MOST_UNSETTLED: usize = 4096;
/// How many growths they may wait for.
const LONGEST_WAIT: u64 = 100_000;

/// An index into [`Recorder::callers`].
type CallerId = usize;

/// One call stack that grows vectors of one element type.
struct Caller {
    stack: Box<[usize]>,
    element: &'static Element,
    policy: Option<Policy>,
    growths: u64,
    copied: u64,
}

/// A row of the report: a line, and the name and size of an element type.
type Row = (Line, &'static str, usize);

/// A live vector's past, in elements.
#[derive(Default)]
struct History {
    /// Sorted, and each only once.
    callers: Vec<CallerId>,
    copied: u64,
    capacity: usize,
    never_used: usize,
}

#[derive(Default)]
struct Recorder {
    callers: Vec<Caller>,
    /// One stack can serve several element types, where the compiler has merged equal functions.
    by_stack: HashMap<Box<[usize]>, Vec<CallerId>>,
    /// By the address of the block.
    live: HashMap<usize, History>,
    /// Finished vectors. Two callers may turn out to be one line, where a vector must count once.
    unsettled: HashMap<Vec<CallerId>, Lengths>,
    /// The row of each caller that has been looked up, as an index into `rows`.
    row_of: Vec<usize>,
    rows: Vec<Lengths>,
    row_ids: BTreeMap<Row, usize>,
    symbols: Symbols,
    growths: u64,
}

static IS_ON: LazyLock<bool> = LazyLock::new(|| exit::destination(VARIABLE).is_some());

fn recorder() -> MutexGuard<'static, Recorder> {
    static RECORDER: LazyLock<Mutex<Recorder>> = LazyLock::new(Mutex::default);
    RECORDER.lock().unwrap_or_else(PoisonError::into_inner)
}

fn take_history(address: usize) -> Option<History> {
    recorder().live.remove(&address)
}

/// A vector's history while its block is being resized. If that fails, dropping it puts it back.
pub(crate) struct Detached {
    address: usize,
    history: Option<History>,
}

impl Detached {
    #[inline]
    pub(crate) fn take(old: Usage) -> Self {
        let history = if *IS_ON && old.capacity != 0 { take_history(old.address) } else { None };
        Self { address: old.address, history }
    }

    #[inline]
    pub(crate) fn grown(mut self, element: &'static Element, new: Usage, policy: Option<Policy>) {
        if *IS_ON {
            let (stack, history) = (Stack::capture(), self.history.take().unwrap_or_default());
            recorder().grown(&stack, history, element, new, policy);
        }
    }

    pub(crate) fn shrunk(mut self, old: Usage, new: Usage) {
        let Some(mut history) = self.history.take() else { return };
        if new.capacity == 0 {
            return recorder().finish(history, Some(old));
        }
        history.never_used += old.capacity - old.reached.max(new.capacity);
        history.capacity = new.capacity;
        recorder().attach(new.address, history);
    }
}

impl Drop for Detached {
    #[inline]
    fn drop(&mut self) {
        if let Some(history) = self.history.take() {
            recorder().attach(self.address, history);
        }
    }
}

pub(crate) fn retired(usage: Usage) {
    if *IS_ON {
        let mut recorder = recorder();
        if let Some(history) = recorder.live.remove(&usage.address) {
            recorder.finish(history, Some(usage));
        }
    }
}

impl Recorder {
    fn grown(
        &mut self,
        stack: &Stack,
        mut history: History,
        element: &'static Element,
        new: Usage,
        policy: Option<Policy>,
    ) {
        let id = self.caller(stack.addresses(), element);
        let caller = &mut self.callers[id];
        caller.policy = caller.policy.or(policy);
        caller.growths += 1;
        caller.copied += new.len as u64;
        if let Err(place) = history.callers.binary_search(&id) {
            history.callers.insert(place, id);
        }
        history.copied += new.len as u64;
        history.capacity = new.capacity;
        self.attach(new.address, history);
        self.growths += 1;
        if self.growths.is_multiple_of(LONGEST_WAIT) && self.callers.len() > self.row_of.len() {
            self.settle();
        }
        self.settle_if_crowded();
    }

    fn caller(&mut self, stack: &[usize], element: &'static Element) -> CallerId {
        let stack = self.symbols.trim(stack);
        let known = self.by_stack.get(stack).into_iter().flatten();
        if let Some(&id) = known.into_iter().find(|&&id| ptr::eq(self.callers[id].element, element))
        {
            return id;
        }
        let id = self.callers.len();
        self.callers.push(Caller {
            stack: stack.into(),
            element,
            policy: None,
            growths: 0,
            copied: 0,
        });
        self.by_stack.entry(stack.into()).or_default().push(id);
        id
    }

    fn attach(&mut self, address: usize, history: History) {
        // A vector that was forgotten in an arena never retires, and its address comes round again.
        if let Some(forgotten) = self.live.insert(address, history) {
            self.finish(forgotten, None);
        }
    }

    /// Without `end`, the length is unknown and the capacity stands in for it.
    fn finish(&mut self, history: History, end: Option<Usage>) {
        let (len, capacity) =
            end.map_or((history.capacity, history.capacity), |end| (end.reached, end.capacity));
        self.unsettled.entry(history.callers).or_default().add(Group {
            len,
            vectors: 1,
            copied: history.copied,
            capacity: capacity as u64,
            never_used: (history.never_used + capacity - len) as u64,
            unfinished: end.is_none().into(),
        });
        self.settle_if_crowded();
    }

    fn settle_if_crowded(&mut self) {
        if self.callers.len() - self.row_of.len() + self.unsettled.len() > MOST_UNSETTLED {
            self.settle();
        }
    }

    /// Looks up the new callers, and adds the finished vectors to their rows.
    fn settle(&mut self) {
        for Caller { stack, element, .. } in &self.callers[self.row_of.len()..] {
            let row = (self.symbols.line(stack), (element.name)(), element.size());
            self.row_of.push(*self.row_ids.entry(row).or_insert(self.rows.len()));
            self.rows.resize_with(self.row_ids.len(), Lengths::default);
        }
        for (callers, lengths) in self.unsettled.drain() {
            let mut rows: Vec<_> = callers.into_iter().map(|id| self.row_of[id]).collect();
            rows.sort_unstable();
            rows.dedup();
            for row in rows {
                lengths.groups().for_each(|group| self.rows[row].add(group));
            }
        }
    }

    fn into_sites(mut self) -> Vec<Site> {
        mem::take(&mut self.live).into_values().for_each(|history| self.finish(history, None));
        self.settle();
        let mut totals = alloc::vec![(0, 0, None); self.rows.len()];
        for (caller, &row) in self.callers.iter().zip(&self.row_of) {
            let (growths, copied, policy) = &mut totals[row];
            *growths += caller.growths;
            *copied += caller.copied;
            *policy = policy.or(caller.policy);
        }
        let site = |((line, name, size), row): (Row, usize)| {
            let ((growths, copied, policy), lengths) = (totals[row], &self.rows[row]);
            let advice = policy
                .filter(|_| copied != 0)
                .and_then(|policy| advice::best(lengths, policy, size));
            let bytes = |elements: i128| (elements * size as i128) as i64;
            Site {
                source: Site::source_at(Path::new(&line.file), line.number),
                file: line.file,
                line: line.number,
                growths,
                go_copied_bytes: copied * size as u64,
                copied_share: 0.0,
                element_type: name.to_string(),
                element_size: size,
                vectors: lengths.total(|group| group.vectors),
                vectors_alive_at_exit: lengths.total(|group| group.unfinished),
                median_len: lengths.percentile(50),
                p90_len: lengths.percentile(90),
                max_len: lengths.percentile(100),
                never_used_bytes: lengths.total(|group| group.never_used) * size as u64,
                advised_capacity: advice.map(|advice| advice.capacity),
                saved_bytes: advice.map(|advice| bytes(advice.saved)),
                added_bytes: advice.map(|advice| bytes(advice.added)),
            }
        };
        mem::take(&mut self.row_ids).into_iter().map(site).collect()
    }
}

/// The report of the whole run, in the form that `destination` calls for.
pub(crate) fn report(destination: &OsStr) -> io::Result<Vec<u8>> {
    // Not under the lock: the advice asks the policy, which is the user's code.
    let recorded = mem::take(&mut *recorder());
    let report = Report::new(recorded.into_sites());
    if Path::new(destination).extension().is_some_and(|ending| ending.eq_ignore_ascii_case("csv")) {
        return report.to_csv().map(Vec::from);
    }
    let top = if destination == "1" || destination == "-" { Report::TOP } else { usize::MAX };
    Ok(report.to_text(top).into())
}
